"""Gives new layers what is selected: bones to swing, and an object to go by."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy

from ..errors import LissomError
from ..layers.contacts import Contacts
from ..layers.layer import Layer
from ..layers.ledge import Ledge
from ..layers.look import Look
from ..layers.ragdoll import Ragdoll
from ..layers.reach import Reach
from ..layers.retarget import Retarget
from ..layers.schema import MOST_ITEMS, Refers
from ..layers.secondary import Secondary
from ..layers.secondary.settings import Chain, Find
from ..layers.strafe import Strafe
from ..layers.stride import Stride
from . import characters, versions
from .characters import Character
from .properties import edits, naming, transfer
from .properties.markup import CHAIN_BONES


def chains(obj: Character) -> list[Chain]:
    """One bone that is selected alone brings all that is below it, unless it is of the body."""
    selected, bones = set(versions.selected_bones(obj)), obj.data.bones
    of_body = {
        getattr(chain, field)
        for chain in obj.lissom.markup.chains
        if chain.role not in ("TAIL", "OTHER") and _has_body(obj)
        for field in CHAIN_BONES
    }
    found: list[Chain] = []
    for top in (
        b for b in bones if b.name in selected and getattr(b.parent, "name", "") not in selected
    ):
        below = {bone.name for bone in top.children_recursive}
        ends = _ends(top, selected)
        if below <= selected or (ends == [top.name] and of_body.isdisjoint({top.name, *below})):
            found.append(Chain(first=top.name))
        else:
            found += [Chain(first=top.name, last=end) for end in ends]
    if len(found) > MOST_ITEMS:
        raise LissomError(f"The selection makes more than {MOST_ITEMS} chains.")
    return found


def applied(obj: Character, layers: Sequence[Layer]) -> list[Layer]:
    """New layers that would search for their bones take the selected ones instead.

    Importers leave every bone selected, which is not a wish for the whole body to swing.
    """
    is_whole = _has_body(obj) and obj.lissom.markup.hips in versions.selected_bones(obj)
    chosen = () if is_whole else tuple(chains(obj))
    return [
        replace(layer, settings=replace(layer.settings, chains=chosen))
        if chosen
        and isinstance(layer.settings, Secondary)
        and all(chain.part is not Find.BONES for chain in layer.settings.chains)
        else layer
        for layer in layers
    ]


def with_object(obj: Character, layer: Layer) -> Layer:
    """One other selected object becomes the path, the ledge, the partner or the target."""
    others = [
        o for o in bpy.context.selected_objects if o != obj and o not in obj.children_recursive
    ]
    if isinstance(layer.settings, Retarget):
        return _with_source(obj, layer, layer.settings, others)
    if len(others) != 1:
        return layer
    settings, name, is_curve = layer.settings, others[0].name_full, others[0].type == "CURVE"
    match settings:
        case Stride() | Strafe() if is_curve and not settings.travel.path:
            settings = replace(settings, travel=replace(settings.travel, path=name))
        case Strafe() if not settings.aim:
            settings = replace(settings, aim=name)
        case Ledge() if is_curve and not settings.ledge:
            settings = replace(settings, ledge=name)
        case Look() if not settings.head.target:
            settings = replace(settings, head=replace(settings.head, target=name))
        case Contacts() if others[0].type == "ARMATURE" and not settings.partner:
            settings = replace(settings, partner=name)
        case Contacts() if others[0].type != "ARMATURE" and not settings.prop:
            settings = replace(settings, prop=name)
        case Ragdoll() if settings.hangs and not settings.target:
            settings = replace(settings, target=name)
        case Reach() if not settings.target:
            settings = replace(settings, target=name)
    return replace(layer, settings=settings)


def add_to(obj: Character, settings: Any) -> None:
    """An entry that is blank, or still as a new layer has it, makes way."""
    present = [transfer.read(stored) for stored in settings.chains]
    added = [chain for chain in chains(obj) if chain not in present]
    if present in ([Chain()], list(Secondary.chains)):
        settings.chains.clear()
    for chain in added:
        transfer.write(naming.append(settings.chains), chain)
    settings.chains_index = max(0, len(settings.chains) - 1)
    edits.notify(obj)


def _with_source(obj: Character, layer: Layer, settings: Retarget, selected: list[Any]) -> Layer:
    """The other selected armature, or else the scene's only other one that is animated."""
    scene = characters.scene_of(obj)
    animated = [o for o in scene.objects if o != obj and characters.active_action(o)]
    for options in (selected, animated):
        armatures = [other for other in options if other.type == "ARMATURE"]
        is_kept = options is animated and transfer.find_block(Refers.ARMATURE, settings.source)
        if len(armatures) == 1 and not is_kept:
            return replace(layer, settings=replace(settings, source=armatures[0].name_full))
    return layer


def _has_body(obj: Character) -> bool:
    """A prop's mirrored chains can pass for limbs, but it has no trunk to go with them."""
    roles = {chain.role for chain in obj.lissom.markup.chains}
    return bool(roles & {"ARM", "LEG"} and roles & {"SPINE", "HEAD"})


def _ends(top: Any, selected: set[str]) -> list[str]:
    found, waiting = list[str](), [top]
    while waiting:
        bone = waiting.pop()
        onward = [child for child in bone.children if child.name in selected]
        found += [] if onward else [bone.name]
        waiting += onward
    return found
