"""One module for each kind of layer, with its `ICON`, `draw` and `draw_advanced`."""

from importlib import import_module
from types import ModuleType

from ...addon.layers import KINDS

PANELS: dict[str, ModuleType] = {kind: import_module(f".{kind}", __package__) for kind in KINDS}
CLASSES = tuple(cls for module in PANELS.values() for cls in getattr(module, "CLASSES", ()))
