"""Keeps the findings that the shield shows. They are looked for while Blender is idle."""

import time
from dataclasses import dataclass, field, replace
from typing import Any

import bpy

from ..errors import LissomError
from ..work import Work, finish
from . import characters, checks, live, preview
from .characters import Character
from .checks import Finding, Scope
from .sampling import dependencies

_QUIET = 1.5  # seconds without a change
_MOST_EFFORT = 60_000  # bones times frames; the motion of more is only checked on request
_STEPPING = 10  # times the effort, for a rig that Blender must evaluate


@dataclass(eq=False)
class _Watch:
    findings: list[Finding] = field(default_factory=list)
    seen: object = None
    due_at: float | None = None


_watches: dict[int, _Watch] = {}


def findings(obj: Character) -> list[Finding]:
    return _watches[obj.session_uid].findings if obj.session_uid in _watches else []


def check(obj: Character, scope: Scope = Scope.ALL) -> Work[list[Finding]]:
    found = yield from checks.run(obj, None, scope)
    watch = _watches.setdefault(obj.session_uid, _Watch())
    watch.findings = [replace(own, fix=own.fix and _later) for own in found]
    watch.seen, watch.due_at = live.status(obj), None
    return found


def fix(obj: Character, message: str) -> None:
    """It is looked for again, since the file may have changed."""
    found = next((own for own in finish(check(obj)) if own.message == message), None)
    if found and found.fix:
        found.fix()
        live.mark_all_suspect()
        finish(check(obj))


def forget() -> None:
    _watches.clear()


def watch_active() -> bool:
    """Check the active character, once it has changed and been left alone. Says if it did."""
    obj = characters.armature_in(bpy.context)
    if obj is None or characters.obstacle(obj) or not characters.is_character(obj):
        return False
    watch = _watches.setdefault(obj.session_uid, _Watch())
    if watch.seen is not live.status(obj) or live.is_pending() or _is_in_use():
        is_due = watch.seen is not live.status(obj) or watch.due_at is not None
        watch.seen, watch.due_at = live.status(obj), time.monotonic() + _QUIET if is_due else None
    if watch.due_at is None or watch.due_at > time.monotonic():
        return False
    watch.due_at = None
    try:
        with live.quietly(obj):
            finish(check(obj, Scope.ACTIVE if _effort(obj) <= _MOST_EFFORT else Scope.NONE))
    except LissomError:
        watch.findings = []  # the solve reports the same
    return True


def _effort(obj: Character) -> float:
    scene, action = characters.scene_of(obj), characters.active_action(obj)
    first, last = action.frame_range if action else (0, 0)
    frames = max(last - first, scene.frame_end - scene.frame_start)
    is_stepped = not all(map(preview.owns, dependencies.constraints_of(obj)))
    return len(obj.data.bones) * frames * (_STEPPING if is_stepped else 1)


def _is_in_use() -> bool:
    manager: Any = bpy.context.window_manager
    windows = manager.windows if manager else ()
    return any(own.screen.is_animation_playing or own.modal_operators for own in windows)


def _later() -> None:
    """Stands for a fix, which holds Blender data and so must not be kept."""
