"""A team's rules for the problem spotter, as a file."""

from pathlib import Path

from ..formats import documents
from ..layers import serialize
from ..layers.delivery import Rules

_FORMAT = documents.Format("lissom-rules", 1, "a file of Lissom's rules")


def read(path: Path) -> Rules:
    return _FORMAT.read(
        path, lambda data: serialize.from_data(Rules, data.get("rules", {}), "rules")
    )


def write(path: Path, rules: Rules) -> None:
    _FORMAT.write(path, {"rules": serialize.to_data(rules)})
