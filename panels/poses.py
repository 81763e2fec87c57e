"""The Key Poses panel: the character's sets, and the poses of the selected one."""

from typing import Any

from bpy.types import UILayout

from ..addon.blender import inheritance, pose_sets, stack
from ..addon.blender.characters import Character
from ..addon.motion.gait.key_poses import KeyPose
from . import widgets
from .base import CharacterPanel, RowList


class LISSOM_UL_key_poses(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        role, stored = KeyPose[item.role], item.id_data.lissom
        layout.label(text=role.value, icon="ARMATURE_DATA" if item.action else "LINKED")
        is_edited = bool(item.action) and item.action == stored.edited_pose
        button = layout.operator(
            "lissom.edit_pose", text="", icon="GREASEPENCIL", emboss=is_edited, depress=is_edited
        )
        button.pose = role.name


class LISSOM_PT_key_poses(CharacterPanel):
    bl_label = "Key Poses"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: UILayout, obj: Character) -> None:
        own = pose_sets.active(obj)
        if own is None:
            widgets.paragraph(layout, "The layers use built-in poses until you have your own.")
        else:
            _sets(layout, obj, own)
            _poses(layout, obj, own)
        column = layout.column(align=True)
        if pose_sets.lacking(obj):
            column.operator("lissom.create_poses", icon="ARMATURE_DATA")
        column.operator("lissom.rip_cycle", text="Rip from Cycle...", icon="ACTION")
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


def _poses(layout: UILayout, obj: Character, own: Any) -> None:
    layout.template_list("LISSOM_UL_key_poses", "", own, "slots", own, "slots_index", rows=8)
    if slot := stack.item_at(own.slots, own.slots_index):
        inherited = inheritance.repertory(obj).actions.get(KeyPose[slot.role], "Built In")
        layout.prop(slot, "action", placeholder=inherited)


CLASSES = (LISSOM_UL_key_poses, LISSOM_PT_key_poses)
