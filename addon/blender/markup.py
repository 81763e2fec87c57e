"""Finds a character's markup, and keeps its bone names current."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Action

from ..errors import LissomError
from ..layers.schema import Refers
from ..motion import capsules, matrices
from ..motion.anatomy import anatomical
from ..motion.arrays import Floats
from ..motion.body import Body
from ..motion.detect import Figure, detect
from ..motion.face.parts import Address
from ..motion.markup import Markup
from ..motion.rigs import controls, inheritance, joints
from ..motion.rigs.rig import Rig
from ..motion.skeleton import Skeleton
from ..play.settings import PlaySettings
from . import characters, contacts, rna, skin, versions
from .characters import Character
from .face import stored as face
from .properties import naming, transfer
from .properties.character import VERSION
from .properties.markup import CHAIN_BONES
from .sampling import describe, sampler
from .sampling.channels import Channels


def find(obj: Character, action: Action | None) -> Markup:
    """Without storing anything. The action's first pose helps where the rest pose is unusable."""
    rig = describe.rig_of(obj)
    skeleton = joints.plain_skeleton(rig)
    world = matrices.square_axes(rna.matrix(obj.matrix_world))
    mesh = skin.of(obj, skeleton)
    figure = Figure(
        skeleton, skeleton.rest_matrices, world, mesh.moves if mesh.moves.mean() > 0.25 else None
    )
    posed = _first_pose(obj, action, rig, skeleton)
    found = detect(figure, posed if action else None)
    body, joined = Body(skeleton, found), anatomical(skeleton, found)
    first = joined.pose_from(posed[None, [skeleton.index[name] for name in joined.names]])
    return replace(
        found,
        girth=capsules.girth(body, mesh.points, mesh.owners),
        sunk=Body(joined, found).depth_at_rest(first),
    )


def set_up(obj: Character) -> None:
    """Find the markup, replacing any that is there. Layers are kept."""
    characters.require_usable(obj)
    characters.scene_of(obj).view_layers[0].update()  # a new armature has no pose until then
    found = find(obj, characters.active_action(obj))
    if characters.is_character(obj):
        follow_renames(obj)
    versions.keep_override(obj)
    stored = obj.lissom
    if not stored.version:
        transfer.write(stored.play, PlaySettings())  # curves and lists have no defaults
    stored.version, stored.id = VERSION, stored.id or naming.new_id()
    stored.markup.write(found)
    stored.markup.known_bones = json.dumps(_places(obj))


def ensure(obj: Character) -> None:
    characters.require_usable(obj)
    if not characters.is_character(obj):
        set_up(obj)


def joint_name(obj: Character, bone: str) -> str:
    """The bone itself, or the deforming bone that it controls."""
    rig = describe.rig_of(obj)
    skeleton = joints.plain_skeleton(rig)
    leaders = controls.at_half_influence(rig, skeleton).leaders
    if rig.skeleton.index[bone] not in leaders:
        raise LissomError(f"'{bone}' carries no deforming bone; pick one that does.")
    return skeleton.names[leaders[rig.skeleton.index[bone]]]


def follow_renames(obj: Character) -> None:
    """Blender does not tell add-ons of a rename, so a bone is recognised by where it lies."""
    markup, places = obj.lissom.markup, _places(obj)
    text = json.dumps(places)
    if text == markup.known_bones:
        return
    known = json.loads(markup.known_bones or "[]")
    gone = [entry for entry in known if entry not in places]
    new = [entry for entry in places if entry not in known]
    renames: dict[str, str] = {}
    for name, place in gone:
        if match := next((entry for entry in new if _is_near(entry[1], place)), None):
            new.remove(match)
            renames[name] = match[0]
    markup.known_bones = text
    _rename(markup, ("hips", "root"), renames)
    for chain in markup.chains:
        _rename(chain, CHAIN_BONES, renames)
    for layer in obj.lissom.layers:
        transfer.rename(layer.settings, Refers.BONE, renames)
        transfer.rename(layer.mask, Refers.BONE, renames)
    for capsule in obj.lissom.capsules:
        transfer.rename(capsule, Refers.BONE, renames)
    transfer.rename(obj.lissom.rig, Refers.BONE, renames)
    contacts.rename(obj, renames)
    face.rename(obj, {Address("", old): Address("", new) for old, new in renames.items()})


def _rename(group: Any, names: tuple[str, ...], renames: dict[str, str]) -> None:
    doubt = group.doubt
    for name in names:
        if getattr(group, name) in renames:
            setattr(group, name, renames[getattr(group, name)])
    group.doubt = doubt


def _places(obj: Character) -> list[list[str]]:
    bones = obj.data.bones
    ends = np.hstack([rna.floats(bones, "head_local", 3), rna.floats(bones, "tail_local", 3)])
    return [
        [name, row.astype(np.float32).tobytes().hex()]
        for name, row in zip(bones.keys(), ends, strict=True)
    ]


def _is_near(one: str, other: str) -> bool:
    """Edit Mode rounds every bone a little."""
    first, second = (np.frombuffer(bytes.fromhex(text), np.float32) for text in (one, other))
    return one == other or bool(np.abs(first - second).max() <= 1e-5 * np.abs(first).max())


def _first_pose(obj: Character, action: Any, rig: Rig, skeleton: Skeleton) -> Floats:
    """Matrices at the start of the action, or as the armature stands if it has none."""
    frames = np.array([action.frame_range[0] if action else 0.0])
    channels = Channels.of_bones(obj).play(sampler.reader_for(obj, action), frames)
    channels.position[:, rig.skeleton.connected] = 0.0
    return inheritance.pose_bones(rig, channels)[
        0, [rig.skeleton.index[name] for name in skeleton.names]
    ]
