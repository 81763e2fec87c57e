"""The sidebar. It only draws: it never computes, and never writes."""

from . import (
    character,
    chart,
    clips,
    colliders,
    face,
    header,
    kinds,
    layers,
    menus,
    output,
    play,
    poses,
    rig,
    springs,
    timing,
    widgets,
)

CLASSES = tuple(
    cls
    for module in (
        widgets,
        menus,
        colliders,
        springs,
        kinds,
        header,
        character,
        layers,
        timing,
        poses,
        face,
        rig,
        play,
        clips,
        output,
        chart,
    )
    for cls in module.CLASSES
)
