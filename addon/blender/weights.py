"""Copies skin weights from some meshes to another, with Blender's Data Transfer."""

from collections.abc import Sequence
from typing import Any

import bpy
from mathutils import Matrix

from . import characters, skin
from .characters import Character
from .sampling import stepping


def copy(obj: Character, sources: Sequence[Any], mesh: Any) -> None:
    """From the nearest surface, with all of them at rest. They replace its weights for bones."""
    if mesh.data.users > 1:
        mesh.data = mesh.data.copy()
    for group in [own for own in mesh.vertex_groups if own.name in obj.data.bones]:
        mesh.vertex_groups.remove(group)
    with stepping.scene_like(characters.scene_of(obj)) as scene:
        layer, twins = scene.view_layers[0], [_at_rest(obj, own, scene) for own in sources]
        target, spare = _at_rest(obj, mesh, scene, mesh.data), [own.data for own in twins]
        try:
            layer.update()
            given: dict[str, Any] = {"scene": scene, "view_layer": layer, "active_object": twins[0]}
            with bpy.context.temp_override(**given, selected_editable_objects=twins):
                if len(twins) > 1:
                    bpy.ops.object.join()
            chosen = {"selected_editable_objects": [target], "object": twins[0]}
            with bpy.context.temp_override(**given, **chosen):
                bpy.ops.object.data_transfer(
                    data_type="VGROUP_WEIGHTS",
                    vert_mapping="POLYINTERP_NEAREST",
                    layers_select_src="ALL",
                    layers_select_dst="NAME",
                )
        finally:
            bpy.data.batch_remove(spare)


def _at_rest(obj: Character, mesh: Any, scene: Any, data: Any = None) -> Any:
    twin = bpy.data.objects.new(".Lissom Weights", data or mesh.data.copy())
    twin.matrix_world = Matrix(skin.placement(obj, mesh).tolist())
    scene.collection.objects.link(twin)
    return twin
