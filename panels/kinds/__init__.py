"""One module for each kind of layer, with its `ICON`, `draw` and `draw_advanced`."""

from types import ModuleType

from . import (
    clip,
    flip,
    impulse,
    jump,
    lean,
    ledge,
    look,
    modifier,
    plant_feet,
    pose_spring,
    reach,
    secondary,
    spring_keys,
    stride,
)

_MODULES = (
    clip,
    flip,
    impulse,
    jump,
    lean,
    ledge,
    look,
    modifier,
    plant_feet,
    pose_spring,
    reach,
    secondary,
    spring_keys,
    stride,
)
PANELS: dict[str, ModuleType] = {module.__name__.rpartition(".")[2]: module for module in _MODULES}
CLASSES = tuple(cls for module in PANELS.values() for cls in getattr(module, "CLASSES", ()))
