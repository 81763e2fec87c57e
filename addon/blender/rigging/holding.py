"""Hangs an object from a Prop control, and hands it back to the skeleton."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from mathutils import Matrix

from ...errors import LissomError
from ...layers.schema import Refers, Vector
from ...motion import matrices, rotation_modes, rotations
from ...motion.arrays import Floats
from ...motion.pose import Pose
from ...rigging.components import Component
from ...work import Work, finish
from .. import action_writer, characters, inputs, rna, versions
from ..action_writer import Track
from ..characters import Character
from ..properties import naming, transfer
from ..sampling import dependencies, describe, stepping
from . import carrying, clips, stored
from .clips import Seen
from .stretch import Stretch


def attach(
    obj: Character, present: Sequence[Component], made: Component, prop: Any
) -> Work[list[str]]:
    """It keeps the motion that it has under the active action. Its own action is kept."""
    if prop.library or prop.constraints or prop.find_armature() or obj in prop.children_recursive:
        raise LissomError(
            f"'{prop.name}' is linked, skinned or constrained, so it cannot be a prop."
        )
    if any(own.prop == prop.name_full for own in present):
        raise LissomError(f"'{prop.name}' is a prop already.")
    hand = made.end or made.first
    now = (yield from _look(obj, characters.scene_of(obj).frame_current)).joints[hand][0]
    placed = matrices.inverse(rna.matrix(obj.matrix_world)) @ rna.matrix(prop.matrix_world)
    offset = Pose.from_matrices(matrices.inverse(now) @ placed)
    place, way = offset.position.tolist(), rotations.to_vector(offset.rotation).tolist()
    made = replace(made, name=f"{prop.name} Prop", id=naming.new_id(), prop=prop.name_full)
    made = replace(made, first="", end=hand, last="", place=Vector(*place), way=Vector(*way))
    size, own = Matrix.Diagonal((*offset.scale, 1.0)), characters.active_action(prop)
    if own and dependencies.is_layered(obj):
        raise LissomError(
            f"'{prop.name}' has keys, which need one action; mute the NLA's strips first."
        )
    warnings = yield from carrying.apply(obj, [*present, made])
    control = stored.controls(obj)[made.id][0][0]
    if own:
        _take_over(obj, prop, control, size)
    hang(prop, obj, control, size)
    return warnings


def _take_over(obj: Character, prop: Any, control: str, size: Matrix) -> None:
    own, active = characters.active_action(prop), characters.active_action(obj)
    if active is None:
        versions.assign(obj, versions.new_action(f"{obj.name} with {prop.name}", obj))
    ends = [*inputs.frame_range(own), *(inputs.frame_range(active) if active else ())]
    stretch = finish(Stretch.of(obj, (min(ends), max(ends))))
    placed = _track(obj, prop, stretch.seen.sample.frames) @ np.array(size.inverted_safe())
    stretch.move(control, matrices.inverse(stretch.seen.sample.placement) @ placed)
    own.use_fake_user = True
    versions.assign(prop, None)


def letting_go(obj: Character, loose: Sequence[Component]) -> Work[Callable[[], None]]:
    """Returns what to call just before their controls go. One that moves in the hand is keyed."""
    found: list[tuple[Any, str, Floats, Floats]] = []
    for own in loose:
        prop, controls = transfer.find_block(Refers.OBJECT, own.prop), stored.controls(obj)[own.id]
        if prop and controls and (prop.parent, prop.parent_bone) == (obj, controls[0][0]):
            seen = yield from clips.see(obj, describe.rig_of(obj), characters.active_action(obj))
            held = _to_tail(obj, prop.parent_bone) @ prop.matrix_parent_inverse @ prop.matrix_basis
            local = matrices.inverse(seen.of(own.end)) @ seen.of(prop.parent_bone) @ np.array(held)
            found.append((prop, own.end, seen.sample.frames, local))

    def let_go() -> None:
        for prop, hand, frames, local in found:
            hang(prop, obj, hand, Matrix(local[0].tolist()))
            if np.ptp(local, axis=0).max() > 1e-4 * max(np.abs(local[0, :3]).max(), 1e-9):
                _key(prop, frames, Pose.from_matrices(local))

    return let_go


def _look(obj: Character, frame: int) -> Work[Seen]:
    return clips.see(obj, describe.rig_of(obj), characters.active_action(obj), (frame, frame))


def _track(obj: Character, prop: Any, frames: Floats) -> Floats:
    found: list[Floats] = []
    with stepping.private_copy(prop, characters.scene_of(obj), obj) as (scene, copy):
        layer: Any = scene.view_layers[0]
        for frame in frames.tolist():
            scene.frame_set(math.floor(frame), subframe=frame % 1)
            found.append(rna.matrix(copy.evaluated_get(layer.depsgraph).matrix_world))
    return np.array(found)


def _to_tail(obj: Character, bone: str) -> Matrix:
    """Blender hangs an object from there."""
    return Matrix.Translation((0, obj.data.bones[bone].length, 0))


def hang(prop: Any, obj: Character, bone: str, local: Matrix) -> None:
    prop.parent, prop.parent_type, prop.parent_bone = obj, "BONE", bone
    prop.matrix_parent_inverse, prop.matrix_basis = _to_tail(obj, bone).inverted(), local


def _key(prop: Any, frames: Floats, local: Pose) -> None:
    turns = rotation_modes.from_quaternions(local.rotation, prop.rotation_mode)
    names = "location", action_writer.rotation_property(prop.rotation_mode), "scale"
    tracks = [
        Track(name, index, "Object Transforms", frames, values)
        for name, own in zip(names, (local.position, turns, local.scale), strict=True)
        for index, values in enumerate(own.T)
    ]
    action = versions.new_action(f"{prop.name} in Hand", prop)
    action_writer.write(action, tracks, editable=True)
    versions.assign(prop, action)
