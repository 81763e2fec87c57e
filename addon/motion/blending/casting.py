"""Chooses among a character's clips by what they do. A name only settles a near tie."""

import math
import re
from collections.abc import Sequence

import numpy as np

from .. import matrices
from ..arrays import unit
from ..body import Body
from . import plane
from .members import Member
from .trees import Diagonal

RUNNING = 2.9  # a second; a slower gait is a walk, however little its feet touch

_ORDINARY = re.compile("walk|jog|run|straf", re.IGNORECASE)
_NEAR = math.radians(25)
_ODD = 0.8  # a crouch or a crawl is past this
_SAME_PACE = 1.3  # speeds within this ratio are one pace


def miss(member: Member, direction: float) -> float:
    """Radians between the way that it heads and another."""
    return abs(plane.wrapped(plane.direction_of(member.velocity) - direction))


def crosses_wrongly(member: Member, diagonal: Diagonal) -> bool:
    return bool(diagonal.lane) and member.keeps_left is diagonal.is_back


def is_run(member: Member) -> bool:
    return member.contacts.mean() < 0.4 and abs(member.velocity) > RUNNING


def is_gait(member: Member) -> bool:
    """Whether the legs take turns at like steps, as they do not in a lunge or a swim."""
    if member.reading is None:
        return False
    swings, contacts = member.swings, member.contacts
    is_alike = np.ptp(swings.progress, axis=1).mean() < 0.2 and np.ptp(np.log(contacts)) < 0.8
    turns = np.ptp(member.reading.middles % 1)
    return bool(is_alike and (len(contacts) != 2 or abs(turns - 0.5) < 0.15))


def sources(body: Body, members: Sequence[Member], *, running: bool) -> list[Member]:
    """The plainest walk or run forward, and those that go with it back and to the sides."""

    def family(forward: Member) -> list[Member]:
        speed = abs(forward.velocity)
        near = [member for member in like if _apart(member, speed) < 2 * math.log(_SAME_PACE)]
        found = (heading(body, near, turn * math.pi, speed, 1.6 * _NEAR) for turn in (1, 0.5, -0.5))
        return [forward, *filter(None, found)]

    def cost(own: list[Member]) -> float:
        fits = sum(_apart(member, abs(own[0].velocity)) - 0.5 for member in own)
        return fits + _oddness(body, own[0]) + miss(own[0], 0.0)

    like = [member for member in members if is_run(member) == running]
    families = [family(member) for member in like if miss(member, 0.0) < _NEAR]
    best = min(families, key=cost, default=[])
    return best if best and _oddness(body, best[0]) < _ODD else []


def heading(
    body: Body, members: Sequence[Member], direction: float, speed: float = 0.0, near: float = _NEAR
) -> Member | None:
    """The one that best goes that way, at about that speed if one is given."""

    def cost(member: Member) -> float:
        pace = _apart(member, speed) if speed else 0.0
        return miss(member, direction) + pace + _oddness(body, member)

    return min((one for one in members if miss(one, direction) < near), key=cost, default=None)


def sets(
    body: Body, members: Sequence[Member], stance: float, count: int
) -> list[dict[Diagonal, Member]]:
    """The fullest sets, slowest first. A sidestep that crosses wrongly is better than none."""
    left, found = list(members), list[dict[Diagonal, Member]]()
    while len(found) < count:
        options = [_set(body, left, stance, abs(member.velocity)) for member in left]
        best = max(options, key=lambda own: (len(own), -_misfit(body, own, stance)), default={})
        if not best:
            break
        found.append(best)
        left = [member for member in left if member not in best.values()]
    return sorted(found, key=lambda own: np.mean([abs(m.velocity) for m in own.values()]))


def fitting(found: Sequence[dict[Diagonal, Member]]) -> float:
    """How many slots of some sets are filled. A wrong crossing foot counts for half."""
    return sum(1.0 - 0.5 * crosses_wrongly(m, role) for own in found for role, m in own.items())


def idle(body: Body, members: Sequence[Member]) -> Member | None:
    """Standing still is what a cheer or a block does too, so this one does go by its name."""
    named = [member for member in members if "idle" in member.lap.name.lower()]
    best = min(named, key=lambda member: _oddness(body, member), default=None)
    return best if best and _oddness(body, best) < _ODD else None


def _set(
    body: Body, members: Sequence[Member], stance: float, speed: float
) -> dict[Diagonal, Member]:
    like = [member for member in members if _apart(member, speed) < 2 * math.log(_SAME_PACE)]
    found: dict[Diagonal, Member] = {}
    for is_strict in (True, False):
        for diagonal in (own for own in Diagonal if own not in found):
            free = [m for m in like if m not in found.values()]
            free = [m for m in free if not (is_strict and crosses_wrongly(m, diagonal))]
            if member := heading(body, free, diagonal.direction(stance), speed):
                found[diagonal] = member
    return found


def _misfit(body: Body, found: dict[Diagonal, Member], stance: float) -> float:
    speeds = np.log([abs(member.velocity) for member in found.values()])
    return float(np.ptp(speeds) if found else 0.0) + sum(
        miss(member, own.direction(stance)) + crosses_wrongly(member, own) + _oddness(body, member)
        for own, member in found.items()
    )


def _apart(member: Member, speed: float) -> float:
    return abs(math.log(max(abs(member.velocity), 1e-9) / speed))


def _oddness(body: Body, member: Member) -> float:
    """How far it is from standing tall, and from a short, plain name."""
    skeleton, joints = body.upright.skeleton, [body.hips, (body.neck or [body.chest])[-1]]
    posed = matrices.origin(skeleton.matrices(member.lap.pose[::4], joints)).mean(axis=0)
    rest, name = skeleton.heads[joints], member.lap.name
    lean = 1.0 - float(unit(posed[1] - posed[0]) @ unit(rest[1] - rest[0]))
    balls = body.balls(member.lap.pose[::4]) @ body.up, body.upright.balls(skeleton.rest) @ body.up
    crouch = (
        abs(float((posed[0] - rest[0]) @ body.up - balls[0].min() + balls[1].min())) / body.size
    )
    return 2.0 * lean + crouch + 0.3 * (not _ORDINARY.search(name)) + 0.01 * len(name)
