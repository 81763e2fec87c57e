"""What counts as a name or a label, wherever it comes from."""

import unicodedata


def is_one_line(value: object) -> bool:
    """Text without control characters, which Blender can store and draw."""
    return isinstance(value, str) and all(
        unicodedata.category(letter) not in ("Cc", "Cs") for letter in value
    )
