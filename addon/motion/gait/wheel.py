"""The stride wheel as it is drawn: one turn is one cycle, and a spoke points down at each pose."""

from dataclasses import dataclass

import numpy as np

from .. import matrices, outlines
from ..arrays import Floats, resample


@dataclass(frozen=True, eq=False)
class Wheel:
    times: Floats
    frames: Floats  # the character's, in world space and at the armature's scale
    phase: Floats
    stride: Floats  # armature units

    def lines(self, time: float) -> Floats:
        frame, phase, stride = (
            resample(series, self.times, np.array([time]))[0]
            for series in (self.frames, self.phase, self.stride)
        )
        return matrices.apply_to_points(
            frame, outlines.wheel(2 * np.pi * phase) * stride / (2 * np.pi)
        )
