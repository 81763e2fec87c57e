"""Names within a list are unique: layers refer by them, and library overrides store by them."""

import uuid
from typing import Any


def append(collection: Any) -> Any:
    """Add an item. One whose name the animator never sees still needs a name of its own."""
    item = collection.add()
    item.name = new_id()
    return item


def new_id() -> str:
    return uuid.uuid4().hex[:12]


def made_unique(item: Any, siblings: Any) -> bool:
    """Number the item's name if it is taken or empty. Returns whether that renamed it."""
    taken = {"", *(other.name for other in siblings if other != item)}
    name, number = item.name, 1
    stem = name.rstrip("0123456789").rstrip() or "Unnamed"
    while name in taken:
        number += 1
        name = f"{stem} {number}"
    if name == item.name:
        return False
    item.name = name
    return True
