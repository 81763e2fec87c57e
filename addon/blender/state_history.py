"""Which state plays when, as the last solve found it."""

from ..layers.states.solver import History
from . import characters, live, stack
from .characters import Character


def of(obj: Character) -> History | None:
    """Of the active layer if that is a States layer, and else of the first one."""
    readouts, active = live.status(obj).readouts, stack.active(obj)
    layers = [active] if active and active.kind == "states" else obj.lissom.layers
    found = (readouts.get(layer.id) for layer in layers)
    return next((readout for readout in found if isinstance(readout, History)), None)


def active(obj: Character) -> str:
    """At the current frame, or as Play stands."""
    history, played, scene = of(obj), live.status(obj).played, characters.scene_of(obj)
    now = scene.frame_current_final / characters.fps_of(scene)
    return history.at(now if played is None else played) if history else ""
