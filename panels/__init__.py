"""The sidebar. It only draws: it never computes, and never writes."""

from . import character, colliders, header, kinds, layers, menus, output, poses, timing, widgets

CLASSES = tuple(
    cls
    for module in (
        widgets,
        menus,
        colliders,
        kinds,
        header,
        character,
        layers,
        timing,
        poses,
        output,
    )
    for cls in module.CLASSES
)
