"""Colliders: shapes that hang on a bone, follow an object, or stand in the world."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..motion import matrices
from ..motion.arrays import Floats, length, unit
from .schema import Refers, Unit, Vector, setting


class Shape(Enum):
    SPHERE = "Sphere"
    CAPSULE = "Capsule"
    PLANE = "Plane"


class Anchor(Enum):
    BONE = "Bone"
    OBJECT = "Object"
    WORLD = "World"


@dataclass(frozen=True)
class Collider:
    enabled: bool = setting(True, "Include this collider")
    shape: Shape = setting(Shape.SPHERE, "Choose the shape; a plane faces along Z")
    anchor: Anchor = setting(
        Anchor.BONE,
        "Hang on a bone, take the place and size of an object, or stand still",
        label="On",
    )
    bone: str = setting("", "Hang on this bone", refers=Refers.BONE)
    object: str = setting("", "Fill the bounds of this mesh or empty", refers=Refers.OBJECT)
    start: Vector = setting(
        Vector(0.0, 0.0, 0.0),
        "Place the center, or one end, as a share of leg length",
        label="Place",
        unit=Unit.PERCENT,
        slider=(-100, 100),
    )
    end: Vector = setting(
        Vector(0.0, 30.0, 0.0),
        "Place the other end, as a share of leg length",
        unit=Unit.PERCENT,
        slider=(-100, 100),
    )
    radius: float = setting(
        12.0,
        "Set the radius, as a share of leg length",
        unit=Unit.PERCENT,
        limits=(0, 1e6),
        slider=(0, 50),
    )

    def placed(self, carrier: Floats, size: float) -> tuple[Floats, Floats]:
        """Ends (see `shapes.separation`) and radius, on a bone's or the world's matrices."""
        ends = np.array([self.start, self.end]) / 100 * size
        return self._shaped(carrier, ends, self.radius / 100 * size * _scale(carrier))

    def filling(self, carrier: Floats, middle: Floats, extent: Floats) -> tuple[Floats, Floats]:
        """The same, for the bounds of an object."""
        sides = length(np.swapaxes(carrier[..., :3, :3], -1, -2)) * extent
        longest = int(np.argmax(sides[0] * [1.0, 1.0, 1.001]))
        if self.shape is not Shape.CAPSULE:
            top = middle + extent * [0.0, 0.0, self.shape is Shape.PLANE]
            return self._shaped(carrier, np.array([top, top]), sides.max(axis=-1))
        radius = np.delete(sides, longest, axis=-1).max(axis=-1)
        reach = unit(carrier[..., :3, longest]) * np.maximum(sides[:, longest] - radius, 0)[:, None]
        center = matrices.apply_to_points(carrier, middle)
        return np.stack([center - reach, center + reach], axis=-2), radius

    def _shaped(self, carrier: Floats, ends: Floats, radius: Floats) -> tuple[Floats, Floats]:
        start, end = (matrices.apply_to_points(carrier, place) for place in ends)
        if self.shape is Shape.PLANE:
            end, radius = start + unit(carrier[..., :3, 2]), 0.0 * radius
        return np.stack([start, start if self.shape is Shape.SPHERE else end], axis=-2), radius


def _scale(carrier: Floats) -> Floats:
    return np.abs(matrices.uniform_scale_of(carrier))
