"""The settings of an Impulse layer."""

from typing import Any

from bpy.types import UILayout

from .. import springs, widgets

ICON = "FORCE_HARMONIC"


def draw(layout: UILayout, settings: Any) -> None:
    layout.prop(settings, "source")
    if settings.source == "TRIGGER":
        layout.prop(settings, "trigger")
    widgets.target(layout, settings)
    in_bone = settings.space == "BONE"
    widgets.vector(
        layout, settings, "rotation", ("Turn X", "Y", "Z") if in_bone else ("Pitch", "Roll", "Yaw")
    )
    widgets.vector(
        layout,
        settings,
        "translation",
        ("Move X %", "Y %", "Z %") if in_bone else ("Right %", "Forward %", "Up %"),
    )
    springs.response(layout, settings.response)


def draw_advanced(layout: UILayout, settings: Any) -> None:
    layout.prop(settings, "space")
    widgets.properties(layout, settings, "variation", "seed", align=True)
    springs.physical_terms(layout, settings.response)
