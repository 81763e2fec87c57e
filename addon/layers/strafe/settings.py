"""The settings of a Strafe layer."""

import math
from dataclasses import dataclass
from enum import Enum

from ...motion.blending.trees import Diagonal
from ..schema import Refers, Unit, setting
from ..slots import Slot
from ..travel import Travel


class Stance(Enum):
    RIGHT = "Hips Right"
    LEFT = "Hips Left"

    @property
    def angle(self) -> float:
        """Radians to the right of the aim."""
        return math.pi / 4 * (1 if self is Stance.RIGHT else -1)


@dataclass(frozen=True)
class DiagonalSlot(Slot):
    role: Diagonal = setting(Diagonal.FORWARD, "Choose what the clip is for")


@dataclass(frozen=True)
class ClipSet:
    name: str = setting("Set", "Name the set after its speed", defines=Refers.ENTRY)
    slots: tuple[DiagonalSlot, ...] = setting(
        tuple(DiagonalSlot(role=role) for role in Diagonal), "List the six clips", label="Clips"
    )

    def role_of(self, slot: DiagonalSlot) -> str:
        """In an animation set."""
        return f"{self.name} {slot.role.value}"


@dataclass(frozen=True)
class VerticalAim:
    parameter: str = setting(
        "pitch",
        "Aim up by this parameter, in degrees, when there is no target",
        refers=Refers.PARAMETER,
    )
    limit: float = setting(
        math.radians(60),
        "Aim no further up or down than this, which is where the poses show in full",
        unit=Unit.ANGLE,
        limits=(0.001, 1.571),
    )
    up: str = setting("", "Add this pose to aim up; with none, bend", refers=Refers.ACTION)
    level: str = setting(
        "", "Measure the others from this pose; with none, from between them", refers=Refers.ACTION
    )
    down: str = setting("", "Add this pose to aim down; with none, bend", refers=Refers.ACTION)


@dataclass(frozen=True)
class StrafeSettings:
    travel: Travel = setting(Travel(), "Choose where the character goes")
    direction: str = setting(
        "direction",
        "Go this many degrees to the right of the aim, by this parameter",
        refers=Refers.PARAMETER,
    )
    aim: str = setting(
        "", "Face this object; with none, face as keyed", label="Aim At", refers=Refers.OBJECT
    )
    stance: Stance = setting(
        Stance.RIGHT, "Turn the hips to this side. Clips made for the other side are mirrored"
    )
    sets: tuple[ClipSet, ...] = setting(
        (ClipSet("Walk"), ClipSet("Jog")), "List the sets of six, one for each speed"
    )
    idle: str = setting(
        "", "Stand in this pose or cycle; with none, in the Stand pose", refers=Refers.ACTION
    )
    vertical: VerticalAim = setting(VerticalAim(), "Aim up and down")
    overlap: float = setting(
        math.radians(10),
        "Let the trees overlap this much at a seam, half on each side, so that they do not flicker",
        unit=Unit.ANGLE,
        limits=(0, 1.048),
    )
    fade: float = setting(
        0.32,
        "Change from clip to clip over this time",
        unit=Unit.SECONDS,
        limits=(0.05, 2),
        slider=(0.1, 0.6),
    )
    inertia: float = setting(
        0.35,
        "Take this long to reach a speed or direction that the parameters ask for",
        unit=Unit.SECONDS,
        limits=(0, 10),
        slider=(0, 1),
    )
    turn_rate: float = setting(
        math.radians(400),
        "Turn toward the target at most this far in a second",
        unit=Unit.ANGLE,
        limits=(0.1, 100),
        slider=(1, 15),
    )
    gap: float = setting(
        12.0,
        "Keep the shins this far apart as they pass, as a share of leg length",
        label="Leg Gap",
        unit=Unit.PERCENT,
        limits=(0, 60),
    )
    fires: bool = setting(
        True,
        "Fire the triggers of the Move Start and Move Stop presets, for the layers above",
        label="Fire Triggers",
    )
    loop: bool = setting(
        False, "If the travel never changes, fit a whole number of cycles into the frame range"
    )
