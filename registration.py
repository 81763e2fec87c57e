"""Puts the interface on top of the engine, and takes both away again."""

from contextlib import ExitStack

import bpy

from . import operators, panels
from .addon import cli
from .addon.blender import engine
from .panels import clips, overlay

_registered = ExitStack()


def register() -> None:
    unregister()
    engine.start()
    _registered.callback(engine.stop)
    for cls in (*operators.CLASSES, *panels.CLASSES):
        bpy.utils.register_class(cls)
        _registered.callback(bpy.utils.unregister_class, cls)
    bpy.types.ASSETBROWSER_MT_context_menu.append(clips.draw_in_asset_menu)
    _registered.callback(bpy.types.ASSETBROWSER_MT_context_menu.remove, clips.draw_in_asset_menu)
    if not bpy.app.background:
        _registered.callback(overlay.remove, overlay.add())
    command = bpy.utils.register_cli_command("lissom", cli.main)
    _registered.callback(bpy.utils.unregister_cli_command, command)


def unregister() -> None:
    _registered.close()


engine.before_exit.append(unregister)
