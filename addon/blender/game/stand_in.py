"""A temporary character with the game's skeleton, for Blender's exporters to write."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...errors import LissomError
from ...motion import matrices, rotations
from ...motion.game_skeleton import GameSkeleton
from ...motion.rigs import controls, joints
from ...motion.skeleton import NONE, Skeleton
from .. import characters, skin
from ..action_reader import ActionReader
from ..characters import Character
from ..files import export
from ..sampling import stepping
from ..shape_keys import drivers, meshes
from .reel import Shot

_FACING = rotations.from_vector(np.array([0.0, 0.0, np.pi]))  # Blender's front is -Y


def skeleton_for(obj: Character, shot: Shot, *, needs_root: bool) -> GameSkeleton:
    """In metres, upright at the origin, and facing Blender's front."""
    body, rig, base = shot.body, shot.rig, shot.base
    if matrices.determinant(base) <= 0:
        raise LissomError(f"'{obj.name}' has a negative or zero scale; apply it first.")
    meters = characters.scene_of(obj).unit_settings.scale_length
    turn = rotations.multiply(_FACING, rotations.inverse(body.rest_axes))
    turn = turn if body.legs else matrices.rotation_of(base)
    space = matrices.compose(np.zeros(3), turn, matrices.scale_of(base) * meters)
    space = space @ matrices.compose(-shot.anchor, rotations.IDENTITY)
    root = "" if body.root == NONE else body.skeleton.names[body.root]
    rig = rig.bare
    if not rig.has_mechanisms:
        return GameSkeleton.of(rig.skeleton, rig.skeleton.index, root, space, needs_root=needs_root)
    kept = {
        root,
        *(name for name, bone in zip(rig.skeleton.names, rig.bones, strict=True) if bone.deforms),
    }
    kept |= {child.parent_bone for child in obj.children if child.parent_type == "BONE"}
    return GameSkeleton.of(body.skeleton, kept, root, space, needs_root=needs_root)


def losses(obj: Character) -> Iterator[str]:
    """What of the character a game will not get."""
    own, scale = meshes.of(obj), obj.matrix_world.to_scale()
    if max(scale) - min(scale) > 1e-3 * max(scale):
        yield f"The uneven scale of '{obj.name}' cannot follow its bones, so the skin differs."
    for mesh in (other for other in characters.scene_of(obj).objects if other.type == "MESH"):
        if mesh not in own and any(getattr(c, "target", None) == obj for c in mesh.constraints):
            yield f"'{mesh.name}' is held by a constraint, so it is left out; parent it to a bone."
    for other in (child for child in obj.children_recursive if child.type == "ARMATURE"):
        yield f"'{other.name}' is an armature of its own, so it is left out; export it by itself."
    for mesh in own:
        if mesh.constraints or ActionReader.playing(mesh.animation_data).varying():
            yield f"The own motion of '{mesh.name}' is left out; give it a bone."
        if mesh.data.shape_keys and any(one.type != "ARMATURE" for one in mesh.modifiers):
            yield f"The modifiers of '{mesh.name}' are left out, since it has shape keys."


@contextmanager
def built(obj: Character, shot: Shot, game: GameSkeleton, name: str, unit: float) -> Iterator[Any]:
    """Its meshes borrow the names of the character's. `unit` is in metres."""
    with ExitStack() as cleanup:
        data: list[Any] = []
        cleanup.callback(bpy.data.batch_remove, data)
        scene: Any = cleanup.enter_context(stepping.scene_like(characters.scene_of(obj)))
        scene.unit_settings.system, scene.unit_settings.scale_length = "METRIC", unit
        armature = _armature(scene, game.skeleton, data)
        lent = {bpy.data.objects.get((name, None)): armature}
        for mesh in (own for own in meshes.of(obj) if own in export.belongings(obj)):
            lent[mesh] = made = _mesh(scene, obj, mesh, game, data)
            lent[mesh.data] = made.data
            _skin(made, armature, _holder(obj, mesh, shot, game))
        cleanup.enter_context(export.names_lent(lent))
        armature.name = name
        yield armature


