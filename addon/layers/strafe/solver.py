"""Steers a Strafe along its course, and poses the body on the steps that it takes."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ...errors import LissomError
from ...motion.blending.course import Course
from ...motion.blending.walker import Walker
from ...motion.gait.space import PlanSpace
from ...motion.signal import Event
from ...work import Work
from ..block import Block
from ..charts import Readout
from ..kind import Context, Solver, Start
from ..stepping import Walked
from ..travel import Journey, keyed_route
from . import dial
from .aiming import Aiming
from .cast import Cast, require_playable
from .guide import StrafeGuide
from .settings import StrafeSettings

_TICKS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class _Run:
    walked: Walked
    guide: StrafeGuide
    events: list[Event]


class StrafeSolver(Solver):
    has_state = True

    def __init__(self, settings: StrafeSettings, context: Context) -> None:
        self._settings, self._context, self._body = settings, context, context.body
        if not self._body.legs:
            raise LissomError("The character has no legs; add them under Character if it should.")
        self._path = settings.travel.track(context)
        self._aiming, self._target = Aiming(settings.vertical, context), None
        self.warnings = self._aiming.warnings
        try:
            self._target = context.track(settings.aim) if settings.aim else None
        except LissomError as error:
            self.warnings = [*self.warnings, str(error)]
        require_playable(settings, context)
        self._cast = lru_cache(partial(Cast.of, settings, context))

    def guide(self, space: PlanSpace, _first: Block) -> StrafeGuide:
        cast = self._cast(round(space.leg, 9))
        return StrafeGuide(self._settings, self._context, space, cast, self._aiming, self._target)

    def start(self, whole: Block) -> Work[Start]:
        settings, meters = self._settings, self._context.surroundings.meters_per_unit
        space = PlanSpace.of(self._body, whole.placement, meters)
        cast, route = self._cast(round(space.leg, 9)), keyed_route(whole, space)
        is_led, path = settings.travel.is_led(self._path, route), route
        if is_led:
            path = Journey.of(settings.travel, self._path, whole, space).route
            path = replace(path, heading=route.at(path.times).heading)
        guides = [self.guide(space, whole) for _ in path.stretches()]
        stretches, backs = list[tuple[Course, Walker]](), list[bool]()
        for stretch, guide in zip(path.stretches(), guides, strict=True):
            drive = None if is_led else lambda ticks, own=guide: own.drive(whole, ticks, ticks)
            course = Course.along(path[stretch], drive, guide.aim)
            walker = Walker(guide.ensemble.traits, guide.fade, guide.gap)
            for is_back in guide.steps(walker, course, float(np.ptp(whole.times)) * settings.loop):
                backs.append(is_back)
                if not len(backs) % _TICKS_AT_ONCE:
                    yield len(walker.ticks) / len(course.times)
            stretches.append((course, walker))
        turns, route = bool(self._target), path.at(whole.times)
        walked = Walked.of(cast.ensemble, stretches, whole, route, space, turns=turns)

        courses = [own for own, _ in stretches]
        ticks = np.searchsorted(np.concatenate([own.times for own in courses]), whole.times - 1e-6)
        wanted = np.concatenate([own.wanted for own in courses])[ticks] * space.leg
        speeds, in_back = cast.speeds * space.leg, np.array(backs)[ticks]
        chart = dial.chart(settings, speeds, walked.trail, wanted, in_back, is_led=is_led)
        run = _Run(walked, guides[0], [event for guide in guides for event in guide.events])
        return Start(run, cast.warnings, Readout(chart, cast.footwork, is_led))

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        run: _Run = state
        aim = run.guide.finish(block, run.walked.travel[run.walked.rows(block)])
        return run.walked.onto(self._body, block, run.guide.gap, aim).firing(run.events), state
