"""The path of the center of mass through the air.

Places are in world space, but with X and Y measured from the travel.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...errors import LissomError
from ...motion import filters
from ...motion.arrays import Floats, lerp, resample
from ...motion.signal import Event
from .settings import AIR_TIMES, Arc, JumpSettings

_LEVEL = 0.2  # leg lengths: a smaller rise or drop than this does not change a set air time
_SPEED_WINDOW = 0.06  # seconds either side, so that a second jump changes the pose smoothly


@dataclass(frozen=True, eq=False)
class Leap:
    start: float
    end: float
    origin: Floats
    goal: Floats
    bulge: float  # above the line between the two, at most


class Launcher:
    def __init__(self, settings: JumpSettings, gravity: float) -> None:
        self._settings, self._gravity = settings, gravity
        if gravity <= 0 and settings.arc is not Arc.SHAPED:
            raise LissomError(
                "The scene's gravity does not pull down; turn it on, or use a shaped arc."
            )
        self._shares = np.linspace(0.0, 1.0, 2049)
        drawn = settings.shape(self._shares)
        drawn = drawn - lerp(drawn[0], drawn[-1], self._shares)
        self._shape = drawn / max(float(drawn.max()), 1e-6)

    def outline(self, share: Floats) -> Floats:
        """From 0 at both ends of a leap, to 1 at its highest."""
        if self._settings.arc is Arc.SHAPED:
            return np.interp(share, self._shares, self._shape)
        return 4.0 * share * (1.0 - share)

    def air_time(self, strength: float) -> float:
        """Over level ground."""
        settings = self._settings
        if settings.arc is Arc.SHAPED:
            return settings.air_time
        by_height = math.sqrt(8.0 * settings.height / self._gravity)
        seconds = by_height if settings.arc is Arc.HEIGHT else settings.air_time
        return float(np.clip(seconds * math.sqrt(strength), *AIR_TIMES))

    def flights(
        self, jumps: Sequence[Event], times: Floats, below: Floats, leg: float
    ) -> list["Flight"]:
        """`below` is where the motion below has the center of mass."""
        found: list[Flight] = []
        for jump in jumps:
            at, is_aloft = np.array([jump.time]), bool(found) and jump.time < found[-1].end
            origin = found[-1].places(at) if is_aloft else resample(below, times, at)
            earlier = found.pop().leaps if is_aloft else ()
            found.append(Flight((*earlier, self._leap(jump, origin[0], times, below, leg)), self))
        return found

    def _leap(self, jump: Event, origin: Floats, times: Floats, below: Floats, leg: float) -> Leap:
        arc, seconds = self._settings.arc, self.air_time(jump.strength)
        step = abs(np.interp(jump.time + seconds, times, below[:, 2]) - origin[2])
        if arc is Arc.HEIGHT or (arc is Arc.AIR_TIME and step > _LEVEL * leg):
            after = filters.clock(*AIR_TIMES)
            heights = origin[2] + 0.5 * self._gravity * after * (seconds - after)
            gaps = heights - np.interp(jump.time + after, times, below[:, 2])
            down = int(np.argmax(gaps <= 0)) if gaps.min() <= 0 else len(gaps) - 1
            near = slice(max(down - 1, 0), down + 1)
            seconds = float(np.interp(0.0, -gaps[near], after[near]))
        falling, shaped = self._gravity * seconds**2 / 8, self._settings.height * jump.strength
        goal = resample(below, times, np.array([jump.time + seconds]))[0]
        return Leap(
            jump.time, jump.time + seconds, origin, goal, shaped if arc is Arc.SHAPED else falling
        )


@dataclass(frozen=True, eq=False)
class Flight:
    """From the ground to the ground. Each leap takes over from the one before."""

    leaps: tuple[Leap, ...]
    launcher: Launcher

    @property
    def start(self) -> float:
        return self.leaps[0].start

    @property
    def end(self) -> float:
        return self.leaps[-1].end

    def places(self, times: Floats) -> Floats:
        result = np.zeros((len(times), 3))
        owners = np.searchsorted([leap.start for leap in self.leaps[1:]], times, side="right")
        for owner in np.unique(owners):
            leap, rows = self.leaps[owner], owners == owner
            share = np.clip((times[rows] - leap.start) / (leap.end - leap.start), 0.0, 1.0)
            result[rows] = lerp(leap.origin, leap.goal, share[:, None])
            result[rows, 2] += leap.bulge * self.launcher.outline(share)
        return result

    def descent(self, times: Floats) -> Floats:
        """The downward speed, as a share of that at which its highest leap would land."""
        early = np.maximum(times - _SPEED_WINDOW, self.start)
        late = np.minimum(times + _SPEED_WINDOW, self.end)
        speed = (self.places(early) - self.places(late))[:, 2] / (late - early)
        return speed / max(4.0 * leap.bulge / (leap.end - leap.start) for leap in self.leaps)

    def drop(self) -> float:
        """From its highest to where it lands."""
        heights = self.places(np.linspace(self.start, self.end, 65))[:, 2]
        return float(heights.max() - heights[-1])
