"""Buttons. Each checks its context, calls into `addon`, and reports."""

from importlib import import_module

_MODULES = ("character", "layers", "lists", "curves", "presets", "timing", "output")
_MODULES += ("springs", "locomotion", "strafing", "blending", "chart", "faces", "acting")
_MODULES += ("retargeting", "clips", "posing", "shipping", "states", "play", "contacts")
_MODULES += ("transitions", "rigs", "controls", "ragdoll")

CLASSES = tuple(cls for name in _MODULES for cls in import_module(f".{name}", __package__).CLASSES)
