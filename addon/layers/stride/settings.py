"""The settings of a Stride layer."""

from dataclasses import dataclass
from enum import Enum

from ...motion.gait.key_poses import Gait
from ..schema import Refers, Unit, setting
from ..travel import Travel


class Facing(Enum):
    TRAVEL = "Along Travel"
    KEYED = "As Keyed"


class Pattern(Enum):
    POSED = "As Posed"
    WAVE = "One by One"
    PACE = "Side by Side"
    BOUND = "Pair by Pair"


@dataclass(frozen=True)
class Pace:
    """How one gait moves."""

    speed: float = setting(
        1.4,
        "Show the gait in full at this speed, in meters a second for a person 1.8 m tall."
        " A larger character goes faster",
        limits=(0.05, 50),
        slider=(0.5, 8),
    )
    step: float = setting(
        80.0,
        "Cover this distance with one step at that speed, as a share of leg length",
        label="Step Length",
        unit=Unit.PERCENT,
        limits=(5, 2000),
        slider=(30, 250),
    )
    contact: float = setting(
        58.0,
        "Keep each foot down for this share of a cycle. Below half, there is a flight",
        unit=Unit.PERCENT,
        limits=(5, 80),
    )
    bounce: float = setting(
        0.28,
        "Let the body rise and fall; at 1 it falls as fast as gravity pulls",
        limits=(0, 3),
        slider=(0, 1.5),
    )
    cycle: str = setting(
        "",
        "Play this cycle instead of the two key poses, at its own speed and step length",
        refers=Refers.ACTION,
    )


@dataclass(frozen=True)
class LegPhase:
    bone: str = setting("", "Choose the leg by any of its bones", refers=Refers.BONE)
    phase: float = setting(
        0.5, "Step this much of a cycle after the left hind leg", unit=Unit.FACTOR, limits=(0, 1)
    )


@dataclass(frozen=True)
class WallRun:
    walls: str = setting(
        "", "Run on the meshes of this collection when passing close by", refers=Refers.COLLECTION
    )
    distance: float = setting(
        85.0,
        "Step onto a wall that is this near to the travel, as a share of leg length",
        unit=Unit.PERCENT,
        limits=(10, 100),
    )
    height: float = setting(
        90.0,
        "Step this high on the wall, as a share of leg length",
        unit=Unit.PERCENT,
        limits=(10, 400),
        slider=(30, 200),
    )


@dataclass(frozen=True)
class StrideSettings:
    travel: Travel = setting(Travel(), "Choose where the character goes")
    facing: Facing = setting(
        Facing.TRAVEL, "Turn the root to face the travel, or leave it as it is"
    )
    crouch: str = setting(
        "crouch", "Crouch as this parameter goes from 0 to 1", refers=Refers.PARAMETER
    )
    ground: str = setting(
        "",
        "Walk on the meshes of this collection; with none, at the height of the travel",
        refers=Refers.COLLECTION,
    )
    walk: Pace = setting(Pace(), "Shape the walk")
    run: Pace = setting(Pace(3.6, 150.0, 30.0, 1.0), "Shape the run")
    crouch_walk: Pace = setting(Pace(1.0, 66.0, 62.0, 0.08), "Shape the crouch walk")
    pattern: Pattern = setting(
        Pattern.POSED,
        "Choose the order of the legs: as in the poses, or a four-beat walk, a pace or a bound",
        label="Order",
    )
    legs: tuple[LegPhase, ...] = setting((), "List the legs that have a phase of their own")
    wall_run: WallRun = setting(WallRun(), "Run along walls")
    loop: bool = setting(
        True, "If the speed never changes, fit a whole number of cycles into the frame range"
    )
    balance: float = setting(
        0.6,
        "Step to the outside of a turn, so that the legs lean into it",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )
    reach: float = setting(
        100.0,
        "Look for the ground this far above and below each foot, as a share of leg length",
        label="Search Distance",
        unit=Unit.PERCENT,
        limits=(10, 10000),
        slider=(30, 300),
    )

    def pace(self, gait: Gait) -> Pace:
        return getattr(self, PACES[gait])


PACES = {Gait.WALK: "walk", Gait.RUN: "run", Gait.CROUCH: "crouch_walk"}
