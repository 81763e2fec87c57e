"""Steers a Strafe along its course, and poses the body on the steps that it takes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...errors import LissomError
from ...motion import matrices
from ...motion.arrays import Flags, Floats, length
from ...motion.blending import course, plane, trees
from ...motion.blending.course import Aim, Course, Drive
from ...motion.blending.plane import Flat
from ...motion.blending.walker import Walker
from ...motion.gait.route import Route
from ...motion.gait.space import PlanSpace
from ...motion.springs import Spring
from ...work import Work
from ..block import Block, Event
from ..charts import Readout
from ..kind import Context, Solver, Start
from ..stepping import Walked
from ..travel import Journey, Mode, keyed_route
from . import dial, events
from .aiming import Aiming
from .cast import Cast, require_playable
from .settings import StrafeSettings

_TICKS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class _Run:
    walked: Walked
    pitch: Floats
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

    def start(self, whole: Block) -> Work[Start]:
        settings = self._settings
        space = PlanSpace.of(
            self._body, whole.placement, self._context.surroundings.meters_per_unit
        )
        cast, route = Cast.of(settings, self._context, space.leg), keyed_route(whole, space)
        is_led, path = settings.travel.is_led(self._path, route), route
        if is_led:
            path = Journey.of(settings.travel, self._path, whole, space).route
            path = replace(path, heading=route.at(path.times).heading)
        stretches, backs = list[tuple[Course, Walker]](), list[Flags]()
        for stretch in path.stretches():
            own = self._course(path[stretch], whole, space, is_led=is_led)
            walker, is_back = yield from self._walk(own, cast, float(np.ptp(whole.times)))
            stretches.append((own, walker))
            backs.append(is_back)
        turns, route = bool(self._target), path.at(whole.times)
        walked = Walked.of(cast.ensemble, stretches, whole, route, space, turns=turns)

        courses = [own for own, _ in stretches]
        ticks = np.searchsorted(np.concatenate([own.times for own in courses]), whole.times - 1e-6)
        wanted = np.concatenate([own.wanted for own in courses])[ticks] * space.leg
        speeds, is_back = cast.speeds * space.leg, np.concatenate(backs)[ticks]
        chart = dial.chart(settings, speeds, walked.trail, wanted, is_back, is_led=is_led)
        fired = [event for own in courses for event in events.of(own)] if settings.fires else []
        run = _Run(walked, self._pitch(whole, walked), fired)
        return Start(run, cast.warnings, Readout(chart, cast.footwork, is_led))

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        run: _Run = state
        pitch, gap = run.pitch[run.walked.rows(block)], self._settings.gap / 100
        block = run.walked.onto(self._body, block, gap, lambda p: self._aiming.apply(p, pitch))
        return replace(block, events=tuple(sorted((*block.events, *run.events)))), state

    def _course(self, route: Route, whole: Block, space: PlanSpace, *, is_led: bool) -> Course:
        settings, target = self._settings, self._target

        def drive(times: Floats) -> Drive:
            direction = np.radians(whole.signal(settings.direction, 0.0)(times))
            speed = whole.signal(settings.travel.speed, 0.0)(times) / space.leg
            velocity = wanted = speed * plane.toward(direction)
            if settings.inertia:
                velocity = course.eased(times, wanted, Spring.settling(settings.inertia, 0.0))
            return Drive(wanted, velocity, travels=settings.travel.mode is Mode.ROOT)

        def aim(times: Floats) -> Flat:
            assert target
            return plane.from_pairs(matrices.origin(target.at(times)) / space.factors)

        return Course.along(
            route, None if is_led else drive, Aim(aim, settings.turn_rate) if target else None
        )

    def _walk(self, own: Course, cast: Cast, seconds: float) -> Work[tuple[Walker, Flags]]:
        settings, ensemble, stance = self._settings, cast.ensemble, self._settings.stance.angle
        walker, moments = Walker(ensemble.traits, settings.fade, settings.gap / 100), own.moments()
        shares = (trees.shares(own.wanted, stance, cast.speeds, is_back=b) for b in (False, True))
        wishes = [walker.wishes(tree, ensemble.twist(tree, own.wanted)) for tree in shares]
        switch, is_back = trees.Switch(stance, settings.overlap, self._body.leading_leg), []
        if settings.loop and own.is_steady:
            wish = wishes[switch.choose(walker, moments[0], own.wanted[0])][0]
            walker.fit(moments[0], wish, seconds)
        for tick, (moment, wanted) in enumerate(zip(moments, own.wanted.tolist(), strict=True)):
            is_back.append(switch.choose(walker, moment, wanted))
            walker.advance(moment, wishes[is_back[-1]][tick])
            if not tick % _TICKS_AT_ONCE:
                yield tick / len(moments)
        return walker, np.array(is_back)

    def _pitch(self, whole: Block, walked: Walked) -> Floats:
        """To a target, it is measured from the height of the shoulders."""
        if self._target is None:
            return np.radians(whole.signal(self._settings.vertical.parameter, 0.0)(whole.times))
        body, inward = self._body, matrices.inverse(whole.placement @ walked.travel)
        shoulders = body.upright.skeleton.heads[(body.neck or [body.chest])[0]]
        offset = matrices.origin(inward @ self._target.at(whole.times)) - shoulders
        return np.arcsin(np.clip(offset @ body.up / np.maximum(length(offset), 1e-9), -1.0, 1.0))
