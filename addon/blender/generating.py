"""Generates and grades the recipes of a Transitions layer, for both of a pair."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import bpy

from ..errors import LissomError, listed
from ..layers import clip as clip_layer
from ..layers.contacts import Contacts
from ..layers.kind import Context
from ..layers.layer import Layer
from ..layers.transitions import Transitions, first_pass, grading, machine, table, weaving
from ..layers.transitions.grading import Player
from ..layers.transitions.settings import MOST_RECIPES, Recipe
from ..layers.transitions.table import Entrant
from ..layers.transitions.weaving import Sources
from ..motion.clip import Clip
from ..work import Work, portion
from . import characters, clean_ups, inputs, live, recipes, solve, stack, touching
from .characters import Character
from .inputs import Input
from .properties import naming, transfer


@dataclass(frozen=True, eq=False)
class _Side:
    obj: Character
    given: Input
    context: Context
    help: float

    def sources(self, recipe: Recipe) -> Sources:
        return Sources.of(recipe, self.given.body, self.given.fps, self.context.clip)

    def clip(self, recipe: Recipe) -> Clip:
        return weaving.woven(recipe, self.sources(recipe))

    def player(self, recipe: Recipe) -> Player:
        assert self.context.physique
        placement = self.given.sample.placement[0]
        return Player(self.context.physique, self.clip(recipe), placement, self.help)


def generate(layer: Any, names: Collection[str], *, reset: bool = False) -> Work[list[str]]:
    """Masks and curves that were edited are kept, unless `reset`. Returns warnings."""
    layers = _editable_sides(layer)
    chosen = [
        [recipe for recipe in transfer.read(own.transitions).recipes if recipe.name in names]
        for own in layers
    ]
    if not chosen[0]:
        raise LissomError("There is no transition to generate; add one first.")
    return _generate(layers, chosen, reset=reset)


def generate_table(layer: Any) -> Work[list[str]]:
    """Recipes that are there keep their edits and their clean-ups. Returns warnings."""
    layers = _editable_sides(layer)
    settings = [transfer.read(own.transitions) for own in layers]
    entrants: list[Entrant] = []
    for own, found in zip(layers, settings, strict=True):
        names = [n for move in found.table.moves for n in (move.start, move.cancel, move.finish)]
        side = yield from portion(_side(own, names), 0.0, 0.1)

        def seconds(name: str, side: _Side = side) -> float:
            return side.context.clip(name).period(closes=True)

        entrants.append(Entrant(side.obj.name, found.table, seconds))
    chosen = table.recipes(entrants, {action.name_full for action in bpy.data.actions})
    known = [{old.name: old for old in found.recipes} for found in settings]
    names = {new.name for new in chosen[0]}
    gone = [[n for n, old in own.items() if old.leaves and n not in names] for own in known]
    if len(known[0].keys() | names) - len(gone[0]) > MOST_RECIPES:
        raise LissomError(f"A layer holds at most {MOST_RECIPES:,} transitions.")
    # One that is made of the same clips was only renamed.
    former = {_clips([own.get(name, Recipe()) for own in known]): name for name in gone[0]}
    for place, row in enumerate(zip(*chosen, strict=True)):
        name = row[0].name if row[0].name in known[0] else former.get(_clips(row), "")
        for own, old, new in zip(chosen, known, row, strict=True):
            own[place] = _with_edits(new, old.get(name, new))
    warnings = yield from portion(_generate(layers, chosen, reset=False), 0.1, 1.0)
    for own, lost in zip(layers, gone, strict=True):
        for name in lost:
            own.transitions.recipes.remove(own.transitions.recipes.find(name))
        last = max(len(own.transitions.recipes) - 1, 0)
        own.transitions.recipes_index = min(own.transitions.recipes_index, last)
        own.transitions.shown = ""
    recipes.follow_selection(layer.id_data)
    if gone[0]:
        warnings.append(
            f"These are no longer in the table, and were removed: {listed(gone[0], 3)}."
        )
    return warnings


def bake(layer: Any, name: str) -> Work[list[Any]]:
    """An action for each side. One that was edited stays in the file, beside the new one."""
    found: list[tuple[Any, _Side, Clip]] = []
    for own in _editable_sides(layer):
        if stored := own.transitions.recipes.get(name):
            recipe = transfer.read(stored)
            side = yield from _side(own, recipe.sources)
            found.append((stored, side, side.clip(recipe)))
    for stored, _, _ in found:
        stored.result.baked_from = recipes.digester(layer)(name)
    return [clean_ups.write(side.obj, side.given, stored, clip) for stored, side, clip in found]


def add_states(layer: Any) -> None:
    """A States layer on each side, with every transition between its idles."""
    found = [
        (own.id_data, own.id, transfer.read(own.transitions)) for own in _editable_sides(layer)
    ]
    if not found[0][2].recipes:
        raise LissomError("There is no transition to add; generate some first.")
    for obj, layer_id, settings in found:
        next(own for own in obj.lissom.layers if own.id == layer_id).transitions.preview = False
        stack.add(obj, [Layer(machine.of(settings.recipes))])


def mirror_selected(layer: Any) -> Any:
    """The partner's layer, with a recipe for its side of the selected one."""
    other, recipe = _editable_sides(layer)[1], recipes.selected(layer)
    if recipe and recipe.name not in other.transitions.recipes:
        first, last = inputs.exact_range(recipe.base) if recipe.base else (0, 0)
        fps = characters.fps_of(characters.scene_of(layer.id_data))
        blank = Recipe(recipe.name, seconds=recipe.seconds or (last - first) / fps)
        transfer.write(naming.append(other.transitions.recipes), blank)
    recipes.follow_selection(layer.id_data)
    return other


