"""Gives an ordinary object a bone, so that layers can move it."""

from typing import Any

import bpy
from mathutils import Matrix, Vector

from ..errors import LissomError
from . import characters, markup, scenery
from .characters import Character
from .demo import anatomy, mannequin


def obstacle(obj: Any) -> str:
    if obj is None or obj.type == "ARMATURE" or obj.find_armature():
        return "Select an object that is not skinned."
    if obj.library or obj.override_library:
        return f"'{obj.name}' is linked."
    if obj.constraints or characters.active_action(obj):
        return f"'{obj.name}' has keys or constraints of its own; give it a bone before animating."
    return ""


def rig(obj: Any, *, joins: bool = True) -> Character:
    """Hang the object from a new bone, which starts at its origin and points at its far end.

    If it `joins` the armature that holds it, it is baked and exported with that character.
    Otherwise a one-bone armature takes its place.
    """
    if reason := obstacle(obj):
        raise LissomError(reason)
    middle, extent = (part * obj.scale for part in scenery.bounds_of(obj))
    ends = [middle + sign * extent * (abs(extent) == abs(extent).max()) for sign in (1, -1)]
    far = max(ends, key=lambda end: float(end @ end))
    tail = tuple(far) if far.any() else (0, 0.1, 0)
    holder = obj.parent if obj.parent_type == "BONE" else None
    if joins and holder and obj.parent_bone in holder.data.bones and _is_editable(holder):
        return _join(obj, holder, Vector(tail))
    bone = anatomy.BoneSpec("prop", "", (0, 0, 0), tail)
    scene: Any = bpy.context.scene
    armature = mannequin.add_armature(scene, f"{obj.name} Rig", [bone])
    armature.parent, armature.parent_type = obj.parent, obj.parent_type
    armature.parent_bone, armature.matrix_parent_inverse = (
        obj.parent_bone,
        obj.matrix_parent_inverse,
    )
    armature.matrix_basis = Matrix.LocRotScale(obj.location, obj.matrix_basis.to_quaternion(), None)
    rest = armature.data.bones[0]
    obj.parent, obj.parent_type, obj.parent_bone = armature, "BONE", rest.name
    obj.matrix_parent_inverse = (armature.matrix_basis @ _carrier(rest)).inverted()
    markup.set_up(armature)
    return armature


def _is_editable(holder: Any) -> bool:
    is_linked = holder.data.library or holder.data.override_library
    return holder.visible_get() and not is_linked and not characters.obstacle(holder)


def _join(obj: Any, holder: Any, tail: Vector) -> Character:
    """The new bone is left selected, for the next spring to take."""
    markup.ensure(holder)  # or the bone could pass for a finger
    hung = _carrier(holder.data.bones[obj.parent_bone]) @ obj.matrix_parent_inverse
    pivot = hung @ Matrix.LocRotScale(obj.location, obj.matrix_basis.to_quaternion(), None)
    characters.activate(holder, "EDIT")
    bones = holder.data.edit_bones
    bone = bones.new(obj.name)
    bone.head, bone.tail, bone.parent = pivot.translation, pivot @ tail, bones[obj.parent_bone]
    for other in bones:
        other.select = other.select_head = other.select_tail = other == bone
    bones.active, name = bone, bone.name
    characters.activate(holder, "POSE")
    obj.parent_bone = name
    obj.matrix_parent_inverse = _carrier(holder.data.bones[name]).inverted() @ hung
    return holder


def _carrier(bone: Any) -> Matrix:
    """What a child of a bone hangs from at rest, in armature space."""
    at_tail = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    return Matrix.Identity(4) if bone.use_relative_parent else at_tail
