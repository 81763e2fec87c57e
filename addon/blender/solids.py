"""Reads a mesh as islands of flat, convex faces, for a ragdoll to collide with."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import bmesh
import numpy as np
from bpy.types import Scene
from mathutils.bvhtree import BVHTree

from ..errors import LissomError
from ..motion.arrays import Floats, dot
from ..motion.ragdoll.obstacles import Island
from . import rna

_MOST_TRIANGLES = 250_000
_FLAT = np.radians(0.2)


def islands(obj: Any, scene: Scene, scale: Floats) -> tuple[Island, ...]:
    """With its modifiers as they are now. The same mesh gives the very same islands."""
    layer: Any = scene.view_layers[0]
    layer.update()
    mesh = obj.evaluated_get(layer.depsgraph).data
    if len(mesh.loop_triangles) > _MOST_TRIANGLES:
        raise LissomError(
            f"'{obj.name}' has over {_MOST_TRIANGLES:,} triangles; use a simpler mesh."
        )
    corners = np.empty(len(mesh.loop_triangles) * 3, dtype=np.int32)
    mesh.loop_triangles.foreach_get("vertices", corners)
    points = rna.floats(mesh.vertices, "co", 3) * scale.astype(np.float32)
    return _islands(points.astype(float).tobytes(), corners.tobytes())


@lru_cache(maxsize=256)
def _islands(points: bytes, corners: bytes) -> tuple[Island, ...]:
    places, shape = np.frombuffer(points).reshape(-1, 3), bmesh.new()
    try:
        vertices = [shape.verts.new(place) for place in places.tolist()]
        triangles = np.frombuffer(corners, np.int32).reshape(-1, 3).tolist()
        for own in {frozenset(own): own for own in triangles if len(set(own)) == 3}.values():
            shape.faces.new([vertices[corner] for corner in own])
        extent = float(np.ptp(places, axis=0).max()) if len(places) else 0.0
        bmesh.ops.remove_doubles(shape, verts=vertices, dist=1e-6 * extent)  # as glTF splits them
        bmesh.ops.recalc_face_normals(shape, faces=shape.faces[:])
        bmesh.ops.dissolve_limit(
            shape, angle_limit=_FLAT, verts=shape.verts[:], edges=shape.edges[:]
        )
        bmesh.ops.connect_verts_concave(shape, faces=shape.faces[:])
        shape.normal_update()
        tree = BVHTree.FromBMesh(shape)
        return tuple(_island(faces, tree, 1e-5 * extent) for faces in _connected(shape))
    finally:
        shape.free()


def _connected(shape: Any) -> Iterator[list[Any]]:
    seen: set[Any] = set()
    for first in shape.faces:
        faces = [] if first in seen else [first]
        seen.add(first)
        for face in faces:
            beside = dict.fromkeys(
                f for edge in face.edges for f in edge.link_faces if f not in seen
            )
            seen.update(beside)
            faces += beside
        yield from [faces] * bool(faces)


def _island(faces: list[Any], tree: Any, nudge: float) -> Island:
    edges = {edge for face in faces for edge in face.edges}
    is_closed = all(edge.is_manifold for edge in edges)
    normals, middles = (
        np.array(own)
        for own in zip(*((f.normal[:], f.calc_center_median()[:]) for f in faces), strict=True)
    )
    outward = dot(normals, middles - middles.mean(axis=0)) if is_closed else normals[:, 2]
    normals *= -1.0 if outward @ [face.calc_area() for face in faces] < 0 else 1.0
    rays = zip((middles - nudge * normals).tolist(), (-normals).tolist(), strict=True)
    depths = [np.inf if (far := tree.ray_cast(*ray)[3]) is None else far for ray in rays]
    is_convex = is_closed and all(edge.calc_face_angle_signed(0.0) > -_FLAT for edge in edges)
    points = [np.array([vertex.co[:] for vertex in face.verts]) for face in faces]
    return Island(points, normals, np.array(depths), is_closed, is_convex)
