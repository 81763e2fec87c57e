"""Look and Aim: turns the torso, a weapon, the head and the eyes toward their targets."""

from dataclasses import dataclass

from ..kind import Context, Settings, Solver, Tier
from .settings import LookSettings
from .solver import LookSolver


@dataclass(frozen=True)
class Look(LookSettings, Settings):
    kind = "look"
    label = "Look and Aim"
    description = "Turn the eyes, head and torso toward targets, and point a weapon exactly"
    tier = Tier.TARGETS

    def prepare(self, context: Context) -> Solver:
        return LookSolver(self, context)
