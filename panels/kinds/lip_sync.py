"""The settings of a Lip Sync layer."""

from typing import Any

from bpy.types import UILayout

from ...addon.blender import stack
from ...addon.blender.face import lines
from .. import widgets
from ..base import RowList

ICON = "SPEAKER"


class LISSOM_UL_cues(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        layout.label(text=f"{lines.frame_of(data.id_data, data, item):.1f}")
        layout.label(text=item.label, translate=False)
        layout.prop(item, "viseme", text="")


def draw(layout: UILayout, settings: Any) -> None:
    widgets.properties(layout, settings, "trigger", "strength")
    if settings.take:
        widgets.properties(layout, settings, "take", "take_eyes")
        layout.operator("lissom.edit_take", icon="GRAPH")
    else:
        widgets.properties(layout, settings, "stepped", *["blend"] * (not settings.stepped))
        if body := widgets.section(layout, "cues", "Cues", closed=False):
            _cues(body, settings)
    if not settings.sound:
        layout.operator("lissom.add_line_sound", text="Add Sound...", icon="SOUND")


def draw_advanced(layout: UILayout, settings: Any) -> None:
    names = ("coarticulation", "takes_over", "sound", *["take"] * (not settings.take))
    widgets.properties(layout, settings, *names)


def _cues(layout: UILayout, settings: Any) -> None:
    row = layout.row()
    row.template_list("LISSOM_UL_cues", "", settings, "cues", settings, "cues_index", rows=5)
    buttons = row.column(align=True)
    icons: dict[str, Any] = {"ADD": "ADD", "REMOVE": "REMOVE", "FIND": "VIEWZOOM", "JUMP": "TIME"}
    for edit, icon in icons.items():
        buttons.operator("lissom.edit_cue", text="", icon=icon).edit = edit
    if cue := stack.item_at(settings.cues, settings.cues_index):
        row = layout.row(align=True)
        row.prop(cue, "time")
        row.operator("lissom.edit_cue", text="", icon="MARKER_HLT").edit = "MOVE"
        layout.prop(cue, "strength")


CLASSES = (LISSOM_UL_cues,)
