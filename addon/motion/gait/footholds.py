"""Finds where a foot can stand on uneven ground, and what it must clear on the way. Plan space."""

from dataclasses import dataclass, replace

import numpy as np

from .. import filters
from ..arrays import TINY, Floats, dot, length, smoothstep, unit
from ..filters import RATE
from ..world import Ground
from .space import PlanSpace, Z, forward_of
from .steps import Swing

# Lengths are in leg lengths.
_SPACING = 0.04  # of the rays along a foot or a swing
_MOST_SHIFT = 5  # rays, from where the stride would put a foot
_STEEPEST = np.cos(np.radians(50))
_BRIDGED = 0.04  # a foot rests on a bump this low, as at the start of a slope
_SPARE = 0.02  # over an edge


@dataclass(frozen=True, eq=False)
class Footholds:
    """The ground under the ball of one foot, at each of its holds."""

    places: Floats
    heading: Floats
    normals: Floats
    bank: Floats  # radians that the legs swing to the right, toward a wall that the foot is on
    storey: Floats  # how much higher all this really is; see `levels`


@dataclass(frozen=True)
class Sole:
    heel: float  # behind the ball
    toe: float  # ahead of it


@dataclass(frozen=True, eq=False)
class Surveyor:
    space: PlanSpace
    ground: Ground
    reach: float  # how far above and below the expected height the ground may be

    def settle(self, holds: Footholds, sole: Sole) -> Footholds:
        """Each foot moves a little along its own length, to where it fits best."""
        behind, ahead = (int(np.ceil(part / _SPACING)) + 1 for part in (sole.heel, sole.toe))
        along = np.arange(-behind - _MOST_SHIFT, ahead + _MOST_SHIFT + 1)
        points = (
            holds.places[:, None] + forward_of(holds.heading)[:, None] * (along * _SPACING)[:, None]
        )
        points[..., 2], normals = self._feel(points, holds.storey[:, None])
        shifts = np.arange(-_MOST_SHIFT, _MOST_SHIFT + 1)
        balls, under = shifts - along[0], np.arange(-behind, ahead + 1)
        # Holds by shifts by rays: how far the ground stands out from the plane under the ball.
        offsets = points[:, balls[:, None] + under] - points[:, balls, None]
        bumps = dot(offsets, normals[:, balls, None])
        hollows = np.minimum(np.maximum(-bumps[..., np.abs(under + 1) <= 2], 0.0), 0.2)
        # Above all not against a riser; then well supported, near the stride, and on its level.
        cost = 20 * np.maximum(bumps.max(axis=-1) - _BRIDGED, 0.0) + 0.2 * bumps.max(axis=-1)
        cost += hollows.mean(axis=-1) + 0.002 * np.abs(shifts + 0.1)
        is_uneven = np.ptp(bumps, axis=(1, 2))[:, None] > 0.01
        cost += 0.1 * np.abs(points[:, balls, 2] - holds.places[:, 2:]) * is_uneven
        rows, best = np.arange(len(cost)), cost.argmin(axis=1)
        raised = bumps[rows, best, 1:-1].max(axis=-1)[:, None] * normals[rows, balls[best]]
        return replace(
            holds, places=points[rows, balls[best]] + raised, normals=normals[rows, balls[best]]
        )

    def clearance(self, holds: Footholds, swing: Swing, outline: Floats) -> Floats:
        """How much higher a swinging foot must go. `outline` is ticks by points under the foot."""
        starts, ways = holds.places[:-1], np.diff(holds.places, axis=0)
        is_plain = (holds.bank[swing.left] == 0) & (holds.bank[swing.next] == 0)
        is_plain &= holds.storey[swing.left] == holds.storey[swing.next]
        rows = np.flatnonzero(is_plain & (swing.next > swing.left))
        needed = np.zeros(len(outline))
        if not len(rows):
            return needed
        step = swing.left[rows]
        directions = unit(ways * [1, 1, 0] + 1e-3 * forward_of(holds.heading[1:]))
        along = dot(outline[rows] - starts[step, None], directions[step, None]) / _SPACING
        # Rays on a fixed grid along each step: many ticks share one, and it is cast once.
        cells = (np.floor(along)[..., None] + [0, 1]) * _SPACING
        rays = starts[step, None, None] + cells[..., None] * directions[step, None, None]
        share = np.clip(cells / np.maximum(length(ways[step, :2]), _SPACING)[:, None, None], 0, 1)
        rays[..., 2] += share * ways[step, 2, None, None]
        near, far = np.moveaxis(self._feel(rays, holds.storey[step, None, None])[0], -1, 0)
        is_edge = np.abs(far - near) > 1.2 * _SPACING
        heights = np.where(is_edge, np.maximum(near, far), near + (far - near) * (along % 1))
        needed[rows] = (heights - outline[rows, :, 2]).max(axis=1)
        needed = np.maximum(needed, 0.0)
        needed += _SPARE * smoothstep(needed, 0.0, 0.04)
        # It fades toward both holds, so what is needed near them is asked for that much more.
        fade, reach = swing.freedom(0.3), 0.05 * self.space.tempo * RATE
        asked = filters.envelope(needed / np.maximum(fade, 0.25), reach) * fade
        ample = 1.5 * filters.envelope(needed, 1.5 * reach) + TINY
        return ample * np.tanh(asked / ample)

    def _feel(self, points: Floats, storey: Floats) -> tuple[Floats, Floats]:
        """Heights and normals. Where there is no ground, the points' own heights stand in."""
        distances, normals = self.space.cast(
            self.ground, points + (storey + self.reach)[..., None] * Z, -Z
        )
        is_hit = (distances < 2 * self.reach) & (distances > 0)
        heights = points[..., 2] + np.where(is_hit, self.reach - distances, 0.0)
        return heights, np.where((is_hit & (normals[..., 2] > _STEEPEST))[..., None], normals, Z)
