"""Decides what the root bone does under a body."""

from enum import Enum

import numpy as np

from .. import matrices, posing, rotations, travel
from ..arrays import Floats, cross, length
from ..body import Body
from ..pose import Pose
from ..skeleton import NONE
from .looping import Loop
from .routine import Routine

_STILL = 0.05  # leg lengths, or radians
_ASKEW = np.radians(20)  # a loop that goes nearer than this to where the hips face goes straight


class Root(Enum):
    KEEP = "Keep"
    REMOVE = "Remove"
    DERIVE = "Derive"


def own_path(routine: Routine) -> Floats | None:
    """The root's matrices, if it goes anywhere."""
    path = routine.body.root_motion(routine.pose)
    turns = matrices.rotation_of(path)
    strays = length(matrices.origin(path - path[0])).max() / routine.body.size
    return path if max(strays, rotations.angle(turns, turns[0]).max()) > _STILL else None


def of_loop(loop: Loop, smoothing: float, *, turns: bool) -> Floats:
    """Under the hips, for the three laps. One that goes straight does so at one speed."""
    body, times, pose = loop.laps.body, loop.laps.times, loop.laps.pose
    laps, shares = np.divmod((times - loop.start) / loop.period, 1.0)
    progress = loop.after(laps) @ loop.progress(shares)
    in_place = travel.carry(body, pose, matrices.inverse(progress))
    if loop.turn.any():
        return progress @ travel.under_hips(body, times, in_place, smoothing, turns=turns)
    hips = matrices.origin(body.skeleton.matrices(in_place, [body.hips])[:, 0]).mean(axis=0)
    heading = body.heading(body.hips_right(in_place).mean(axis=0))
    course = body.heading(cross(loop.shift, body.up))
    if length(loop.shift) > _STILL * body.size and np.cos(course - heading) > np.cos(_ASKEW):
        heading = course
    return progress @ travel.standing_at(body, hips, heading * turns)


def rerooted(body: Body, pose: Pose, path: Floats) -> Pose:
    """With the root on the path, and the body where it was."""
    if body.root == NONE:
        return pose
    skeleton = body.skeleton
    motion = path @ matrices.inverse(body.root_motion(pose))
    moved = travel.carry(body, pose, motion)
    for joint in set(skeleton.children[body.root]) & set(skeleton.lineage(body.hips)):
        posing.move(skeleton, moved, joint, matrices.inverse(motion))
    return moved
