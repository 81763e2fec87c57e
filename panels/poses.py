"""The Animation Sets panel: what the selected set has of its own, inherits, and lacks."""

from typing import Any

from bpy.types import UILayout

from ..addon.blender import inheritance, live, pose_sets, stack
from ..addon.blender.characters import Character
from ..addon.layers.sets import Repertory
from ..addon.motion.gait.key_poses import KeyPose
from . import widgets
from .base import CharacterPanel, RowList

_MOST_ROWS = 16


class LISSOM_UL_key_poses(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        role, stored = KeyPose[item.role], item.id_data.lissom
        layout.label(text=role.value, icon="ARMATURE_DATA" if item.action else "LINKED")
        if not item.action:
            origin = layout.row()
            origin.active, origin.alignment = False, "RIGHT"
            text = inheritance.repertory(item.id_data).origins.get(role, "Built In")
            origin.label(text=text, translate=False)
        is_edited = bool(item.action) and item.action == stored.edited_pose
        button = layout.operator(
            "lissom.edit_pose", text="", icon="GREASEPENCIL", emboss=is_edited, depress=is_edited
        )
        button.pose = role.name


class LISSOM_UL_set_clips(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        layout.prop(item, "name", text="", emboss=False)
        layout.prop(item, "action", text="")


class LISSOM_PT_sets(CharacterPanel):
    bl_label = "Animation Sets"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: UILayout, obj: Character) -> None:
        own, found = pose_sets.active(obj), inheritance.repertory(obj)
        if own is None:
            widgets.paragraph(layout, "The layers use built-in poses until you have your own.")
            layout.operator("lissom.add_pose_set", icon="ADD")
        else:
            _sets(layout, obj, own)
        if body := widgets.section(layout, "key_poses", "Key Poses", closed=False):
            _poses(body, obj, own, found)
        if body := widgets.section(layout, "set_clips", "Clips", closed=False):
            _clips(body, obj, own, found)
        if own and (body := widgets.section(layout, "one_sided", "Do Not Mirror")):
            widgets.parts(body, own, "one_sided")


def _sets(layout: UILayout, obj: Character, own: Any) -> None:
    stored, row = obj.lissom.poses, layout.row()
    row.template_list("LISSOM_UL_names", "sets", stored, "sets", stored, "sets_index", rows=2)
    buttons = row.column(align=True)
    buttons.operator("lissom.add_pose_set", text="", icon="ADD")
    buttons.operator("lissom.remove_pose_set", text="", icon="REMOVE")
    if len(stored.sets) > 1:
        layout.prop_search(own, "parent", stored, "sets", icon="LINKED")
    layout.prop(own, "lender")


def _poses(layout: UILayout, obj: Character, own: Any, found: Repertory) -> None:
    if own:
        layout.template_list("LISSOM_UL_key_poses", "", own, "slots", own, "slots_index", rows=8)
    if own and (slot := stack.item_at(own.slots, own.slots_index)):
        layout.prop(slot, "action", placeholder=found.actions.get(KeyPose[slot.role], "Built In"))
    column = layout.column(align=True)
    if pose_sets.lacking(obj):
        column.operator("lissom.create_poses", icon="ARMATURE_DATA")
    column.operator("lissom.rip_cycle", text="Rip from Cycle...", icon="ACTION")


def _clips(layout: UILayout, obj: Character, own: Any, found: Repertory) -> None:
    if own:
        widgets.editable_list(layout, "LISSOM_UL_set_clips", own, "clips", rows=3)
    filled = {clip.name for clip in own.clips if clip.action} if own else set()
    missing, inherited = live.status(obj).uncast, [r for r in found.clips if r not in filled]
    column = layout.column(align=True)
    for role in [*missing, *inherited][:_MOST_ROWS]:
        origin, row = found.origins.get(role), column.row()
        row.label(text=role, icon="LINKED" if origin else "ERROR", translate=False)
        row.label(text=origin or "Missing", translate=False)
        row.operator("lissom.fill_role", text="", icon="ADD", emboss=False).role = role
    if (rest := len(missing) + len(inherited) - _MOST_ROWS) > 0:
        column.label(text=f"And {rest:,} more")


CLASSES = (LISSOM_UL_key_poses, LISSOM_UL_set_clips, LISSOM_PT_sets)
