"""A Stride that cannot see ahead: its gaits are blended as clips, on steps taken as it goes."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from ...errors import LissomError
from ...motion.arrays import Floats, smoothstep
from ...motion.blending import laps, members
from ...motion.blending.course import Aim, Course, Drive
from ...motion.blending.ensemble import Ensemble
from ...motion.blending.walker import Walker
from ...motion.gait.key_poses import Gait, KeyPose
from ...motion.gait.space import PlanSpace
from ..block import Block
from ..kind import Context, Lead
from ..open_walk import Guide
from ..travel import Travel
from .cycles import Cycles
from .settings import Facing, StrideSettings

_SPRINT = 1.7  # times the run's speed
_FASTEST_TURN = np.radians(540)
_STANDING, _CROUCHING, _WALK, _RUN, _FAST, _CREEP = range(6)


class StrideGuide(Guide):
    fade, gap = 0.22, 0.0

    def __init__(
        self, settings: StrideSettings, context: Context, space: PlanSpace, first: Block
    ) -> None:
        self._settings, self._space, self._lead = settings, space, context.lead
        around, actions = context.surroundings, tuple(context.clips.values())
        size = round(space.leg, 6), around.meters_per_unit, around.gravity
        key = (context.body, actions, tuple(around.poses.actions.items()), around.poses.one_sided)
        gaits = replace(settings, travel=Travel())
        self.ensemble = _ensemble(_Recipe(gaits, (*key, *size), context, first.placement))
        follows = self._lead is Lead.TRAVEL and not context.is_played
        if follows and settings.facing is Facing.TRAVEL:
            self.aim = Aim(lambda _, velocity: velocity, _FASTEST_TURN / space.tempo)

    def drive(self, block: Block, ticks: Floats, known: Floats) -> Drive:
        velocity = 1j * block.signal(self._settings.travel.speed, 0.0)(known) / self._space.leg
        return Drive(velocity, velocity, travels=self._lead is Lead.PARAMETERS)

    def walk(self, walker: Walker, course: Course, block: Block, known: Floats) -> None:
        crouch = np.clip(block.signal(self._settings.crouch, 0.0)(known), 0.0, 1.0)
        weights = self._weights(np.abs(course.wanted), crouch)
        wishes = walker.wishes(weights, self.ensemble.twist(weights, course.wanted))
        for moment, wish in zip(course.moments(), wishes, strict=True):
            walker.advance(moment, wish)

    def _weights(self, speed: Floats, crouch: Floats) -> Floats:
        own = np.abs(self.ensemble.velocities)
        # A slow walk is still mostly a walk.
        still, lurking = (np.maximum(1.0 - speed / own[gait], 0.0) ** 2 for gait in (_WALK, _CREEP))
        running = smoothstep(speed, 1.15 * own[_WALK], 0.3 * own[_WALK] + 0.7 * own[_RUN])
        fast = smoothstep(speed, own[_RUN], own[_FAST])
        going, weights = (1.0 - crouch) * (1.0 - still), np.empty((len(speed), 6))
        weights[:, _STANDING], weights[:, _CROUCHING] = (1.0 - crouch) * still, crouch * lurking
        weights[:, _WALK], weights[:, _CREEP] = going * (1.0 - running), crouch * (1.0 - lurking)
        weights[:, _RUN], weights[:, _FAST] = going * running * (1.0 - fast), going * running * fast
        return weights


@dataclass(frozen=True)
class _Recipe:
    settings: StrideSettings
    key: object  # all of the other two that matters
    context: Context = field(compare=False)
    placement: Floats = field(compare=False)


@lru_cache(maxsize=8)
def _ensemble(recipe: _Recipe) -> Ensemble:
    context, body = recipe.context, recipe.context.body
    cycles = Cycles(recipe.settings, context, recipe.placement)
    stills = (laps.of(body, context.key_clip(role)) for role in (KeyPose.STAND, KeyPose.CROUCH))
    gaits = [cycles.of(Gait.WALK), cycles.of(Gait.RUN), cycles.of(Gait.RUN, _SPRINT)]
    gaits.append(cycles.of(Gait.CROUCH))
    if lame := [gait.lap.name for gait in gaits if not gait.reading]:
        raise LissomError(f"The {lame[0].lower()} take no steps that go anywhere.")
    return Ensemble(body, [*(members.of(body, lap, None) for lap in stills), *gaits])
