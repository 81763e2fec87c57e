"""Names that are made from a template. Its text is never run or formatted."""

import re

from ..errors import LissomError

_FIELD = re.compile(r"\{[^{}]*\}")


def filled(template: str, **values: str) -> str:
    fields = {f"{{{name}}}": value for name, value in values.items()}
    if unknown := set(_FIELD.findall(template)) - fields.keys():
        raise LissomError(f"The names use {min(unknown)}; they can use {', '.join(fields)}.")
    return _FIELD.sub(lambda field: fields[field[0]], template)
