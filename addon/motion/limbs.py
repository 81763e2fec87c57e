"""Sends a hand or a foot to a goal, bending the limb the way that it does on a body."""

from typing import NamedTuple

import numpy as np

from . import ik, posing, rotations
from .arrays import Floats, cross, dot, flatten, unit
from .body import Body, Limb
from .markup import Role, Side
from .pose import Pose
from .skeleton import NONE


class Goal(NamedTuple):
    """By sample, in armature space."""

    place: Floats  # of the wrist or ankle
    rotation: Floats | None = None  # with none, the hand or foot goes along with the limb
    pole: Floats | None = None  # what the elbow or knee points at


def reach(body: Body, pose: Pose, limb: Limb, goal: Goal, axes: Floats, softness: float) -> None:
    """In place. `axes` are the character's; see `Body.axes`."""
    skeleton, outward = body.skeleton, 0.3 if limb.side is Side.RIGHT else -0.3
    is_knee = limb.role is Role.LEG and body.bends_forward(limb)
    hint = np.array([0.0, 1.0, 0.0] if is_knee else [outward, -1.0, -0.3])
    ik.reach(
        skeleton, pose, [limb], goal.place[:, None], rotations.rotate(axes, hint)[:, None], softness
    )
    if goal.pole is not None:
        top, middle, end = np.moveaxis(body.limb_points(pose, [limb])[:, 0], 1, 0)
        line = unit(end - top)
        now, wanted = flatten(middle - top, line), flatten(goal.pole - top, line)
        angle = np.arctan2(dot(cross(now, wanted), line), dot(now, wanted))
        posing.bend(skeleton, pose, [limb.upper], line * angle[:, None])
    if goal.rotation is not None and limb.end != NONE:
        posing.orient(skeleton, pose, limb.end, goal.rotation)
