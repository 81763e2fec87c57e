"""Measures what is wrong with a finished motion. Samples are whole frames."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import contacts, matrices
from .arrays import Flags, Floats, dot, flatten, length, runs
from .body import Body
from .contacts import Footwork
from .gait.space import HUMAN_LEG
from .pose import Pose

_CONTACT = 0.5  # centimetres above the ground
_ABRUPT = 3.0  # times the steps around it
_SETTLED = 0.9  # of the whole turn, or of the top speed


class Flaw(NamedTuple):
    size: float = 0.0  # centimetres, on a character of 1.8 m
    row: int = 0
    joint: str = ""


@dataclass(frozen=True, eq=False)
class Motion:
    body: Body
    times: Floats
    pose: Pose  # with the object's motion
    path: Floats  # its travel
    is_aloft: Flags | None = None  # in a jump or a fall, where no foot is planted

    @cached_property
    def footwork(self) -> Footwork:
        still = np.tile(np.eye(4), (len(self.times), 1, 1))
        return contacts.analyze(self.body, self.times, self.pose, still)

    def slide(self) -> Flaw:
        """Of a ball while it is planted and at its ground's height, less any treadmill."""
        body, work, worst = self.body, self.footwork, Flaw()
        is_down = (work.planted & (work.lift * self._cm < _CONTACT))[work.rows]
        if self.is_aloft is not None:
            is_down &= ~self.is_aloft[:, None]
        for number, leg in enumerate(body.legs):
            ball = flatten(work.balls[work.rows, number], body.up)
            for first, last in (run for run in runs(is_down[:, number]) if run[1] - run[0] > 1):
                own, times = ball[first : last + 1], self.times[first : last + 1, None]
                drifts = (
                    length(path - path[0]) for path in (own, own - times * work.ground_velocity)
                )
                drift = min(drifts, key=np.max) * self._cm
                worst = max(worst, self._flaw(drift, leg.tip, first))
        return worst

    def sinking(self) -> Flaw:
        """Of a ball under the floor, which is the root's if that goes down."""
        body = self.body
        carried = np.minimum(
            matrices.apply_to_points(self.path, body.home) @ body.up, body.home @ body.up
        )
        depths = (carried[:, None] - body.balls(self.pose) @ body.up) * self._cm
        found = (self._flaw(depths[:, n], leg.tip) for n, leg in enumerate(body.legs))
        return max([Flaw(), *found])

    def seam(self) -> Flaw:
        """Between the last pose and the first, apart from the travel."""
        places = matrices.apply_to_points(
            matrices.inverse(self.path[[0, -1]])[:, None], self._places[[0, -1]]
        )
        gaps = places[1] - places[0]
        gaps = (
            length(gaps - flatten(gaps[self._joints.index(self.body.hips)], self.body.up))
            * self._cm
        )
        return Flaw(float(gaps.max()), len(self.times) - 1, self._name(int(gaps.argmax())))

    def pop(self) -> Flaw:
        """A joint's step that is far longer than those around it, or a frame that stands apart."""
        if len(self.times) < 4:
            return Flaw()
        steps = np.pad(np.diff(self._places, axis=0), ((1, 2), (0, 0), (0, 0)), "reflect")
        before, own, back, after = (length(steps[n : len(steps) - 3 + n]) for n in range(4))
        is_jump = own > _ABRUPT * np.maximum(before, back)
        is_spike = np.minimum(own, back) > _ABRUPT * np.maximum(before, after)
        is_spike &= dot(steps[1:-2], steps[2:-1]) < 0
        sizes = own * (is_jump | is_spike)
        row, joint = np.unravel_index(sizes.argmax(), sizes.shape)
        return Flaw(float(sizes.max()) * self._cm, int(row) + 1, self._name(int(joint)))

    def turned_at(self) -> int:
        """The row from which it faces nearly as it ends."""
        heading = np.unwrap(self.body.heading(self.body.hips_right(self.pose)))
        rest = np.abs(heading - heading[-1])
        return int(np.argmax(rest <= max((1 - _SETTLED) * rest[0], 0.1)))

    def full_speed_at(self) -> int:
        speeds = self._speeds
        return int(np.argmax(speeds >= _SETTLED * speeds.max()))

    def stopped_at(self) -> int:
        """One past the last row if it never stops."""
        speeds = self._speeds
        moving = np.flatnonzero(speeds > max((1 - _SETTLED) * speeds.max(), 0.05 * self.body.size))
        return int(moving[-1]) + 1 if len(moving) else 0

    @property
    def velocity(self) -> Floats:
        """The mean, in armature units a second; for a clip in place, what its feet imply."""
        way = np.diff(matrices.apply_to_points(self.path[[0, -1]], self.body.home), axis=0)[0]
        body, implied = self.body, self.footwork.ground_velocity if self.body.legs else np.zeros(3)
        if body.legs and not implied.any() and length(way) < 0.05 * body.size:
            implied = contacts.uneven_treadmill(self.footwork)
        return way / max(float(np.ptp(self.times)), 1e-9) - implied

    @cached_property
    def _speeds(self) -> Floats:
        """On the way to each row."""
        places = flatten(matrices.apply_to_points(self.path, self.body.home), self.body.up)
        return np.append(0.0, length(np.diff(places, axis=0)) / np.diff(self.times))

    @cached_property
    def _joints(self) -> list[int]:
        return sorted({self.body.hips, *(j for span in self.body.spans for j in span.joints)})

    @cached_property
    def _places(self) -> Floats:
        return matrices.origin(self.body.skeleton.matrices(self.pose, self._joints))

    @property
    def _cm(self) -> float:
        return 100 * HUMAN_LEG / self.body.size

    def _name(self, column: int) -> str:
        return self.body.skeleton.names[self._joints[column]]

    def _flaw(self, sizes: Floats, joint: int, first: int = 0) -> Flaw:
        return Flaw(
            float(sizes.max()), first + int(sizes.argmax()), self.body.skeleton.names[joint]
        )
