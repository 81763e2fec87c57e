"""Checks the arguments that many of the functions share."""

import os
from typing import Any, TypeAlias, TypeVar

from bpy.types import Action, Object

from ..blender import characters, engine, live, markup
from ..errors import LissomError
from ..layers import KINDS
from ..work import Work, finish

T = TypeVar("T")
PathLike: TypeAlias = str | os.PathLike[str]


def usable(character: Any) -> None:
    engine.start()
    if not isinstance(character, Object):
        raise LissomError(f"{character!r} is not an armature object.")
    characters.require_usable(character)


def ready(character: Object) -> None:
    usable(character)
    markup.ensure(character)


def require_actions(*actions: Any) -> None:
    for action in actions:
        if not isinstance(action, Action):
            raise LissomError(f"{action!r} is not an action.")


def settings_of(character: Any, layer: Any, kind: str) -> Any:
    if not any(layer == own for own in character.lissom.layers):
        raise LissomError(f"{layer!r} is not one of the layers of '{character.name}'.")
    if layer.kind != kind:
        raise LissomError(f"'{layer.name}' is not a {KINDS[kind].label} layer.")
    return layer.settings


def done(character: Object, work: Work[T]) -> T:
    """For work that may change other characters too."""
    with live.quietly(character):
        result = finish(work)
    live.mark_all_suspect()
    return result
