"""Puts the interface on top of the engine, and takes both away again."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import bpy

from . import operators, panels
from .addon import cli
from .addon.blender import engine
from .panels import clips, hud, overlay, play, timeline

_registered = ExitStack()


def register() -> None:
    unregister()
    engine.start()
    _registered.callback(engine.stop)
    for cls in (*operators.CLASSES, *panels.CLASSES):
        bpy.utils.register_class(cls)
        _registered.callback(bpy.utils.unregister_class, cls)
    for menu, draw in (
        (bpy.types.ASSETBROWSER_MT_context_menu, clips.draw_in_asset_menu),
        (bpy.types.VIEW3D_MT_editor_menus, play.draw_in_header),
    ):
        menu.append(draw)
        _registered.callback(menu.remove, draw)
    if not bpy.app.background:
        _draw_in(bpy.types.SpaceView3D, overlay.draw, "POST_VIEW")
        _draw_in(bpy.types.SpaceView3D, hud.draw, "POST_PIXEL")
        _draw_in(bpy.types.SpaceDopeSheetEditor, timeline.draw, "POST_PIXEL")
    command = bpy.utils.register_cli_command("lissom", cli.main)
    _registered.callback(bpy.utils.unregister_cli_command, command)


def unregister() -> None:
    _registered.close()


def _draw_in(editor: Any, draw: Callable[[], None], stage: str) -> None:
    handle = editor.draw_handler_add(draw, (), "WINDOW", stage)
    _registered.callback(editor.draw_handler_remove, handle, "WINDOW")


engine.before_exit.append(unregister)
