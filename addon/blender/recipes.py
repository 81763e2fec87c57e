"""Keeps the stored recipes of a pair in step, and notices when one is out of date."""

from collections.abc import Callable
from functools import cache
from typing import Any

from ..layers.schema import Refers
from ..layers.transitions import Transitions
from ..layers.transitions.settings import Recipe
from . import characters, contacts, rna, stack, triggers
from .characters import Character
from .properties import transfer
from .sampling import dependencies, fingerprint, sampler
from .sampling.channels import WIDTHS


def counterpart(layer: Any) -> Any | None:
    """The partner's layer for this character."""
    partner = layer.transitions.partner
    if not partner or partner == layer.id_data or not characters.is_character(partner):
        return None
    found = (own for own in partner.lissom.layers if own.kind == Transitions.kind)
    return next((own for own in found if own.transitions.partner == layer.id_data), None)


def sides(layer: Any) -> list[Any]:
    """Its own, and then its partner's."""
    return [layer, *filter(None, [counterpart(layer)])]


def selected(layer: Any) -> Any | None:
    return stack.item_at(layer.transitions.recipes, layer.transitions.recipes_index)


def follow_selection(obj: Any) -> list[Character]:
    """The selected recipe is the one that plays, on both. Returns the partners that changed."""
    changed: list[Character] = []
    layers = obj.lissom.layers if characters.is_character(obj) else ()
    for layer in (own for own in layers if own.kind == Transitions.kind):
        own, name = layer.transitions, getattr(selected(layer), "name", "")
        before, other = own.shown, counterpart(layer)
        if before != name:
            own.shown = name
        if name and other and not other.id_data.library:
            theirs = other.transitions
            if (
                before in theirs.recipes
                and before not in own.recipes
                and name not in theirs.recipes
            ):
                theirs.recipes[before].name = name
            index = theirs.recipes.find(name)
            wanted = {"recipes_index": index if index >= 0 else len(theirs.recipes)}
            for setting, value in (wanted | {"shown": name, "preview": own.preview}).items():
                if getattr(theirs, setting) != value:
                    setattr(theirs, setting, value)
                    changed.append(other.id_data)
    return changed


def action_digest(obj: Character, action: Any) -> str:
    if action is None:
        return ""
    timing = contacts.read(obj, action), triggers.events(obj, 1.0, action)
    return fingerprint.digest(sampler.reader_for(obj, action).digest, timing).hex()


def masks_digest(recipe: Recipe) -> str:
    def outline(curve: Any) -> list[Any]:
        return [f"{p.x:.4f} {p.y:.4f} {p.handle.name}" for p in curve.points]

    masks = [
        (
            sorted(part.name for part in m.parts),
            round(m.amount, 4),
            *map(outline, (m.leave, m.arrive)),
        )
        for m in recipe.masks
    ]
    return fingerprint.digest(masks, outline(recipe.crossfade)).hex()


def digester(layer: Any) -> Callable[[str], str]:
    """For the name of a recipe, a digest of all that it is made from, on both sides."""
    pair = [(own.id_data, transfer.read(own.transitions).recipes) for own in sides(layer)]
    named = [(obj, {recipe.name: recipe for recipe in own}) for obj, own in pair]
    staging = {obj: _staging(obj) if len(pair) > 1 else None for obj, _ in pair}

    @cache
    def of_action(obj: Character, name: str) -> str:
        return action_digest(obj, transfer.find_block(Refers.ACTION, name))

    def of_side(obj: Character, own: Recipe) -> bytes:
        sources = [of_action(obj, name) for name in (own.base, own.start.action, own.end.action)]
        tuning = own.start.at_end, own.end.at_end, round(own.seconds, 4), masks_digest(own)
        return fingerprint.digest(sources, tuning, staging[obj])

    def of_recipe(name: str) -> str:
        found = sorted(of_side(obj, own[name]) for obj, own in named if name in own)
        return fingerprint.digest(*found).hex()

    return of_recipe


def _staging(obj: Character) -> str:
    """Where it stands and how big it is, unless keys move it."""
    is_moved = not dependencies.animated_paths(obj).isdisjoint(WIDTHS)
    values = [obj.lissom.markup.size, *(() if is_moved else rna.matrix(obj.matrix_basis).flat)]
    return " ".join(f"{round(value, 4) + 0.0:.4f}" for value in values)


def mark_stale(obj: Character, layer: Any) -> None:
    graded = [own for own in layer.transitions.recipes if own.result.made_from]
    digest = digester(layer) if graded and not obj.library else None
    for recipe in graded if digest else ():
        assert digest
        if recipe.result.is_stale != (is_stale := digest(recipe.name) != recipe.result.made_from):
            recipe.result.is_stale = is_stale
