"""Bends the legs so that the feet meet their goals."""

from dataclasses import dataclass, replace

import numpy as np

from . import ik, posing, rotations
from .arrays import (
    TINY,
    Flags,
    Floats,
    columns,
    cross,
    dot,
    flatten,
    length,
    lerp,
    smoothstep,
    unit,
)
from .body import Body
from .feet import Feet
from .pose import Pose
from .skeleton import NONE

_HEAD = np.zeros(3)  # of a bone, in its own space
_USUAL_SOFTNESS = 0.03
_CLEARANCE = 0.04  # leg lengths: a foot lower than this never gives way
_GIVE = 0.4  # leg lengths of drop at the hips that take a lifted foot two thirds of the way down
_MOST_TIPTOE = 0.7  # radians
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
        hips, knees, ankles, balls = places.transpose(2, 0, 1, 3)
        tips = body.skeleton.orientations(pose, [leg.tip for leg in body.legs])
        return Stance(hips, knees, ankles, balls, tips)

    def astray(self, feet: Feet, size: float) -> Flags:
        is_turned = rotations.angle(self.rotation, feet.rotation) > 1e-8
        return is_turned | (length(self.balls - feet.ball) > 1e-8 * size)

    def ankle_goals(self, feet: Feet) -> Floats:
        turn = rotations.multiply(feet.rotation, rotations.inverse(self.rotation))
        return feet.ball - rotations.rotate(turn, self.balls - self.ankles)


def plant(
    body: Body, pose: Pose, stance: Stance, feet: Feet, forward: Floats, softness: float
) -> None:
    """Change `pose` in place. A foot that is already at its goal is not touched."""
    astray = stance.astray(feet, body.size)
    if not astray.any():
        return
    # A knee points where its toes do.
    hints = forward[:, None] + 0.7 * unit(stance.balls - stance.ankles)
    hints *= body.knee_sides[:, None]
    joints = np.array([(leg.upper, leg.lower, leg.tip) for leg in body.legs])
    kept = pose.rotation[:, joints]
    _bend_legs(body, pose, stance.ankle_goals(feet), feet, hints, softness)
    if not astray.all():
        pose.rotation[:, joints] = np.where(astray[..., None, None], pose.rotation[:, joints], kept)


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
    drop = np.minimum(
        drop_within(wanted, _easy_reach(stance, softness), body.up), _MOST_DROP * body.size
    )
    drop *= 1.0 - smoothstep(feet.lift, 0.02 * body.size, 0.1 * body.size)
    return np.where(drop > 1e-7 * body.size, drop, 0.0).max(axis=1)


def hinges(body: Body, pose: Pose) -> Floats:
    """Samples by legs: the axis of each knee, which at rest is the character's right."""
    skeleton, shins = body.upright.skeleton, [leg.lower for leg in body.legs]
    own = rotations.rotate(rotations.inverse(skeleton.rest_orientations[shins]), body.right)
    return rotations.rotate(skeleton.orientations(pose, shins), own)


def point_legs(body: Body, pose: Pose, stance: Stance, feet: Feet, wanted: Floats) -> Stance:
    """Swing each leg at its goal, in place, and twist it so that its knee has that hinge.

    The shortest swing alone would twist a leg that is far from its goal.
    """
    line = unit(stance.ankle_goals(feet) - stance.hips)
    swing = rotations.between(stance.ankles - stance.hips, line)
    now, wanted = flatten(rotations.rotate(swing, hinges(body, pose)), line), flatten(wanted, line)
    twist = line * np.arctan2(dot(cross(now, wanted), line), dot(now, wanted))[..., None]
    turn = rotations.multiply(rotations.from_vector(twist), swing)
    posing.turn(body.skeleton, pose, [leg.upper for leg in body.legs], rotations.to_vector(turn))
    knees, ankles, balls = (
        stance.hips + rotations.rotate(turn, points - stance.hips)
        for points in (stance.knees, stance.ankles, stance.balls)
    )
    return Stance(stance.hips, knees, ankles, balls, rotations.multiply(turn, stance.rotation))


def on_tiptoe(stance: Stance, feet: Feet, up: Floats, softness: float) -> tuple[Feet, Floats]:
    """With each heel raised as far as helps its leg to reach; and those turns, as vectors."""
    ankles = stance.ankle_goals(feet)
    foot, leg = ankles - feet.ball, stance.hips - ankles
    hinge = unit(cross(foot, up))
    gain = dot(cross(hinge, foot), unit(leg))  # for each radian
    excess = np.maximum(length(leg) - _easy_reach(stance, softness), 0.0)
    room = np.minimum(np.arctan2(length(cross(foot, up)), foot @ up) - 0.3, _MOST_TIPTOE)
    room = np.maximum(room * smoothstep(gain, 0.0, 0.5 * length(foot)), TINY)
    turns = hinge * (room * np.tanh(excess / np.maximum(gain * room, TINY)))[..., None]
    return replace(
        feet, rotation=rotations.multiply(rotations.from_vector(turns), feet.rotation)
    ), turns


def drop_within(offsets: Floats, reach: Floats, up: Floats) -> Floats:
    """How far down each offset must come to be no longer than `reach`."""
    height = offsets @ up
    highest = np.sqrt(np.maximum(reach**2 - length(offsets) ** 2 + height**2, 0.0))
    return np.maximum(height - highest, 0.0)


def feet_at(balls: Floats, rotation: Floats) -> Feet:
    """Goals for feet that touch nothing."""
    nothing, nowhere = np.zeros(balls.shape[:2]), np.zeros((*balls.shape[:2], 2, 3))
    return Feet(balls, rotation, nothing, nothing, nowhere, nowhere, nothing)


def _easy_reach(stance: Stance, softness: float) -> Floats:
    full = length(stance.knees - stance.hips) + length(stance.ankles - stance.knees)
    return np.maximum(length(stance.hips - stance.ankles), full * (1.0 - softness))


def _bend_legs(
    body: Body, pose: Pose, ankles: Floats, feet: Feet, hints: Floats, softness: float
) -> None:
    skeleton, legs = body.skeleton, body.legs
    joints = [joint for leg in legs for joint in (leg.upper, leg.lower)]
    footed = [number for number, leg in enumerate(legs) if leg.end != NONE]
    original, ends = pose.rotation[:, joints], [legs[number].end for number in footed]
    # Under uneven scale a foot changes shape as it turns, which takes a few tries to settle.
    scales = columns(pose.scale, skeleton.above([leg.tip for leg in legs]))
    is_even = np.abs(scales - scales[..., :1]).max() < 1e-6
    for _ in range(4):
        pose.rotation[:, joints] = original
        ik.reach(skeleton, pose, legs, ankles, hints, softness)
        shins = skeleton.orientations(pose, [skeleton.parents[end] for end in ends])
        pose.rotation[:, ends] = rotations.multiply(
            rotations.inverse(shins), feet.rotation[:, footed]
        )
        if is_even:
            return
        stance = Stance.of(body, pose)
        ankles = feet.ball - (stance.balls - stance.ankles)
