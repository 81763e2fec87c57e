"""What Lissom stores in a .blend file."""

from contextlib import ExitStack

import bpy
from bpy.props import PointerProperty
from bpy.types import Action, Object

from . import character, face, generated, layer, markup, timing
from .generated import OVERRIDABLE

_CLASSES = (
    *generated.CLASSES,
    *markup.CLASSES,
    *timing.CLASSES,
    *face.CLASSES,
    layer.LayerProperties,
    character.CharacterProperties,
)
_ROOTS = ((Object, character.CharacterProperties), (Action, timing.ActionProperties))


_registered = ExitStack()


def register() -> None:
    """All of it or none: the bpy module hangs at exit over a class that is left behind."""
    with ExitStack() as undo:
        for cls in _CLASSES:
            bpy.utils.register_class(cls)
            undo.callback(bpy.utils.unregister_class, cls)
        for owner, group in _ROOTS:
            setattr(owner, "lissom", PointerProperty(type=group, override=OVERRIDABLE))  # noqa: B010
            undo.callback(delattr, owner, "lissom")
        _registered.push(undo.pop_all())


def unregister() -> None:
    _registered.close()
