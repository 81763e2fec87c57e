"""Chooses the pose that tells how a skeleton's bones lie in its body."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from .. import matrices, rotations
from ..arrays import Floats, flatten, length, unit
from ..body import Body
from ..markup import Side
from ..pose import Pose

_SYMMETRY = 0.15  # leg lengths between a hand or foot and the mirror image of the other
_JOLT = np.radians(25)  # no body part turns this far in a frame and then carries on gently


class Basis(Enum):
    AUTOMATIC = "Automatic"
    REST = "Rest Pose"
    FIRST_FRAME = "First Frame"
    MOTION = "Average Pose"


@dataclass(frozen=True, eq=False)
class Reference:
    posed: Floats  # (joints, 4, 4), armature space
    is_neutral: bool  # it stands upright and even on flat feet, as in a T or an A pose


def of(body: Body, motion: Pose | None = None, basis: Basis = Basis.AUTOMATIC) -> Reference:
    pose = None
    if motion is not None:
        if basis is Basis.FIRST_FRAME or (basis is Basis.AUTOMATIC and is_calibrated(body, motion)):
            pose = motion[:1]
        elif basis is Basis.MOTION or (basis is Basis.AUTOMATIC and _is_folded(body)):
            pose = _average(body, motion)
    if pose is None:
        posed = body.upright.skeleton.rest_matrices
        return Reference(posed, not _is_folded(body) and _is_even(body, body.skeleton.rest))
    is_neutral = basis is not Basis.MOTION and _is_even(body, pose) and _is_straight(body, pose)
    return Reference(body.skeleton.matrices(pose)[0], is_neutral)


def is_calibrated(body: Body, motion: Pose) -> bool:
    """Whether the first sample is a T or an A pose that is no part of the motion."""
    if len(motion) < 4 or not body.limbs:
        return False
    start = motion[:6, [body.hips, *(limb.upper for limb in body.limbs)]].rotation
    first, *others = rotations.angle(start[1:], start[:-1]).max(axis=1)
    is_apart = first > _JOLT and first > 5 * max(others)
    return is_apart and _is_even(body, motion[:1]) and _is_straight(body, motion[:1])


def trunk_direction(body: Body, posed: Floats) -> Floats:
    """From between the legs to the neck."""
    heads = matrices.origin(posed)
    top = heads[(body.neck or [body.chest])[0]]
    return unit(top - heads[[leg.upper for leg in body.legs] or [body.hips]].mean(axis=0))


def _is_folded(body: Body) -> bool:
    """Whether the legs rest along the spine, as in files that lay every chain on one axis."""
    if len(body.legs) != 2:
        return False
    top, _, end = body.limb_points(body.skeleton.rest, body.legs)[0].mean(axis=0)
    return bool(unit(end - top) @ trunk_direction(body, body.skeleton.rest_matrices) > 0.5)


def _is_even(body: Body, pose: Pose) -> bool:
    left, right = ([b for b in body.limbs if b.side is side] for side in (Side.LEFT, Side.RIGHT))
    if body.is_on_all_fours or not left or [b.role for b in left] != [b.role for b in right]:
        return True
    gaps = (body.limb_points(pose, left) - body.limb_points(pose, right))[0]
    return bool(length(flatten(gaps, body.hips_right(pose)[0])).max() < _SYMMETRY * body.size)


def _is_straight(body: Body, pose: Pose) -> bool:
    return bool(body.bends(pose).max(initial=0.0) < np.radians(30))


def _average(body: Body, motion: Pose) -> Pose:
    """Facing as it does at first, since headings do not average."""
    turns = rotations.normalize(rotations.continuous(motion.rotation).mean(axis=0, keepdims=True))
    pose = Pose(motion.position[:1], turns, motion.scale[:1]).copy()
    trunk = body.skeleton.lineage(body.hips)
    pose[:, trunk] = motion[:1, trunk]
    return pose
