"""Lines that show the active layer's colliders, angle limits or stride wheel, in world space."""

import bpy
import numpy as np

from ..layers.colliders import Anchor, Collider, Shape
from ..layers.secondary import Secondary
from ..layers.stride import Stride
from ..motion import matrices, outlines
from ..motion.arrays import Floats, length, unit
from . import characters, live, preview, rna, scenery, stack
from .characters import Character
from .properties import transfer


def collider_lines(obj: Character) -> list[tuple[Floats, bool]]:
    """For each collider, pairs of points, and whether it is the active one of its list."""
    layer = stack.active(obj)
    if layer is None or layer.kind not in (Secondary.kind, "ragdoll"):
        return []
    own, is_ragdoll = layer.secondary, layer.kind == "ragdoll"
    lists = [(own.colliders, own.colliders_index)] * (not is_ragdoll)
    is_shown = bool(layer.ragdoll.bodies) if is_ragdoll else own.body
    lists += [(obj.lissom.capsules, obj.lissom.capsules_index)] * is_shown
    return [
        (lines, index == active)
        for items, active in lists
        for index, item in enumerate(items)
        if item.enabled and (lines := _outline(obj, transfer.read(item))) is not None
    ]


def limit_lines(obj: Character) -> Floats:
    """A cone at each swinging bone, about the direction in which it would point if it did not."""
    layer = stack.active(obj)
    swinging = live.status(obj).swinging.get(layer.id, {}) if layer else {}
    bones = [(obj.pose.bones[n], tip) for n, tip in swinging.items() if n in obj.pose.bones]
    if layer is None or not bones or layer.secondary.limit > np.pi - 1e-3:
        return np.empty((0, 3))
    unswung = [
        bone.matrix
        if bone.constraints.get(preview.CONSTRAINT) is None
        else obj.convert_space(
            pose_bone=bone, matrix=bone.matrix_basis, from_space="LOCAL", to_space="POSE"
        )
        for bone, _ in bones
    ]
    placed = rna.matrix(obj.matrix_world) @ rna.matrix(unswung)
    axes = matrices.apply_to_vectors(placed, np.array([tip for _, tip in bones]))
    return outlines.cones(
        matrices.origin(placed), unit(axes), 0.6 * length(axes), layer.secondary.limit
    )


def wheel_lines(obj: Character) -> Floats:
    layer, wheel, scene = stack.active(obj), live.status(obj).wheel, characters.scene_of(obj)
    if layer is None or layer.kind != Stride.kind or wheel is None:
        return np.empty((0, 3))
    return wheel.lines(scene.frame_current_final / characters.fps_of(scene))


def _outline(obj: Character, collider: Collider) -> Floats | None:
    world, size = rna.matrix(obj.matrix_world)[None], obj.lissom.markup.size
    scale = abs(float(matrices.uniform_scale_of(world[0])))
    if collider.anchor is Anchor.OBJECT:
        other = next((o for o in bpy.data.objects if o.name_full == collider.object), None)
        if other is None:
            return None
        ends, radius = collider.filling(
            rna.matrix(other.matrix_world)[None], *scenery.bounds_of(other)
        )
    elif collider.anchor is Anchor.WORLD:
        ends, radius = collider.placed(np.eye(4)[None] * scale, size)
    elif bone := obj.pose.bones.get(collider.bone):
        ends, radius = collider.placed(world @ rna.matrix(bone.matrix), size)
    else:
        return None
    if collider.shape is Shape.PLANE:
        return outlines.plane(ends[0, 0], ends[0, 1] - ends[0, 0], size * scale)
    return outlines.capsule(ends[0, 0], ends[0, 1], float(radius[0]))
