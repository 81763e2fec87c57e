"""The settings of a Ragdoll layer."""

from typing import Any

from bpy.types import UILayout

from .. import colliders, widgets
from ..base import RowList

ICON = "RIGID_BODY_CONSTRAINT"
_AXES = ("Bend", "Side", "Twist")


class LISSOM_UL_bodies(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        row = layout.split(factor=0.62)
        row.label(text=item.bone, icon="BONE_DATA", translate=False)
        row.label(text=f"{item.mass:.1f} kg")


def draw(layout: UILayout, settings: Any) -> None:
    widgets.properties(layout, settings, "trigger", "delay")
    widgets.parameter_value(layout, settings, "strength", "Strength")
    widgets.properties(layout, settings, "reflexes", "injured", "obstacles")
    if body := widgets.section(layout, "ragdoll_push", "Push"):
        widgets.vector(body, settings, "push", ("Right", "Forward", "Up"))
        body.prop(settings, "pushed")
        if settings.pushed == "BONE":
            widgets.bone(body, settings, "bone")
    layout.prop(settings, "recovers")
    if settings.recovers:
        widgets.properties(layout, settings, "duration", "blend", "face_up", "face_down")
    layout.prop(settings, "hangs")
    if settings.hangs:
        widgets.landmark(layout, settings, "target")
        layout.prop(settings, "by_left")
    if body := widgets.section(layout, "ragdoll_bodies", "Bodies"):
        _bodies(body, settings)


def draw_advanced(layout: UILayout, settings: Any) -> None:
    widgets.parameter(layout, settings, "strength", "Strength By")
    widgets.properties(layout, settings, "balance", "floor", *["height"] * settings.floor)
    widgets.properties(layout, settings, "friction", "self_collision", "uses_skin")


def _bodies(layout: UILayout, settings: Any) -> None:
    text = "Reset Bodies" if settings.bodies else "List Bodies"
    layout.operator("lissom.list_bodies", text=text, icon="OUTLINER_OB_ARMATURE")
    if not settings.bodies:
        return
    if own := widgets.editable_list(layout, "LISSOM_UL_bodies", settings, "bodies", rows=5):
        widgets.bone(layout, own, "bone")
        layout.prop(own, "mass")
        column = layout.column(align=True)
        for axis, label in enumerate(_AXES):
            row = column.row(align=True)
            row.prop(own, "lowest", index=axis, text=label)
            row.prop(own, "highest", index=axis, text="")
    layout.label(text="Body Capsules")
    colliders.draw(layout, settings.id_data.lissom, "capsules")


CLASSES = (LISSOM_UL_bodies,)
