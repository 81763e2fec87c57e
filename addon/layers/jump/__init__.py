"""Jump: carries the center of mass through an arc at each trigger. The travel stays as it is."""

from dataclasses import dataclass

from ...motion.gait.key_poses import KeyPose
from ..kind import Context, Settings, Solver, Tier
from .settings import JumpSettings
from .solver import JumpSolver


@dataclass(frozen=True)
class Jump(JumpSettings, Settings):
    kind = "jump"
    label = "Jump"
    description = "Jump at each trigger, on a true parabola or a shaped arc"
    tier = Tier.CARRIAGE

    def emits(self) -> list[str]:
        return [self.landing] if self.landing else []

    def key_poses(self) -> list[KeyPose]:
        return [KeyPose.RISING, KeyPose.FALLING, KeyPose.STAND, KeyPose.CROUCH]

    def prepare(self, context: Context) -> Solver:
        return JumpSolver(self, context)
