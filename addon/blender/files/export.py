"""Exports baked characters from temporary copies, so that the open scene stays as it is."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import bpy
from bpy.types import Object
from mathutils import Matrix

from ...errors import LissomError, listed
from ...formats import files
from .. import bake, characters, live, versions
from ..characters import Character
from ..rigging import stored
from ..sampling import dependencies, stepping
from ..shape_keys import clips, drivers, meshes
from ..takes import Take
from . import exporters, fbx
from .quiet import silenced

EXPORTABLE = (".glb", ".gltf", ".fbx", ".bvh")
_WITHOUT_CONTROLS = {
    ".glb": {"export_def_bones": True},
    ".gltf": {"export_def_bones": True},
    ".fbx": {"use_armature_deform_only": True},
}

Reel: TypeAlias = Mapping[str, Mapping[Character, Take]]  # by the name of each clip


def require_format(path: Path, formats: tuple[str, ...] = EXPORTABLE) -> None:
    if path.suffix.lower() not in formats:
        raise LissomError(f"'{path}' must end in one of {listed(formats)}.")


def clip_name(obj: Character) -> str:
    action = characters.active_action(obj)
    if action is None:
        return obj.name
    source = (action.lissom.source or obj).name if characters.is_baked(action) else ""
    return (
        source
        if source and action.name.startswith(f"{source} Baked")
        else characters.clip_name(action)
    )


def export(takes: Mapping[Character, Take], path: Path, name: str) -> list[str]:
    """Write the characters, with their meshes and props, and one clip. Returns any warnings."""
    return export_clips({name: takes}, path)


def export_clips(
    reel: Reel,
    path: Path,
    fbx_options: Mapping[str, Any] | None = None,
    *,
    keeps_keys: bool = False,
) -> list[str]:
    """With `keeps_keys`, a glTF file gets the keys as they are, and not one on every frame."""
    require_format(path)
    (name, takes), suffix = next(iter(reel.items())), path.suffix.lower()
    lead = next(iter(takes))
    for count, things in ((len(takes), "character"), (len(reel), "clip")):
        if count > 1 and suffix == ".bvh":
            raise LissomError(f"A BVH file holds one {things}, and there are {count}.")
    on_tracks = len(reel) > 1 or keeps_keys
    with live.quietly(lead), ExitStack() as cleanup:
        scene = cleanup.enter_context(stepping.scene_like(characters.scene_of(lead)))
        scene.frame_start = scene.frame_end = 0
        copies = stepping.copy_together(
            list(dict.fromkeys(o for obj in takes for o in belongings(obj)))
        )
        for copy in copies.values():
            scene.collection.objects.link(copy)
        stand_ins: dict[Any, Any] = {}
        added = {obj: stored.tags(obj) for obj in takes}
        for obj in takes:
            stand_ins |= _cast(obj, reel, copies, cleanup, on_tracks=on_tracks)
            armature = cleanup.enter_context(_own_armature(copies[obj]))
            for bone in armature.bones if any(added.values()) else ():
                is_carrier = any(child.parent_bone == bone.name for child in obj.children)
                bone.use_deform = (
                    is_carrier or bone.name not in added[obj]
                )  # the exporters take these
            if suffix == ".fbx":
                fbx.keep_apart(
                    copies[obj], scene, [t for c in reel.values() for t in c[obj].tracks]
                )
            elif suffix == ".bvh":
                # The exporter writes the armature's own space, and readers expect Y to be up.
                turn = (
                    Matrix.Rotation(-math.pi / 2, 4, "X").to_quaternion()
                    @ obj.matrix_world.to_quaternion()
                )
                armature.transform(turn.to_matrix().to_4x4())
        scene.frame_end, scene.frame_start = reversed(_range(takes))
        stand_ins |= {**copies, bpy.data.scenes.get((name, None)): None}
        cleanup.enter_context(names_lent(stand_ins))
        scene.name = name  # FBX names its take after the scene
        with files.replacing(path) as draft:
            options = exporters.options(suffix, None if on_tracks else name, keeps_keys=keeps_keys)
            options |= _WITHOUT_CONTROLS.get(suffix, {}) if any(added.values()) else {}
            extra = fbx_options if suffix == ".fbx" else None
            exporters.run(scene, copies[lead], draft, {**options, **(extra or {})})
    is_shaped = any(take.shapes for clip in reel.values() for take in clip.values())
    if is_shaped and suffix == ".fbx" and len(reel) > 1:
        return ["An FBX file with several clips cannot hold the shape keys' motion."]
    return ["A BVH file cannot hold the shape keys' motion."] * (is_shaped and suffix == ".bvh")


def save_blend(path: Path, *, keeps_paths: bool = False) -> None:
    """`keeps_paths` is for a file that stays in its folder."""
    with files.replacing(path) as draft, silenced():
        # Relative paths would be worked out from the temporary folder.
        if bpy.data.filepath and not keeps_paths:
            bpy.ops.file.make_paths_absolute()
        bpy.ops.wm.save_as_mainfile(
            filepath=str(draft.resolve()), copy=True, compress=True, relative_remap=False
        )


def belongings(obj: Character) -> list[Object]:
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


def _range(takes: Mapping[Character, Take]) -> tuple[int, int]:
    """A scene's range cannot start below zero, though an action can."""
    first, last = min(t.first for t in takes.values()), max(t.last for t in takes.values())
    return max(0, first), last + max(0, -first)


