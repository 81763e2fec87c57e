"""Fills a Strafe layer's sets: with the clips that a character has, or with generated ones."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Action

from ..errors import LissomError
from ..layers.strafe.settings import ClipSet, Stance
from ..motion.blending import casting, redirect
from ..motion.blending.members import Member
from ..motion.blending.redirect import Source, Wish
from ..motion.blending.trees import Diagonal
from ..motion.pose import Pose
from ..work import Work, portion
from . import poses, presets, repertoire
from .characters import Character
from .properties import naming, transfer
from .repertoire import Repertoire

_MOVES = (*(f"move_start_{way}" for way in ("forward", "backward", "left", "right")), "move_stop")


def auto_fill(obj: Character, settings: Any) -> Work[int]:
    """Assign clips by what they do, and return how many. A set is kept if nothing fits it."""
    own = yield from repertoire.of(obj, repertoire.candidates(obj))
    taken = {slot.action for stored in settings.sets for slot in stored.slots}
    count, body = max(len(settings.sets), 1), own.given.body
    # Of equal choices the first is taken: so the clips and the stance that are there already.
    choices = [
        (stance, casting.sets(body, members, stance.angle, count))
        for members in ([m for m in own.gaits if own.action_of(m) in taken], own.gaits)
        for stance in sorted(Stance, key=lambda one: one.name != settings.stance)
    ]
    stance, chosen = max(choices, key=lambda choice: casting.fitting(choice[1]))
    if not chosen:
        raise LissomError("No clip of this character goes along a diagonal; use Generate Six.")
    if len(chosen) < count and casting.is_run(next(iter(chosen[0].values()))):
        chosen = [{}] * (count - len(chosen)) + chosen
    for stored, found in zip(_sets(settings), chosen, strict=False):
        if found:
            _assign(stored, {role: own.action_of(member) for role, member in found.items()})
    settings.stance = stance.name
    _find_idle(settings, own)
    return sum(map(len, chosen))


def generate(
    obj: Character, settings: Any, chosen: Sequence[Any], *, fills_empty_sets: bool
) -> Work[tuple[list[Action], list[str]]]:
    """Write six actions for the selected set. Returns them, and the names of their sources.

    With no `chosen` actions the sources are found: walks for the first of several sets, and runs
    for any other.
    """
    sets, selected = _sets(settings), min(settings.sets_index, max(len(settings.sets) - 1, 0))
    is_empty = [not any(slot.action for slot in stored.slots) for stored in sets]
    numbers = [
        n for n, empty in enumerate(is_empty) if n == selected or (empty and fills_empty_sets)
    ]
    searches = not chosen or len(numbers) > 1
    found = repertoire.candidates(obj) if searches else []
    own = yield from portion(repertoire.of(obj, [*chosen, *found]), 0.0, 0.8)
    own.require_biped()
    given = [own.stepping(action.name_full) for action in chosen]
    if given and len(numbers) == len(sets) > 1:  # nothing tells the sets apart yet but their order
        selected = (len(sets) - 1) * casting.is_run(given[0])

    made, used = list[tuple[Any, dict[Diagonal, Pose]]](), list[str]()
    for number in numbers:
        running = number > 0 or len(sets) == 1
        members = given if given and number == selected else own.sources(running=running)
        cycles, names = _six(own, members, Stance[settings.stance].angle)
        made.append((sets[number], cycles))
        used += names
        yield 0.8 + 0.2 * len(made) / len(numbers)

    actions: list[Any] = []
    for stored, cycles in made:
        names = {role: f"{obj.name} {stored.name} {role.value}" for role in cycles}
        six = {r: poses.write_clip(obj, own.given, pose, names[r]) for r, pose in cycles.items()}
        _assign(stored, six)
        actions += six.values()
    _find_idle(settings, own)
    return actions, list(dict.fromkeys(used))


def add_move_layers(obj: Character) -> None:
    """The presets that answer to a Strafe's triggers, unless the character has them."""
    for preset in map(presets.load, _MOVES):
        if preset.layers[0].name not in obj.lissom.layers:
            presets.add(obj, preset)


def _six(
    own: Repertoire, members: Sequence[Member], stance: float
) -> tuple[dict[Diagonal, Pose], list[str]]:
    """All go at the speed of the first source."""
    body, speed = own.given.body, abs(members[0].velocity)
    cycles, names = dict[Diagonal, Pose](), list[str]()
    for role in Diagonal:
        wish = Wish(stance, role.direction(stance), role.is_back)
        source = Source.best(body, members, wish, speed)
        cycles[role] = redirect.cycle(body, source, wish, speed, own.given.fps)
        names.append(source.member.lap.name)
    return cycles, names


def _sets(settings: Any) -> list[Any]:
    if not settings.sets:
        transfer.write(naming.append(settings.sets), ClipSet())
    return list(settings.sets)


def _assign(stored: Any, actions: dict[Diagonal, Any]) -> None:
    for role in Diagonal:
        slot = next((one for one in stored.slots if one.role == role.name), None)
        slot = slot or naming.append(stored.slots)
        slot.role, action = role.name, actions.get(role)
        if slot.action != action:
            slot.action, slot.corrected = action, False


def _find_idle(settings: Any, own: Repertoire) -> None:
    if not settings.idle and (idle := own.idle):
        settings.idle = own.action_of(idle)
