"""Retarget: plays another armature's motion, through the markup of both."""

from dataclasses import dataclass

from ..kind import Context, Solver, Tier
from ..sets import Casting
from .settings import Choices
from .solver import RetargetSolver


@dataclass(frozen=True)
class Retarget(Choices):
    kind = "retarget"
    label = "Retarget"
    description = "Play the motion of another armature, with the feet planted"
    tier = Tier.SOURCE

    def fills_scene(self) -> bool:
        return True

    def actions(self) -> list[str]:
        return []

    def castings(self) -> list[Casting]:
        return [Casting(self.source, self.action)]

    def prepare(self, context: Context) -> Solver:
        return RetargetSolver(self, context)
