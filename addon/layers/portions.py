"""A portion of the body, for lists in which each entry treats some joints in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..errors import LissomError
from ..motion import masks
from ..motion.arrays import Floats, Indices
from ..motion.masks import Part
from .kind import Context
from .schema import Refers, Unit, setting


class Portion(Enum):
    WHOLE_BODY = "Whole Body"
    UPPER_BODY = "Upper Body"
    LOWER_BODY = "Lower Body"
    HIPS = "Hips"
    SPINE = "Spine"
    HEAD = "Head"
    TAIL = "Tail"
    ARMS = "Arms"
    LEFT_ARM = "Left Arm"
    RIGHT_ARM = "Right Arm"
    LEGS = "Legs"
    LEFT_LEG = "Left Leg"
    RIGHT_LEG = "Right Leg"
    BONE = "Bone"


_PARTS = {
    Portion.WHOLE_BODY: set(Part),
    Portion.UPPER_BODY: masks.UPPER_BODY,
    Portion.LOWER_BODY: masks.LOWER_BODY,
    Portion.ARMS: {Part.LEFT_ARM, Part.RIGHT_ARM},
    Portion.LEGS: {Part.LEFT_LEG, Part.RIGHT_LEG},
    **{Portion[part.name]: {part} for part in Part},
}


@dataclass(frozen=True)
class Entry:
    part: Portion = setting(
        Portion.WHOLE_BODY, "Choose a part of the body, or a bone and all that is below it"
    )
    bone: str = setting("", "Start at this bone", refers=Refers.BONE)


@dataclass(frozen=True)
class Lag(Entry):
    seconds: float = setting(
        0.05,
        "Follow this much later, for overlap",
        label="Lag",
        unit=Unit.SECONDS,
        limits=(0, 10),
        slider=(0, 0.3),
    )


def lags(context: Context, entries: Sequence[Lag]) -> tuple[Floats, Indices, list[str]]:
    """The different lags in rising order, which of them each joint has, and any warnings."""
    owners, warnings = assign(context, entries)
    seconds = np.array([*(entry.seconds for entry in entries), 0.0])[owners]
    return *np.unique(seconds, return_inverse=True), warnings


def assign(context: Context, entries: Sequence[Entry]) -> tuple[Indices, list[str]]:
    """For each joint, the last entry that covers it or else -1; and any warnings."""
    skeleton, parts = context.body.skeleton, masks.parts_of(context.body)
    owners, warnings = np.full(len(skeleton), -1), []
    for number, entry in enumerate(entries):
        try:
            if entry.part is Portion.BONE:
                owners[skeleton.below([context.joint(entry.bone)])] = number
            else:
                owners[[part in _PARTS[entry.part] for part in parts]] = number
        except LissomError as error:
            warnings.append(f"Entry {number + 1}: {error}")
    return owners, warnings
