"""What counts as a name, a label or a list of numbers, wherever it comes from."""

import re
import unicodedata

from .errors import LissomError


def is_one_line(value: object) -> bool:
    """Text without control characters, which Blender can store and draw."""
    return isinstance(value, str) and all(
        unicodedata.category(letter) not in ("Cc", "Cs") for letter in value
    )


def numbers(text: str, expected: str) -> list[float]:
    """`expected` ends the sentence that refuses a word."""
    words = re.sub(r"[,;°]", " ", text.replace("\N{MINUS SIGN}", "-")).split()
    for word in words:
        if not re.fullmatch(r"[+-]?(\d{1,7}(\.\d*)?|\.\d+)", word):
            raise LissomError(f"'{word}' is not {expected}.")
    return list(map(float, words))
