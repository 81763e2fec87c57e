"""Blend Space: blends poses or clips that are placed along up to three parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from ...motion.gait.key_poses import KeyPose
from ..clip import Playback
from ..kind import Context, Settings, Solver, Tier
from ..open_walk import OpenWalkSolver
from .playing import PlayingSolver
from .samples import Samples
from .settings import BlendSpaceSettings
from .walking import WalkingSolver


@dataclass(frozen=True)
class BlendSpace(BlendSpaceSettings, Settings):
    kind = "blend_space"
    label = "Blend Space"
    description = "Blend poses or clips that are placed along one, two or three parameters"

    def rank(self) -> Tier:
        return Tier.SOURCE if self.is_base else Tier.EFFECT

    def fills_scene(self) -> bool:
        return self.is_base

    def triggers(self) -> list[str]:
        return super().triggers() if self.playback is Playback.TRIGGER else []

    def key_poses(self) -> list[KeyPose]:
        return [KeyPose.STAND]

    def cast(self, clips: Mapping[str, str]) -> Self:
        return replace(self, samples=tuple(one.cast(clips, one.name) for one in self.samples))

    def prepare(self, context: Context) -> Solver:
        samples = Samples(self, context)
        if not samples.take_steps:
            return PlayingSolver(self, context, samples)
        planned = WalkingSolver(self, context, samples)
        return OpenWalkSolver(context, planned.guide, planned.warnings) if context.lead else planned
