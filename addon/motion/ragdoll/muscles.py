"""How hard each hinge pulls, which is as hard as what it must move."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Indices, length
from .figure import Figure
from .model import HEAVY, Shapes
from .script import Script

RELAXING = 0.07  # seconds: the damping of a muscle, for its stiffness
_QUICK, _BEARING = 25.0, 1000.0  # radians a second; and N m a radian, of what carries the body


@dataclass(frozen=True, eq=False)
class Muscles:
    """For each hinge. Those that the animation leads are simply very heavy."""

    is_led: Flags
    stiffness: Floats  # at each tick
    reflex: Floats  # the stiffness that a reflex adds
    drag: Floats
    armature: Floats

    @staticmethod
    def of(
        figure: Figure, shapes: Shapes, script: Script, is_loose: Flags, owners: Indices
    ) -> "Muscles":
        reaches = length(shapes.ends.mean(axis=1)) + 0.5 * shapes.radii
        inertia, moment = figure.masses * reaches**2, figure.masses * reaches
        masses, spans = figure.masses.copy(), length(script.offsets[1])
        for own in range(len(masses) - 1, 0, -1):
            parent = figure.parents[own]
            inertia[parent] += inertia[own] + (masses[own] * spans[own] + moment[own]) * spans[own]
            moment[parent] += moment[own] + masses[own] * spans[own]
            masses[parent] += masses[own]
        bearing = _BEARING * np.array([own.bears_weight for own in figure.segments])
        usual, is_led = (_QUICK**2 * inertia + 80.0 * moment)[owners], ~is_loose[owners]
        full = np.maximum(usual, bearing[owners])
        return Muscles(
            is_led,
            stiffness=np.where(is_led, 0.0, script.tension[:, owners] * full),
            reflex=0.3 * usual,
            drag=(2.5 * inertia + 0.05)[owners],
            armature=np.where(is_led, HEAVY, (0.03 * inertia + 0.004)[owners]),
        )
