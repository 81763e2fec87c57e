"""After each run of procedural layers, keeps the body out of the ground and out of itself."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...motion import world
from ...motion.choices import Role
from ...motion.guards import arms, hinges
from ...motion.guards.ground import GroundGuard
from ...motion.guards.surface import GroundSurface, Relief
from ...motion.guards.volume import Volume
from ...motion.math import matrices, rotations
from ...motion.math.arrays import Floats, Indices, flatten, length, smoothstep
from ...motion.skeleton import posing
from ...motion.skeleton.pose import Pose
from ...motion.world import Floor, Ground
from .block import Block
from .context import Context
from .schema import Use
from .settings import ACTIVE_ACTION, Settings, Tier

_RESTING = 0.1  # of its size: a body without legs that starts deeper than this has no floor
_EDGE = 0.05  # leg lengths; a foot that is deeper in a mesh is against a step, and not on it
_ATTEMPTS = 3
_BLOCK = 2048  # samples at a time, which bounds the memory
_TAKEN_OVER = float(np.radians(15))  # by a source whose weight is rising


class Guard:
    def __init__(
        self,
        context: Context,
        kinds: Sequence[Settings],
        ground: Ground | None = None,
        earlier_ground: Ground | None = None,
    ) -> None:
        """`context` is that of the first layer, and `earlier_ground` that of the motion below."""
        self._body, self._volume = context.body, context.volume
        self._ground, self._earlier_ground = ground, earlier_ground
        first, posed = kinds[0], context.surroundings.poses.actions.keys()
        is_whole = context.mask is None or context.mask.min() >= 1.0
        # Nothing of the motion below is left to compare with.
        self._is_new = (
            first.tier is Tier.SOURCE and is_whole and ACTIVE_ACTION not in first.uses(Use.CLIP)
        )
        self._is_procedural = first.tier < Tier.FALLING and not first.uses(Use.SOURCE)
        # On meshes, physics knows better than rays do where a fallen body lies.
        self._moves_body = first.tier < Tier.FALLING or (
            first.tier is Tier.FALLING and isinstance(ground, Floor)
        )
        # Where a layer plays the animator's own poses, the arms stay as they were posed.
        posed = posed if first.tier < Tier.FALLING else set[object]()  # a fall soon leaves them
        is_posed = any(k.uses(Use.CLIP) or posed & {*k.uses(Use.KEY_POSE)} for k in kinds)
        self._moves_arms = first.tier <= Tier.FALLING and not is_posed
        self._sees_ahead = first.tier is Tier.FALLING  # Play never runs it
        self._arms = tuple(limb for limb in self._body.limbs if limb.role is Role.ARM)

    def __call__(self, before: Block, after: Block) -> Block:
        result = self._by_sample(before, after)
        if result is after or not self._sees_ahead:
            return result
        # Where a correction jumps it is spread in time, and then put right again from there.
        pose, is_idle = result.pose, ~after.pose.changes(before.pose)
        for attempt in range(_ATTEMPTS):
            jumping, pose = pose, posing.steadied(after.pose, pose, after.times).copy()
            pose[is_idle] = after.pose[is_idle]
            if not len(rows := np.flatnonzero(pose.changes(jumping))):
                break
            spread, is_last = replace(after[rows], pose=pose[rows]), attempt == _ATTEMPTS - 1
            pose[rows] = (self._raised if is_last else self._by_sample)(before[rows], spread).pose
        return replace(result, pose=pose)

    def _raised(self, before: Block, after: Block) -> Block:
        """Out of level ground, with no joint turned."""
        if not ((volume := self._volume) and self._moves_body):
            return after
        pose = after.pose.copy()
        guard = self._ground_guard(volume, (pose, volume.posed(pose)), before.pose, after, before)
        guard.rest_on([volume.whole])
        guard.raise_whole()
        return replace(after, pose=pose)

    def _by_sample(self, before: Block, after: Block) -> Block:
        if after.pose is before.pose:
            return after
        if len(after) > _BLOCK:
            pose = after.pose.copy()
            for rows in (slice(first, first + _BLOCK) for first in range(0, len(after), _BLOCK)):
                pose[rows] = self._by_sample(before[rows], after[rows]).pose
            return replace(after, pose=pose)
        if not len(rows := np.flatnonzero(after.pose.changes(before.pose))):
            return after
        body, block, earlier = self._body, after, before
        if len(rows) < len(after):
            block, earlier = after[rows], before[rows]
        pose, was = block.pose.copy(), body.skeleton.rest if self._is_new else earlier.pose
        if self._moves_arms and self._is_procedural:
            limbs = self._arms if self._is_new else tuple(body.limbs)
            hinges.keep(body, limbs, pose, was, block.travel)
        posed = volume.posed(pose) if (volume := self._volume) else np.empty(0)
        swung = arms.keep_out(volume, pose, posed, was) if volume and self._moves_arms else rows[:0]
        if self._moves_arms and self._is_procedural and not self._is_new:
            swung = np.union1d(swung, arms.keep_together(body, self._arms, pose, was, block.travel))
        if volume and (body.legs or self._ground or body.belly > -_RESTING * body.size):
            _update(volume, pose, posed, swung)
            self._keep_above(volume, (pose, posed), was, block, earlier)
        if not pose.differs(block.pose).any():
            return after
        if self._is_new:
            change = rotations.angle(block.pose.rotation, earlier.pose.rotation).max(axis=1)
            if (shares := smoothstep(change, 0.0, _TAKEN_OVER)).min() < 1.0:
                pose = block.pose.blend(pose, shares[:, None])
        if block is after:
            return replace(after, pose=pose)
        result = after.pose.copy()
        result[rows] = pose
        return replace(after, pose=result)

    def _ground_guard(
        self, volume: Volume, now: tuple[Pose, Floats], was: Pose, block: Block, earlier: Block
    ) -> GroundGuard:
        body, surface = self._body, self._surface(block, self._ground)
        if self._is_new:
            former = GroundSurface(body.up, body.size, body.home[None] @ body.up)
        else:
            former = self._surface(earlier, self._earlier_ground)
        stance = body.facing(now[0], block.travel), block.feet.contact
        return GroundGuard(volume, (*now, surface), (was, former), stance)

    def _keep_above(
        self, volume: Volume, now: tuple[Pose, Floats], was: Pose, block: Block, earlier: Block
    ) -> None:
        body, guard = self._body, self._ground_guard(volume, now, was, block, earlier)
        (pose, posed), surface = now, guard.surface
        if not self._moves_body:
            guard.bend_strands(can_rise=False)
            return
        guard.raise_hips(volume.trunk)
        if body.legs:
            swinging = self._swinging(block, earlier)
            most = block.feet.contact * _EDGE * body.size if surface.relief else np.inf
            aloft = 1.0 - np.maximum(block.feet.contact, earlier.feet.contact)
            is_kept = self._is_procedural and not self._is_new
            guard.lift_feet(swinging, aloft * is_kept, most + 0.0 * swinging)
        for attempt in range(_ATTEMPTS):
            # What the body still pushes into level ground bears its weight.
            if attempt == _ATTEMPTS - 1 and not surface.relief:
                guard.bend_strands()
                guard.rest_on([*volume.whole_arms, *volume.holding, volume.hanging])
                break
            guard.lift_hands(volume.hands)
            guard.lift_arms(volume.whole_arms)
            if guard.bend_strands():  # some are too thick to get clear by bending
                guard.raise_hips(volume.hanging)
                guard.lift_hands(volume.holding)
                guard.lift_arms(volume.holding)
            # An arm that was lifted may be in the body again. A long swing would only fight that.
            rows = np.flatnonzero(guard.has_moved & guard.is_active)
            if not (self._moves_arms and len(rows)) or attempt == _ATTEMPTS - 1:
                break
            part = pose[rows]
            former = was[rows] if len(was) > 1 else was
            swung = arms.keep_out(volume, part, posed[rows], former, rounds=2)
            pose[rows], guard.is_active = part, np.isin(np.arange(len(pose)), rows[swung])
            if not _update(volume, pose, posed, rows[swung]):
                break
        if not surface.relief:
            guard.raise_whole()

    def _swinging(self, block: Block, earlier: Block) -> Floats:
        """Samples by legs: 1 where the layers have taken a foot off its footprint."""
        feet, body = block.feet, self._body
        if not self._is_procedural:
            return 0.0 * feet.contact
        if not self._is_new:
            return smoothstep(earlier.feet.contact - feet.contact, 0.0, 0.3)
        away = length(flatten(feet.footprints, body.up)).min(axis=-1)
        return np.tanh(away / (0.012 * body.size))

    def _surface(self, block: Block, ground: Ground | None) -> GroundSurface:
        """With no ground it is at the feet, but not above the travel: a foot may be on a rung."""
        body = self._body
        homes = matrices.apply_to_points(block.travel, body.home)
        levels = feet = homes @ body.up
        if body.legs:
            feet = (block.feet.ball @ body.up - block.feet.lift - body.soles).min(axis=1)
        if ground is None:
            return GroundSurface(body.up, body.size, np.minimum(feet, levels))
        if isinstance(ground, Floor):
            drops = world.cast(ground, block.placement, homes, -body.up)[0]
            return GroundSurface(body.up, body.size, levels - np.minimum(drops, 1e6 * body.size))
        levels = np.where(block.stepping.aloft * block.stepping.fitted > 0.5, levels, feet)
        relief = Relief(ground, block.times, block.placement, homes)
        return GroundSurface(body.up, body.size, levels, relief)


def _update(volume: Volume, pose: Pose, posed: Floats, rows: Indices) -> bool:
    """The bones' matrices at some samples, in place. Returns whether there are any."""
    if len(rows):
        posed[rows] = volume.posed(pose[rows])
    return bool(len(rows))
