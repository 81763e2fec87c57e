"""What layers may ask about the scene. Positions and directions are in world space."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .arrays import Floats, dot


class Ground(Protocol):
    def cast(self, origins: Floats, directions: Floats) -> tuple[Floats, Floats]:
        """Distances along unit rays (rays, 3), infinite for a miss, and the normals there."""
        ...


class Solid(Protocol):
    """For the few questions of one step in Play, which arrays would only slow down."""

    @property
    def lowest(self) -> float: ...

    def cast_one(self, origin: Floats, direction: Floats) -> tuple[float, Sequence[float]]: ...

    def nearest(self, point: Floats, within: float) -> Sequence[float] | None: ...


@dataclass(frozen=True)
class Floor:
    """A level plane. It has no underside: a ray from below finds it at a negative distance."""

    height: float

    def cast(self, origins: Floats, directions: Floats) -> tuple[Floats, Floats]:
        up = np.array([0.0, 0.0, 1.0])
        descent = -dot(directions, up)
        distances = (origins[:, 2] - self.height) / np.maximum(descent, 1e-6)
        return np.where(descent > 0.1, distances, np.inf), np.broadcast_to(up, origins.shape)
