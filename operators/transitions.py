"""Operators for a Transitions layer."""

from collections import Counter
from typing import Any

from bpy.props import BoolProperty

from ..addon.blender import bake, characters, generating, recipes
from ..addon.blender.characters import Character
from ..addon.layers.transitions.settings import Grade
from ..addon.work import Work
from .base import LayerOperator, LongOperator, active_layer, lacks_layer


def _lacks_recipe(obj: Character) -> str:
    return lacks_layer(obj, "transitions") or (
        "" if recipes.selected(active_layer(obj)) else "Select a transition first."
    )


class _GeneratingOperator(LongOperator):
    def conclude(self, obj: Character, warnings: list[str]) -> None:
        grades = Counter(own.result.grade for own in active_layer(obj).transitions.recipes)
        self.report({"INFO"}, ", ".join(f"{Grade[g].value}: {n}" for g, n in grades.items()))
        self.warn(warnings)


class LISSOM_OT_generate_transitions(_GeneratingOperator):
    """Find the masks and curves, and grade the result. Your edits to them are kept"""

    bl_idname = "lissom.generate_transitions"
    bl_label = "Generate"

    all: BoolProperty(
        name="All", description="Generate each one that is new or stale", options={"SKIP_SAVE"}
    )
    reset: BoolProperty(
        name="Reset", description="Replace edited masks and curves too", options={"SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return _lacks_recipe(obj)

    def work(self, context: Any, obj: Character) -> Work[None]:
        layer = active_layer(obj)
        stored = layer.transitions.recipes
        due = [own for own in stored if own.result.is_stale or own.result.grade == "NONE"]
        chosen: Any = (due or stored) if self.all else [recipes.selected(layer)]
        names = {own.name for own in chosen}
        self.conclude(obj, (yield from generating.generate(layer, names, reset=self.reset)))


class LISSOM_OT_generate_table(_GeneratingOperator):
    """Generate and grade the start, cancel and finish of each move, in each of the other's"""

    bl_idname = "lissom.generate_table"
    bl_label = "Generate Table"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return lacks_layer(obj, "transitions")

    def work(self, context: Any, obj: Character) -> Work[None]:
        self.conclude(obj, (yield from generating.generate_table(active_layer(obj))))


class LISSOM_OT_bake_transition(LongOperator):
    """Make an action of the selected transition, and assign it to edit. The recipe stays"""

    bl_idname = "lissom.bake_transition"
    bl_label = "Bake for Clean-Up"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return _lacks_recipe(obj)

    def work(self, context: Any, obj: Character) -> Work[None]:
        layer = active_layer(obj)
        for side in recipes.sides(layer):
            bake.require_assignable(side.id_data)
        name = layer.transitions.recipes[layer.transitions.recipes_index].name
        actions = yield from generating.bake(layer, name)
        sides = [side for side in recipes.sides(layer) if name in side.transitions.recipes]
        for side, action in zip(sides, actions, strict=True):
            side.transitions.preview = False
            bake.choose(side.id_data, action)


class LISSOM_OT_add_transition_states(LayerOperator):
    """Add a States layer that plays these transitions between their idles, at triggers"""

    bl_idname = "lissom.add_transition_states"
    bl_label = "Add as States"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return _lacks_recipe(obj)

    def run(self, context: Any, obj: Character) -> None:
        generating.add_states(active_layer(obj))


class LISSOM_OT_edit_partner(LayerOperator):
    """Select the partner, with its side of these transitions"""

    bl_idname = "lissom.edit_partner"
    bl_label = "Edit Partner's Side"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return lacks_layer(obj, "transitions") or (
            "" if active_layer(obj).transitions.partner else "Choose a partner first."
        )

    def run(self, context: Any, obj: Character) -> None:
        other = generating.mirror_selected(active_layer(obj))
        other.id_data.lissom.layers_index = other.id_data.lissom.layers.find(other.name)
        characters.activate(other.id_data, "OBJECT")


CLASSES = (
    LISSOM_OT_generate_transitions,
    LISSOM_OT_generate_table,
    LISSOM_OT_bake_transition,
    LISSOM_OT_add_transition_states,
    LISSOM_OT_edit_partner,
)
