"""Decides when each foot lifts and where it lands, one tick at a time and with no look ahead.

A foot that is down stays where it is. One that swings heads for where the body will need it, so the
stride always matches the travel, however the clips are mixed.
"""

import cmath
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..springs import Spring
from .plane import Flat

TICK = 1 / 60  # seconds
RESTING = 0.08  # a second: slower than this, a character stands

_SLOWER, _FASTER = 0.35, 0.7  # the cadence's part in a change of speed; the stride has the rest
_MOST_HURRY = 2.5  # times the cadence, to get a foot off the ground that is being left behind
_LEAST_REACH = 0.45
_SETTLED, _ASTRAY = 0.05, 0.22  # how far from its place a standing foot stops, and starts again
_TWISTING = 0.25  # what a radian counts for in those
_LOOK_AHEAD = 0.6  # seconds; at most this much of the travel is foretold


class Moment(NamedTuple):
    """The character on the ground."""

    place: complex
    heading: float
    velocity: complex  # smooth, since a swinging foot follows it at once


@dataclass(frozen=True, eq=False)
class Traits:
    """What the walker needs of each clip. Arrays are by clip, or clips by legs."""

    cadence: Floats  # laps a second
    stride: Floats
    contacts: Floats
    middles: Floats  # the phase at which a foot is halfway through its contact
    centers: Flat


@dataclass(eq=False)
class Foot:
    """A beat runs from an even number to an odd one in a contact, and on in the swing."""

    beat: float
    lap: int  # of the phase, for the present or the next contact
    hold: complex  # the footprint that it is in, or has left
    goal: complex
    heading: float  # of the character, as the foot came down
    stays: bool = False  # it has let its turn to step go by
    beats: list[tuple[float, float]] = field(default_factory=list)  # times and beats
    holds: list[tuple[complex, float]] = field(default_factory=list)  # places and headings
    goals: list[complex] = field(default_factory=list)  # by tick

    @property
    def swing(self) -> float:
        return max(self.beat % 2 - 1.0, 0.0)

    @property
    def is_down(self) -> bool:
        return self.beat % 2 < 1.0

    @property
    def place(self) -> complex:
        """Roughly."""
        share = self.swing
        return self.hold + (self.goal - self.hold) * share * share * (3.0 - 2.0 * share)


class _Plan(NamedTuple):
    """One leg's part in the gait of the moment."""

    middle: float
    contact: float
    center: complex  # on the ground
    reach: float


