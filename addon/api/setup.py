"""A character, its layers and their timing."""

import os
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ..blender import (
    characters,
    engine,
    handlers,
    live,
    markers,
    markup,
    presets,
    removal,
    stack,
    triggers,
    versions,
    vrm_springs,
)
from ..blender.demo import mannequin
from ..errors import LissomError, listed
from ..layers import KINDS
from ..layers.layer import Layer
from .guards import PathLike, ready, usable


def add_demo_character() -> Object:
    """Add the mannequin to the current scene, running in place."""
    engine.start()
    scene: Any = bpy.context.scene
    character = mannequin.add(scene)
    versions.assign(character, mannequin.run_cycle(character, scene, travels=False))
    return character


def set_up_character(character: Object) -> None:
    """Find the armature's markup, replacing any that it has."""
    usable(character)
    markup.set_up(character)


def add_layer(character: Object, kind: str) -> Any:
    """Add a layer with its default settings, and return it."""
    usable(character)
    if kind not in KINDS:
        raise LissomError(f"There is no kind of layer '{kind}'; the kinds are {listed(KINDS)}.")
    return stack.add(character, [Layer(KINDS[kind]())])[0]


def add_preset(character: Object, preset: PathLike) -> list[Any]:
    """Add the layers of a preset, given by name or as a .json file, and return them."""
    usable(character)
    return presets.add(character, presets.load(os.fspath(preset)))


def adopt_vrm_springs(character: Object, file: PathLike) -> list[Any]:
    """Add the spring bones of the .vrm that the character came from as layers, and return them."""
    usable(character)
    return vrm_springs.adopt(character, Path(file))


def add_trigger(character: Object, name: str, frame: float, strength: float = 1.0) -> Any:
    """Add a trigger to the character's action, and return it."""
    ready(character)
    trigger = triggers.add(character, name, frame, strength)
    markers.sync(characters.scene_of(character))
    return trigger


def add_parameter(character: Object, name: str, value: float = 0.0) -> Any:
    """Add a keyable number for layers to read, and return it."""
    ready(character)
    return stack.add_parameter(character, name, value)


def refresh() -> None:
    """Bring every preview up to date now. The interface does so by itself."""
    engine.start()
    handlers.sync_views()
    live.refresh()


def remove_all(character: Object) -> None:
    """Take everything of Lissom's off a character. Baked actions stay."""
    usable(character)
    removal.remove_all(character)
