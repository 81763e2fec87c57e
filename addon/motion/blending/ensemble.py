"""Clips that step together: what a walker needs to know of them, and the pose that they make."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from .. import contacts, footing, posing, rotations
from ..arrays import Floats, bracket, cross, lerp, smoothstep, unit
from ..body import Body
from ..feet import Feet
from ..markup import Role
from ..pose import Pose
from . import clearance, mixing, plane
from .members import SWING, Member
from .mixing import Reel, Shares
from .plane import Flat
from .trail import Trail
from .walker import Traits

_SAME_FLOOR = (-0.08, 0.025)  # feet this near the rest pose's floor are meant to be on it
_LEAST_LIFT, _CLEAR_WITHIN = 0.02, 0.008  # a foot is that high once this far from a footprint
_MOST_TWIST = np.radians([70, 150])  # the steps turn with the travel fully, and not at all
_HIPS_TWIST = np.radians(30)  # the most of that which the hips take
_KNEE_LAG = 0.15  # the share of a planted foot's lag that its knee has
_SOFTNESS = 0.02
_LETTING_GO = 0.3  # the lift that a share of the swing counts as


class Ensemble:
    """At least one of the members steps."""

    def __init__(self, body: Body, members: Sequence[Member]) -> None:
        self._body, self.members = body, members
        self.velocities: Flat = np.array([member.velocity for member in members])
        self._steps = [member for member in members if member.reading]
        posed = {joint for member in members for joint in member.posed}
        trunk = {*posed, *body.skeleton.tops} - set(body.leg_joints)
        moving = trunk.intersection(joint for member in members for joint in member.moving)
        self._held = sorted(trunk - moving)  # fingers, mostly
        self._groups = [sorted(moving), *(body.skeleton.below([leg.upper]) for leg in body.legs)]
        times = [member.lap.times for member in members]
        self._reels = [Reel(times, [m.lap.pose[:, own] for m in members]) for own in self._groups]
        self._soles = [
            Reel(times, [m.soles[:, [n]] for m in members]) for n in range(len(body.legs))
        ]
        self._is_scaled = np.any([member.is_scaled for member in members], axis=0)
        level, rest = np.median([m.levels for m in self._steps], axis=0), body.soles / body.size
        self._floor = rest if _SAME_FLOOR[0] < (level - rest).mean() < _SAME_FLOOR[1] else level

    @cached_property
    def traits(self) -> Traits:
        body, members = self._body, self.members
        slowest = min(self._steps, key=lambda member: abs(member.velocity))
        middles = [
            (own.reading.middles - own.offset(body)) % 1
            for own in (member if member.reading else slowest for member in members)
            if own.reading
        ]
        periods: Floats = np.array([(m if m.reading else slowest).lap.period for m in members])
        return Traits(
            1.0 / periods,
            np.abs(self.velocities) * periods,
            np.array([member.contacts for member in members]),
            middles[0] + (np.array(middles) - middles[0] + 0.5) % 1 - 0.5,
            np.array([member.centers for member in members]),
            np.array([member.facings for member in members]),
            np.array([member.lane for member in members]),
            np.array([member.hips for member in members]),
            body.leading_leg if len(body.legs) == 2 else None,
        )

    def twist(self, weights: Floats, velocity: Flat) -> Floats:
        """The radians from the way that the clips go to the one wanted."""
        agreement = velocity * np.conj(weights @ self.velocities)
        twist = np.angle(agreement) * smoothstep(np.abs(agreement), 0.0, 0.1)
        return twist * (1.0 - smoothstep(np.abs(twist), *_MOST_TWIST))

    def pose(self, trail: Trail, below: Pose, gap: float) -> tuple[Pose, Feet]:
        """In place. What no clip poses, or scales, keeps the motion `below`.
        `gap` is kept between the shins.
        """
        body, (pose, soles) = self._body, self._mixed(trail, below)
        hips = _HIPS_TWIST * np.tanh(trail.twist / _HIPS_TWIST)[:, None] * (len(body.legs) == 2)
        if hips.any():
            posing.bend(body.skeleton, pose, body.joints(Role.SPINE), -hips * body.up)
            posing.bend(body.skeleton, pose, [body.hips], hips * body.up)
        feet = self._feet(trail, rotations.multiply(plane.yaw(body, trail.twists), soles.rotation))
        knees = plane.yaw(body, lerp(trail.twist[:, None], trail.twists, _KNEE_LAG))
        stance = footing.raise_hips(body, pose, -trail.sink * body.size)
        forward = cross(body.up, body.hips_right(pose))
        feet, heels = footing.on_tiptoe(stance, feet, body.up, _SOFTNESS)
        # The hips come up again over the swing, since a lift may be quick or hardly any.
        leaving = replace(
            feet, lift=_LETTING_GO * np.minimum(feet.swing, 1 - feet.swing) * body.size
        )
        if (drop := footing.drop_to_reach(body, stance, leaving, _SOFTNESS)).any():
            stance = footing.raise_hips(body, pose, -drop)
        stance = footing.point_legs(
            body, pose, stance, feet, rotations.rotate(knees, soles.position)
        )
        footing.plant(body, pose, stance, feet, forward, _SOFTNESS)
        toed = [number for number, leg in enumerate(body.legs) if leg.joints[-1] != leg.tip]
        posing.turn(body.skeleton, pose, [body.legs[n].joints[-1] for n in toed], -heels[:, toed])
        if gap and len(body.legs) == 2:
            feet = clearance.keep(body, pose, feet, unit(plane.vectors(body, trail.lane)), gap)
        return pose, footing.conceded(body, pose, feet)

    def _mixed(self, trail: Trail, below: Pose) -> tuple[Pose, Pose]:
        """Each leg plays its own contact and swing, so those of all the clips line up."""
        shares, members, pose = Shares.of(trail.weights), self.members, below.copy()

        def each(values: list[Any]) -> Any:
            return np.array(values)[shares.clips]

        steps = each([member.reading is not None for member in members])
        free = trail.times[shares.rows] / each([member.lap.period or 1.0 for member in members])
        phase = trail.phase[shares.rows] + each([member.offset(self._body) for member in members])
        beats, contacts = trail.beats[shares.rows] % 2, each([m.contacts for m in members])
        since = np.where(beats < 1, beats * contacts, contacts + (beats - 1) * (1 - contacts))
        lands = each([m.reading.lands if m.reading else m.contacts for m in members])
        trunk, *legs = np.where(steps, np.vstack([phase, (lands + since).T]), free) % 1
        for joints, reel, progress in zip(self._groups, self._reels, (trunk, *legs), strict=True):
            pose[:, joints] = reel.played(shares, progress)
        keys = Pose.join([member.lap.pose[:1] for member in members])
        pose[:, self._held] = mixing.of_poses(trail.weights, keys[:, self._held])
        pose.scale[:, ~self._is_scaled] = below.scale[:, ~self._is_scaled]
        soles = [reel.played(shares, own) for reel, own in zip(self._soles, legs, strict=True)]
        return pose, Pose(*map(np.hstack, zip(*(sole.channels for sole in soles), strict=True)))

    def _feet(self, trail: Trail, soles: Floats) -> Feet:
        body, swing = self._body, trail.swing
        (before, after, share), legs = bracket(SWING, swing), np.arange(swing.shape[1])
        tables: Any = np.array(
            [(m.swings.progress, m.swings.aside, m.swings.lift) for m in self.members]
        )
        shapes = lerp(tables[:, :, before, legs], tables[:, :, after, legs], share)
        progress, aside, lift = np.einsum("sk,kpsl->psl", trail.weights, shapes)
        place = trail.holds + (trail.goals - trail.holds) * progress.real
        place += aside * plane.turn(trail.twists)
        prints = np.stack([trail.holds, trail.goals], axis=-1) - place[..., None]
        # It does not move along while it is low enough to look planted.
        least = _LEAST_LIFT * np.prod(np.tanh(np.abs(prints) / _CLEAR_WITHIN), axis=-1)
        lift = np.maximum(lift.real, least)
        footprints = plane.vectors(body, prints, -lift[..., None])
        ball = body.home + plane.vectors(body, place, self._floor + lift)
        weight = contacts.weight(trail.apart)
        return Feet(ball, soles, weight, lift * body.size, footprints, 0.0 * footprints, swing)
