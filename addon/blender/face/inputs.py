"""Gathers a face for its layers, keeps it until it changes, and takes their result back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np

from ...errors import LissomError, listed
from ...layers.layer import Layer
from ...layers.schema import Refers
from ...motion.arrays import Floats
from ...motion.face import parts
from ...motion.face.face import Acting, Face, Recording
from ...motion.face.parts import AT_REST, Address, Layout
from ...motion.rigs.binding import Binding, Change
from .. import versions
from ..action_reader import ActionReader
from ..characters import Character
from ..properties import transfer
from ..sampling import dependencies, describe
from ..sampling.sampler import Sample
from ..shape_keys import drivers, meshes, sampling
from . import recordings, stored


@dataclass(frozen=True, eq=False)
class FaceInput:
    """The animator's own face over the range."""

    face: Face
    rows: Floats
    ranges: Mapping[Address, tuple[float, float]]  # of each shape key's slider
    obstacles: Mapping[Address, str]  # a sentence with a gap for the names, for each left alone
    warnings: list[str]

    def shapes(self, result: Floats) -> dict[Address, Floats]:
        """The values of the shape keys that a result moves."""
        return self._values(result, self._moved(result))

    def all_shapes(self, result: Floats) -> dict[Address, Floats]:
        """And of the others on their meshes, so that one bake leaves nothing over for the next."""
        touched = {address.mesh for address in self._moved(result)}
        return self._values(result, [at for at in self.ranges if at.mesh in touched])

    def with_bones(self, result: Floats, binding: Binding, change: Change) -> Change:
        """The change to the rig, with that of the face's bones on top."""
        moved = [address for address in self._moved(result) if not address.mesh]
        if not moved:
            return change
        columns = [self.face.layout.columns[address] for address in moved]
        before, after = (
            parts.to_channels(np.stack([rows[:, own] for own in columns], axis=1))
            for rows in (self.rows, result)
        )
        bones = [binding.rig.skeleton.index[address.name] for address in moved]
        return binding.with_offsets(change, bones, after.minus(before))

    def left_alone(self, result: Floats) -> list[str]:
        causes: dict[str, list[str]] = {}
        for address in (at for at in self._moved(result) if at in self.obstacles):
            causes.setdefault(self.obstacles[address], []).append(address.name)
        return [text.replace("{}", listed(own, most=3), 1) for text, own in causes.items()]

    def _moved(self, result: Floats) -> list[Address]:
        change = result - self.rows
        differs = np.maximum(change.max(axis=0), -change.min(axis=0)) > AT_REST
        columns = self.face.layout.columns
        starts = [own.start for own in columns.values()]
        return list(compress(columns, np.logical_or.reduceat(differs, starts))) if starts else []

    def _values(self, result: Floats, addresses: Sequence[Address]) -> dict[Address, Floats]:
        return {
            address: np.clip(
                result[:, self.face.layout.columns[address].start], *self.ranges[address]
            )
            for address in addresses
            if address.mesh and address not in self.obstacles
        }


@dataclass(eq=False)
class FaceInputs:
    """It holds no Blender data, so it survives undo."""

    _shapes_digest: Any = None
    _key: Any = None
    _input: FaceInput | None = None
    _recordings: dict[str, tuple[Any, Recording | str]] = field(default_factory=dict)

    def suspect(self) -> None:
        self._shapes_digest = None

    def main(self, obj: Character, binding: Binding, sample: Sample) -> FaceInput | str:
        """Text says why there is none."""
        if not stored.is_set_up(obj):
            return "The face is not set up; click Set Up Face."
        if holder := stored.edited(obj):
            return f"'{stored.label(holder)}' is being edited; click Done under Face."
        if self._shapes_digest is None:
            self._shapes_digest = [
                (sampling.digest(mesh), getattr(drivers.other_user(obj, mesh), "name", ""))
                for mesh in meshes.shaped(obj).values()
            ]
        key = (
            sample,
            self._shapes_digest,
            [(own.mesh, own.part, own.region, own.gives_way) for own in obj.lissom.face.parts],
            [(own.name, own.numbers) for own in stored.holders(obj)],
            [(own.hold, own.is_personality) for own in obj.lissom.expressions],
        )
        if self._input is None or key != self._key:
            self._key, self._input = key, _gather(obj, binding, sample.frames)
        return self._input

    def acting(
        self, obj: Character, given: FaceInput, layers: Sequence[Layer], fps: float
    ) -> Acting:
        kept, self._recordings = self._recordings, {}
        for name in {name for layer in layers for name in layer.settings.recordings()}:
            if action := transfer.find_block(Refers.ACTION, name):
                curves = [ActionReader(action, slot).digest for slot in versions.slots(action)]
                key = (given, curves, fps, tuple(action.frame_range))
                is_fresh = name in kept and kept[name][0] == key
                found = kept[name][1] if is_fresh else _recording(obj, action, given.face, fps)
                self._recordings[name] = key, found
        return Acting(given.face, {}, {name: own for name, (_, own) in self._recordings.items()})


