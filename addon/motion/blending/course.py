"""Where a character goes and faces, on the walker's clock. In plan space."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import filters, matrices, splines
from ..arrays import Floats, resample
from ..gait.route import Route
from ..gait.space import yawed
from ..springs import Chase, Spring
from . import plane
from .footfalls import TICK, Moment
from .plane import Flat

_FELT = Spring.settling(0.14, 0.0)  # a swinging foot cannot follow a sudden change at once
_FORESIGHT = 0.5  # of the change of velocity that is still to come
_SPIN_UP = 0.15  # seconds to the fastest turn
_NEAR = 0.6


@dataclass(eq=False)
class Aim:
    """Turns the character toward a target, tick by tick."""

    offsets: Callable[[Route, Flat], Flat]  # to the target, given the route and its velocity
    fastest: float  # radians a second
    _heading: float | None = None
    _rate: float = 0.0
    _gone: complex = 0j
    _velocity: complex = 0j

    def headings(self, base: Route, carried: Flat, velocity: Flat) -> Floats:
        """Each step changes the way to the target, so a sidestep goes round it."""
        offsets, push, found = self.offsets(base, carried).tolist(), self.fastest / _SPIN_UP, []
        if self._heading is None:
            resting, self._velocity = float(base.heading[0]), -complex(velocity[0])
            self._heading = resting + _way(offsets[0], resting)
        heading, rate = self._heading, self._rate
        for offset, now in zip(offsets, velocity.tolist(), strict=True):
            step, self._velocity = 0.5 * TICK * (self._velocity + now), now
            ahead = step * cmath.rect(1.0, heading + 0.5 * rate * TICK)
            way = _way(offset - self._gone - ahead, heading)
            # No faster than it can stop from in time, nor than it can have got going to.
            going = max(math.copysign(1, way) * rate, 0) + push * TICK
            most = min(self.fastest, math.sqrt(2.0 * push * abs(way)), going)
            rate = math.copysign(min(abs(way) / TICK, most), way)
            self._gone += step * cmath.rect(1.0, heading + 0.5 * rate * TICK)
            heading += rate * TICK
            found.append(heading)
        self._heading, self._rate = heading, rate
        return np.array(found)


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
    turning: Floats
    feeling: Chase

    @staticmethod
    def along(
        route: Route,
        drive: Callable[[Floats], Drive] | None,
        aim: Aim | None = None,
    ) -> "Course":
        """`route` has no teleport in it."""
        times, smooth = clock(route.times), route.on_clock(0.05)
        carried = plane.from_pairs(resample(smooth.velocity, smooth.times, times))
        return Course.at(smooth.at(times), carried, drive(times) if drive else None, aim, None)

    @staticmethod
    def at(
        base: Route, carried: Flat, own: Drive | None, aim: Aim | None, last: "Course | None"
    ) -> "Course":
        """`base` is at some ticks that follow those of `last`, and `carried` is its velocity."""
        times, own = base.times, own or Drive(0 * carried, 0 * carried)
        turning = np.zeros(len(times)) + own.turning
        turned = summed(turning, TICK, last and (last.turning[-1], last.turned[-1]))
        if aim:
            turned = aim.headings(base, carried, own.velocity * own.travels) - base.heading
        facing = plane.turn(base.heading + turned)
        foreseen = carried + (own.velocity + _FORESIGHT * (own.wanted - own.velocity)) * facing
        felt, _, feeling = _FELT.chase(times, plane.pairs(foreseen), last and last.feeling)
        wanted = own.wanted + np.where(np.abs(carried) > 1e-3, carried, 0.0) / facing
        going = own.velocity * facing
        gone = summed(going, TICK, last and (last.going[-1], last.gone[-1]))
        arrays = (times, wanted, plane.from_pairs(felt), base, going, gone, turned)
        return Course(*arrays, own.travels, turning, feeling)

    def after(self, last: "Course") -> "Course":
        """With the last two ticks of the course before it, for the samples between them."""
        names = ("times", "wanted", "felt", "going", "gone", "turned", "turning")
        arrays = {n: np.concatenate([getattr(last, n)[-2:], getattr(self, n)]) for n in names}
        return replace(self, base=Route.join([last.base[-2:], self.base]), **arrays)

    @property
    def is_steady(self) -> bool:
        return bool(np.abs(self.wanted - self.wanted[0]).max() < 1e-3)

    def moments(self) -> list[Moment]:
        places = plane.from_pairs(self.base.places) + self.gone
        heading = self.base.heading + self.turned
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


@dataclass(eq=False)
class Easing:
    """A velocity that follows the one wanted through a spring."""

    spring: Spring
    _last: Chase | None = None

    def __call__(self, times: Floats, wanted: Flat) -> Flat:
        eased, _, self._last = self.spring.chase(times, plane.pairs(wanted), self._last)
        return plane.from_pairs(eased)


def summed(rates: Any, steps: Any, before: tuple[Any, Any] | None) -> Any:
    """The integral at each sample. `before` is the rate and the sum one step before the first."""
    rate, total = before or (-rates[0], 0.0)
    return total + np.cumsum(0.5 * steps * (rates + np.concatenate([[rate], rates[:-1]])))


def _way(offset: complex, heading: float) -> float:
    """The turn to a target. One that is nearly underfoot is given up, and not spun after."""
    turn = cmath.phase(offset / cmath.rect(1.0, heading + 0.5 * math.pi))
    return turn * min(abs(offset) / _NEAR, 1.0) ** 4
