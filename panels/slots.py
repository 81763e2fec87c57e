"""What the analysis found in a clip, or the animator's corrections to it."""

import math
from typing import Any

from bpy.types import UILayout

from ..addon.blender import charts, stack
from ..addon.blender.characters import Character


def analysis(layout: UILayout, slot: Any) -> None:
    obj = slot.id_data
    readout = charts.readout(obj, stack.active(obj))
    found = readout and slot.action and readout.footwork.get(slot.action.name)
    if slot.corrected:
        _corrections(layout.box(), obj, slot)
    elif found:
        column = layout.box().column(align=True)
        column.label(
            text=f"Heads {round(math.degrees(found.heading)):+}° at {found.speed:.2f} a second"
        )
        for name, foot in zip(_leg_names(obj), found.feet, strict=False):
            column.label(text=f"{name}: frame {foot.down:.1f} to {foot.up:.1f}")
    if slot.action and not slot.corrected:
        layout.operator("lissom.correct_clip", icon="GREASEPENCIL")


def _corrections(layout: UILayout, obj: Character, slot: Any) -> None:
    layout.prop(slot, "corrected")
    column = layout.column(align=True)
    column.prop(slot.footwork, "heading")
    column.prop(slot.footwork, "speed")
    for name, foot in zip(_leg_names(obj), slot.footwork.feet, strict=False):
        column = layout.column(align=True)
        column.prop(foot, "down", text=f"{name} Down")
        column.prop(foot, "up")


def _leg_names(obj: Character) -> list[str]:
    sides = [chain.side.title() for chain in obj.lissom.markup.chains if chain.role == "LEG"]
    return [
        f"{s} {sides[: n + 1].count(s)}" if sides.count(s) > 1 else s for n, s in enumerate(sides)
    ]
