"""Solves a Blend Space whose clips take steps: in step, planted, and at their full speed."""

from functools import partial
from typing import Any

import numpy as np

from ...motion.arrays import TINY, Floats
from ...motion.blending import laps, members, plane
from ...motion.blending.course import Course, Drive
from ...motion.blending.ensemble import Ensemble
from ...motion.blending.walker import Walker
from ...motion.gait.space import PlanSpace
from ...work import Work
from .. import slots
from ..block import Block
from ..charts import Readout
from ..kind import Context, Solver, Start
from ..stepping import Walked
from ..travel import keyed_route, moves
from . import inputs, plot
from .samples import Samples
from .settings import BlendSpaceSettings, Layout

_FADE = 0.15  # seconds; the least in which a body can change its gait
_MOST_MADE_UP = 1.5  # clips at right angles lose 29% of their speed; opposed ones must lose all
_GAP = 0.1


class WalkingSolver(Solver):
    has_state = True

    def __init__(self, settings: BlendSpaceSettings, context: Context, samples: Samples) -> None:
        self._settings, self._context, self._samples = settings, context, samples
        actions = [entry.action for entry in samples.entries if entry.action]
        self.warnings = [*samples.warnings, *slots.cycle_warnings(context, actions)]

    def start(self, whole: Block) -> Work[Start]:
        settings, context, samples = self._settings, self._context, self._samples
        body, around = context.body, context.surroundings
        space = PlanSpace.of(body, whole.placement, around.meters_per_unit)
        cast = [
            entry.member(context, space.leg)
            if entry.action
            else members.of(body, laps.of(body, clip), None)
            for entry, clip in zip(samples.entries, samples.clips, strict=True)
        ]
        ensemble, route = Ensemble(body, cast), keyed_route(whole, space)
        values, stretches = inputs.of(settings, whole, route, space), list[tuple[Course, Walker]]()
        drive = partial(self._drive, ensemble, values, space.leg)
        for stretch in route.stretches():
            course = Course.along(route[stretch], None if moves(route) else drive)
            walker, weights = (
                Walker(ensemble.traits, _FADE, _GAP),
                samples.weights(values(course.times)),
            )
            wishes = walker.wishes(weights, ensemble.twist(weights, course.wanted))
            for tick, (moment, wish) in enumerate(zip(course.moments(), wishes, strict=True)):
                walker.advance(moment, wish)
                if not tick % 1024:
                    yield tick / len(wishes)
            stretches.append((course, walker))
        walked = Walked.of(ensemble, stretches, whole, route, space, turns=settings.root_motion)
        chart = plot.chart(
            settings, samples, whole.times, values(whole.times), walked.trail.weights
        )
        found = {m.lap.name: slots.footwork_of(m, around.fps, space.leg) for m in cast if m.reading}
        return Start(walked, readout=Readout(chart, found, moves(route)))

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        return state.onto(self._context.body, block, _GAP), state

    def _drive(self, ensemble: Ensemble, values: Any, leg: float, times: Floats) -> Drive:
        at: Floats = values(times)
        weights = self._samples.weights(at)
        velocity: Any = weights @ ensemble.velocities
        speed = weights @ np.abs(ensemble.velocities)
        if self._settings.layout is Layout.POLAR:
            speed = at[:, 1] / leg if at.shape[1] > 1 else speed
            velocity = speed * plane.toward(np.radians(at[:, 0]))
        else:
            velocity *= np.minimum(speed / (np.abs(velocity) + TINY), _MOST_MADE_UP)
        turning = weights @ [member.lap.turning for member in ensemble.members]
        return Drive(velocity, velocity, turning, self._settings.root_motion)
