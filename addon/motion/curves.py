"""Curves through points, shaped as Blender's curve widget draws them."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property, lru_cache

import numpy as np

from . import bezier
from .arrays import TINY, Floats, distance, length, unit

_AUTO_HANDLE_LENGTH = 1 / 2.5614  # of the way to the neighbour; the widget's own figure
_PIECES = 256  # for each segment; they stray from it by about a hundred thousandth


class Handle(Enum):
    AUTO = "AUTO"
    AUTO_CLAMPED = "AUTO_CLAMPED"
    VECTOR = "VECTOR"


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    handle: Handle = Handle.AUTO_CLAMPED


@dataclass(frozen=True)
class Curve:
    """At least two points, in order of x. The curve is level beyond its ends."""

    points: tuple[Point, ...]

    def __call__(self, x: Floats) -> Floats:
        return np.interp(x, *self._outline)

    @cached_property
    def _outline(self) -> Floats:
        """Rows of x and y: looking a value up is far quicker than solving a cubic for it."""
        return _outline_of(self)

    def controls(self) -> Floats:
        knots = np.array([(point.x, point.y) for point in self.points])
        left, right = self._handles(knots)
        outgoing, incoming = right[:-1], left[1:]
        # Handles that overlap in x would make the curve double back.
        span = np.abs(outgoing[:, 0]) + np.abs(incoming[:, 0])
        fit = np.minimum(1.0, np.diff(knots[:, 0]) / np.maximum(span, TINY))[:, None]
        starts, ends = knots[:-1], knots[1:]
        return np.stack([starts, starts + outgoing * fit, ends + incoming * fit, ends], axis=1)

    def _handles(self, knots: Floats) -> tuple[Floats, Floats]:
        """Left and right handles, as offsets from their point."""
        steps = np.diff(knots, axis=0)
        before, after = np.vstack([steps[:1], steps]), np.vstack([steps, steps[-1:]])
        tangent = unit(unit(before) + unit(after)) * _AUTO_HANDLE_LENGTH
        left, right = -tangent * length(before)[:, None], tangent * length(after)[:, None]
        for i, point in enumerate(self.points):
            if point.handle is Handle.VECTOR:
                left[i], right[i] = -before[i] / 3, after[i] / 3
            elif point.handle is Handle.AUTO_CLAMPED and 0 < i < len(knots) - 1:
                rise, onward = before[i, 1], after[i, 1]
                passing = rise * onward > 0
                left[i, 1] = np.clip(left[i, 1], -abs(rise), abs(rise)) * passing
                right[i, 1] = np.clip(right[i, 1], -abs(onward), abs(onward)) * passing
        if len(knots) > 2:
            # An automatic end aims at its neighbour's handle, not at the neighbour.
            for end, neighbour, own, facing in ((0, 1, right, left), (-1, -2, left, right)):
                if self.points[end].handle is Handle.AUTO:
                    aim = knots[neighbour] + facing[neighbour] - knots[end]
                    aim[0] = max(aim[0], 0.0) if end == 0 else min(aim[0], 0.0)
                    own[end] = unit(aim) * distance(own[end], np.zeros(2))
        return left, right


LINEAR = Curve((Point(0.0, 0.0), Point(1.0, 1.0)))


def fit(x: Floats, y: Floats, tolerance: float, most_points: int = 64) -> Curve:
    """A curve with few points that stays within `tolerance` of the samples, if it can."""

    def through(samples: set[int]) -> Curve:
        return Curve(tuple(Point(float(x[i]), float(y[i])) for i in sorted(samples)))

    ends, most_points = {0, len(x) - 1}, min(most_points, len(x))
    chosen = set(ends)
    while (error := np.abs(through(chosen)(x) - y)).max() > tolerance and len(chosen) < most_points:
        error[list(chosen)] = -1.0
        chosen.add(int(np.argmax(error)))
    for spare in sorted(chosen - ends):  # later points make some of the earlier ones needless
        if np.abs(through(chosen - {spare})(x) - y).max() <= tolerance:
            chosen.remove(spare)
    return through(chosen)


@lru_cache(maxsize=256)
def _outline_of(curve: Curve) -> Floats:
    """Kept by value, since an edit to any setting of a layer reads its curves anew."""
    return bezier.outline(curve.controls(), _PIECES).T.copy()
