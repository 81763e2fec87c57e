"""Offsets to joints, given along the character's axes or the bone's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..motion import matrices, rotations
from ..motion.arrays import Floats
from ..motion.body import Body
from ..motion.pose import Pose


class Channel(Enum):
    TRANSLATION = "Translation"
    ROTATION = "Rotation"
    SCALE = "Scale"


class Space(Enum):
    CHARACTER = "Character"
    BONE = "Bone"


@dataclass(frozen=True, eq=False)
class Offset:
    joint: int
    channel: Channel
    space: Space
    # Samples by 3: armature units, a rotation vector in radians, or the logarithm of scale.
    # The character's axes are right, forward and up.
    vectors: Floats


def apply(body: Body, pose: Pose, axes: Floats, offsets: Sequence[Offset]) -> Pose:
    """Offsets add up before they apply, so their order does not matter."""
    totals: dict[tuple[int, Channel, Space], Floats] = {}
    for offset in offsets:
        key = offset.joint, offset.channel, offset.space
        totals[key] = totals.get(key, 0.0) + offset.vectors
    skeleton, result = body.skeleton, pose.copy()
    parents = sorted({skeleton.parents[joint] for joint, _, _ in totals})
    above = skeleton.orientations(pose, parents)
    # Per parent, the rotation from the character's axes to the parent's own.
    inward = rotations.multiply(rotations.inverse(above), axes[:, None])
    for (joint, channel, space), vectors in totals.items():
        parent, own = skeleton.parents[joint], pose.rotation[:, joint]
        frame = inward[:, parents.index(parent)] if space is Space.CHARACTER else own
        if channel is Channel.ROTATION:
            turn = rotations.from_vector(rotations.rotate(frame, vectors))
            result.rotation[:, joint] = rotations.multiply(turn, result.rotation[:, joint])
        elif channel is Channel.TRANSLATION:
            shift = rotations.rotate(
                above[:, parents.index(parent)], rotations.rotate(frame, vectors)
            )
            undo = matrices.inverse(skeleton.matrices(pose, [parent])[:, 0])
            result.position[:, joint] += matrices.apply_to_vectors(undo, shift)
        else:
            # A bone scales along its own axes, so each takes the share that lies along it.
            to_bone = rotations.to_matrix(rotations.multiply(rotations.inverse(own), frame))
            result.scale[:, joint] *= np.exp(matrices.apply_to_vectors(to_bone**2, vectors))
    return result
