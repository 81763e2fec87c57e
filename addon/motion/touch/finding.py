"""Proposes contacts: an effector that comes near something, and settles there."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .. import filters, matrices, rotations
from ..arrays import Flags, Floats, length, rate, runs
from ..skeleton import NONE
from . import spots
from .actor import Actor
from .holding import Hold
from .spots import FEET, HANDS, Spot
from .touches import Grip, Other

# Leg lengths. A contact starts within the first, and lasts while it is within the second.
_NEAR = {Other.PARTNER: (0.05, 0.11), Other.PROP: (0.05, 0.11), Other.SELF: (0.015, 0.04)}
_CLASPED = (0.17, 0.22)  # the same, for two hands in a generous search
_SETTLED = 0.5  # leg lengths a second, against what it touches
_SHORTEST, _SMOOTHING = 0.2, 0.08  # seconds
_OFF_THE_FLOOR = 0.12  # leg lengths; a foot that stands beside another is not on it
_HAND_BONUS = 0.05  # leg lengths nearer that a hand counts as, since hands seek hands


class Proposal(NamedTuple):
    grip: Grip
    first: int  # rows
    last: int


class Bounds(NamedTuple):
    """Of a prop, in its own space."""

    middle: Floats
    extent: Floats


class _Approach(NamedTuple):
    grip: Grip
    gap: Floats  # leg lengths
    offset: Floats  # in the axes of what it nears

    @property
    def nearness(self) -> Floats:
        return _HAND_BONUS * (not self.grip.surface) - self.gap


def propose(
    times: Floats, hold: Hold, partner: Actor | None, bounds: Bounds | None, *, generous: bool
) -> list[Proposal]:
    """The samples are evenly spaced.

    With `generous`, two hands count whenever they are near: in a capture of two people, hands that
    held each other are often 20 cm apart.
    """
    found: list[Proposal] = []
    for effector in (*HANDS, *FEET):
        options = [
            (float((own.nearness[first : last + 1] + _CLASPED[1]).sum()), own.grip, first, last)
            for own in _approaches(effector, hold, partner, bounds)
            for first, last in _stays(times, own, _is_raised(hold.actor, effector), generous)
        ]
        is_free = np.ones(len(times), dtype=bool)
        for _, grip, first, last in sorted(options, key=lambda o: (o[1].on is Other.SELF, -o[0])):
            for start, end in runs(is_free[first : last + 1]):
                if _lasts(times, first + start, first + end):
                    found.append(Proposal(grip, first + start, first + end))
                    is_free[first + start : first + end + 1] = False
    return sorted(found, key=lambda proposal: proposal.first)


def nearest(
    row: int, hold: Hold, partner: Actor | None, bounds: Bounds | None, taken: set[Spot]
) -> Grip:
    """The hand or foot that is nearest to the partner or the prop, or else to its own body."""
    options = [
        own
        for effector in (*HANDS, *FEET)
        if _is_raised(hold.actor, effector)[row]
        for own in _approaches(effector, hold, partner, bounds)
    ]

    def rank(own: _Approach) -> tuple[bool, bool, float]:
        return own.grip.on is not Other.SELF, own.grip.effector not in taken, own.nearness[row]

    return max(options, key=rank).grip if options else Grip(Spot.HIPS, part=Spot.HIPS)


def _approaches(
    effector: Spot, hold: Hold, partner: Actor | None, bounds: Bounds | None
) -> Iterator[_Approach]:
    actor, body = hold.actor, hold.actor.body
    if (joint := spots.joint(body, effector)) == NONE:
        return
    volume, size = actor.part(joint).volumes, actor.size
    middle, radius = volume.middles[:, 0], volume.radii[:, 0]
    for on, other in ((Other.PARTNER, partner), (Other.SELF, actor)):
        parts = {spots.joint(other.body, part): part for part in Spot} if other else {}
        skipped = {NONE, *spots.moved_with(body, joint)} if on is Other.SELF else {NONE}
        for touched, part in (entry for entry in parts.items() if entry[0] not in skipped):
            assert other
            member, is_clasp = other.part(touched), effector in HANDS and part in HANDS
            yield _Approach(
                Grip(effector, on=on, part=part, surface=not is_clasp),
                (member.volumes.gaps(middle)[:, 0] - radius) / size,
                (middle - member.volumes.middles[:, 0]) / size[:, None]
                if is_clasp
                else rotations.rotate(rotations.inverse(member.turns), middle - member.origins)
                / size[:, None],
            )
    found = hold.relation(Grip(effector, on=Other.PROP), actor, None)
    is_carrier = hold.mount and body.skeleton.index.get(hold.mount.bone) in body.skeleton.below(
        [joint]
    )
    if (
        bounds
        and not is_carrier
        and not isinstance(found, str)
        and not isinstance(found.other, Actor)
    ):
        scale = np.abs(matrices.scale_of(found.other))
        inside = matrices.apply_to_points(matrices.inverse(found.other), middle) - bounds.middle
        gap = length(np.clip(np.abs(inside) - bounds.extent, 0.0, None) * scale) - radius
        yield _Approach(Grip(effector, on=Other.PROP), gap / size, inside * scale / size[:, None])


def _stays(
    times: Floats, approach: _Approach, is_able: Flags, generous: bool
) -> Iterator[tuple[int, int]]:
    grip, step = approach.grip, np.ptp(times) / max(len(times) - 1, 1) or 1.0
    is_clasp = generous and grip.on is Other.PARTNER and not grip.surface
    near, far = _CLASPED if is_clasp else _NEAR[grip.on]
    if not (approach.gap < near).any():
        return
    speed = length(rate(filters.blur(approach.offset, float(_SMOOTHING / step)), times))
    speed *= not is_clasp
    is_settled = (approach.gap < near) & (speed < _SETTLED)
    for first, last in runs((approach.gap < far) & (speed < 3 * _SETTLED) & is_able):
        settled = np.flatnonzero(is_settled[first : last + 1])
        if len(settled) and _lasts(times, *(ends := (first + settled[[0, -1]]).tolist())):
            yield ends[0], ends[1]


def _lasts(times: Floats, first: int, last: int) -> bool:
    """One that a clip starts or ends with may go on in the next."""
    return first == 0 or last == len(times) - 1 or times[last] - times[first] >= _SHORTEST


def _is_raised(actor: Actor, effector: Spot) -> Flags:
    body, joint = actor.body, spots.joint(actor.body, effector)
    legs = [number for number, leg in enumerate(body.legs) if leg.tip == joint]
    if not legs:
        return np.ones(len(actor.pose), dtype=bool)
    heights = body.balls(actor.pose) @ body.up
    return heights[:, legs[0]] - heights.min(axis=1) > _OFF_THE_FLOOR * body.size
