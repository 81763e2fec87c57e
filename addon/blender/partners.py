"""Gathers the characters that one touches. Nothing is ever stored on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
from bpy.types import Scene

from ..errors import LissomError
from ..layers.block import Block
from ..layers.contacts import Contacts
from ..layers.layer import Layer
from ..layers.partner import Partner
from ..layers.schema import Refers
from ..layers.sets import Casting
from ..layers.stack import Stage, audible
from ..motion.arrays import Floats
from ..work import Work
from . import characters, performers
from .capsules import Physiques
from .characters import Character
from .performers import Performers
from .properties import transfer


class Understudy(performers.Understudy, Protocol):
    def until(
        self, obj: Character, scene: Scene, layer: Layer
    ) -> Work[tuple[Block, Stage, Floats]]: ...


@dataclass(eq=False)
class _Kept:
    physiques: Physiques = field(default_factory=Physiques)
    understudy: Understudy | None = None
    made_for: Any = None
    partner: Partner | str = ""
    is_checked: bool = False


class Partners:
    def __init__(self, understudy: Callable[[], Understudy]) -> None:
        self._understudy, self._performers = understudy, Performers(understudy)
        self._kept: dict[str, _Kept] = {}

    def suspect(self) -> None:
        self._performers.suspect()
        for kept in self._kept.values():
            kept.is_checked = False
            kept.physiques.suspect()

    def gather(
        self, obj: Character, scene: Scene, names: Sequence[str]
    ) -> Work[dict[str, Partner | str]]:
        self._kept = {name: self._kept.get(name) or _Kept() for name in names}
        for name, kept in self._kept.items():
            if not kept.is_checked:
                try:
                    kept.partner = yield from self._look(obj, scene, name, kept)
                except LissomError as error:
                    kept.partner, kept.made_for = str(error), None
                kept.is_checked = True
        return {name: kept.partner for name, kept in self._kept.items()}

    def _look(self, obj: Character, scene: Scene, name: str, kept: _Kept) -> Work[Partner | str]:
        other = transfer.find_block(Refers.ARMATURE, name)
        if other is None or not other.users_scene:
            return f"The partner '{name}' is missing."
        if other == obj:
            return "A character cannot be its own partner; put the contact on its Own Body."
        if turn := _first_to_lead_back(other):
            return (yield from self._before(obj, other, scene, turn, kept))
        casting = Casting(name, "")
        shown = (yield from self._performers.gather(obj, scene, [casting]))[casting]
        if isinstance(shown, str):
            return shown
        physique = kept.physiques.of(other, shown.body, shown.pose)
        made_for, kept.made_for = kept.made_for, (shown, physique, characters.fps_of(scene))
        if made_for == kept.made_for:
            return kept.partner
        times = shown.frames / characters.fps_of(scene)
        still = np.tile(np.eye(4), (len(times), 1, 1))
        return Partner(physique, times, shown.pose, shown.placement, still)

    def _before(
        self, obj: Character, other: Character, scene: Scene, layer: Layer, kept: _Kept
    ) -> Work[Partner | str]:
        """Its motion up to a layer that depends on the character's, which is where they meet."""
        kept.understudy = kept.understudy or self._understudy()
        block, stage, shares = yield from kept.understudy.until(other, scene, layer)
        settings = layer.settings
        assert isinstance(settings, Contacts) and stage.context.physique
        physique, prop = (
            stage.context.physique,
            stage.context.surroundings.objects.get(settings.prop),
        )
        made_for = kept.made_for
        kept.made_for = (block.pose, block.touches, physique, prop, settings, shares.tobytes())
        if made_for == kept.made_for:
            return kept.partner
        partner = Partner(physique, block.times, block.pose, block.placement, block.travel)
        if settings.partner != obj.name_full:
            return partner
        touches = block.touches.masked(physique.body, shares)
        return replace(partner, touches=touches, help=settings.help, prop=prop)


def _first_to_lead_back(obj: Any) -> Layer | None:
    """Its first layer that touches a character which in turn depends on it."""
    if not characters.shows_layers(obj):
        return None
    leading = {
        own.id
        for own in obj.lissom.layers
        if own.kind == Contacts.kind and (partner := own.contacts.partner)
        if obj in performers.followed(partner)
    }
    layers = audible([own.read() for own in obj.lissom.layers if own.kind]) if leading else []
    return next((layer for layer in layers if layer.id in leading), None)
