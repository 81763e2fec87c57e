"""A sampled action, analysed so that it can be played at any time and in any place."""

from dataclasses import dataclass

import numpy as np

from . import contacts, matrices, travel
from .arrays import Flags, Floats
from .body import Body
from .feet import Feet
from .pose import Pose


@dataclass(frozen=True, eq=False)
class Clip:
    """Pose and feet are in place: the travel is taken out and kept apart."""

    name: str
    start: float  # seconds; where the action lies on the timeline
    times: Floats  # seconds from its start
    pose: Pose
    feet: Feet
    travel: Pose
    keyed: Flags  # the joints that the action animates
    is_cycle: bool

    @property
    def duration(self) -> float:
        return float(self.times[-1])

    def travel_at(self, at: Floats, laps: Floats | None = None) -> Floats:
        """Matrices; each lap continues from where the one before it ended."""
        motion = self.travel.resample(self.times, at).matrices()
        if laps is None:
            return motion
        first, last = self.travel[[0, -1]].matrices()
        counts, which = np.unique(laps.astype(int), return_inverse=True)
        lap = last @ matrices.inverse(first)
        return np.array([np.linalg.matrix_power(lap, count) for count in counts])[which] @ motion


def analyze(name: str, body: Body, frames: Floats, fps: float, pose: Pose, keyed: Flags) -> Clip:
    times = (frames - frames[0]) / fps
    path = travel.find(body, times, pose)
    feet = contacts.find_feet(
        body, times, pose, np.tile(np.eye(4), (len(times), 1, 1)), will_travel=True
    )
    back = matrices.inverse(path)
    pose, feet = travel.carry(body, pose, back), feet.carried(back)
    gap = travel.cycle_gap(body, frames, pose)
    carrier = Pose.from_matrices(path)
    if gap:
        previous = carrier.resample(times, times[-1:] - 1 / fps)
        carrier = Pose.join([carrier, previous.blend(carrier[-1:], np.array([2.0]))])
        pose, feet = Pose.join([pose, pose[:1]]), Feet.join([feet, feet[:1]])
        times = np.append(times, times[-1] + 1 / fps)
    return Clip(name, float(frames[0]) / fps, times, pose, feet, carrier, keyed, gap is not None)
