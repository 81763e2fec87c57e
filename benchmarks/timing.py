"""Times two ways of doing a job against each other, in one process."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import bpy

Job = Callable[[], object]


@dataclass(frozen=True)
class Figure:
    name: str
    measured: str
    goal: str


def seconds(job: Job) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def medians(repeats: int, *trials: Callable[[], float]) -> list[float]:
    """The trials take turns, so that a busy moment on the machine slows them all alike."""
    rounds = [[trial() for trial in trials] for _ in range(repeats)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def play() -> None:
    scene = bpy.context.scene
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
