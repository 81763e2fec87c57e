"""What Lissom stores in a .blend file."""

import bpy
from bpy.props import PointerProperty
from bpy.types import Action, Object

from . import character, generated, layer, markup, timing
from .generated import OVERRIDABLE

_CLASSES = (
    *generated.CLASSES,
    *markup.CLASSES,
    *timing.CLASSES,
    layer.LayerProperties,
    character.CharacterProperties,
)
_ROOTS = ((Object, character.CharacterProperties), (Action, timing.ActionProperties))


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for owner, group in _ROOTS:
        setattr(owner, "lissom", PointerProperty(type=group, override=OVERRIDABLE))  # noqa: B010


def unregister() -> None:
    for owner, _ in _ROOTS:
        delattr(owner, "lissom")
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
