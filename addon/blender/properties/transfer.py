"""Copies settings between their frozen classes and the property groups made from them."""

from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any

import bpy

from ...layers.schema import Refers, Setting, Vector, naming_settings, settings_of
from ...motion.curves import Curve, Handle, Point
from . import naming

_LIBRARIES = {
    Refers.ACTION: "actions",
    Refers.COLLECTION: "collections",
    Refers.OBJECT: "objects",
    Refers.ARMATURE: "objects",
}


def memory_of(entry: Setting) -> str:
    return f"last_{entry.name}"


def read(group: Any) -> Any:
    cls = group.settings_class
    return cls(**{entry.name: _read_value(group, entry) for entry in settings_of(cls)})


def write(group: Any, settings: Any) -> None:
    for entry in settings_of(type(settings)):
        value, stored = getattr(settings, entry.name), getattr(group, entry.name)
        if entry.container is tuple:
            stored.clear()
            for item in value:
                write(naming.append(stored), item)
        elif entry.type is Curve:
            write_curve(stored, value)
        elif entry.is_group:
            write(stored, value)
        elif entry.about.refers in _LIBRARIES:
            setattr(group, entry.name, find_block(entry.about.refers, value))
            setattr(group, memory_of(entry), value)
        elif entry.container is frozenset:
            setattr(group, entry.name, {choice.name for choice in value})
        else:
            setattr(group, entry.name, value.name if isinstance(value, Enum) else value)


def read_curve(group: Any) -> Curve:
    points = sorted((Point(p.x, p.y, Handle[p.handle]) for p in group.points), key=lambda p: p.x)
    return Curve(tuple(points) if len(points) > 1 else (Point(0.0, 0.0), Point(1.0, 0.0)))


def write_curve(group: Any, curve: Curve) -> None:
    """Points are reused, because those from a linked file cannot be removed."""
    while len(group.points) > len(curve.points):
        group.points.remove(len(group.points) - 1)
    while len(group.points) < len(curve.points):
        naming.append(group.points)
    for stored, point in zip(group.points, curve.points, strict=True):
        stored.x, stored.y, stored.handle = point.x, point.y, point.handle.name


def find_block(refers: Any, name: str) -> Any:
    """By full name, which tells a linked data-block from a local one."""
    return next((b for b in getattr(bpy.data, _LIBRARIES[refers]) if b.name_full == name), None)


def rename(group: Any, refers: Refers, names: Mapping[str, str]) -> None:
    for holder, entry in fields(group):
        if entry.about.refers is refers and getattr(holder, entry.name) in names:
            setattr(holder, entry.name, names[getattr(holder, entry.name)])


def remember_names(group: Any) -> None:
    """Note the present names of the data-blocks in use, in case they are deleted."""
    for holder, entry in fields(group):
        block = getattr(holder, entry.name) if entry.about.refers in _LIBRARIES else None
        if block and getattr(holder, memory_of(entry)) != block.name:
            setattr(holder, memory_of(entry), block.name)


def fields(group: Any) -> Iterator[tuple[Any, Setting]]:
    """Every single value below a group that names something, with the group that holds it."""
    for entry in naming_settings(group.settings_class):
        if entry.is_group:
            stored = getattr(group, entry.name)
            for item in stored if entry.container else [stored]:
                yield from fields(item)
        else:
            yield group, entry


def _read_value(group: Any, entry: Setting) -> Any:
    stored = getattr(group, entry.name)
    if entry.container is tuple:
        return tuple(map(read, stored))
    if entry.container is frozenset:
        return frozenset(entry.type[name] for name in stored)
    if entry.type is Curve:
        return read_curve(stored)
    if entry.type is Vector:
        return Vector(*stored)
    if entry.is_group:
        return read(stored)
    if entry.about.refers in _LIBRARIES:
        return stored.name_full if stored else getattr(group, memory_of(entry))
    return entry.type[stored] if issubclass(entry.type, Enum) else stored
