"""Puts a new mesh, or a new skeleton with its meshes, under a character's animation."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...errors import LissomError
from ...formats import files
from ...motion.anatomy import anatomical
from ...motion.body import Body
from ...motion.skeleton import NONE
from ...work import finish
from .. import characters, markup, preview, skin, weights
from ..characters import Character
from ..files import guests
from ..sampling import describe
from ..shape_keys import meshes
from . import building, editing, reskeleton, stored

_SAME_REST = 1e-3  # of an axis, and of the skeleton's extent


def swap(obj: Character, model: Any, *, copy_weights: bool) -> list[str]:
    """`model` is a mesh or an armature in the scene. The old meshes stay in the file."""
    building.require_editable(obj)
    editing.body_of(obj)
    old, warnings = meshes.of(obj), list[str]()
    if getattr(model, "type", "") not in ("MESH", "ARMATURE") or model in (obj, *old):
        raise LissomError("Choose a mesh or an armature that is not part of the character.")
    if model.library or model.data.library:
        raise LissomError(f"'{model.name}' is linked; make it local first.")
    new, skinned = [model], [mesh for mesh in old if mesh.find_armature() == obj]
    if model.type == "ARMATURE":
        new = meshes.of(model)
    has_weights = all(set(m.vertex_groups.keys()) & {*obj.data.bones.keys()} for m in new)
    copy_weights = copy_weights or (model.type == "MESH" and not has_weights)
    if copy_weights and new and not skinned:
        raise LissomError(f"'{obj.name}' has no skinned mesh to copy weights from.")
    places, props = (
        {mesh: skin.placement(obj, mesh) for mesh in new},
        {c.prop for c in stored.components(obj)},
    )
    is_whole = model.type == "ARMATURE" or not skinned
    gone = [
        own for own in old if new and own.name_full not in props and (is_whole or own in skinned)
    ]
    if model.type == "ARMATURE":
        _require_plain(model)
        space = _standing_alike(obj, model)
        places = {mesh: np.array(space) @ skin.placement(model, mesh) for mesh in new}
        warnings = _take_bones(obj, model, space, [o for o in obj.children if o not in gone])
    for mesh in new:
        _bind(mesh, obj, Matrix(places[mesh].tolist()))
        if copy_weights and mesh.parent_type != "BONE":
            weights.copy(obj, skinned, mesh)
    for mesh in gone:
        _shelve(mesh)
    if model.type == "ARMATURE":
        data = model.data
        bpy.data.objects.remove(model)
        bpy.data.batch_remove([data] * (not data.users))
    if obj.lissom.rig.components:
        warnings += finish(editing.update(obj))
    return warnings


def swap_file(obj: Character, path: Path, *, copy_weights: bool) -> list[str]:
    """The character then follows that file: `lissom check` tells when it has changed."""
    building.require_editable(obj)
    editing.body_of(obj)
    known = set(bpy.data.actions)
    model, _ = guests.invite(path, characters.scene_of(obj))
    top = model
    while top.parent:
        top = top.parent
    arrived = [top, *top.children_recursive]
    bpy.data.batch_remove(list(set(bpy.data.actions) - known))
    characters.scene_of(obj).view_layers[0].update()
    empties = [own for own in arrived if own.type == "EMPTY"]
    try:
        warnings = swap(obj, model, copy_weights=copy_weights)
    except LissomError:
        bpy.data.batch_remove(arrived)
        raise
    bpy.data.batch_remove([own for own in empties if own not in obj.children_recursive])
    obj.lissom.rig.model = bpy.path.relpath(str(path)) if bpy.data.filepath else str(path.resolve())
    obj.lissom.rig.model_stamp = _stamp(path)
    return warnings


def changed_model(obj: Character) -> Path | None:
    """The file that the character follows, if it is not as it was."""
    record = obj.lissom.rig
    path = Path(bpy.path.abspath(record.model))
    return path if record.model and _stamp(path) != record.model_stamp else None


def _stamp(path: Path) -> str:
    files.require(path)
    with path.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def _require_plain(model: Any) -> None:
    characters.require_usable(model)
    if describe.rig_of(model).has_mechanisms:
        raise LissomError(f"'{model.name}' has constraints or drivers; swap in a plain skeleton.")


def _standing_alike(obj: Character, model: Any) -> Matrix:
    """From the model's space to the character's, with the two on the same spot of the ground."""
    turn = (obj.matrix_world.inverted_safe() @ model.matrix_world).to_3x3()
    found = markup.find(model, None)
    theirs = Body(anatomical(describe.skeleton_of(model), found), found).home
    return (
        Matrix.Translation((editing.body_of(obj).home - np.array(turn) @ theirs).tolist())
        @ turn.to_4x4()
    )


def _take_bones(obj: Character, model: Any, space: Matrix, carried: Sequence[Any]) -> list[str]:
    rig, theirs = describe.rig_of(obj), describe.skeleton_of(model)
    ours, scale = rig.bare.skeleton, space.median_scale
    rests = np.array(space) @ theirs.rest_matrices @ np.diag([1 / scale] * 3 + [1])

    def is_kept(joint: int, name: str) -> bool:
        other = theirs.index.get(name, NONE)
        lines = (
            [own.names[j] for j in own.lineage(at)] for own, at in ((ours, joint), (theirs, other))
        )
        gap = np.abs(rests[other] - ours.rest_matrices[joint]) / [1, 1, 1, rig.extent]
        return next(lines) == next(lines) and bool(gap.max() < _SAME_REST)

    if not all(is_kept(*entry) for entry in enumerate(ours.names)):
        return reskeleton.replace_with(obj, model, space, carried)
    preview.remove(obj)
    with building.edit_bones(obj) as bones:
        for joint, name in enumerate(theirs.names):
            if name not in ours.index:
                bone, parent = bones.new(name), model.data.bones[name].parent
                building.lay(bone, rests[joint], theirs.lengths[joint] * scale)
                bone.parent = parent and bones[parent.name]
                bone.use_deform = model.data.bones[name].use_deform
    return []


def _bind(mesh: Any, obj: Character, place: Matrix) -> None:
    bone = obj.data.bones.get(mesh.parent_bone) if mesh.parent_type == "BONE" else None
    tail = bone.matrix_local @ Matrix.Translation((0, bone.length, 0)) if bone else Matrix()
    mesh.parent, mesh.parent_type = obj, "BONE" if bone else "OBJECT"
    mesh.parent_bone = bone.name if bone else ""
    mesh.matrix_parent_inverse, mesh.matrix_basis = tail.inverted(), place
    modifier = next((own for own in mesh.modifiers if own.type == "ARMATURE"), None)
    if modifier or not bone:
        (modifier or mesh.modifiers.new("Armature", "ARMATURE")).object = obj


def _shelve(mesh: Any) -> None:
    mesh.use_fake_user, mesh.parent = True, None
    for modifier in (own for own in mesh.modifiers if own.type == "ARMATURE"):
        modifier.object = None
    for collection in list(mesh.users_collection):
        collection.objects.unlink(mesh)
