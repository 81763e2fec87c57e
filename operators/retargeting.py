"""Operators of the Retarget layer."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from ..addon.blender import adding, characters, limb_switches, live, retargeting, stack, takes
from ..addon.blender.characters import Character
from ..addon.blender.files import guests
from ..addon.blender.limb_switches import Limbs
from ..addon.blender.properties.generated import enum_items
from ..addon.errors import LissomError
from ..addon.formats import files
from ..addon.layers.layer import Layer
from ..addon.layers.retarget import Retarget
from ..addon.work import Work
from .base import (
    ArmatureOperator,
    FolderOperator,
    LongOperator,
    ReadingOperator,
    active_layer,
    lacks_layer,
)


class LISSOM_OT_retarget_file(ReadingOperator):
    """Import a file's armature, and play its motion on this character at the file's own rate"""

    bl_idname = "lissom.retarget_file"
    bl_label = "Retarget File"

    filepath: StringProperty(name="File", subtype="FILE_PATH", options={"HIDDEN"})
    filter_glob: StringProperty(
        default=";".join(f"*{suffix}" for suffix in files.READABLE), options={"HIDDEN"}
    )

    def run(self, context: Any, obj: Character) -> None:
        source, rate = guests.invite(Path(bpy.path.abspath(self.filepath)), context.scene)
        if lacks_layer(obj, "retarget"):
            adding.add(obj, [Layer(Retarget())], {}, context.scene.frame_current)
        settings = active_layer(obj).retarget
        settings.source, settings.action, settings.rate = source, None, rate


class LISSOM_OT_match_range(ArmatureOperator):
    """Set the scene's range to that of the retargeted clip, or of one lap of its loop"""

    bl_idname = "lissom.match_range"
    bl_label = "Match Scene Range"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return lacks_layer(obj, "retarget")

    def run(self, context: Any, obj: Character) -> None:
        live.refresh(only_pending=True)
        span, scene = live.status(obj).span, context.scene
        if span is None:
            raise LissomError("The layer is not playing; give it a source, and turn Live on.")
        first, last = takes.frames_of(span, characters.fps_of(scene))
        scene.frame_start, scene.frame_end = max(first, 0), max(last, 0)


class LISSOM_OT_switch_limbs(ArmatureOperator):
    """Choose the controls that move the rig's arms and legs, and so receive the motion"""

    bl_idname = "lissom.switch_limbs"
    bl_label = "Switch Limbs"

    limbs: EnumProperty(name="Limbs", description="Use these controls", items=enum_items(Limbs))

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return "" if limb_switches.of(obj) else "The rig has no switches like Rigify's."

    def run(self, context: Any, obj: Character) -> None:
        limb_switches.switch(obj, Limbs[self.limbs])
        live.mark_all_suspect()


class LISSOM_OT_toggle_ik_stretch(ArmatureOperator):
    """Turn the rig's IK stretch off, so that knees and elbows go where they should, or on again"""

    bl_idname = "lissom.toggle_ik_stretch"
    bl_label = "IK Stretch"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return LISSOM_OT_switch_limbs.obstacle(obj)

    def run(self, context: Any, obj: Character) -> None:
        limb_switches.set_stretch(obj, is_on=not limb_switches.stretches(obj))
        live.mark_all_suspect()


class _Batch(LongOperator):
    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return lacks_layer(obj, "retarget")

    def bake(self, obj: Character, folder: Path | None) -> Work[None]:
        actions, warnings = yield from retargeting.bake_all(obj, stack.active(obj), folder)
        self.warn(warnings)
        self.report({"INFO"}, f"Actions written: {len(actions)}. Choose them at the top of the tab")


class LISSOM_OT_retarget_actions(_Batch):
    """Bake each action of the source through the layers, into a new action of its own"""

    bl_idname = "lissom.retarget_actions"
    bl_label = "Retarget All Actions"

    def work(self, context: Any, obj: Character) -> Work[None]:
        return self.bake(obj, None)


class LISSOM_OT_retarget_folder(_Batch, FolderOperator):
    """Bake each clip in a folder of files through the layers, into a new action of its own"""

    bl_idname = "lissom.retarget_folder"
    bl_label = "Retarget Folder"

    directory: StringProperty(name="Folder", subtype="DIR_PATH", options={"HIDDEN"})

    def work(self, context: Any, obj: Character) -> Work[None]:
        yield from self.bake(obj, self.folder(self.directory))


CLASSES = (
    LISSOM_OT_retarget_file,
    LISSOM_OT_match_range,
    LISSOM_OT_switch_limbs,
    LISSOM_OT_toggle_ik_stretch,
    LISSOM_OT_retarget_actions,
    LISSOM_OT_retarget_folder,
)
