"""Pieces of interface that the spring layers share."""

from typing import Any

from bpy.types import UILayout

from ..addon.blender import curve_widget
from ..addon.layers.portions import Portion
from ..addon.layers.response import Response
from . import widgets
from .base import RowList


class LISSOM_UL_lags(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        layout.label(text=portion_label(item), translate=False)
        layout.prop(item, "seconds", text="", emboss=False)


def lags(layout: UILayout, settings: Any) -> None:
    body = widgets.section(layout, "lags", "Lag")
    if body and (lag := widgets.editable_list(body, "LISSOM_UL_lags", settings, "lags", rows=3)):
        portion(body, lag)
        body.prop(lag, "seconds")


def response(layout: UILayout, stored: Any) -> None:
    widgets.properties(layout, stored, "settle_time", "overshoot", align=True)
    row = layout.row(align=True)
    for feel in ("snappy", "soft", "heavy", "bouncy"):
        button = row.operator("lissom.set_feel", text=feel.title())
        button.feel, button.path = feel.upper(), stored.path_from_id()
    title = f"Response over {Response(stored.settle_time).plot_seconds:g} s"
    body = widgets.section(layout, "response", title, closed=False)
    if body and (node := curve_widget.node_for(stored)):
        body.enabled = body.use_property_split = False
        body.template_curve_mapping(node, "mapping")


def physical_terms(layout: UILayout, stored: Any) -> None:
    widgets.properties(layout, stored, "stiffness", "damping", align=True)


def portion(layout: UILayout, entry: Any) -> None:
    layout.prop(entry, "part")
    if entry.part == "BONE":
        widgets.bone(layout, entry, "bone")


def portion_label(entry: Any) -> str:
    return entry.bone or "No Bone" if entry.part == "BONE" else Portion[entry.part].value


CLASSES = (LISSOM_UL_lags,)
