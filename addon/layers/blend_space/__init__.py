"""Blend Space: blends poses or clips that are placed along up to three parameters."""

from dataclasses import dataclass

from ...motion.gait.key_poses import KeyPose
from ..clip import Playback
from ..kind import Context, Settings, Solver, Tier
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

    def prepare(self, context: Context) -> Solver:
        samples = Samples(self, context)
        solver = WalkingSolver if samples.take_steps else PlayingSolver
        return solver(self, context, samples)
