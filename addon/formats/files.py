"""Reading text as people save it, and writing without ever leaving half a file."""

import codecs
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import LissomError

READABLE = (".blend", ".glb", ".gltf", ".fbx", ".bvh", ".vrm")

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_DEVICE_NAMES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def require(path: Path) -> None:
    if not os.path.isfile(path):  # unlike Path.is_file, it accepts a name that is too long
        cause = "is a folder, not a file" if os.path.isdir(path) else "does not exist"
        raise LissomError(f"'{path}' {cause}.")


def read_text(path: Path, most_bytes: int) -> str:
    """Any Unicode encoding or Windows-1252, with every kind of line end turned into a line feed."""
    require(path)
    try:
        if path.stat().st_size > most_bytes:
            raise LissomError(f"'{path}' is larger than the limit of {most_bytes >> 20} MB.")
        raw = path.read_bytes()
    except OSError as error:
        raise LissomError(f"'{path}' cannot be read: {error.strerror}.") from error
    marked = [encoding for mark, encoding in _MARKS if raw.startswith(mark)]
    if not marked and b"\0" in raw[:2]:
        marked = ["utf-16-be" if raw[0] == 0 else "utf-16-le"]
    for encoding in marked[:1] or ["utf-8", "cp1252"]:
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    raise LissomError(f"'{path}' is not a text file.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write instead. Only on success does it, and what was written beside it,
    take the place of the real one.
    """
    if path.is_dir():
        raise LissomError(f"'{path}' is a folder, not a file.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=".lissom-", dir=path.parent))
        try:
            yield folder / path.name
            for written in sorted(folder.rglob("*"), key=lambda file: file.name == path.name):
                if written.is_file():
                    final = path.parent / written.relative_to(folder)
                    final.parent.mkdir(exist_ok=True)
                    written.replace(final)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    except OSError as error:
        raise LissomError(
            f"'{error.filename2 or path}' cannot be written: {error.strerror}."
        ) from error


def file_stem(name: str) -> str:
    """A user's name for something, as a file name that is safe on every system."""
    stem = re.sub(r"[^\w\-]+", "_", name).strip("_")[:80] or "untitled"
    return f"{stem}_" if _DEVICE_NAMES.fullmatch(stem) else stem
