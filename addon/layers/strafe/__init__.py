"""Strafe: moves in any direction while facing the aim, from six clips for each speed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from ...motion.gait.key_poses import KeyPose
from ..kind import Context, Settings, Solver, Tier
from ..open_walk import OpenWalkSolver
from . import events
from .settings import StrafeSettings
from .solver import StrafeSolver


@dataclass(frozen=True)
class Strafe(StrafeSettings, Settings):
    kind = "strafe"
    label = "Strafe"
    description = "Move in any direction while facing the aim, from six clips for each speed"
    tier = Tier.SOURCE

    def emits(self) -> list[str]:
        return [*events.STARTS, events.STOP] if self.fires else []

    def fills_scene(self) -> bool:
        return True

    def key_poses(self) -> list[KeyPose]:
        return [KeyPose.STAND]

    def roles(self) -> list[str]:
        return [own.role_of(slot) for own in self.sets for slot in own.slots if not slot.action]

    def cast(self, clips: Mapping[str, str]) -> Self:
        sets = tuple(
            replace(own, slots=tuple(slot.cast(clips, own.role_of(slot)) for slot in own.slots))
            for own in self.sets
        )
        return replace(self, sets=sets, idle=self.idle or clips.get("Idle", ""))

    def prepare(self, context: Context) -> Solver:
        planned = StrafeSolver(self, context)
        return OpenWalkSolver(context, planned.guide, planned.warnings) if context.lead else planned
