"""The settings of a Look and Aim layer."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from ...motion.markup import Direction
from ..schema import Refers, Unit, setting


class Aimer(Enum):
    TORSO = "Torso"
    ARM = "Arm"


@dataclass(frozen=True)
class Gaze:
    target: str = setting("", "Follow this object", refers=Refers.OBJECT)
    sideways: float = setting(
        np.radians(70), "Turn no further than this to either side", unit=Unit.ANGLE, limits=(0, 3.1)
    )
    vertical: float = setting(
        np.radians(50),
        "Turn no further than this up or down",
        label="Up and Down",
        unit=Unit.ANGLE,
        limits=(0, 1.55),
    )
    lag: float = setting(
        0.35,
        "Catch up with the target in this time",
        unit=Unit.SECONDS,
        limits=(0, 60),
        slider=(0, 2),
    )


@dataclass(frozen=True)
class LookSettings:
    head: Gaze = setting(Gaze(), "Turn the neck and head")
    torso: Gaze = setting(Gaze("", np.radians(45), np.radians(30), 0.7), "Turn the spine")
    eyes: Gaze = setting(Gaze("", np.radians(35), np.radians(25), 0.08), "Turn the eyes")
    aim: Gaze = setting(Gaze("", np.radians(100), np.radians(70), 0.0), "Point a weapon")
    follow: float = setting(
        0.35,
        "Turn the torso this much toward the aim or the head's target, when it has none of its own",
        label="Torso Follows",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )
    left_eye: str = setting(
        "", "Turn this bone; with none, eyes are found by name", refers=Refers.BONE
    )
    right_eye: str = setting(
        "", "Turn this bone; with none, eyes are found by name", refers=Refers.BONE
    )
    weapon: str = setting(
        "", "Point this object, which must be parented to one of the bones", refers=Refers.OBJECT
    )
    weapon_bone: str = setting(
        "", "Point this bone, if no object is chosen", label="Bone", refers=Refers.BONE
    )
    axis: Direction = setting(Direction.Y, "Point this axis of the weapon, from its origin")
    aimer: Aimer = setting(
        Aimer.ARM,
        "Raise the arm that holds it, or turn the torso of a pose that aims already, which keeps"
        " a grip with both hands",
        label="Turn",
    )
