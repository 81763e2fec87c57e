"""Changes a rig's components, and carries every action over to the new controls or the bones."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...errors import LissomError, listed
from ...layers.schema import Refers
from ...motion import matrices, rotations
from ...motion.anatomy import anatomical
from ...motion.arrays import Floats, length
from ...motion.gait.space import HUMAN_LEG
from ...motion.pose import Pose
from ...motion.rigs import mechanics
from ...motion.rigs.kit import Kit, Rule, Switch, Use
from ...motion.rigs.rig import Rig
from ...rigging import planning, proposals
from ...rigging.components import VERSION, Component, Kind
from ...work import Work, finish, portion
from .. import action_reader, action_writer, characters, markup, takes, versions
from ..characters import Character
from ..files import opening
from ..properties import edits, naming, transfer
from ..sampling import dependencies, describe, sampler
from ..sampling.stepping import Recording
from . import building, clips, keys, stored
from .clips import Seen

_MOST_BONES, _LONGEST_NAME = 2000, 59  # the name in bytes, with room for a number
_TOLERANCE, _CHECKED_FRAMES = 0.1, 6  # centimeters and degrees
Pins = Callable[[Any, Seen], Mapping[str, Floats]]  # for an action: where some controls go, by key


@dataclass(frozen=True, eq=False)
class _Change:
    obj: Character
    old_tags: Mapping[str, str]
    old_modes: Mapping[str, str]
    rig: Rig
    kit: Kit
    fresh: frozenset[str]  # controls that are matched anew

    def former(self, name: str) -> str | None:
        """The name, if that bone was there before and was for keying."""
        piece = self.kit.pieces.get(name)
        return name if self.old_tags.get(name) == (piece.key if piece else None) else None


def apply(
    obj: Character,
    components: Sequence[Component],
    spaces: Mapping[str, tuple[Rule, ...]] | None = None,
    pins: Pins | None = None,
) -> Work[list[str]]:
    """Make these the components. Nothing changes before the last step. Returns warnings."""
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
    names, active = {a: n for n, a in opening.clips_of(obj).items()}, characters.active_action(obj)

    building.build(obj, kit)
    transfer.write(
        obj.lissom.rig, replace(transfer.read(obj.lissom.rig), components=tuple(components))
    )
    markup.follow_renames(obj)
    rig = replace(describe.rig_of(obj), kit=kit)
    rebuilt = _refooted(before, components) if old.kit else {own.id for own in components}
    fresh = (n for n, p in kit.pieces.items() if p.component in rebuilt or tags.get(n) != p.key)
    change = _Change(obj, tags, modes, rig, kit, frozenset(filter(kit.is_free, fresh)))
    still = _fit(change, seen[None], pins(None, seen[None]) if pins else {})
    for action in actions:
        channels = _fit(change, seen[action], pins(action, seen[action]) if pins else {})
        _write(change, action, seen[action], channels, still, names.get(action) or action.name)
    _pose(change, seen[None], still)
    obj.update_tag(refresh={"OBJECT", "DATA", "TIME"})
    edits.notify(obj)
    return _verify(change, seen[active if active in seen else None], is_still=active not in seen)


def _require_plain(obj: Character, rig: Rig) -> None:
    if len(rig.bare.bones) > _MOST_BONES:
        raise LissomError(f"A rig can be built on at most {_MOST_BONES:,} bones.")
    if not rig.added and rig.has_mechanisms:
        found = [
            n for n, b in zip(rig.skeleton.names, rig.bones, strict=True) if b.links or b.driven
        ]
        raise LissomError(
            f"Components need a plain skeleton, and {listed(found, 2)} has constraints or drivers."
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


def _fit(change: _Change, seen: Seen, pins: Mapping[str, Floats]) -> Pose:
    rig, kit, old, sample = change.rig, change.kit, seen.rig, seen.sample.rig
    count, controls = len(seen.sample.frames), list(filter(kit.is_free, kit.pieces))
    fresh = set(controls) if seen.is_plain else set(change.fresh)
    channels = Pose.identity(count, len(rig.bones))
    for bone, name in enumerate(rig.skeleton.names):
        if kit.is_free(name) and name not in fresh and change.former(name):
            channels[:, bone] = sample.channels[:, old.skeleton.index[name]]
    switches = {own: _switch_values(change, seen, own) for own in kit.switches}
    kept = {name: seen.of(name) for name in controls if name not in fresh}
    kept |= {name: pins[key] for name in controls if (key := kit.pieces[name].key) in pins}
    fresh -= {name for name in controls if kit.pieces[name].key in pins}
    return mechanics.fitted(
        rig, channels, switches, seen.joints, kept, fresh=fresh, outside=seen.of
    ).channels


def _switch_values(change: _Change, seen: Seen, switch: Switch) -> Floats:
    first = np.full(len(seen.sample.frames), change.kit.switches[switch])
    is_kept = change.former(switch.bone) and not seen.is_plain
    return seen.sample.rig.switches.get(switch, first) if is_kept else first


def _write(
    change: _Change, action: Any, seen: Seen, channels: Pose, still: Pose, name: str
) -> None:
    obj, rig, kit, frames = change.obj, change.rig, change.kit, seen.sample.frames
    gone = {own for own in change.old_tags if own not in kit.pieces or not change.former(own)}
    spare = (gone | kit.drives.keys()) & seen.keyed
    served = {
        seen.rig.kit.pieces[n].joint if seen.rig.kit and n in change.old_tags else n
        for n in seen.keyed
    }
    tracks, heirs, rewritten = list[action_writer.Track](), dict[str, str](), set[str]()
    for bone, own in enumerate(rig.skeleton.names):
        piece, new = kit.pieces.get(own), channels[:, bone]
        if not kit.is_free(own):
            continue
        was_free = change.former(own) and (not seen.rig.kit or seen.rig.kit.is_free(own))
        is_as_keyed = was_free and mechanics.is_same(new, _channels(seen, own), rig)
        is_idle = mechanics.is_same(new, still[:, bone], rig)
        if is_as_keyed and (own in seen.keyed or is_idle):
            continue
        rewritten |= {own} - gone
        if donor := _donor(change, seen, spare - heirs.keys(), own, new):
            heirs[donor] = own
        elif not is_idle or (piece.joint if piece else own) in served:
            tracks += keys.tracks(obj, own, frames, new, piece.free if piece else "lrs")
    known = set(sampler.reader_for(obj, action).keys) - {
        (action_writer.switch_path(s), 0) for s in kit.switches if s.bone in gone
    }
    switches = [
        keys.switch_track(own, frames[:1], float(_switch_values(change, seen, own)[0]))
        for own in kit.switches
        if (action_writer.switch_path(own), 0) not in known
        if kit.pieces[own.bone].joint in served or any(track.group == own.bone for track in tracks)
    ]
    loses = seen.keyed & (rewritten | spare)
    if not (loses or tracks or switches):
        return
    is_expendable, span = clips.is_expendable(obj, action), tuple(action.frame_range)
    is_carried = (
        not action.library and versions.has_lissom_data(action) and action.lissom.carried_as
    )
    is_kept = not is_expendable and (loses or not is_carried)
    action = clips.succeed(obj, action, name) if is_kept else action
    slot = versions.slot_for(action, obj)
    keys.hand_over(action, slot, rewritten | kit.drives.keys(), gone, heirs)
    action_writer.add(action, slot, [*tracks, *switches])
    if seen.cycles:
        keys.repeat(action, slot, tracks)
    if np.abs(np.subtract(action.frame_range, span)).max() > 0.02:
        action.use_frame_range, action.frame_range = True, span
    if is_kept or is_expendable:
        clips.sign(obj, action, is_rigged=bool(kit.pieces))


def _channels(seen: Seen, bone: str) -> Pose:
    return seen.sample.rig.channels[:, seen.rig.skeleton.index[bone]]


def _donor(change: _Change, seen: Seen, options: Collection[str], bone: str, wanted: Pose) -> str:
    """A bone whose curves say just this, so that sparse keys stay as the animator set them."""
    piece, old = change.kit.pieces.get(bone), seen.rig.kit
    if piece and piece.use is not Use.FK:
        return ""
    joint, mode = piece.joint if piece else bone, change.obj.pose.bones[bone].rotation_mode
    alike = (
        n
        for n in sorted(options)
        if (old.pieces[n].joint if old and n in old.pieces else n) == joint
    )
    found = (n for n in alike if change.old_modes[n] == mode)
    return next((n for n in found if mechanics.is_same(wanted, _channels(seen, n), change.rig)), "")


def _pose(change: _Change, seen: Seen, still: Pose) -> None:
    """The pose under the keys. Bones that are as they were keep even an unkeyed change."""
    kit = change.kit
    for bone, name in enumerate(change.rig.skeleton.names):
        was_free = change.former(name) and (not seen.rig.kit or seen.rig.kit.is_free(name))
        if name in kit.drives:
            keys.pose(change.obj, name, Pose.identity(1))
        elif kit.is_free(name) and not (
            was_free and mechanics.is_same(still[:, bone], _channels(seen, name), change.rig)
        ):
            keys.pose(change.obj, name, still[:, bone])


def _verify(change: _Change, seen: Seen, *, is_still: bool) -> list[str]:
    """Has Blender pose a few frames, since numpy knows neither shear nor added constraints."""
    obj, rig = change.obj, change.rig
    rows = np.unique(np.linspace(0, len(seen.sample.frames) - 1, _CHECKED_FRAMES).astype(int))
    links = sum(len(bone.links) for bone in rig.bones)
    recording = Recording(seen.sample.frames[rows], len(rig.bones), links, [])
    with takes.blank_action(obj) as blank:
        action = blank if is_still else characters.active_action(obj)
        finish(recording.complete(obj, characters.scene_of(obj), action, sampler.unkeyed_pose(obj)))
    now, unit = mechanics.joints_in(rig, recording.posed), 100 * HUMAN_LEG / obj.lissom.markup.size

    def error(name: str) -> tuple[float, float]:
        old, new = seen.joints[name][rows], now[name]
        turn = rotations.angle(matrices.rotation_of(old), matrices.rotation_of(new))
        return float(length(matrices.origin(new - old)).max()) * unit, float(np.degrees(turn.max()))

    worst = max(now, key=lambda name: max(error(name)))
    if max(error(worst)) <= _TOLERANCE:
        return []
    far, turned = error(worst)
    return [
        f"'{worst}' has moved by {far:.1f} cm and {turned:.1f} degrees; uneven scale, or a"
        " constraint of your own, can do that."
    ]
