"""One module for each kind of layer, with its `ICON`, `draw` and `draw_advanced`."""

from types import ModuleType

from . import clip, impulse, modifier, plant_feet, pose_spring, secondary, spring_keys

PANELS: dict[str, ModuleType] = {
    module.__name__.rpartition(".")[2]: module
    for module in (modifier, clip, plant_feet, pose_spring, spring_keys, impulse, secondary)
}
CLASSES = tuple(cls for module in PANELS.values() for cls in getattr(module, "CLASSES", ()))
