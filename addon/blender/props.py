"""Gives an ordinary object a bone, so that layers can move it."""

from typing import Any

import bpy
from mathutils import Matrix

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


def rig(obj: Any) -> Character:
    """A one-bone armature takes the object's place, and the object hangs from the bone.

    The bone starts at the object's origin, which is the pivot, and points at its far end.
    """
    if reason := obstacle(obj):
        raise LissomError(reason)
    middle, extent = (part * obj.scale for part in scenery.bounds_of(obj))
    ends = [middle + sign * extent * (abs(extent) == abs(extent).max()) for sign in (1, -1)]
    tail = max(ends, key=lambda end: float(end @ end))
    bone = anatomy.BoneSpec("prop", "", (0, 0, 0), tuple(tail) if tail.any() else (0, 0.1, 0))
    scene: Any = bpy.context.scene
    armature = mannequin.add_armature(scene, f"{obj.name} Rig", [bone])
    armature.parent, armature.parent_type = obj.parent, obj.parent_type
    armature.parent_bone, armature.matrix_parent_inverse = (
        obj.parent_bone,
        obj.matrix_parent_inverse,
    )
    armature.matrix_basis = Matrix.LocRotScale(obj.location, obj.matrix_basis.to_quaternion(), None)
    rest = armature.data.bones[0]
    carrier = rest.matrix_local @ Matrix.Translation((0, rest.length, 0))
    obj.parent, obj.parent_type, obj.parent_bone = armature, "BONE", rest.name
    obj.matrix_parent_inverse = (armature.matrix_basis @ carrier).inverted()
    markup.set_up(armature)
    return armature
