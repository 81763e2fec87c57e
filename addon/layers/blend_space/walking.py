"""Solves a Blend Space whose clips take steps: in step, planted, and at their full speed."""

from functools import lru_cache
from typing import Any

import numpy as np

from ...motion.arrays import TINY, Floats
from ...motion.blending import laps, members, plane
from ...motion.blending.course import Course, Drive
from ...motion.blending.ensemble import Ensemble
from ...motion.blending.footfalls import TICK
from ...motion.blending.walker import Walker
from ...motion.gait.space import PlanSpace
from ...work import Work, finish
from .. import slots
from ..block import Block
from ..charts import Readout
from ..kind import Context, Lead, Solver, Start
from ..open_walk import Guide
from ..stepping import Walked
from ..travel import keyed_route, moves
from . import plot
from .inputs import Inputs
from .samples import Samples
from .settings import BlendSpaceSettings, Layout

_MOST_MADE_UP = 1.5  # clips at right angles lose 29% of their speed; opposed ones must lose all
_TICKS_AT_ONCE = 1024


class WalkingGuide(Guide):
    def __init__(
        self,
        settings: BlendSpaceSettings,
        context: Context,
        samples: Samples,
        ensemble: Ensemble,
        space: PlanSpace,
    ) -> None:
        self._settings, self._samples, self._leg = settings, samples, space.leg
        self._travels = context.lead is Lead.PARAMETERS if context.lead else settings.root_motion
        self.ensemble, self.values = ensemble, Inputs(settings, space, 1.0)
        self._is_blind = context.lead is not None

    def see(self, block: Block) -> None:
        is_first = self._is_blind and not len(self.values.times)
        for part in (block[:1], block[1:]) if is_first and len(block) > 1 else (block,):
            self.values.see(part)

    def drive(self, block: Block, ticks: Floats, known: Floats) -> Drive:
        ensemble, at = self.ensemble, self._at(block, known)
        weights = self._samples.weights(at)
        velocity: Any = weights @ ensemble.velocities
        speed = weights @ np.abs(ensemble.velocities)
        if self._settings.layout is Layout.POLAR:
            speed = at[:, 1] / self._leg if at.shape[1] > 1 else speed
            velocity = speed * plane.toward(np.radians(at[:, 0]))
        else:
            velocity *= np.minimum(speed / (np.abs(velocity) + TINY), _MOST_MADE_UP)
        turning = weights @ [member.lap.turning for member in ensemble.members]
        return Drive(velocity, velocity, turning, self._travels)

    def walk(self, walker: Walker, course: Course, block: Block, known: Floats) -> None:
        finish(self.steps(walker, course, block, known))

    def steps(self, walker: Walker, course: Course, block: Block, known: Floats) -> Work[None]:
        weights = self._samples.weights(self._at(block, known))
        wishes = walker.wishes(weights, self.ensemble.twist(weights, course.wanted))
        for tick, (moment, wish) in enumerate(zip(course.moments(), wishes, strict=True)):
            walker.advance(moment, wish)
            if not tick % _TICKS_AT_ONCE:
                yield tick / len(wishes)

    def _at(self, block: Block, known: Floats) -> Floats:
        """Measured or smoothed values are known only as far as the samples go."""
        if self._is_blind:
            rows = np.searchsorted(block.times, known - TICK + 1e-7, "right")
            known = np.minimum(known, block.times[np.minimum(rows, len(block) - 1)])
        return self.values(known)


class WalkingSolver(Solver):
    has_state = True

    def __init__(self, settings: BlendSpaceSettings, context: Context, samples: Samples) -> None:
        self._settings, self._context, self._samples = settings, context, samples
        actions = [entry.action for entry in samples.entries if entry.action]
        self.warnings = [*samples.warnings, *slots.cycle_warnings(context, actions)]
        self._ensemble = lru_cache(self._cast)

    def guide(self, space: PlanSpace, _first: Block) -> WalkingGuide:
        ensemble = self._ensemble(round(space.leg, 9))
        return WalkingGuide(self._settings, self._context, self._samples, ensemble, space)

    def start(self, whole: Block) -> Work[Start]:
        settings, around = self._settings, self._context.surroundings
        space = PlanSpace.of(self._context.body, whole.placement, around.meters_per_unit)
        guide, route = self.guide(space, whole), keyed_route(whole, space)
        ensemble, stretches = guide.ensemble, list[tuple[Course, Walker]]()
        guide.see(whole)
        drive = None if moves(route) else lambda ticks: guide.drive(whole, ticks, ticks)
        for stretch in route.stretches():
            course = Course.along(route[stretch], drive)
            walker = Walker(ensemble.traits, guide.fade, guide.gap)
            yield from guide.steps(walker, course, whole, course.times)
            stretches.append((course, walker))
        walked = Walked.of(ensemble, stretches, whole, route, space, turns=settings.root_motion)
        at, stepping = guide.values(whole.times), (m for m in ensemble.members if m.reading)
        chart = plot.chart(settings, self._samples, whole.times, at, walked.trail.weights)
        found = {m.lap.name: slots.footwork_of(m, around.fps, space.leg) for m in stepping}
        return Start(walked, readout=Readout(chart, found, moves(route)))

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        return state.onto(self._context.body, block, Guide.gap), state

    def _cast(self, leg: float) -> Ensemble:
        context, body, samples = self._context, self._context.body, self._samples
        cast = [
            entry.member(context, leg)
            if entry.action
            else members.of(body, laps.of(body, clip), None)
            for entry, clip in zip(samples.entries, samples.clips, strict=True)
        ]
        return Ensemble(body, cast)
