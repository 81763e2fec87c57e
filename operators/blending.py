"""Operators for Strafe and Blend Space layers."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty

from ..addon.blender import (
    blend_samples,
    characters,
    charts,
    directions,
    pose_editing,
    repertoire,
    stack,
    strafe_sets,
)
from ..addon.blender.characters import Character
from ..addon.errors import LissomError, listed
from ..addon.work import Work
from .base import LayerOperator, LongOperator

_SOURCES = ("forward", "back", "left", "right")


def _active(obj: Character) -> Any:
    return obj.lissom.layers[obj.lissom.layers_index]


def _lacks(obj: Character, *kinds: str) -> str:
    if characters.is_character(obj) and getattr(stack.active(obj), "kind", "") in kinds:
        return ""
    return f"Select a {' or '.join(kind.replace('_', ' ').title() for kind in kinds)} layer."


def _slot(obj: Character) -> Any:
    layer = _active(obj)
    if layer.kind == "blend_space":
        return stack.item_at(layer.settings.samples, layer.settings.samples_index)
    own = stack.item_at(layer.settings.sets, layer.settings.sets_index)
    return own and stack.item_at(own.slots, own.slots_index)


class StrafeDialog(LongOperator):
    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return _lacks(obj, "strafe")

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self, width=320)

    def execute(self, context: Any) -> Any:
        is_asked = self.options.is_invoke and not self.options.is_repeat
        return self.start(context) if is_asked else super().execute(context)


def _source(name: str) -> Any:
    return StringProperty(
        name=name.title(),
        description=f"Start from this cycle that goes {name}. With all four empty, they are found",
        options={"SKIP_SAVE"},
    )


class LISSOM_OT_generate_six(StrafeDialog):
    """Write the selected set's six clips as actions, from ordinary walks or runs"""

    bl_idname = "lissom.generate_six"
    bl_label = "Generate Six"

    forward: _source("forward")
    back: _source("back")
    left: _source("left")
    right: _source("right")
    empty_sets: BoolProperty(
        name="Fill Empty Sets Too",
        description="Generate every other set that has no clip, from the cycles that are found",
        default=True,
    )

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        layout.label(text="Choose any, or none to have them found", icon="INFO")
        for name in _SOURCES:
            layout.prop_search(self, name, bpy.data, "actions")
        layout.prop(self, "empty_sets")

    def work(self, context: Any, obj: Character) -> Work[None]:
        names = [name for source in _SOURCES if (name := getattr(self, source))]
        if missing := [name for name in names if name not in bpy.data.actions]:
            raise LissomError(f"There is no action '{missing[0]}'.")
        chosen = [bpy.data.actions[name] for name in names]
        actions, used = yield from strafe_sets.generate(
            obj, _active(obj).strafe, chosen, fills_empty_sets=self.empty_sets
        )
        self.report({"INFO"}, f"Generated {len(actions)} clips from {listed(used)}")


class LISSOM_OT_bake_directions(StrafeDialog):
    """Write a seamless loop for each of some directions, as an action of its own"""

    bl_idname = "lissom.bake_directions"
    bl_label = "Bake Directions"

    angles: StringProperty(
        name="Angles",
        description="List the directions, in degrees to the right of the aim",
        default="0, 45, 90, 135, 180, -135, -90, -45",
    )
    speed: FloatProperty(
        name="Speed",
        description="Go this far in a second; at 0, as fast as the layer goes now",
        min=0.0,
        soft_max=10.0,
        options={"SKIP_SAVE"},
    )
    root_motion: BoolProperty(
        name="Root Motion", description="Travel on the root, instead of staying in place"
    )

    def invoke(self, context: Any, event: Any) -> Any:
        self.speed = self._speed(characters.armature_in(context))
        return super().invoke(context, event)

    def work(self, context: Any, obj: Character) -> Work[None]:
        angles = directions.parse_angles(self.angles)
        actions = yield from directions.bake(
            obj, _active(obj).id, angles, self._speed(obj), root_motion=self.root_motion
        )
        self.report({"INFO"}, f"Baked {listed((action.name for action in actions), 3)}")

    def _speed(self, obj: Character) -> float:
        parameter = obj.lissom.parameters.get(_active(obj).strafe.travel.speed)
        return self.speed or abs(getattr(parameter, "value", 0.0))


