"""A team's rules for the problem spotter, as a file."""

from pathlib import Path

from ..errors import LissomError
from ..formats import documents, files
from ..layers import serialize
from ..layers.delivery import Rules

_FORMAT, _VERSION, _MOST_BYTES = "lissom-rules", 1, 8 << 20


def read(path: Path) -> Rules:
    text = files.read_text(path, _MOST_BYTES)
    try:
        data = documents.parse(text)
        documents.require_format(data, _FORMAT, _VERSION, "a file of Lissom's rules")
        return serialize.from_data(Rules, data.get("rules", {}), "rules")
    except LissomError as error:
        raise LissomError(f"'{path}' cannot be used: {error}.") from error


def write(path: Path, rules: Rules) -> None:
    documents.write(path, _FORMAT, _VERSION, {"rules": serialize.to_data(rules)})
