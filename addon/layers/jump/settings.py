"""The settings of a Jump layer."""

from dataclasses import dataclass
from enum import Enum

from ...motion.curves import Curve, Handle, Point
from ..schema import Refers, Unit, setting

AIR_TIMES = (0.05, 20.0)  # the shortest and the longest, in seconds
_PLATEAU = Curve(
    (
        Point(0, 0, Handle.VECTOR),
        Point(0.22, 0.88),
        Point(0.52, 1),
        Point(0.78, 0.86),
        Point(1, 0, Handle.VECTOR),
    )
)


class Arc(Enum):
    HEIGHT = "By Height"
    AIR_TIME = "By Air Time"
    SHAPED = "Shaped"


@dataclass(frozen=True)
class JumpSettings:
    trigger: str = setting(
        "jump",
        "Leave the ground at each trigger of this name; its strength multiplies the height."
        " One that comes in the air starts a second jump from there",
        refers=Refers.TRIGGER,
    )
    arc: Arc = setting(
        Arc.HEIGHT, "Follow the scene's gravity, for a height or an air time; or follow a curve"
    )
    height: float = setting(
        0.6,
        "Raise the center of mass this far",
        unit=Unit.DISTANCE,
        limits=(0.001, 1e5),
        slider=(0.1, 3),
    )
    air_time: float = setting(
        0.7,
        "Stay in the air this long, over level ground",
        unit=Unit.SECONDS,
        limits=AIR_TIMES,
        slider=(0.2, 2),
    )
    shape: Curve = setting(_PLATEAU, "Shape the height over the time in the air", limits=(0, 1.2))
    squash_time: float = setting(
        0.0,
        "Crouch for this long before the trigger. The height and the air time stay the same",
        label="Squash",
        unit=Unit.SECONDS,
        limits=(0, 5),
        slider=(0, 0.5),
    )
    squash_depth: float = setting(
        0.6, "Go this far toward the Crouch pose", label="Depth", unit=Unit.FACTOR, limits=(0, 1)
    )
    landing: str = setting("land", "Fire a trigger of this name on landing, for the layers above")
    blend: float = setting(
        0.16,
        "Take up the poses of the air over this time, and leave them before landing",
        label="Pose Blend",
        unit=Unit.SECONDS,
        limits=(0.01, 5),
        slider=(0.05, 0.5),
    )
