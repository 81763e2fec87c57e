"""A stretch of motion on the body that receives it, with the steps that it takes."""

from dataclasses import dataclass, replace

import numpy as np

from .. import travel
from ..arrays import Floats
from ..body import Body
from ..pose import Pose
from .stances import Stance


@dataclass(frozen=True, eq=False)
class Routine:
    body: Body
    times: Floats  # seconds
    pose: Pose
    stances: list[list[Stance]]  # for each leg
    treadmill: Floats  # in puppet space

    @property
    def duration(self) -> float:
        return float(self.times[-1] - self.times[0])

    def cut(self, start: float, end: float) -> "Routine":
        if start <= self.times[0] and end >= self.times[-1]:
            return self
        inside = self.times[(self.times > start + 1e-6) & (self.times < end - 1e-6)]
        times = np.union1d(inside, [start, end])
        stances = [
            [
                stance._replace(start=max(stance.start, start), end=min(stance.end, end))
                for stance in own
                if stance.end >= start and stance.start <= end
            ]
            for own in self.stances
        ]
        pose = self.pose.resample(self.times, times)
        return replace(self, times=times, pose=pose, stances=stances)

    def moved(self, motion: Floats) -> "Routine":
        """By one rigid matrix, or by one for each sample."""
        motion = np.broadcast_to(motion, (len(self.times), 4, 4))
        return replace(self, pose=travel.carry(self.body, self.pose, motion))
