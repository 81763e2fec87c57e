"""Reads the shape of a character's head."""

from typing import Any

import numpy as np

from ...motion import gaze, matrices
from ...motion.arrays import Floats, length
from ...motion.body import Body
from ...motion.face.head import FaceBone, Head, Shape
from ...motion.face.parts import Address
from ...motion.rigs import controls, joints
from ...motion.rigs.rig import Effect, Rig
from .. import rna, skin
from ..characters import Character
from ..sampling import describe
from ..shape_keys import meshes

_LEAST_HEIGHT = 0.2  # of a head, in leg lengths
_STILL = 0.02  # of a shape key's largest move


def head(obj: Character) -> Head:
    rig = describe.rig_of(obj)
    body = Body(joints.plain_skeleton(rig), obj.lissom.markup.read())
    skeleton, inward = rig.skeleton, _inward(body)
    picked = {skeleton.index.get(own.part) for own in obj.lissom.face.parts if not own.mesh}
    aimed = _sights(rig, body)
    members = sorted(
        {*_face_bones(rig, body), *aimed, *(bone for bone in picked if bone is not None)}
    )
    bones = {
        skeleton.names[bone]: FaceBone(
            matrices.apply_to_points(inward, skeleton.heads[bone]),
            matrices.apply_to_points(inward, skeleton.tails[bone]),
            (inward @ skeleton.rest_matrices[bone])[:3, :3],
            tuple(skeleton.names[b] for b in skeleton.lineage(bone)[-2::-1] if b in members),
        )
        for bone in members
    }
    eyes = {
        body.skeleton.names[joint]: matrices.apply_to_points(inward, body.skeleton.heads[joint])
        for joint in gaze.find_eyes(body)
    }
    sights = {
        skeleton.names[control]: matrices.apply_to_points(inward, skeleton.heads[eye])
        for control, eye in aimed.items()
    }
    shapes: dict[Address, Shape | None] = {}
    for name, mesh in meshes.shaped(obj).items():
        placed = inward @ skin.placement(obj, mesh)
        shapes |= {Address(name, own.name): _shape(own, placed) for own in meshes.shapes(mesh)}
    tops = [
        matrices.apply_to_points(inward @ skin.placement(obj, mesh), points(mesh.data.vertices))[
            :, 2
        ]
        for mesh in meshes.of(obj)
    ]
    height = np.concatenate([[_LEAST_HEIGHT * body.size], *tops]).max()
    return Head(float(height), bones, shapes, eyes, sights, inward)


def _inward(body: Body) -> Floats:
    """From armature space to the character's axes at the head's joint."""
    stood = body.upright.skeleton.rest_matrices[body.head]
    frame = matrices.compose(matrices.origin(stood), body.rest_axes)
    return (
        matrices.inverse(frame) @ stood @ matrices.inverse(body.skeleton.rest_matrices[body.head])
    )


def points(collection: Any) -> Floats:
    return rna.floats(collection, "co", 3)


def _shape(shape: Any, placed: Floats) -> Shape | None:
    base = points(shape.relative_key.data)
    moves = points(shape.data) - base
    sizes = length(moves)
    moving = sizes > max(_STILL * sizes.max(initial=0.0), 1e-9)
    if not moving.any():
        return None
    return Shape(
        matrices.apply_to_points(placed, base[moving]),
        matrices.apply_to_vectors(placed, moves[moving]),
    )


def _face_bones(rig: Rig, body: Body) -> set[int]:
    """The bones that an animator may pose and that the head carries, but not the head's own."""
    found = controls.at_half_influence(rig, body.skeleton)
    on_head = set(body.skeleton.below([body.head]))
    carried = rig.skeleton.below(bone for bone, joint in found.leaders.items() if joint in on_head)
    on_face = on_head - {body.head}
    return {
        bone
        for bone in carried
        if bone in found.free
        and (bone not in found.leaders or found.leaders[bone] in on_face)
        and (rig.bones[bone].has_shape or not rig.bones[bone].links or not _uses_shapes(rig))
    }


def _sights(rig: Rig, body: Body) -> dict[int, int]:
    """Each control that an eye aims at, with that eye."""
    free = controls.at_half_influence(rig, body.skeleton).free
    return {
        link.target: eye
        for eye, bone in enumerate(rig.bones)
        for link in bone.links
        if link.effect is Effect.AIM and link.target in free
        if gaze.is_eye(rig.skeleton.names[eye])
    }


def _uses_shapes(rig: Rig) -> bool:
    return any(bone.has_shape for bone in rig.bones)