class Walker:
    """A wish is a weight for each clip, and last the radians that the steps turn from them."""

    def __init__(self, traits: Traits, fade: float) -> None:
        offset, drift = np.eye(2)
        self._fading = np.array(Spring.settling(fade, 0.0).release(offset, drift, np.array(TICK)))
        self._cadence: float | None = None
        excursions = traits.stride[:, None] * traits.contacts
        columns = (traits.cadence, traits.stride, traits.contacts, traits.middles, excursions)
        self._traits, self._centers = np.column_stack(columns), traits.centers
        self.feet: list[Foot] = []
        self.times: list[float] = []
        self.phases: list[float] = []
        self.strides: list[float] = []
        self.mixes: list[Floats] = []  # the wishes, faded

    @property
    def is_standing(self) -> bool:
        return all(foot.stays for foot in self.feet)

    def advance(self, time: float, moment: Moment, wish: Floats) -> None:
        """The first call starts it off as if it had long been going that way."""
        if self.times:
            offset, self._drift = self._fading @ (self.mixes[-1] - wish, self._drift)
            mix = wish + offset
        else:
            mix, self._drift = wish, 0.0 * wish
        cadence, stride, plans = self._gait(moment, mix)
        if self.times:
            phase = self._step(moment, cadence, stride, plans)
        else:
            phase = self._begin(moment, cadence, plans)
        self.times.append(time)
        self.phases.append(phase)
        self.strides.append(abs(moment.velocity) / cadence)
        self.mixes.append(mix)
        for foot in self.feet:
            foot.beats.append((time, foot.beat))
            foot.goals.append(foot.goal)

    def fit(self, moment: Moment, wish: Floats, seconds: float) -> None:
        """Keep to a whole number of laps in that time, for a gait that will not change."""
        if seconds and abs(moment.velocity) > RESTING:
            self._cadence = max(round(self._gait(moment, wish)[0] * seconds), 1) / seconds

    def _gait(self, moment: Moment, mix: Floats) -> tuple[float, float, list[_Plan]]:
        cadence, stride, *by_leg = (mix[:-1] @ self._traits).tolist()
        speed, facing = abs(moment.velocity), cmath.rect(1.0, moment.heading + mix[-1])
        haste = (speed + 0.3) / (stride * cadence + 0.3)  # still 1 where both are zero
        cadence = self._cadence or cadence * haste ** (_SLOWER if haste < 1 else _FASTER)
        centers = (mix[:-1] @ self._centers).tolist()
        plans: list[_Plan] = []
        for leg, center in enumerate(centers):
            contact, middle, excursion = by_leg[leg :: len(centers)]
            # No foot stays down over more ground than in the clips, which its leg can reach.
            contact = min(contact, max(excursion, _LEAST_REACH) * cadence / max(speed, 1e-9))
            reach = max(0.6 * excursion + 0.05, _LEAST_REACH)
            plans.append(_Plan(middle, contact, moment.place + center * facing, reach))
        return cadence, stride, plans

    def _begin(self, moment: Moment, cadence: float, plans: list[_Plan]) -> float:
        stands = abs(moment.velocity) < RESTING
        for plan in plans:
            lap = math.floor(0.5 * plan.contact - plan.middle)
            since = 0.5 * plan.contact - plan.middle - lap
            hold = plan.center + moment.velocity * (plan.middle + lap) / cadence
            foot = Foot(0.5 if stands else since / plan.contact, lap, hold, hold, moment.heading)
            if since >= plan.contact and not stands:
                foot.beat = 1.0 + (since - plan.contact) / (1.0 - plan.contact)
                foot.lap, foot.goal = lap + 1, hold + moment.velocity / cadence
            foot.stays, foot.holds = stands, [(hold, moment.heading)]
            self.feet.append(foot)
        return 0.0

    def _step(self, moment: Moment, cadence: float, stride: float, plans: list[_Plan]) -> float:
        phase, pairs = self.phases[-1], list(zip(self.feet, plans, strict=True))
        if self.is_standing:
            needs = [_need(foot, plan, moment) for foot, plan in pairs]
            if max(needs) < _ASTRAY and abs(moment.velocity) < RESTING:
                return phase
            phase = self._set_off(moment, needs, plans, may_skip=stride < 0.1)
        hurry = max(_hurry(foot, plan, moment, phase) for foot, plan in pairs)
        gain = min(max(cadence, hurry), _MOST_HURRY * cadence) * TICK
        for foot, plan in pairs:
            self._move(foot, plan, moment, phase, gain)
            if not foot.is_down:
                ahead = (foot.lap + plan.middle - phase - gain) / cadence
                foot.goal = plan.center + moment.velocity * min(ahead, _LOOK_AHEAD / cadence**0.5)
        return phase + gain

    def _set_off(
        self, moment: Moment, needs: list[float], plans: list[_Plan], *, may_skip: bool
    ) -> float:
        """The phase that lifts the foot nearest the travel at once. Nothing shows it yet."""
        way = moment.velocity / max(abs(moment.velocity), RESTING)
        leads = [((plan.center - moment.place) * way.conjugate()).real for plan in plans]
        first, phase = plans[int(np.add(needs, leads).argmax())], self.phases[-1]
        phase += (first.middle + 0.5 * first.contact - 0.02 - phase) % 1 * may_skip
        for foot, plan in zip(self.feet, plans, strict=True):
            foot.lap = math.ceil(phase - plan.middle - 0.5 * plan.contact)
            foot.stays = False
            foot.beat = math.floor(foot.beat) + 0.5 if may_skip else foot.beat
        return phase

    def _move(self, foot: Foot, plan: _Plan, moment: Moment, phase: float, gain: float) -> None:
        """Each contact or swing ends at its phase, however that has shifted since it began."""
        left = gain
        while True:
            end = foot.lap + plan.middle + (0.5 if foot.is_down else -0.5) * plan.contact
            due, whole = max(end - (phase + gain - left), 0.0), math.floor(foot.beat) + 1.0
            if due > left:
                foot.beat = min(foot.beat + (whole - foot.beat) * left / due, whole - 1e-9)
                return
            left -= due
            if foot.is_down:
                foot.lap += 1
                is_content = _need(foot, plan, moment) < _SETTLED
                foot.stays = is_content and abs(moment.velocity) < RESTING
                if foot.stays:
                    continue
            else:
                foot.hold, foot.heading = foot.goal, moment.heading
                foot.holds.append((foot.hold, foot.heading))
            foot.beat = whole
            foot.beats.append((self.times[-1] + TICK * (1.0 - left / gain), whole))


def _need(foot: Foot, plan: _Plan, moment: Moment) -> float:
    return abs(foot.hold - plan.center) + _TWISTING * abs(moment.heading - foot.heading)


def _hurry(foot: Foot, plan: _Plan, moment: Moment, phase: float) -> float:
    """The cadence that lifts a planted foot before the body is out of its reach."""
    speed = abs(moment.velocity)
    if not foot.is_down or speed < RESTING:
        return 0.0
    offset = (foot.hold - plan.center) * speed / moment.velocity
    room = offset.real + math.sqrt(max(plan.reach**2 - offset.imag**2, 0.0))
    return (foot.lap + plan.middle + 0.5 * plan.contact - phase) * speed / max(room, 1e-3)
