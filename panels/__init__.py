"""The sidebar. It only draws: it never computes, and never writes."""

from . import character, header, layers, menus, output, timing, widgets
from .kinds import modifier

CLASSES = tuple(
    cls
    for module in (widgets, menus, modifier, header, character, layers, timing, output)
    for cls in module.CLASSES
)
