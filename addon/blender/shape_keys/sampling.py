"""The animator's own values of shape keys over time."""

import math
from typing import Any

import bpy
import numpy as np

from ...motion.arrays import Floats
from .. import characters, rna
from ..action_reader import ActionReader
from ..sampling import dependencies, fingerprint, stepping
from . import drivers, meshes


def digest(mesh: Any) -> bytes:
    """The same on every frame, and whatever the preview does."""
    key = mesh.data.shape_keys
    driven = drivers.driven_by_user(mesh)
    moved = {*keyed(mesh), *driven}
    return fingerprint.digest(
        (mesh.name, bool(key.library), sorted(driven)),
        [(name, name in moved or value) for name, value in drivers.own_values(mesh).items()],
        [reader.digest for reader in dependencies.readers_of(key)],
        list(fingerprint.of_nla(key)),
        *(rna.floats(key.key_blocks, end, 1).tobytes() for end in ("slider_min", "slider_max")),
    )


def keyed(mesh: Any) -> list[str]:
    paths = {p for reader in dependencies.readers_of(mesh.data.shape_keys) for p, _ in reader.keys}
    return [s.name for s in meshes.shapes(mesh) if paths and meshes.value_path(s.name) in paths]


def over(mesh: Any, frames: Floats) -> dict[str, Floats]:
    """For every shape key: one value if it never changes, and otherwise one for each frame."""
    key = mesh.data.shape_keys
    found = {name: np.array([value]) for name, value in drivers.own_values(mesh).items()}
    if dependencies.is_layered(key):
        return found | _stepped(mesh, frames)
    return found | played(mesh, ActionReader.playing(key.animation_data), frames)


def played(mesh: Any, reader: ActionReader, frames: Floats) -> dict[str, Floats]:
    """Only the shape keys that the action has curves for."""
    varying = set(reader.varying())
    return {
        shape.name: np.clip(
            reader.values(address, frames if address in varying else frames[:1]),
            shape.slider_min,
            shape.slider_max,
        )
        for shape in meshes.shapes(mesh)
        if (address := (meshes.value_path(shape.name), 0)) in reader.keys
    }


def _stepped(mesh: Any, frames: Floats) -> dict[str, Floats]:
    """Only Blender can mix the NLA, so it plays a copy."""
    data, rows = mesh.data.copy(), list[Floats]()
    try:
        drivers.strip(data.shape_keys)
        with stepping.scene_like(characters.scene_of(mesh)) as private:
            private.collection.objects.link(bpy.data.objects.new(mesh.name, data))
            for frame in frames.tolist():
                private.frame_set(math.floor(frame), subframe=frame % 1)
                key = data.shape_keys.evaluated_get(private.view_layers[0].depsgraph)
                rows.append(rna.floats(key.key_blocks, "value", 1)[:, 0])
    finally:
        bpy.data.meshes.remove(data)
    values = dict(zip(mesh.data.shape_keys.key_blocks.keys(), np.transpose(rows), strict=True))
    return {name: values[name] for name in keyed(mesh)}
