"""The Layers panel: the stack, and the settings of its active layer."""

from typing import Any

from bpy.types import UILayout

from ..addon.blender import bake, characters, live, problems, stack
from ..addon.blender.characters import Character
from ..addon.layers import KINDS
from . import kinds, widgets
from .base import ArmaturePanel, RowList


class LISSOM_UL_layers(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        is_sound = item.kind and not problems.of_layer(item.id_data, item)
        name = layout.row()
        is_shared = item.kind and KINDS[item.kind].is_shared
        is_passed_over = not is_shared and any(layer.solo for layer in data.layers)
        name.active = item.solo or not (item.mute or is_passed_over)
        name.prop(
            item,
            "name",
            text="",
            emboss=False,
            icon=kinds.PANELS[item.kind].ICON if is_sound else "ERROR",
        )
        switches = layout.row(align=True)
        switches.prop(
            item, "solo", text="", emboss=False, icon="SOLO_ON" if item.solo else "SOLO_OFF"
        )
        switches.prop(
            item, "mute", text="", emboss=False, icon="HIDE_ON" if item.mute else "HIDE_OFF"
        )


class LISSOM_UL_mask_bones(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        row = layout.row(align=True)
        widgets.bone(row, item, "bone", "")
        row.prop(item, "children", text="", icon="CON_CHILDOF")


class LISSOM_PT_layers(ArmaturePanel):
    bl_label = "Layers"

    def draw_for(self, layout: UILayout, obj: Character) -> None:
        layout.operator("wm.call_menu", text="Add Layer", icon="ADD").name = "LISSOM_MT_add"
        if not characters.is_character(obj) or not obj.lissom.layers:
            return
        if bake.shows_bake(obj):
            widgets.paragraph(layout, "A bake is playing. Return to Source to see changes.")
        _list(layout, obj)
        layer = stack.active(obj)
        if layer is None or not layer.kind:
            return
        widgets.warnings(layout, problems.of_layer(obj, layer))
        player = live.status(obj).nested.get(layer.name)
        if player:
            widgets.paragraph(layout, f"It plays where a state of '{player}' calls for it.")
        else:
            weight = layout.column()
            weight.use_property_decorate = True
            weight.prop(layer, "weight")
        panel = kinds.PANELS[layer.kind]
        panel.draw(layout, layer.settings)
        if not player and (body := widgets.section(layout, "mask", "Mask")):
            _mask(body, layer.mask)
        if body := widgets.section(layout, "advanced", "Advanced"):
            if not player:
                widgets.parameter(body, layer, "weight_parameter", "Weight By")
            panel.draw_advanced(body, layer.settings)


def _list(layout: UILayout, obj: Character) -> None:
    row = layout.row()
    row.template_list(
        "LISSOM_UL_layers", "", obj.lissom, "layers", obj.lissom, "layers_index", rows=3
    )
    buttons = row.column(align=True)
    buttons.operator("lissom.remove_layer", text="", icon="REMOVE")
    buttons.menu("LISSOM_MT_stack", text="", icon="DOWNARROW_HLT")
    buttons.operator("lissom.move_layer", text="", icon="TRIA_UP").direction = "UP"
    buttons.operator("lissom.move_layer", text="", icon="TRIA_DOWN").direction = "DOWN"


def _mask(layout: UILayout, mask: Any) -> None:
    layout.prop(mask, "region")
    if mask.region == "PARTS":
        widgets.parts(layout, mask, "parts")
    elif mask.region == "BONES":
        widgets.editable_list(layout, "LISSOM_UL_mask_bones", mask, "bones", rows=2)
        layout.operator("lissom.mask_selected_bones", icon="RESTRICT_SELECT_OFF")
    if mask.region != "WHOLE_BODY":
        widgets.properties(layout, mask, "soft_edge", "invert")


CLASSES = (LISSOM_UL_layers, LISSOM_UL_mask_bones, LISSOM_PT_layers)
