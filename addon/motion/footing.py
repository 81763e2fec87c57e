"""Bends the legs so that the feet meet their goals."""

import numpy as np

from . import ik, matrices, rotations
from .arrays import Floats, length, smoothstep, unit
from .body import Body, Limb
from .feet import Feet
from .pose import Pose
from .skeleton import NONE

_MOST_DROP = 0.3  # leg lengths; past that the foot gives up instead


def plant(body: Body, pose: Pose, feet: Feet, travel: Floats, softness: float) -> None:
    """Change `pose` in place. A foot that is already at its goal is not touched."""
    orientations = body.skeleton.orientations(pose, [leg.tip for leg in body.legs])
    astray = length(body.balls(pose) - feet.ball) > 1e-8 * body.size
    astray |= rotations.angle(orientations, feet.rotation) > 1e-8
    rows = np.flatnonzero(astray.any(axis=1))
    if not len(rows):
        return
    axes = body.axes(pose[rows], travel[rows])
    forward = rotations.rotate(axes, np.array([0.0, 1.0, 0.0]))
    for index, leg in enumerate(body.legs):
        own = astray[rows, index]
        if own.any():
            part, goal = pose[rows[own]], feet[rows[own]]
            _plant_leg(
                body,
                part,
                leg,
                goal.ball[:, index],
                goal.rotation[:, index],
                forward[own],
                softness,
            )
            joints = [leg.upper, leg.lower, leg.tip]
            pose.rotation[rows[own, None], joints] = part.rotation[:, joints]


def drop_to_reach(body: Body, pose: Pose, feet: Feet, softness: float) -> Floats:
    """How far the hips must come down for no planted foot to be out of easy reach."""
    legs = [joint for leg in body.legs for joint in (leg.upper, leg.lower, leg.tip)]
    hips, knees, ankles = np.moveaxis(
        matrices.origin(body.skeleton.matrices(pose, legs)).reshape(len(pose), -1, 3, 3), 2, 0
    )
    balls = body.balls(pose)
    has_foot = np.array([leg.end != NONE for leg in body.legs])[:, None]
    ankles = np.where(has_foot, ankles, balls)
    tips = body.skeleton.orientations(pose, [leg.tip for leg in body.legs])
    turn = rotations.multiply(feet.rotation, rotations.inverse(tips))
    wanted = hips - (feet.ball - rotations.rotate(turn, balls - ankles))
    easy = np.maximum(
        length(hips - ankles), (length(knees - hips) + length(ankles - knees)) * (1.0 - softness)
    )
    height = wanted @ body.up
    highest = np.sqrt(np.maximum(easy**2 - length(wanted) ** 2 + height**2, 0.0))
    drop = np.clip(height - highest, 0.0, _MOST_DROP * body.size)
    drop *= 1.0 - smoothstep(feet.lift, 0.02 * body.size, 0.1 * body.size)
    return np.where(drop > 1e-7 * body.size, drop, 0.0).max(axis=1)


def _plant_leg(
    body: Body,
    pose: Pose,
    leg: Limb,
    ball: Floats,
    rotation: Floats,
    forward: Floats,
    softness: float,
) -> None:
    skeleton = body.skeleton
    facing = 1.0 if body.bends_forward(leg) else -1.0
    if leg.end == NONE:
        ik.reach(skeleton, pose, leg, ball, forward * facing, softness)
        return
    turn = rotations.multiply(
        rotation, rotations.inverse(skeleton.orientations(pose, [leg.end])[:, 0])
    )
    foot = _foot_vector(body, pose, leg)
    hint = (forward + 0.7 * unit(foot)) * facing  # a knee points where its toes do
    foot = rotations.rotate(turn, foot)
    joints = [leg.upper, leg.lower]
    original = pose.rotation[:, joints]
    # Under uneven scale a foot changes shape as it turns, which takes a few tries to settle.
    for _ in range(4):
        pose.rotation[:, joints] = original
        ik.reach(skeleton, pose, leg, ball - foot, hint, softness)
        shin = skeleton.orientations(pose, [skeleton.parents[leg.end]])[:, 0]
        pose.rotation[:, leg.end] = rotations.multiply(rotations.inverse(shin), rotation)
        assumed, foot = foot, _foot_vector(body, pose, leg)
        if length(foot - assumed).max() < 1e-6 * body.size:
            break


def _foot_vector(body: Body, pose: Pose, leg: Limb) -> Floats:
    """From the ankle to the ball of the foot."""
    joint, point = body.ball(leg)
    posed = body.skeleton.matrices(pose, [leg.end, joint])
    return matrices.apply_to_points(posed[:, 1], point) - matrices.origin(posed[:, 0])
