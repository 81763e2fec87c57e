"""Puts a new mesh, or a new skeleton with its meshes, under a character's animation."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...errors import LissomError
from ...formats import files
from ...layers.layer import Layer
from ...layers.retarget import Retarget
from ...motion.rigs.kit import Kit
from ...motion.skeleton import NONE
from ...rigging import templates
from ...work import finish
from .. import action_writer, characters, markup, preview, skin, solve, takes, versions, weights
from ..characters import Character
from ..files import guests, opening
from ..sampling import describe, stepping
from ..shape_keys import meshes
from . import building, carrying, clips, editing, keys, stored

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
    places = {mesh: skin.placement(obj, mesh) for mesh in new}
    if model.type == "ARMATURE":
        _require_plain(model)
        # Side by side in the scene is not meant as an offset.
        space = (obj.matrix_world.inverted_safe() @ model.matrix_world).to_3x3().to_4x4()
        places = {mesh: np.array(space) @ skin.placement(model, mesh) for mesh in new}
        warnings = _take_bones(obj, model, space)
    for mesh in new:
        _bind(mesh, obj, Matrix(places[mesh].tolist()))
        if copy_weights and mesh.parent_type != "BONE":
            weights.copy(obj, skinned, mesh)
    for mesh in (own for own in old if new and (own in skinned or not skinned)):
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


def _take_bones(obj: Character, model: Any, space: Matrix) -> list[str]:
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
        return _retarget(obj, model, space)
    preview.remove(obj)
    with building.edit_bones(obj) as bones:
        for joint, name in enumerate(theirs.names):
            if name not in ours.index:
                bone, parent = bones.new(name), model.data.bones[name].parent
                building.lay(bone, rests[joint], theirs.lengths[joint] * scale)
                bone.parent = parent and bones[parent.name]
                bone.use_deform = model.data.bones[name].use_deform
    return []


def _retarget(obj: Character, model: Any, space: Matrix) -> list[str]:
    """Another skeleton altogether: each clip is retargeted, and the rig is built again by role."""
    scene, body = characters.scene_of(obj), editing.body_of(obj)
    template = templates.of(
        body, [own for own in stored.components(obj) if not own.is_from_template]
    )
    followed, names = obj.lissom.rig.template, {a: n for n, a in opening.clips_of(obj).items()}
    made: dict[Any, takes.Take] = {}
    with stepping.scene_like(scene) as private:
        trial = bpy.data.objects.new(".Lissom Swap", data := model.data.copy())
        try:
            private.collection.objects.link(trial)
            data.transform(space)
            trial.matrix_world, solver = obj.matrix_world, solve.Solver()
            markup.set_up(trial)
            for action in clips.of(obj):
                layer = Layer(Retarget(obj.name_full, action.name_full), id="swap")
                made[action] = finish(takes.of_layers(trial, [layer], solver))
        except LissomError:
            bpy.data.batch_remove([trial, data])
            raise
    held = [child for child in obj.children if child.parent_type == "BONE"]
    building.build(obj, Kit({}, {}, {}, {}))
    obj.lissom.rig.components.clear()
    former = obj.data
    heirs = {
        action: clips.succeed(obj, action, names.get(action) or action.name) for action in made
    }
    for action, heir in heirs.items():
        slot = versions.slot_for(heir, obj)
        keys.clear_bones(heir, slot)
        action_writer.add(
            heir, slot, [t for t in made[action].tracks if t.path.startswith("pose.")]
        )
        clips.sign(obj, heir, is_rigged=False)
    obj.data, former.use_fake_user = data, True
    data.name = model.data.name
    for bone in obj.pose.bones:
        bone.matrix_basis, bone.rotation_mode = Matrix(), "QUATERNION"
    obj.lissom.capsules.clear()
    markup.set_up(obj)
    wanted = templates.applied(template, editing.body_of(obj))
    if wanted := [replace(own, is_from_template=False) for own in wanted]:
        finish(carrying.apply(obj, wanted))
    warnings = finish(editing.apply_template(obj, followed)) if followed else []
    lost = [child.name for child in held if child.parent_bone not in obj.data.bones]
    return warnings + [f"The new skeleton has no bone for '{name}' to hang from." for name in lost]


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
