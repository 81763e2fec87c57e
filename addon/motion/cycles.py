"""Finds how a motion repeats."""

from dataclasses import dataclass

import numpy as np

from . import matrices
from .arrays import TINY, Floats, length, resample
from .pose import Pose


@dataclass(frozen=True, eq=False)
class Cycle:
    period: float  # seconds
    lap: Floats  # the rigid motion from the start of one lap to the start of the next
    closes: bool  # False if the motion does not repeat, and the whole range stands in for a lap


def find(times: Floats, points: Floats, carrier: Floats, frame: float) -> Cycle:
    """The whole range if it is a cycle, and else the longest part of it that is.

    `points` (samples, n, 3) and the matrices that carry them along are in world space. `frame` is
    in seconds. A cycle's last frame may repeat its first, or lead into it.
    """
    ticks = times[0] + frame * np.arange(round((times[-1] - times[0]) / frame) + 1)
    points, carrier = resample(points, times, ticks), resample(carrier, times, ticks)
    if len(ticks) < 3:
        return Cycle(len(ticks) * frame, np.eye(4), closes=True)
    path = Pose.from_matrices(carrier)
    beyond = path[-2:-1].blend(path[-1:], np.array([2.0])).matrices()
    carrier = np.concatenate([carrier, beyond])
    points = np.concatenate([points, 2 * points[-1:] - points[-2:-1]])
    extent = np.ptp(points, axis=0).max()
    travels = length(points[-2] - points[0]).mean() > 0.6 * extent
    if travels:
        inward = matrices.inverse(carrier)[:, None]
        shapes = matrices.apply_to_points(inward, points) * matrices.uniform_scale_of(carrier[0])
    else:
        shapes = points
    paces = length(np.diff(shapes, axis=0)).mean(axis=1)
    misses = length(shapes - shapes[0]).mean(axis=1)
    floor = 1e-5 * max(float(np.ptp(points[0], axis=0).max()), TINY)
    last = len(ticks) - 1
    next_misses = length(shapes[1:] - shapes[1]).mean(axis=1)
    repeats = np.flatnonzero(
        np.maximum(misses[:-2], next_misses[:-1])[2:] < 0.1 * paces.mean() + floor
    )
    if misses[last] < 0.3 * max(paces[0], paces[last - 1]) + floor:
        count, closes = last, True
    elif (
        misses[last + 1] < 0.3 * paces.max() + length(np.diff(shapes, 2, axis=0)).mean(axis=1).max()
    ):
        count, closes = last + 1, True
    else:
        count, closes = (int(repeats[-1]) + 2, True) if len(repeats) else (last + 1, False)
    lap = carrier[count] @ matrices.inverse(carrier[0]) if travels else np.eye(4)
    return Cycle(count * frame, lap, closes)


def closed(pose: Pose, times: Floats) -> Pose:
    """Ending as it starts: the difference is spread over the whole length."""
    shares = (times - times[0]) / max(float(np.ptp(times)), TINY)
    nothing = Pose.identity(1, pose.position.shape[1])
    return pose.plus(nothing.blend(pose[:1].minus(pose[-1:]), shares[:, None]))
