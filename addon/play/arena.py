"""The scenery, as a controller and a camera feel it. Person space."""

import math
from dataclasses import dataclass

import numpy as np

from ..motion.arrays import Floats
from ..motion.world import Solid

_DOWN = np.array([0.0, 0.0, -1.0])


@dataclass(frozen=True)
class Arena:
    solid: Solid | None
    size: float  # scene units in a meter of person space
    bottom: float  # the height of an endless floor, so that nobody falls for ever

    @staticmethod
    def around(solid: Solid | None, size: float, start: Floats) -> "Arena":
        """Where no mesh is under the start, the endless floor is."""
        lowest = min(solid.lowest / size, start[2]) if solid else start[2]
        is_carried = math.isfinite(Arena(solid, size, lowest).ray(start - 0.5 * _DOWN, _DOWN)[0])
        return Arena(solid, size, float(lowest if is_carried else start[2]))

    def ray(self, origin: Floats, direction: Floats) -> tuple[float, float]:
        """The distance to a mesh, and how level it is there: 1 for a floor and 0 for a wall."""
        if self.solid is None:
            return math.inf, 1.0
        distance, normal = self.solid.cast_one(origin * self.size, direction)
        return distance / self.size, abs(normal[2])

    def floor(self, origin: Floats) -> tuple[float, float]:
        """The height of what is below a point, and how level it is."""
        distance, level = self.ray(origin, _DOWN)
        height = float(origin[2]) - distance
        return (height, level) if height > self.bottom else (self.bottom, 1.0)

    def touching(self, center: Floats, radius: float) -> Floats | None:
        """The way from the nearest mesh to the center of a sphere, if they meet."""
        point = self.solid and self.solid.nearest(center * self.size, radius * self.size)
        return None if point is None else center - np.array(point) / self.size
