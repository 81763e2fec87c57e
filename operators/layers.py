"""Operators on the stack."""

from typing import Any

from bpy.props import EnumProperty
from bpy.types import Context

from ..addon.blender import adding, characters, stack, versions
from ..addon.blender.characters import Character
from ..addon.blender.properties.layer import KIND_ITEMS
from ..addon.layers import KINDS
from ..addon.layers.clip import ClipLayer
from ..addon.layers.layer import Layer
from .base import ArmatureOperator, LayerOperator

DIRECTIONS = [("UP", "Up", ""), ("DOWN", "Down", "")]


class LISSOM_OT_add_layer(ArmatureOperator):
    """Add a layer with its default settings"""

    bl_idname = "lissom.add_layer"
    bl_label = "Add Layer"

    kind: EnumProperty(
        name="Kind", description="Add a layer of this kind", items=KIND_ITEMS, default="modifier"
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return KINDS[properties.kind].description

    def run(self, context: Any, obj: Character) -> None:
        adding.add(obj, [Layer(KINDS[self.kind]())], {}, context.scene.frame_current)


class LISSOM_OT_loop_action(ArmatureOperator):
    """Repeat the active action over the whole scene with a Clip layer. The action is not changed"""

    bl_idname = "lissom.loop_action"
    bl_label = "Loop Action"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return "" if characters.active_action(obj) else "The character has no action."

    def run(self, context: Context, obj: Character) -> None:
        stack.add_first(obj, Layer(ClipLayer(root_motion=True, own_action=True), name="Loop"))


class LISSOM_OT_remove_layer(LayerOperator):
    """Remove the active layer, and the keys on its weight"""

    bl_idname = "lissom.remove_layer"
    bl_label = "Remove Layer"

    def run(self, context: Context, obj: Character) -> None:
        stack.remove(obj, "layers", obj.lissom.layers_index)


class LISSOM_OT_duplicate_layer(LayerOperator):
    """Copy the active layer, with the keys on its weight"""

    bl_idname = "lissom.duplicate_layer"
    bl_label = "Duplicate Layer"

    def run(self, context: Context, obj: Character) -> None:
        stack.duplicate(obj, obj.lissom.layers_index)


class LISSOM_OT_move_layer(LayerOperator):
    """Move the active layer. Layers run from the top of the list down, like modifiers"""

    bl_idname = "lissom.move_layer"
    bl_label = "Move Layer"

    direction: EnumProperty(name="Direction", description="Move it this way", items=DIRECTIONS)

    def run(self, context: Context, obj: Character) -> None:
        old = obj.lissom.layers_index
        new = old + (-1 if self.direction == "UP" else 1)
        if 0 <= new < len(obj.lissom.layers):
            stack.move(obj, "layers", old, new)


class LISSOM_OT_mask_selected_bones(LayerOperator):
    """Limit the active layer to the bones that are selected in Pose Mode"""

    bl_idname = "lissom.mask_selected_bones"
    bl_label = "Use Selected Bones"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return super().obstacle(obj) or (
            "" if versions.selected_bones(obj) else "Select bones in Pose Mode."
        )

    def run(self, context: Context, obj: Character) -> None:
        stack.mask_bones(obj, versions.selected_bones(obj))


CLASSES = (
    LISSOM_OT_add_layer,
    LISSOM_OT_loop_action,
    LISSOM_OT_remove_layer,
    LISSOM_OT_duplicate_layer,
    LISSOM_OT_move_layer,
    LISSOM_OT_mask_selected_bones,
)
