"""Operators on triggers and parameters."""

from typing import Any

from bpy.props import FloatProperty, StringProperty

from ..addon.blender import landings, stack, triggers
from ..addon.blender.characters import Character
from ..addon.layers.kind import Tier
from ..addon.work import Work
from .base import ArmatureOperator, CharacterOperator, LongOperator

_NAME = StringProperty(
    name="Name",
    description="Give this name, or else the one that the active layer waits for",
    options={"SKIP_SAVE"},
)


class LISSOM_OT_add_trigger(CharacterOperator):
    """Fire the active layer at the current frame"""

    bl_idname = "lissom.add_trigger"
    bl_label = "Add Trigger"

    name: _NAME

    def run(self, context: Any, obj: Character) -> None:
        triggers.add(
            obj, self.name or stack.awaited_trigger(obj, "action"), context.scene.frame_current
        )


class LISSOM_OT_remove_trigger(CharacterOperator):
    """Remove the active trigger"""

    bl_idname = "lissom.remove_trigger"
    bl_label = "Remove Trigger"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        if reason := super().obstacle(obj):
            return reason
        return (
            ""
            if stack.item_at(triggers.stored(obj), obj.lissom.triggers_index)
            else "Select a trigger."
        )

    def run(self, context: Any, obj: Character) -> None:
        triggers.remove(obj, obj.lissom.triggers_index)


class LISSOM_OT_add_triggers_at_landings(LongOperator):
    """Find where the action lands after a jump, and add a trigger as strong as each fall"""

    bl_idname = "lissom.add_triggers_at_landings"
    bl_label = "Add Triggers at Landings"

    name: _NAME
    air_time: FloatProperty(
        name="Least Air Time",
        description="Ignore shorter flights, such as the steps of a run",
        default=landings.LEAST_AIR_TIME,
        min=0.0,
        soft_max=1.0,
        subtype="TIME_ABSOLUTE",
        unit="TIME_ABSOLUTE",
    )

    def work(self, context: Any, obj: Character) -> Work[None]:
        name = self.name or stack.awaited_trigger(obj, "land", tier=Tier.EFFECT)
        count = yield from landings.add_triggers(obj, context.scene, name, self.air_time)
        if count:
            self.report({"INFO"}, f"Found {count} landing{'s' * (count > 1)}")
        else:
            self.report({"WARNING"}, f"No flight in the scene's range lasts {self.air_time:.2f} s")


class LISSOM_OT_add_parameter(ArmatureOperator):
    """Add a keyable number that layers can read"""

    bl_idname = "lissom.add_parameter"
    bl_label = "Add Parameter"

    name: StringProperty(name="Name", description="Name the parameter", default="amount")

    def run(self, context: Any, obj: Character) -> None:
        stack.add_parameter(obj, self.name or "amount", 1.0)


class LISSOM_OT_remove_parameter(CharacterOperator):
    """Remove the active parameter and its keys"""

    bl_idname = "lissom.remove_parameter"
    bl_label = "Remove Parameter"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        if reason := super().obstacle(obj):
            return reason
        return (
            ""
            if stack.item_at(obj.lissom.parameters, obj.lissom.parameters_index)
            else "Select a parameter."
        )

    def run(self, context: Any, obj: Character) -> None:
        stack.remove(obj, "parameters", obj.lissom.parameters_index)


CLASSES = (
    LISSOM_OT_add_trigger,
    LISSOM_OT_remove_trigger,
    LISSOM_OT_add_triggers_at_landings,
    LISSOM_OT_add_parameter,
    LISSOM_OT_remove_parameter,
)
