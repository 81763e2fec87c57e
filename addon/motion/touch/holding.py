"""Solves the contacts of one character, or of two that hold each other.

In each round both go by where the other stood after the round before, so neither comes first.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .. import matrices, rotations
from ..arrays import TINY, Floats, dot, length, smoothstep
from ..forces import Mount
from ..pose import Pose
from ..skeleton import NONE
from . import spots
from .actor import Actor
from .reaching import Move, Reacher
from .relation import Relation
from .touches import Axis, Grip, Only, Other, Touches

_HIP_ROUNDS, _ROUNDS = 2, 4
_SLACK = 2e-5  # leg lengths, and radians; within this a record is met, for all its rounding
_AXES = {Axis.RIGHT: 0, Axis.FORWARD: 1, Axis.UP: 2}


@dataclass(frozen=True, eq=False)
class Hold:
    """One character's side of it."""

    actor: Actor
    travel: Floats
    touches: Touches
    help: float = 1.0
    prop: Floats | None = None  # its matrices in the world
    mount: Mount | None = None  # if the prop hangs from one of the character's joints

    @cached_property
    def facing(self) -> Floats:
        own = self.actor.body.axes(self.actor.pose, self.travel)
        return rotations.multiply(matrices.rotation_of(self.actor.placement), own)

    def relation(self, grip: Grip, actor: Actor, partner: Actor | None) -> Relation | str:
        """Text says why there is none."""
        body, other = actor.body, partner if grip.on is Other.PARTNER else actor
        if (effector := spots.joint(body, grip.effector, grip.bone)) == NONE:
            return f"The character has no {_named(grip.effector, grip.bone)}."
        if grip.on is Other.PROP:
            if self.mount and self.mount.bone in body.skeleton.index:
                carrier = actor.posed([body.skeleton.index[self.mount.bone]])[:, 0]
                return Relation(actor, effector, carrier @ self.mount.offset, NONE, self.facing)
            if self.prop is None:
                return "Choose a prop."
            return Relation(actor, effector, self.prop, NONE, self.facing)
        if other is None:
            return "Choose a partner."
        if (touched := spots.joint(other.body, grip.part, grip.other_bone)) == NONE:
            whose = "character" if other is actor else "partner"
            return f"The {whose} has no {_named(grip.part, grip.other_bone)}."
        return Relation(actor, effector, other, touched, self.facing)


@dataclass(frozen=True, eq=False)
class Outcome:
    pose: Pose
    errors: dict[Grip, Floats]  # in leg lengths; 0 where it does not hold fully
    moved: dict[int, Floats]  # each effector's weight
    faults: list[str]


@dataclass(eq=False)
class _Pull:
    grip: Grip
    effector: int
    touched: int
    record: Floats
    weight: Floats
    first: tuple[Floats, Floats] | None = None  # the error and the twist before any round


@dataclass(eq=False)
class _Side:
    hold: Hold
    actor: Actor
    reacher: Reacher
    pulls: list[_Pull] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    goals: dict[int, Floats] = field(default_factory=dict)  # of the last round, by effector

    def willingness(self, pull: _Pull) -> Floats:
        """A limb that has fallen short leaves the rest to the one that holds it."""
        if pull.effector not in self.goals:
            return pull.weight
        short = length(self.goals[pull.effector] - self.actor.part(pull.effector).origins)
        return pull.weight * (1.0 - 0.99 * smoothstep(short / self.actor.size, 0.001, 0.005))


def solve(holds: Sequence[Hold]) -> list[Outcome]:
    """For a character and its partner, if it has one."""
    sides = [
        _Side(hold, hold.actor, Reacher(hold.actor.physique, hold.actor.pose.copy(), hold.help))
        for hold in holds
    ]
    pairs = list(zip(sides, sides[::-1] if len(sides) > 1 else [None], strict=True))
    for side, other in pairs:
        side.pulls = list(_pulls(side, other))
    for of_hips, rounds in ((True, _HIP_ROUNDS), (False, _ROUNDS)):
        for _ in range(rounds):
            moves = [_moves(side, other, of_hips=of_hips) for side, other in pairs]
            moved = [_take(side, own) for side, own in zip(sides, moves, strict=True)]
            if not any(moved):
                break
    return [_outcome(side, other) for side, other in pairs]


def _pulls(side: _Side, other: _Side | None) -> Iterator[_Pull]:
    actor, partner = side.actor, other and other.actor
    for grip, track in sorted(side.hold.touches.tracks.items(), key=lambda entry: repr(entry[0])):
        weight = np.where(track[:, -1] > 1e-9, track[:, -1], 0.0)
        if not weight.any():
            continue
        found = side.hold.relation(grip, actor, partner)
        if isinstance(found, str):
            side.faults.append(found)
            continue
        record = track[:, :-1] / np.maximum(weight, 1e-9)[:, None]
        if partner and grip.only is not Only.ALWAYS:
            taller = actor.physique.height * actor.scale - partner.physique.height * partner.scale
            lead = taller if grip.only is Only.TALLER else -taller
            weight = np.where(lead > grip.difference, weight, 0.0)
        if not grip.is_recorded:
            record = found.record()
            side.faults.append(f"{grip.label} is not recorded, so it does nothing; click Record.")
        yield _Pull(grip, found.effector, found.touched, record, weight)


