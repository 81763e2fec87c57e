"""Bends the legs so that the feet meet their goals."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from . import ik, posing, rotations
from .arrays import Floats, length, lerp, smoothstep, unit
from .body import Body, Limb
from .feet import Feet
from .pose import Pose
from .skeleton import NONE

_HEAD = np.zeros(3)  # of a bone, in its own space
_USUAL_SOFTNESS = 0.03
_CLEARANCE = 0.04  # leg lengths: a foot lower than this never gives way
_GIVE = 0.4  # leg lengths of drop at the hips that take a lifted foot two thirds of the way down
_MOST_DROP = 0.3  # leg lengths; past that the foot gives up instead


@dataclass(frozen=True, eq=False)
class Stance:
    """Where a pose has its legs: samples by legs, in armature space."""

    hips: Floats
    knees: Floats
    ankles: Floats  # the ball, for a leg without a foot
    balls: Floats
    rotation: Floats  # of the foot

    @staticmethod
    def of(body: Body, pose: Pose) -> "Stance":
        marks: list[tuple[int, Floats]] = []
        for leg in body.legs:
            marks += [(leg.upper, _HEAD), (leg.lower, _HEAD), body.ankle(leg), body.ball(leg)]
        places = body.skeleton.points(pose, marks).reshape(len(pose), -1, 4, 3)
        hips, knees, ankles, balls = np.moveaxis(places, 2, 0)
        tips = body.skeleton.orientations(pose, [leg.tip for leg in body.legs])
        return Stance(hips, knees, ankles, balls, tips)

    def ankle_goals(self, feet: Feet) -> Floats:
        turn = rotations.multiply(feet.rotation, rotations.inverse(self.rotation))
        return feet.ball - rotations.rotate(turn, self.balls - self.ankles)


def plant(
    body: Body, pose: Pose, stance: Stance, feet: Feet, forward: Floats, softness: float
) -> None:
    """Change `pose` in place. A foot that is already at its goal is not touched."""
    astray = length(stance.balls - feet.ball) > 1e-8 * body.size
    astray |= rotations.angle(stance.rotation, feet.rotation) > 1e-8
    ankles = stance.ankle_goals(feet)
    # A knee points where its toes do.
    hints = forward[:, None] + 0.7 * unit(stance.balls - stance.ankles)
    for index, leg in enumerate(body.legs):
        if astray[:, index].any():
            rows, joints = (
                np.flatnonzero(~astray[:, index])[:, None],
                [leg.upper, leg.lower, leg.tip],
            )
            kept = pose.rotation[rows, joints]
            hint = hints[:, index] * (1.0 if body.bends_forward(leg) else -1.0)
            goal = _Goal(ankles[:, index], feet.ball[:, index], feet.rotation[:, index])
            _plant_leg(body, pose, leg, goal, hint, softness)
            pose.rotation[rows, joints] = kept


def hold(body: Body, pose: Pose, feet: Feet, shares: Floats, travel: Floats) -> Feet:
    """Bring each foot a share of the way to its goal, in place. Returns where that is."""
    stance = Stance.of(body, pose)
    feet = replace(
        feet,
        ball=lerp(stance.balls, feet.ball, shares[..., None]),
        rotation=rotations.slerp(stance.rotation, feet.rotation, shares),
    )
    if (drop := drop_to_reach(body, stance, feet, _USUAL_SOFTNESS)).any():
        stance = raise_hips(body, pose, -drop)
    plant(body, pose, stance, feet, body.facing(pose, travel), _USUAL_SOFTNESS)
    return feet


def given_way(body: Body, feet: Feet, balls: Floats) -> Feet:
    """Let a lifted foot sink with the body, or a deep dip would fold its knee flat."""
    size, up = body.size, body.up
    gap = feet.ball - balls
    drop = np.where(length(gap) > 1e-9 * size, np.maximum(gap @ up, 0.0), 0.0)
    room = np.maximum(feet.lift - _CLEARANCE * size, 0.0)
    sink = np.minimum(room * -np.expm1(-drop / (_GIVE * size)), drop)
    return replace(feet, ball=feet.ball - sink[..., None] * up, lift=feet.lift - sink)


def dipped(body: Body, pose: Pose, feet: Feet, travel: Floats) -> Feet:
    """Bend the legs, in place, under a body that has been lowered without them."""
    feet = given_way(body, feet, body.balls(pose))
    return hold(body, pose, feet, np.ones(feet.contact.shape), travel)


def conceded(body: Body, pose: Pose, feet: Feet) -> Feet:
    """With the goal of each swinging foot where it has got to, so that no later layer pulls the
    hips down after it.
    """
    in_air = smoothstep(np.minimum(feet.swing, 1.0 - feet.swing), 0.0, 0.03)
    return replace(feet, ball=lerp(feet.ball, body.balls(pose), in_air[..., None]))


def raise_hips(body: Body, pose: Pose, rise: Floats) -> Stance:
    posing.shift_hips(body, pose, rise[:, None] * body.up)
    return Stance.of(body, pose)


def drop_to_reach(body: Body, stance: Stance, feet: Feet, softness: float) -> Floats:
    """How far the hips must come down for no planted foot to be out of easy reach."""
    wanted = stance.hips - stance.ankle_goals(feet)
    full = length(stance.knees - stance.hips) + length(stance.ankles - stance.knees)
    easy = np.maximum(length(stance.hips - stance.ankles), full * (1.0 - softness))
    drop = np.minimum(drop_within(wanted, easy, body.up), _MOST_DROP * body.size)
    drop *= 1.0 - smoothstep(feet.lift, 0.02 * body.size, 0.1 * body.size)
    return np.where(drop > 1e-7 * body.size, drop, 0.0).max(axis=1)


def drop_within(offsets: Floats, reach: Floats, up: Floats) -> Floats:
    """How far down each offset must come to be no longer than `reach`."""
    height = offsets @ up
    highest = np.sqrt(np.maximum(reach**2 - length(offsets) ** 2 + height**2, 0.0))
    return np.maximum(height - highest, 0.0)


def feet_at(balls: Floats, rotation: Floats) -> Feet:
    """Goals for feet that touch nothing."""
    nothing, nowhere = np.zeros(balls.shape[:2]), np.zeros((*balls.shape[:2], 2, 3))
    return Feet(balls, rotation, nothing, nothing, nowhere, nowhere, nothing)


class _Goal(NamedTuple):
    ankle: Floats
    ball: Floats
    rotation: Floats


def _plant_leg(
    body: Body, pose: Pose, leg: Limb, goal: _Goal, hint: Floats, softness: float
) -> None:
    skeleton, ankle, joints = body.skeleton, goal.ankle, [leg.upper, leg.lower]
    original = pose.rotation[:, joints]
    # Under uneven scale a foot changes shape as it turns, which takes a few tries to settle.
    is_even = np.ptp(pose.scale[:, skeleton.lineage(leg.tip)], axis=-1).max() < 1e-6
    for _ in range(4):
        pose.rotation[:, joints] = original
        ik.reach(skeleton, pose, leg, ankle, hint, softness)
        if leg.end == NONE:
            return
        posing.orient(skeleton, pose, leg.end, goal.rotation)
        if is_even:
            return
        foot = skeleton.points(pose, [(leg.end, _HEAD), body.ball(leg)])
        ankle = goal.ball - (foot[:, 1] - foot[:, 0])
