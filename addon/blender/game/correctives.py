"""Bakes the shape keys that the animator's drivers move, since no file format holds a driver."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Action

from ...motion.arrays import Floats
from .. import characters, rna
from ..action_writer import Track
from ..characters import Character
from ..sampling import sampler, stepping
from ..shape_keys import drivers, meshes


def tracks(obj: Character, baked: Action, frames: Floats) -> dict[str, list[Track]]:
    """By mesh, as the bones play a baked action."""
    driven = {name: own for name, own in meshes.shaped(obj).items() if drivers.driven_by_user(own)}
    if not driven:
        return {}
    data = {name: mesh.data.copy() for name, mesh in driven.items()}
    try:
        with stepping.private_copy(obj, characters.scene_of(obj), obj) as (private, copy):
            stepping.substitute(copy, obj, baked, sampler.unkeyed_pose(obj))
            for name, own in data.items():
                _follow(own.shape_keys, obj, copy)
                private.collection.objects.link(bpy.data.objects.new(name, own))
            rows: dict[str, list[Floats]] = {name: [] for name in data}
            for frame in frames:
                private.frame_set(int(frame))
                for name, own in data.items():
                    key = own.shape_keys.evaluated_get(private.view_layers[0].depsgraph)
                    rows[name].append(rna.floats(key.key_blocks, "value", 1)[:, 0])
    finally:
        bpy.data.batch_remove(list(data.values()))
    return {
        name: [
            drivers.track(shape.name, frames, values)
            for shape, values in zip(
                mesh.data.shape_keys.key_blocks, np.transpose(rows[name]), strict=True
            )
            if shape.name in drivers.driven_by_user(mesh)
        ]
        for name, mesh in driven.items()
    }


def _follow(key: Any, original: Character, copy: Any) -> None:
    drivers.strip(key)
    for curve in key.animation_data.drivers:
        for target in (own for variable in curve.driver.variables for own in variable.targets):
            if target.id == original:
                target.id = copy
