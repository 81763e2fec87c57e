"""Buttons. Each checks its context, calls into `addon`, and reports."""

from . import (
    blending,
    character,
    curves,
    layers,
    lists,
    locomotion,
    output,
    presets,
    springs,
    timing,
)

CLASSES = tuple(
    cls
    for module in (
        blending,
        character,
        curves,
        layers,
        lists,
        locomotion,
        output,
        presets,
        springs,
        timing,
    )
    for cls in module.CLASSES
)
