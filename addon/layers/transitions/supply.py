"""Hands generated transitions to the other layers, which ask for them by role."""

from collections.abc import Sequence

from ...errors import LissomError
from ...motion.clip import Clip
from ..kind import Context
from ..layer import Layer
from . import Transitions, machine, weaving
from .settings import Recipe
from .weaving import Sources


def roles(layers: Sequence[Layer]) -> dict[str, str]:
    """For the other layers to name: an action, or the title of a generated clip."""
    return {
        role: own if isinstance(own, str) else own.title for role, own in _roles(layers).items()
    }


def wanted(layers: Sequence[Layer]) -> dict[str, Recipe]:
    """The generated clips that the layers play, by title."""
    known = {own.title: own for own in _roles(layers).values() if isinstance(own, Recipe)}
    names = (name for layer in layers for name in layer.settings.actions()) if known else ()
    return {name: known[name] for name in names if name in known}


def clip_of(recipe: Recipe, context: Context) -> Clip | str:
    try:
        sources = Sources.of(recipe, context.body, context.surroundings.fps, context.clip)
    except LissomError as error:
        return str(error)
    return weaving.woven(recipe, sources)


def _roles(layers: Sequence[Layer]) -> dict[str, str | Recipe]:
    own = [layer.settings for layer in layers if isinstance(layer.settings, Transitions)]
    return machine.roles([recipe for settings in own for recipe in settings.recipes])
