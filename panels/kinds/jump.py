"""The settings of a Jump layer."""

from typing import Any

from bpy.types import UILayout

from .. import widgets

ICON = "SPHERECURVE"


_MEASURES = {"HEIGHT": ["height"], "AIR_TIME": ["air_time"], "SHAPED": ["height", "air_time"]}


def draw(layout: UILayout, settings: Any) -> None:
    widgets.properties(layout, settings, "trigger", "arc")
    widgets.properties(layout, settings, *_MEASURES[settings.arc], align=True)
    if settings.arc == "SHAPED":
        widgets.curve(layout, settings.shape)
    depth = ["squash_depth"] if settings.squash_time else []
    widgets.properties(layout, settings, "squash_time", *depth, align=True)


def draw_advanced(layout: UILayout, settings: Any) -> None:
    widgets.properties(layout, settings, "landing", "blend")
