"""The stride wheel as it is drawn: one turn is one cycle, and a spoke points down at each pose."""

from dataclasses import dataclass

import numpy as np

from .. import matrices, outlines
from ..arrays import Floats, rate, resample


@dataclass(frozen=True, eq=False)
class Wheel:
    times: Floats
    frames: Floats  # the character's, in world space and at the armature's scale
    phase: Floats
    stride: Floats  # armature units

    def period(self, time: float) -> float | None:
        """The seconds that a cycle takes, or None while the character stands."""
        cadence = np.interp(time, self.times, rate(self.phase, self.times))
        is_turning = (
            cadence > 0 and np.interp(time, self.times, self.stride) > 0.01 * self.stride.max()
        )
        return 1.0 / float(cadence) if is_turning else None

    def lines(self, time: float) -> Floats:
        frame, phase, stride = (
            resample(series, self.times, np.array([time]))[0]
            for series in (self.frames, self.phase, self.stride)
        )
        return matrices.apply_to_points(
            frame, outlines.wheel(2 * np.pi * phase) * stride / (2 * np.pi)
        )
