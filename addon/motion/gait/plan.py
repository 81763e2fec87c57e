"""Plans a walk along a route: every step, and how the body is carried between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import filters, footing, ik, matrices, posing, rotations
from ..arrays import Floats, length, rate, resample, unit
from ..feet import Feet
from ..filters import RATE
from . import legs, pace
from .cycle import Mixer, weighted
from .footholds import Surveyor
from .legs import Leg, LegKeys
from .pace import Pace
from .route import Route
from .space import PlanSpace, X, Y, Z, yawed
from .walls import Walls

# Lengths are in leg lengths, and times in seconds at a person's tempo.
STRAIGHTEST = 0.992  # of a leg's length; the hips come down before a planted leg gets longer
_SWING_SOFTNESS = 0.05
_MOST_DROP = 0.4
_LEVEL_BLUR = 0.14
_DROP_HOLD = 0.42  # longer than half of any step, so that a steady gait keeps one height


@dataclass(frozen=True, eq=False)
class Plan:
    """By tick, in plan space."""

    times: Floats
    pace: Pace
    carriage: Floats  # the frames that the body's pose is in
    bank: Floats
    feet: Feet  # their rotation is a turn from standing
    curl: Floats  # of the toes, by leg


@dataclass(frozen=True, eq=False)
class Planner:
    space: PlanSpace
    mixer: Mixer
    keys: Sequence[LegKeys]
    offsets: Floats  # of the legs, where they are not as each gait has them; else NaN
    gravity: float
    balance: float
    surveyor: Surveyor | None
    walls: Walls | None

    def plan(self, route: Route, crouch: Floats, span: tuple[float, float], *, loops: bool) -> Plan:
        """`route` is on the fine clock, and `span` is the part of it that will be shown."""
        tempo, times = self.space.tempo, route.times
        if self.surveyor:
            places = np.column_stack([route.places[:, :2], self.surveyor.level(route)])
            route = replace(route, places=places)
        wheel = pace.of(route, self.mixer.cycles, crouch, _grade(route, tempo), tempo, span[0])
        wheel = replace(
            wheel, offsets=np.where(np.isnan(self.offsets), wheel.offsets, self.offsets)
        )
        wheel = wheel.looped(times, *span) if loops else wheel
        brace = legs.brace(route, self.gravity, tempo, self.balance)
        limbs = [
            Leg(keys, i, self.mixer, route, wheel, brace, tempo) for i, keys in enumerate(self.keys)
        ]
        for leg in limbs:
            self._find_holds(leg, route, wheel)
        carriage, bank = self._carriage(route, limbs)
        feet, curls = zip(*(leg.foot(carriage, self.surveyor) for leg in limbs), strict=True)
        carriage[:, 2, 3] += wheel.heights(self.gravity)
        weights = self.mixer.weights(wheel.shares, wheel.phase)
        hips = [matrices.apply_to_points(carriage, weighted(weights, k.hip)) for k in self.keys]
        drop = np.max([_drop(*own) for own in zip(limbs, feet, hips, strict=True)], axis=0)
        drop = filters.envelope(drop, _DROP_HOLD * tempo * RATE)
        carriage[:, 2, 3] -= drop
        feet = [
            _within_reach(leg, foot, hip - drop[:, None] * Z)
            for leg, foot, hip in zip(limbs, feet, hips, strict=True)
        ]
        arrays = zip(*(foot.arrays for foot in feet), strict=True)
        together = Feet(*(np.concatenate(own, axis=1) for own in arrays))
        return Plan(times, wheel, carriage, bank, together, np.column_stack(curls))

    @property
    def _hip_height(self) -> float:
        return max(float(np.mean([keys.hip[0, 2] for keys in self.keys])), 0.1)

    def _find_holds(self, leg: Leg, route: Route, wheel: Pace) -> None:
        moments = leg.steps.holds
        if self.surveyor:
            leg.holds = self.surveyor.settle(leg.holds, leg.keys.sole)
        if self.walls:
            is_running = resample(wheel.running, route.times, moments) > 0.5
            leg.holds = self.walls.mount(leg.holds, route.at(moments), is_running, self._hip_height)

    def _carriage(self, route: Route, limbs: Sequence[Leg]) -> tuple[Floats, Floats]:
        """Frames at the level of the feet: pitched if some are far ahead, and banked at a wall."""
        width = _LEVEL_BLUR * self.space.tempo * RATE
        levels, banks = (
            filters.blur(np.column_stack(own), width)
            for own in zip(
                *(
                    (leg.swing.between(leg.holds.places[:, 2]), leg.swing.between(leg.holds.bank))
                    for leg in limbs
                ),
                strict=True,
            )
        )
        bank, ahead = banks.mean(axis=1), np.array([keys.ball[0, 1] for keys in self.keys])
        spread = (ahead - ahead.mean()) * (len(limbs) > 2 and np.ptp(ahead) > 0.3)
        pitch = np.arcsin(np.clip(levels @ spread / max(spread @ spread, 1e-9), -0.7, 0.7))
        hips = self._hip_height
        level = levels.mean(axis=1) - ahead.mean() * np.sin(pitch) - hips * (1.0 - np.cos(bank))
        frames = matrices.compose(
            np.column_stack([route.places[:, :2], level]), yawed(route.heading)
        )
        if pitch.any() or bank.any():
            tilt = rotations.from_vector(pitch[:, None] * X - bank[:, None] * Y)
            frames = frames @ posing.about(hips * Z, tilt)
        return frames, bank


def _grade(route: Route, tempo: float) -> Floats:
    width = 0.25 * tempo * RATE
    climb = rate(filters.blur(route.places[:, 2], width), route.times)
    return np.clip(climb / np.hypot(filters.blur(route.speed, width), 0.2 / tempo), -1.0, 1.0)


def _drop(leg: Leg, foot: Feet, hip: Floats) -> Floats:
    """How far the hips must come down for the leg to reach while its foot is down."""
    keys = leg.keys
    standing = length(keys.hip[0] - keys.ball[0] - keys.ankle)
    easy = np.maximum(STRAIGHTEST * keys.length, standing * (1.0 + 1e-6))
    drop = np.minimum(footing.drop_within(hip - leg.ankle(foot), easy, Z), _MOST_DROP)
    return drop * (1.0 - leg.swing.freedom(0.12, 0.03))


def _within_reach(leg: Leg, foot: Feet, hip: Floats) -> Feet:
    """A foot in the air comes in before its knee would snap straight."""
    offset, longest = leg.ankle(foot) - hip, np.array(STRAIGHTEST * leg.keys.length)
    wanted = length(offset)
    excess = wanted - ik.soften(wanted, 0.0 * wanted, longest, _SWING_SOFTNESS)
    return leg.moved(foot, -unit(offset) * (excess * leg.swing.freedom(0.16, 0.03))[:, None])
