"""Stride: walks, runs and crouches along the travel, from key poses or from cycles."""

from dataclasses import dataclass
from functools import partial

from ...motion.gait.key_poses import Gait, KeyPose
from ..kind import Context, Settings, Solver, Tier
from ..open_walk import OpenWalkSolver
from .guide import StrideGuide
from .settings import StrideSettings
from .solver import StrideSolver


@dataclass(frozen=True)
class Stride(StrideSettings, Settings):
    kind = "stride"
    label = "Stride"
    description = "Walk, run and crouch along a path or keyed travel, from a few key poses"
    tier = Tier.SOURCE

    def fills_scene(self) -> bool:
        return True

    def key_poses(self) -> list[KeyPose]:
        posed = [role for gait in Gait if not self.pace(gait).cycle for role in gait.poses]
        return [KeyPose.STAND, KeyPose.CROUCH, *posed]

    def prepare(self, context: Context) -> Solver:
        planned = StrideSolver(self, context)
        if context.lead is None:
            return planned
        return OpenWalkSolver(context, partial(StrideGuide, self, context), planned.warnings)
