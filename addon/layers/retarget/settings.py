"""The settings of a Retarget layer."""

from dataclasses import dataclass
from enum import Enum

from ...motion import travel
from ...motion.retarget.reference import Basis
from ...motion.retarget.rooting import Root
from ..kind import Settings
from ..operations import Space
from ..schema import Refers, Unit, Vector, setting
from ..targets import Sides, Target

_NOTHING = Vector(0.0, 0.0, 0.0)


class Looping(Enum):
    OFF = "Off"
    WHOLE = "Whole Clip"
    CYCLE = "Best Cycle"


@dataclass(frozen=True)
class Adjustment:
    target: Target = setting(Target.UPPER_ARM, "Choose a part of the character, or one bone")
    bone: str = setting("", "Adjust this bone", refers=Refers.BONE)
    side: Sides = setting(
        Sides.MIRRORED, "Adjust one side, both alike, or the left as a mirror of the right"
    )
    space: Space = setting(Space.CHARACTER, "Use the character's axes, or the bone's own")
    rotation: Vector = setting(
        _NOTHING, "Turn this far on every frame", unit=Unit.ANGLE, limits=(-7, 7)
    )
    translation: Vector = setting(
        _NOTHING,
        "Move this far on every frame, as a share of leg length",
        unit=Unit.PERCENT,
        limits=(-1000, 1000),
        slider=(-30, 30),
    )


@dataclass(frozen=True)
class Choices(Settings):
    source: str = setting("", "Take the motion from this armature", refers=Refers.ARMATURE)
    action: str = setting(
        "", "Play this action of the source, instead of what it is playing", refers=Refers.ACTION
    )
    planting: float = setting(
        1.0,
        "Plant the feet on the floor wherever the source's are planted",
        label="Plant Feet",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )
    hands: float = setting(
        0.0,
        "Keep the hands in their place against the body, so that a clap still meets",
        label="Keep Hands",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )
    root: Root = setting(
        Root.KEEP,
        "Keep the travel where the source has it, remove it so that the clip plays in place, or"
        " derive a smooth path for the root bone under the hips",
        label="Root Motion",
    )
    travel_scale: float = setting(
        1.0,
        "Go this many times as far as suits the character's legs, with longer or shorter steps",
        limits=(0.05, 20),
        slider=(0.5, 2),
    )
    smoothing: float = setting(
        travel.SMOOTHING,
        "Smooth the path under the hips over this time",
        unit=Unit.SECONDS,
        limits=(0, 10),
        slider=(0, 1),
    )
    root_turns: bool = setting(True, "Have the root turn as the hips do", label="Heading")
    root_offset: Vector = setting(
        _NOTHING,
        "Move the root from under the hips, as a share of leg length",
        unit=Unit.PERCENT,
        limits=(-1000, 1000),
        slider=(-50, 50),
    )
    root_turn: float = setting(
        0.0, "Turn the root to the left of the hips", unit=Unit.ANGLE, limits=(-7, 7)
    )
    mirror: bool = setting(False, "Swap left and right")
    loop: Looping = setting(
        Looping.OFF,
        "Repeat the whole clip, or the stretch of it that repeats best, with no seam",
    )
    rate: float = setting(
        0.0,
        "Read the source's frames at this many a second, as for a capture at 120. With 0 they"
        " are the scene's",
        label="Source Rate",
        limits=(0, 1000),
    )
    delay: float = setting(0.0, "Start the clip later", unit=Unit.SECONDS, slider=(-5, 5))
    trim_start: float = setting(
        0.0, "Leave this much off the start", unit=Unit.SECONDS, limits=(0, 1e5), slider=(0, 10)
    )
    trim_end: float = setting(
        0.0, "Leave this much off the end", unit=Unit.SECONDS, limits=(0, 1e5), slider=(0, 10)
    )
    basis: Basis = setting(
        Basis.AUTOMATIC,
        "Choose the pose of the source that tells how its bones lie in its body",
        label="Align By",
    )
    turn: float = setting(0.0, "Turn the whole motion to the left", unit=Unit.ANGLE, limits=(-7, 7))
    height: float = setting(
        0.0,
        "Raise the hips, as a share of leg length",
        label="Hips Up",
        unit=Unit.PERCENT,
        limits=(-200, 200),
        slider=(-20, 20),
    )
    level: bool = setting(
        False,
        "Bring down a capture that drifts off the floor. Stairs and long flights come down too",
        label="Level Floor",
    )
    recenter: bool = setting(
        False, "Start where the character stands, facing as it does", label="Start Here"
    )
    offsets: tuple[Adjustment, ...] = setting((), "List the parts to adjust", most=100)
