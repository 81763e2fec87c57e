"""The preset file: a named list of layers, as versioned JSON."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from ..errors import LissomError, listed
from ..text import is_one_line
from . import files

FORMAT = "lissom-preset"
VERSION = 1
BUILT_IN = Path(__file__).parent.parent / "presets"
_MOST_BYTES = 8 << 20

LayerT = TypeVar("LayerT")


@dataclass(frozen=True)
class Preset(Generic[LayerT]):
    name: str
    layers: tuple[LayerT, ...]
    description: str = ""
    category: str = ""
    parameters: Mapping[str, float] = field(default_factory=dict)


def read(path: Path, read_layer: Callable[[Any, str], LayerT]) -> Preset[LayerT]:
    """`read_layer` takes a layer's data and its place in the file."""
    text = files.read_text(path, _MOST_BYTES)
    try:
        return _preset(_parse(text), path.stem, read_layer)
    except LissomError as error:
        raise LissomError(f"The preset '{path}' cannot be used: {error}.") from error


def write(path: Path, preset: Preset[dict[str, Any]]) -> None:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "name": preset.name,
        "description": preset.description,
        "category": preset.category,
        "parameters": dict(preset.parameters),
        "layers": list(preset.layers),
    }
    with files.replacing(path) as draft:
        draft.write_text(
            json.dumps(document, indent=2, ensure_ascii=False) + "\n", encoding="utf-8"
        )


def available(folders: Iterable[Path]) -> dict[str, Path]:
    """Preset files by key. One whose key is taken by an earlier folder has "my_" before it."""
    found: dict[str, Path] = {}
    for path in (p for folder in folders if folder.is_dir() for p in sorted(folder.iterdir())):
        if path.suffix.lower() == ".json":
            name = key(path.stem)
            while name in found:
                name = f"my_{name}"
            found[name] = path
    return found


def find(name: str, folders: Iterable[Path]) -> Path:
    """The file for a preset's name, however it is spelled, or for a path that ends in .json."""
    if name.lower().endswith(".json"):
        return Path(name)
    known = available(folders)
    if key(name) not in known:
        raise LissomError(f"There is no preset '{name}'; the presets are {listed(known)}.")
    return known[key(name)]


def key(name: str) -> str:
    return re.sub(r"[\s_\-]+", "_", name.strip().lower())


def _parse(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_group)
    except json.JSONDecodeError as error:
        raise LissomError(f"line {error.lineno} is not valid JSON ({error.msg.lower()})") from error
    except (RecursionError, ValueError) as error:
        raise LissomError("it is nested too deeply or holds a number that is too long") from error


class _Group(dict[str, Any]):
    """A JSON object with lower-case keys. `spelled` keeps them as they were written."""

    spelled: dict[str, Any]


def _group(pairs: list[tuple[str, Any]]) -> _Group:
    group = _Group((name.strip().lower(), value) for name, value in pairs)
    group.spelled = dict(pairs)
    if len(group.spelled) < len(pairs):
        names = [name for name, _ in pairs]
        raise LissomError(f"'{next(n for n in names if names.count(n) > 1)}' is given twice")
    return group


def _preset(data: Any, stem: str, read_layer: Callable[[Any, str], LayerT]) -> Preset[LayerT]:
    if not isinstance(data, dict) or str(data.get("format")).lower() != FORMAT:
        raise LissomError("it is not a Lissom preset")
    version = data.get("version")
    if isinstance(version, bool) or not isinstance(version, int | float) or not version >= 1:
        raise LissomError("its version is missing or not a number")
    if version > VERSION:
        raise LissomError(f"it is version {version}, and this Lissom reads up to {VERSION}")
    layers, parameters = data.get("layers"), data.get("parameters", _group([]))
    if not isinstance(layers, list) or not layers:
        raise LissomError("it lists no layers")
    if not isinstance(parameters, _Group) or not all(
        map(_is_parameter, parameters.spelled.items())
    ):
        raise LissomError("parameters must be names with numbers")
    words = [_label(data, name) for name in ("name", "description", "category")]
    found = tuple(read_layer(layer, f"layers[{index}]") for index, layer in enumerate(layers))
    return Preset(words[0] or stem, found, words[1], words[2], parameters.spelled)


def _label(data: dict[str, Any], name: str) -> str:
    value: Any = data.get(name) or ""
    value = re.sub(r"[\t\r\n]+", " ", value) if isinstance(value, str) else value
    if not is_one_line(value):
        raise LissomError(f"its {name} must be plain text")
    return value


def _is_parameter(entry: tuple[str, Any]) -> bool:
    name, value = entry
    return bool(name) and is_one_line(name) and type(value) in (int, float) and abs(value) < 1e30
