"""Captures poses from the face, and puts them back on it for editing."""

from typing import Any

import numpy as np

from ...errors import LissomError
from ...layers.face import expressions
from ...layers.stack import audible
from ...motion import rotation_modes
from ...motion.arrays import Floats
from ...motion.face import parts
from ...motion.face.face import Face, Slider
from ...motion.face.parts import AT_REST, Address, FacePose, Layout, posed_only
from ...motion.signal import Signal
from .. import action_writer, characters
from ..action_reader import ActionReader
from ..characters import Character
from ..properties.face import decoded, encoded
from ..sampling import describe
from ..sampling.channels import Channels
from ..shape_keys import drivers, meshes, sampling
from . import setting_up, stored, survey

_NOISE = 1e-4  # what an importer leaves on a bone at rest


def capture(obj: Character, holder: Any, *, keep_pose: bool = False) -> Any:
    """Into an expression or a pose, or with a name into a new expression, which is returned.

    An expression takes what the sliders show too. The face then returns to rest.
    """
    is_new = isinstance(holder, str)
    setting_up.add_parts(obj, survey.head(obj))
    own = _own_pose(obj)
    pose = _with_sliders(obj, own) if is_new or stored.is_expression(holder) else own
    if not posed_only(pose):
        raise LissomError("The face is at rest; pose its bones or raise its shape keys first.")
    holder = stored.add_expression(obj, holder) if is_new else holder
    holder.set_pose(pose)
    if not keep_pose:
        _put(obj, _resting(obj, own))
    return holder


def start_editing(obj: Character, holder: Any) -> None:
    """The face's layers stand aside until `finish_editing`."""
    finish_editing(obj)
    setting_up.add_parts(obj, survey.head(obj))
    own = _own_pose(obj)
    obj.lissom.face.covered, holder.is_edited = encoded(own) or "[]", True
    _put(obj, _resting(obj, own) | holder.pose)


def finish_editing(obj: Character, *, keep: bool = True) -> None:
    """Bring back the pose that the face had before."""
    if holder := stored.edited(obj):
        setting_up.add_parts(obj, survey.head(obj))
        if keep:
            holder.set_pose(_as_edited(obj, holder.pose))
        _put(obj, decoded(obj.lissom.face.covered))
        obj.lissom.face.covered, holder.is_edited = "", False


def mirror(obj: Character, holder: Any, *, both_sides: bool) -> None:
    """With `both_sides`, each part takes its own value or its partner's, whichever is larger."""
    is_on_face = holder == stored.edited(obj)
    pose = posed_only(_own_pose(obj)) if is_on_face else holder.pose
    image = survey.head(obj).mirrored(pose, both_sides=both_sides)
    if is_on_face:
        _put(obj, image)
    else:
        holder.set_pose(image)


def _as_edited(obj: Character, stored_pose: FacePose) -> FacePose:
    """A change of frame puts keyed parts back on their keys, which is no edit to the pose."""
    own, keyed = _own_pose(obj), _keyed_pose(obj)

    def is_on_key(pose: FacePose, address: Address) -> bool:
        return bool(np.abs(pose.get(address, 0.0) - keyed[address]).max() < _NOISE)

    telling = [at for at in keyed.keys() & own.keys() if not is_on_key(stored_pose, at)]
    lost = [address for address in telling if is_on_key(own, address)]
    if 2 * len(lost) > len(telling):
        own |= {address: stored_pose.get(address, 0.0 * own[address]) for address in lost}
    return own


def _keyed_pose(obj: Character) -> FacePose:
    """The parts that have keys, as those have them on the current frame."""
    frame = np.array([characters.scene_of(obj).frame_current_final])
    reader = ActionReader.playing(obj.animation_data)
    keyed = {describe.channel_owner(path) for path, _ in reader.keys}
    found = {at: own for at, own in _bones(obj, reader, frame).items() if at.name in keyed}
    for name, mesh in meshes.shaped(obj).items():
        values = sampling.over(mesh, frame)
        found |= {Address(name, shape): values[shape] for shape in sampling.keyed(mesh)}
    return found


def _bones(obj: Character, reader: ActionReader, frame: Floats) -> FacePose:
    channels = Channels.of_bones(obj).play(reader, frame)
    channels.position[:, [bone.use_connect for bone in obj.data.bones]] = 0.0
    rows = parts.from_channels(channels)[0]
    rows[np.abs(rows).max(axis=1) < _NOISE] = 0.0
    return {Address("", name): row for name, row in zip(obj.data.bones.keys(), rows, strict=True)}


def _own_pose(obj: Character) -> FacePose:
    """Of every part that can be posed, at rest or not."""
    found = _bones(obj, ActionReader(None, None), np.zeros(1))
    for name, mesh in meshes.shaped(obj).items():
        driven = drivers.driven_by_user(mesh)
        own = drivers.own_values(mesh).items()
        found |= {Address(name, shape): np.array([v]) for shape, v in own if shape not in driven}
    return {
        part.address: found[part.address] for part in stored.parts(obj) if part.address in found
    }


def _resting(obj: Character, own: FacePose) -> FacePose:
    """The shape keys that are still as raised as when they were found."""
    return {
        entry.address: own[entry.address]
        for entry in obj.lissom.face.parts
        if entry.resting and abs(own.get(entry.address, [0.0])[0] - entry.resting) < AT_REST
    }


def _with_sliders(obj: Character, own: FacePose) -> FacePose:
    layers = audible([layer.read() for layer in obj.lissom.layers if layer.kind])
    if not (obj.lissom.live and any(layer.settings.kind == "expressions" for layer in layers)):
        return own
    layout = Layout(tuple(part for part in stored.parts(obj) if part.address in own))
    entries = obj.lissom.expressions
    face = Face(layout, layout.row(_resting(obj, own)), tuple(e.read() for e in entries), {})
    sliders = {(e.name, s): Signal.constant(getattr(e, s.value)) for e in entries for s in Slider}
    row = layout.row(own) + expressions.offset_at_once(face, sliders)
    return layout.pose(row)


def _put(obj: Character, pose: FacePose) -> None:
    """Parts that the pose leaves out go to rest."""
    drivers.remove(obj)
    found = meshes.shaped(obj)
    for address in _own_pose(obj):
        values = pose.get(address, np.zeros(address.width))
        if address.mesh:
            found[address.mesh].data.shape_keys.key_blocks[address.name].value = values[0]
            continue
        bone, channels = obj.pose.bones[address.name], parts.to_channels(values[None])
        turn = rotation_modes.from_quaternions(channels.rotation, bone.rotation_mode)
        bone.location, bone.scale = channels.position[0], channels.scale[0]
        setattr(bone, action_writer.rotation_property(bone.rotation_mode), turn[0])
