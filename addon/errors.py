"""The one exception that users are meant to see."""

from collections.abc import Iterable


class LissomError(Exception):
    """Unusable input. The message is one sentence that names the cause."""


def listed(names: Iterable[str], most: int = 100) -> str:
    """Quote names for use inside a message."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest
