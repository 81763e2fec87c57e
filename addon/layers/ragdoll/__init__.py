"""Ragdoll: hands the body to physics at a trigger, and takes it back."""

from dataclasses import dataclass

from ..kind import Context, Need, Settings, Solver, Tier
from .settings import RagdollSettings
from .solver import RagdollSolver


@dataclass(frozen=True)
class Ragdoll(RagdollSettings, Settings):
    kind = "ragdoll"
    label = "Ragdoll"
    description = "Let the body fall, with muscles and reflexes, and get up again"
    tier = Tier.FALLING

    def needs(self) -> set[Need]:
        return {Need.PHYSIQUE}

    def actions(self) -> list[str]:
        return super().actions() if self.recovers else []

    def obstacle_sets(self) -> list[str]:
        return [self.obstacles] if self.obstacles else []

    def prepare(self, context: Context) -> Solver:
        return RagdollSolver(self, context)
