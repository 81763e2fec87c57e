"""Passes word of an edited property to whoever keeps the preview fresh."""

from collections.abc import Callable
from typing import Any

from bpy.types import ID

listeners: list[Callable[[ID], None]] = []


def notify(owner: Any) -> None:
    for listener in listeners:
        listener(owner)


def on_update(group: Any, _context: Any) -> None:
    notify(group.id_data)
