"""Puts presets onto characters, and saves layers as presets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy

from ..errors import LissomError
from ..formats import presets
from ..formats.presets import Preset
from ..layers.layer import Layer
from . import stack
from .characters import Character

OWN_CATEGORY = "My Presets"


@dataclass(frozen=True)
class Entry:
    key: str
    name: str
    description: str
    category: str


def user_folder() -> Path:
    """Beside Blender's other presets, so that the add-on and the command line share it."""
    return Path(bpy.utils.user_resource("SCRIPTS", path="presets/lissom"))


def catalog() -> list[Entry]:
    """For menus, so a file is only read again once it has changed."""
    found = presets.available([presets.BUILT_IN, user_folder()])
    return [
        _entry(key, path, path.stat().st_mtime_ns) for key, path in found.items() if path.is_file()
    ]


@lru_cache(maxsize=4096)
def _entry(key: str, path: Path, _modified: int) -> Entry:
    try:
        preset = presets.read(path, lambda data, _where: data)
    except LissomError as error:
        return Entry(key, path.stem, str(error), OWN_CATEGORY)
    category = preset.category if path.parent == presets.BUILT_IN else OWN_CATEGORY
    return Entry(key, preset.name, preset.description, category)


def load(name: str) -> Preset[Layer]:
    return presets.read(presets.find(name, [presets.BUILT_IN, user_folder()]), Layer.from_data)


def add(obj: Character, preset: Preset[Layer]) -> list[Any]:
    return stack.add(obj, preset.layers, preset.parameters)


def save(obj: Character, layers: Sequence[Layer], path: Path, name: str) -> None:
    used = stack.parameters_used(layers)
    parameters = {p.name: round(p.value, 6) for p in obj.lissom.parameters if p.name in used}
    presets.write(
        path, Preset(name, tuple(layer.to_data() for layer in layers), parameters=parameters)
    )
