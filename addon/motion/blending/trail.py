"""What a walker did, at the times of some samples and as the character sees it from there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats, resample
from . import mixing, plane
from .footfalls import Foot
from .plane import Flat
from .walker import SINK, TWIST, Walker


@dataclass(frozen=True, eq=False)
class Trail:
    """Arrays are by sample, and then by clip or by leg."""

    times: Floats
    weights: Floats
    phase: Floats
    stride: Floats
    twist: Floats  # radians that the steps are turned from the clips
    sink: Floats  # of the hips
    lane: Flat  # the way from the right foot to the side that the left one keeps
    beats: Floats  # see `Foot`
    apart: Floats  # seconds to the nearest moment at which the foot is down
    holds: Flat
    goals: Flat
    twists: Floats  # of each leg, which a planted foot holds back

    @staticmethod
    def of(walker: Walker, times: Floats, places: Flat, heading: Floats) -> "Trail":
        ticks, phases, strides = np.array(walker.ticks).T
        mixes = resample(np.array(walker.mixes), ticks, times)
        by_leg = zip(*(_leg(foot, ticks, times) for foot in walker.feet), strict=True)
        beats, apart, holds, goals, twists = map(np.column_stack, by_leg)
        back = plane.turn(-heading)[:, None]
        return Trail(
            times,
            mixing.pruned(mixes[:, walker.weights]),
            np.interp(times, ticks, phases),
            np.interp(times, ticks, strides),
            mixes[:, TWIST],
            mixes[:, SINK],
            np.interp(times, ticks, walker.lanes),
            beats,
            apart,
            (holds - places[:, None]) * back,
            (goals - places[:, None]) * back,
            twists + mixes[:, [TWIST]],
        )

    @staticmethod
    def join(parts: Sequence["Trail"]) -> "Trail":
        return Trail(*map(np.concatenate, zip(*(part._arrays for part in parts), strict=True)))

    @property
    def swing(self) -> Floats:
        return np.maximum(self.beats % 2 - 1.0, 0.0)

    def __getitem__(self, rows: slice) -> "Trail":
        return Trail(*(array[rows] for array in self._arrays))

    @property
    def _arrays(self) -> list[Any]:
        return [*vars(self).values()]


def _leg(foot: Foot, ticks: Floats, times: Floats) -> tuple[Any, ...]:
    moments, counts = np.array(foot.beats).T
    beats = np.interp(times, moments, counts)
    swing, step = np.maximum(beats % 2 - 1.0, 0.0), (beats // 2).astype(int)
    holds = np.array(foot.holds[step.min() :])[step - step.min()]
    goals = np.where(swing > 0, np.interp(times, ticks, foot.goals), holds)
    apart = np.minimum(swing, 1.0 - swing) * np.interp(times, ticks, foot.swings)
    return beats, apart, holds, goals, np.interp(times, ticks, foot.lags)
