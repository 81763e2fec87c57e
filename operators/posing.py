"""Saves and applies pose assets."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty

from ..addon.blender import characters, pose_library
from ..addon.blender.characters import Character
from ..addon.blender.pose_library import Way
from ..addon.blender.properties.generated import enum_items
from ..addon.errors import LissomError
from ..addon.motion.masks import Part
from .base import ArmatureOperator


def _assets(_operator: Any, _context: Any, _typed: str) -> list[str]:
    """Assets first, and then any other action."""
    actions = sorted(bpy.data.actions, key=lambda action: action.asset_data is None)
    return [action.name for action in actions if not action.name.startswith(".")]


def _armatures(_operator: Any, context: Any, _typed: str) -> list[str]:
    return [obj.name for obj in context.scene.objects if obj.type == "ARMATURE"]


class LISSOM_OT_save_pose(ArmatureOperator):
    """Keep the character's pose, without its layers, as a pose asset"""

    bl_idname = "lissom.save_pose"
    bl_label = "Save Pose"

    name: StringProperty(name="Name", description="Name the asset", default="Pose")

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any, obj: Character) -> None:
        action = pose_library.save(obj, self.name.strip() or "Pose")
        self.report({"INFO"}, f"Saved the pose asset '{action.name}'")


class LISSOM_OT_apply_pose(ArmatureOperator):
    """Put a pose on the character: whole or in part, mirrored, or from another character"""

    bl_idname = "lissom.apply_pose"
    bl_label = "Apply Pose"

    pose: StringProperty(
        name="Pose", description="Apply this pose asset, or an action's first frame", search=_assets
    )
    library: StringProperty(
        name="Library", description="Take the pose from this file", options={"HIDDEN", "SKIP_SAVE"}
    )
    owner: StringProperty(
        name="Made For",
        description="Retarget the pose from this armature, if it was made for another",
        search=_armatures,
    )
    parts: EnumProperty(
        name="Parts",
        description="Pose only these parts. With none, the whole body",
        items=enum_items(Part, flags=True),
        options={"ENUM_FLAG"},
    )
    mirror: BoolProperty(name="Mirror", description="Swap left and right")
    blend: FloatProperty(
        name="Blend",
        description="Go this share of the way to the pose",
        default=1.0,
        min=0.0,
        max=1.0,
        subtype="FACTOR",
    )
    anchor: StringProperty(
        name="Hold Still", description="Keep this bone where it is, and move the body instead"
    )
    upright: BoolProperty(
        name="Stay Upright", description="Keep the bone's place and heading, but let it tilt"
    )

    def invoke(self, context: Any, event: Any) -> Any:
        if (asset := getattr(context, "asset", None)) and asset.id_type == "ACTION":
            self.pose, self.library = asset.name, "" if asset.local_id else asset.full_library_path
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        for name in ("pose", "owner", "mirror", "blend"):
            layout.prop(self, name)
        if obj := characters.armature_in(context):
            layout.prop_search(self, "anchor", obj.data, "bones")
        row = layout.row()
        row.active = bool(self.anchor)
        row.prop(self, "upright")
        layout.column().prop(self, "parts")

    def run(self, context: Any, obj: Character) -> None:
        action, owner = bpy.data.actions.get(self.pose), bpy.data.objects.get(self.owner)
        if action is None and not self.library:
            raise LissomError(f"There is no pose '{self.pose}'." if self.pose else "Choose a pose.")
        if self.owner and owner is None:
            raise LissomError(f"There is no armature '{self.owner}'.")
        parts = {Part[name] for name in self.parts}
        way = Way(parts, self.mirror, self.blend, self.anchor, self.upright, owner)
        lent = pose_library.from_library(Path(self.library), self.pose)
        found: Any
        with lent if self.library else nullcontext(action) as found:
            self.warn(pose_library.apply(obj, found, way))


CLASSES = (LISSOM_OT_save_pose, LISSOM_OT_apply_pose)
