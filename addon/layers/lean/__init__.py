"""Lean: faces the velocity, tilts into acceleration, and spreads turns along the body."""

from dataclasses import dataclass

from ..kind import Context, Settings, Solver, Tier
from .settings import LeanSettings
from .solver import LeanSolver


@dataclass(frozen=True)
class Lean(LeanSettings, Settings):
    kind = "lean"
    label = "Lean"
    description = "Face the velocity, tilt into acceleration, and lead turns with the head"
    tier = Tier.CARRIAGE

    def prepare(self, context: Context) -> Solver:
        return LeanSolver(self, context)
