"""Operators on the clips of a Blend Space, and those that a Strafe shares with it."""

from typing import Any

from ..addon.blender import (
    blend_samples,
    pose_editing,
    repertoire,
    stack,
    strafe_sets,
)
from ..addon.blender.characters import Character
from ..addon.work import Work
from .base import LayerOperator, LongOperator, active_layer, lacks_layer


def _slot(obj: Character) -> Any:
    layer = active_layer(obj)
    if layer.kind == "blend_space":
        return stack.item_at(layer.settings.samples, layer.settings.samples_index)
    own = stack.item_at(layer.settings.sets, layer.settings.sets_index)
    return own and stack.item_at(own.slots, own.slots_index)


class LISSOM_OT_auto_fill(LongOperator):
    """Assign the character's clips by where they head, how fast, and which foot crosses"""

    bl_idname = "lissom.auto_fill"
    bl_label = "Auto-Fill"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        if reason := lacks_layer(obj, "strafe", "blend_space"):
            return reason
        is_round = getattr(active_layer(obj).settings, "layout", "POLAR") == "POLAR"
        return "" if is_round else "It needs the Directions layout."

    def work(self, context: Any, obj: Character) -> Work[None]:
        layer = active_layer(obj)
        filler = strafe_sets if layer.kind == "strafe" else blend_samples
        count = yield from filler.auto_fill(obj, layer.settings)
        self.report({"INFO"}, f"Assigned {count} clips")


class LISSOM_OT_generate_samples(LongOperator):
    """Write an action for each empty sample, for you to refine: a derived pose, or a direction"""

    bl_idname = "lissom.generate_samples"
    bl_label = "Generate Samples"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        if reason := lacks_layer(obj, "blend_space"):
            return reason
        is_full = all(sample.action for sample in active_layer(obj).settings.samples)
        return "No sample is empty." if is_full else ""

    def work(self, context: Any, obj: Character) -> Work[None]:
        actions = yield from blend_samples.generate(obj, active_layer(obj).settings)
        self.report({"INFO"}, f"Generated {len(actions)} actions")


class LISSOM_OT_edit_sample(LayerOperator):
    """Show this sample's pose on a double beside the character. Pose it, and the blend follows"""

    bl_idname = "lissom.edit_sample"
    bl_label = "Edit Pose"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return lacks_layer(obj, "blend_space") or ("" if _slot(obj) else "Add a sample first.")

    def run(self, context: Any, obj: Character) -> None:
        pose_editing.sync(obj)
        pose_editing.start(obj, blend_samples.make_own(obj, active_layer(obj).settings, _slot(obj)))


class LISSOM_OT_correct_clip(LongOperator):
    """Set the selected clip's heading, speed and contacts yourself, starting from the analysis"""

    bl_idname = "lissom.correct_clip"
    bl_label = "Correct Analysis"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        reason = lacks_layer(obj, "strafe", "blend_space")
        return reason or ("" if getattr(_slot(obj), "action", None) else "Choose an action first.")

    def work(self, context: Any, obj: Character) -> Work[None]:
        yield from repertoire.begin_correction(obj, _slot(obj))


CLASSES = (
    LISSOM_OT_auto_fill,
    LISSOM_OT_generate_samples,
    LISSOM_OT_edit_sample,
    LISSOM_OT_correct_clip,
)
