"""Finds the moment of a gait that goes on from where another motion has left the feet."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .footfalls import Foot, Moment, Part
from .plane import Flat

_PHASES = np.arange(48) / 48
_SWING_COUNTS = 0.2  # leg lengths, for each radian that a foot is off in its swing


@dataclass(frozen=True, eq=False)
class Handover:
    """Arrays are by leg."""

    time: float
    places: Flat  # of the balls
    swings: Floats

    def best(self, places: Flat, swings: Floats) -> int:
        """Of some moments by legs. A swing ends as it starts, with the foot down."""
        turns = np.exp(2j * np.pi * swings) - np.exp(2j * np.pi * self.swings)
        misses = np.abs(places - self.places) ** 2 + np.abs(_SWING_COUNTS * turns) ** 2
        return int(misses.sum(axis=1).round(9).argmin())


def feet_for(given: Handover, parts: list[Part], moment: Moment) -> tuple[list[Foot], float]:
    """A walker's first feet and its phase. A foot that is down stays where it was left."""
    seconds = given.time - moment.time
    options = [[Foot.under_way(part, moment, phase) for part in parts] for phase in _PHASES]
    places, swings = (
        np.array([[getattr(foot, name) for foot in feet] for feet in options])
        for name in ("place", "swing")
    )
    phase = _PHASES[given.best(places + moment.velocity * seconds, swings)]
    phase = float(phase) - parts[0].cadence * seconds
    feet = [Foot.under_way(part, moment, phase) for part in parts]
    for foot, part, place, swing in zip(feet, parts, given.places, given.swings, strict=True):
        if foot.is_down and math.isclose(swing, 0.0) and abs(place - part.center) < part.reach:
            foot.hold = foot.goal = foot.holds[0] = complex(place)
    return feet, phase
