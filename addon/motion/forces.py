"""Objects of the scene over time, and the force fields that some of them carry."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from . import matrices, noise
from .arrays import Floats, cross, dot, flatten, length, resample, unit


@dataclass(frozen=True, eq=False)
class Line:
    """The first spline of a curve, in its object's space."""

    points: Floats
    is_closed: bool


@dataclass(frozen=True, eq=False)
class Mount:
    """How an object hangs from one of the character's bones."""

    bone: str
    offset: Floats  # its matrix in the bone's space


@dataclass(frozen=True, eq=False)
class Track:
    times: Floats
    placement: Floats  # world matrices
    middle: Floats  # of the object's bounds, in its own space
    extent: Floats  # from the middle to their sides
    line: Line | None = None
    mount: Mount | None = None

    def at(self, times: Floats) -> Floats:
        return resample(self.placement, self.times, times)


class Effect(Enum):
    WIND = auto()
    FORCE = auto()
    VORTEX = auto()
    TURBULENCE = auto()


@dataclass(frozen=True, eq=False)
class Field:
    effect: Effect
    track: Track
    strength: Floats  # an acceleration, at each of the track's times
    is_flat: bool  # distance counts from its XY plane, and not from its origin
    side: int  # 1 or -1 if it only acts on that side of the plane; else 0
    falloff: float
    nearest: float  # the falloff starts here
    furthest: float

    def pull(self, times: Floats, points: Floats, period: float | None) -> Floats:
        """The acceleration at world-space points (samples, n, 3)."""
        placement = self.track.at(times)[:, None]
        axis, away = unit(placement[..., :3, 2]), points - matrices.origin(placement)
        height = dot(away, axis)
        outward = height[..., None] * axis if self.is_flat else away
        distance = length(outward)
        strength = np.interp(times, self.track.times, self.strength)[:, None]
        strength = strength / (1.0 + np.maximum(distance - self.nearest, 0.0)) ** self.falloff
        strength *= (distance <= self.furthest) & (height * self.side >= 0)
        if self.effect is Effect.TURBULENCE:
            # Nearby points meet the same eddy a little apart in time.
            moments = times[:, None] + (points - points[:, :1]).sum(axis=-1) / _size(points)
            swirl = [noise.waves(0, stream, moments, 0.8, period) for stream in range(3)]
            return np.stack(swirl, axis=-1) * strength[..., None]
        directions = {
            Effect.WIND: axis,
            Effect.FORCE: unit(outward),
            Effect.VORTEX: unit(cross(axis, flatten(away, axis))),
        }
        return directions[self.effect] * strength[..., None]


def _size(points: Floats) -> Floats:
    return 4.0 * np.maximum(length(points - points[:, :1]).max(axis=1, keepdims=True), 1e-6)
