"""The Triggers and Parameters panels."""

from typing import Any

from bpy.types import UILayout

from ..addon.blender import stack, triggers
from ..addon.blender.characters import Character
from . import widgets
from .base import CharacterPanel, RowList


class LISSOM_UL_triggers(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        layout.prop(item, "event", text="", emboss=False, icon="MARKER_HLT")
        layout.prop(item, "frame", text="", emboss=False)


class LISSOM_UL_parameters(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        layout.prop(item, "name", text="", emboss=False)
        layout.prop(item, "value", text="")


class LISSOM_PT_triggers(CharacterPanel):
    bl_label = "Triggers"
    bl_parent_id = "LISSOM_PT_layers"

    def draw_for(self, layout: UILayout, obj: Character) -> None:
        if holder := triggers.holder(obj):
            row = layout.row()
            row.template_list(
                "LISSOM_UL_triggers", "", holder, "triggers", obj.lissom, "triggers_index", rows=2
            )
            buttons = row.column(align=True)
            buttons.operator("lissom.add_trigger", text="", icon="ADD")
            buttons.operator("lissom.remove_trigger", text="", icon="REMOVE")
        else:
            layout.operator("lissom.add_trigger", icon="ADD")
        if trigger := stack.item_at(triggers.stored(obj), obj.lissom.triggers_index):
            widgets.properties(layout, trigger, "strength")
        layout.operator("lissom.add_triggers_at_landings")


class LISSOM_PT_parameters(CharacterPanel):
    bl_label = "Parameters"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: UILayout, obj: Character) -> None:
        stored, row = obj.lissom, layout.row()
        row.template_list(
            "LISSOM_UL_parameters", "", stored, "parameters", stored, "parameters_index", rows=2
        )
        buttons = row.column(align=True)
        buttons.operator("lissom.add_parameter", text="", icon="ADD")
        buttons.operator("lissom.remove_parameter", text="", icon="REMOVE")


CLASSES = (LISSOM_UL_triggers, LISSOM_UL_parameters, LISSOM_PT_triggers, LISSOM_PT_parameters)
