"""Play, and the buttons around it."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty

from ..addon.blender import characters, handlers
from ..addon.blender.characters import Character
from ..addon.blender.playing import filming, playable, running, session
from ..addon.blender.playing.running import Run
from ..addon.blender.playing.viewport import Viewport
from ..addon.blender.properties import transfer
from ..addon.errors import LissomError
from ..addon.play import keyboard
from ..addon.play.settings import FLIGHT_PRESETS
from ..addon.work import Work
from .base import ArmatureOperator, CharacterOperator, LongOperator

_LEASH = 0.3  # of the viewport: the pointer is put back in the middle once it strays this far
_FLIGHT_ITEMS = [
    ("FLIGHT", "Flight", "Fly fast, wherever the view points"),
    ("HOVER", "Hover", "Glide slowly and stay level; rise and sink by key"),
    ("SWIM", "Swim", "Drift slowly, with no heat or turbulence"),
]


class LISSOM_OT_play(ArmatureOperator):
    """Steer the character with keys and mouse. Esc puts everything back"""

    bl_idname = "lissom.play"
    bl_label = "Play"
    bl_options = {"UNDO"}

    record: BoolProperty(
        name="Record", description="Record a take from the first frame", options={"SKIP_SAVE"}
    )

    _run: Run
    _timer: Any
    _pointer: complex

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return "Play, and keep the travel, parameters and triggers as keys" * properties.record

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return (
            "Play is running; press Esc to leave." if running.current() else session.obstacle(obj)
        )

    def run(self, context: Any, obj: Character) -> None:
        raise LissomError("Play needs a viewport; a script can use lissom.record_take.")

    def invoke(self, context: Any, event: Any) -> Any:
        areas = [context.area, *context.screen.areas] if context.screen else []
        area = next((area for area in areas if area and area.type == "VIEW_3D"), None)
        if area is None or bpy.app.background:
            return self.execute(context)
        try:
            self._run = running.start(characters.armature_in(context), Viewport(area))
        except LissomError as error:
            return self.refuse(error)
        if self.record:
            self._run.session.record()
        # Only to notice that Play has ended by itself.
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        self._pointer = complex(event.mouse_x, event.mouse_y)
        context.window.cursor_modal_set("NONE")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        run = self._run
        if running.current() is run and run.viewport.area is None:
            running.stop(keep=True, fault="Its viewport is gone.")
        is_taken = running.current() is run and self._take(context, event)
        if running.current() is run:
            return {"RUNNING_MODAL" if is_taken else "PASS_THROUGH"}
        self.cancel(context)
        self.warn([f"Play has ended. {run.fault}"] if run.fault else [])
        if not run.take:
            return {"CANCELLED"}
        self.report({"INFO"}, f"Recorded '{run.take}'")
        handlers.after_operator()
        return {"FINISHED"}

    def cancel(self, context: Any) -> None:
        if running.current() is self._run:
            running.stop(keep=False)
        context.window_manager.event_timer_remove(self._timer)
        if context.window:
            context.window.cursor_modal_restore()

    def _take(self, context: Any, event: Any) -> bool:
        """Returns whether the event was Play's, and not the interface's."""
        run, key = self._run, event.type
        bound = keyboard.bound(run.session.settings)
        if key == "WINDOW_DEACTIVATE":
            run.keyboard.let_go()
            self._hold_pointer(context, holds=False)
        elif key == "MOUSEMOVE":
            self._look(context, complex(event.mouse_x, event.mouse_y))
        elif event.value == "RELEASE":
            run.keyboard.release(key)
        is_shortcut = event.oskey or (event.ctrl and not bound & {"LEFT_CTRL", "RIGHT_CTRL"})
        is_ours = key == "ESC" or (key in bound and "MOUSE" not in key)
        if key.startswith("TIMER") or is_shortcut or not (run.has_pointer or is_ours):
            return False
        if event.value == "PRESS" and not event.is_repeat:
            self._press(context, key)
        return True

    def _press(self, context: Any, key: str) -> None:
        run, keys = self._run, self._run.session.settings.controls
        if key == "ESC":
            running.stop(keep=False)
        elif key in (keys.record, "RET") and run.session.is_recording:
            running.stop(keep=True)
        elif key == keys.record:
            run.session.record()
        elif key == keys.pointer:
            self._hold_pointer(context, holds=not run.has_pointer)
        else:
            run.keyboard.press(key)

    def _hold_pointer(self, context: Any, *, holds: bool) -> None:
        self._run.has_pointer = holds
        if holds:
            self._run.keyboard.let_go()
            context.window.cursor_modal_set("NONE")
        else:
            self._run.keyboard.latch()
            context.window.cursor_modal_restore()

    def _look(self, context: Any, pointer: complex) -> None:
        moved, self._pointer, area = pointer - self._pointer, pointer, self._run.viewport.area
        if not (area and self._run.has_pointer):
            return
        middle = complex(area.x + area.width // 2, area.y + area.height // 2)
        leash = _LEASH * min(area.width, area.height)
        if abs(moved) < 0.8 * leash:  # a longer way is the jump back to the middle
            self._run.keyboard.moved += moved
        if abs(pointer - middle) > leash:
            context.window.cursor_warp(round(middle.real), round(middle.imag))


class LISSOM_OT_make_playable(ArmatureOperator):
    """Add the states, layers and parameters for running, jumping, strafing and flying"""

    bl_idname = "lissom.make_playable"
    bl_label = "Make Playable"

    def run(self, context: Any, obj: Character) -> None:
        self.warn(playable.make(obj))


class LISSOM_OT_flight_preset(CharacterOperator):
    """Replace the flight controller's settings"""

    bl_idname = "lissom.flight_preset"
    bl_label = "Flight Preset"

    preset: EnumProperty(name="Preset", description="Move in this way", items=_FLIGHT_ITEMS)

    def run(self, context: Any, obj: Character) -> None:
        transfer.write(obj.lissom.play.flight, FLIGHT_PRESETS[self.preset])


class LISSOM_OT_bake_camera(LongOperator):
    """Key the follow camera over the scene's range, as a new camera for the scene"""

    bl_idname = "lissom.bake_camera"
    bl_label = "Bake Camera"

    def work(self, context: Any, obj: Character) -> Work[None]:
        camera = yield from filming.bake(obj)
        self.report({"INFO"}, f"Baked '{camera.name}'")


CLASSES = (LISSOM_OT_play, LISSOM_OT_make_playable, LISSOM_OT_flight_preset, LISSOM_OT_bake_camera)
