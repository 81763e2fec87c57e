"""Recipes as states: the machine that joins them, and the clips that it asks for by role."""

from collections.abc import Sequence

from ..states import States
from ..states.settings import State, Transition, When
from .settings import Recipe

_LEAVING = 0.1  # seconds; an idle may be anywhere in its cycle


def of(recipes: Sequence[Recipe]) -> States:
    ways: dict[str, list[Transition]] = {name: [] for r in recipes for name, _ in r.ends}
    played: list[State] = []
    for recipe in recipes:
        (before, _), (after, _) = recipe.ends
        trigger = recipe.trigger or recipe.name
        ways[before].append(Transition(recipe.name, When.TRIGGER, trigger, seconds=_LEAVING))
        onward = Transition(after, When.END, seconds=0.0, keep_phase=False)
        played.append(State(recipe.name, loop=False, root_motion=True, transitions=(onward,)))
    idles = [State(name, transitions=tuple(own)) for name, own in ways.items()]
    return States((*idles, *played))


def roles(recipes: Sequence[Recipe]) -> dict[str, str | Recipe]:
    """For each transition and each idle: an action, or the recipe of a clip."""
    found: dict[str, str | Recipe] = {}
    for name, idle in (end for recipe in recipes for end in recipe.ends):
        found[name] = Recipe(name, start=idle, end=idle) if idle.at_end else idle.action
    return found | {recipe.name: recipe.baked or recipe for recipe in recipes}
