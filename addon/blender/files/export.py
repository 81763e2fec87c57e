"""Exports baked characters from temporary copies, so that the open scene stays as it is."""

import math
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene
from mathutils import Matrix

from ...errors import LissomError, listed
from ...formats import files
from .. import bake, characters, live, versions
from ..action_writer import Track
from ..characters import Character
from ..sampling import dependencies, stepping
from ..shape_keys import clips, drivers, meshes
from ..takes import Take
from . import fbx
from .opening import enable
from .quiet import last_line, silenced

EXPORTABLE = (".glb", ".gltf", ".fbx", ".bvh")


def require_format(path: Path, formats: tuple[str, ...] = EXPORTABLE) -> None:
    if path.suffix.lower() not in formats:
        raise LissomError(f"'{path}' must end in one of {listed(formats)}.")


def clip_name(obj: Character) -> str:
    action = characters.active_action(obj)
    action = action.lissom.source if characters.is_baked(action) else action
    return action.name if action else obj.name


def export(takes: Mapping[Character, Take], path: Path, name: str) -> list[str]:
    """Write the characters, with their meshes and props, and one clip. Returns any warnings."""
    require_format(path)
    lead = next(iter(takes))
    if len(takes) > 1 and path.suffix.lower() == ".bvh":
        raise LissomError(f"A BVH file holds one character, and there are {len(takes)}.")
    with live.quietly(lead), ExitStack() as cleanup:
        scene = cleanup.enter_context(stepping.scene_like(characters.scene_of(lead)))
        scene.frame_start = scene.frame_end = 0
        copies = stepping.copy_together(
            list(dict.fromkeys(o for obj in takes for o in _belongings(obj)))
        )
        for copy in copies.values():
            scene.collection.objects.link(copy)
        first, stand_ins = min(take.first for take in takes.values()), dict[Any, Any]()
        for obj, take in takes.items():
            # A scene's range cannot start below zero, though an action can.
            keys = [track.shifted(max(0, -first)) for track in take.tracks]
            action = bake.write(obj, keys, ".Lissom Export")
            cleanup.callback(bpy.data.actions.remove, action)
            _play_only(copies[obj], action)
            for mesh, tracks in _shaped(obj, take, copies):
                shifted = [track.shifted(max(0, -first)) for track in tracks]
                own = cleanup.enter_context(_own_mesh(copies[mesh], action, shifted))
                stand_ins[mesh.data] = own
            armature = cleanup.enter_context(_own_armature(copies[obj]))
            if path.suffix.lower() == ".fbx":
                fbx.keep_apart(copies[obj], scene, take.tracks)
            elif path.suffix.lower() == ".bvh":
                # The exporter writes the armature's own space, and readers expect Y to be up.
                turn = (
                    Matrix.Rotation(-math.pi / 2, 4, "X").to_quaternion()
                    @ obj.matrix_world.to_quaternion()
                )
                armature.transform(turn.to_matrix().to_4x4())
        scene.frame_end = max(take.last for take in takes.values()) + max(0, -first)
        scene.frame_start = max(0, first)
        stand_ins |= {**copies, bpy.data.scenes.get((name, None)): None}
        cleanup.enter_context(_names_lent(stand_ins))
        scene.name = name  # FBX names its take after the scene
        with files.replacing(path) as draft:
            _write(scene, copies[lead], draft, name)
    is_lossy = path.suffix.lower() == ".bvh" and bool(takes[lead].shapes)
    return ["A BVH file cannot hold the shape keys' motion."] * is_lossy


def save_blend(path: Path) -> None:
    with files.replacing(path) as draft, silenced():
        # Relative paths would be worked out from the temporary folder.
        if bpy.data.filepath:
            bpy.ops.file.make_paths_absolute()
        bpy.ops.wm.save_as_mainfile(
            filepath=str(draft.resolve()), copy=True, compress=True, relative_remap=False
        )


def _belongings(obj: Character) -> list[Object]:
    """The armature, what hangs from it or is skinned to it, and what it hangs from."""
    scene = characters.scene_of(obj)
    found = [obj, *obj.children_recursive, *(o for o in scene.objects if o.find_armature() == obj)]
    shapes = {bone.custom_shape for bone in obj.pose.bones}
    found = [o for o in found if o not in shapes and (o == obj or not o.hide_render)]
    parent = obj.parent
    while parent:
        found.append(parent)
        parent = parent.parent
    return [*found, *dependencies.leading_back(obj)]


