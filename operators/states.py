"""Operators for a States layer."""

from typing import Any

from bpy.props import StringProperty

from ..addon.blender import tours
from ..addon.blender.characters import Character
from ..addon.errors import LissomError
from ..addon.work import Work
from .base import LayerOperator, LongOperator, active_layer, lacks_layer


class LISSOM_OT_walk_transitions(LongOperator):
    """Play each transition, and list the pops, unreachable states and dead ends"""

    bl_idname = "lissom.walk_transitions"
    bl_label = "Walk All Transitions"
    bl_options = {"REGISTER"}

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return lacks_layer(obj, "states")

    def work(self, context: Any, obj: Character) -> Work[None]:
        tour = yield from tours.walk(obj, active_layer(obj))
        self.report({"WARNING" if tour.remarks else "INFO"}, tour.summary.removesuffix("."))


class LISSOM_OT_show_state(LayerOperator):
    """Select this state in the list"""

    bl_idname = "lissom.show_state"
    bl_label = "Show State"
    bl_options = {"UNDO", "INTERNAL"}

    state: StringProperty(name="State", description="Select the state of this name")

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return lacks_layer(obj, "states")

    def run(self, context: Any, obj: Character) -> None:
        settings = active_layer(obj).states
        if self.state not in settings.states:
            raise LissomError(f"There is no state '{self.state}'.")
        settings.states_index = settings.states.find(self.state)


CLASSES = (LISSOM_OT_walk_transitions, LISSOM_OT_show_state)
