"""The triggers that a Strafe fires as it starts and stops."""

import math

from ...motion.blending import plane
from ...motion.blending.course import Course
from ...motion.signal import Event

STARTS = ("start_forward", "start_right", "start_backward", "start_left")
STOP = "stop"

_GOING, _STOPPING = 0.5, 0.25  # leg lengths a second
_PAUSE = 0.1  # seconds; a shorter halt is part of a reversal
_MEMORY = 0.2  # the share by which the remembered velocity follows at each tick


class Watcher:
    """Going back the way that it came counts as a start."""

    def __init__(self) -> None:
        self._going: complex | None = None
        self._halted = math.inf

    def over(self, course: Course) -> list[Event]:
        found, wanted = list[Event](), course.wanted.tolist()
        going = wanted[0] * (abs(wanted[0]) > _STOPPING) if self._going is None else self._going
        halted = self._halted
        for time, velocity in zip(course.times.tolist(), wanted, strict=True):
            is_back = (velocity * going.conjugate()).real <= -0.5 * abs(velocity * going)
            if abs(velocity) > _GOING and is_back:
                quarter = round(float(plane.direction_of(velocity)) / (0.5 * math.pi))
                found.append(Event(time, STARTS[quarter % 4]))
                going = velocity
            if abs(velocity) > _STOPPING:
                going, halted = going and going + _MEMORY * (velocity - going), math.inf
            elif going and time - (halted := min(halted, time)) >= _PAUSE - 1e-6:
                found.append(Event(time, STOP))
                going = 0j
        self._going, self._halted = going, halted
        return found
