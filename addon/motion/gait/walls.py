"""Moves the steps that pass close to a wall up onto it. Plan space."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, dot
from ..world import Ground
from .footholds import Footholds
from .route import Route
from .space import PlanSpace, Z, forward_of

_STEEPEST_BANK = np.radians(55)
_SQUARE = np.cos(np.radians(35))  # a wall that faces the character less than this is not beside it


@dataclass(frozen=True, eq=False)
class Walls:
    space: PlanSpace
    meshes: Ground
    distance: float  # from the route, within which a wall is used
    height: float  # of the steps on it

    def mount(self, holds: Footholds, route: Route, is_running: Flags, hips: float) -> Footholds:
        """`route` is at the holds, and `hips` is how high they are above the feet."""
        sideways = forward_of(route.heading[:, None] + [-np.pi / 2, np.pi / 2])
        beside = dot(holds.places - route.places, sideways[:, 0])[:, None] * [1, -1]
        origins = (holds.places + self.height * Z)[:, None] - beside[..., None] * sideways
        gaps, normals = self.space.cast(
            self.meshes, origins + holds.storey[:, None, None] * Z, sideways
        )
        gaps = np.where(-dot(normals, sideways) > _SQUARE, gaps, np.inf)
        rows, side = np.arange(len(gaps)), gaps.argmin(axis=1)
        is_on = is_running & (gaps[rows, side] < self.distance)
        gap = np.where(is_on, gaps[rows, side], 0.0)
        # Never quite zero on a wall, since that is how a step on one is told.
        bank = np.where(
            is_on, np.clip(np.arcsin(np.minimum(gap / hips, 1.0)), 1e-6, _STEEPEST_BANK), 0.0
        )
        places: Floats = origins[rows, side] + gap[:, None] * sideways[rows, side]
        places[:, 2] += beside[rows, side]  # the foot nearer the wall steps higher
        return Footholds(
            np.where(is_on[:, None], places, holds.places),
            holds.heading,
            np.where(is_on[:, None], normals[rows, side], holds.normals),
            np.where(side, -bank, bank),
            holds.storey,
        )
