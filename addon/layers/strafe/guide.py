"""What a Strafe decides from tick to tick: where to go and face, and which tree to play."""

from collections.abc import Callable, Iterator

import numpy as np

from ...motion import matrices
from ...motion.arrays import Floats, length
from ...motion.blending import plane, trees
from ...motion.blending.course import Aim, Course, Drive, Easing
from ...motion.blending.plane import Flat
from ...motion.blending.walker import Walker
from ...motion.forces import Track
from ...motion.gait.route import Route
from ...motion.gait.space import PlanSpace
from ...motion.pose import Pose
from ...motion.springs import Spring
from ..block import Block
from ..kind import Context, Lead
from ..open_walk import Guide
from ..travel import Mode
from .aiming import Aiming
from .cast import Cast
from .events import Watcher
from .settings import StrafeSettings


class StrafeGuide(Guide):
    def __init__(
        self,
        settings: StrafeSettings,
        context: Context,
        space: PlanSpace,
        cast: Cast,
        aiming: Aiming,
        target: Track | None,
    ) -> None:
        self._settings, self._body, self._space = settings, context.body, space
        self._speeds, self._aiming, self._target = cast.speeds, aiming, target
        self.ensemble, self.fade, self.gap = cast.ensemble, settings.fade, settings.gap / 100
        self.aim = Aim(self._to_target, settings.turn_rate) if target else None
        on_root = settings.travel.mode is Mode.ROOT
        self._travels = context.lead is Lead.PARAMETERS if context.lead else on_root
        self._easing = Easing(Spring.settling(settings.inertia, 0.0)) if settings.inertia else None
        self._switch = trees.Switch(settings.stance.angle, settings.overlap, self._body.leading_leg)
        self._watcher = Watcher()

    def drive(self, block: Block, ticks: Floats, known: Floats) -> Drive:
        direction = np.radians(block.signal(self._settings.direction, 0.0)(known))
        speed = block.signal(self._settings.travel.speed, 0.0)(known) / self._space.leg
        wanted = speed * plane.toward(direction)
        velocity = self._easing(ticks, wanted) if self._easing else wanted
        return Drive(wanted, velocity, travels=self._travels)

    def walk(self, walker: Walker, course: Course, block: Block, known: Floats) -> None:
        for _ in self.steps(walker, course):
            pass

    def steps(self, walker: Walker, course: Course, loop: float = 0.0) -> Iterator[bool]:
        """After each tick, whether the back tree plays. Whole cycles fill `loop` seconds."""
        stance, switch, moments = self._settings.stance.angle, self._switch, course.moments()
        shares = (
            trees.shares(course.wanted, stance, self._speeds, is_back=b) for b in (False, True)
        )
        wishes = [walker.wishes(tree, self.ensemble.twist(tree, course.wanted)) for tree in shares]
        if self._settings.fires:
            self.events = (*self.events, *self._watcher.over(course))
        if loop and course.is_steady:
            wish = wishes[switch.choose(walker, moments[0], course.wanted[0])][0]
            walker.fit(moments[0], wish, loop)
        for tick, (moment, wanted) in enumerate(zip(moments, course.wanted.tolist(), strict=True)):
            is_back = switch.choose(walker, moment, wanted)
            walker.advance(moment, wishes[is_back][tick])
            yield is_back

    def finish(self, block: Block, travel: Floats) -> Callable[[Pose], None]:
        return lambda pose: self._aiming.apply(pose, self._pitch(block, travel))

    def _pitch(self, block: Block, travel: Floats) -> Floats:
        """To a target, it is measured from the height of the shoulders."""
        if self._target is None:
            return np.radians(block.signal(self._settings.vertical.parameter, 0.0)(block.times))
        body, inward = self._body, matrices.inverse(block.placement @ travel)
        shoulders = body.upright.skeleton.heads[(body.neck or [body.chest])[0]]
        offset = matrices.origin(inward @ self._target.at(block.times)) - shoulders
        return np.arcsin(np.clip(offset @ body.up / np.maximum(length(offset), 1e-9), -1.0, 1.0))

    def _to_target(self, route: Route, _velocity: Flat) -> Flat:
        assert self._target
        places = matrices.origin(self._target.at(route.times)) / self._space.factors
        return plane.from_pairs(places - route.places)
