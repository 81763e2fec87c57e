"""Operators for a Strafe layer."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty

from ..addon import text
from ..addon.blender import (
    characters,
    directions,
    strafe_sets,
)
from ..addon.blender.characters import Character
from ..addon.errors import LissomError, listed
from ..addon.work import Work
from .base import DialogOperator, LayerOperator, active_layer, lacks_layer

_SOURCES = ("forward", "back", "left", "right")


class StrafeDialog(DialogOperator):
    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return lacks_layer(obj, "strafe")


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
            obj, active_layer(obj).strafe, chosen, fills_empty_sets=self.empty_sets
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
        angles = text.numbers(self.angles, "an angle; list degrees, such as 0, 45, -90")
        actions = yield from directions.bake(
            obj, active_layer(obj).id, angles, self._speed(obj), root_motion=self.root_motion
        )
        self.report({"INFO"}, f"Baked {listed((action.name for action in actions), 3)}")

    def _speed(self, obj: Character) -> float:
        parameter = obj.lissom.parameters.get(active_layer(obj).strafe.travel.speed)
        return self.speed or abs(getattr(parameter, "value", 0.0))


class LISSOM_OT_add_move_layers(LayerOperator):
    """Add the four Move Start presets and Move Stop, which this layer fires as it goes"""

    bl_idname = "lissom.add_move_layers"
    bl_label = "Add Starts and Stop"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return lacks_layer(obj, "strafe")

    def run(self, context: Any, obj: Character) -> None:
        own, stored = active_layer(obj).name, obj.lissom.layers
        stored[own].strafe.fires = True
        strafe_sets.add_move_layers(obj)
        obj.lissom.layers_index = stored.find(own)


CLASSES = (LISSOM_OT_generate_six, LISSOM_OT_bake_directions, LISSOM_OT_add_move_layers)
