"""Adds layers as the Add menu does: so that they are seen to work at once."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ..errors import LissomError
from ..layers.kind import Need
from ..layers.layer import Layer
from ..layers.strafe import Strafe
from ..layers.stride import Stride
from ..motion.gait.space import tempo_of
from . import bake, characters, markup, selection, stack, triggers
from .characters import Character
from .face import setting_up


def add(
    obj: Character, layers: Sequence[Layer], parameters: Mapping[str, float], frame: float
) -> None:
    markup.ensure(obj)
    layers = [selection.with_object(obj, layer) for layer in layers]
    parameters = {**parameters, **_walking_speeds(obj, layers)}
    stack.add(obj, selection.applied(obj, layers), parameters)
    stack.ensure_triggers(obj, layers, frame)
    if any(Need.FACE in layer.settings.needs() for layer in layers):
        with suppress(LissomError):  # the layer itself says that there is no face
            setting_up.ensure(obj)
    if not bake.shows_bake(obj):
        obj.lissom.live = True


def fire_again(obj: Character, layers: Sequence[Layer], frame: float) -> bool:
    """If the character has these layers already, add only their triggers, and say so.

    A second copy would play at the first one's triggers too, and double them.
    """
    markup.ensure(obj)
    names, stored = stack.trigger_names(layers), obj.lissom.layers
    wanted = [layer for layer in layers if not layer.settings.is_shared]
    present = [
        stored[layer.name].read() for layer in wanted if getattr(stored.get(layer.name), "kind", "")
    ]
    if not names or len(present) < len(wanted) or stack.trigger_names(present) != names:
        return False
    taken = {(trigger.event, trigger.frame) for trigger in triggers.stored(obj)}
    for name in names:
        if (name, frame) not in taken:
            triggers.add(obj, name, frame)
    obj.lissom.layers_index = stored.find(wanted[0].name)
    return True


def _walking_speeds(obj: Character, layers: Sequence[Layer]) -> dict[str, float]:
    """For a new Stride or Strafe to walk, whatever the character's size and the scene's units."""
    meters = characters.scene_of(obj).unit_settings.scale_length
    tempo = tempo_of(obj.lissom.markup.size * obj.matrix_world.median_scale * meters)
    walkers = [layer.settings for layer in layers if isinstance(layer.settings, Stride | Strafe)]
    return {s.travel.speed: Stride.walk.speed * tempo / meters for s in walkers if s.travel.speed}
