"""One foot of a walker: when it lifts and lands, and where."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

TICK = 1 / 30  # seconds; a foot lifts and lands between ticks
RESTING = 0.08  # a second: slower than this, a character stands

_SETTLED = 0.05  # a standing foot that is this near its place lets its turn to step go by
_TWISTING = 0.25  # what a radian counts for in that
_LAST_MOMENT = 1.15  # times its reach, where a foot lifts whatever the phase
_TURNING, _FASTEST_TURN = 0.4, 7.0  # of a swinging foot: a share each tick, and radians a second
_MOST_LAG = 1.0  # radians; a planted foot pivots past that
_GRACE = 0.025  # seconds beyond its reach that are not worth a hurry
_LONGEST_SWING = 1.15  # times the gait's own
_CORRECTING = 1.0  # a second, by which a foot changes its mind at the last moment
_SINK_AHEAD = 0.2  # seconds; about what the hips need to come down


class Moment(NamedTuple):
    """The character on the ground."""

    time: float
    place: complex
    heading: float
    velocity: complex  # smooth, since a swinging foot follows it at once
    wanted: complex  # the velocity that it is on its way to


class Part(NamedTuple):
    """One leg's part in the gait of the moment."""

    cadence: float  # laps a second
    middle: float  # the phase at which the foot is halfway through its contact
    contact: float  # the share of a lap
    center: complex  # where it is then, if the body stays where it is now
    facing: float  # the heading that it has then
    usual: float  # how far from there the clips have it land and lift
    reach: float  # and how far it may get


@dataclass(eq=False)
class Foot:
    """A beat runs from an even number to an odd one in a contact, and on in the swing."""

    beat: float
    lap: int  # of the phase, for the present or the next contact
    hold: complex  # the footprint that it is in, or has left
    goal: complex
    facing: float  # it turns only while it swings
    aside: complex = 0j  # the part of its goal that keeps it clear of another foot
    stays: bool = False  # it has let its turn to step go by
    beats: list[tuple[float, float]] = field(default_factory=list)  # times and beats
    holds: list[complex] = field(default_factory=list)
    goals: list[complex] = field(default_factory=list)  # by tick
    lags: list[float] = field(default_factory=list)  # by tick: how far it faces from its part
    swings: list[float] = field(default_factory=list)  # by tick: the seconds that one takes

    @staticmethod
    def under_way(part: Part, moment: Moment, phase: float) -> "Foot":
        """As if the character had long been going that way."""
        stands, landed = abs(moment.velocity) < RESTING, part.middle - 0.5 * part.contact
        lap, stride = math.floor(phase - landed), moment.velocity / part.cadence
        since, hold = phase - landed - lap, part.center + stride * (part.middle + lap - phase)
        foot = Foot(
            0.5 if stands else since / part.contact, lap, hold, hold, part.facing, stays=stands
        )
        if since >= part.contact and not stands:
            foot.beat = 1.0 + (since - part.contact) / (1.0 - part.contact)
            foot.lap, foot.goal = lap + 1, hold + stride
        foot.holds.append(hold)
        return foot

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

    def need(self, part: Part) -> float:
        """How far it is from where it would stand."""
        return abs(self.hold - part.center) + _TWISTING * abs(part.facing - self.facing)

    def hurry(self, part: Part, moment: Moment, phase: float) -> float:
        """The cadence that lifts a planted foot before the body is out of its reach."""
        return (self._end(part) - phase) / (self._time_within(part.reach, part, moment) + _GRACE)

    def sinking(self, part: Part, moment: Moment, phase: float) -> float:
        """How much lower than in the clips the hips will soon have to be, for a planted foot."""
        ahead = min(max(self._end(part) - phase, 0.0) / part.cadence, _SINK_AHEAD) - TICK
        away = min(
            abs(self.hold - part.center - moment.velocity * ahead), _LAST_MOMENT * part.reach
        )
        return 0.4 * max(away**2 - part.usual**2, 0.0)

    def move(self, part: Part, moment: Moment, phase: float, gain: float) -> None:
        """Over the tick before `moment`, in which the phase gains that much from `phase`.

        Each contact or swing ends at its own phase, however that has shifted since it began.
        """
        left = gain
        while True:
            due = max(self._end(part) - (phase + gain - left), 0.0)
            whole = math.floor(self.beat) + 1
            if self.is_down and left == gain:
                within = self._time_within(_LAST_MOMENT * part.reach, part, moment)
                due = min(due, within * gain / TICK)
            elif not self.is_down:  # or it would hover, while a quickening gait puts its end off
                due = min(due, _LONGEST_SWING * (whole - self.beat) * (1.0 - part.contact))
            if due > left:
                self.beat = min(self.beat + (whole - self.beat) * left / due, whole - 1e-9)
                break
            left -= due
            # Never on the tick before, whose pose Play has shown already.
            self._cross(part, moment, moment.time - TICK * min(left / gain, 1.0 - 1e-4))
        lag = self.facing - part.facing
        if not self.is_down:
            self._aim(part, moment, (due - left) / part.cadence)
            lag -= math.copysign(min(_TURNING * abs(lag), _FASTEST_TURN * TICK), lag)
        self.facing = part.facing + min(max(lag, -_MOST_LAG), _MOST_LAG)

    def steer(self, aside: complex) -> None:
        """Late in a swing it can do so only slowly."""
        change = _within(aside - self.aside, TICK * _CORRECTING / max(self.swing, 0.1))
        self.aside, self.goal = self.aside + change, self.goal + change

    def _aim(self, part: Part, moment: Moment, seconds: float) -> None:
        """A foot that is about to land is committed, as long as the leg can reach it there."""
        body = part.center + moment.velocity * seconds
        goal = body + moment.velocity * 0.5 * part.contact / part.cadence + self.aside
        most = TICK * (_CORRECTING + 1.0 / max(self.swing, 0.01) ** 3)
        if self.goal != self.hold:
            goal = body + _within(self.goal + _within(goal - self.goal, most) - body, part.reach)
        self.goal = goal

    def _cross(self, part: Part, moment: Moment, time: float) -> None:
        if self.is_down:
            self.lap += 1
            is_resting = abs(moment.velocity) + abs(moment.wanted) < RESTING
            self.stays = self.need(part) < _SETTLED and is_resting
            if self.stays:
                return
        else:
            self.hold, self.aside = self.goal, 0j
            self.holds.append(self.hold)
        self.beat = math.floor(self.beat) + 1.0
        self.beats.append((time, self.beat))

    def _end(self, part: Part) -> float:
        return self.lap + part.middle + (0.5 if self.is_down else -0.5) * part.contact

    def _time_within(self, reach: float, part: Part, moment: Moment) -> float:
        """From the start of the tick that ends at `moment`."""
        speed = abs(moment.velocity)
        if speed < RESTING:
            return math.inf
        offset = (self.hold - part.center) * speed / moment.velocity
        room = offset.real + math.sqrt(max(reach**2 - 0.5 * offset.imag**2, 0.0))
        return max(room / speed + TICK, 0.0)


def _within(offset: complex, most: float) -> complex:
    return offset * most / max(abs(offset), most)
