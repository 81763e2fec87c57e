"""Travel: where a character stands and which way it heads, apart from its pose."""

import numpy as np

from . import filters, matrices, posing, rotations
from .arrays import Floats, flatten, length, resample
from .body import Body
from .pose import Pose
from .skeleton import NONE

_ROAMING = 0.75  # leg lengths: hips that stray further than this carry the travel themselves
SMOOTHING = 0.4  # seconds; long enough to hide the sway of a walk
_AHEAD, _MOST_TWIST = np.radians(40), np.radians(90)
_CYCLE_TOLERANCE = 0.03  # leg lengths


def find(body: Body, times: Floats, pose: Pose) -> Floats:
    """Rigid armature-space matrices: the root's motion, or a smooth path under the hips."""
    if body.root != NONE or not body.legs or not roams(body, pose):
        return body.root_motion(pose)
    return under_hips(body, times, pose, SMOOTHING)


def of_clip(body: Body, times: Floats, pose: Pose) -> Floats:
    """Hips that only twist and come back, as in a punch, must not steer what plays the clip."""
    if body.root != NONE or not body.legs or not roams(body, pose):
        return body.root_motion(pose)
    aside = np.abs(np.unwrap(body.heading(body.hips_right(pose))))
    turns = aside[[0, -1]].max() > _AHEAD or aside.max() > _MOST_TWIST
    return under_hips(body, times, pose, SMOOTHING, turns=bool(turns))


def roams(body: Body, pose: Pose) -> bool:
    hips = flatten(matrices.origin(body.skeleton.matrices(pose, [body.hips])[:, 0]), body.up)
    return bool(length(hips - hips[0]).max() >= _ROAMING * body.size)


def under_hips(
    body: Body, times: Floats, pose: Pose, smoothing: float, *, turns: bool = True
) -> Floats:
    """Rigid matrices along the floor, blurred over `smoothing` seconds."""
    hips = matrices.origin(body.skeleton.matrices(pose, [body.hips])[:, 0])
    heading = np.unwrap(body.heading(body.hips_right(pose))) * turns
    path = _smooth(times, np.column_stack([hips, heading]), smoothing)
    return standing_at(body, path[:, :3], path[:, 3])


def standing_at(body: Body, hips: Floats, heading: Floats) -> Floats:
    """The rigid matrices that take the hips at rest to below or above some places."""
    turn = rotations.from_vector(heading[..., None] * body.up)
    home = flatten(body.skeleton.heads[body.hips], body.up)
    return matrices.compose(flatten(hips, body.up) - rotations.rotate(turn, home), turn)


def carry(body: Body, pose: Pose, motion: Floats) -> Pose:
    """Move a whole pose by rigid armature-space matrices, through the root if there is one."""
    moved = pose.copy()
    for joint in body.skeleton.tops if body.root == NONE else [body.root]:
        posing.move(body.skeleton, moved, joint, motion)
    return moved


def cycle_gap(body: Body, frames: Floats, pose: Pose) -> int | None:
    """Frames from the end of a cycle to its next start: 0 if the last pose repeats the first,
    1 if it leads into it, and None for a clip that is no cycle.
    """
    if frames[-1] - frames[0] < 2:
        return None
    ends = pose.resample(frames, frames[[0, 0, -1, -1]] + [0, 1, -1, 0])
    skeleton, sides = body.skeleton, np.eye(3) * 0.1 * body.size
    joints = skeleton.below([body.hips])
    marks = [(joint, side) for joint in joints for side in sides]  # off the joint, to see it turn
    points = skeleton.points(ends, [(body.hips, np.zeros(3)), *marks])
    first, second, before_last, last = (points - flatten(points[:, :1], body.up)) / body.size
    seam = length(last - first)
    step = np.maximum(length(second - first), length(last - before_last))
    if seam.max() < 0.5 * step.max() + _CYCLE_TOLERANCE and seam.mean() <= 0.4 * step.mean() + 1e-4:
        return 0
    # A pose that snaps into place on the last frame is on its way nowhere.
    paces = length(second - first).mean(), length(last - before_last).mean()
    is_under_way = min(paces) > 0.1 * max(paces) or seam.max() < _CYCLE_TOLERANCE
    return 1 if is_under_way and (seam < 1.5 * step + _CYCLE_TOLERANCE).all() else None


def _smooth(times: Floats, values: Floats, seconds: float) -> Floats:
    if seconds < 0.01 or len(times) < 2:
        return values
    step = seconds / 16
    even = np.linspace(times[0], times[-1], max(2, round((times[-1] - times[0]) / step) + 1))
    return resample(filters.blur(resample(values, times, even), 16), even, times)
