"""Reads which joints move the meshes of a character, and where."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..motion import matrices
from ..motion.arrays import Flags, Floats, Indices
from ..motion.skeleton import Skeleton
from . import rna
from .characters import Character

_MOST_POINTS = 20_000  # of one mesh; enough to meet every group that matters


@dataclass(frozen=True, eq=False)
class Skin:
    points: Floats  # at rest, in armature space
    owners: Indices  # the joint that moves each point most
    moves: Flags  # for each joint, whether it moves any mesh at all


def of(obj: Character, skeleton: Skeleton) -> Skin:
    points, owners = [np.empty((0, 3))], list[int]()
    moves = np.zeros(len(skeleton), dtype=bool)
    mesh: Any
    for mesh in (other for other in bpy.data.objects if other.type == "MESH"):
        vertices = mesh.data.vertices
        picked = range(0, len(vertices), len(vertices) // _MOST_POINTS + 1)
        if mesh.find_armature() == obj:
            joints = [skeleton.index.get(group.name) for group in mesh.vertex_groups]
            found = {i: weights for i in picked if (weights := _weights(vertices[i], joints))}
            moves[list({joint for weights in found.values() for _, joint in weights})] = True
            owned = {index: max(weights)[1] for index, weights in found.items()}
        elif (
            mesh.parent == obj and mesh.parent_type == "BONE" and mesh.parent_bone in skeleton.index
        ):
            moves[skeleton.index[mesh.parent_bone]] = True
            owned = dict.fromkeys(picked, skeleton.index[mesh.parent_bone])
        else:
            continue
        local = rna.floats(vertices, "co", 3)[list(owned)]
        points.append(matrices.apply_to_points(placement(obj, mesh), local))
        owners += owned.values()
    return Skin(np.vstack(points), np.array(owners, dtype=int), moves)


def placement(obj: Character, mesh: Any) -> Floats:
    """From a mesh's own space to the armature's, at rest."""
    bone = (
        mesh.parent == obj and mesh.parent_type == "BONE" and obj.data.bones.get(mesh.parent_bone)
    )
    if not bone and mesh.parent not in (obj, None) and obj in _ancestors(mesh):
        return placement(obj, mesh.parent) @ rna.matrix(
            mesh.matrix_parent_inverse @ mesh.matrix_basis
        )
    if not bone:
        return rna.matrix(obj.matrix_world.inverted_safe() @ mesh.matrix_world)
    tail = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    return rna.matrix(tail @ mesh.matrix_parent_inverse @ mesh.matrix_basis)


def _ancestors(obj: Any) -> list[Any]:
    return [obj.parent, *_ancestors(obj.parent)] if obj.parent else []


def _weights(vertex: Any, joints: list[int | None]) -> list[tuple[float, int]]:
    return [
        (entry.weight, joint)
        for entry in vertex.groups
        if entry.weight > 0.05 and entry.group < len(joints)
        if (joint := joints[entry.group]) is not None
    ]
