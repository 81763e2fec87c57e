"""Inertialization: a new motion takes over at once, and the gap to the old one dies away."""

from dataclasses import dataclass

import numpy as np

from . import rotations
from .arrays import Floats
from .pose import Pose


@dataclass(frozen=True, eq=False)
class Inertia:
    """The gap follows the one cubic that starts at its speed and comes to rest at zero."""

    start: float
    seconds: float
    gap: Floats  # for each joint: position, rotation vector and scale
    rate: Floats

    @staticmethod
    def between(old: Pose, new: Pose, times: Floats, seconds: float) -> "Inertia":
        """Both at two times that are close together. It starts at the second."""
        turns = rotations.to_vector(
            rotations.multiply(old.rotation, rotations.inverse(new.rotation))
        )
        gaps = np.concatenate([old.position - new.position, turns, old.scale - new.scale], axis=-1)
        is_flipped = np.abs(turns[1] - turns[0]).max(axis=-1, keepdims=True) > np.pi
        rate = np.where(is_flipped, 0.0, gaps[1] - gaps[0]) / (times[1] - times[0])
        return Inertia(float(times[1]), seconds, gaps[1], rate)

    def applied(self, pose: Pose, times: Floats) -> Pose:
        share = np.minimum((times - self.start) / self.seconds, 1.0)[:, None, None]
        gap = (1.0 - share) ** 2 * (self.gap + share * (2.0 * self.gap + self.seconds * self.rate))
        rotation = rotations.multiply(rotations.from_vector(gap[..., 3:6]), pose.rotation)
        return Pose(pose.position + gap[..., :3], rotation, pose.scale + gap[..., 6:])
