"""Declares settings once, for the solver, the presets and the interface alike."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from enum import Enum, auto
from functools import cache, cached_property
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from ..motion.curves import Curve

T = TypeVar("T")

MOST_ITEMS = 1000


class Unit(Enum):
    NONE = auto()
    SECONDS = auto()
    FACTOR = auto()
    PERCENT = auto()
    DISTANCE = auto()  # scene units
    ANGLE = auto()  # radians
    SPEED = auto()
    ACCELERATION = auto()


class Refers(Enum):
    """What a text setting is the name of."""

    BONE = auto()
    ACTION = auto()
    COLLECTION = auto()
    OBJECT = auto()
    ARMATURE = auto()
    PARAMETER = auto()
    TRIGGER = auto()
    CURVE = auto()
    POSE_SET = auto()
    LAYER = auto()
    STATE = auto()
    KEY = auto()  # of the keyboard or the mouse
    ENTRY = auto()  # of a list; nothing refers to it, but no two may share a name


@dataclass(frozen=True)
class About:
    tooltip: str
    label: str = ""
    unit: Unit = Unit.NONE
    limits: tuple[float, float] = (-1e6, 1e6)
    slider: tuple[float, float] | None = None  # the range for dragging, if narrower
    refers: Refers | None = None
    defines: Refers | None = None  # other settings of the layer refer to this name
    most: int = MOST_ITEMS  # of a list


@dataclass(frozen=True)
class View:
    """A number that is not stored, but worked out from a group's settings and back into them."""

    about: About
    read: Callable[[Any], float]
    write: Callable[[Any, float], Any]


class Vector(NamedTuple):
    x: float
    y: float
    z: float


@dataclass(frozen=True)
class Setting:
    """One field of a settings class. `container` is tuple or frozenset for several values."""

    name: str
    type: Any
    container: type | None
    default: Any
    about: About

    @property
    def label(self) -> str:
        return self.about.label or self.name.replace("_", " ").title()

    @cached_property
    def is_group(self) -> bool:
        return is_dataclass(self.type) and self.type is not Curve


def setting(
    default: T,
    tooltip: str,
    *,
    label: str = "",
    unit: Unit = Unit.NONE,
    limits: tuple[float, float] = About.limits,
    slider: tuple[float, float] | None = None,
    refers: Refers | None = None,
    defines: Refers | None = None,
    most: int = MOST_ITEMS,
) -> T:
    about = About(tooltip, label, unit, limits, slider, refers, defines, most)
    # As a preset holds it, so that a default angle reads back equal.
    rounded: Any = float(f"{default:.7g}") if isinstance(default, float) else default
    return field(default=rounded, metadata={"about": about})


@cache
def settings_of(cls: Any) -> tuple[Setting, ...]:
    hints = get_type_hints(cls)
    found: list[Setting] = []
    for entry in fields(cls):
        hint = hints[entry.name]
        container = get_origin(hint)
        item = get_args(hint)[0] if container else hint
        found.append(Setting(entry.name, item, container, entry.default, entry.metadata["about"]))
    return tuple(found)


def references(settings: Any, refers: Refers) -> list[str]:
    """Every name of the given kind that the settings use, once."""
    known = vars(settings).setdefault("_references", {})  # settings are frozen, and can be huge
    if refers not in known:
        known[refers] = list(
            dict.fromkeys(filter(None, _names(type(settings), [settings], refers)))
        )
    return known[refers]


def renamed(settings: Any, refers: Refers, names: Mapping[str, str]) -> Any:
    changes: dict[str, Any] = {}
    for entry in _referring(type(settings), refers):
        value = getattr(settings, entry.name)
        if entry.container:
            changes[entry.name] = tuple(renamed(item, refers, names) for item in value)
        else:
            changes[entry.name] = (
                renamed(value, refers, names) if entry.is_group else names.get(value, value)
            )
    return replace(settings, **changes)


def _names(cls: Any, groups: list[Any], refers: Refers) -> Iterator[str]:
    for entry in _referring(cls, refers):
        values = list(map(attrgetter(entry.name), groups))
        values = list(chain.from_iterable(values)) if entry.container else values
        yield from _names(entry.type, values, refers) if entry.is_group else values


@cache
def naming_settings(cls: Any, kinds: tuple[Refers, ...]) -> list[Setting]:
    """Those that hold the name of such a thing, themselves or further down."""
    found = {entry.name for refers in kinds for entry in _referring(cls, refers)}
    return [entry for entry in settings_of(cls) if entry.name in found]


@cache
def _referring(cls: Any, refers: Refers) -> list[Setting]:
    return [
        entry
        for entry in settings_of(cls)
        if (_referring(entry.type, refers) if entry.is_group else entry.about.refers is refers)
    ]
