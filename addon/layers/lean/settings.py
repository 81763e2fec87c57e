"""The settings of a Lean layer."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..response import Response
from ..schema import Refers, Unit, setting


class Turns(Enum):
    AUTOMATIC = "Automatic"
    WIDE = "Wide"
    NEAR = "Near"


@dataclass(frozen=True)
class LeanSettings:
    tilt: float = setting(
        0.7,
        "Tilt into acceleration; at 1 the body balances as it would on skates",
        limits=(0, 5),
        slider=(0, 1.5),
    )
    most_tilt: float = setting(
        np.radians(28),
        "Never tilt further than this",
        label="Limit",
        unit=Unit.ANGLE,
        limits=(0.01, 1.5),
    )
    response: Response = setting(Response(0.5, 8.0), "Shape the spring that smooths the tilt")
    face_velocity: bool = setting(
        True, "Turn the character to face where it goes, unless a Stride below has done so"
    )
    turns: Turns = setting(
        Turns.AUTOMATIC,
        "Wide turns lead with the head, then the torso, then the body. Near turns are fast, with"
        " the torso dragging. Automatic is wide unless Near When says otherwise",
    )
    turn_time: float = setting(
        0.6,
        "Bring the body round in this time, in a wide turn",
        unit=Unit.SECONDS,
        limits=(0.05, 10),
        slider=(0.2, 1.5),
    )
    near_parameter: str = setting(
        "", "Make turns near as this parameter goes from 0 to 1", refers=Refers.PARAMETER
    )
    sharp_turns: bool = setting(True, "Make turns near after a sharp change of direction")
    walls: str = setting(
        "", "Make turns near when close to the meshes of this collection", refers=Refers.COLLECTION
    )
    wall_distance: float = setting(
        150.0,
        "Count a wall as close within this distance, as a share of leg length",
        label="Distance",
        unit=Unit.PERCENT,
        limits=(1, 10000),
        slider=(50, 400),
    )
