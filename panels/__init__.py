"""The sidebar. It only draws: it never computes, and never writes."""

from . import character, colliders, header, kinds, layers, menus, output, timing, widgets

CLASSES = tuple(
    cls
    for module in (widgets, menus, colliders, kinds, header, character, layers, timing, output)
    for cls in module.CLASSES
)
