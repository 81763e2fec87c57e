"""The settings of a Spring Keys layer."""

from typing import Any

from bpy.types import UILayout

from ...addon.blender import stack
from .. import springs, widgets
from ..base import RowList

ICON = "IPO_ELASTIC"
_ICONS = {"LINEAR": "IPO_LINEAR", "CUBIC": "IPO_BEZIER", "SPRING": ICON, "CURVE": "IPO_BACK"}


class LISSOM_UL_styles(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        layout.label(text=springs.portion_label(item), icon=_ICONS[item.method], translate=False)


def draw(layout: UILayout, settings: Any) -> None:
    style = widgets.editable_list(
        layout, "LISSOM_UL_styles", settings, "styles", rows=3, can_copy=True
    )
    if style is None:
        return
    springs.portion(layout, style)
    widgets.properties(layout, style, "method", "delay")
    if style.method == "SPRING":
        layout.prop(style, "lead")
        springs.response(layout, style.response)
    elif style.method == "CURVE":
        widgets.curve(layout, style.ease)


def draw_advanced(layout: UILayout, settings: Any) -> None:
    widgets.properties(layout, settings, "loop", "hold_feet")
    style = stack.item_at(settings.styles, settings.styles_index)
    if style and style.method == "SPRING":
        springs.physical_terms(layout, style.response)


CLASSES = (LISSOM_UL_styles,)
