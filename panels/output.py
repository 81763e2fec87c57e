"""The Bake & Export panel, with the list of clips and the rules that they must meet."""

from typing import Any

from bpy.types import UILayout

from ..addon.blender.characters import Character
from ..addon.blender.game import verifying
from ..addon.layers.delivery import Goal
from . import widgets
from .base import CharacterPanel, RowList


class LISSOM_UL_clips(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        layout.prop(item, "name", text="", emboss=False, icon="ACTION")
        layout.prop(item, "enabled", text="")


class LISSOM_UL_held(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        row = layout.row(align=True)
        widgets.parameter(row, item, "parameter", "")
        row.prop(item, "value", text="")


class LISSOM_UL_metrics(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        layout.label(text=f"{item.clips}: {Goal[item.goal].value}", translate=False)


class LISSOM_PT_output(CharacterPanel):
    bl_label = "Bake & Export"

    def draw_for(self, layout: UILayout, obj: Character) -> None:
        row = layout.row()
        row.scale_y = 1.3
        row.operator("lissom.bake", icon="ACTION")
        row.operator("lissom.export", text="Export...", icon="EXPORT")


class LISSOM_PT_game(CharacterPanel):
    bl_label = "For a Game"
    bl_parent_id = "LISSOM_PT_output"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: UILayout, obj: Character) -> None:
        plan = obj.lissom.export
        layout.prop(plan, "engine")
        if clip := widgets.editable_list(
            layout, "LISSOM_UL_clips", plan, "clips", rows=3, can_copy=True
        ):
            _clip(layout, clip)
        else:
            taken = "the active clip" if obj.lissom.layers else "every action"
            widgets.paragraph(layout, f"With no list, {taken} is exported.")
        layout.operator("lissom.list_clips", icon="ADD")
        if body := widgets.section(layout, "export_files", "Files"):
            widgets.properties(body, plan, "format", "template", "tolerance", "separate")
        row = layout.row(align=True)
        row.operator("lissom.export_clips", text="Export Clips...")
        row.operator("lissom.verify_export", text="Verify...")
        for verdict in verifying.latest.get(obj.session_uid, ()):
            box = layout.box()
            widgets.paragraph(box, str(verdict), "CHECKMARK" if verdict.is_sound else "ERROR")
            widgets.frame_button(box, verdict.frame, verdict.action)


class LISSOM_PT_rules(CharacterPanel):
    bl_label = "Rules"
    bl_parent_id = "LISSOM_PT_output"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: UILayout, obj: Character) -> None:
        rules = obj.lissom.rules
        widgets.properties(layout, rules, "slide", "sinking", "seam", "pop", align=True)
        widgets.properties(layout, rules, "pattern", "casing")
        layout.label(text="Team Metrics")
        if metric := widgets.editable_list(layout, "LISSOM_UL_metrics", rules, "metrics", rows=2):
            widgets.properties(layout, metric, "clips", "goal", "frame")
        row = layout.row(align=True)
        row.operator("lissom.save_rules", text="Save...")
        row.operator("lissom.load_rules", text="Load...")
        layout.operator("lissom.check", icon="VIEWZOOM")


def _clip(layout: UILayout, clip: Any) -> None:
    layout.prop(clip, "action", placeholder="The Active One")
    widgets.properties(layout, clip, "loops", "travel", "has_range")
    if clip.has_range:
        widgets.properties(layout, clip, "first", "last", align=True)
    if body := widgets.section(layout, "held", "Parameters"):
        widgets.editable_list(body, "LISSOM_UL_held", clip, "held", rows=2)


CLASSES = (
    LISSOM_UL_clips,
    LISSOM_UL_held,
    LISSOM_UL_metrics,
    LISSOM_PT_output,
    LISSOM_PT_game,
    LISSOM_PT_rules,
)
