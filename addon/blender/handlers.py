"""Listens to Blender, and runs the timer that serves the characters while there are any."""

import threading
import time
from typing import Any

import bpy
from bpy.app import handlers
from bpy.types import Action, Depsgraph, Object

from . import (
    action_reader,
    characters,
    curve_widget,
    live,
    markers,
    pose_editing,
    preview,
    recipes,
    spotter,
    versions,
)
from .face import sounds
from .playing import running
from .properties import edits
from .shape_keys import drivers

_SLICE = 0.03  # seconds of solving before the interface gets its turn
_POLL = 0.03  # nothing reports a drag in the curve widget, or of a marker
_SETTLE = 0.15  # quiet needed before the costly check for outside edits
_LONGEST_RENDER_WAIT = 600.0
_previews_let_go: dict[int, int] = {}  # during an undo, by character


def tick() -> float | None:
    """One turn of the timer. Returns the delay until the next, or None to stop."""
    scene = bpy.context.scene
    if scene is None or live.is_busy():
        return _POLL
    if not bpy.app.is_job_running("RENDER") or live.is_pending():
        sync_views()
        if live.advance(_SLICE) or spotter.watch_active():
            _redraw()
            return 0.0
    return _POLL if characters.among(bpy.data.objects) else None


def sync_views() -> None:
    """Exchange edits with the curve widget, the timeline and a pose being edited."""
    if not bpy.app.background:
        curve_widget.sync(bpy.context)
    scene: Any = bpy.context.scene
    if scene:
        markers.sync(scene)
        for obj in characters.among(scene.objects):
            pose_editing.sync(obj)
            sounds.follow_triggers(obj)


def after_operator() -> None:
    """Make the markers part of the operator's undo step. A script gets its preview at once."""
    sync_views()
    if bpy.app.background:
        live.refresh(only_pending=True)


def register() -> None:
    for event, handler in _HANDLERS:
        event.append(handler)
    edits.listeners.append(_on_edit)
    _wake()


def unregister() -> None:
    running.stop(keep=False)
    for event, handler in _HANDLERS:
        event.remove(handler)
    edits.listeners.remove(_on_edit)
    for timer in filter(bpy.app.timers.is_registered, (_timer, _at_once)):
        bpy.app.timers.unregister(timer)
    live.forget()


def _timer() -> float | None:
    try:
        return tick()
    except Exception:
        # Blender drops a timer that raises, and one fault must not end every preview.
        bpy.app.timers.register(_timer, first_interval=1.0, persistent=True)
        raise


def _at_once() -> None:
    """An extra turn, so that an edit does not wait for the next poll."""
    tick()


def _wake() -> None:
    if not bpy.app.background and not bpy.app.timers.is_registered(_timer):
        bpy.app.timers.register(_timer, persistent=True)


def _redraw() -> None:
    manager: Any = bpy.context.window_manager
    for window in manager.windows if manager else ():
        for area in window.screen.areas:
            if area.type in ("VIEW_3D", "DOPESHEET_EDITOR"):
                area.tag_redraw()


def _on_edit(owner: Any) -> None:
    if live.is_busy():
        return
    with live.paused():
        partners = recipes.follow_selection(owner) if isinstance(owner, Object) else []
    for obj in (
        [owner, *partners] if isinstance(owner, Object) else characters.among(bpy.data.objects)
    ):
        live.mark_edited(obj)  # any character may play an action, in a layer
    _wake()
    if not bpy.app.background and not bpy.app.timers.is_registered(_at_once):
        bpy.app.timers.register(_at_once)


@handlers.persistent
def _on_depsgraph_update(_scene: Any, depsgraph: Depsgraph) -> None:
    if live.is_busy():
        return
    blocks: list[Any] = [update.id for update in depsgraph.updates]
    # An edit to an action that nothing plays reports no update at all.
    if not blocks or any(isinstance(block, Action) for block in blocks):
        action_reader.forget()
    live.mark_all_suspect(_SETTLE)
    if any(
        isinstance(block, Object) and characters.is_character(block.original) for block in blocks
    ):
        _wake()


@handlers.persistent
def _before_undo(*_: Any) -> None:
    running.stop(keep=False)
    _previews_let_go.clear()
    for obj in characters.among(bpy.data.objects):
        if (uid := preview.let_go(obj)) is not None:
            _previews_let_go[obj.session_uid] = uid
    action_reader.forget()
    live.mark_all_suspect()
    _wake()


@handlers.persistent
def _after_undo(*_: Any) -> None:
    for obj in characters.among(bpy.data.objects):
        if obj.session_uid in _previews_let_go:
            preview.take_back(obj, _previews_let_go.pop(obj.session_uid))
        live.mark_edited(obj)  # it may have become a character again
    drivers.remove_orphans()


@handlers.persistent
def _on_load(*_: Any) -> None:
    running.stop(keep=False)
    live.forget()
    spotter.forget()
    for obj in characters.among(bpy.data.objects):
        versions.keep_override(obj)
    _wake()


@handlers.persistent
def _before_save(*_: Any) -> None:
    if not live.is_busy():
        running.stop(keep=True)
        sync_views()
        live.refresh()


@handlers.persistent
def _before_render(*_: Any) -> None:
    if threading.current_thread() is threading.main_thread():
        _before_save()
        return
    # A render from the interface has its own thread, which must leave the writing to the timer.
    live.drop_drags()
    give_up = time.monotonic() + _LONGEST_RENDER_WAIT
    while live.is_pending() and time.monotonic() < give_up:
        time.sleep(0.01)


@handlers.persistent
def _before_frame_change(*_: Any) -> None:
    if not live.is_busy() and live.is_pending():
        live.refresh(only_pending=True)


_HANDLERS: list[tuple[Any, Any]] = [
    (handlers.depsgraph_update_post, _on_depsgraph_update),
    (handlers.undo_pre, _before_undo),
    (handlers.redo_pre, _before_undo),
    (handlers.undo_post, _after_undo),
    (handlers.redo_post, _after_undo),
    (handlers.load_pre, _on_load),
    (handlers.load_post, _on_load),
    (handlers.save_pre, _before_save),
    (handlers.render_init, _before_render),
]
if bpy.app.background:
    # Timers never run for a script, so its edits are solved when it next changes frame.
    _HANDLERS.append((handlers.frame_change_pre, _before_frame_change))
