"""When a performer's feet are planted, and on what."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, length, rate, runs
from ..contacts import LOW, Footwork

# Lengths are in leg lengths.
_TOUCHING = 0.009  # above its usual height, a ball is planted even while it drags
_SKIMMING = 2.0  # per second: unless it is this fast
_MOST_DRAG = 0.12  # within one stance; a longer shuffle is several
_SKID = 0.4  # a foot that drags further is meant to, even if it keeps touching
_FIRST_SPEED = 0.5  # per second
_UNEVENNESS = 0.15  # a stance nearer to the floor than this is on it
_FLUTTER = 0.025
_SHORTEST = 0.02  # seconds
_SHORTEST_STEP = 0.12
_STANDING = 0.4


class Stance(NamedTuple):
    start: float  # seconds
    end: float
    level: float  # above the floor, as on a step
    rides: bool  # it goes with the treadmill under a clip that stays in place


@dataclass(frozen=True, eq=False)
class Steps:
    stances: list[list[Stance]]  # for each leg
    floor: float  # where the feet find it, against where the rest pose has it


def find(work: Footwork, balls: Floats, treadmill: Floats) -> Steps:
    """`balls` are those of `work` in puppet space, less the height of their soles."""
    times = work.times
    planted = _on_treadmill(work, balls, treadmill) if treadmill.any() else work.planted
    found = [
        _stances(times, balls[:, leg], planted[:, leg], treadmill) for leg in range(balls.shape[1])
    ]
    every = [stance for own in found for stance in own]
    if not every:
        return Steps(found, 0.0)
    floor = min(stance.level for stance in every)
    floor = float(np.median([s.level for s in every if s.level < floor + _UNEVENNESS]))
    is_held_aloft = floor > _UNEVENNESS and max(map(len, found)) < 2
    if is_held_aloft:
        return Steps([[] for _ in found], 0.0)
    return Steps([[_on(floor, stance) for stance in own] for own in found], floor)


def _on_treadmill(work: Footwork, balls: Floats, treadmill: Floats) -> Flags:
    """A foot that only pauses has left the ground, which goes on. One that stays is standing."""
    rides = rate(balls, work.times) @ treadmill > 0.3 * (treadmill @ treadmill)
    planted = rides & (work.planted if work.ground_velocity.any() else work.lift < LOW * work.size)
    for leg in range(planted.shape[1]):
        for first, last in runs(work.planted[:, leg] & ~rides[:, leg]):
            planted[first : last + 1, leg] = work.times[last] - work.times[first] > _STANDING
    return planted


def _on(floor: float, stance: Stance) -> Stance:
    level = stance.level - floor
    return stance._replace(level=level * (abs(level) > _UNEVENNESS))


def _stances(times: Floats, ball: Floats, planted: Flags, treadmill: Floats) -> list[Stance]:
    if not planted.any():
        return []
    paths = [ball[:, :2], ball[:, :2] - times[:, None] * treadmill[:2]]
    speed = np.min([length(rate(path, times)) for path in paths], axis=0)
    is_touching = ball[:, 2] < np.percentile(ball[planted, 2], 5) + _TOUCHING
    is_touching &= speed < _SKIMMING + length(treadmill)
    planted = planted | is_touching

    def drags(first: int, last: int) -> list[float]:
        return [float(length(np.ptp(path[first : last + 1], axis=0))) for path in paths]

    for slowest in _FIRST_SPEED * 0.5 ** np.arange(4):
        for first, last in runs(planted):
            if (drag := min(drags(first, last))) > _MOST_DRAG:
                rows = slice(first, last + 1)
                planted[rows] = (is_touching[rows] & (drag < _SKID or treadmill.any())) | (
                    speed[rows] < slowest
                )
    is_low = ball[:, 2] < np.percentile(ball[is_touching | planted, 2], 5) + _FLUTTER
    kept = runs(planted)
    for (_, lifts), (lands, _) in pairwise(kept):  # a noisy capture flutters in and out of contact
        is_brief = times[lands] - times[lifts] < _SHORTEST_STEP and is_low[lifts:lands].all()
        if is_brief and min(length(path[lands] - path[lifts]) for path in paths) < _MOST_DRAG:
            planted[lifts:lands] = True
    return [
        Stance(
            times[first], times[last], ball[first : last + 1, 2].min(), riding < still or is_brief
        )
        for first, last in runs(planted)
        if times[last] - times[first] >= min(_SHORTEST, np.ptp(times))
        or is_touching[first : last + 1].any()
        for still, riding in [drags(first, last)]
        for is_brief in [times[last] - times[first] < 2 * _SHORTEST_STEP]
    ]
