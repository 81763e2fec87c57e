"""Offsets to joints, given along the character's axes or the bone's own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from ..errors import LissomError
from ..motion import matrices, rotations
from ..motion.arrays import Floats
from ..motion.body import Body, Span
from ..motion.markup import Side
from ..motion.pose import Pose
from .block import Block
from .targets import Sides


class Channel(Enum):
    TRANSLATION = "Translation"
    ROTATION = "Rotation"
    SCALE = "Scale"


class Space(Enum):
    CHARACTER = "Character"
    BONE = "Bone"


# What becomes of each axis in the character's mirror image.
_MIRRORS = {
    Channel.TRANSLATION: (-1, 1, 1),
    Channel.ROTATION: (1, -1, -1),
    Channel.SCALE: (1, 1, 1),
}


@dataclass(frozen=True, eq=False)
class Offset:
    joint: int
    channel: Channel
    space: Space
    # Samples by 3: armature units, a rotation vector in radians, or the logarithm of scale.
    # The character's axes are right, forward and up.
    vectors: Floats


def spread(
    body: Body, spans: Sequence[Span], channel: Channel, sides: Sides
) -> list[tuple[int, Floats]]:
    """The joints that take an offset, each with a factor for every axis."""
    found: list[tuple[int, Floats]] = []
    for span in spans:
        is_mirrored = sides is Sides.MIRRORED and span.side is Side.LEFT
        factors = np.array(_MIRRORS[channel] if is_mirrored else (1, 1, 1), dtype=float)
        # A turn is spread along a chain; children inherit a shift or a scale from its start.
        joints = span.joints if channel is Channel.ROTATION else span.joints[:1]
        if channel is Channel.TRANSLATION and body.skeleton.connected[joints[0]]:
            name = body.skeleton.names[joints[0]]
            raise LissomError(f"The bone '{name}' is connected to its parent, so it cannot move.")
        found += [(joint, factors / len(joints)) for joint in joints]
    return found


def offset(body: Body, block: Block, offsets: Sequence[Offset]) -> Block:
    """An offset on a leg moves the foot on purpose, so Plant Feet is told not to undo it."""
    rows = (
        np.flatnonzero(np.any([entry.vectors for entry in offsets], axis=(0, 2))) if offsets else []
    )
    if not len(rows):
        return block
    before = block.pose[rows]
    axes = body.axes(before, block.travel[rows])

    def with_only(chosen: Sequence[Offset]) -> Pose:
        pose = block.pose.copy()
        pose[rows] = applied(
            body, before, axes, [replace(o, vectors=o.vectors[rows]) for o in chosen]
        )
        return pose

    legs = {joint for leg in body.legs for joint in leg.joints}
    on_legs = [
        entry
        for entry in offsets
        if entry.joint in legs
        or (entry.joint in body.carriers and entry.channel is not Channel.SCALE)
    ]
    feet = block.feet.following(body, block.pose, with_only(on_legs)) if on_legs else block.feet
    return replace(block, pose=with_only(offsets), feet=feet)


def applied(body: Body, pose: Pose, axes: Floats, offsets: Sequence[Offset]) -> Pose:
    """Offsets add up before they apply, so their order does not matter."""
    totals: dict[tuple[int, Channel, Space], Floats] = {}
    for entry in offsets:
        key = entry.joint, entry.channel, entry.space
        totals[key] = totals.get(key, 0.0) + entry.vectors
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
