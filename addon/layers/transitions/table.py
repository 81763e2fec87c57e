"""Each character's moves against each of the other's, as recipes for both."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...errors import LissomError
from .. import templates
from .settings import Idle, Move, Recipe, Table

_NO_MOVE = Move("Idle")


class Entrant(NamedTuple):
    name: str
    table: Table
    seconds: Callable[[str], float]  # the length of one of its clips


def recipes(entrants: Sequence[Entrant], actions: Container[str]) -> list[list[Recipe]]:
    """For one character or two, in the same order for both. The first one's templates count."""
    for entrant in entrants:
        if not entrant.table.idle:
            raise LissomError(f"Choose the idle of '{entrant.name}', under Table.")
        for move in entrant.table.moves:
            if not (move.start or move.hold):
                raise LissomError(f"The move '{move.name}' needs a Start clip or a Hold idle.")
    rows = list(_Maker(entrants, actions).rows())
    if not rows:
        raise LissomError("Add a move first.")
    name, count = Counter(row[0].name for row in rows).most_common(1)[0]
    if count > 1:
        raise LissomError(f"{count} transitions would be named '{name}'; use more fields in Names.")
    return [list(column) for column in zip(*rows, strict=True)]


class _Maker(NamedTuple):
    entrants: Sequence[Entrant]
    actions: Container[str]

    def rows(self) -> Iterator[list[Recipe]]:
        for who, mover in enumerate(self.entrants):
            others = self.entrants[1 - who].table.moves if len(self.entrants) > 1 else ()
            for move in mover.table.moves:
                for other in (_NO_MOVE, *others):
                    yield self._row(who, move, other, "Start")
                    yield self._row(who, move, other, "Cancel")
                    if move.finish:
                        yield self._row(who, move, other, "Finish")

    def _row(self, who: int, move: Move, other: Move, phase: str) -> list[Recipe]:
        mover, (before, after) = self.entrants[who], (_NO_MOVE, move)[:: 1 - 2 * (phase != "Start")]
        base = {"Start": move.start, "Cancel": move.cancel, "Finish": move.finish}[phase]
        fields = {"who": mover.name, "move": move.name, "phase": phase, "other": other.name}
        name = templates.filled(self.entrants[0].table.names, **fields)
        own = Recipe(
            name,
            base,
            self._idle(who, before, other),
            self._idle(who, after, other),
            leaves=self._state(who, before, other),
            reaches=self._state(who, after, other),
            trigger=f"{mover.name} {move.name if phase == 'Start' else phase}",
        )
        is_over = phase == "Finish" and move.after != mover.table.idle
        if is_over:
            own = replace(own, end=Idle(move.after), reaches=f"After {name}")
        if len(self.entrants) == 1:
            return [own]
        start, end = (self._idle(1 - who, other, state) for state in (before, after))
        answer = move.answer * (phase == "Finish")
        theirs = replace(own, base=answer, start=start, end=Idle() if answer and is_over else end)
        theirs = replace(theirs, seconds=mover.seconds(base) if base else 0.0)
        return [own, theirs][:: 1 - 2 * who]

    def _idle(self, who: int, own: Move, other: Move) -> Idle:
        """The mixed idle if there is one, and else that of the character's own move."""
        entrant, template = self.entrants[who], self.entrants[0].table.mixed_idles
        mixed = templates.filled(template, who=entrant.name, move=own.name, other=other.name)
        if mixed in self.actions:
            return Idle(mixed)
        if own is _NO_MOVE:
            return Idle(entrant.table.idle)
        return Idle(own.hold) if own.hold else Idle(own.start, at_end=True)

    def _state(self, who: int, own: Move, other: Move) -> str:
        names = [own.name, other.name][:: 1 - 2 * who]
        return " + ".join(names[: len(self.entrants)])
