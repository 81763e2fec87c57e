"""Gathers what a character's layers need of the scene, and keeps each part until it changes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Scene

from ..errors import LissomError
from ..layers.kind import Need, Surroundings
from ..layers.layer import Layer
from ..layers.schema import Refers, references
from ..motion import matrices
from ..motion.arrays import Floats
from ..motion.forces import Effect, Field, Mount, Track
from ..motion.ragdoll.obstacles import Obstacle
from ..work import Work
from . import characters, ground, inheritance, lines, rna, solids
from .characters import Character
from .properties import transfer
from .sampling import dependencies, fingerprint, placement

_STRENGTH = "field.strength"
_SIDES = {"POSITIVE": 1, "NEGATIVE": -1}


class Scenery:
    def __init__(self) -> None:
        self._kept: dict[int, tuple[bytes, Track, Field | None]] = {}
        self._checked: set[tuple[int, bytes]] = set()
        self._solids, self._shaped = dict[int, Obstacle](), set[int]()

    def suspect(self) -> None:
        self._checked.clear()
        self._shaped.clear()

    def gather(
        self, obj: Character, scene: Any, frames: Floats, layers: Sequence[Layer]
    ) -> Work[Surroundings]:
        needs = {need for layer in layers for need in layer.settings.needs()}
        objects: dict[str, Track] = {}
        for name in {n for layer in layers for n in references(layer.settings, Refers.OBJECT)}:
            if other := transfer.find_block(Refers.OBJECT, name):
                objects[name] = (yield from self._follow(other, obj, scene, frames))[0]
        fields: list[Field] = []
        warnings: list[str] = []
        for other in scene.objects if Need.FIELDS in needs else ():
            if other.field and other.field.type != "NONE" and not other.hide_render:
                if field := (yield from self._follow(other, obj, scene, frames))[1]:
                    fields.append(field)
                else:
                    warnings.append(
                        f"The force field '{other.name}' is of a kind that has no effect."
                    )
        obstacles: dict[str, tuple[Obstacle, ...] | str] = {}
        for name in {name for layer in layers for name in layer.settings.obstacle_sets()}:
            if collection := transfer.find_block(Refers.COLLECTION, name):
                obstacles[name] = yield from self._obstacles(collection, obj, scene, frames)
        return Surroundings(
            characters.fps_of(scene),
            scene.unit_settings.scale_length,
            _gravity(scene),
            objects,
            tuple(fields),
            tuple(warnings),
            tuple(map(transfer.read, obj.lissom.capsules)) if Need.CAPSULES in needs else (),
            inheritance.repertory(obj),
            obstacles,
        )

    def _obstacles(
        self, collection: Any, obj: Character, scene: Scene, frames: Floats
    ) -> Work[tuple[Obstacle, ...] | str]:
        found: list[Obstacle] = []
        for other in ground.meshes_of(collection, obj):
            track, uid = (yield from self._follow(other, obj, scene, frames))[0], other.session_uid
            kept = self._solids.get(uid)
            if kept is None or kept.track is not track or uid not in self._shaped:
                try:
                    islands = solids.islands(other, scene, matrices.scale_of(track.placement[0]))
                except LissomError as error:
                    return str(error)
                if kept is None or (kept.track, kept.islands) != (track, islands):
                    self._solids[uid] = Obstacle(islands, track)
                self._shaped.add(uid)
            found.append(self._solids[uid])
        return tuple(found) or f"The collection '{collection.name}' has no mesh."

    def _follow(
        self, other: Any, obj: Character, scene: Scene, frames: Floats
    ) -> Work[tuple[Track, Field | None]]:
        uid, times = other.session_uid, frames / characters.fps_of(scene)
        if (uid, times.tobytes()) not in self._checked:
            has_field = bool(other.field) and other.field.type in Effect.__members__
            keyed = {"strength"} if _STRENGTH in dependencies.animated_paths(other) else set()
            bounds = bounds_of(other)
            digest = fingerprint.digest(
                fingerprint.of_motion(other, obj),
                times.tobytes(),
                np.array(bounds).tobytes(),
                has_field and rna.values(other.field, keyed),
            )
            if uid not in self._kept or self._kept[uid][0] != digest:
                paths = [_STRENGTH] * has_field
                placed, values = yield from placement.follow(other, obj, scene, frames, paths)
                track = Track(times, placed, *bounds, lines.of(other), _mount(other, obj))
                field = _field(other.field, track, values[:, 0]) if has_field else None
                self._kept[uid] = digest, track, field
            self._checked = {entry for entry in self._checked if entry[0] != uid}
            self._checked.add((uid, times.tobytes()))
        return self._kept[uid][1:]


def bounds_of(obj: Any) -> tuple[Floats, Floats]:
    """The middle and the extent of an object, in its own space."""
    if obj.type == "EMPTY":
        return np.zeros(3), np.full(3, obj.empty_display_size)
    has_points = obj.type == "MESH" and obj.data.vertices
    points = rna.floats(obj.data.vertices, "co", 3) if has_points else np.array(obj.bound_box)
    low, high = points.min(axis=0), points.max(axis=0)
    return 0.5 * (low + high), 0.5 * (high - low)


def _gravity(scene: Any) -> tuple[float, float, float]:
    """In scene units. The default stands for Earth's, though Blender keeps it in any unit."""
    is_default = np.allclose(scene.gravity, (0.0, 0.0, -9.81))
    x, y, z = scene.gravity * (
        scene.use_gravity / (scene.unit_settings.scale_length if is_default else 1.0)
    )
    return x, y, z


def _mount(other: Any, obj: Character) -> Mount | None:
    bone = obj.data.bones.get(other.parent_bone)
    if other.parent != obj or other.parent_type != "BONE" or bone is None:
        return None
    offset = rna.matrix(other.matrix_parent_inverse @ other.matrix_basis)
    if bone.use_relative_parent:
        return Mount(bone.name, np.linalg.inv(rna.matrix(bone.matrix_local)) @ offset)
    offset[1, 3] += bone.length  # a child hangs from the tail
    return Mount(bone.name, offset)


def _field(settings: Any, track: Track, strength: Floats) -> Field:
    return Field(
        Effect[settings.type],
        track,
        strength,
        is_flat=settings.shape == "PLANE",
        side=_SIDES.get(settings.z_direction, 0),
        falloff=settings.falloff_power,
        nearest=settings.distance_min * settings.use_min_distance,
        furthest=settings.distance_max if settings.use_max_distance else math.inf,
    )
