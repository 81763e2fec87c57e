"""The meshes of a collection, as ground for feet and as obstacles in Play."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Collection, Scene
from mathutils.bvhtree import BVHTree

from ..motion import matrices
from ..motion.arrays import Floats
from . import rna
from .characters import Character
from .sampling import dependencies, fingerprint

_UNRELATED = np.sqrt([2.0, 3.0, 5.0, 7.0, 11.0, 13.0])  # to make one number of a ray, for sorting


class MeshGround:
    """The meshes as they stand now, modifiers applied."""

    def __init__(self, vertices: Floats, triangles: Any) -> None:
        self.digest = fingerprint.digest(vertices.tobytes(), triangles.tobytes())
        self._shape = vertices, triangles
        self.lowest = float(vertices[:, 2].min())

    def cast(self, origins: Floats, directions: Floats) -> tuple[Floats, Floats]:
        asked = np.hstack([origins, directions]).round(6)  # most are repeats, but for rounding
        _, firsts, which = np.unique(asked @ _UNRELATED, return_index=True, return_inverse=True)
        found = (self.cast_one(ray[:3], ray[3:]) for ray in asked[firsts].tolist())
        hits = np.array([(distance, *normal) for distance, normal in found])
        hits = hits.reshape(-1, 4)[which.ravel()]
        return hits[:, 0], hits[:, 1:]

    def cast_one(self, origin: Any, direction: Any) -> tuple[float, Sequence[float]]:
        _, normal, _, distance = self._tree.ray_cast(origin, direction)
        return (math.inf, (0.0, 0.0, 1.0)) if normal is None else (distance, normal[:])

    def nearest(self, point: Floats, within: float) -> Sequence[float] | None:
        return self._tree.find_nearest(point, within)[0]

    @cached_property
    def _tree(self) -> Any:
        vertices, triangles = self._shape
        return BVHTree.FromPolygons(vertices.tolist(), triangles.tolist(), all_triangles=True)


def meshes_of(collection: Collection, character: Character) -> list[Any]:
    """Without those of any character."""
    found: Any = collection.all_objects
    meshes = (obj for obj in found if obj.type == "MESH" and not obj.find_armature())
    return [obj for obj in meshes if character not in dependencies.closure(obj)]


def of_collection(collection: Collection, scene: Scene, walker: Character) -> MeshGround | str:
    """The ground, or a sentence on why there is none."""
    view_layer: Any = scene.view_layers[0]
    view_layer.update()
    vertices, triangles, count = [], [], 0
    for obj in meshes_of(collection, walker):
        if dependencies.animated_paths(obj):
            return f"The ground '{obj.name}' is animated, and feet need still ground."
        evaluated: Any = obj.evaluated_get(view_layer.depsgraph)
        mesh = evaluated.data
        corners = np.empty(len(mesh.loop_triangles) * 3, dtype=np.int32)
        mesh.loop_triangles.foreach_get("vertices", corners)
        points = rna.floats(mesh.vertices, "co", 3)
        vertices.append(matrices.apply_to_points(rna.matrix(evaluated.matrix_world), points))
        triangles.append(corners.reshape(-1, 3) + count)
        count += len(points)
    if not any(map(len, triangles)):
        return f"The collection '{collection.name}' has no mesh to stand on."
    return MeshGround(np.vstack(vertices), np.vstack(triangles))
