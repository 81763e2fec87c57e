"""Finds a character's meshes and their shape keys."""

from typing import Any

import bpy

from ..characters import DOUBLE_MARK, Character


def of(obj: Character) -> list[Any]:
    """Those that are skinned to the armature or hang from it."""
    return [
        other
        for other in bpy.data.objects
        if other.type == "MESH" and DOUBLE_MARK not in other and _armature_of(other) == obj
    ]


def shaped(obj: Character) -> dict[str, Any]:
    """By name, those with relative shape keys. Of objects that share a mesh, the first."""
    found: dict[Any, Any] = {}
    for mesh in of(obj):
        if (key := mesh.data.shape_keys) and key.use_relative and len(key.key_blocks) > 1:
            found.setdefault(key, mesh)
    return {mesh.name: mesh for mesh in found.values()}


def shapes(mesh: Any) -> list[Any]:
    """Without the basis."""
    return mesh.data.shape_keys.key_blocks[1:]


def value_path(shape: str) -> str:
    return f'key_blocks["{bpy.utils.escape_identifier(shape)}"].value'


def _armature_of(obj: Any) -> Any:
    while obj and obj.type != "ARMATURE":
        obj = obj.find_armature() or obj.parent
    return obj
