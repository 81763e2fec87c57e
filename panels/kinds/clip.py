"""The settings of a Clip layer."""

from typing import Any

from bpy.types import UILayout

from .. import widgets

ICON = "ACTION"


def draw(layout: UILayout, settings: Any) -> None:
    layout.prop(settings, "own_action" if settings.own_action else "action")
    widgets.properties(layout, settings, "blend", "playback")
    if settings.playback == "TRIGGER":
        layout.prop(settings, "trigger")
        widgets.properties(layout, settings, "blend_in", "blend_out", align=True)
    layout.prop(settings, "speed")
    layout.prop(settings, "hold_facing" if settings.blend == "OVERRIDE" else "reference")
    if body := widgets.section(layout, "time_warp", "Time Warp"):
        widgets.curve(body, settings.time_warp)


def draw_advanced(layout: UILayout, settings: Any) -> None:
    if settings.playback == "LOOP":
        widgets.parameter(layout, settings, "speed_parameter", "Speed By")
    widgets.properties(
        layout, settings, "offset" if settings.playback == "LOOP" else "hold", "root_motion"
    )
    if not settings.own_action:
        layout.prop(settings, "own_action")
