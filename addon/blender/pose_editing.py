"""Edit Pose: a double stands beside the character to be posed, and its pose goes into an action.

The character itself keeps its action and goes on playing, so each change is seen in the motion.
"""

import zlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ..motion.arrays import cross
from . import action_writer, characters, live, poses, versions
from .action_writer import Track
from .characters import DOUBLE_MARK, Character
from .sampling import describe, sampler, stepping
from .sampling.channels import Channels

_STAMP = "lissom_pose"  # on the double: its pose, as the action last had it
_APART = 1.6  # leg lengths


def start(obj: Character, action: Any) -> Any:
    """For an action that may be written to. Returns the double, active and in Pose Mode."""
    sync(obj)
    stored = obj.lissom
    double = stored.double or _add_double(obj)
    stored.double, stored.edited_pose = double, action
    for name, values in Channels.of_bones(double).at_rest().values.items():
        double.pose.bones.foreach_set(name, values.astype(np.float32).ravel())
    for (path, index), keys in sampler.reader_for(obj, action).keys.items():
        _set(double, path, index, float(keys.values[0]))
    double[_STAMP] = _stamp(_tracks(obj))
    double.update_tag()
    characters.activate(double, "POSE")
    return double


def sync(obj: Character) -> None:
    """Write the double's pose into the action, if it has changed."""
    double, action = obj.lissom.double, obj.lissom.edited_pose
    if double is None:
        return
    if action is None or not double.users_scene:
        _discard(obj)
        return
    if keyed := characters.active_action(double):  # auto-key would make the pose change as it plays
        double.animation_data.action = None
        if not keyed.users:
            bpy.data.actions.remove(keyed)
    tracks = _tracks(obj)
    if double.get(_STAMP) != (stamp := _stamp(tracks)):
        double[_STAMP] = stamp
        action_writer.write(action, tracks, editable=True)
        live.mark_edited(obj)


def finish(obj: Character) -> None:
    sync(obj)
    if obj.lissom.double:
        characters.activate(obj, "OBJECT")
        _discard(obj)


def _tracks(obj: Character) -> list[Track]:
    double = obj.lissom.double
    own = poses.tracks(obj, Channels.of_bones(double), sparse=True)
    return [*own, *_switches(obj, double)]


def _switches(obj: Character, double: Any) -> Iterator[Track]:
    """The rig's own settings, such as IK or FK, where they differ from the character's."""
    for bone, original in zip(double.pose.bones, obj.pose.bones, strict=True):
        for name, value in bone.items():
            if isinstance(value, int | float) and value != original.get(name):
                path = f'{bone.path_from_id()}["{bpy.utils.escape_identifier(name)}"]'
                yield Track(path, 0, bone.name, np.ones(1), np.array([float(value)]))


def _stamp(tracks: list[Track]) -> int:
    return zlib.crc32(repr([(t.path, t.values.tobytes()) for t in tracks]).encode()) >> 1


def _set(double: Any, path: str, index: int, value: float) -> None:
    if not versions.resolves(double, path):
        return
    if describe.channel_owner(path):
        double.path_resolve(path)[index] = value
    elif path.endswith('"]'):
        owner, _, name = path[:-2].rpartition('["')
        holder, name = double.path_resolve(owner), bpy.utils.unescape_identifier(name)
        holder[name] = type(holder[name])(value)


def _add_double(obj: Character) -> Any:
    markup = obj.lissom.markup.read()
    parts = [part for part in obj.children_recursive if part.type == "MESH" and part.visible_get()]
    copies: dict[Any, Any] = stepping.copy_together([obj, *parts])
    double = copies[obj]
    double.property_unset("lissom")
    if double.animation_data:
        double.animation_data.use_nla, double.animation_data.action = False, None
    double.constraints.clear()
    double.name, double.parent, double.show_in_front = f"{obj.name} Pose", None, True
    away = obj.pose.bones[markup.hips].head - obj.data.bones[markup.hips].head_local
    up = Vector(markup.up.vector.tolist())
    beside = Vector(
        (cross(markup.forward.vector, markup.up.vector) * _APART * markup.size).tolist()
    )
    double.matrix_world = obj.matrix_world @ Matrix.Translation(away - away.project(up) + beside)
    for copy in copies.values():
        copy[DOUBLE_MARK] = copy.hide_render = True
        characters.scene_of(obj).collection.objects.link(copy)
    return double


def _discard(obj: Character) -> None:
    double, obj.lissom.double, obj.lissom.edited_pose = obj.lissom.double, None, None
    bpy.data.batch_remove([double, *(p for p in double.children_recursive if DOUBLE_MARK in p)])
