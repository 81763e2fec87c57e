"""Where a character goes and faces, on the walker's clock. In plan space."""

import cmath
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import filters, matrices, splines
from ..arrays import TINY, Floats, resample
from ..gait.route import Route
from ..gait.space import unwound, yawed
from ..springs import Spring
from . import plane
from .footfalls import TICK, Moment
from .plane import Flat

_FELT = Spring.settling(0.14, 0.0)  # a swinging foot cannot follow a sudden change at once
_FORESIGHT = 0.5  # of the change of velocity that is still to come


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
        aim: Callable[[Floats], Flat] | None = None,
    ) -> "Course":
        """`route` has no teleport in it. `aim` gives the place to face."""
        times = clock(route.times)
        smooth = route.on_clock(0.05)
        base, still = smooth.at(times), np.zeros(len(times), dtype=complex)
        own = drive(times) if drive else Drive(still, still)
        turned = _summed(np.zeros(len(times)) + own.turning)
        if aim:
            offsets = aim(times) - plane.from_pairs(base.places)
            heading = _aimed(offsets, own.velocity * own.travels, float(base.heading[0]))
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


def _aimed(offsets: Flat, velocity: Flat, resting: float) -> Floats:
    """Each step changes the way to the target, so a sidestep goes round it."""
    headings, gone, facing = list[float](), 0j, cmath.rect(1.0, resting)
    for offset, step in zip(offsets.tolist(), (TICK * velocity).tolist(), strict=True):
        facing = _facing(offset - gone, facing)
        headings.append(cmath.phase(facing))
        gone += step * _facing(offset - gone - 0.5 * step * facing, facing)
    return unwound(np.append(resting, headings))[1:]


def _facing(offset: complex, last: complex) -> complex:
    return offset / (1j * abs(offset)) if abs(offset) > 1e6 * TINY else last


def _summed(rates: Any) -> Any:
    return np.concatenate([[0.0], np.cumsum(0.5 * TICK * (rates[1:] + rates[:-1]))])