@contextmanager
def _own_armature(copy: Any) -> Iterator[Any]:
    shared = copy.data
    copy.data = own = shared.copy()
    own.pose_position = "POSE"
    try:
        yield own
    finally:
        copy.data = shared
        bpy.data.armatures.remove(own)


def _shaped(obj: Character, take: Take, exported: Container[Any]) -> list[tuple[Any, Any]]:
    found = meshes.shaped(obj)
    return [
        (found[name], tracks) for name, tracks in take.shapes.items() if found[name] in exported
    ]


@contextmanager
def _own_mesh(copy: Any, clip: Any, tracks: Sequence[Track]) -> Iterator[Any]:
    """Its shape keys play the tracks, as part of the clip."""
    shared = copy.data
    copy.data = own = shared.copy()
    action = clip
    try:
        drivers.strip(own.shape_keys)
        action, slot = clips.write_one(clip, own.shape_keys, tracks)
        _play_only(own.shape_keys, action, slot)
        for modifier in [m for m in copy.modifiers if m.type != "ARMATURE"]:
            copy.modifiers.remove(modifier)  # FBX would apply it, and lose the shape keys
        yield own
    finally:
        copy.data = shared
        bpy.data.batch_remove([own] if action == clip else [own, action])


def _play_only(copy: Any, action: Any, slot: versions.Slot = None) -> None:
    animation = copy.animation_data or copy.animation_data_create()
    animation.use_tweak_mode = False
    if not dependencies.strips_of(copy):
        for track in list(animation.nla_tracks):
            animation.nla_tracks.remove(track)
    animation.action_influence, animation.action_blend_type = 1.0, "REPLACE"
    versions.assign(copy, action, slot)


@contextmanager
def _names_lent(copies: Mapping[Any, Any]) -> Iterator[None]:
    """Files name their nodes and meshes after data-blocks, so a copy borrows its original's."""
    names = {
        block: block.name
        for block in copies
        if block and not (block.library or block.override_library)
    }
    try:
        for block, name in names.items():
            block.name = f".Lissom {block.session_uid}"
            if copies[block]:
                copies[block].name = name
        yield
    finally:
        for block, name in names.items():
            holder = copies[block] or bpy.data.scenes.get((name, None))
            if holder:
                holder.name = f".Lissom Copy {block.session_uid}"
            block.name = name


def _write(scene: Scene, lead: Object, path: Path, name: str) -> None:
    view_layer = scene.view_layers[0]
    view_layer.objects.active = lead
    scene.frame_set(scene.frame_start)
    window: Any = bpy.context.window
    shown = window and (window.scene, window.view_layer)
    try:
        with (
            silenced(),
            bpy.context.temp_override(
                scene=scene, view_layer=view_layer, object=lead, active_object=lead
            ),
        ):
            _run_exporter(str(path.resolve()), path.suffix.lower(), scene, name)
    except RuntimeError as error:
        raise LissomError(f"'{path.name}' cannot be exported: {last_line(error)}.") from error
    finally:
        if window and (window.scene, window.view_layer) != shown:
            window.scene, window.view_layer = shown  # the glTF exporter switches the window's scene


def _run_exporter(path: str, suffix: str, scene: Scene, name: str) -> None:
    if suffix == ".fbx":
        enable("io_scene_fbx")
        bpy.ops.export_scene.fbx(
            filepath=path,
            add_leaf_bones=False,
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=False,
            bake_anim_simplify_factor=0.0,  # the default costs 0.2 cm
            path_mode="COPY",
            embed_textures=True,
        )
    elif suffix == ".bvh":
        enable("io_anim_bvh")
        bpy.ops.export_anim.bvh(
            filepath=path, frame_start=scene.frame_start, frame_end=scene.frame_end
        )
    else:
        enable("io_scene_gltf2")
        bpy.ops.export_scene.gltf(
            filepath=path,
            export_format="GLB" if suffix == ".glb" else "GLTF_SEPARATE",
            use_active_scene=True,
            export_animation_mode="ACTIVE_ACTIONS",
            export_nla_strips_merged_animation_name=name,
            export_frame_range=True,
            export_anim_slide_to_zero=True,
            export_optimize_animation_size=False,
        )