def _recording(obj: Character, action: Any, face: Face, fps: float) -> Recording | str:
    try:
        return recordings.of(obj, action, face, fps)
    except LissomError as error:
        return str(error)


def _gather(obj: Character, binding: Binding, frames: Floats) -> FaceInput:
    own: dict[Address, Floats] = {}  # by frames, or one row
    ranges: dict[Address, tuple[float, float]] = {}
    obstacles: dict[Address, str] = {}
    listed_parts = stored.parts(obj)
    for name, mesh in meshes.shaped(obj).items():
        own |= {Address(name, n): row[:, None] for n, row in sampling.over(mesh, frames).items()}
        ranges |= {Address(name, s.name): (s.slider_min, s.slider_max) for s in meshes.shapes(mesh)}
        obstacles |= {Address(name, shape): text for shape, text in _obstacles(obj, mesh).items()}
    own |= _own_bones(obj, binding, [part.address for part in listed_parts])
    layout = Layout(tuple(part for part in listed_parts if part.address in own))
    rows, held = np.empty((len(frames), layout.width), order="F"), np.zeros(layout.width)
    for address, columns in layout.columns.items():
        rows[:, columns] = own[address]
        held[columns] = own[address][0] * (len(own[address]) == 1)
    expressions = tuple(entry.read() for entry in obj.lissom.expressions)
    face = Face(layout, held, expressions, stored.role_poses(obj))
    posed = {at for pose in (*face.poses.values(), *(e.pose for e in expressions)) for at in pose}
    missing = [p.address.name for p in listed_parts if p.address in posed and p.address not in own]
    warnings = [f"The face's poses use {listed(missing, most=3)}, which it no longer has."]
    ranges = {address: ends for address, ends in ranges.items() if address in layout.columns}
    return FaceInput(face, rows, ranges, obstacles, warnings * bool(missing))


def _own_bones(obj: Character, binding: Binding, addresses: list[Address]) -> dict[Address, Floats]:
    index = binding.rig.skeleton.index
    readers = dependencies.readers_of(obj)
    moving = {describe.channel_owner(path) for reader in readers for path, _ in reader.varying()}
    found: dict[Address, Floats] = {}
    for address in (at for at in addresses if not at.mesh and at.name in index):
        varies = address.name in moving or binding.rig.bones[index[address.name]].driven
        rows = slice(None if varies or len(readers) > 1 else 1)
        found[address] = parts.from_channels(binding.sample.channels[rows, index[address.name]])
    return found


def _obstacles(obj: Character, mesh: Any) -> dict[str, str]:
    whole = ""
    if mesh.data.shape_keys.library:
        whole = f"{{}} cannot move while '{mesh.name}' is linked; click Find Parts to override it."
    elif other := drivers.other_user(obj, mesh):
        whole = (
            f"{{}} cannot move, since '{other.name}' has the same mesh data; make it single-user."
        )
    found = {shape.name: whole for shape in meshes.shapes(mesh) if whole}
    return found | dict.fromkeys(
        drivers.driven_by_user(mesh), "Your own driver moves the shape key {}, so it is left alone."
    )
