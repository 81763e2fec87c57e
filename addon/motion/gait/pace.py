"""The stride wheel: how speed and crouch set the mix of gaits, and distance turns the phase."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import filters
from ..arrays import TINY, Floats, lerp, rate, runs, smoothstep
from ..filters import RATE
from .cycle import MID_STANCE, Cycle
from .route import Route

# Lengths are in leg lengths, and times in seconds at a person's tempo.
_QUICKENING = 0.35  # cadence grows by this power of speed, and the stride makes up the rest
_SLOWEST = 0.78  # of a gait's own cadence; below it only the steps get shorter
_LONGEST_STANCE = 1.1  # of the walk's own; past it the foot lifts earlier, and in a sprint sooner
_TURNING = 0.25  # what a radian of turning costs in distance
_CLIMBING = 1.1  # what a rise of 1 in 1 adds to the cadence
_HIGHEST_RISE = 0.6  # of one step
_READINESS = 0.16  # the gait is ready for a change of speed this long before it comes
_EASING = 0.08  # the blur of speed that the poses follow
_STARTED = 0.08  # per second


@dataclass(frozen=True, eq=False)
class Pace:
    """At each tick of a route."""

    phase: Floats  # cycles; it runs on at rest, where the steps have no length
    cadence: Floats  # cycles a second
    stride: Floats
    contact: Floats
    shares: Floats  # of standing, crouching, walking, running and crouch walking
    fullness: Floats  # of the stride, against what the poses were made for
    grade: Floats
    steepness: Floats  # of the steepest ground close by
    offsets: Floats  # ticks by legs
    bounce: Floats  # the share of gravity; below zero for vaulting over a straight leg

    @property
    def crouch(self) -> Floats:
        return self.shares[:, 1] + self.shares[:, 4]

    @property
    def running(self) -> Floats:
        return self.shares[:, 3]

    def heights(self, gravity: float) -> Floats:
        """The body's rise and fall. A step of half the time has a quarter of it."""
        turns = 2 * np.pi * (self.phase[:, None] - self.offsets - MID_STANCE)
        # Legs that alternate cancel in the second term, and only a hop keeps it.
        wave = (np.cos(2 * turns) + 4 * np.cos(turns)).mean(axis=1)
        return -self.bounce * gravity / (4 * np.pi * self.cadence) ** 2 * wave

    def looped(self, times: Floats, start: float, end: float) -> "Pace":
        """With a whole number of cycles from start to end, if the pace is steady there."""
        inside = (times >= start) & (times <= end)
        first, last = np.interp([start, end], times, self.phase)
        if last - first < 0.75 or np.ptp(self.stride[inside]) >= 0.01 * self.stride[inside].mean():
            return self
        factor = round(last - first) / (last - first)
        return replace(
            self,
            phase=first + (self.phase - first) * factor,
            cadence=self.cadence * factor,
            stride=self.stride / factor,
            contact=self.contact * min(factor, 1.0),
        )


def of(
    route: Route, cycles: Sequence[Cycle], crouch: Floats, grade: Floats, tempo: float, start: float
) -> Pace:
    """`cycles` are walk, run and crouch walk. `grade` is the ground's rise over distance."""
    speed = effort(route, tempo)
    speeds, strides, contacts, bounces = (
        np.array([getattr(cycle, name) for cycle in cycles])
        for name in ("speed", "stride", "contact", "bounce")
    )
    crouch = filters.blur(np.clip(crouch, 0.0, 1.0), 0.09 * tempo * RATE)
    walk, run = speeds[0], max(speeds[1], 1.5 * speeds[0])
    running = smoothstep(speed, 1.15 * walk, min(lerp(walk, run, 0.7), 2.4 * walk))
    mix = np.column_stack([(1 - crouch) * (1 - running), (1 - crouch) * running, crouch])
    steepness = filters.envelope(np.abs(grade), 1.5 * _READINESS * tempo * RATE)
    quickening = np.maximum((speed[:, None] / speeds) ** _QUICKENING, _SLOWEST)
    cadence = (mix * quickening) @ (speeds / strides) * (1.0 + _CLIMBING * steepness)
    cadence = (cadence**4 + (speed * steepness / (2.0 * _HIGHEST_RISE)) ** 4) ** 0.25
    longest = (mix @ (contacts * strides)) * cadence / np.maximum(speed, TINY)
    longest *= lerp(np.array(_LONGEST_STANCE), 1.0 / np.maximum(quickening[:, 1], 1.0), running)
    longest /= 1.0 + 1.5 * steepness**2
    stride = np.maximum(filters.blur(_exertion(route), _EASING * tempo * RATE), 0.0) / cadence
    under_way = _saturated(stride / lerp(strides[0], strides[2], crouch))
    still = np.column_stack([1 - crouch, crouch]) * (1 - under_way)[:, None]
    offsets = np.array([cycle.offsets for cycle in cycles])
    return Pace(
        phase_of(route, cadence, tempo, start),
        cadence,
        stride,
        np.minimum(mix @ contacts, longest),
        np.hstack([still, mix * under_way[:, None]]),
        _saturated(stride / (mix @ strides)),
        grade,
        steepness,
        mix @ (offsets - np.round(offsets - offsets[0])),
        mix @ np.where(contacts > 0.5, -bounces, bounces) * under_way**4,
    )


def effort(route: Route, tempo: float) -> Floats:
    """Smooth, and never much below the true speed, so that no step is left behind."""
    return np.maximum(filters.envelope(_exertion(route), _READINESS * tempo * RATE), 0.0)


def phase_of(route: Route, cadence: Floats, tempo: float, start: float) -> Floats:
    """It is 0 at `start`, but every move from rest begins with one foot under the body."""
    times = route.times
    phase = np.cumsum(cadence) / RATE
    phase -= np.interp(start, times, phase)
    speed = filters.blur(route.speed, 0.05 * tempo * RATE) * tempo
    for first, last in runs(speed < _STARTED):
        if last + 1 < len(times) and times[last] - times[first] > tempo:
            onset = np.interp(_STARTED, speed[last : last + 2], times[last : last + 2])
            miss = -np.interp(onset, times, phase) % 0.5 - MID_STANCE
            phase += miss * (smoothstep(times, times[first], onset) if first else 1.0)
    return phase


def _exertion(route: Route) -> Floats:
    return np.hypot(route.speed, _TURNING * rate(route.heading, route.times))


def _saturated(share: Floats) -> Floats:
    """Like `share` near 0, and level from 1 on."""
    share = np.minimum(share, 1.0)
    return share + share * share * (1.0 - share)
