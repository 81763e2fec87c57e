"""Lends the active layer's curve to Blender's curve widget, which only a node can own.

The points in the layer are the truth. The node is a view of them, and is never saved.
"""

from typing import Any

import bpy
from bpy.types import Context

from ..layers.schema import settings_of
from ..motion.curves import Curve, Handle, Point
from . import characters, stack
from .properties import transfer

_TREE = ".Lissom Curve"
_SUBJECT = "subject"  # on the tree: which curve it shows
_SHOWN = "shown"  # and the points as they were last written or read


def node_for(curve: Any) -> Any | None:
    """The node to draw for a stored curve; None until the timer has made it."""
    tree = bpy.data.node_groups.get((_TREE, None))
    return tree.nodes[0] if tree and tree.get(_SUBJECT) == _subject(curve) else None


def active_curve(context: Context) -> Any | None:
    obj = characters.armature_in(context)
    usable = obj and characters.is_character(obj) and not characters.obstacle(obj)
    layer = stack.active(obj) if usable else None
    return _curve_in(layer.settings) if layer and layer.kind else None


def sync(context: Context) -> None:
    stored = active_curve(context)
    if stored is None:
        discard()
        return
    node, curve = node_for(stored), transfer.read_curve(stored)
    if node is None or node.id_data[_SHOWN] != _text(curve):
        _show(stored, curve, reframe=node is None)
    elif _text(drawn := _read(node)) != _text(curve):
        transfer.write_curve(stored, drawn)
        node.id_data[_SHOWN] = _text(transfer.read_curve(stored))


def discard() -> None:
    if tree := bpy.data.node_groups.get((_TREE, None)):
        bpy.data.node_groups.remove(tree)


def _curve_in(group: Any) -> Any | None:
    """The first curve of a group, looking into the active item of each list."""
    for entry in settings_of(group.settings_class):
        stored = getattr(group, entry.name)
        if entry.type is Curve:
            return stored
        if entry.container is tuple:
            item = stack.item_at(stored, getattr(group, f"{entry.name}_index"))
            if item and (found := _curve_in(item)):
                return found
    return None


def _subject(curve: Any) -> str:
    return f"{curve.id_data.session_uid} {curve.path_from_id()}"


def _text(curve: Curve) -> str:
    return repr([(round(p.x, 6), round(p.y, 6), p.handle.name) for p in curve.points])


def _read(node: Any) -> Curve:
    points = [
        Point(min(max(p.location[0], 0.0), 1.0), p.location[1], Handle[p.handle_type])
        for p in node.mapping.curves[0].points
    ]
    return Curve(tuple(sorted(points, key=lambda point: point.x)))


def _show(stored: Any, curve: Curve, *, reframe: bool) -> None:
    tree: Any = bpy.data.node_groups.get((_TREE, None))
    if tree is None:
        tree = bpy.data.node_groups.new(_TREE, "ShaderNodeTree")
        tree.nodes.new("ShaderNodeFloatCurve")
    mapping = tree.nodes[0].mapping
    heights = [point.y for point in curve.points]
    runs_to_the_top = heights[-1] > 0.5 and min(heights) >= 0  # a time warp needs no room to swing
    low, high = (
        (0.0, 1.0)
        if runs_to_the_top
        else (min(-0.6, min(heights) - 0.2), max(1.4, max(heights) + 0.2))
    )
    mapping.use_clip, mapping.extend = True, "HORIZONTAL"
    mapping.clip_min_y, mapping.clip_max_y = low, max(high, max(heights))
    points = mapping.curves[0].points
    while len(points) > len(curve.points):
        points.remove(points[1])
    while len(points) < len(curve.points):
        points.new(0.5, 0.0)
    for drawn, point in zip(points, curve.points, strict=True):
        drawn.location, drawn.handle_type, drawn.select = (
            (point.x, point.y),
            point.handle.name,
            False,
        )
    mapping.update()
    if reframe:
        mapping.reset_view()
    tree[_SUBJECT], tree[_SHOWN] = _subject(stored), _text(curve)