def _cast(
    obj: Character, reel: Reel, copies: Mapping[Any, Any], cleanup: ExitStack, *, on_tracks: bool
) -> dict[Any, Any]:
    """Have the copies play the clips. Returns the meshes that stand in for the shaped ones."""
    shaped = {name: mesh for name, mesh in meshes.shaped(obj).items() if mesh in copies}
    own = {
        name: cleanup.enter_context(_own_mesh(copies[mesh]))
        for name, mesh in shaped.items()
        if any(name in takes[obj].shapes for takes in reel.values())
    }
    played: dict[Any, list[tuple[str, Any, versions.Slot]]] = defaultdict(list)
    for name, takes in reel.items():
        take, span = takes[obj], _range(takes)
        shift = span[1] - max(one.last for one in takes.values())
        action = bake.write(obj, [track.shifted(shift) for track in take.tracks], ".Lissom Export")
        made = {copies[obj]: (action, None)}
        for mesh in own.keys() & take.shapes.keys():
            tracks = [track.shifted(shift) for track in take.shapes[mesh]]
            made[own[mesh].shape_keys] = clips.write_one(action, own[mesh].shape_keys, tracks)
        for owner, (written, slot) in made.items():
            written.use_frame_range, written.frame_range = True, span
            played[owner].append((name, written, slot))
        cleanup.callback(bpy.data.batch_remove, list({own for own, _ in made.values()}))
    for owner, entries in played.items():
        if on_tracks:
            _line_up(owner, entries)
        else:
            _play_only(owner, *entries[0][1:])
    return {shaped[name].data: data for name, data in own.items()}


@contextmanager
def _own_mesh(copy: Any) -> Iterator[Any]:
    shared = copy.data
    copy.data = own = shared.copy()
    try:
        drivers.strip(own.shape_keys)
        for modifier in [m for m in copy.modifiers if m.type != "ARMATURE"]:
            copy.modifiers.remove(modifier)  # FBX would apply it, and lose the shape keys
        yield own
    finally:
        copy.data = shared
        bpy.data.batch_remove([own])


def _line_up(copy: Any, entries: Sequence[tuple[str, Any, versions.Slot]]) -> None:
    """A track for each clip, which is how the exporters take several."""
    _play_only(copy, None)
    tracks = copy.animation_data.nla_tracks
    for track in list(tracks):
        tracks.remove(track)
    copy.animation_data.use_nla = True
    for name, action, slot in entries:
        track = tracks.new()
        strip = track.strips.new(name, round(action.frame_range[0]), action)
        track.name = strip.name = name
        if slot := slot or versions.slot_for(action, copy):
            strip.action_slot = slot


def _play_only(copy: Any, action: Any, slot: versions.Slot = None) -> None:
    animation = copy.animation_data or copy.animation_data_create()
    animation.use_tweak_mode = False
    if not dependencies.strips_of(copy):
        for track in list(animation.nla_tracks):
            animation.nla_tracks.remove(track)
    animation.action_influence, animation.action_blend_type = 1.0, "REPLACE"
    versions.assign(copy, action, slot)


@contextmanager
def names_lent(copies: Mapping[Any, Any]) -> Iterator[None]:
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
