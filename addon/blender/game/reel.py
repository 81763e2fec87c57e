"""Bakes the clips that a character exports, as Blender evaluates them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ...errors import LissomError
from ...layers.block import Event
from ...layers.delivery import ExportClip, ExportPlan, Loops
from ...layers.schema import Refers
from ...motion import game_skeleton, matrices, rotations, travel
from ...motion.arrays import Floats
from ...motion.body import Body
from ...motion.flaws import Motion
from ...motion.pose import Pose
from ...motion.rigs.binding import Binding
from ...motion.rigs.rig import Rig
from ...work import Work, finish, portion
from .. import bake, characters, takes
from ..characters import Character
from ..files import export, opening
from ..properties import transfer
from ..sampling import sampler
from ..sampling.sampler import Sampler
from ..shape_keys import clips

_ON_A_PLATFORM = 0.5  # leg lengths above or below the world's floor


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
        height, leg = self.standing_height, body.size * float(np.linalg.norm(up))
        base[2, 3] = height if abs(start[2, 3] - height) < _ON_A_PLATFORM * leg else start[2, 3]
        return base

    @property
    def standing_height(self) -> float:
        """Of the object above the floor, in scene units, for a rig whose origin is its pelvis."""
        body, scale = self.body, float(matrices.uniform_scale_of(self.placement[0]))
        depth = -float(body.home @ body.up)
        return depth * scale if depth > 0.3 * body.size else 0.0

    def motion_from(self, base: Floats) -> Motion:
        body, times = self.body, self.frames / self.fps
        pose = travel.carry(body, self.pose, matrices.inverse(base) @ self.placement)
        return Motion(body, times, pose, game_skeleton.path_of(body, times, pose))

    @cached_property
    def motion(self) -> Motion:
        return self.motion_from(self.base)

    @cached_property
    def loops(self) -> bool:
        if self.entry.loops is not Loops.AUTOMATIC:
            return self.entry.loops is Loops.YES
        in_place = travel.carry(self.body, self.motion.pose, matrices.inverse(self.motion.path))
        moves = bool(in_place.differs(in_place[:1]).any())
        return moves and travel.cycle_gap(self.body, self.frames, in_place) == 0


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
    if solution.change.bones:
        # Only Blender can tell what a rig makes of its controls.
        baked: Any = bake.write(obj, take.tracks, ".Lissom Export")
        try:
            taking = Sampler(
                rig, take.first, take.last, base=sampler.unkeyed_pose(obj), on_frames=True
            )
            sample = finish(taking.take(obj, scene, baked))
        finally:
            bpy.data.actions.remove(baked)
        pose = Binding(rig, given.body.skeleton, sample.rig).pose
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
        take.shapes,
        solution.block.events,
        take.warnings,
    )
