"""Passes word of an edited property to whoever keeps the preview fresh."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from bpy.types import ID

listeners: list[Callable[[ID], None]] = []
counts = Counter[type | None]()  # of edits, by the class of the group; None where that is unknown


def notify(owner: Any, subject: type | None = None) -> None:
    counts[subject] += 1
    for listener in listeners:
        listener(owner)


def on_update(group: Any, _context: Any) -> None:
    notify(group.id_data, type(group))
