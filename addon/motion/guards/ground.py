"""Keeps the skin out of the ground, sample by sample. Armature space.

Each part yields as it can: a tail or a cape bends, a hand or a foot is lifted, and for the rest
the hips rise. A part may stay as deep as it was before the layers moved it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..choices import Side
from ..feet import leg_ik
from ..math import matrices, rotations
from ..math.arrays import (
    TINY,
    Flags,
    Floats,
    Indices,
    cross,
    dot,
    flatten,
    length,
    smoothstep,
    unit,
)
from ..skeleton import ik, posing
from ..skeleton.markup import Limb
from ..skeleton.pose import Pose
from .surface import GroundSurface
from .volume import Patch, Strand, Volume

# Of the body's height:
_SLACK, _EASE = 0.0015, 0.002
_CLEARANCE, _FOOT = 0.0095, 0.17  # under a foot that swings; one that is longer gets more
_KEPT = 0.02  # the most that a foot in the air keeps of the room that it had
_LEAST_LEVER = 0.04  # a stubby bone that turned as far as it must would flick about

_STEEPEST = 0.9  # the sine of the angle that a strand is bent up to, at most
_LEANING = 0.7
_TRIES = 3
_MOST_SWIVEL = 0.6  # radians, in one try
_ASIDE = 0.1, 0.8  # sines from straight down, between which an elbow starts to swivel
_BEARING = 0.1, 0.2  # leg lengths up to a wrist that is on the ground, and to one that is free
_LEG_GIVE = 0.12  # leg lengths that the hips may rise without a foot that is not planted


class _Sunk(NamedTuple):
    rows: Indices  # the samples at which a patch is too deep
    points: Floats
    depths: Floats  # how far each point must rise


class GroundGuard:
    """Changes a pose in place."""

    def __init__(
        self,
        volume: Volume,
        now: tuple[Pose, Floats, GroundSurface],
        before: tuple[Pose, GroundSurface],
        stance: tuple[Floats, Floats],
    ) -> None:
        """`now` has the bones' matrices too, which are kept up to date.

        `before` may be one sample. `stance` is where the character faces, and its feet's contact.
        """
        self._volume, self._body, (self._forward, self._contact) = volume, volume.body, stance
        (self._pose, self._posed, self.surface), self._before = now, before
        self._standing = self._contact.max(axis=1, initial=0.0)
        self._posed_before: Floats | None = None
        self._unbent: Floats | None = None  # the rotations before any strand was bent
        # What is done to one sample must never depend on another, or Play would differ.
        self._stuck: list[tuple[Patch | None, Flags]] = []
        self.is_active = np.ones(len(self._pose), dtype=bool)  # the samples to look at
        self.has_moved = ~self.is_active

    def raise_hips(self, patch: Patch | None) -> None:
        """Planted feet stay, and so do hands that are on the ground, as long as the limbs reach."""
        body = self._body
        for attempt in range(_TRIES + 1):
            if not (sunk := self._sunk(patch)):
                return
            part = self._pose[sunk.rows]
            stood = leg_ik.LegPoints.of(body, part) if body.legs and attempt < _TRIES else None
            rises = np.outer(sunk.depths.max(axis=1), body.up)
            posing.shift_hips(body, part, rises)
            for arm in self._volume.arms if attempt < _TRIES else ():
                self._keep_support(sunk.rows, part, arm, rises)
            if stood:
                rise, give = (rises @ body.up)[:, None], _LEG_GIVE * body.size
                along = (rise - give * np.tanh(rise / give)) * (1.0 - self._contact[sunk.rows])
                self._plant(sunk.rows, part, stood, along)
            self._take(sunk.rows, part)

    def rest_on(self, patches: list[Patch | None]) -> None:
        """Leaves them for `raise_whole`."""
        self._stuck += [(patch, self.is_active) for patch in patches]

    def raise_whole(self) -> None:
        """The last resort, for what its limb could not get clear."""
        rises = np.zeros(len(self._pose))
        for patch, is_stuck in self._stuck:
            self.is_active = is_stuck
            if sunk := self._sunk(patch):
                rises[sunk.rows] = np.maximum(rises[sunk.rows], sunk.depths.max(axis=1))
        if len(rows := np.flatnonzero(rises)):
            posing.shift_hips(
                self._body, part := self._pose[rows], np.outer(rises[rows], self._body.up)
            )
            self._take(rows, part)

    def lift_feet(self, swinging: Floats, aloft: Floats, most: Floats) -> None:
        """All are samples by legs.

        `swinging` is 1 for a foot that needs room, and `aloft` for one that was in the air already.
        `most` is how far it may be lifted.
        """
        body, has_feet = self._body, all(leg.tip != leg.lower for leg in self._body.legs)
        for _ in range(_TRIES):  # a leg without a foot turns as it bends
            rises = np.zeros(swinging.shape)
            for leg, patch in enumerate(self._volume.feet):
                if sunk := self._sunk(patch, swinging[:, leg], aloft[:, leg]):
                    rises[sunk.rows, leg] = sunk.depths.max(axis=1)
            rises = np.minimum(rises, most)
            if not len(rows := np.flatnonzero(rises.any(axis=1))):
                break
            part, most = self._pose[rows], most - rises
            stood = leg_ik.LegPoints.of(body, part)
            # A body that is off its feet rises, rather than fold a leg flat.
            room = np.maximum(stood.room_above(stood.ankles, body.up), 0.0)
            room += body.size * self._standing[rows, None]
            self._plant(rows, part, stood, np.minimum(rises[rows], room))
            self._pose[rows], self._posed[rows] = part, self._volume.posed(part)
            misses = (stood.balls - body.balls(part)) @ body.up + rises[rows]
            if (is_far := rises.max(axis=1) > 2 * _CLEARANCE * self._volume.height).any():
                self._stuck.append((self._volume.trunk, is_far))  # a knee may have gone down
                self.has_moved |= is_far
            self.is_active = np.zeros(len(rises), dtype=bool)
            self.is_active[rows] = (misses.max(axis=1) > _EASE * self._volume.height) | (
                not has_feet
            )
            if not self.is_active.any():
                break
        else:
            self.rest_on(self._volume.feet)
        self.is_active = np.ones(len(self._pose), dtype=bool)

    def lift_hands(self, patches: list[Patch | None]) -> None:
        """`patches` are by arm. The wrist rises."""
        for arm, patch in zip(self._volume.arms, patches, strict=True):
            if not self._body.is_single(arm) and (sunk := self._sunk(patch)):
                part = self._pose[sunk.rows]
                self._move_hand(part, arm, np.outer(sunk.depths.max(axis=1), self._body.up))
                self._take(sunk.rows, part)

    def lift_arms(self, patches: list[Patch | None]) -> None:
        """The elbow swivels up, which leaves the hand where it is; or else the whole arm swings."""
        body, skeleton = self._body, self._body.skeleton
        for arm, patch in zip(self._volume.arms, patches, strict=True):
            sure = np.ones(len(self._pose))
            for attempt in range(2 * _TRIES):
                if not (sunk := self._sunk(patch)):
                    break
                part = self._pose[sunk.rows]
                shoulder, _, wrist = body.limb_points(part, [arm])[:, 0].swapaxes(0, 1)
                if attempt < _TRIES and arm.tip != arm.lower:
                    turn, aside = self._swivel(sunk, shoulder, unit(wrist - shoulder))
                    # An elbow that points straight down could go either way, and would flip over.
                    sure[sunk.rows] = np.minimum(sure[sunk.rows], smoothstep(aside, *_ASIDE))
                    turn *= sure[sunk.rows, None]
                    posing.turn(skeleton, part, [arm.upper], turn[:, None])
                    posing.turn(skeleton, part, [arm.tip], -turn[:, None])
                else:
                    outward = body.hips_right(part) * (1.0 if arm.side is Side.RIGHT else -1.0)
                    turn = self._turn(sunk, shoulder, outward)
                    posing.turn(skeleton, part, [arm.upper], turn[:, None])
                self._take(sunk.rows, part)
                if attempt == 2 * _TRIES - 1:
                    self._stuck.append((patch, np.isin(np.arange(len(self._pose)), sunk.rows)))

    def bend_strands(self, *, can_rise: bool = True) -> bool:
        """From their roots to their tips. Returns whether any was near the ground.

        If the body `can_rise` to clear what is left, and is not on its feet, each joint keeps to
        its limit.
        """
        loose = self._volume.loose
        if not (loose and len(self._near(loose, 0.0))):
            return False
        if can_rise and self._unbent is None:
            self._unbent = self._pose.rotation.copy()
        for strands in self._volume.strands:
            # Each joint first does its share for the rest, or a kink would run along the strand.
            shared = [self._bend(one, one.onward, one.share) for one in strands if one.onward]
            if len(rows := np.unique(np.concatenate([np.empty(0, dtype=int), *shared]))):
                self._take(rows, self._pose[rows])
            for _ in range(_TRIES):
                bent = [(strand, self._bend(strand, strand.patch)) for strand in strands]
                if not (strands := [strand for strand, rows in bent if len(rows)]):
                    break
                rows = np.unique(np.concatenate([rows for _, rows in bent]))
                self._take(rows, self._pose[rows])
        return True

    def _keep_support(self, rows: Indices, part: Pose, arm: Limb, rises: Floats) -> None:
        body = self._body
        wrists = body.limb_points(part, [arm])[:, 0, 2] - rises
        shares = 1.0 - smoothstep(
            (wrists @ body.up - self.surface.levels[rows]) / body.size, *_BEARING
        )
        if shares.any() and not body.is_single(arm):
            self._move_hand(part, arm, -rises * shares[:, None])

    def _move_hand(self, part: Pose, arm: Limb, shifts: Floats) -> None:
        body, skeleton = self._body, self._body.skeleton
        shoulder, _, wrist = body.limb_points(part, [arm])[:, 0].swapaxes(0, 1)
        right, held = body.hips_right(part), skeleton.orientations(part, [arm.tip])[:, 0]
        hint = unit(cross(wrist - shoulder, right)) + right * (
            0.3 if arm.side is Side.RIGHT else -0.3
        )
        ik.reach(skeleton, part, [arm], (wrist + shifts)[:, None], hint[:, None], 0.01)
        if arm.tip != arm.lower:
            posing.orient(skeleton, part, arm.tip, held)

    def _swivel(self, sunk: _Sunk, pivot: Floats, axis: Floats) -> tuple[Floats, Floats]:
        """About an axis, and only as far as that raises the deepest points.

        It also returns the sine of their angle from straight under the axis.
        """
        weights = np.maximum(sunk.depths, 0.0)[..., None] ** 2
        lever = (sunk.points * weights).sum(axis=1) / weights.sum(axis=1) - pivot
        gain = cross(axis, lever) @ self._body.up
        angle = sunk.depths.max(axis=1) * gain / (gain**2 + (0.05 * self._body.size) ** 2)
        aside = np.abs(gain) / np.maximum(length(cross(axis, lever)), TINY)
        return axis * (_MOST_SWIVEL * np.tanh(angle / _MOST_SWIVEL))[:, None], aside

    def _bend(self, strand: Strand, patch: Patch, share: float = 1.0) -> Indices:
        if not (sunk := self._sunk(patch, span=2.0)):
            return np.empty(0, dtype=int)
        body, part = self._body, self._pose[sunk.rows]
        hips, joint = body.skeleton.matrices(part, [body.hips, strand.joint]).swapaxes(0, 1)
        away, side = unit(matrices.apply_to_vectors(hips[:, None], strand.leanings)).swapaxes(0, 1)
        # A tail that sweeps through the ground goes round by the side, or it would flip over.
        upright = body.up @ body.skeleton.rest_matrices[body.hips, :3, :3]
        upright = unit(matrices.apply_to_vectors(hips, upright)) @ body.up
        leaning = away + 2.0 * side * (1.0 - smoothstep(upright, 0.5, 0.9))[:, None]
        turn = self._turn(sunk, matrices.origin(joint), unit(leaning))
        most = sunk.depths.max(axis=1) / (_LEAST_LEVER * max(self._volume.height, body.size))
        turn *= share * (most / np.maximum(length(turn), most))[:, None]
        posing.turn(body.skeleton, part, [strand.joint], turn[:, None])
        bent = part.rotation[:, strand.joint]
        if self._unbent is not None:
            limit = strand.limit + np.pi * self._standing[sunk.rows]
            bent = rotations.limited(self._unbent[sunk.rows, strand.joint], bent, limit)
        self._pose.rotation[sunk.rows, strand.joint] = bent
        return sunk.rows

    def _turn(self, sunk: _Sunk, pivot: Floats, leaning: Floats) -> Floats:
        """About a pivot, so that each point rises by its depth. Near ones have no lever."""
        up, levers = self._body.up, sunk.points - pivot[:, None]
        middle = levers.mean(axis=1)
        way, reach = unit(middle), np.maximum(length(middle), TINY)[:, None]
        rise = (sunk.depths / np.maximum(dot(levers, way[:, None]), 0.7 * reach)).max(axis=1)
        sine = np.maximum(np.minimum(way @ up + rise, _STEEPEST), way @ up)[:, None]
        level, cosine = flatten(way, up), np.sqrt(np.maximum(1.0 - sine**2, 0.0))
        spread = np.maximum(cosine - length(level)[:, None], 0.0)
        level = unit(level + _LEANING * spread * flatten(leaning, up))
        return rotations.to_vector(rotations.between(way, level * cosine + up * sine))

    def _plant(self, rows: Indices, part: Pose, stood: leg_ik.LegPoints, rises: Floats) -> None:
        body = self._body
        feet = leg_ik.feet_at(stood.balls + rises[..., None] * body.up, stood.rotation)
        feet = replace(feet, lift=feet.lift + body.size)
        leg_ik.plant(body, part, leg_ik.LegPoints.of(body, part), feet, self._forward[rows], 0.005)

    def _near(self, patch: Patch, margin: Floats | float) -> Indices:
        lows = patch.lows(self._posed, self._body.up)
        return np.flatnonzero(self.surface.may_touch(lows, margin) & self.is_active)

    def _sunk(
        self,
        patch: Patch | None,
        swinging: Floats | float = 0.0,
        aloft: Floats | float = 0.0,
        span: float = 0.0,
    ) -> _Sunk | None:
        height, swinging = self._volume.height, swinging + np.zeros(len(self._pose))
        room = _CLEARANCE * min(max(height, self._volume.foot_length / _FOOT), 2.0 * height)
        clearance, kept = swinging * room, (1.0 - swinging) * aloft * _KEPT * height
        if not (patch and len(rows := self._near(patch, clearance + kept))):
            return None
        points = patch.points(self._posed[rows])
        depths = self.surface.depths(rows, points, span) + clearance[rows, None] - _SLACK * height
        if not (is_deep := depths.max(axis=1) > -kept[rows]).any():
            return None
        rows, points = rows[is_deep], points[is_deep]
        before = self._depths_before(patch, rows, span) * (1.0 - swinging[rows])
        allowed = np.maximum(before, -kept[rows])
        depths = depths[is_deep] - allowed[:, None]
        # What is left after one try is not worth another.
        if not (is_deep := depths.max(axis=1) > 0.01 * _EASE * height).any():
            return None
        depths = depths[is_deep]
        depths += 0.5 * _SLACK * height * smoothstep(depths, 0.0, _EASE * height)
        return _Sunk(rows[is_deep], points[is_deep], depths)

    def _depths_before(self, patch: Patch, rows: Indices, span: float) -> Floats:
        pose, surface = self._before
        if self._posed_before is None:
            self._posed_before = self._volume.posed(pose)
        rows = rows if len(pose) > 1 else np.zeros(1, dtype=int)
        return surface.depths(rows, patch.points(self._posed_before[rows]), span).max(axis=1)

    def _take(self, rows: Indices, part: Pose) -> None:
        self._pose[rows], self._posed[rows] = part, self._volume.posed(part)
        self.has_moved[rows] = True
