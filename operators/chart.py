"""The drag in the dial or plot of the viewport."""

from typing import Any

from ..addon.blender import (
    characters,
    charts,
)
from ..addon.blender.characters import Character
from ..addon.errors import LissomError
from .base import LayerOperator


class LISSOM_OT_drag_chart(LayerOperator):
    """Drag to set the layer's parameters. One that is keyed gets a key at the current frame"""

    bl_idname = "lissom.drag_chart"
    bl_label = "Drag Chart"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    def invoke(self, context: Any, event: Any) -> Any:
        self._frame, chart = charts.Frame.of(context), charts.active(context)
        if chart is None:
            return {"CANCELLED"}
        region, obj = context.region, characters.armature_in(context)
        start = self._frame.place(
            event.mouse_prev_press_x - region.x, event.mouse_prev_press_y - region.y
        )
        self._drag = charts.Drag(obj, context.scene, chart, start)
        if not self._drag.is_possible:
            return self.refuse(LissomError("This follows the travel, so it has nothing to set."))
        self._drag.move(self._frame.place(event.mouse_region_x, event.mouse_region_y))
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if event.type in ("ESC", "RIGHTMOUSE"):
            self._drag.cancel()
            return {"CANCELLED"}
        if event.type == "MOUSEMOVE":
            self._drag.move(self._frame.place(event.mouse_region_x, event.mouse_region_y))
        elif event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self._drag.finish()
            return {"FINISHED"}
        return {"RUNNING_MODAL"}

    def run(self, context: Any, obj: Character) -> None:
        raise LissomError("Drag in the chart, at the bottom left of the viewport.")


CLASSES = (LISSOM_OT_drag_chart,)
