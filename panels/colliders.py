"""A list of colliders, with the settings of the active one."""

from typing import Any

from bpy.types import UILayout

from . import widgets
from .base import RowList

_ICONS = {"SPHERE": "SPHERE", "CAPSULE": "MESH_CAPSULE", "PLANE": "MESH_PLANE"}


class LISSOM_UL_colliders(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        names = {"BONE": item.bone, "OBJECT": item.object and item.object.name, "WORLD": "World"}
        layout.label(text=names[item.anchor] or "Nowhere", icon=_ICONS[item.shape], translate=False)
        layout.prop(item, "enabled", text="")


def draw(layout: UILayout, owner: Any, name: str) -> None:
    collider = widgets.editable_list(
        layout, "LISSOM_UL_colliders", owner, name, rows=3, can_copy=True
    )
    if collider is None:
        return
    widgets.properties(layout, collider, "shape", "anchor")
    if collider.anchor == "OBJECT":
        layout.prop(collider, "object")
        return
    if collider.anchor == "BONE":
        widgets.bone(layout, collider, "bone")
    widgets.vector(layout, collider, "start", ("Place X %", "Y %", "Z %"))
    if collider.shape == "CAPSULE":
        widgets.vector(layout, collider, "end", ("End X %", "Y %", "Z %"))
    if collider.shape != "PLANE":
        layout.prop(collider, "radius")


CLASSES = (LISSOM_UL_colliders,)
