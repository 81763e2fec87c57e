"""The tools for the active action."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Action

from ..addon import text
from ..addon.blender import clip_tools
from ..addon.blender.characters import Character
from ..addon.blender.properties.generated import enum_items
from ..addon.layers.retarget import Retarget
from ..addon.layers.retarget.settings import Looping
from ..addon.motion.retarget.rooting import Root
from ..addon.work import Work
from .base import LongOperator


class _ClipTool(LongOperator):
    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return clip_tools.obstacle(obj)

    def make(self, obj: Character) -> Work[Action]:
        raise NotImplementedError

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def execute(self, context: Any) -> Any:
        is_redo = self.options.is_repeat or not self.options.is_invoke
        return super().execute(context) if is_redo else self.start(context)

    def work(self, context: Any, obj: Character) -> Work[None]:
        action = yield from self.make(obj)
        first, last = action.frame_range
        self.report({"INFO"}, f"Wrote '{action.name}', from frame {first:g} to {last:g}")


class LISSOM_OT_resample_clip(_ClipTool):
    """Write the action again at the scene's frame rate, so that it plays at its true speed"""

    bl_idname = "lissom.resample_clip"
    bl_label = "Resample"

    rate: FloatProperty(
        name="Clip's Rate",
        description="Read the action's frames at this many a second",
        default=120,
        min=1,
        max=1000,
    )

    def make(self, obj: Character) -> Work[Action]:
        return clip_tools.resample(obj, self.rate)


class LISSOM_OT_mirror_clip(_ClipTool):
    """Write the action again with left and right swapped"""

    bl_idname = "lissom.mirror_clip"
    bl_label = "Mirror"

    def invoke(self, context: Any, event: Any) -> Any:
        return self.start(context)

    def make(self, obj: Character) -> Work[Action]:
        return clip_tools.rework(obj, "Mirrored", Retarget(planting=0.0, mirror=True))


class LISSOM_OT_loop_clip(_ClipTool):
    """Write the action again so that it ends as it starts, in pose and in speed"""

    bl_idname = "lissom.loop_clip"
    bl_label = "Make Loop"

    part: EnumProperty(
        name="Loop",
        description="Take the whole clip, or the stretch of it that repeats best",
        items=enum_items([Looping.WHOLE, Looping.CYCLE]),
    )
    root: EnumProperty(
        name="Root Motion", description="Choose what becomes of the travel", items=enum_items(Root)
    )
    plant: BoolProperty(
        name="Plant Feet", description="Keep the feet from sliding as the loop closes", default=True
    )

    def make(self, obj: Character) -> Work[Action]:
        settings = Retarget(
            planting=float(self.plant), root=Root[self.root], loop=Looping[self.part]
        )
        return clip_tools.rework(obj, "Loop", settings)


class LISSOM_OT_reroot_clip(_ClipTool):
    """Write the action again in place, or with a smooth root under the hips"""

    bl_idname = "lissom.reroot_clip"
    bl_label = "Root Motion"

    root: EnumProperty(
        name="Root Motion",
        description="Choose what becomes of the travel",
        items=enum_items([Root.REMOVE, Root.DERIVE]),
    )

    def make(self, obj: Character) -> Work[Action]:
        ending = "In Place" if self.root == "REMOVE" else "Root Motion"
        return clip_tools.rework(obj, ending, Retarget(planting=0.0, root=Root[self.root]))


class LISSOM_OT_reduce_keys(_ClipTool):
    """Write the action again with as few keys as keep every bone near its place"""

    bl_idname = "lissom.reduce_keys"
    bl_label = "Reduce Keys"

    tolerance: FloatProperty(
        name="Tolerance in cm",
        description="Let no bone stray further than this many centimetres",
        default=0.5,
        min=0.001,
        max=1000,
        soft_max=5,
    )

    def make(self, obj: Character) -> Work[Action]:
        return clip_tools.reduce(obj, self.tolerance)


class LISSOM_OT_rip_poses(_ClipTool):
    """Write the action's key poses as a sparse action, to animate on from"""

    bl_idname = "lissom.rip_poses"
    bl_label = "Rip Poses"

    frames: StringProperty(
        name="Frames", description="Take these frames, such as 1, 12, 30. With none, they are found"
    )
    count: IntProperty(
        name="Poses to Find",
        description="Find this many key poses, if no frames are listed",
        default=8,
        min=2,
        max=clip_tools.MOST_POSES,
    )
    stepped: BoolProperty(name="Stepped", description="Hold each pose until the next")

    def make(self, obj: Character) -> Work[Action]:
        chosen = text.numbers(self.frames, "a frame; list them like 1, 12, 30")
        return clip_tools.rip_poses(obj, chosen, self.count, stepped=self.stepped)


CLASSES = (
    LISSOM_OT_resample_clip,
    LISSOM_OT_mirror_clip,
    LISSOM_OT_loop_clip,
    LISSOM_OT_reroot_clip,
    LISSOM_OT_reduce_keys,
    LISSOM_OT_rip_poses,
)
