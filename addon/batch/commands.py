"""The tasks of each command that takes many files."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import LissomError, listed
from ..formats import files
from . import tasks
from .tasks import Task

ENGINES = ("unreal", "unity", "godot")
FORMATS = ("glb", "gltf", "fbx", "bvh")


def export(given: Sequence[Path], out: Path, options: Mapping[str, Any]) -> list[Task]:
    _require_one_of(options["engine"], ENGINES, "engine")
    _require_one_of(options["format"] or FORMATS[0], FORMATS, "format")
    if not 0 <= (options["tolerance"] or 0) <= 100:
        raise LissomError("The tolerance must be from 0 to 100 centimetres.")
    return _writing("export", tasks.gather(given, [out]), out, options)


def retarget(
    given: Sequence[Path], target: Path, out: Path, options: Mapping[str, Any]
) -> list[Task]:
    _require_one_of(options["format"], (*FORMATS, "blend"), "format")
    files.require(target)
    found = tasks.gather(given, [out, target])
    return _writing("retarget", found, out, {**options, "target": str(target.resolve())})


def check(given: Sequence[Path], options: Mapping[str, Any]) -> list[Task]:
    return [Task("check", str(file), dict(options)) for file in tasks.gather(given)]


def existing(path: str | os.PathLike[str]) -> str:
    """In full, since a worker may be in another folder."""
    files.require(Path(path))
    return str(Path(path).resolve())


def _writing(
    command: str, found: Mapping[Path, Path], out: Path, options: Mapping[str, Any]
) -> list[Task]:
    if os.path.isfile(out):
        raise LissomError(f"'{out}' is a file, not a folder.")
    stems = {file: out.resolve() / name for file, name in found.items()}
    if any(stem.parent == file.parent for file, stem in stems.items()):
        raise LissomError(f"'{out}' holds the input, which is never overwritten; choose another.")
    return [
        Task(command, str(file), {**options, "stem": str(stem)}) for file, stem in stems.items()
    ]


def _require_one_of(value: str, choices: Sequence[str], what: str) -> None:
    if value not in choices:
        raise LissomError(f"There is no {what} '{value}'; choose from {listed(choices)}.")
