"""Runs Blender's own exporters on a scene that is not the animator's."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene

from ...errors import LissomError
from ...formats import files
from .. import versions
from .opening import enable
from .quiet import last_line, silenced


def options(suffix: str, name: str | None, *, keeps_keys: bool) -> dict[str, Any]:
    """With no `name`, the clips are on NLA tracks."""
    if suffix == ".bvh":
        return {}
    if suffix == ".fbx":
        return {
            "add_leaf_bones": False,
            "bake_anim_use_all_actions": False,
            "bake_anim_use_nla_strips": name is None,
            "bake_anim_simplify_factor": 0.0,  # the default costs 0.2 cm
            "path_mode": "COPY",
            "embed_textures": True,
        }
    found = {
        "export_format": "GLB" if suffix == ".glb" else "GLTF_SEPARATE",
        "use_active_scene": True,
        "export_animation_mode": "NLA_TRACKS" if name is None else "ACTIVE_ACTIONS",
        "export_nla_strips_merged_animation_name": name or "",
        "export_frame_range": name is not None,
        "export_anim_slide_to_zero": True,
        "export_optimize_animation_size": False,
        "export_anim_single_armature": False,  # or 4.2 merges in every action of the file
    }
    if keeps_keys:
        found |= {"export_animation_mode": "ACTIONS", "export_force_sampling": False}
        found |= {"export_merge_animation": "NLA_TRACK"} if versions.HAS_SLOTS else {}
    return found


def run(scene: Scene, lead: Object, path: Path, chosen: Mapping[str, Any]) -> None:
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
            _export(str(path.resolve()), path.suffix.lower(), scene, chosen)
    except RuntimeError as error:
        raise LissomError(f"'{path.name}' cannot be exported: {last_line(error)}.") from error
    finally:
        if window and (window.scene, window.view_layer) != shown:
            window.scene, window.view_layer = shown  # the glTF exporter switches the window's scene


def _export(path: str, suffix: str, scene: Scene, chosen: Mapping[str, Any]) -> None:
    if suffix == ".fbx":
        enable("io_scene_fbx")
        with _images_named():
            bpy.ops.export_scene.fbx(filepath=path, **chosen)
    elif suffix == ".bvh":
        enable("io_anim_bvh")
        bpy.ops.export_anim.bvh(
            filepath=path, frame_start=scene.frame_start, frame_end=scene.frame_end
        )
    else:
        enable("io_scene_gltf2")
        bpy.ops.export_scene.gltf(filepath=path, **chosen)


@contextmanager
def _images_named() -> Iterator[None]:
    """FBX tells images apart by their paths, which those packed by an importer lack."""
    nameless = [
        own for own in bpy.data.images if own.packed_file and not (own.filepath_raw or own.library)
    ]
    try:
        for image in nameless:
            image.filepath_raw = f"{files.file_stem(image.name)}.{image.file_format.lower()}"
        yield
    finally:
        for image in nameless:
            image.filepath_raw = ""
