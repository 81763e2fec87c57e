"""One module for each kind of layer, with its `ICON`, `draw` and `draw_advanced`."""

from types import ModuleType

from . import clip, modifier, plant_feet

PANELS: dict[str, ModuleType] = {"modifier": modifier, "clip": clip, "plant_feet": plant_feet}
