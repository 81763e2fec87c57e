"""One file's work, and what came of it. Both travel as JSON."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import LissomError
from ..formats import files

_MOST_FILES = 100_000


@dataclass(frozen=True)
class Task:
    command: str
    file: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    file: str
    error: str = ""  # why the work could not be done
    findings: list[dict[str, Any]] = field(default_factory=list)  # check, message, frame, fixed
    warnings: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)  # the other files that it depends on
    written: list[str] = field(default_factory=list)
    is_unchanged: bool = False  # it is that of an earlier run

    @property
    def has_passed(self) -> bool:
        return not self.error and all(own["fixed"] for own in self.findings)


def gather(given: Sequence[Path], leaving_out: Sequence[Path] = ()) -> dict[Path, Path]:
    """Each file, with a name for its output that no other has: its folders and its stem."""
    avoided = [path.resolve() for path in leaving_out]
    found: dict[Path, Path] = {}
    for path in given:
        if not os.path.isdir(path):
            files.require(path)
        for file in _below(path, avoided) if path.is_dir() else [path]:
            found.setdefault(
                file.resolve(), file.relative_to(path) if file != path else Path(file.name)
            )
            if len(found) > _MOST_FILES:
                raise LissomError(f"A batch takes at most {_MOST_FILES:,} files.")
    if not found:
        raise LissomError(f"'{given[0]}' holds no file that Lissom reads.")
    taken: set[str] = set()
    for file, relative in found.items():
        name = relative.with_name(files.file_stem(relative.stem))
        while str(name).casefold() in taken:
            name = name.with_name(f"{name.name}_{file.suffix[1:].lower()}")
        taken.add(str(name).casefold())
        found[file] = name
    return found


def _below(folder: Path, avoided: list[Path]) -> Iterator[Path]:
    for above, folders, names in os.walk(folder):
        folders[:] = sorted(
            n for n in folders if n[0] != "." and Path(above, n).resolve() not in avoided
        )
        for path in (Path(above, name) for name in sorted(names) if name[0] != "."):
            if path.suffix.lower() in files.READABLE and path.resolve() not in avoided:
                yield path
