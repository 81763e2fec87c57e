"""Draws the keys and the character's state over the viewport, while Play runs."""

from typing import Any

import blf
import bpy

from ..addon.blender import state_history
from ..addon.blender.playing import running
from ..addon.blender.playing.running import Run
from ..addon.play.settings import Controller
from . import overlay

_LINE, _LETTERS, _MARGIN, _KEYS, _WIDTH = 17, 12, 10, 105, 235  # pixels at a scale of 1
_GROUND, _KEY, _TEXT, _RED = (
    (0.04, 0.04, 0.05, 0.7),
    (1, 0.8, 0.3, 1),
    (1, 1, 1, 1),
    (1, 0.3, 0.25, 1),
)
_MOVE = ("forward", "left", "back", "right")
_ON_FOOT = {"walk": "Walk", "crouch": "Crouch", "jump": "Jump", "flip": "Flip", "fly": "Fly"}
_CONTROLS = {
    Controller.GROUND: {"sprint": "Sprint", **_ON_FOOT, "aim": "Aim"},
    Controller.COMBAT: {"sprint": "Run", **_ON_FOOT, "aim": "Stop aiming"},
    Controller.FLIGHT: {"sprint": "Boost", "jump": "Rise", "crouch": "Sink, land", "fly": "Drop"},
}


def draw() -> None:
    context: Any = bpy.context
    run = running.current()
    obj = run.session.character if run and run.viewport.area == context.area else None
    if not (run and obj):
        return
    scale, lines = (
        context.preferences.system.ui_scale,
        [*_readings(run, obj), ("", ""), *_keys(run, obj)],
    )
    tools = next(region for region in context.area.regions if region.type == "TOOLS")
    left, bottom = tools.width + _MARGIN * scale, _MARGIN * scale
    top = bottom + (len(lines) * _LINE + _MARGIN) * scale
    overlay.draw_box(left, bottom, left + _WIDTH * scale, top, _GROUND)
    blf.size(0, _LETTERS * scale)
    for number, (key, text) in enumerate(lines, start=1):
        height = top - number * _LINE * scale
        for words, offset, color in ((key, _MARGIN, _KEY), (text, _KEYS, _TEXT)):
            blf.color(0, *(_RED if key == "Recording" else color))
            overlay.write(words, left + offset * scale, height)


def _readings(run: Run, obj: Any) -> list[tuple[str, str]]:
    session = run.session
    pilot, player = session.game.pilot, session.game.player
    lines = [(pilot.controller.value, state_history.active(obj))]
    lines += [("Speed", f"{pilot.readings['speed']:.1f} m/s")]
    lines += [("Heat", f"{pilot.readings['heat']:.0%}")] * (pilot.readings["heat"] > 0)
    return [("Recording", f"{len(player) / session.fps:.1f} s")] * session.is_recording + lines


def _keys(run: Run, obj: Any) -> list[tuple[str, str]]:
    stored, is_recording = obj.lissom.play, run.session.is_recording

    def name(group: Any, control: str) -> str:
        return bpy.types.UILayout.enum_item_name(group, control, getattr(group, control))

    controls = _CONTROLS[run.session.game.pilot.controller] | {
        "record": "Keep the take" if is_recording else "Record",
        "pointer": "Change settings" if run.has_pointer else "Steer again",
    }
    waited_for = run.session.triggers
    return [
        (" ".join(name(stored.controls, control) for control in _MOVE), "Move"),
        ("Mouse", "Look"),
        *(
            (name(own, "key"), own.trigger)
            for own in stored.trigger_keys
            if own.trigger in waited_for
        ),
        *((name(stored.controls, control), text) for control, text in controls.items()),
        ("Esc", "Discard and leave" if is_recording else "Leave"),
    ]