def _measured(side: _Side, other: _Side | None, pull: _Pull) -> tuple[Floats, Floats]:
    grip, found = pull.grip, side.hold.relation(pull.grip, side.actor, other and other.actor)
    assert isinstance(found, Relation)
    error = found.error(grip, pull.record)
    if grip.axis is Axis.ALL:
        return error, found.twist(pull.record) if grip.turns else 0.0 * error
    return _along(side, grip.axis, error), 0.0 * error


def _along(side: _Side, axis: Axis, vectors: Floats) -> Floats:
    way = rotations.rotate(side.hold.facing, np.eye(3)[_AXES[axis]])
    return way * dot(vectors, way)[:, None]


def _groups(pulls: Sequence[_Pull]) -> Iterator[tuple[int, Axis, list[_Pull], Floats]]:
    """Those that share an effector and an axis, with the sum of their weights."""
    for effector in sorted({pull.effector for pull in pulls}):
        for axis in Axis:
            if alike := [p for p in pulls if p.effector == effector and p.grip.axis is axis]:
                yield effector, axis, alike, np.sum([pull.weight for pull in alike], axis=0)


def _moves(side: _Side, other: _Side | None, *, of_hips: bool) -> dict[int, Move]:
    """In the world."""
    pulls = [pull for pull in side.pulls if (pull.effector == side.actor.body.hips) == of_hips]
    side.actor.look_at([pull.effector for pull in side.pulls] + _touched(other))
    moves: dict[int, Move] = {}
    for effector, axis, alike, total in _groups(pulls):
        steps, weight = np.zeros((2, len(total), 3)), np.minimum(total, 1.0)
        for pull in alike:
            now, (share, closing) = _measured(side, other, pull), _shares(side, other, pull, weight)
            wanted = np.array(now)
            if pull.first is not None:
                wanted -= np.array(pull.first) * (1.0 - closing)[:, None]
            pull.first = pull.first or now
            steps += wanted * (share * closing * pull.weight / np.maximum(total, TINY))[:, None]
        if before := moves.get(effector):
            kept = before.shift - _along(side, axis, before.shift) * weight[:, None]
            moves[effector] = Move(kept + steps[0], before.turn, np.maximum(before.weight, weight))
        else:
            moves[effector] = Move(steps[0], steps[1], weight)
    return moves


def _touched(other: _Side | None) -> list[int]:
    return [p.touched for p in other.pulls if p.grip.on is Other.PARTNER] if other else []


def _shares(side: _Side, other: _Side | None, pull: _Pull, weight: Floats) -> tuple[Floats, Floats]:
    """Its share of the way, and how much of the gap is to close. Two hands meet between."""
    if other is None or pull.grip.on is not Other.PARTNER:
        return np.sign(weight), weight
    carried = spots.moved_with(side.actor.body, pull.effector)
    answers = [
        answer
        for answer in other.pulls
        if answer.grip.on is Other.PARTNER
        and answer.grip.axis is pull.grip.axis
        and answer.touched in carried
        and pull.touched in spots.moved_with(other.actor.body, answer.effector)
    ]
    own = side.willingness(pull) * weight / np.maximum(pull.weight, TINY)
    theirs = np.minimum(sum((other.willingness(answer) for answer in answers), 0.0 * own), 1.0)
    closing = np.maximum(weight, np.minimum(sum((a.weight for a in answers), 0.0 * own), 1.0))
    return own / np.maximum(own + theirs, TINY), closing


def _take(side: _Side, moves: dict[int, Move]) -> bool:
    """Returns whether anything moved. A sample that is within the slack stays just as it is."""
    actor, pose = side.actor, side.reacher.pose
    size = np.maximum(actor.size, TINY)
    wants = [np.maximum(length(m.shift) / size, length(m.turn)) for m in moves.values()]
    is_moved = np.max([0.0 * size, *wants], axis=0) > _SLACK
    side.goals = {joint: actor.part(joint).origins + move.shift for joint, move in moves.items()}
    if not is_moved.any():
        return False
    inward, back = matrices.inverse(actor.placement), matrices.rotation_of(actor.placement)
    gate, back = is_moved[:, None], rotations.inverse(back)
    side.reacher.move(
        {
            joint: Move(
                matrices.apply_to_vectors(inward, move.shift) * gate,
                rotations.rotate(back, move.turn) * gate,
                move.weight * is_moved,
            )
            for joint, move in moves.items()
        }
    )
    pose[~is_moved] = actor.pose[~is_moved]
    side.actor, side.reacher.pose = Actor(actor.physique, pose, actor.placement), pose.copy()
    return True


def _outcome(side: _Side, other: _Side | None) -> Outcome:
    errors, moved = dict[Grip, Floats](), dict[int, Floats]()
    side.actor.look_at([pull.effector for pull in side.pulls] + _touched(other))
    for effector, _, alike, total in _groups(side.pulls):
        moved[effector] = np.maximum(moved.get(effector, 0.0), np.minimum(total, 1.0))
        for pull in alike:
            is_alone = (pull.weight > 0.999) & (total - pull.weight < 1e-3)
            error = length(_measured(side, other, pull)[0]) / np.maximum(side.actor.size, TINY)
            errors[pull.grip] = error * is_alone
    return Outcome(side.actor.pose, errors, moved, side.faults)


def _named(spot: spots.Spot, bone: str) -> str:
    return f"bone '{bone}'" if spot is spots.Spot.BONE else spot.value.lower()
