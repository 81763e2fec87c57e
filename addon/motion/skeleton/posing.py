"""Turns and moves the parts of a pose in place, by armature-space amounts for each sample."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..choices import Role
from ..math import filters, matrices, rotations
from ..math.arrays import Floats, length
from .body import Body
from .pose import Pose
from .skeleton import NONE, Skeleton

FASTEST = float(np.radians(660))  # a second: a joint that turns faster is seen to jump
_BODY = (Role.SPINE, Role.NECK, Role.HEAD, Role.SHOULDER, Role.ARM, Role.LEG)


def turn(skeleton: Skeleton, pose: Pose, joints: Sequence[int], vectors: Floats) -> None:
    """Turn each joint about its head. `vectors` are rotation vectors, samples by joints or 1."""
    joints = list(joints)
    above = skeleton.orientations(pose, [skeleton.parents[joint] for joint in joints])
    local = rotations.from_vector(rotations.rotate(rotations.inverse(above), vectors))
    pose.rotation[:, joints] = rotations.multiply(local, pose.rotation[:, joints])


def bend(skeleton: Skeleton, pose: Pose, chain: Sequence[int], vector: Floats) -> None:
    """Spread one turn evenly along a chain, so that its last joint gets exactly all of it."""
    if chain:
        turn(skeleton, pose, chain, vector[:, None] / len(chain))


def orient(skeleton: Skeleton, pose: Pose, joint: int, rotation: Floats) -> None:
    above = skeleton.orientations(pose, [skeleton.parents[joint]])[:, 0]
    pose.rotation[:, joint] = rotations.multiply(rotations.inverse(above), rotation)


def move(skeleton: Skeleton, pose: Pose, joint: int, motion: Floats) -> None:
    """Move a joint, and so all below it, by rigid matrices."""
    local = motion
    if skeleton.parents[joint] != NONE:
        parent = skeleton.matrices(pose, [skeleton.parents[joint]])[:, 0]
        local = matrices.inverse(parent) @ motion @ parent
    if not skeleton.connected[joint]:
        pose.position[:, joint] = matrices.apply_to_points(local, pose.position[:, joint])
    pose.rotation[:, joint] = rotations.multiply(
        matrices.rotation_of(local), pose.rotation[:, joint]
    )


def shift_hips(body: Body, pose: Pose, offset: Floats) -> None:
    parent = body.skeleton.matrices(pose, [body.skeleton.parents[body.hips]])[:, 0]
    pose.position[:, body.hips] += matrices.apply_to_vectors(matrices.inverse(parent), offset)


def about(pivot: Floats, rotation: Floats) -> Floats:
    """The rigid matrices that turn about a point."""
    return matrices.compose(pivot - rotations.rotate(rotation, pivot), rotation)


def repeated(pose: Pose, count: int) -> Pose:
    """A pose of one sample, as many samples."""
    if count == 1:
        return pose[:1].copy()
    spread = (np.broadcast_to(part[:1], (count, *part.shape[1:])) for part in pose.channels)
    return Pose(*spread).copy()


def posed_joints(body: Body, poses: Pose) -> list[int]:
    """The trunk and limbs, and whatever else the poses move from rest, such as fingers."""
    skeleton = body.skeleton
    is_posed = (rotations.angle(poses.rotation, skeleton.rest.rotation) > 1e-4).any(axis=0)
    is_posed |= (length(poses.position - skeleton.rest.position) > 1e-5 * body.size).any(axis=0)
    # What the neutral pose has moved stays so, as a tail that is lifted off the floor.
    is_posed[body.reposed] = True
    is_posed[[joint for span in body.spans if span.role in _BODY for joint in span.joints]] = True
    is_posed[[*skeleton.lineage(body.hips), *body.followers]] = True
    return np.flatnonzero(is_posed).tolist()


def blend_limbs(body: Body, pose: Pose, other: Pose, joints: list[int], share: Floats) -> None:
    """By way of the rest pose: a runner's thigh may have over a half turn to go to a tuck."""
    start, end, rest = pose[:, joints], other[:, joints], body.skeleton.rest.rotation[:, joints]
    # A little toward the goal, since a running paw may be a half turn from rest itself.
    via = rotations.slerp(rest, end.rotation, np.array(0.25))
    turns = rotations.slerp_via(start.rotation, end.rotation, share[:, None], via)
    pose[:, joints] = replace(start.blend(end, share[:, None]), rotation=turns)


def steadied(pose: Pose, corrected: Pose, times: Floats) -> Pose:
    """`corrected`, but with no joint's correction changing faster than a limb can follow.

    What is solved at each sample by itself jumps where it has two ways to go. This sees ahead.
    """
    changes = rotations.multiply(corrected.rotation, rotations.inverse(pose.rotation))
    if (limited := filters.slew_limited(changes, times, FASTEST)) is changes:
        return corrected
    is_kept = (limited == changes).all(axis=-1, keepdims=True)
    turns = np.where(is_kept, corrected.rotation, rotations.multiply(limited, pose.rotation))
    return replace(corrected, rotation=turns)
