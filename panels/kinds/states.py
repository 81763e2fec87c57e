"""The settings of a States layer: its states, their transitions, and the conditions of those."""

from typing import Any

from bpy.types import UILayout

from ...addon.blender import state_history, tours
from .. import widgets
from ..base import RowList

ICON = "NODETREE"
_PLAYS: dict[str, Any] = {"CLIP": "ACTION", "POSE": "ARMATURE_DATA", "LAYER": "RENDERLAYERS"}
_SIGNS = {"ABOVE": ">", "BELOW": "<", "EQUAL": "="}
_MOST_REMARKS = 12


class LISSOM_UL_states(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        layout.prop(item, "name", text="", emboss=False, icon=_PLAYS[item.plays])
        if item.name == state_history.active(data.id_data):
            layout.label(text="", icon="PLAY")


class LISSOM_UL_transitions(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        causes = {"TRIGGER": [item.trigger], "END": ["end"]}.get(item.when, [])
        causes += map(_condition_text, item.conditions)
        text = f"{item.to or 'No State'}: {', '.join(causes) or 'always'}"
        layout.label(text=text, icon="FORWARD" if item.to else "ERROR", translate=False)


class LISSOM_UL_conditions(RowList):
    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        layout.label(text=_condition_text(item), icon="DRIVER", translate=False)


def draw(layout: UILayout, settings: Any) -> None:
    if active := state_history.active(settings.id_data):
        layout.operator(
            "lissom.show_state", text=active, icon="PLAY", translate=False
        ).state = active
    state = widgets.editable_list(
        layout, "LISSOM_UL_states", settings, "states", rows=4, can_copy=True
    )
    if state:
        _state(layout, state)
        if body := widgets.section(layout, "transitions", "Transitions", closed=False):
            _transitions(body, settings, state, "transitions")
    if body := widgets.section(layout, "anywhere", "From Any State"):
        _transitions(body, settings, settings, "anywhere")
    layout.operator("lissom.walk_transitions", icon="VIEWZOOM")
    _report(layout, settings.id_data)


def draw_advanced(layout: UILayout, settings: Any) -> None:
    layout.prop_search(settings, "initial", settings, "states", icon=ICON)


def _state(layout: UILayout, state: Any) -> None:
    layout.prop(state, "plays")
    if state.plays == "LAYER":
        layout.prop_search(state, "layer", state.id_data.lissom, "layers", icon="RENDERLAYERS")
    else:
        layout.prop(state, "action", placeholder="From the Set")
    if state.plays == "POSE" and not state.action:
        layout.prop(state, "pose")
    if state.plays == "CLIP":
        if not state.action:
            layout.prop(state, "role", placeholder=state.name)
        widgets.properties(layout, state, "speed", "loop")
    widgets.properties(layout, state, *["root_motion"] * (state.plays != "POSE"), "feet")
    layout.prop(state, "fires", placeholder="No Trigger")


def _transitions(layout: UILayout, settings: Any, owner: Any, name: str) -> None:
    way = widgets.editable_list(layout, "LISSOM_UL_transitions", owner, name, rows=3, can_move=True)
    if way is None:
        return
    layout.prop_search(way, "to", settings, "states", icon=ICON)
    widgets.properties(
        layout, way, "when", *{"TRIGGER": ["trigger"], "END": ["exit"]}.get(way.when, [])
    )
    layout.label(text="Conditions")
    if condition := widgets.editable_list(
        layout, "LISSOM_UL_conditions", way, "conditions", rows=2
    ):
        widgets.parameter(layout, condition, "parameter", "Parameter")
        widgets.properties(layout, condition, "test", "value")
        layout.separator()
    widgets.properties(layout, way, "style", "seconds", "keep_phase", "interruptible")


def _report(layout: UILayout, obj: Any) -> None:
    tour = tours.last(obj)
    if tour is None:
        return
    box = layout.box()
    widgets.paragraph(box, tour.summary, "INFO" if tour.remarks else "CHECKMARK")
    for remark in tour.remarks[:_MOST_REMARKS]:
        row = box.row()
        widgets.paragraph(row, remark.sentence, "ERROR")
        button = row.operator(
            "lissom.show_state", text="", icon="RESTRICT_SELECT_OFF", emboss=False
        )
        button.state = remark.state
    if len(tour.remarks) > _MOST_REMARKS:
        box.label(text=f"And {len(tour.remarks) - _MOST_REMARKS:,} more")


def _condition_text(condition: Any) -> str:
    return f"{condition.parameter or '?'} {_SIGNS[condition.test]} {condition.value:.3g}"


CLASSES = (LISSOM_UL_states, LISSOM_UL_transitions, LISSOM_UL_conditions)
