"""Finds the objects that Lissom works on."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import bpy
from bpy.types import Action, Scene

from ..errors import LissomError
from . import versions
from .properties.character import VERSION

Character: TypeAlias = Any  # an armature Object with `lissom`, which the type stubs cannot know
DOUBLE_MARK = "lissom_double"  # on the objects that show a key pose while it is edited


def is_character(obj: Any) -> bool:
    return obj.type == "ARMATURE" and versions.has_lissom_data(obj) and obj.lissom.version > 0


def among(objects: Iterable[Any]) -> list[Character]:
    return [obj for obj in objects if is_character(obj)]


def armature_in(context: Any) -> Character | None:
    """The active armature, or the one that the active object belongs to or poses for."""
    obj = context.view_layer.objects.active if context.view_layer else None
    while obj and obj.type != "ARMATURE":
        obj = obj.find_armature() or obj.parent
    if obj and DOUBLE_MARK in obj:
        return next((other for other in among(bpy.data.objects) if other.lissom.double == obj), obj)
    return obj


def obstacle(obj: Character) -> str:
    """Why Lissom cannot work on an armature now, or an empty string."""
    if obj.type != "ARMATURE":
        return f"'{obj.name}' is not an armature."
    if obj.library or (obj.override_library and obj.override_library.is_system_override):
        return f"'{obj.name}' is linked; make an editable library override of it."
    if obj.mode == "EDIT":
        return "Leave Edit Mode first."
    if not obj.data.bones:
        return f"'{obj.name}' has no bones."
    if is_character(obj) and obj.lissom.version > VERSION:
        return f"'{obj.name}' was saved by a newer Lissom; update the add-on."
    return ""


def require_usable(obj: Character) -> None:
    if reason := obstacle(obj):
        raise LissomError(reason)


def is_baked(action: Any) -> bool:
    return action is not None and versions.has_lissom_data(action) and action.lissom.is_baked


def is_played(action: Any) -> bool:
    return action is not None and versions.has_lissom_data(action) and action.lissom.is_played


def clip_name(action: Any) -> str:
    """One that a change of the rig has made goes by the name of its original, until renamed."""
    former = action.lissom.clip_name if versions.has_lissom_data(action) else ""
    return former if former and action.name.startswith(former[:50]) else action.name


def shows_layers(obj: Any) -> bool:
    return is_character(obj) and obj.lissom.live and len(obj.lissom.layers) > 0


def active_action(obj: Character) -> Any:
    return obj.animation_data.action if obj.animation_data else None


def actions_in_use(obj: Character) -> set[Action]:
    """The active action and those in the NLA, muted or not."""
    tracks = obj.animation_data.nla_tracks if obj.animation_data else ()
    return {active_action(obj), *(strip.action for track in tracks for strip in track.strips)} - {
        None
    }


def scene_of(obj: Character) -> Scene:
    scene: Any = bpy.context.scene
    scenes = obj.users_scene
    return scene if scene in scenes or not scenes else scenes[0]


def fps_of(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def activate(obj: Any, mode: Any) -> None:
    view_layer: Any = bpy.context.view_layer
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    view_layer.update()
    for other in view_layer.objects:
        other.select_set(other == obj)
    view_layer.objects.active = obj
    if mode != "OBJECT":
        bpy.ops.object.mode_set(mode=mode)
