"""Turns a list of components into a kit."""

import graphlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ..errors import LissomError
from ..motion.anatomy import anatomical
from ..motion.markup import Markup
from ..motion.rigs.kit import Kit, Rule
from ..motion.skeleton import NONE, Skeleton
from . import chains, limbs, trunk
from .components import VERSION, Component, Kind
from .draft import Draft, Namer

_BUILDERS: dict[Kind, Callable[[Draft, Component], None]] = {
    Kind.FK: trunk.fk,
    Kind.FK_IK: limbs.fk_ik,  # which builds a reverse foot too
    Kind.FINGER_IK: limbs.finger_ik,
    Kind.SPINE: trunk.spine,
    Kind.REVERSE_PELVIS: trunk.reverse_pelvis,
    Kind.COG: trunk.cog,
    Kind.PEDESTAL: trunk.pedestal,
    Kind.PROP: trunk.prop,
    Kind.AIM: trunk.aim,
    Kind.TWIST: limbs.twist,
}


def kit(
    bare: Skeleton,
    markup: Markup,
    components: Sequence[Component],
    namer: Namer,
    spaces: Mapping[str, tuple[Rule, ...]],
) -> Kit:
    if newer := [own for own in components if own.version > VERSION]:
        raise LissomError(f"'{newer[0].name}' was built by a newer Lissom; update the add-on.")
    draft = Draft(anatomical(bare, markup), markup, components, namer, spaces)
    for kind, build in _BUILDERS.items():
        for own in draft.of_kind(kind):
            build(draft, own)
    known = {*draft.pieces, *bare.names}
    pieces = {  # a space goes with the control that it was of
        name: replace(own, rules=tuple(r for r in own.rules if r.is_outside or r.target in known))
        for name, own in draft.pieces.items()
    }
    raw = {draft.skeleton.names[joint]: name for joint, name in draft.raw.items()}
    return Kit(pieces, draft.drives, raw, draft.switches)


def needs_of(made: Kit, bare: Skeleton) -> dict[str, set[str]]:
    """For each bone, those that Blender must pose before it."""
    parents = {
        n: "" if p == NONE else bare.names[p] for n, p in zip(bare.names, bare.parents, strict=True)
    }
    parents |= {name: piece.parent for name, piece in made.pieces.items()}
    found: dict[str, set[str]] = {}
    for name, parent in parents.items():
        bend = name in made.pieces and made.pieces[name].bend
        targets = (rule.target for rule in made.rules_of(name) if not rule.is_outside)
        found[name] = {parent, *targets, bend.gauge if bend else ""} - {""}
    return found


def require_no_cycle(needs: Mapping[str, set[str]]) -> None:
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        name = min(error.args[1], key=lambda own: own.startswith("MCH-"))
        raise LissomError(f"'{name}' would follow something that follows it in turn.") from error


def with_added(
    skeleton: Skeleton, present: Sequence[Component], added: Sequence[Component]
) -> list[Component]:
    """Each takes the place of whatever drove its joints. One that is there already stays."""
    found = list(present)
    for new in added:
        if any(is_alike(old, new) and not old.is_implied for old in found):
            continue
        joints = set(chains.claimed(skeleton, new))
        found = [
            old
            for old in found
            if old.kind is Kind.FK or joints.isdisjoint(chains.claimed(skeleton, old))
        ] + [new]
    return found


def is_alike(one: Component, other: Component) -> bool:
    def place(own: Component) -> object:
        return own.kind, own.first, own.middle, own.end, own.last, own.prop

    return place(one) == place(other)


def completed(
    skeleton: Skeleton, components: Sequence[Component], new_id: Callable[[], str]
) -> list[Component]:
    """Without those that have nothing left to do, and with the FK that others need."""
    hinged = [own for own in components if own.kind is Kind.FK_IK]
    owners = chains.owners(skeleton, [own for own in components if not own.is_implied])
    found = [
        replace(own, leads=own.leads and any(limb.end == own.end for limb in hinged))
        for own in components
        if not own.is_implied
        if own.kind is not Kind.FK or any(own is owner for owner in owners.values())
        if own.kind is not Kind.REVERSE_FOOT or any(limb.first == own.first for limb in hinged)
    ]
    implied = {own.first: own for own in components if own.is_implied}
    for joint in sorted({j for own in found for j in chains.needed(skeleton, own)} - owners.keys()):
        name = skeleton.names[joint]
        made = Component((), f"{name} FK", new_id(), first=name, last=name, is_implied=True)
        found.append(implied.get(name, made))
    return found
