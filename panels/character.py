"""The Character panel: markup, and how to correct it."""

from typing import Any

from bpy.types import UILayout

from ..addon.blender import characters
from ..addon.blender.characters import Character
from ..addon.motion.body import chain_label
from ..addon.motion.markup import Role, Side
from . import widgets
from .base import ArmaturePanel, RowList

_LIMB_LABELS = {
    "LEG": {"first": "Thigh", "middle": "Shin", "end": "Foot", "last": "Toe"},
    "ARM": {"first": "Upper Arm", "middle": "Forearm", "end": "Hand", "last": "Last"},
}


class LISSOM_UL_chains(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        label = (
            item.first
            if item.role == "OTHER" and item.first
            else chain_label(Role[item.role], Side[item.side])
        )
        layout.alert = bool(item.doubt)
        layout.label(text=label, icon="QUESTION" if item.doubt else "BONE_DATA")


class LISSOM_PT_character(ArmaturePanel):
    bl_label = "Character"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header_preset(self, context: Any) -> None:
        obj, layout = characters.armature_in(context), self.layout
        if layout and obj and characters.is_character(obj):
            markup = obj.lissom.markup
            if markup.doubt or any(chain.doubt for chain in markup.chains):
                layout.label(text="Check ", icon="QUESTION")

    def draw_for(self, layout: UILayout, obj: Character) -> None:
        layout.operator("lissom.set_up_character", icon="ARMATURE_DATA")
        if not characters.is_character(obj):
            return
        markup = obj.lissom.markup
        _bones(layout, markup, {"hips": "Hips", "root": "Root"})
        widgets.properties(layout, markup, "forward", "up", "size", "girth", "sunk")
        _doubt(layout, markup, "AXES")
        if chain := widgets.editable_list(layout, "LISSOM_UL_chains", markup, "chains", rows=5):
            _doubt(layout, chain, "CHAIN")
            widgets.properties(layout, chain, "role", "side")
            _bones(layout, chain, _LIMB_LABELS.get(chain.role, {"first": "First", "last": "Last"}))
        layout.separator()
        layout.operator("lissom.remove_all", icon="TRASH")


def _bones(layout: UILayout, group: Any, labels: dict[str, str]) -> None:
    column = layout.column()
    for name, label in labels.items():
        row = column.row(align=True)
        widgets.bone(row, group, name, label)
        row.operator("lissom.pick_bone", text="", icon="EYEDROPPER").field = name


def _doubt(layout: UILayout, group: Any, subject: str) -> None:
    if group.doubt:
        box = layout.box()
        widgets.paragraph(box, group.doubt, "QUESTION")
        box.operator("lissom.confirm_markup", icon="CHECKMARK").subject = subject


CLASSES = (LISSOM_UL_chains, LISSOM_PT_character)
