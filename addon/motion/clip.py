"""A sampled action, analysed so that it can be played at any time and in any place."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import contacts, matrices, posing, travel
from .arrays import Flags, Floats
from .body import Body
from .feet import Feet
from .pose import Pose
from .signal import Event
from .touch.touches import NO_TOUCHES, Touches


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
    keys: Sequence[Floats]  # for each joint, the times of the keys that pose it
    is_cycle: bool
    gap: float  # seconds added at the end, to lead a cycle back into its first pose
    repeats: bool  # its curves go on beyond their keys by themselves
    touches: Touches = NO_TOUCHES
    events: tuple[Event, ...] = ()  # its triggers, in seconds from its start

    @property
    def duration(self) -> float:
        return float(self.times[-1])

    def period(self, *, closes: bool = False) -> float:
        """With `closes`, the last key starts the next lap, as when Blender repeats a curve."""
        return self.duration - self.gap * closes

    def looped(self, at: Floats, *, closes: bool = False) -> tuple[Floats, Floats]:
        """The lap, and the time within it."""
        period = self.period(closes=closes)
        # The nudge makes a sample that falls on the seam land on the same side in any block.
        laps = np.floor(at / period + 1e-9) if period else 0.0 * at
        return laps, at - laps * period

    def travel_at(self, at: Floats, laps: Floats | None = None) -> Floats:
        """Matrices; each lap continues from where the one before it ended."""
        motion = self.travel.resample(self.times, at).matrices()
        if laps is None:
            return motion
        first, last = self.travel[[0, -1]].matrices()
        counts, which = np.unique(laps.astype(int), return_inverse=True)
        lap = last @ matrices.inverse(first)
        return np.array([np.linalg.matrix_power(lap, count) for count in counts])[which] @ motion


@dataclass(frozen=True, eq=False)
class Keying:
    """How an action is keyed; see `Clip`."""

    keyed: Flags
    frames: Sequence[Floats]
    repeats: bool


def analyze(
    name: str,
    body: Body,
    frames: Floats,
    fps: float,
    pose: Pose,
    keying: Keying,
    *,
    may_cycle: bool = True,
) -> Clip:
    times = (frames - frames[0]) / fps
    path = travel.of_clip(body, times, pose)
    feet = contacts.find_feet(
        body, times, pose, np.tile(np.eye(4), (len(times), 1, 1)), will_travel=True
    )
    back = matrices.inverse(path)
    pose, feet = travel.carry(body, pose, back), feet.carried(back)
    gap = travel.cycle_gap(body, frames, pose) if may_cycle else None
    carrier = Pose.from_matrices(path)
    if gap:
        previous = carrier.resample(times, times[-1:] - 1 / fps)
        carrier = Pose.join([carrier, previous.blend(carrier[-1:], np.array([2.0]))])
        pose, feet = Pose.join([pose, pose[:1]]), Feet.join([feet, feet[:1]])
        times = np.append(times, times[-1] + 1 / fps)
    return Clip(
        name,
        float(frames[0]) / fps,
        times,
        pose,
        feet,
        carrier,
        keying.keyed,
        [(own - frames[0]) / fps for own in keying.frames],
        is_cycle=gap is not None,
        gap=(gap or 0) / fps,
        repeats=keying.repeats,
    )


def of_pose(name: str, body: Body, pose: Pose, fps: float = 1.0) -> Clip:
    """For motion that is in no action, with a sample for each frame."""
    count = len(body.skeleton)
    keyed = np.isin(np.arange(count), posing.posed_joints(body, pose))
    keying = Keying(keyed, [np.zeros(0)] * count, repeats=False)
    return analyze(name, body, np.arange(float(len(pose))), fps, pose, keying)
