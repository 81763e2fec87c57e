"""Draws the states over time, as a band along the top of the timeline and the dope sheet."""

import colorsys
import zlib
from itertools import pairwise
from typing import Any

import blf
import bpy
import numpy as np

from ..addon.blender import characters, live, state_history
from . import overlay

_RULER, _HEIGHT, _LETTERS = 24, 16, 11  # pixels at a scale of 1


def draw() -> None:
    context: Any = bpy.context
    obj, region = characters.armature_in(context), context.region
    if not (obj and characters.is_character(obj)) or live.status(obj).played is not None:
        return
    history = state_history.of(obj)
    if history is None:
        return
    scale = context.preferences.system.ui_scale
    top = region.height - _RULER * scale
    left, right = (region.view2d.region_to_view(x, 0)[0] for x in (0, region.width))
    frames = np.append(
        np.array(history.times) * characters.fps_of(context.scene), context.scene.frame_end
    )
    edges = np.clip((frames - left) / (right - left), 0.0, 1.0) * region.width
    blf.size(0, _LETTERS * scale)
    blf.color(0, 1.0, 1.0, 1.0, 1.0)
    for name, (start, end) in zip(history.names, pairwise(edges.round()), strict=True):
        if end <= start:
            continue
        hue = zlib.crc32(name.encode()) % 360 / 360
        color = (*colorsys.hsv_to_rgb(hue, 0.6, 0.5), 0.85)
        overlay.draw_box(start, top - _HEIGHT * scale, max(end - 1, start + 1), top, color)
        if blf.dimensions(0, name)[0] + 6 * scale < end - start:
            overlay.write(name, start + 3 * scale, top - (_HEIGHT - 4) * scale)