def _armature(scene: Any, skeleton: Skeleton, data: list[Any]) -> Any:
    data.append(bpy.data.armatures.new(".Lissom Skeleton"))
    obj: Any = bpy.data.objects.new(".Lissom Skeleton", data[-1])
    scene.collection.objects.link(obj)
    view_layer = scene.view_layers[0]
    view_layer.objects.active = obj
    with bpy.context.temp_override(
        scene=scene, view_layer=view_layer, active_object=obj, object=obj
    ):
        bpy.ops.object.mode_set(mode="EDIT")
        bones = [obj.data.edit_bones.new(name) for name in skeleton.names]
        for joint, bone in enumerate(bones):
            bone.tail = (0, max(skeleton.lengths[joint], 1e-3 * skeleton.lengths.max()), 0)
            bone.matrix = Matrix(skeleton.rest_matrices[joint].tolist())
            bone.parent = (
                None if skeleton.parents[joint] == NONE else bones[skeleton.parents[joint]]
            )
        bpy.ops.object.mode_set(mode="OBJECT")
    return obj


def _mesh(scene: Any, obj: Character, mesh: Any, game: GameSkeleton, data: list[Any]) -> Any:
    """At rest, in the game's space. Modifiers are applied, unless that would lose shape keys."""
    copy = mesh.copy()
    scene.collection.objects.link(copy)
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.parent, copy.hide_viewport = None, False
    for modifier in [own for own in copy.modifiers if own.type == "ARMATURE"]:
        copy.modifiers.remove(modifier)
    if copy.modifiers and not mesh.data.shape_keys:
        scene.view_layers[0].update()
        graph = scene.view_layers[0].depsgraph
        evaluated = copy.evaluated_get(graph)
        data.append(
            bpy.data.meshes.new_from_object(
                evaluated, preserve_all_data_layers=True, depsgraph=graph
            )
        )
    else:
        data.append(mesh.data.copy())
    copy.data = data[-1]
    copy.modifiers.clear()
    if key := copy.data.shape_keys:
        drivers.strip(key)
        key.animation_data_clear()
    placed = game.space @ skin.placement(obj, mesh)
    copy.data.transform(Matrix(placed.tolist()), shape_keys=True)
    if matrices.determinant(placed) < 0:
        copy.data.flip_normals()
    copy.delta_location, copy.delta_rotation_euler, copy.delta_scale = (
        (0, 0, 0),
        (0, 0, 0),
        (1, 1, 1),
    )
    copy.matrix_basis = Matrix.Identity(4)
    return copy


def _holder(obj: Character, mesh: Any, shot: Shot, game: GameSkeleton) -> str:
    """The joint that carries a mesh that is not skinned, or an empty string if it is."""
    if any(own.type == "ARMATURE" for own in mesh.modifiers) or mesh.parent_type == "ARMATURE":
        return ""
    while mesh.parent not in (obj, None):
        mesh = mesh.parent
    bone = mesh.parent_bone if mesh.parent_type == "BONE" else ""
    if bone in game.skeleton.index:
        return bone
    plain = joints.plain_skeleton(shot.rig)
    leader = controls.at_half_influence(shot.rig, plain).leaders.get(
        shot.rig.skeleton.index.get(bone, NONE)
    )
    name = "" if leader is None else plain.names[leader]
    return name if name in game.skeleton.index else game.skeleton.names[0]


def _skin(mesh: Any, armature: Any, holder: str) -> None:
    mesh.parent, mesh.parent_type = armature, "OBJECT"
    mesh.modifiers.new("Armature", "ARMATURE").object = armature
    if holder:
        mesh.vertex_groups.clear()
        mesh.vertex_groups.new(name=holder).add(range(len(mesh.data.vertices)), 1.0, "REPLACE")
        return
    # Unweighted points follow the object in Blender, and so the root here.
    bones = armature.data.bones
    used = {group.index for group in mesh.vertex_groups if group.name in bones}
    loose = [
        v.index
        for v in mesh.data.vertices
        if not any(g.weight and g.group in used for g in v.groups)
    ]
    if loose:
        groups = mesh.vertex_groups
        (groups.get(bones[0].name) or groups.new(name=bones[0].name)).add(loose, 1.0, "REPLACE")
