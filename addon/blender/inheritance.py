"""Follows a character's animation set up through its parents, and on to other characters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..layers.layer import Layer
from ..layers.schema import Refers
from ..layers.sets import AnimationSet, Repertory
from ..layers.transitions import supply
from . import characters
from .characters import Character
from .properties import transfer


def repertory(obj: Character) -> Repertory:
    return Repertory.of([(o.name_full * (o != obj), own) for o, own in _line(obj)])


def lenders(obj: Character) -> set[Any]:
    return {other for other, _ in _line(obj)} - {obj}


def cast(obj: Character, layers: Sequence[Layer]) -> list[Layer]:
    """With the clips that they name by role filled in."""
    clips = {**supply.roles(layers), **repertory(obj).clips}
    return [replace(one, settings=one.settings.cast(clips)) if clips else one for one in layers]


def _line(obj: Any) -> Iterator[tuple[Character, AnimationSet]]:
    seen: set[Any] = set()
    while obj and obj not in seen and characters.is_character(obj):
        seen.add(obj)
        line = transfer.read(obj.lissom.poses).line(obj.lissom.poses.sets_index)
        yield from ((obj, own) for own in line)
        lender = next((own.lender for own in line if own.lender), "")
        obj = transfer.find_block(Refers.ARMATURE, lender)
