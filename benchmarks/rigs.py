"""A whole biped rigged over a long clip, against Blender's bake of the bare skeleton."""

from collections.abc import Iterator
from typing import Any

import comparisons
import landing
from timing import Figure

import lissom


def figures() -> Iterator[Figure]:
    def bare(frames: int) -> Any:
        obj = landing.landing(frames)
        lissom.remove_all(obj)
        return obj

    name = "Rig: the biped template over 1,000 frames"
    yield comparisons.against_bake(
        name, bare, 1000, lambda obj: lissom.apply_template(obj, "biped"), "at least 1 time"
    )
