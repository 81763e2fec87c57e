"""The settings of a Secondary Motion layer."""

from typing import Any

from bpy.types import UILayout

from ...addon.layers.secondary.settings import Find
from .. import colliders, springs, widgets
from ..base import RowList

ICON = "STRANDS"


class LISSOM_UL_swinging(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        name = item.first or "No Bone" if item.part == "BONES" else Find[item.part].value
        layout.label(
            text=name, icon="BONE_DATA" if item.pin == "FREE" else "PINNED", translate=False
        )


def draw(layout: UILayout, settings: Any) -> None:
    chain = widgets.editable_list(layout, "LISSOM_UL_swinging", settings, "chains", rows=2)
    layout.operator("lissom.add_selected_chains", icon="RESTRICT_SELECT_OFF")
    if chain and (body := widgets.section(layout, "chain", "Chain")):
        _chain(body, chain)
    widgets.properties(layout, settings, "inertia", "gravity", "limit", "loop")
    springs.response(layout, settings.response)
    if body := widgets.section(layout, "along", "Along the Chain"):
        for name in ("stiffness", "damping", "gravity"):
            if inner := widgets.section(
                body, f"{name}_curve", name.title(), closed=name != "stiffness"
            ):
                widgets.curve(inner, getattr(settings, f"{name}_curve"))
    if body := widgets.section(layout, "collision", "Collision"):
        widgets.properties(body, settings, "body", "thickness")
        colliders.draw(body, settings, "colliders")
        if settings.body and (inner := widgets.section(body, "capsules", "Body Capsules")):
            inner.operator("lissom.fit_capsules", icon="MESH_CAPSULE")
            colliders.draw(inner, settings.id_data.lissom, "capsules")
    if body := widgets.section(layout, "wind", "Wind"):
        widgets.properties(body, settings, "wind", "gusts", "seed", "force_fields", "drag")


def draw_advanced(layout: UILayout, settings: Any) -> None:
    springs.physical_terms(layout, settings.response)
    widgets.properties(layout, settings, "stretch", "links")
    if settings.links != "NONE":
        layout.prop(settings, "link_strength")
    widgets.properties(layout, settings, "rate", "pre_roll", "teleport")
    layout.prop(settings, "reset", placeholder="Trigger Name")


def _chain(layout: UILayout, chain: Any) -> None:
    layout.prop(chain, "part")
    if chain.part == "BONES":
        widgets.bone(layout, chain, "first")
        widgets.bone(layout, chain, "last")
    widgets.properties(layout, chain, "softness", "pin")
    if chain.pin == "BONE":
        widgets.bone(layout, chain, "pin_bone")
    elif chain.pin == "OBJECT":
        layout.prop(chain, "pin_object")


CLASSES = (LISSOM_UL_swinging,)
