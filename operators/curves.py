"""Takes a layer's curve from an F-curve."""

from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ..addon.blender import curve_import, curve_widget
from ..addon.blender.characters import Character
from ..addon.errors import LissomError
from .base import LayerOperator


def _search_actions(_operator: Any, _context: Any, _text: str) -> list[str]:
    return [action.name for action in bpy.data.actions if not action.name.startswith(".")]


def _search_channels(operator: Any, _context: Any, _text: str) -> list[str]:
    action = bpy.data.actions.get(operator.action)
    return list(curve_import.channels(action)) if action else []


class LISSOM_OT_curve_from_fcurve(LayerOperator):
    """Give the curve the shape of an F-curve, from its first key to its last"""

    bl_idname = "lissom.curve_from_fcurve"
    bl_label = "Take from F-Curve"

    action: StringProperty(name="Action", description="Look in this action", search=_search_actions)
    channel: StringProperty(
        name="Channel", description="Copy this F-curve", search=_search_channels
    )
    normalize: BoolProperty(
        name="Normalize", description="Start the curve at 0 and put its peak at 1", default=True
    )
    take_length: BoolProperty(
        name="Take Length", description="Make the layer last as long as the F-curve", default=True
    )
    path: StringProperty(options={"HIDDEN", "SKIP_SAVE"})  # of the curve, if it is not the first

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self, width=420)

    def run(self, context: Any, obj: Character) -> None:
        stored = next(
            (c for c in curve_widget.active_curves(context) if self.path in ("", c.path_from_id())),
            None,
        )
        if stored is None:
            raise LissomError("The active layer has no curve.")
        curve_import.take(
            obj,
            stored,
            self.action,
            self.channel,
            normalize=self.normalize,
            take_length=self.take_length,
        )


CLASSES = (LISSOM_OT_curve_from_fcurve,)
