"""Turns a biped's cycle another way: turns the hips, twists the spine back, warps the stride."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import footing, posing
from ..arrays import Floats, cross, lerp, smoothstep
from ..body import Body
from ..footing import Stance
from ..markup import Role
from ..pose import Pose
from . import clearance, laps, plane
from .members import SWING, Member
from .plane import Flat

# Of the angle between the source's travel and the one wanted, both against the hips:
_HIPS, _LEGS = 0.18, 0.42  # the shares that hips and legs turn. The feet step across the rest.
_SIDE_STRIDE, _BACK_STRIDE = 0.82, 0.88
_SIDE_LIFT, _BACK_LIFT = 0.65, 0.7
_LANES = (0.115, 0.28)  # from the middle to each foot's track, in a crossover
_STEADYING = 0.7  # of the chest's swing about the aim
_STRAIGHTEST = 0.03
_MOST_DROP = 0.2
_GAP = 0.13  # between the shins


@dataclass(frozen=True)
class Wish:
    """Radians to the right of the aim."""

    stance: float  # of the hips
    direction: float
    is_back: bool

    @property
    def lane(self) -> float:
        return plane.wrapped(self.direction - self.stance - math.pi * self.is_back)


@dataclass(frozen=True, eq=False)
class Source:
    """A cycle, as it would serve one wish."""

    member: Member
    hips: float  # their mean direction
    lane: float  # which way its legs face, from the hips
    is_reversed: bool

    @staticmethod
    def best(body: Body, members: Sequence[Member], wish: Wish, speed: float) -> "Source":
        def cost(source: Source) -> float:
            turn = plane.wrapped(plane.direction_of(source.member.velocity) - wish.direction)
            pace = abs(math.log(abs(source.member.velocity) / speed))
            return abs(source.lane - wish.lane) + 0.6 * source.is_reversed + 0.02 * abs(turn) + pace

        return min((Source.of(body, member, wish) for member in members), key=cost)

    @staticmethod
    def of(body: Body, member: Member, wish: Wish) -> "Source":
        hips = -plane.mean_facing(body, member.lap.pose, body.hips)
        going = plane.wrapped(plane.direction_of(member.velocity) - hips)
        is_back = member.keeps_left is False
        if member.keeps_left is None:  # a shuffle suits either tree, and needs no reversing
            is_back = abs(plane.wrapped(going - wish.lane)) > 0.5 * math.pi
        return Source(
            member, hips, plane.wrapped(going - math.pi * is_back), is_back != wish.is_back
        )


def cycle(body: Body, source: Source, wish: Wish, speed: float, fps: float) -> Pose:
    """In place, with a sample for each frame. The last repeats the first."""
    member, gap = source.member, wish.lane - source.lane
    across = min(abs(gap) / (0.5 * math.pi), 1.0)
    shorter = lerp(np.array(_BACK_STRIDE**source.is_reversed), np.array(_SIDE_STRIDE), across)
    period = member.lap.period * float(shorter) * min(abs(member.velocity) / speed, 1.5) ** 0.6
    count = max(round(period * fps), 4)
    phase = np.arange(count + 1) / count
    shares = ((0.5 - phase if source.is_reversed else phase) + member.offset(body)) % 1

    hips = wish.stance - source.hips + _HIPS * gap
    pose = turned(body, member.lap.at(shares), hips, steadying=_STEADYING)
    legs = np.full((1, len(body.legs)), -_LEGS * gap)
    posing.turn(body.skeleton, pose, [leg.upper for leg in body.legs], legs[..., None] * body.up)
    stance = Stance.of(body, pose)

    stride = speed * count / fps * plane.toward(wish.direction) * (-1.0) ** source.is_reversed
    centers = _centers(body, member, stride, plane.turn(_LEGS * -gap - hips), across, stance)
    places, lift, swing = _paths(member, shares, stride)
    kept = min(_BACK_LIFT**source.is_reversed, 1.0 + (_SIDE_LIFT - 1.0) * across)
    lift -= (1.0 - kept) * lift * smoothstep(lift, 0.0, 0.25)  # a low foot needs all that it has
    balls = body.home + plane.vectors(body, centers + places, member.levels + lift)
    feet = replace(footing.feet_at(balls, stance.rotation), lift=lift * body.size, swing=swing)

    drop = footing.drop_to_reach(body, stance, feet, _STRAIGHTEST)[(swing == 0).any(axis=1)]
    drop = np.full(len(pose), min(float(drop.max(initial=0.0)), _MOST_DROP * body.size))
    forward = cross(body.up, body.hips_right(pose))
    stance, hinges = footing.raise_hips(body, pose, -drop), footing.hinges(body, pose)
    footing.plant(
        body, pose, footing.point_legs(body, pose, stance, feet, hinges), feet, forward, 0.01
    )
    if member.lane:
        lane = np.full(len(pose), plane.toward(wish.stance + wish.lane - 0.5 * math.pi))
        clearance.keep(body, pose, feet, plane.vectors(body, lane) / body.size, _GAP)
    return pose


def turned(body: Body, pose: Pose, hips: float, *, steadying: float = 0.0) -> Pose:
    """A loop with its hips and legs turned to the right, and its chest and head on the aim."""
    skeleton, nowhere = body.skeleton, np.zeros(len(pose), dtype=complex)
    pose = laps.carried(body, pose, plane.motion(body, nowhere, np.full(len(pose), -hips)))
    for chain in (body.joints(Role.SPINE), body.neck):
        if chain:
            mean = plane.mean_facing(body, pose, chain[-1])
            swing = np.angle(plane.facing(body, pose, chain[-1]) * plane.turn(-mean))
            posing.bend(skeleton, pose, chain, -(mean + steadying * swing)[:, None] * body.up)
    return pose


def _centers(
    body: Body, member: Member, stride: complex, feet: complex, across: float, stance: Stance
) -> Flat:
    """Each foot keeps its side of the travel, and stays toward its own hip."""
    middle, way = member.centers.mean(), stride / abs(stride)
    own = (member.centers - middle) * abs(member.velocity) / member.velocity
    sockets = plane.places(body, stance.hips).mean(axis=0)
    along = ((sockets - sockets.mean()) / way).real
    track = np.sign(own.imag) * np.clip(np.abs(own.imag), *_LANES)
    crossing = along + 1j * track
    return middle * feet + (own + (crossing - own) * across) * way


def _paths(member: Member, shares: Floats, stride: complex) -> tuple[Flat, Floats, Floats]:
    """Frames by legs: each ball from its center, its lift, and the share of its swing."""
    assert member.reading
    since, contacts = (shares[:, None] - member.reading.lands) % 1, member.contacts
    swing = np.maximum(since - contacts, 0.0) / (1.0 - contacts)
    tables = member.swings.progress, member.swings.aside, member.swings.lift
    progress, aside, lift = (
        np.column_stack(
            [np.interp(at, SWING, own) for at, own in zip(swing.T, table.T, strict=True)]
        )
        for table in tables
    )
    turn = plane.turn(np.angle(stride / member.velocity))
    return stride * (0.5 * contacts - since + progress) + aside * turn, lift, swing