class LISSOM_OT_auto_fill(LongOperator):
    """Assign the character's clips by where they head, how fast, and which foot crosses"""

    bl_idname = "lissom.auto_fill"
    bl_label = "Auto-Fill"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        if reason := _lacks(obj, "strafe", "blend_space"):
            return reason
        is_round = getattr(_active(obj).settings, "layout", "POLAR") == "POLAR"
        return "" if is_round else "It needs the Directions layout."

    def work(self, context: Any, obj: Character) -> Work[None]:
        layer = _active(obj)
        filler = strafe_sets if layer.kind == "strafe" else blend_samples
        count = yield from filler.auto_fill(obj, layer.settings)
        self.report({"INFO"}, f"Assigned {count} clips")


class LISSOM_OT_generate_samples(LongOperator):
    """Write an action for each empty sample, for you to refine: a derived pose, or a direction"""

    bl_idname = "lissom.generate_samples"
    bl_label = "Generate Samples"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        if reason := _lacks(obj, "blend_space"):
            return reason
        is_full = all(sample.action for sample in _active(obj).settings.samples)
        return "No sample is empty." if is_full else ""

    def work(self, context: Any, obj: Character) -> Work[None]:
        actions = yield from blend_samples.generate(obj, _active(obj).settings)
        self.report({"INFO"}, f"Generated {len(actions)} actions")


class LISSOM_OT_edit_sample(LayerOperator):
    """Show this sample's pose on a double beside the character. Pose it, and the blend follows"""

    bl_idname = "lissom.edit_sample"
    bl_label = "Edit Pose"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return _lacks(obj, "blend_space") or ("" if _slot(obj) else "Add a sample first.")

    def run(self, context: Any, obj: Character) -> None:
        pose_editing.sync(obj)
        pose_editing.start(obj, blend_samples.make_own(obj, _active(obj).settings, _slot(obj)))


class LISSOM_OT_correct_clip(LongOperator):
    """Set the selected clip's heading, speed and contacts yourself, starting from the analysis"""

    bl_idname = "lissom.correct_clip"
    bl_label = "Correct Analysis"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        reason = _lacks(obj, "strafe", "blend_space")
        return reason or ("" if getattr(_slot(obj), "action", None) else "Choose an action first.")

    def work(self, context: Any, obj: Character) -> Work[None]:
        yield from repertoire.begin_correction(obj, _slot(obj))


class LISSOM_OT_add_move_layers(LayerOperator):
    """Add the four Move Start presets and Move Stop, which this layer fires as it goes"""

    bl_idname = "lissom.add_move_layers"
    bl_label = "Add Starts and Stop"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return _lacks(obj, "strafe")

    def run(self, context: Any, obj: Character) -> None:
        own, stored = _active(obj).name, obj.lissom.layers
        stored[own].strafe.fires = True
        strafe_sets.add_move_layers(obj)
        obj.lissom.layers_index = stored.find(own)


class LISSOM_OT_drag_chart(LayerOperator):
    """Drag to set the layer's parameters. One that is keyed gets a key at the current frame"""

    bl_idname = "lissom.drag_chart"
    bl_label = "Drag Chart"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    def invoke(self, context: Any, event: Any) -> Any:
        self._frame, chart = charts.Frame.of(context), charts.active(context)
        if chart is None:
            return {"CANCELLED"}
        region, obj = context.region, characters.armature_in(context)
        start = self._frame.place(
            event.mouse_prev_press_x - region.x, event.mouse_prev_press_y - region.y
        )
        self._drag = charts.Drag(obj, context.scene, chart, start)
        if not self._drag.is_possible:
            return self.refuse(LissomError("This follows the travel, so it has nothing to set."))
        self._drag.move(self._frame.place(event.mouse_region_x, event.mouse_region_y))
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if event.type in ("ESC", "RIGHTMOUSE"):
            self._drag.cancel()
            return {"CANCELLED"}
        if event.type == "MOUSEMOVE":
            self._drag.move(self._frame.place(event.mouse_region_x, event.mouse_region_y))
        elif event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self._drag.finish()
            return {"FINISHED"}
        return {"RUNNING_MODAL"}

    def run(self, context: Any, obj: Character) -> None:
        raise LissomError("Drag in the chart, at the bottom left of the viewport.")


CLASSES = (
    LISSOM_OT_generate_six,
    LISSOM_OT_bake_directions,
    LISSOM_OT_auto_fill,
    LISSOM_OT_generate_samples,
    LISSOM_OT_edit_sample,
    LISSOM_OT_correct_clip,
    LISSOM_OT_add_move_layers,
    LISSOM_OT_drag_chart,
)