def _editable_sides(layer: Any) -> list[Any]:
    """The partner gets a layer of its own for this character, if it has none."""
    partner, obj = layer.transitions.partner, layer.id_data
    if partner is None:
        if layer.transitions.last_partner:
            raise LissomError(f"The partner '{layer.transitions.last_partner}' is missing.")
    elif partner == obj:
        raise LissomError("A character cannot be its own partner.")
    elif recipes.counterpart(layer) is None:
        stack.add(partner, [Layer(Transitions(obj.name_full))])
    characters.require_usable(partner or obj)
    return recipes.sides(layer)


def _clips(row: Sequence[Recipe]) -> object:
    return tuple((own.base, own.start, own.end) for own in row)


def _with_edits(new: Recipe, old: Recipe) -> Recipe:
    kept = {name: getattr(old, name) for name in ("crossfade", "masks", "baked", "result")}
    return replace(new, **kept)


def _side(layer: Any, actions: Sequence[str]) -> Work[_Side]:
    obj, partner = layer.id_data, layer.transitions.partner
    wanted = [Layer(clip_layer.ClipLayer(name)) for name in dict.fromkeys(actions) if name]
    given, context = yield from solve.study(obj, [*wanted, Layer(Contacts())], live.solver(obj))
    holding = touching.layer_for(obj, partner)
    return _Side(obj, given, context, holding.contacts.help if holding else 1.0)


def _generate(layers: list[Any], chosen: list[list[Recipe]], *, reset: bool) -> Work[list[str]]:
    sides: list[_Side] = []
    for layer, own in zip(layers, chosen, strict=True):
        sides.append(
            (yield from portion(_side(layer, [n for r in own for n in r.sources]), 0, 0.2))
        )
    made = [{recipe.name: recipe for recipe in own} for own in chosen]
    for number, name in enumerate(made[0]):
        cast = [(side, own) for side, own in zip(sides, made, strict=True) if name in own]
        for side, own in cast:
            own[name] = _first_pass(side, own[name], reset=reset)
        result = grading.graded([side.player(own[name]) for side, own in cast])
        for _, own in cast:
            kept = {
                key: getattr(own[name].result, key)
                for key in ("first_pass", "baked_as", "baked_from")
            }
            own[name] = replace(own[name], result=replace(result, **kept))
        yield 0.2 + 0.8 * number / len(made[0])
    return _store(layers, sides, made)


def _first_pass(side: _Side, recipe: Recipe, *, reset: bool) -> Recipe:
    usual = recipe.result.first_pass
    is_edited = recipes.masks_digest(recipe) != usual if usual else bool(recipe.masks)
    if is_edited and not reset:
        return recipe
    masks = first_pass.masks_for(side.sources(recipe))
    recipe = replace(recipe, masks=masks, crossfade=Recipe.crossfade)
    return replace(recipe, result=replace(recipe.result, first_pass=recipes.masks_digest(recipe)))


def _store(layers: list[Any], sides: list[_Side], made: list[dict[str, Recipe]]) -> list[str]:
    edited: list[str] = []
    for layer, side, own in zip(layers, sides, made, strict=True):
        stored = layer.transitions.recipes
        places = {name: place for place, name in enumerate(stored.keys())}
        for name, recipe in own.items():
            with naming.trusted():
                entry = stored[places[name]] if name in places else naming.append(stored)
                transfer.write(entry, recipe)
            if clean_ups.is_edited(side.obj, entry):
                edited.append(entry.baked.name)
            elif entry.baked:
                clean_ups.write(side.obj, side.given, entry, side.clip(recipe))
    digest = recipes.digester(layers[0])
    for layer, own in zip(layers, made, strict=True):
        for entry in (entry for entry in layer.transitions.recipes if entry.name in own):
            entry.result.made_from = digest(entry.name)
            if entry.baked and entry.baked.name not in edited:
                entry.result.baked_from = entry.result.made_from
    recipes.follow_selection(sides[0].obj)
    return [f"These clean-ups were edited, and stay as they are: {listed(edited, 5)}."] * bool(
        edited
    )
