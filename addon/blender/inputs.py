"""Gathers a character's input, clips and ground, and keeps each until it changes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Action, Scene

from ..errors import LissomError
from ..layers.block import Block
from ..layers.contacts import contact
from ..layers.contacts.contact import Contact
from ..layers.kind import ACTIVE_ACTION, PLAY_WORLD, Context, Need
from ..layers.layer import Layer
from ..layers.schema import Refers, references
from ..layers.sets import Repertory
from ..layers.transitions import supply
from ..motion import clip as clips
from ..motion import matrices, rotations, travel
from ..motion.anatomy import anatomical
from ..motion.arrays import Floats
from ..motion.body import Body
from ..motion.clip import Clip, Keying
from ..motion.face.face import Acting
from ..motion.keys import Keys
from ..motion.markup import Markup
from ..motion.pose import Pose
from ..motion.rigs import joints
from ..motion.rigs.binding import Binding
from ..motion.rigs.rig import Rig
from ..motion.signal import Event
from ..work import Work, portion
from . import characters, contacts, ground, triggers
from .action_reader import ActionReader
from .characters import Character
from .face.inputs import FaceInput, FaceInputs
from .ground import MeshGround
from .properties import transfer
from .sampling import describe, fingerprint, sampler
from .sampling.channels import Channels
from .sampling.sampler import Sample, Sampler
from .scenery import Scenery


@dataclass(frozen=True, eq=False)
class Input:
    """The animator's own motion, ready for a stack."""

    markup: Markup
    body: Body
    sample: Sample
    binding: Binding
    fps: float
    is_played: bool = False  # see `Context.is_played`

    @cached_property
    def still(self) -> Pose:
        return self.binding.pose[:1]

    @cached_property
    def block(self) -> Block:
        times, placement = self.sample.frames / self.fps, self.sample.placement
        if self.is_played:
            given = self.body, times, self.binding.pose, placement
            return Block.opening(*given).led(*given)
        if self.binding.is_still and (placement == placement[0]).all():
            return Block.held(self.body, times, self.binding.pose, placement)
        return Block.of(self.body, times, self.binding.pose, placement)


@dataclass(eq=False)
class _Kept:
    key: Any
    sampler: Sampler
    made_for: Any = None
    product: Any = None
    timing: Any = None  # the contacts and triggers that a clip was given


