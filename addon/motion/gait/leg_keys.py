"""What the key poses do with each leg, in the character's frame and in leg lengths."""

from dataclasses import dataclass

import numpy as np

from .. import matrices, rotations
from ..arrays import Floats, distance, length
from ..body import Body, Limb
from ..footing import Stance
from ..skeleton import NONE
from .footholds import Sole
from .space import PlanSpace

_BEHIND_ANKLE = 0.06  # where the heel ends
_HOOF = Sole(0.04, 0.05)  # the smallest


@dataclass(frozen=True, eq=False)
class LegKeys:
    """The first three are by key, and the first key is the standing pose."""

    hip: Floats
    ball: Floats
    turn: Floats  # of the foot, from standing
    standing: Floats  # the foot's rotation then
    ankle: Floats  # from the ball, when standing
    length: float
    sole: Sole

    @property
    def height(self) -> float:
        """Of the ball above the ground, when it is down."""
        return float(self.ball[0, 2])


def of(body: Body, posed: Stance, played: Stance, space: PlanSpace) -> list[LegKeys]:
    """The feet are taken as `posed`, and the hips as they are `played`."""
    hips, knees, ankles, balls, sockets = (
        matrices.apply_to_points(space.inward, points)
        for points in (posed.hips, posed.knees, posed.ankles, posed.balls, played.hips)
    )
    feet = rotations.multiply(space.turn, posed.rotation)
    turns = rotations.multiply(feet, rotations.inverse(feet[0]))
    turns = rotations.align(turns, rotations.IDENTITY)
    turns[:, [leg.end == NONE for leg in body.legs]] = rotations.IDENTITY
    found: list[LegKeys] = []
    for i, leg in enumerate(body.legs):
        full = distance(knees[0, i], hips[0, i]) + distance(ankles[0, i], knees[0, i])
        ankle = ankles[0, i] - balls[0, i]
        sole = _sole(body, leg, ankle)
        found.append(
            LegKeys(sockets[:, i], balls[:, i], turns[:, i], feet[0, i], ankle, full, sole)
        )
    return found


def _sole(body: Body, leg: Limb, ankle: Floats) -> Sole:
    if leg.end == NONE:
        return _HOOF
    toes = length(body.skeleton.tips[leg.joints[-1]]) / body.size * (leg.joints[-1] != leg.tip)
    heel = np.clip(_BEHIND_ANKLE - ankle[1], _HOOF.heel, 0.5)
    return Sole(float(heel), float(np.clip(toes, _HOOF.toe, 0.3)))
