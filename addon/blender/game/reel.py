"""Bakes the clips that a character exports, as Blender evaluates them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ...errors import LissomError, listed
from ...layers.delivery import ExportClip, ExportPlan, Loops
from ...layers.schema import Refers
from ...motion import game_skeleton, matrices, rotations, travel
from ...motion.arrays import Flags, Floats, flatten, length
from ...motion.body import Body
from ...motion.flaws import Motion
from ...motion.pose import Pose
from ...motion.rigs.binding import Binding
from ...motion.rigs.rig import Rig
from ...motion.signal import Event
from ...motion.skeleton import NONE
from ...work import Work, finish, portion
from .. import bake, characters, takes
from ..characters import Character
from ..files import export, opening
from ..properties import transfer
from ..sampling import dependencies, sampler
from ..sampling.sampler import Sampler
from ..shape_keys import clips
from . import correctives

_ON_A_PLATFORM = 0.5  # leg lengths above or below the world's floor
_OFF_THE_ORIGIN = 0.3  # leg lengths
_VISIBLE_SQUASH = 0.15
_CLOSED = 1.0  # centimetres


@dataclass(frozen=True, eq=False)
class Shot:
    """One clip, on each whole frame."""

    name: str
    entry: ExportClip
    rig: Rig
    body: Body
    frames: Floats
    fps: float
    pose: Pose
    placement: Floats
    is_aloft: Flags
    shapes: clips.Tracks
    events: tuple[Event, ...]
    warnings: list[str]

    @cached_property
    def base(self) -> Floats:
        """Where the object starts, set upright and on the floor."""
        body, start = self.body, self.placement[0]
        if not body.legs:
            return start
        up = matrices.apply_to_vectors(start, body.up)
        base = matrices.turned(start, rotations.between(up, np.array([0.0, 0.0, 1.0])))
        scale = float(np.linalg.norm(up))
        height = -float(self.anchor @ body.up) * scale
        is_on_floor = abs(start[2, 3] - height) < _ON_A_PLATFORM * body.size * scale
        base[2, 3] = height if is_on_floor else start[2, 3]
        return base @ matrices.compose(-flatten(self.anchor, body.up), rotations.IDENTITY)

    @cached_property
    def anchor(self) -> Floats:
        """What goes at the game's origin: the armature's own, unless the body is far from it."""
        body, far = self.body, _OFF_THE_ORIGIN * self.body.size
        aside, height = flatten(body.home, body.up), float(body.home @ body.up)
        is_aside = body.root == NONE and length(aside) > far
        return (aside * is_aside + height * (height < -far) * body.up) * bool(body.legs)

    def motion_from(self, base: Floats) -> Motion:
        body, times = self.body, self.frames / self.fps
        motion = matrices.inverse(base) @ self.placement
        pose = travel.carry(body, self.pose, motion)
        if body.root == NONE and not body.legs:
            return Motion(
                body,
                times,
                pose,
                matrices.compose(matrices.origin(motion), matrices.rotation_of(motion)),
            )
        return Motion(body, times, pose, game_skeleton.path_of(body, times, pose), self.is_aloft)

    @cached_property
    def motion(self) -> Motion:
        return self.motion_from(self.base)

    @cached_property
    def loops(self) -> bool:
        if self.entry.loops is not Loops.AUTOMATIC:
            return self.entry.loops is Loops.YES
        in_place = travel.carry(self.body, self.motion.pose, matrices.inverse(self.motion.path))
        moves = bool(in_place.differs(in_place[:1]).any())
        is_closed = self.motion.seam().size < _CLOSED and len(self.frames) > 2
        return moves and (is_closed or travel.cycle_gap(self.body, self.frames, in_place) == 0)


def entries(obj: Character, plan: ExportPlan) -> list[ExportClip]:
    """With no list: the active clip if there are layers, and otherwise every action."""
    if plan.clips:
        return [entry for entry in plan.clips if entry.enabled]
    actions = {} if obj.lissom.layers else opening.clips_of(obj)
    found = [
        ExportClip(opening.bare_name(name, obj), action=own.name_full)
        for name, own in actions.items()
    ]
    is_distinct = len({entry.name for entry in found}) == len(found)
    found = found if is_distinct else [replace(entry, name=entry.action) for entry in found]
    if not (
        found or obj.lissom.layers or characters.active_action(obj) or dependencies.is_layered(obj)
    ):
        return [ExportClip("Pose", has_range=True, last=2)]
    return found or [ExportClip(opening.bare_name(export.clip_name(obj), obj))]


def shoot_all(obj: Character, plan: ExportPlan, chosen: Sequence[ExportClip]) -> Work[list[Shot]]:
    shots: list[Shot] = []
    for number, entry in enumerate(chosen):
        shares = number / len(chosen), (number + 1) / len(chosen)
        shots.append((yield from portion(shoot(obj, plan, entry), *shares)))
    return shots


def shoot(obj: Character, plan: ExportPlan, entry: ExportClip) -> Work[Shot]:
    name, scene = plan.name_of(entry, obj.name), characters.scene_of(obj)
    action = transfer.find_block(Refers.ACTION, entry.action)
    if entry.action and action is None:
        raise LissomError(
            f"The clip '{entry.name}' plays the action '{entry.action}', which is missing."
        )
    if entry.has_range and entry.last < entry.first:
        raise LissomError(f"The clip '{entry.name}' ends before it starts.")
    held = {own.parameter: own.value for own in entry.held if own.parameter}
    if unknown := held.keys() - set(obj.lissom.parameters.keys()):
        raise LissomError(
            f"The clip '{entry.name}' holds the parameter '{min(unknown)}', which is missing."
        )
    frames = (entry.first, entry.last) if entry.has_range else None
    take = yield from takes.over_clip(obj, scene, held, clip=action, frames=frames)
    solution = take.solution
    assert solution is not None
    given, rig = solution.input, solution.input.binding.rig
    sample, pose = given.sample, given.binding.pose
    # Only Blender can tell what a rig makes of its controls, and its drivers of the rig.
    baked: Any = bake.write(obj, take.tracks, ".Lissom Export")
    try:
        if solution.change.bones:
            base = sampler.unkeyed_pose(obj)
            sample = finish(
                Sampler(rig, take.first, take.last, base=base, on_frames=True).take(
                    obj, scene, baked
                )
            )
            pose = Binding(rig, given.body.skeleton, sample.rig).pose
        driven = correctives.tracks(obj, baked, np.arange(take.first, take.last + 1.0))
    finally:
        bpy.data.actions.remove(baked)
    shapes = {
        mesh: [*take.shapes.get(mesh, ()), *driven.get(mesh, ())]
        for mesh in {*take.shapes, *driven}
    }
    rows, own_rows = (np.flatnonzero(own.frames % 1 == 0) for own in (sample, given.sample))
    return Shot(
        name,
        entry,
        rig,
        given.body,
        sample.frames[rows],
        given.fps,
        pose[rows],
        given.sample.placement[own_rows],
        solution.block.stepping.aloft[own_rows] >= 1.0,
        shapes,
        tuple(sorted({*take.events, *bake.events_of(action or characters.active_action(obj))})),
        take.warnings + _squashed(given.body, rig, sample.rig.posed),
    )


def _squashed(body: Body, rig: Rig, posed: Floats | None) -> list[str]:
    if posed is None:
        return []
    names = body.skeleton.names
    scales = np.abs(matrices.scale_of(posed[:, [rig.skeleton.index[name] for name in names]]))
    is_uneven = (np.ptp(scales, axis=-1) > _VISIBLE_SQUASH * scales.max(axis=-1)).any(axis=0)
    bones = listed((names[joint] for joint in np.flatnonzero(is_uneven)), most=3)
    return [f"The squash of {bones} is lost, so the skin differs there."] * bool(bones)
