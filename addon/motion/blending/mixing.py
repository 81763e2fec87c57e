"""A weighted sum of poses, built up one pose at a time."""

from collections.abc import Iterator

import numpy as np

from .. import rotations
from ..arrays import Floats, Indices, blank
from ..pose import Pose

_NEGLIGIBLE = 1e-5


class Sum:
    def __init__(self, samples: int, joints: int) -> None:
        self._total = Pose(*(blank((samples, joints), width) for width in (3, 4, 3)))

    def add(self, rows: Indices, weights: Floats, pose: Pose, joints: slice = slice(None)) -> None:
        """`weights` are by row, or rows by joints."""
        share = weights.reshape(len(rows), -1, 1)
        is_run = rows[-1] - rows[0] == len(rows) - 1
        cells = slice(rows[0], rows[-1] + 1) if is_run else rows, joints
        position, rotation, scale = self._total.channels
        position[cells] += share * pose.position
        rotation[cells] += share * rotations.align(pose.rotation, rotation[cells])
        scale[cells] += share * pose.scale

    @property
    def pose(self) -> Pose:
        position, rotation, scale = self._total.channels
        return Pose(position, rotations.normalize(rotation), scale)


def pruned(weights: Floats) -> Floats:
    """Without the tails of a fade, which never quite reach zero. The last axis is the clips'."""
    kept = np.maximum(weights - _NEGLIGIBLE, 0.0)
    return kept / kept.sum(axis=-1, keepdims=True)


def in_use(weights: Floats) -> Iterator[tuple[int, Indices]]:
    """Each clip that counts at all, with the samples at which it does."""
    counts = weights.reshape(len(weights), -1, weights.shape[-1]).any(axis=1)
    for clip in np.flatnonzero(counts.any(axis=0)):
        yield int(clip), np.flatnonzero(counts[:, clip])
