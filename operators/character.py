"""Operators of the Character panel."""

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Operator

from ..addon.api.setup import add_demo_character
from ..addon.blender import bake, characters, markup, removal, stack
from ..addon.blender.characters import Character
from ..addon.blender.files import opening
from ..addon.blender.properties.markup import CHAIN_BONES
from ..addon.errors import LissomError
from .base import ArmatureOperator, CharacterOperator


class LISSOM_OT_add_demo_character(Operator):
    """Add a running mannequin to try Lissom on"""

    bl_idname = "lissom.add_demo_character"
    bl_label = "Add Demo Character"
    bl_options = {"REGISTER", "UNDO"}

    def execute(self, context: Any) -> Any:
        add_demo_character().location = context.scene.cursor.location
        return {"FINISHED"}


class LISSOM_OT_set_up_character(ArmatureOperator):
    """Find the hips, limbs, facing and size of the armature, replacing any earlier corrections"""

    bl_idname = "lissom.set_up_character"
    bl_label = "Set Up Character"

    def run(self, context: Context, obj: Character) -> None:
        markup.set_up(obj)
        chains = obj.lissom.markup.chains
        doubtful = [index for index, chain in enumerate(chains) if chain.doubt]
        obj.lissom.markup.chains_index = doubtful[0] if doubtful else 0
        to_check = f"; check the {len(doubtful)} that are marked" if doubtful else ""
        self.report({"INFO"}, f"Found {len(chains)} chains{to_check}")


class LISSOM_OT_pick_bone(CharacterOperator):
    """Use the bone that is active in Pose Mode"""

    bl_idname = "lissom.pick_bone"
    bl_label = "Use Active Bone"

    field: EnumProperty(
        name="Field",
        items=[(name, name.title(), "") for name in ("hips", "root", *CHAIN_BONES)],
        options={"HIDDEN"},
    )

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        has_bone = obj.mode == "POSE" and obj.data.bones.active
        return super().obstacle(obj) or ("" if has_bone else "Select a bone in Pose Mode.")

    def run(self, context: Context, obj: Character) -> None:
        stored = obj.lissom.markup
        holder = (
            stack.item_at(stored.chains, stored.chains_index)
            if self.field in CHAIN_BONES
            else stored
        )
        if holder is None:
            raise LissomError("Add a chain first.")
        setattr(holder, self.field, markup.joint_name(obj, obj.data.bones.active.name))


class LISSOM_OT_confirm_markup(CharacterOperator):
    """Keep this guess as it is, and stop flagging it"""

    bl_idname = "lissom.confirm_markup"
    bl_label = "Looks Right"

    subject: EnumProperty(
        name="Subject", items=[("CHAIN", "Chain", ""), ("AXES", "Axes", "")], options={"HIDDEN"}
    )

    def run(self, context: Context, obj: Character) -> None:
        stored = obj.lissom.markup
        holder = (
            stored if self.subject == "AXES" else stack.item_at(stored.chains, stored.chains_index)
        )
        if holder:
            holder.doubt = ""


def _search_actions(_operator: Any, context: Any, _text: str) -> list[str]:
    obj = characters.armature_in(context)
    return [action.name for action in opening.clips_of(obj).values()] if obj else []


class LISSOM_OT_choose_action(ArmatureOperator):
    """Play another of the character's actions under the layers"""

    bl_idname = "lissom.choose_action"
    bl_label = "Choose Action"

    action: StringProperty(name="Action", description="Play this action", search=_search_actions)

    def run(self, context: Context, obj: Character) -> None:
        if (action := bpy.data.actions.get(self.action)) is None:
            raise LissomError(f"There is no action '{self.action}'.")
        bake.choose(obj, action)


class LISSOM_OT_remove_all(CharacterOperator):
    """Remove the layers, markup, triggers and preview from the character. Baked actions stay"""

    bl_idname = "lissom.remove_all"
    bl_label = "Remove All"

    def run(self, context: Context, obj: Character) -> None:
        removal.remove_all(obj)


CLASSES = (
    LISSOM_OT_add_demo_character,
    LISSOM_OT_set_up_character,
    LISSOM_OT_pick_bone,
    LISSOM_OT_confirm_markup,
    LISSOM_OT_choose_action,
    LISSOM_OT_remove_all,
)