@dataclass(eq=False)
class Inputs:
    """The caches of one character. They hold no Blender data, so they survive undo."""

    _rig: Rig | None = None
    _rig_digest: bytes = b""
    _motion_digest: bytes = b""
    _main: _Kept | None = None
    _clips: dict[int, _Kept] = field(default_factory=dict)
    _grounds: dict[str, MeshGround | str] = field(default_factory=dict)
    _stale_grounds: dict[str, MeshGround | str] = field(default_factory=dict)
    _scenery: Scenery = field(default_factory=Scenery)
    _faces: FaceInputs = field(default_factory=FaceInputs)
    face: FaceInput | None = None  # of the last context, if its layers have a face to work on

    @property
    def has_looked(self) -> bool:
        return self._rig is not None

    def look(self, obj: Character) -> None:
        """Find out what has changed. Until the next look, only Lissom's own settings are read."""
        rig = describe.rig_of(obj)
        digest = fingerprint.of_rig(rig)
        if digest != self._rig_digest:
            self._rig, self._rig_digest = rig, digest
        self._motion_digest = fingerprint.of_motion(obj)
        self._scenery.suspect()
        self._faces.suspect()
        self._stale_grounds, self._grounds = self._grounds or self._stale_grounds, {}

    def main(
        self,
        obj: Character,
        scene: Scene,
        first: int,
        last: int,
        action: Action | None,
        *,
        alone: bool = False,
        is_played: bool = False,
    ) -> Work[Input]:
        """`action` plays in place of the active one; if `alone`, without the NLA too."""
        assert self._rig is not None
        reader = sampler.reader_for(obj, action)
        key = (
            self._rig_digest,
            self._motion_digest,
            reader.digest,
            first,
            last,
            sampler.indirect_paths(obj),
            alone,
            is_played,
        )
        if self._main is None or self._main.key != key:
            base = sampler.unkeyed_pose(obj) if alone else None
            self._main = _Kept(key, Sampler(self._rig, first, last, base=base, on_frames=is_played))
        kept = self._main
        sample = yield from kept.sampler.take(obj, scene, action)
        found, fps = obj.lissom.markup.read(), characters.fps_of(scene)
        if kept.made_for != (found, fps):
            skeleton = anatomical(joints.plain_skeleton(self._rig), found)
            binding = Binding(self._rig, skeleton, sample.rig)
            kept.product = Input(found, Body(skeleton, found), sample, binding, fps, is_played)
            kept.made_for = (found, fps)
        return kept.product

    def context(
        self,
        obj: Character,
        scene: Scene,
        given: Input,
        layers: Sequence[Layer],
        active: Action | None = None,
    ) -> Work[Context]:
        """`active` stands in for the active action."""
        active = active or characters.active_action(obj)
        found: dict[str, Clip | str] = {}
        used: set[int] = set()
        around = yield from self._scenery.gather(obj, scene, given.sample.frames, layers)
        names = clip_names(layers, around.poses)
        for number, name in enumerate(names):
            is_active = name == ACTIVE_ACTION
            action = active if is_active else transfer.find_block(Refers.ACTION, name)
            if is_active and action is None:
                found[name] = "The character has no action."
            elif action:
                used.add(action.session_uid)
                try:
                    found[name] = yield from portion(
                        self._clip(obj, scene, given, action, is_own=action == active),
                        *[number / len(names)] * 2,
                    )
                except LissomError as error:
                    found[name] = str(error)
        self._clips = {uid: kept for uid, kept in self._clips.items() if uid in used}
        grounds = {
            name: self.ground(obj, scene, collection)
            for layer in layers
            for name in references(layer.settings, Refers.COLLECTION)
            if (collection := transfer.find_block(Refers.COLLECTION, name))
        }
        if (world := obj.lissom.play.world) and _need(layers, Need.PLAY_WORLD):
            grounds[PLAY_WORLD] = self.ground(obj, scene, world)
        return Context(
            given.body,
            given.binding.joint_for,
            found,
            grounds,
            around,
            given.binding.rig.skeleton,
            given.still,
            self._acting(obj, given, layers),
            given.binding.rig.has_mechanisms,
        )

    def _acting(self, obj: Character, given: Input, layers: Sequence[Layer]) -> Acting | str:
        is_needed = _need(layers, Need.FACE)
        found = self._faces.main(obj, given.binding, given.sample) if is_needed else ""
        self.face = None if isinstance(found, str) else found
        return (
            found if isinstance(found, str) else self._faces.acting(obj, found, layers, given.fps)
        )

    def ground(self, obj: Character, scene: Scene, collection: Any) -> MeshGround | str:
        name = collection.name_full
        if name not in self._grounds:
            new, old = ground.of_collection(collection, scene, obj), self._stale_grounds.get(name)
            is_same = (
                isinstance(new, MeshGround)
                and isinstance(old, MeshGround)
                and new.digest == old.digest
            )
            self._grounds[name] = old if old and is_same else new
        return self._grounds[name]

    def _clip(
        self, obj: Character, scene: Scene, given: Input, action: Action, *, is_own: bool
    ) -> Work[Clip]:
        rig, reader = given.binding.rig, sampler.reader_for(obj, action)
        first, last = exact_range(action)
        key = (
            self._rig_digest,
            reader.digest,
            first,
            last,
            rig.has_mechanisms and self._motion_digest,
        )
        kept = self._clips.get(action.session_uid)
        if kept is None or kept.key != key:
            require_keyed(reader, rig, "this character")
            kept = self._clips[action.session_uid] = _Kept(
                key, Sampler(rig, first, last, base=Channels.of_bones(obj).at_rest())
            )
        sample = yield from kept.sampler.take(obj, scene, action)
        # The character's own action moves the object already, underneath the layers.
        if kept.made_for != (given.markup, given.fps, action.name, is_own):
            moves_object = not is_own and any(
                path.startswith(("location", "rotation_")) for path, _ in reader.keys
            )
            keyed = _by_bone(reader, rig)
            kept.product = _analyze(action.name, given, sample, keyed, moves_object=moves_object)
            kept.made_for, kept.timing = (given.markup, given.fps, action.name, is_own), ((), ())
        timing = contacts.read(obj, action), triggers.events(obj, given.fps, action)
        if kept.timing != timing:
            kept.product, kept.timing = _timed(kept.product, given.fps, *timing), timing
        return kept.product


