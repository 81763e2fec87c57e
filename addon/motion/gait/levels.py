"""The height of the ground along a route. Plan space.

A rise or a drop that is too high to step is taken out, so that the steps are planned as if it were
not there, and is given back to the whole character as a hop or a fall.
"""

from dataclasses import dataclass

import numpy as np

from ...errors import LissomError
from .. import filters, splines
from ..arrays import Floats, rate, resample
from ..world import Ground
from .route import Route
from .space import PlanSpace, Z

# Lengths are in leg lengths.
HIGHEST_STEP = 0.55
_SPACING = 0.2
_RAMP = 0.4  # the blur that makes a slope of stairs
_WIDEST_GAP = 5.0  # that is crossed at its edges' height, instead of by its floor
_MOST_SURFACES = 6
_FURTHEST = 50_000
_HEADROOM = 100.0


@dataclass(frozen=True, eq=False)
class Levels:
    """At each tick."""

    heights: Floats  # smooth, and without the cliffs
    storey: Floats  # what the cliffs so far add to them
    carried: Floats  # the same, as a body under gravity follows it

    @staticmethod
    def flat(route: Route) -> "Levels":
        return Levels(route.places[:, 2], 0.0 * route.times, 0.0 * route.times)

    @staticmethod
    def of(
        route: Route, space: PlanSpace, ground: Ground, reach: float, gravity: float
    ) -> "Levels":
        if not route.distance[-1] < _FURTHEST:
            raise LissomError(
                f"The travel is past the limit of {_FURTHEST:,} leg lengths over a ground."
            )
        marks = np.arange(0.0, route.distance[-1] + _SPACING, _SPACING)
        spots = resample(route.places, route.distance, marks)
        heights = spots[:, 2] + _followed(_surfaces(space, ground, spots) - spots[:, 2:], reach)
        changes = np.diff(heights, prepend=heights[0])
        cliffs = changes * (np.abs(changes) > HIGHEST_STEP)
        storey, carried = np.zeros((2, len(route.times)))
        for mark in np.flatnonzero(cliffs):
            edge = np.interp(marks[mark] - 0.5 * _SPACING, route.distance, route.times)
            # Up, it arrives at the edge at the top of a hop. Down, it falls from there.
            flown = (route.times - edge) / np.sqrt(2.0 * abs(cliffs[mark]) / max(gravity, 1e-3))
            share = (
                1.0 - np.clip(flown, -1, 0) ** 2 if cliffs[mark] > 0 else np.clip(flown, 0, 1) ** 2
            )
            storey += cliffs[mark] * (route.times > edge)
            carried += cliffs[mark] * share
        ramp = filters.blur(heights - np.cumsum(cliffs), _RAMP / _SPACING)
        ramp = splines.cubic(marks, ramp, rate(ramp, marks), route.distance)
        return Levels(ramp, storey, carried)


def _followed(surfaces: Floats, reach: float) -> Floats:
    """One surface for each spot. Each is near the one before, so the ground may lead far from the
    route's own height, and pass under a bridge.
    """
    level, found, ahead = 0.0, [], round(_WIDEST_GAP / _SPACING)
    for spot, options in enumerate(surfaces.tolist()):
        near = [s for s in options if abs(s - level) < reach] or [
            s for s in options if abs(s) < reach
        ]
        if not near and not (np.abs(surfaces[spot : spot + ahead] - level) < reach).any():
            near = [s for s in options if -np.inf < s < level]
        level = max(near, default=level)
        found.append(level)
    return np.array(found)


def _surfaces(space: PlanSpace, ground: Ground, spots: Floats) -> Floats:
    """For each spot, the height of every surface above or below it, from the top down."""
    origins, found = spots + _HEADROOM * Z, np.full((len(spots), _MOST_SURFACES), -np.inf)
    rows = np.arange(len(spots))
    for column in range(_MOST_SURFACES):
        distances = space.cast(ground, origins[rows], -Z)[0]
        is_hit = np.isfinite(distances) & (distances >= 0)
        rows = rows[is_hit]
        found[rows, column] = origins[rows, 2] - distances[is_hit]
        origins[rows, 2] = found[rows, column] - 0.01
    return found
