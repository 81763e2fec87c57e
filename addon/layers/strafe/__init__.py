"""Strafe: moves in any direction while facing the aim, from six clips for each speed."""

from dataclasses import dataclass

from ...motion.gait.key_poses import KeyPose
from ..kind import Context, Settings, Solver, Tier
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

    def prepare(self, context: Context) -> Solver:
        return StrafeSolver(self, context)
