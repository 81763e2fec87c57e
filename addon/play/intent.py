"""What the player asks for in one step."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from ..errors import LissomError, listed
from .settings import Keys

CONTROLS = tuple(key.name for key in fields(Keys) if key.name not in ("record", "pointer"))


@dataclass(frozen=True)
class Intent:
    held: frozenset[str] = frozenset()  # of `CONTROLS`
    pressed: frozenset[str] = frozenset()  # since the last step, even if let go again
    look: complex = 0j  # radians that the view turns: right, and up
    triggers: tuple[str, ...] = ()

    def __contains__(self, control: str) -> bool:
        return control in self.held or control in self.pressed

    def axis(self, less: str, more: str) -> float:
        return float(more in self) - float(less in self)

    @property
    def stick(self) -> complex:
        """Right and forward, at most 1 long."""
        way = complex(self.axis("left", "right"), self.axis("back", "forward"))
        return way / max(abs(way), 1.0)


def scripted(
    script: Iterable[Sequence[Any]], fps: float, most: int, triggers: Sequence[str] = ()
) -> list[Intent]:
    """One for each frame; see `record_take`. `triggers` are those that have a key."""
    if not isinstance(script, Iterable):
        raise LissomError("The input is not a list of seconds and controls.")
    intents, clock, before = list[Intent](), 0.0, frozenset[str]()
    for entry in script:
        seconds, held, look = _stretch(entry, [*CONTROLS, *triggers])
        clock += seconds
        if clock * fps > most:
            raise LissomError(f"A take of this character has at most {most:,} frames.")
        count = max(round(clock * fps) - len(intents), 1)
        fired = tuple(sorted((held - before).difference(CONTROLS)))
        intents += [Intent(held, held - before, look / fps, fired)]
        intents += [Intent(held, look=look / fps)] * (count - 1)
        before = held
    if not intents:
        raise LissomError("The input is empty.")
    return intents


def _stretch(entry: Sequence[Any], known: Sequence[str]) -> tuple[float, frozenset[str], complex]:
    match entry:
        case (int() | float() as seconds, str(controls), *turn) if (
            seconds >= 0
            and len(turn) <= 2
            and all(isinstance(rate, int | float) and math.isfinite(rate) for rate in turn)
        ):
            held = frozenset(controls.split())
            if unknown := held.difference(known):
                cause = f"There is no control '{min(unknown)}'; use {listed(known, 20)}."
                raise LissomError(cause)
            return seconds, held, complex(*map(math.radians, turn))
    raise LissomError(f"{entry!r} is not seconds, controls, and up to two rates of turn.")
