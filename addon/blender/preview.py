"""Shows a solve with Blender's own means, so that no Python runs while it plays.

The difference between input and result is keyed on a hidden armature outside every scene, and
each affected bone adds it with one constraint. For shape keys, see `shape_keys.drivers`.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import bpy
import numpy as np

from ..motion import rotations
from ..motion.arrays import Floats
from ..motion.pose import Pose
from ..motion.rigs.binding import Change
from ..motion.rigs.rig import Rig
from . import action_writer, characters, versions
from .action_writer import Track
from .characters import Character
from .shape_keys import drivers

CONSTRAINT = "Lissom Preview"
_NAME = ".Lissom Preview"  # the dot hides it from Blender's lists
_KEYS_STAMP = "lissom_keys"
_BONES_STAMP = "lissom_bones"


def owns(constraint: Any) -> bool:
    return constraint.name.startswith(CONSTRAINT)


def offsets(before: Pose, after: Pose) -> Pose:
    """What the constraint must add. It splits matrices, which moves negative scale about."""
    if min(before.scale.min(initial=0), after.scale.min(initial=0)) < 0:
        before, after = (Pose.from_matrices(pose.matrices()) for pose in (before, after))
    return after.minus(before)


def show(
    obj: Character,
    rig: Rig,
    frames: Floats,
    before: Pose,
    change: Change,
    *,
    is_draft: bool = False,
) -> None:
    """`before` has the channels of every bone, and `change` the new ones of some.

    A draft leaves spare constraints in place, since the full result will want them back.
    """
    if not change.bones and not is_draft:
        _remove_stand_in(obj)
        return
    names = [rig.skeleton.names[bone] for bone in change.bones]
    stand_in = _stand_in(obj, rig)
    before = before[:, change.bones]
    # Of the inputs, since numpy's last bits depend on where its arrays happen to lie in memory.
    arrays = (frames, *before.channels, *change.channels.channels)
    stamp = _stamp([repr(names).encode(), *(array.tobytes() for array in arrays)])
    if stand_in.get(_KEYS_STAMP) != stamp:  # undo can bring back a preview that is one edit old
        _set_pose(stand_in, Pose.identity(len(rig.bones)))
        tracks = _tracks(names, frames, offsets(before, change.channels))
        action_writer.write(stand_in.animation_data.action, tracks, editable=False)
        stand_in[_KEYS_STAMP] = stamp
        stand_in.update_tag(refresh={"DATA", "TIME"})
    _constrain(obj, stand_in, set(names), keep_spare=is_draft)


def unkey(obj: Character, rig: Rig) -> None:
    """Make ready for `pose`. The next `show` writes its keys again."""
    stand_in = _stand_in(obj, rig)
    stand_in[_KEYS_STAMP] = ""
    action_writer.write(stand_in.animation_data.action, [], editable=False)
    _constrain(obj, stand_in, set(), keep_spare=True)


def pose(obj: Character, rig: Rig, before: Pose, change: Change, new: Iterable[int]) -> None:
    """Show one sample without keys, for Play. `new` are the bones that it has not moved before."""
    stand_in, difference = obj.lissom.preview.objects[0], Pose.identity(1, len(rig.bones))
    difference[:, change.bones] = offsets(before[:, change.bones], change.channels)
    _set_pose(stand_in, difference[0, _stored_order(stand_in, rig)])
    stand_in.update_tag(refresh={"DATA"})
    if names := {rig.skeleton.names[bone] for bone in new}:
        _constrain(obj, stand_in, names, keep_spare=True)


def _stored_order(stand_in: Any, rig: Rig) -> list[int]:
    return [rig.skeleton.index[name] for name in stand_in.pose.bones.keys()]  # noqa: SIM118


def _set_pose(stand_in: Any, channels: Pose) -> None:
    names = ("location", "rotation_quaternion", "scale")
    for name, values in zip(names, channels.channels, strict=True):
        stand_in.pose.bones.foreach_set(name, values.astype(np.float32).ravel())


def detach(obj: Character) -> None:
    """Take the constraints off an object, and leave the preview's data alone."""
    if obj.pose:
        _constrain(obj, None, set())


def remove(obj: Character) -> None:
    drivers.remove(obj)
    _remove_stand_in(obj)


def _remove_stand_in(obj: Character) -> None:
    detach(obj)
    if characters.is_character(obj) and (collection := obj.lissom.preview):
        is_own = _is_own(obj, collection)
        obj.lissom.preview = None
        if is_own:
            _delete(collection)


def let_go(obj: Character) -> int | None:
    """Point at the preview no longer, but keep it. Returns what `take_back` needs.

    A preview is made after the undo step of the edit that called for it. Undo then frees it, yet
    keeps in memory a character that the steps did not change, and Blender crashes on its pointers.
    """
    collection = obj.lissom.preview
    if collection is None or collection.library or obj.library:
        return None
    _aim(obj, None)
    obj.lissom.preview = None
    return collection.session_uid


