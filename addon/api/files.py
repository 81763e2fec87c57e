"""Whole jobs, from file to file."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..blender import (
    engine,
    jobs,
)
from ..blender.face import lines
from ..formats.lipsync import SWITCH_RATE
from .guards import PathLike


def demo(out: PathLike) -> list[Path]:
    """Write a baked .blend, a .glb and a picture of the motion into a folder, and return them."""
    engine.start()
    return jobs.demo(Path(out))


def apply(
    file: PathLike,
    preset: PathLike,
    out: PathLike,
    *,
    clip: str | None = None,
    at: Sequence[float] = (),
) -> list[str]:
    """Put a preset on a file's character, write the result, and return any warnings.

    `at` is seconds from the clip's start. This replaces the file that Blender has open.
    """
    engine.start()
    return jobs.apply(Path(file), os.fspath(preset), Path(out), clip, at)


def bake(
    file: PathLike, out: PathLike, *, parameters: Mapping[str, float] | None = None
) -> list[str]:
    """Bake every character of a .blend, write the result, and return any warnings.

    `parameters` are held at one value. This replaces the file that Blender has open.
    """
    engine.start()
    return jobs.bake_file(Path(file), Path(out), parameters or {})


def lipsync(
    cues: PathLike,
    file: PathLike,
    out: PathLike,
    *,
    speaker: str = "",
    stepped: bool = False,
    expression: str = "",
    clip: str | None = None,
    switch_rate: float = SWITCH_RATE,
) -> list[str]:
    """Have a file's character speak a line, write the result, and return any warnings.

    `switch_rate` is the frame rate of a Moho file. This replaces the file that Blender has open.
    """
    engine.start()
    line = lines.read(Path(cues), speaker, switch_rate)
    return jobs.lipsync(
        line, Path(file), Path(out), clip=clip, expression=expression, stepped=stepped
    )


def retarget(
    source: PathLike,
    target: PathLike,
    out: PathLike,
    *,
    clip: str | None = None,
    mapping: PathLike = "",
    fps: float | None = None,
    ik: bool = False,
    planting: bool = True,
) -> list[str]:
    """Write a file's character with another file's clips, and return any warnings.

    `mapping` is a preset with a Retarget layer. This replaces the file that Blender has open.
    """
    engine.start()
    paths = Path(source), Path(target), Path(out)
    return jobs.retarget(
        *paths, clip=clip, mapping=os.fspath(mapping), fps=fps, ik=ik, planting=planting
    )
