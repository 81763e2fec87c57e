"""Transitions: keeps recipes, shows the selected one, and supplies them to states."""

from dataclasses import dataclass
from functools import cached_property

from ..kind import Context, Settings, Solver, Tier
from ..schema import Refers, setting
from .settings import MOST_RECIPES, Recipe, Table
from .solver import Resting, Showing


@dataclass(frozen=True)
class Transitions(Settings):
    kind = "transitions"
    label = "Transitions"
    description = "Build the way from one idle to another out of a base clip, alone or in a pair"
    tier = Tier.SOURCE
    is_shared = True

    partner: str = setting(
        "", "Generate, show and grade each one together with this character", refers=Refers.ARMATURE
    )
    recipes: tuple[Recipe, ...] = setting(
        (), "List the transitions", label="Transitions", most=MOST_RECIPES
    )
    shown: str = setting("", "Play the transition of this name")
    preview: bool = setting(True, "Play the selected transition", label="Play Selected")
    table: Table = setting(Table(), "List the moves to generate every transition between")

    @cached_property
    def selected(self) -> Recipe | None:
        found = (recipe for recipe in self.recipes if recipe.name == self.shown)
        return next(found, None) if self.preview else None

    def actions(self) -> list[str]:
        return self.selected.sources if self.selected else []

    def prepare(self, context: Context) -> Solver:
        return Showing(self.selected, context) if self.selected else Resting()