def take_back(obj: Character, uid: int) -> None:
    """Unless undo has brought the character a preview of its own, or has freed this one."""
    collection = next((c for c in bpy.data.collections if c.session_uid == uid), None)
    if collection and collection.objects and obj.lissom.preview is None and _own_constraints(obj):
        obj.lissom.preview = collection
        _aim(obj, collection.objects[0])


def _own_constraints(obj: Character) -> list[Any]:
    return [c for bone in obj.pose.bones for c in bone.constraints if owns(c)] if obj.pose else []


def _aim(obj: Character, stand_in: Any) -> None:
    for constraint in _own_constraints(obj):
        constraint.target = stand_in


def _stand_in(obj: Character, rig: Rig) -> Any:
    skeleton, collection = rig.skeleton, obj.lissom.preview
    modes = [(b.inherit_scale, b.inherit_rotation, b.local_location) for b in rig.bones]
    shape = repr((skeleton.names, skeleton.parents, modes)).encode()
    stamp = _stamp([shape, skeleton.rest_matrices.tobytes(), skeleton.connected.tobytes()])
    if collection and _is_own(obj, collection):
        found = next(iter(collection.objects), None)
        if found and found.get(_BONES_STAMP) == stamp and characters.active_action(found):
            _leave_scenes(collection, found)
            return found
        _delete(collection)
    armature = obj.data.copy()
    armature.name, armature.pose_position, armature.use_fake_user = _NAME, "POSE", False
    armature.animation_data_clear()
    stand_in = bpy.data.objects.new(_NAME, armature)
    stand_in.data = armature  # only this builds the pose, and 4.5 crashes on a slot without one
    stand_in[_BONES_STAMP] = stamp
    versions.assign(stand_in, versions.new_action(_NAME, stand_in))
    # A constraint does not keep its target in the file, and Append would show a loose object.
    obj.lissom.preview = collection = bpy.data.collections.new(_NAME)
    collection.hide_viewport = collection.hide_render = True
    collection.objects.link(stand_in)
    return stand_in


def _leave_scenes(collection: Any, stand_in: Any) -> None:
    """Append brings the hidden collection into the scene."""
    for scene in stand_in.users_scene:
        for parent in (scene.collection, *scene.collection.children_recursive):
            if parent.children.get(collection.name) == collection:
                parent.children.unlink(collection)


def _is_own(obj: Character, collection: Any) -> bool:
    """A duplicate starts out with its original's preview, and an override with a linked one."""
    if collection.library or collection.override_library:
        return False
    others = (other for other in characters.among(bpy.data.objects) if other != obj)
    return all(other.lissom.preview != collection for other in others)


def _delete(collection: Any) -> None:
    blocks = [b for o in collection.objects for b in (o, o.data, characters.active_action(o)) if b]
    bpy.data.batch_remove([collection, *blocks])


def _tracks(names: Sequence[str], frames: Floats, difference: Pose) -> Iterator[Track]:
    # Outside the range the held difference would be wrong, so it ends one frame beyond each end.
    nothing = Pose.identity(1, len(names))
    frames = np.concatenate([frames[:1] - 1, frames, frames[-1:] + 1])
    padded = Pose.join([nothing, difference, nothing])
    keyed = {
        "location": padded.position,
        "rotation_quaternion": rotations.continuous(padded.rotation),
        "scale": padded.scale,
    }
    for name, values in keyed.items():
        moving = np.abs(values - values[0]).max(axis=(0, 2)) > 1e-7
        for column in map(int, np.flatnonzero(moving)):
            yield from action_writer.bone_tracks(names[column], name, frames, values[:, column])


def _constrain(obj: Character, stand_in: Any, names: set[str], *, keep_spare: bool = False) -> None:
    for bone in obj.pose.bones:
        constraints = bone.constraints
        ours = [constraint for constraint in constraints if owns(constraint)]
        wanted = bone.name in names or (keep_spare and bool(ours))
        for extra in ours[wanted:]:
            if obj.override_library and not extra.is_override_data:
                _set(extra, enabled=False)  # it comes from the linked file
            else:
                constraints.remove(extra)
        if not wanted:
            continue
        if not ours:
            was_active = constraints.active
            ours.append(constraints.new("COPY_TRANSFORMS"))
            ours[0].name, ours[0].show_expanded = CONSTRAINT, False
            constraints.active = was_active
        _set(ours[0], target=stand_in, subtarget=bone.name, mix_mode="AFTER_SPLIT")
        _set(ours[0], owner_space="LOCAL", target_space="LOCAL", influence=1.0, enabled=True)
        if constraints[0] != ours[0]:
            constraints.move(constraints.find(ours[0].name), 0)  # it stands for the bone's own keys


def _set(constraint: Any, **values: Any) -> None:
    """Each write rebuilds the scene's dependencies, so only differences are written."""
    for name, value in values.items():
        if getattr(constraint, name) != value:
            setattr(constraint, name, value)


def _stamp(parts: Sequence[bytes]) -> str:
    return "-".join(f"{zlib.crc32(part):x}" for part in parts)
