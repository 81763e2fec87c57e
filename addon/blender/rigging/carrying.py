"""Changes a rig's components, and carries every action over to the new controls or the bones."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import bpy

from ...errors import LissomError, listed
from ...layers.schema import Refers
from ...motion.anatomy import anatomical
from ...motion.rigs.kit import Kit, Rule
from ...motion.rigs.rig import Rig
from ...rigging import planning, proposals
from ...rigging.components import VERSION, Component, Kind
from ...work import Work, portion
from .. import action_reader, markup
from ..characters import Character
from ..files import opening
from ..properties import edits, naming, transfer
from ..sampling import dependencies, describe
from . import building, clips, converting, stored
from .clips import Seen
from .converting import Change
from .witness import Witness

_MOST_BONES, _LONGEST_NAME = 2000, 59  # the name in bytes, with room for a number


def apply(
    obj: Character,
    components: Sequence[Component],
    spaces: Mapping[str, tuple[Rule, ...]] | None = None,
    meanwhile: Callable[[], None] = lambda: None,
) -> Work[list[str]]:
    """Make these the components. Returns warnings.

    Nothing changes before the last step, which starts by calling `meanwhile`.
    """
    building.require_editable(obj)
    markup.ensure(obj)
    markup.follow_renames(obj)
    action_reader.forget()
    old, actions, seen = describe.rig_of(obj), clips.of(obj), dict[Any, Seen]()
    _require_plain(obj, old)
    for number, action in enumerate([None, *actions]):
        shares = number / (len(actions) + 1), (number + 1) / (len(actions) + 1)
        seen[action] = yield from portion(clips.see(obj, old, action), *shares)
    before, found, bare = stored.components(obj), obj.lissom.markup.read(), old.bare.skeleton
    skeleton, motions = anatomical(bare, found), [own.joints for own in seen.values()]
    components = [
        own if own.id else replace(proposals.suited(skeleton, own, motions), id=naming.new_id())
        for own in components
    ]
    components = [replace(own, version=max(own.version, VERSION)) for own in components]
    components = planning.completed(skeleton, components, naming.new_id)
    spaces = stored.spaces(obj) if spaces is None else spaces
    kit = _named_kit(obj, old, components, spaces)
    planning.require_no_cycle(_with_objects(obj, planning.needs_of(kit, bare), kit))
    tags, modes = stored.tags(obj), {bone.name: bone.rotation_mode for bone in obj.pose.bones}
    _require_unused(obj, tags.keys() - kit.pieces.keys(), before)
    names, witness = {a: n for n, a in opening.clips_of(obj).items()}, Witness(obj)

    meanwhile()
    building.build(obj, kit)
    transfer.write(
        obj.lissom.rig, replace(transfer.read(obj.lissom.rig), components=tuple(components))
    )
    markup.follow_renames(obj)
    rig = replace(describe.rig_of(obj), kit=kit)
    rebuilt = _refooted(before, components) if old.kit else {own.id for own in components}
    fresh = (n for n, p in kit.pieces.items() if p.component in rebuilt or tags.get(n) != p.key)
    change = Change(obj, tags, modes, rig, kit, frozenset(filter(kit.is_free, fresh)))
    converting.convert(change, seen, names)
    obj.update_tag(refresh={"OBJECT", "DATA", "TIME"})
    edits.notify(obj)
    return witness.warnings()


def mend(obj: Character, components: Sequence[Component]) -> None:
    """Put back any bone or switch of theirs that was deleted, so that its keys play again."""
    building.require_editable(obj)
    old = describe.rig_of(obj)
    if old.kit is None and components and all(own.version == VERSION for own in components):
        building.build(obj, _named_kit(obj, old, components, stored.spaces(obj)))
        record = replace(transfer.read(obj.lissom.rig), components=tuple(components))
        transfer.write(obj.lissom.rig, record)


def _require_unused(obj: Character, gone: Collection[str], components: Sequence[Component]) -> None:
    props = {own.prop for own in components}
    other: Any
    for other in (own for own in bpy.data.objects if own != obj and own.name_full not in props):
        used = [other.parent_bone] if other.parent == obj and other.parent_type == "BONE" else []
        links = dependencies.constraints_of(other)
        used += [
            own.subtarget
            for own in links
            if getattr(own, "target", None) == obj and hasattr(own, "subtarget")
        ]
        if lost := [name for name in used if name in gone]:
            raise LissomError(f"'{other.name}' follows the control '{lost[0]}'; free it first.")


def _require_plain(obj: Character, rig: Rig) -> None:
    if len(rig.bare.bones) > _MOST_BONES:
        raise LissomError(f"A rig can be built on at most {_MOST_BONES:,} bones.")
    if not rig.added and rig.has_mechanisms:
        found = [
            n for n, b in zip(rig.skeleton.names, rig.bones, strict=True) if b.links or b.driven
        ]
        raise LissomError(
            f"Components need a plain skeleton, but constraints or drivers move {listed(found, 2)}."
        )


def _named_kit(
    obj: Character,
    old: Rig,
    components: Sequence[Component],
    spaces: Mapping[str, tuple[Rule, ...]],
) -> Kit:
    """Planned twice, so that a new bone can have the name of one that goes."""
    present = {key: name for name, key in stored.tags(obj).items()}
    given = old.bare.skeleton, obj.lissom.markup.read(), components
    kept = {piece.key for piece in planning.kit(*given, lambda key, _: key, spaces).pieces.values()}
    names = {key: name for key, name in present.items() if key in kept}
    taken = {*old.bare.skeleton.names, *names.values()}

    def namer(key: str, proposal: str) -> str:
        if key not in names:
            stem = proposal.encode()[:_LONGEST_NAME].decode(errors="ignore")
            options = (
                f"{stem}.{number:03}" if number else stem for number in range(len(taken) + 1)
            )
            taken.add(names.setdefault(key, next(name for name in options if name not in taken)))
        return names[key]

    return planning.kit(*given, namer, spaces)


def _with_objects(obj: Character, needs: dict[str, set[str]], kit: Kit) -> dict[str, set[str]]:
    """A space in an object that hangs from one of the character's bones needs that bone."""
    for name, piece in kit.pieces.items():
        for rule in (own for own in piece.rules if own.outside):
            for block in dependencies.closure(transfer.find_block(Refers.OBJECT, rule.outside)):
                if getattr(block, "parent", None) == obj and block.parent_type == "BONE":
                    needs[name].add(block.parent_bone)
    return needs


def _refooted(before: Sequence[Component], after: Sequence[Component]) -> set[str]:
    """The legs that gain or lose a reverse foot, whose roll must go onto the IK control."""
    old, new = (
        {own.first for own in one if own.kind is Kind.REVERSE_FOOT} for one in (before, after)
    )
    return {own.id for own in after if own.kind is Kind.FK_IK and own.first in old ^ new}
