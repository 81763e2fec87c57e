"""Buttons. Each checks its context, calls into `addon`, and reports."""

from . import character, curves, layers, lists, locomotion, output, presets, springs, timing

CLASSES = tuple(
    cls
    for module in (character, curves, layers, lists, locomotion, output, presets, springs, timing)
    for cls in module.CLASSES
)
