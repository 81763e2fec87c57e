"""Where a character goes and faces, on the walker's clock. In plan space."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import filters, matrices, splines
from ..arrays import Floats, resample
from ..gait.route import Route
from ..gait.space import yawed
from ..springs import Spring
from . import plane
from .footfalls import TICK, Moment
from .plane import Flat

_FELT = Spring.settling(0.14, 0.0)  # a swinging foot cannot follow a sudden change at once
_FORESIGHT = 0.5  # of the change of velocity that is still to come
_SPIN_UP = 0.15  # seconds to the fastest turn
_NEAR = 0.6


@dataclass(frozen=True, eq=False)
class Aim:
    places: Callable[[Floats], Flat]  # of the target, at some times
    fastest: float  # radians a second


@dataclass(frozen=True, eq=False)
class Drive:
    """Travel of the character's own, on top of a route. By tick, and as the character sees it."""

    wanted: Flat
    velocity: Flat  # what it makes of that
    turning: Floats | float = 0.0  # radians a second, to the left
    travels: bool = True  # or else the ground moves instead


@dataclass(frozen=True, eq=False)
class Course:
    """By tick. The footing is on a ground that moves under a character who stays in place."""

    times: Floats
    wanted: Flat  # the velocity, as the character sees it
    felt: Flat  # on the ground
    base: Route
    going: Flat  # the drive's part of the velocity
    gone: Flat
    turned: Floats
    travels: bool

    @staticmethod
    def along(
        route: Route,
        drive: Callable[[Floats], Drive] | None,
        aim: Aim | None = None,
    ) -> "Course":
        """`route` has no teleport in it."""
        times = clock(route.times)
        smooth = route.on_clock(0.05)
        base, still = smooth.at(times), np.zeros(len(times), dtype=complex)
        own = drive(times) if drive else Drive(still, still)
        turned = _summed(np.zeros(len(times)) + own.turning)
        if aim:
            offsets = aim.places(times) - plane.from_pairs(base.places)
            heading = _aimed(
                offsets, own.velocity * own.travels, float(base.heading[0]), aim.fastest
            )
            turned = heading - base.heading
        facing = plane.turn(base.heading + turned)
        carried = plane.from_pairs(resample(smooth.velocity, smooth.times, times))
        foreseen = own.velocity + _FORESIGHT * (own.wanted - own.velocity)
        felt = _FELT.chase(times, plane.pairs(carried + foreseen * facing), None)[0]
        wanted = own.wanted + np.where(np.abs(carried) > 1e-3, carried, 0.0) / facing
        going = own.velocity * facing
        return Course(
            times, wanted, plane.from_pairs(felt), base, going, _summed(going), turned, own.travels
        )

    @property
    def is_steady(self) -> bool:
        return bool(np.abs(self.wanted - self.wanted[0]).max() < 1e-3)

    def moments(self) -> list[Moment]:
        places, heading = self.footing(self.base)
        parts = self.times, places, heading, self.felt, self.wanted * plane.turn(heading)
        return list(map(Moment, *(part.tolist() for part in parts)))

    def footing(self, samples: Route) -> tuple[Flat, Floats]:
        """The place and heading on the ground, at some samples of the route."""
        gone = plane.from_pairs(
            splines.cubic(
                self.times, plane.pairs(self.gone), plane.pairs(self.going), samples.times
            )
        )
        turned = np.interp(samples.times, self.times, self.turned)
        return plane.from_pairs(samples.places) + gone, samples.heading + turned

    def frames(self, samples: Route, keyed: Floats, *, turns: bool) -> Floats:
        """Where the root goes. Unless it `turns`, it keeps the rotation of the `keyed` frames."""
        (places, heading), frames = self.footing(samples), keyed.copy()
        frames[:, :3, 3] = samples.places
        if self.travels:
            frames[:, :2, 3] = plane.pairs(places)
        return matrices.turned(frames, yawed(heading - samples.heading)) if turns else frames


def clock(times: Floats) -> Floats:
    filters.require_plannable(float(np.ptp(times)))
    return times[0] + TICK * np.arange(np.ceil(np.ptp(times) / TICK - 1e-6) + 1)


def eased(times: Floats, velocity: Flat, spring: Spring) -> Flat:
    return plane.from_pairs(spring.chase(times, plane.pairs(velocity), None)[0])


def _aimed(offsets: Flat, velocity: Flat, resting: float, fastest: float) -> Floats:
    """Each step changes the way to the target, so a sidestep goes round it."""
    heading, headings = resting + _way(complex(offsets[0]), resting), list[float]()
    gone, rate, push = 0j, 0.0, fastest / _SPIN_UP
    steps = 0.5 * TICK * (velocity + np.roll(velocity, 1)) * (np.arange(len(velocity)) > 0)
    for offset, step in zip(offsets.tolist(), steps.tolist(), strict=True):
        way = _way(offset - gone - step * cmath.rect(1.0, heading + 0.5 * rate * TICK), heading)
        # No faster than it can stop from in time, nor than it can have got going to.
        most = min(
            fastest,
            math.sqrt(2.0 * push * abs(way)),
            max(math.copysign(1, way) * rate, 0) + push * TICK,
        )
        rate = math.copysign(min(abs(way) / TICK, most), way)
        gone += step * cmath.rect(1.0, heading + 0.5 * rate * TICK)
        heading += rate * TICK
        headings.append(heading)
    return np.array(headings)


def _way(offset: complex, heading: float) -> float:
    """The turn to a target. One that is nearly underfoot is given up, and not spun after."""
    turn = cmath.phase(offset / cmath.rect(1.0, heading + 0.5 * math.pi))
    return turn * min(abs(offset) / _NEAR, 1.0) ** 4


def _summed(rates: Any) -> Any:
    return np.concatenate([[0.0], np.cumsum(0.5 * TICK * (rates[1:] + rates[:-1]))])
