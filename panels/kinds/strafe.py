"""The settings of a Strafe layer."""

from typing import Any

from bpy.types import UILayout

from ...addon.blender import charts, stack
from ...addon.motion.blending.trees import Diagonal
from .. import slots, widgets
from ..base import RowList

ICON = "ORIENTATION_VIEW"


class LISSOM_UL_diagonals(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        icon = "ACTION" if item.action else "ERROR"
        layout.label(
            text=Diagonal[item.role].value, icon="GREASEPENCIL" if item.corrected else icon
        )


def draw(layout: UILayout, settings: Any) -> None:
    obj, travel = settings.id_data, settings.travel
    readout = charts.readout(obj, stack.active(obj))
    row = layout.row(align=True)
    row.operator("lissom.generate_six", text="Generate Six...")
    row.operator("lissom.auto_fill")
    widgets.travel(layout, travel)
    widgets.landmark(layout, settings, "aim")
    is_led = bool(readout and readout.is_led)
    if not is_led:
        widgets.parameter_value(layout, settings, "direction", "Direction")
    if not is_led or getattr(travel.path, "type", "") == "CURVE":
        widgets.parameter_value(layout, travel, "speed", "Speed")
    elif not travel.path:
        widgets.paragraph(layout, "It follows the keyed travel. Choose On the Root to steer it.")
    if not settings.aim:
        widgets.parameter_value(layout, settings.vertical, "parameter", "Pitch")
    layout.prop(settings, "stance")
    if body := widgets.section(layout, "strafe_clips", "Clips"):
        _clips(body, settings)
    if body := widgets.section(layout, "vertical_aim", "Vertical Aim"):
        widgets.properties(body, settings.vertical, "limit", "up", "level", "down")
    column = layout.column(align=True)
    column.operator("lissom.add_move_layers", icon="MODIFIER")
    column.operator("lissom.bake_directions", text="Bake Directions...", icon="ACTION")


def draw_advanced(layout: UILayout, settings: Any) -> None:
    widgets.parameter(layout, settings, "direction", "Direction By")
    widgets.parameter(layout, settings.travel, "speed", "Speed By")
    widgets.parameter(layout, settings.vertical, "parameter", "Pitch By")
    widgets.properties(
        layout, settings, "overlap", "fade", "inertia", "turn_rate", "gap", "fires", "loop"
    )


def _clips(layout: UILayout, settings: Any) -> None:
    layout.prop(settings, "idle")
    if own := widgets.editable_list(layout, "LISSOM_UL_names", settings, "sets", rows=2):
        layout.template_list("LISSOM_UL_diagonals", "", own, "slots", own, "slots_index", rows=6)
        if slot := stack.item_at(own.slots, own.slots_index):
            layout.prop(slot, "action", text="")
            slots.analysis(layout, slot)


CLASSES = (LISSOM_UL_diagonals,)
