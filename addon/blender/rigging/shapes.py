"""The wire shapes of controls. They are in no scene, and go when no bone has them."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

_MARK = "lissom_shape"
_Loop = Sequence[Sequence[float]]


def _ring(count: int, radii: Sequence[float] = (1.0,)) -> _Loop:
    angles, sizes = np.arange(count) * 2 * np.pi / count, np.resize(radii, count)
    return np.column_stack([np.sin(angles) * sizes, 0 * angles, np.cos(angles) * sizes]).tolist()


_SQUARE = [(x, 0, z) for x, z in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
# Closed loops, around Y.
_LOOPS: dict[str, Sequence[_Loop]] = {
    "ring": [_ring(24)],
    "square": [_SQUARE],
    "arrows": [_ring(32, (1.0, *[0.82] * 7))],
    "diamond": [np.roll(_ring(4), turn, axis=1).tolist() for turn in range(3)],
    "box": [
        np.roll(np.add(_SQUARE, (0, side, 0)), turn, axis=1).tolist()
        for turn in range(2)
        for side in (-1, 1)
    ],
}


def get(name: str) -> Any:
    found = next((own for own in _all() if own[_MARK] == name and not own.library), None)
    if found is None:
        points, edges = list[Any](), list[tuple[int, int]]()
        for loop in _LOOPS[name]:
            edges += [
                (len(points) + n, len(points) + (n + 1) % len(loop)) for n in range(len(loop))
            ]
            points += loop
        mesh = bpy.data.meshes.new(f"WGT-Lissom {name.title()}")
        mesh.from_pydata(points, edges, [])
        found = bpy.data.objects.new(mesh.name, mesh)
        found[_MARK] = name
    return found


def remove_unused() -> None:
    rigs: Any = (obj for obj in bpy.data.objects if obj.pose)
    used = {bone.custom_shape for obj in rigs for bone in obj.pose.bones}
    unused = [own for own in _all() if own not in used and not own.library]
    bpy.data.batch_remove([*unused, *(own.data for own in unused)])


def _all() -> list[Any]:
    return [obj for obj in bpy.data.objects if _MARK in obj]