def clip_names(layers: Sequence[Layer], repertory: Repertory) -> list[str]:
    roles = [role for layer in layers for role in layer.settings.key_poses()]
    names = [name for layer in layers for name in layer.settings.actions()]
    names += [repertory.actions[role] for role in roles if role in repertory.actions]
    names += [name for recipe in supply.wanted(layers).values() for name in recipe.sources]
    return list(dict.fromkeys(names))


def frame_range(action: Any) -> tuple[int, int]:
    """Whole frames that cover the action."""
    start, end = exact_range(action)
    return math.floor(start), math.ceil(end)


def exact_range(action: Any) -> tuple[float, float]:
    """Importers leave keys a hair off their frames."""
    ends = action.frame_range if action.use_frame_range else action.curve_frame_range
    start, end = (round(end) if abs(end - round(end)) < 0.01 else end for end in ends)
    return start, max(start, end)


def require_keyed(reader: ActionReader, rig: Rig, who: str) -> None:
    if reader.action and not _by_bone(reader, rig):
        raise LissomError(f"The action '{reader.action.name}' animates no bone of {who}.")


def _need(layers: Sequence[Layer], need: Need) -> bool:
    return any(need in layer.settings.needs() for layer in layers)


def _by_bone(reader: ActionReader, rig: Rig) -> dict[str, list[Keys]]:
    keyed: dict[str, list[Keys]] = defaultdict(list)
    for (path, _), keys in reader.keys.items():
        if (bone := describe.channel_owner(path)) and bone in rig.skeleton.index:
            keyed[bone].append(keys)
    return keyed


def _analyze(
    name: str, given: Input, sample: Sample, curves: dict[str, list[Keys]], *, moves_object: bool
) -> Clip:
    body, skeleton = given.body, given.body.skeleton
    binding = Binding(given.binding.rig, skeleton, sample.rig)
    pose = binding.pose
    if moves_object:
        motion = matrices.inverse(sample.placement[:1]) @ sample.placement
        pose = travel.carry(body, pose, motion)
    keying = _keying(binding, curves, *sample.frames[[0, -1]])
    return clips.analyze(name, body, sample.frames, given.fps, pose, keying)


def _timed(clip: Clip, fps: float, held: Sequence[Contact], events: Sequence[Event]) -> Clip:
    times = np.append(clip.times[:-1], 0.0) if clip.gap else clip.times
    return replace(
        clip,
        touches=contact.touches(held, (clip.start + times) * fps, fps),
        events=tuple(replace(event, time=event.time - clip.start) for event in events),
    )


def _keying(binding: Binding, curves: dict[str, list[Keys]], start: float, end: float) -> Keying:
    skeleton = binding.skeleton
    # On a control rig one control moves several joints.
    keyed = (rotations.angle(binding.pose.rotation, skeleton.rest.rotation) > 1e-3).any(axis=0)
    keyed[[joint for bone in curves if (joint := binding.joint_for(bone)) is not None]] = True

    def frames_of(chosen: list[Keys]) -> Floats:
        found = [keys.frames for keys in chosen if not keys.is_constant]
        return np.unique(np.clip(np.concatenate([np.empty(0), *found]), start, end))

    everything = [keys for own in curves.values() for keys in own]
    if binding.rig.has_mechanisms:
        frames = [frames_of(everything)] * len(skeleton)
    else:
        frames = [frames_of(curves.get(name, [])) for name in skeleton.names]
    return Keying(keyed, frames, any(keys.after for keys in everything))
