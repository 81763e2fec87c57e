"""Keeps bone translation alive through Blender's FBX importer."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene
from mathutils import Vector

from ..action_writer import Track

_NUDGE = 1e-5  # of the bone's distance from the origin; the importer's own tolerance is 1e-6


def keep_apart(copy: Any, scene: Scene, tracks: Sequence[Track]) -> None:
    """The importer connects a bone that starts where its parent points, and then ignores its
    location keys. Move such bones of the export's own armature a hair off.
    """
    moving = {
        track.group
        for track in tracks
        if track.group
        and track.path.endswith("location")
        and _matters(copy.data.bones[track.group], track)
    }
    if not moving:
        return
    view_layer = scene.view_layers[0]
    view_layer.objects.active = copy
    with bpy.context.temp_override(
        scene=scene, view_layer=view_layer, active_object=copy, object=copy
    ):
        bpy.ops.object.mode_set(mode="EDIT")
        for bone in (copy.data.edit_bones[name] for name in moving):
            turn = 1 + len(bone.parent_recursive) % 2  # or its parent could move just as far
            shift = Vector((1, 1, 1)) * _NUDGE * turn * bone.head.length
            bone.head, bone.tail = bone.head + shift, bone.tail + shift
        bpy.ops.object.mode_set(mode="OBJECT")


def _matters(bone: Any, track: Track) -> bool:
    if bone.parent is None or bone.use_connect:
        return False
    step = bone.head_local - bone.parent.head_local
    is_in_line = step.cross(bone.parent.matrix_local.col[1].xyz).length < 1e-3 * step.length
    return is_in_line and bool(np.abs(track.values).max() > 1e-4 * step.length)
