"""Fits each action to a rig that has just been built, and rewrites the curves that must change."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...motion.arrays import Floats
from ...motion.pose import Pose
from ...motion.rigs import mechanics
from ...motion.rigs.kit import Kit, Switch, Use
from ...motion.rigs.rig import Rig
from .. import action_writer, versions
from ..characters import Character
from ..sampling import sampler
from . import clips, keys
from .clips import Seen


@dataclass(frozen=True, eq=False)
class Change:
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


def convert(change: Change, seen: Mapping[Any, Seen], names: Mapping[Any, str]) -> None:
    """`seen` is by action, with None for the pose under the keys."""
    still = _fit(change, seen[None])
    for action in filter(None, seen):
        channels = _fit(change, seen[action])
        _write(change, action, seen[action], channels, still, names.get(action) or action.name)
    _pose(change, seen[None], still)


def _fit(change: Change, seen: Seen) -> Pose:
    rig, kit, old, sample = change.rig, change.kit, seen.rig, seen.sample.rig
    count, controls = len(seen.sample.frames), list(filter(kit.is_free, kit.pieces))
    fresh = set(controls) if seen.is_plain else set(change.fresh)
    channels = Pose.identity(count, len(rig.bones))
    for bone, name in enumerate(rig.skeleton.names):
        if kit.is_free(name) and name not in fresh and change.former(name):
            channels[:, bone] = sample.channels[:, old.skeleton.index[name]]
    switches = {own: _switch_values(change, seen, own) for own in kit.switches}
    kept = {name: seen.of(name) for name in controls if name not in fresh}
    return mechanics.fitted(
        rig, channels, switches, seen.joints, kept, fresh=fresh, outside=seen.of
    ).channels


def _switch_values(change: Change, seen: Seen, switch: Switch) -> Floats:
    first = np.full(len(seen.sample.frames), change.kit.switches[switch])
    is_kept = change.former(switch.bone) and not seen.is_plain
    return seen.sample.rig.switches.get(switch, first) if is_kept else first


def _write(change: Change, action: Any, seen: Seen, channels: Pose, still: Pose, name: str) -> None:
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
    keys.keep_length(action, span)
    if is_kept or is_expendable:
        clips.sign(obj, action, is_rigged=bool(kit.pieces))


def _channels(seen: Seen, bone: str) -> Pose:
    return seen.sample.rig.channels[:, seen.rig.skeleton.index[bone]]


def _donor(change: Change, seen: Seen, options: Collection[str], bone: str, wanted: Pose) -> str:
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


def _pose(change: Change, seen: Seen, still: Pose) -> None:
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
