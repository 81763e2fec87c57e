"""What a check is given and what it gives, and the running of them all."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from ...errors import LissomError
from ...layers.delivery import ExportClip, Rules
from ...work import Work, portion
from .. import characters, markup
from ..characters import Character
from ..files import export
from ..game import reel
from ..game.reel import Shot
from ..properties import transfer


@dataclass(frozen=True)
class Finding:
    """A problem. `fix` mends it when called, and is only given where that is safe."""

    message: str
    frame: float | None = None
    action: str = ""  # in which the frame is; with none, the active one
    fix: Callable[[], object] | None = None
    check: str = ""


@dataclass(eq=False)
class Subject:
    character: Character
    rules: Rules
    shots: list[Shot] = field(default_factory=list)  # the clips that it exports
    failures: list[str] = field(default_factory=list)  # why the others cannot be baked


Check = Callable[[Subject], Iterable[Finding]]
CHECKS: dict[str, Check] = {}
_BEFORE_BAKING = ("stale_preview", "version", "markup")


def add(name: str, check: Callable[[Any], Iterable[Finding | str] | None]) -> None:
    """A studio's own, which is given the character. Its errors become findings."""

    def guarded(subject: Subject) -> list[Finding]:
        try:
            found = check(subject.character) or ()
            found = [found] if isinstance(found, str) else found
            return [own if isinstance(own, Finding) else Finding(str(own)) for own in found]
        except Exception as error:
            return [Finding(f"The check failed with {type(error).__name__}: {error}")]

    CHECKS[name] = guarded


class Scope(Enum):
    """The clips to bake and look at."""

    ALL = auto()
    ACTIVE = auto()
    NONE = auto()


def run(
    obj: Character, rules: Rules | None = None, scope: Scope = Scope.ALL
) -> Work[list[Finding]]:
    characters.require_usable(obj)
    subject = Subject(
        obj, rules or (transfer.read(obj.lissom.rules) if characters.is_character(obj) else Rules())
    )
    found = _findings(subject, [name for name in CHECKS if name in _BEFORE_BAKING])
    markup.ensure(obj)
    plan, active = transfer.read(obj.lissom.export), characters.active_action(obj)
    entries = reel.entries(obj, plan) if scope is not Scope.NONE else []
    if scope is Scope.ACTIVE:
        playing = [entry for entry in entries if entry.action in ("", active and active.name_full)]
        entries = playing or [ExportClip(export.clip_name(obj))]
    for number, entry in enumerate(entries):
        try:
            shares = number / len(entries), (number + 1) / len(entries)
            subject.shots.append((yield from portion(reel.shoot(obj, plan, entry), *shares)))
        except LissomError as error:
            subject.failures.append(str(error))
    return found + _findings(subject, [name for name in CHECKS if name not in _BEFORE_BAKING])


def _findings(subject: Subject, names: Iterable[str]) -> list[Finding]:
    return [replace(found, check=name) for name in names for found in CHECKS[name](subject)]
