"""The settings of Secondary Motion."""

from dataclasses import dataclass
from enum import Enum

from ...motion.curves import Curve, Point
from ..colliders import Collider
from ..response import Response
from ..schema import Refers, Unit, Vector, setting

_HALF_TURN = 3.141593  # to the digits that a preset holds
_LEVEL = Curve((Point(0.0, 1.0), Point(1.0, 1.0)))


class Find(Enum):
    BONES = "Bones"
    LOOSE = "Loose Parts"
    TAIL = "Tail"
    EARS = "Ears"
    HAIR = "Hair"
    CLOTH = "Cape or Skirt"
    ARMS = "Arms"
    HEAD = "Neck and Head"
    SPINE = "Spine"


class Pin(Enum):
    FREE = "Free"
    ANIMATED = "As Animated"
    BONE = "Bone"
    OBJECT = "Object"


class Links(Enum):
    NONE = "None"
    OPEN = "Open, Like a Cape"
    CLOSED = "Closed, Like a Skirt"


@dataclass(frozen=True)
class Chain:
    part: Find = setting(Find.BONES, "Choose bones, or a part to find on any character")
    first: str = setting("", "Start the chain at this bone", refers=Refers.BONE)
    last: str = setting(
        "", "End at this bone; with none, every bone below the first swings", refers=Refers.BONE
    )
    softness: float = setting(
        1.0,
        "Let these bones give this much; of two entries for one bone, the later counts",
        unit=Unit.FACTOR,
        limits=(0, 10),
        slider=(0, 1),
    )
    pin: Pin = setting(Pin.FREE, "Hold the end of the chain in place", label="Pin End")
    pin_bone: str = setting(
        "", "Hold the end at the head of this bone", label="To", refers=Refers.BONE
    )
    pin_object: str = setting("", "Hold the end at this object", label="To", refers=Refers.OBJECT)


@dataclass(frozen=True)
class SecondarySettings:
    chains: tuple[Chain, ...] = setting((Chain(Find.LOOSE),), "List the bones that swing")
    response: Response = setting(Response(0.7, 25.0), "Shape the swing of a whole chain")
    inertia: float = setting(
        0.7,
        "React this strongly to motion; at 1 the chains have their full weight",
        unit=Unit.FACTOR,
        limits=(0, 10),
        slider=(0, 1),
    )
    gravity: float = setting(
        0.0,
        "Sag under this share of the scene's gravity",
        unit=Unit.FACTOR,
        limits=(-100, 100),
        slider=(0, 1),
    )
    limit: float = setting(
        _HALF_TURN,
        "Bend each bone at most this far from its animated pose",
        label="Angle Limit",
        unit=Unit.ANGLE,
        limits=(0, _HALF_TURN),
    )
    loop: bool = setting(False, "Start as the cycle ends, so that it repeats without a seam")
    stiffness_curve: Curve = setting(
        _LEVEL, "Multiply the stiffness from root to tip", label="Stiffness", limits=(0, 2)
    )
    damping_curve: Curve = setting(
        _LEVEL, "Multiply the damping from root to tip", label="Damping", limits=(0, 2)
    )
    gravity_curve: Curve = setting(
        _LEVEL, "Multiply gravity from root to tip", label="Gravity", limits=(0, 2)
    )
    stretch: float = setting(
        0.0,
        "Let bones lengthen and shorten by at most this much",
        unit=Unit.PERCENT,
        limits=(0, 90),
    )
    links: Links = setting(
        Links.NONE, "Tie each chain to its neighbors, like cloth", label="Side Links"
    )
    link_strength: float = setting(
        0.8, "Hold neighbors this firmly", label="Strength", unit=Unit.FACTOR, limits=(0.01, 1)
    )
    wind: Vector = setting(
        Vector(0.0, 0.0, 0.0),
        "Blow along the world's axes; gravity is about 10",
        unit=Unit.ACCELERATION,
        slider=(-30, 30),
    )
    gusts: float = setting(0.5, "Let the wind swell and veer", unit=Unit.FACTOR, limits=(0, 1))
    seed: int = setting(0, "Choose other gusts", limits=(0, 1_000_000))
    force_fields: float = setting(
        1.0,
        "Multiply the scene's Wind, Force, Vortex and Turbulence fields",
        limits=(0, 1000),
        slider=(0, 10),
    )
    drag: float = setting(
        0.0,
        "Trail behind at a steady speed, as light cloth does",
        label="Air Drag",
        limits=(0, 100),
        slider=(0, 5),
    )
    body: bool = setting(
        False,
        "Collide with capsules that are fitted to the character's mesh",
        label="Collide with Body",
    )
    colliders: tuple[Collider, ...] = setting((), "List other shapes to collide with")
    thickness: float = setting(
        2.0,
        "Keep the bones this far from colliders, as a share of leg length",
        unit=Unit.PERCENT,
        limits=(0, 100),
        slider=(0, 20),
    )
    rate: int = setting(
        60,
        "Take at least this many steps a second; more suit fast collisions",
        label="Substep Rate",
        limits=(30, 960),
    )
    pre_roll: float = setting(
        2.0,
        "Settle for this long before the first frame, and after a reset",
        label="Pre-Roll",
        unit=Unit.SECONDS,
        limits=(0, 30),
        slider=(0, 5),
    )
    teleport: float = setting(
        150.0,
        "Reset after a sudden jump of this distance, as a share of leg length; 0 never resets",
        unit=Unit.PERCENT,
        limits=(0, 1e6),
        slider=(0, 500),
    )
    reset: str = setting(
        "", "Reset at each trigger of this name", label="Reset At", refers=Refers.TRIGGER
    )
