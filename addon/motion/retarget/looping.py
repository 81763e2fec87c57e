"""Makes a routine end as it starts, in pose and in speed."""

from dataclasses import dataclass, replace

import numpy as np

from .. import cycles, matrices, posing, rotations, travel
from ..arrays import Floats, flatten, length, rate
from ..pose import Pose
from .routine import Routine
from .stances import Stance

_SEARCH_RATE = 60  # moments a second
_PERIODS = (0.4, 4.0)  # seconds
_LOOK_AHEAD = 0.1  # seconds of speed that count as much as a place
_TURNING = np.radians(30)  # in one lap; less is drift, and is taken out
_EASING = 0.25  # seconds on either side of the seam
_JOINING = 0.06  # seconds between stances that are one across the seam


@dataclass(frozen=True, eq=False)
class Loop:
    laps: Routine  # three, so that the middle one can be planned with its neighbours
    start: float  # of the middle one, in seconds
    period: float
    shift: Floats  # of the hips along the floor in one lap
    pivot: Floats  # where they start
    turn: Floats  # a rotation vector

    def progress(self, shares: Floats) -> Floats:
        """The rigid matrices of an even way through one lap, from 0 to 1."""
        motion = posing.about(self.pivot, rotations.from_vector(np.outer(shares, self.turn)))
        motion[:, :3, 3] += np.outer(shares, self.shift)
        return motion

    def after(self, laps: Floats) -> Floats:
        """The rigid matrices that some whole laps add up to."""
        lap, (counts, which) = self.progress(np.ones(1))[0], np.unique(laps, return_inverse=True)
        return np.array([np.linalg.matrix_power(lap, int(count)) for count in counts])[which]


def best_cycle(routine: Routine) -> Routine:
    """The stretch that strays furthest from its first pose and comes back nearest to it."""
    body, (first, last) = routine.body, routine.times[[0, -1]]
    ticks = np.arange(first, last + 1e-9, 1 / _SEARCH_RATE)
    shortest, longest = (round(seconds * _SEARCH_RATE) for seconds in _PERIODS)
    if len(ticks) <= shortest + 1:
        return routine
    pose = routine.pose.resample(routine.times, ticks)
    joints = [body.hips, *(span.joints[-1] for span in body.spans)]
    joints += [limb.lower for limb in body.limbs]
    places = matrices.origin(body.skeleton.matrices(pose, joints))
    places = places - flatten(places[:, :1], body.up)
    # The heading is left in, so that a stretch that goes straight wins.
    shapes = np.hstack([places, _LOOK_AHEAD * rate(places, ticks)]).reshape(len(ticks), -1)
    furthest, best = np.zeros(len(ticks)), (np.inf, 0, len(ticks) - 1)
    for lag in range(1, min(longest, len(ticks) - 1) + 1):
        gaps = length(shapes[lag:] - shapes[:-lag])
        furthest = np.maximum(furthest[: len(gaps)], gaps)
        costs = (gaps + 0.05 * body.size) / (furthest + 1e-9) * (1 + 0.1 * lag / _SEARCH_RATE)
        if lag >= shortest:
            best = min(best, (float(costs.min()), int(costs.argmin()), lag))
    return routine.cut(ticks[best[1]], ticks[best[1] + best[2]])


def completed(routine: Routine, frame: float) -> Routine:
    """With one more frame, if its last pose leads into its first instead of repeating it."""
    times, pose = routine.times, routine.pose
    if travel.cycle_gap(routine.body, times / frame, pose) != 1:
        return routine
    onward = pose.resample(times, times[-1:] - frame).blend(pose[-1:], np.full((1, 1), 2.0))
    return replace(
        routine, times=np.append(times, times[-1] + frame), pose=Pose.join([pose, onward])
    )


def loop(routine: Routine, frame: float | None) -> Loop:
    """`frame` is the seconds between the samples whose speeds must agree at the seam.

    With none, the routine is a cycle already and is left as it is.
    """
    body, times, period = routine.body, routine.times, routine.duration
    ends = routine.pose[[0, -1]]
    first, last = flatten(matrices.origin(body.skeleton.matrices(ends, [body.hips])[:, 0]), body.up)
    turn = float(np.diff(np.unwrap(body.heading(body.hips_right(ends))))[0])
    turn *= abs(turn) > _TURNING
    made, lap = Loop(routine, float(times[0]), period, last - first, first, turn * body.up), routine
    if frame:
        progress = made.progress((times - times[0]) / period)
        in_place = cycles.closed(routine.moved(matrices.inverse(progress)).pose, times)
        lap = replace(routine, pose=_eased(in_place, times, frame)).moved(progress)
    before, after = (lap.moved(motion).pose for motion in made.after(np.array([-1.0, 1.0])))
    return replace(
        made,
        laps=replace(
            routine,
            times=np.concatenate([times[:-1] - period, times, times[1:] + period]),
            pose=Pose.join([before[:-1], lap.pose, after[1:]]),
            stances=[_repeated(own, period) for own in routine.stances],
        ),
    )


def is_cycle(routine: Routine, frame: float) -> bool:
    return travel.cycle_gap(routine.body, routine.times / frame, routine.pose) == 0


def _eased(pose: Pose, times: Floats, frame: float) -> Pose:
    """Both ends take on the mean of their speeds."""
    reach = min(_EASING, 0.5 * float(np.ptp(times)))
    if reach < 2 * frame:
        return pose
    before, after = (
        pose.resample(times, np.array([at])) for at in (times[-1] - frame, times[0] + frame)
    )
    kink = pose[:1].minus(before.blend(after, np.full((1, 1), 0.5)))
    apart = np.minimum(times - times[0], times[-1] - times)

    def bump(seconds: Floats) -> Floats:
        return seconds * np.maximum(1.0 - seconds / reach, 0.0) ** 2

    shares = bump(apart) / bump(np.array(frame))
    return pose.plus(Pose.identity(1, pose.position.shape[1]).blend(kink, shares[:, None]))


def _repeated(stances: list[Stance], period: float) -> list[Stance]:
    joined: list[Stance] = []
    for shift, stance in ((lap * period, one) for lap in (-1, 0, 1) for one in stances):
        start, rides = stance.start + shift, stance.rides
        if stance is stances[0] and joined and start - joined[-1].end < _JOINING:
            start, rides = joined[-1].start, joined.pop().rides or rides
        joined.append(Stance(start, stance.end + shift, stance.level, rides))
    return joined
