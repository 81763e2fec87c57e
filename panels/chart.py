"""Draws the active layer's dial or plot in a corner of the viewport, as a gizmo to drag in."""

from typing import Any

import blf
import numpy as np
from bpy.types import Gizmo, GizmoGroup

from ..addon.blender import characters, charts
from ..addon.blender.charts import Frame
from ..addon.layers.charts import GAUGE, Chart, Tone
from ..addon.motion.arrays import Floats
from ..addon.motion.blending.plane import Flat
from . import overlay

_COLORS = {
    Tone.FAINT: (0.8, 0.8, 0.8, 0.4),
    Tone.FIRST: (0.3, 0.7, 1.0, 1.0),
    Tone.SECOND: (1.0, 0.55, 0.2, 1.0),
    Tone.SEAM: (1.0, 0.9, 0.3, 0.8),
}
_GROUND, _WHITE = (0.05, 0.05, 0.06, 0.7), (1.0, 1.0, 1.0, 1.0)
_CIRCLE = np.exp(2j * np.pi * np.arange(25) / 24)


class LISSOM_GT_chart(Gizmo):
    def draw(self, context: Any) -> None:
        if chart := charts.active(context):
            time = context.scene.frame_current_final / characters.fps_of(context.scene)
            _draw(chart, chart.row(time), Frame.of(context))

    def test_select(self, context: Any, location: Any) -> int:
        chart = charts.active(context)
        return 0 if chart and charts.contains(chart, Frame.of(context).place(*location)) else -1


class LISSOM_GGT_chart(GizmoGroup):
    bl_label = "Lissom Chart"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"PERSISTENT", "SCALE", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.space_data.show_region_ui and charts.active(context) is not None

    def setup(self, context: Any) -> None:
        gizmo = self.gizmos.new(LISSOM_GT_chart.__name__)
        gizmo.target_set_operator("lissom.drag_chart")
        gizmo.use_draw_modal, gizmo.use_tooltip = True, False


def _draw(chart: Chart, row: int, frame: Frame) -> None:
    def pixels(places: Flat) -> Floats:
        at = frame.middle + frame.radius * places
        return np.column_stack([at.real, at.imag, 0.0 * at.real])

    def outline(places: Flat, color: tuple[float, ...], width: float) -> None:
        overlay.draw_lines([pixels(np.repeat(places, 2)[1:-1])], color, width * frame.radius / 84)

    def fill(places: Flat, color: tuple[float, ...]) -> None:
        fan = np.column_stack([np.full(len(places) - 2, places[0]), places[1:-1], places[2:]])
        overlay.draw_triangles(pixels(fan.ravel()), color)

    def write(text: str, place: complex) -> None:
        at = frame.middle + frame.radius * place - 0.5 * complex(*blf.dimensions(0, text))
        overlay.write(text, at.real, at.imag)

    right = GAUGE + 0.2 if chart.cursors.shape[1] > 1 else 1.2
    fill(np.array([-1.2 - 1.45j, right - 1.45j, right + 1.25j, -1.2 + 1.25j]), _GROUND)
    for stroke in chart.strokes:
        outline(stroke.points, _COLORS[stroke.tone], 1.0 if stroke.tone is Tone.FAINT else 1.6)
    for mark, weight in zip(chart.marks, chart.weights[row], strict=True):
        color = _COLORS[mark.tone]
        fill(mark.place + 0.025 * _CIRCLE, color)
        fill(mark.place + 0.17 * np.sqrt(weight) * _CIRCLE, (*color[:3], 0.6))
    for cursor in chart.cursors[row]:
        outline(cursor + 0.06 * _CIRCLE, _WHITE, 2.0)
    blf.size(0, frame.radius / 8)
    blf.color(0, *_WHITE)
    for mark in chart.marks:
        write(mark.label, mark.place + 0.16 * mark.aside)
    write(chart.caption(row), 0.5 * (right - 1.2) - 1.27j)


CLASSES = (LISSOM_GT_chart, LISSOM_GGT_chart)
