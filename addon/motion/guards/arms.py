"""Keeps the arms out of the body, and joined hands together.

Each sample is put right by itself, and only as far as it is worse than before the layers.
"""

from collections.abc import Sequence

import numpy as np

from ..choices import Side
from ..math import matrices, rotations
from ..math.arrays import TINY, Floats, Indices, cross, dot, length, smoothstep, unit
from ..skeleton import ik, posing
from ..skeleton.body import Body
from ..skeleton.markup import Limb
from ..skeleton.pose import Pose
from .solids import Inside, Solids
from .volume import Volume

# Leg lengths:
_SLACK = 0.009  # an arm may press this far into the convex outline of the body
_TOGETHER = 0.26, 0.36  # between the wrists: they hold one thing, and they are apart
_SIDEWAYS = 0.8  # of a push, toward the arm's own side, so that it never flips over
_LEAST_TURN, _MOST_TURN = np.radians([0.2, 14])  # in one round
_NO_TURN = 1e-4  # radians; an arm that is just clear must not count as swung by rounding


def keep_out(volume: Volume, pose: Pose, posed: Floats, before: Pose, rounds: int = 10) -> Indices:
    """Swing each arm about its shoulder, in place, and return at which samples.

    `posed` are the matrices of the pose's bones. `before` may be one sample. Fewer `rounds` limit
    the swing.
    """
    body, solids, is_swung = volume.body, volume.solids, np.zeros(len(pose), dtype=bool)
    arms = [(arm, patch) for arm, patch in zip(volume.arms, volume.forearms, strict=True) if patch]
    if not (solids and arms):
        return np.flatnonzero(is_swung)
    inward, slack = solids.inward(posed), _SLACK * body.size
    points = [patch.points(posed) for _, patch in arms]
    depths = np.array([solids.inside(inward, one).deepest(len(pose)) for one in points])
    if not len(rows := np.flatnonzero(depths.max(axis=0) > slack)):
        return rows
    earlier = volume.posed(before[rows] if len(before) > 1 else before)
    was_inward, part = solids.inward(earlier), pose[rows]
    for (arm, patch), placed in zip(arms, points, strict=True):
        allowed = solids.inside(was_inward, patch.points(earlier)).deepest(len(earlier))
        allowed = np.maximum(allowed, np.full(len(rows), slack))
        shoulders = body.skeleton.points(part, [(arm.upper, np.zeros(3))])
        where = inward[rows], placed[rows], shoulders
        turns = _way_out(body, solids, arm, where, allowed, rounds)
        turns *= (length(turns) > _NO_TURN)[:, None]
        is_swung[rows] |= turns.any(axis=1)
        posing.turn(body.skeleton, part, [arm.upper], turns[:, None])
    pose[is_swung] = part[is_swung[rows]]
    return np.flatnonzero(is_swung)


def _way_out(
    body: Body,
    solids: Solids,
    arm: Limb,
    placed: tuple[Floats, Floats, Floats],
    allowed: Floats,
    rounds: int,
) -> Floats:
    """Rotation vectors. `placed` has the matrices into the solids, the points and their pivot."""
    inward, points, pivots = placed
    bias = body.right * _SIDEWAYS * (1.0 if arm.side is Side.RIGHT else -1.0)
    total, left, levers = (
        np.tile(rotations.IDENTITY, (len(points), 1)),
        np.arange(len(points)),
        points - pivots,
    )
    for _ in range(rounds):
        turned = levers[left] @ rotations.to_matrix(total[left]).swapaxes(1, 2)
        inside = solids.inside(inward[left], turned + pivots[left])
        excess = inside.depths - allowed[left[inside.samples]]
        if not (is_deep := excess > 0).any():
            break
        inside = Inside._make(part[is_deep] for part in inside)
        # A thin slice of the trunk is soon left by its top, so the way out is taken as longer.
        pushes = solids.exits(inside, bias, 2.5 * excess[is_deep])
        pushes = (pushes[:, None] @ inward[left[inside.samples], inside.solids, :3, :3])[:, 0]
        deep, samples = np.unique(inside.samples, return_inverse=True)
        turns = _turns(len(deep), samples, turned[inside.samples, inside.points], pushes, body.size)
        left = left[deep]
        total[left] = rotations.multiply(rotations.from_vector(turns), total[left])
        left = left[length(turns) > _LEAST_TURN]
        if not len(left):
            break
    return rotations.to_vector(total)


def _turns(count: int, samples: Indices, levers: Floats, pushes: Floats, size: float) -> Floats:
    """For each sample, the mean of the turns that its points ask for. The deepest count most."""
    arms = cross(levers, unit(pushes))
    turns = arms * (length(pushes) / (dot(arms, arms) + (0.1 * size) ** 2))[:, None]
    weights, sums = (length(pushes) / size) ** 3, np.zeros((count, 4))
    np.add.at(sums, samples, np.column_stack([turns, np.ones(len(turns))]) * weights[:, None])
    found = 0.7 * sums[:, :3] / np.maximum(sums[:, 3:], TINY**3)
    return unit(found) * _MOST_TURN * np.tanh(length(found) / _MOST_TURN)[:, None]


def keep_together(
    body: Body, arms: Sequence[Limb], pose: Pose, before: Pose, travel: Floats
) -> Indices:
    """In place, and returns at which samples. The hand that has moved less goes with the other."""
    if len(arms) != 2:
        return np.empty(0, dtype=int)
    wrists = body.limb_points(before, arms)[:, :, 2]
    gaps, forward = wrists[:, 0] - wrists[:, 1], matrices.apply_to_vectors(travel, body.forward)
    gaps -= 0.5 * dot(gaps, forward)[:, None] * forward  # a rifle's grips are one behind the other
    shares = 1.0 - smoothstep(length(gaps) / body.size, *_TOGETHER)
    if not len(rows := np.flatnonzero(shares)):
        return rows
    joints, part = [*(arm.tip for arm in arms), body.chest], pose[rows]
    old, new = (body.skeleton.matrices(one, joints) for one in (before[rows], part))
    motions, wrists = new @ matrices.inverse(old), wrists[rows]
    places = matrices.apply_to_points(motions[:, :, None], wrists[:, None])  # by motion, by wrist
    moved = length(places[:, [0, 1], [0, 1]] - places[:, 2]) ** 4 + (TINY * body.size) ** 2
    lead = moved[:, 1] / moved.sum(axis=1)
    turns = matrices.rotation_of(motions[:, :2])
    turn, axes = rotations.slerp(turns[:, 0], turns[:, 1], lead), body.axes(part, travel[rows])
    for number, arm in enumerate(arms):
        goal = places[:, 0, number] + (places[:, 1, number] - places[:, 0, number]) * lead[:, None]
        goal = places[:, number, number] + (goal - places[:, number, number]) * shares[rows, None]
        wanted = rotations.slerp(turns[:, number], turn, shares[rows])
        wanted = rotations.multiply(wanted, matrices.rotation_of(old[:, number]))
        ik.reach_goal(body, part, arm, ik.LimbGoal(goal, wanted), axes, 0.0)
    is_parted = length(places[:, 0] - places[:, 1]).max(axis=1) > 1e-6 * body.size
    pose[rows[is_parted]] = part[is_parted]
    return rows[is_parted]
