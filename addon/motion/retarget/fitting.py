"""Poses a body as a puppet moves."""

from dataclasses import dataclass

import numpy as np

from .. import matrices, mirror, posing, rotations, travel
from ..arrays import Floats
from ..body import Body
from ..pose import Pose
from ..skeleton import NONE
from . import matching, twist
from .alignment import UP, Alignment
from .puppet import Puppet


@dataclass(frozen=True, eq=False)
class Fit:
    pose: Pose  # at the puppet's samples
    joints: list[int]  # those that it poses; the others are at rest


def fit(puppet: Puppet, aligned: Alignment, *, is_twin: bool, shares_twist: bool) -> Fit:
    """A twin also takes what other bodies cannot: moved and scaled bones, and those of no chain."""
    body, skeleton = aligned.body, aligned.body.skeleton
    pose = posing.repeated(skeleton.rest, len(puppet.times))
    copied = _copy_namesakes(puppet, body, pose) if is_twin else []
    path = aligned.space @ puppet.travel @ matrices.inverse(aligned.space) @ aligned.root_lift
    if body.root != NONE and not (is_twin and not puppet.is_mirrored):
        pose[:, body.carriers] = skeleton.rest[:, body.carriers]
        pose = travel.carry(body, pose, path)
    wanted = dict(matching.orientations(puppet, aligned))
    joints = [joint for slot in wanted for joint in aligned.joints[slot]]
    turns = rotations.multiply(aligned.facing, np.concatenate(list(wanted.values()), axis=1))
    _orient(body, pose, joints, rotations.multiply(turns, rotations.inverse(aligned.axes[joints])))
    sockets = matrices.origin(skeleton.matrices(pose, aligned.sockets)).mean(axis=1)
    goal = matrices.apply_to_points(aligned.space, puppet.pelvis + aligned.datum * UP)
    shift(body, pose, goal - sockets)
    uneven = {
        slot for slot in wanted if slot not in puppet.strands or len(puppet.strands[slot].ends) == 1
    }
    twisted = twist.share(aligned, pose, uneven) if shares_twist and not is_twin else []
    between = {above for joint in joints for above in skeleton.lineage(joint)}
    return Fit(pose, sorted({*between, *copied, *twisted}))


def shift(body: Body, pose: Pose, offset: Floats) -> None:
    """Move the hips, or what carries them if they are connected to it."""
    skeleton = body.skeleton
    joint = next(j for j in reversed(skeleton.lineage(body.hips)) if not skeleton.connected[j])
    parent = skeleton.matrices(pose, [skeleton.parents[joint]])[:, 0]
    pose.position[:, joint] += matrices.apply_to_vectors(matrices.inverse(parent), offset)


def _orient(body: Body, pose: Pose, joints: list[int], wanted: Floats) -> None:
    """Give joints their orientations. Those between them go along with their parents."""
    skeleton, columns = body.skeleton, {joint: column for column, joint in enumerate(joints)}
    found: dict[int, Floats] = {NONE: np.tile(rotations.IDENTITY, (len(pose), 1))}
    for joint in sorted({above for own in joints for above in skeleton.lineage(own)}):
        above = found[skeleton.parents[joint]]
        if joint in columns:
            found[joint] = wanted[:, columns[joint]]
            pose.rotation[:, joint] = rotations.multiply(rotations.inverse(above), found[joint])
        else:
            found[joint] = rotations.multiply(above, pose.rotation[:, joint])


def _copy_namesakes(puppet: Puppet, body: Body, pose: Pose) -> list[int]:
    source, skeleton = puppet.performer.body, body.skeleton
    theirs = source.skeleton
    ours = [joint for joint, name in enumerate(skeleton.names) if name in theirs.index]
    others = [theirs.index[skeleton.names[joint]] for joint in ours]
    motion = mirror.mirrored(source, puppet.pose) if puppet.is_mirrored else puppet.pose
    change = motion[:, others].minus(theirs.rest[:, others])
    change.position[...] *= body.size / source.size
    pose[:, ours] = skeleton.rest[:, ours].plus(change)
    return ours
