"""What a check is given and what it gives, and the running of them all."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from ...errors import LissomError
from ...layers.delivery import Rules
from ...work import Work, portion
from .. import characters, markup
from ..characters import Character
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


def run(
    obj: Character, rules: Rules | None = None, *, only_active: bool = False
) -> Work[list[Finding]]:
    """With `only_active`, the clips of other actions are left out."""
    characters.require_usable(obj)
    subject = Subject(
        obj, rules or (transfer.read(obj.lissom.rules) if characters.is_character(obj) else Rules())
    )
    found = _findings(subject, [name for name in CHECKS if name in _BEFORE_BAKING])
    markup.ensure(obj)
    plan, active = transfer.read(obj.lissom.export), characters.active_action(obj)
    entries = [
        entry
        for entry in reel.entries(obj, plan)
        if not only_active or entry.action in ("", active and active.name_full)
    ]
    for number, entry in enumerate(entries):
        try:
            shares = number / len(entries), (number + 1) / len(entries)
            subject.shots.append((yield from portion(reel.shoot(obj, plan, entry), *shares)))
        except LissomError as error:
            subject.failures.append(str(error))
    return found + _findings(subject, [name for name in CHECKS if name not in _BEFORE_BAKING])


def _findings(subject: Subject, names: Iterable[str]) -> list[Finding]:
    return [replace(found, check=name) for name in names for found in CHECKS[name](subject)]
