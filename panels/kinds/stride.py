"""The settings of a Stride layer."""

from typing import Any

from bpy.types import UILayout

from ...addon.blender import characters, live
from ...addon.blender.characters import Character
from ...addon.layers.stride.settings import PACES
from .. import widgets
from ..base import RowList

ICON = "MOD_ARMATURE"


class LISSOM_UL_leg_phases(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        row = layout.split(factor=0.65, align=True)
        widgets.bone(row, item, "bone", "")
        row.prop(item, "phase", text="")


def draw(layout: UILayout, settings: Any) -> None:
    travel = settings.travel
    widgets.travel(layout, travel)
    if travel.mode != "KEYED":
        widgets.parameter_value(layout, travel, "speed", "Speed")
    widgets.parameter_value(layout, settings, "crouch", "Crouch")
    widgets.properties(layout, settings, "ground", "facing")
    _cycle_length(layout, settings.id_data)
    for gait, name in PACES.items():
        if body := widgets.section(layout, name, gait.value):
            pace = getattr(settings, name)
            if not pace.cycle:
                widgets.properties(body, pace, "speed", "step", "contact", "bounce", align=True)
            body.prop(pace, "cycle")
    if body := widgets.section(layout, "legs", "Legs"):
        body.prop(settings, "pattern")
        widgets.editable_list(body, "LISSOM_UL_leg_phases", settings, "legs", rows=2)
    if body := widgets.section(layout, "wall_run", "Wall Run"):
        widgets.properties(body, settings.wall_run, "walls", "distance", "height")


def draw_advanced(layout: UILayout, settings: Any) -> None:
    widgets.parameter(layout, settings.travel, "speed", "Speed By")
    widgets.parameter(layout, settings, "crouch", "Crouch By")
    widgets.properties(layout, settings, "loop", "balance")
    if settings.ground:
        layout.prop(settings, "reach", text="Search")


def _cycle_length(layout: UILayout, obj: Character) -> None:
    scene, wheel = characters.scene_of(obj), live.status(obj).wheel
    fps = characters.fps_of(scene)
    period = wheel and wheel.period(scene.frame_current / fps)
    layout.label(
        text=f"One cycle: {period * fps:.1f} frames" if period else "Standing", icon="TIME"
    )


CLASSES = (LISSOM_UL_leg_phases,)
