"""Pieces of interface that several panels use."""

import textwrap
from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import UILayout

from ..addon.blender import curve_widget, stack
from ..addon.layers import targets
from ..addon.layers.targets import Target
from ..addon.motion.masks import Part
from .base import RowList

_LETTER_WIDTH = 6.3  # pixels at a scale of 1
_MARGINS = 85


class LISSOM_UL_names(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        layout.prop(item, "name", text="", emboss=False)


def paragraph(
    layout: UILayout, text: str, icon: Any = "INFO", *, width: float | None = None
) -> None:
    """A label does not wrap, so the text is broken into lines that fit the sidebar."""
    context: Any = bpy.context
    width = width or float(context.region.width / context.preferences.system.ui_scale)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(
        textwrap.wrap(text, max(12, int((width - _MARGINS) / _LETTER_WIDTH)))
    ):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def warnings(layout: UILayout, sentences: Iterable[str]) -> None:
    for sentence in sentences:
        paragraph(layout.box(), sentence, "ERROR")


def section(layout: UILayout, key: str, title: str, *, closed: bool = True) -> Any | None:
    """A part that folds away. Returns its layout while it is open."""
    header, body = layout.panel(f"lissom_{key}", default_closed=closed)
    header.label(text=title)
    return body


def properties(layout: UILayout, group: Any, *names: str, align: bool = False) -> None:
    column = layout.column(align=align)
    for name in names:
        column.prop(group, name)


def vector(layout: UILayout, group: Any, name: str, labels: Iterable[str]) -> None:
    column = layout.column(align=True)
    for index, label in enumerate(labels):
        column.prop(group, name, index=index, text=label)


def turn_and_move(layout: UILayout, group: Any) -> None:
    in_bone = group.space == "BONE"
    vector(layout, group, "rotation", ("Turn X", "Y", "Z") if in_bone else ("Pitch", "Roll", "Yaw"))
    moves = ("Move X %", "Y %", "Z %") if in_bone else ("Right %", "Forward %", "Up %")
    vector(layout, group, "translation", moves)


def target(layout: UILayout, group: Any) -> None:
    layout.prop(group, "target")
    if group.target == "BONE":
        bone(layout, group, "bone")
    elif targets.has_sides(Target[group.target]):
        layout.prop(group, "side")


def target_name(group: Any) -> str:
    return group.bone or "No Bone" if group.target == "BONE" else Target[group.target].value


def parameter(layout: UILayout, group: Any, name: str, text: str) -> None:
    layout.prop_search(group, name, group.id_data.lissom, "parameters", text=text, icon="DRIVER")


def parameter_value(layout: UILayout, group: Any, name: str, text: str) -> None:
    """The value of the parameter that a setting names, ready to key."""
    if found := group.id_data.lissom.parameters.get(getattr(group, name)):
        keyable = layout.column()
        keyable.use_property_decorate = True
        keyable.prop(found, "value", text=text)


def landmark(layout: UILayout, group: Any, name: str, text: str | None = None) -> None:
    """An object to choose, or to add."""
    row = layout.row(align=True)
    row.prop(group, name, text=text)
    if not getattr(group, name):
        row.operator("lissom.add_landmark", text="", icon="ADD").path = group.path_from_id(name)


def travel(layout: UILayout, group: Any) -> None:
    layout.prop(group, "mode")
    if group.mode == "AUTOMATIC":
        landmark(layout, group, "path")


def parts(layout: UILayout, group: Any, name: str) -> None:
    grid = layout.grid_flow(row_major=True, columns=2, align=True)
    grid.use_property_split = False
    for part in Part:
        grid.prop_enum(group, name, part.name)


def bone(layout: UILayout, group: Any, name: str, text: str | None = None) -> None:
    layout.prop_search(group, name, group.id_data.data, "bones", text=text)


def editable_list(
    layout: UILayout,
    list_type: str,
    owner: Any,
    name: str,
    *,
    rows: int,
    can_copy: bool = False,
    can_move: bool = False,
) -> Any | None:
    """A list with its buttons. Returns the active entry."""
    row = layout.row()
    row.template_list(list_type, name, owner, name, owner, f"{name}_index", rows=rows)
    buttons = row.column(align=True)
    edits: dict[str, Any] = {"ADD": "ADD", "REMOVE": "REMOVE"}
    edits |= {"DUPLICATE": "DUPLICATE"} if can_copy else {}
    edits |= {"UP": "TRIA_UP"} if can_move else {}
    for edit, icon in edits.items():
        button = buttons.operator("lissom.edit_list", text="", icon=icon)
        button.path, button.edit = owner.path_from_id(name), edit
    return stack.item_at(getattr(owner, name), getattr(owner, f"{name}_index"))


def frame_button(layout: UILayout, frame: float, action: str) -> None:
    button: Any = layout.operator("lissom.show_frame", text=f"Show Frame {frame:g}", icon="TIME")
    button.frame, button.action = frame, action


def curve(layout: UILayout, stored: Any) -> None:
    column = layout.column()
    column.use_property_split = False
    if node := curve_widget.node_for(stored):
        column.template_curve_mapping(node, "mapping")
    column.operator("lissom.curve_from_fcurve", icon="FCURVE").path = stored.path_from_id()


CLASSES = (LISSOM_UL_names,)
