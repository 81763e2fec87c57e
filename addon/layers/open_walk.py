"""Takes steps without seeing ahead, for the layers that would otherwise plan their whole walk."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..motion import matrices
from ..motion.arrays import Floats, length, steps_of
from ..motion.blending import plane
from ..motion.blending.course import Aim, Course, Drive
from ..motion.blending.ensemble import Ensemble
from ..motion.blending.footfalls import TICK
from ..motion.blending.handover import Handover
from ..motion.blending.trail import Trail
from ..motion.blending.walker import Walker
from ..motion.gait.route import Route, is_teleport
from ..motion.gait.space import PlanSpace, unwound
from ..motion.pose import Pose
from ..motion.signal import Event
from ..work import Work
from .block import Block
from .kind import Context, Lead, Solver, Start
from .stepping import Walked
from .travel import keyed_route

_ON_TICK = 1e-6  # ticks


class Guide(ABC):
    """What one kind of layer decides in such a walk. It may keep a state."""

    ensemble: Ensemble
    fade = 0.15  # seconds; the least in which a body can change its gait
    gap = 0.1  # between the shins
    aim: Aim | None = None
    events: tuple[Event, ...] = ()

    def see(self, block: Block) -> None:  # noqa: B027 - most have nothing to note
        """Called first, with each block."""

    @abstractmethod
    def drive(self, block: Block, ticks: Floats, known: Floats) -> Drive:
        """The travel that the parameters ask for. At each tick, they are `known` up to a time."""

    @abstractmethod
    def walk(self, walker: Walker, course: Course, block: Block, known: Floats) -> None:
        """Advance the walker through the ticks of the course."""

    def finish(self, block: Block, travel: Floats) -> Callable[[Pose], None] | None:
        """A change to the pose, while it is still in place."""
        return None


class OpenWalkSolver(Solver):
    has_state = True

    def __init__(
        self, context: Context, guide: Callable[[PlanSpace, Block], Guide], warnings: Sequence[str]
    ) -> None:
        self._context, self._guide, self.warnings = context, guide, warnings

    def start(self, whole: Block) -> Work[Start]:
        yield from ()
        return Start(_Walk(self._context, self._guide, whole))

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        walk: _Walk = state
        parts: list[Block] = []
        while (cut := walk.teleport_in(block)) is not None:
            parts += [walk.onto(block[:cut])] if cut else []
            block, events = block[cut:], walk.guide.events
            walk = _Walk(self._context, self._guide, block[:1])
            walk.guide.events = events
        return Block.join([*parts, walk.onto(block)]).firing(walk.guide.events), walk


class _Walk:
    """A sample between two ticks needs the later one, so the route is carried on as it is going."""

    def __init__(
        self, context: Context, guide: Callable[[PlanSpace, Block], Guide], first: Block
    ) -> None:
        """Two samples in `first` tell its speed. If it has steps, the walk goes on from them."""
        self._context, self._body = context, context.body
        self._space = PlanSpace.of(
            self._body, first.placement, context.surroundings.meters_per_unit
        )
        self.guide = guide(self._space, first)
        given = self._handover(first) if first.stepping.placed[-1] else None
        self._walker = Walker(self.guide.ensemble.traits, self.guide.fade, self.guide.gap, given)
        route, start = keyed_route(first, self._space), float(first.times[0])
        seconds = float(np.ptp(route.times)) or 1.0
        velocity, turning = ((own[-1] - own[0]) / seconds for own in (route.places, route.heading))
        self._last = Route(
            route.times[:1] - TICK,
            route.places[:1] - TICK * velocity,
            route.heading[:1] - TICK * turning,
        )
        self._speed, self._tick = float(length(velocity)), math.floor(start / TICK + _ON_TICK)
        self._course: Course | None = None
        self._seen: tuple[Block, Route] | None = None

    def teleport_in(self, block: Block) -> int | None:
        route = self._route(block)
        steps = length(steps_of(route.places))
        speeds = steps / steps_of(route.times)
        is_cut = is_teleport(steps, speeds, np.append(self._speed, speeds[:-1]))
        return int(is_cut.argmax()) if is_cut.any() else None

    def onto(self, block: Block) -> Block:
        guide, route = self.guide, self._route(block)
        guide.see(block)
        course, samples = self._advanced(block, route), route[1:]
        trail, path = Trail.of(self._walker, block.times, *course.footing(samples)), block.travel
        self._walker.forget()
        if guide.aim or self._context.lead is Lead.PARAMETERS:
            keyed = self._space.frames(block.placement, path)
            path = self._space.travel(block.placement, course.frames(samples, keyed, turns=True))
        self._last = route[-1:]
        self._speed = float(length(route.places[-1] - route.places[-2]) / np.ptp(route.times[-2:]))
        walked = Walked(guide.ensemble, trail, path)
        return walked.onto(self._body, block, guide.gap, guide.finish(block, path))

    def _route(self, block: Block) -> Route:
        """From the sample before the block."""
        if self._seen is None or self._seen[0] is not block:
            route = Route.join([self._last, keyed_route(block, self._space)])
            self._seen = block, Route(route.times, route.places, unwound(route.heading))
        return self._seen[1]

    def _advanced(self, block: Block, route: Route) -> Course:
        numbers = np.arange(self._tick, math.ceil(block.times[-1] / TICK - _ON_TICK) + 1)
        if self._course and not len(numbers):
            return self._course
        ticks, self._tick = numbers * TICK, int(numbers[-1]) + 1
        # Each tick goes by the first sample that needs it, and the one before that.
        rows = np.searchsorted(block.times / TICK, numbers - 1 + _ON_TICK, "right")
        seconds, ahead = steps_of(route.times)[rows], ticks - block.times[rows]
        velocity = steps_of(route.places)[rows] / seconds[:, None]
        heading = route.heading[rows + 1] + steps_of(route.heading)[rows] / seconds * ahead
        base = Route(ticks, route.places[rows + 1] + velocity * ahead[:, None], heading)
        known = np.minimum(ticks, block.times[rows]) if self._context.is_played else ticks
        drive = None if self._context.lead is Lead.TRAVEL else self.guide.drive(block, ticks, known)
        course = Course.at(base, plane.from_pairs(velocity), drive, self.guide.aim, self._course)
        self.guide.walk(self._walker, course, block, known)
        self._course = course.after(self._course) if self._course else course
        return self._course

    def _handover(self, block: Block) -> Handover:
        balls = matrices.apply_to_points(block.placement[-1], block.feet.ball[-1])
        places = plane.from_pairs(balls / self._space.factors)
        return Handover(float(block.times[-1]), places, block.feet.swing[-1] % 1)
