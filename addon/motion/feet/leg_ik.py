"""Bends the legs so that the feet meet their goals."""

from dataclasses import dataclass, replace

import numpy as np

from ..math import rotations
from ..math.arrays import (
    TINY,
    Flags,
    Floats,
    angle_about,
    columns,
    cross,
    dot,
    flatten,
    length,
    lerp,
    smoothstep,
    unit,
)
from ..skeleton import ik, posing
from ..skeleton.body import Body
from ..skeleton.markup import Limb
from ..skeleton.pose import Pose
from ..skeleton.skeleton import NONE
from .goals import Feet

_HEAD = np.zeros(3)  # of a bone, in its own space
_USUAL_SOFTNESS = 0.03
_CLEARANCE = 0.04  # leg lengths: a foot lower than this never gives way
_GIVE = 0.4  # leg lengths of drop at the hips that take a lifted foot two thirds of the way down
_LEAST_FOLD = 0.05  # of the shorter bone, which a folded leg keeps between its ends
_FULL_FLEXION, _MOST_ASIDE = np.radians([140, 80])  # of a knee, and of a thigh from the leg's line
_UNEVEN = 1e-3  # between two axes of a scale, from which the tries count in full
_MOST_TIPTOE = 0.7  # radians
_MOST_DROP = 0.3  # leg lengths; past that the foot gives up instead


@dataclass(frozen=True, eq=False)
class LegPoints:
    """Where a pose has its legs: samples by legs, in armature space."""

    hips: Floats
    knees: Floats
    ankles: Floats  # the ball, for a leg without a foot
    balls: Floats
    rotation: Floats  # of the foot
    lengths: Floats  # from hip to ankle, at full stretch

    @staticmethod
    def of(body: Body, pose: Pose) -> "LegPoints":
        marks: list[tuple[int, Floats]] = []
        for leg in body.legs:
            marks += [(leg.upper, _HEAD), (leg.lower, _HEAD), body.ankle(leg), body.ball(leg)]
        places = body.skeleton.points(pose, marks).reshape(len(pose), -1, 4, 3)
        hips, knees, ankles, balls = places.transpose(2, 0, 1, 3)
        tips = body.skeleton.orientations(pose, [leg.tip for leg in body.legs])
        lengths = length(knees - hips) + length(ankles - knees) + body.slack
        return LegPoints(hips, knees, ankles, balls, tips, lengths)

    @property
    def folded(self) -> Floats:
        """From hip to ankle, with the leg folded as far as it easily goes."""
        thigh, shin = length(self.knees - self.hips), length(self.ankles - self.knees)
        flexed = np.sqrt(thigh**2 + shin**2 + 2.0 * thigh * shin * np.cos(_FULL_FLEXION))
        # A short thigh points away from the ankle well before the knee is flexed that far.
        across = np.maximum(shin**2 - (thigh * np.sin(_MOST_ASIDE)) ** 2, 0.0)
        return np.maximum(flexed, thigh * np.cos(_MOST_ASIDE) + np.sqrt(across))

    def room_above(self, ankles: Floats, up: Floats) -> Floats:
        """How far each could rise before its leg is folded, or how far it is past that.

        Any nearer to the hip, and the leg whips round. The bound is a paraboloid that caps that
        sphere, so that it has no edge to jump at.
        """
        offsets, radius = self.hips - ankles, self.folded
        return offsets @ up - radius + length(flatten(offsets, up)) ** 2 / np.maximum(radius, TINY)

    def astray(self, feet: Feet, size: float) -> Flags:
        is_turned = rotations.angle(self.rotation, feet.rotation) > 1e-8
        return is_turned | (length(self.balls - feet.ball) > 1e-8 * size)

    def ankle_goals(self, feet: Feet) -> Floats:
        turn = rotations.multiply(feet.rotation, rotations.inverse(self.rotation))
        return feet.ball - rotations.rotate(turn, self.balls - self.ankles)


def plant(
    body: Body, pose: Pose, stance: LegPoints, feet: Feet, forward: Floats, softness: float
) -> None:
    """Change `pose` in place. A foot that is already at its goal is not touched."""
    astray = stance.astray(feet, body.size)
    if not astray.any():
        return
    # A knee points where its toes do.
    hints = forward[:, None] + 0.7 * unit(stance.balls - stance.ankles)
    hints *= body.knee_sides[:, None]
    hints[:, body.is_splayed] = body.up
    joints = np.array(
        [(leg.upper, leg.lower, max(leg.hock, leg.lower), leg.tip) for leg in body.legs]
    )
    kept = pose.rotation[:, joints]
    goals = stance.ankle_goals(feet)
    _bend_legs(body, pose, goals, feet, hints, softness)
    if body.is_blunt.any():
        # The rise eases in, since a foot that is at its goal is not touched.
        rise = _edge_depths(body, pose, feet) * smoothstep(
            length(stance.balls - feet.ball), 0.0, 0.01 * body.size
        )
        _bend_legs(body, pose, goals + rise[..., None] * body.up, feet, hints, softness)
    if not astray.all():
        pose.rotation[:, joints] = np.where(astray[..., None, None], pose.rotation[:, joints], kept)


def hold(body: Body, pose: Pose, feet: Feet, shares: Floats, travel: Floats) -> Feet:
    """Bring each foot a share of the way to its goal, in place. Returns where that is."""
    stance = LegPoints.of(body, pose)
    feet = replace(
        feet,
        ball=lerp(stance.balls, feet.ball, shares[..., None]),
        rotation=rotations.slerp(stance.rotation, feet.rotation, shares),
    )
    if (drop := drop_to_reach(body, stance, feet, _USUAL_SOFTNESS)).any():
        stance = raise_hips(body, pose, -drop)
    plant(body, pose, stance, feet, body.facing(pose, travel), _USUAL_SOFTNESS)
    return feet


def lower_lifted_goals(body: Body, feet: Feet, balls: Floats) -> Feet:
    """Let a lifted foot sink with the body, or a deep dip would fold its knee flat."""
    size, up = body.size, body.up
    gap = feet.ball - balls
    drop = np.where(length(gap) > 1e-9 * size, np.maximum(gap @ up, 0.0), 0.0)
    room = np.maximum(feet.lift - _CLEARANCE * size, 0.0)
    sink = np.minimum(room * -np.expm1(-drop / (_GIVE * size)), drop)
    return replace(feet, ball=feet.ball - sink[..., None] * up, lift=feet.lift - sink)


def dipped(body: Body, pose: Pose, feet: Feet, travel: Floats) -> Feet:
    """Bend the legs, in place, under a body that has been lowered without them."""
    feet = lower_lifted_goals(body, feet, body.balls(pose))
    return hold(body, pose, feet, np.ones(feet.contact.shape), travel)


def release_swing_goals(body: Body, pose: Pose, feet: Feet) -> Feet:
    """With each swinging foot's goal set to where it is, so no later layer lowers the hips."""
    in_air = smoothstep(np.minimum(feet.swing, 1.0 - feet.swing), 0.0, 0.03)
    moved = (body.balls(pose) - feet.ball) * in_air[..., None]
    return replace(feet, ball=feet.ball + moved, lift=feet.lift + moved @ body.up)


def raise_hips(body: Body, pose: Pose, rise: Floats) -> LegPoints:
    posing.shift_hips(body, pose, rise[:, None] * body.up)
    return LegPoints.of(body, pose)


def drop_to_reach(body: Body, stance: LegPoints, feet: Feet, softness: float) -> Floats:
    """How far the hips must come down for no planted foot to be out of easy reach.

    It is negative where they must rise: for a leg that cannot fold any further, or one that
    reaches up from them, as a spider's does.
    """
    wanted = stance.hips - stance.ankle_goals(feet)
    most = min(_MOST_DROP * body.size, max(body.belly, 0.1 * body.size))
    reach = _easy_reach(stance, softness)
    drop = np.minimum(drop_within(wanted, reach, body.up), most)
    bones = length(stance.knees - stance.hips), length(stance.ankles - stance.knees)
    folded = np.abs(bones[0] - bones[1]) + _LEAST_FOLD * np.minimum(*bones)
    folded = np.minimum(folded, length(stance.hips - stance.ankles))
    level = length(flatten(wanted, body.up))
    rise = np.sqrt(np.maximum(folded**2 - level**2, 0.0)) - np.abs(wanted @ body.up)
    rise = np.maximum(
        rise, np.minimum(drop_within(wanted, reach, -body.up), _MOST_DROP * body.size)
    )
    moves = np.array([drop, rise]) * (
        1.0 - smoothstep(feet.lift, 0.02 * body.size, 0.1 * body.size)
    )
    drop, rise = np.where(moves > 1e-7 * body.size, moves, 0.0).max(axis=2)
    return drop - rise


def hinges(body: Body, pose: Pose) -> Floats:
    """Samples by legs: the axis of each knee."""
    skeleton, shins = body.skeleton, [leg.lower for leg in body.legs]
    local = rotations.rotate(rotations.inverse(skeleton.rest_orientations[shins]), body.knee_axes)
    return rotations.rotate(skeleton.orientations(pose, shins), local)


def point_legs(body: Body, pose: Pose, stance: LegPoints, feet: Feet, wanted: Floats) -> LegPoints:
    """Swing each leg at its goal, in place, and twist it so that its knee has that hinge.

    The shortest swing alone would twist a leg that is far from its goal.
    """
    line = unit(stance.ankle_goals(feet) - stance.hips)
    swing = rotations.between(stance.ankles - stance.hips, line)
    now, wanted = flatten(rotations.rotate(swing, hinges(body, pose)), line), flatten(wanted, line)
    twist = line * angle_about(now, wanted, line)[..., None]
    turn = rotations.multiply(rotations.from_vector(twist), swing)
    posing.turn(body.skeleton, pose, [leg.upper for leg in body.legs], rotations.to_vector(turn))
    knees, ankles, balls = (
        stance.hips + rotations.rotate(turn, points - stance.hips)
        for points in (stance.knees, stance.ankles, stance.balls)
    )
    return LegPoints(
        stance.hips, knees, ankles, balls, rotations.multiply(turn, stance.rotation), stance.lengths
    )


def on_tiptoe(stance: LegPoints, feet: Feet, up: Floats, softness: float) -> tuple[Feet, Floats]:
    """The feet with heels raised as far as helps the legs reach, and those turns as vectors."""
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


def bend_toes(body: Body, pose: Pose, turns: Floats) -> None:
    """By armature-space rotation vectors, samples by legs. Some legs may have no toes."""
    toed = [number for number, leg in enumerate(body.legs) if leg.joints[-1] != leg.tip]
    posing.turn(body.skeleton, pose, [body.legs[n].joints[-1] for n in toed], turns[:, toed])


def drop_within(offsets: Floats, reach: Floats, up: Floats) -> Floats:
    """How far down each offset must come to be no longer than `reach`."""
    height = offsets @ up
    highest = np.sqrt(np.maximum(reach**2 - length(offsets) ** 2 + height**2, 0.0))
    return np.maximum(height - highest, 0.0)


def feet_at(balls: Floats, rotation: Floats) -> Feet:
    """Goals for feet that touch nothing."""
    nothing, nowhere = np.zeros(balls.shape[:2]), np.zeros((*balls.shape[:2], 2, 3))
    return Feet(balls, rotation, nothing, nothing, nowhere, nowhere, nothing)


def _easy_reach(stance: LegPoints, softness: float) -> Floats:
    return np.maximum(length(stance.hips - stance.ankles), stance.lengths * (1.0 - softness))


def _edge_depths(body: Body, pose: Pose, feet: Feet) -> Floats:
    """Samples by legs: how far a blunt leg with no foot digs in its edge as it leans."""
    skeleton, floors = body.skeleton, feet.ball @ body.up - feet.lift - body.soles
    undersides = body.undersides(skeleton.from_bones(skeleton.to_bones(pose)))
    return np.where(body.is_blunt, np.maximum(floors - undersides, 0.0), 0.0)


def _least_height(body: Body, pose: Pose, leg: Limb, joint: int) -> Floats:
    """A joint's height above the ankle: as in the neutral pose, or as now if that is lower."""
    marks = [(joint, _HEAD), body.ankle(leg)]
    now, rest = (body.skeleton.points(p, marks) @ body.up for p in (pose, body.skeleton.rest))
    return np.minimum(now[:, 0] - now[:, 1], min(rest[0, 0] - rest[0, 1], _CLEARANCE * body.size))


def _swivel_up(body: Body, pose: Pose, leg: Limb, joint: int, height: Floats) -> None:
    """Turn a leg about the line from hip to ankle, until a joint is that high above the ankle."""
    marks = [(leg.upper, _HEAD), (joint, _HEAD), body.ankle(leg)]
    hip, point, ankle = body.skeleton.points(pose, marks).transpose(1, 0, 2)
    axis = unit(ankle - hip)
    arm, rise = flatten(point - ankle, axis), flatten(body.up, axis)
    needed = height - (point - ankle - arm) @ body.up
    within = np.arccos(np.clip(needed / np.maximum(length(arm) * length(rise), TINY), -0.999, 0.9))
    gap = angle_about(arm, rise, axis)
    angle = np.copysign(np.maximum(np.abs(gap) - within, 0.0), gap) * (
        (point - ankle) @ body.up < height
    )
    posing.turn(body.skeleton, pose, [leg.upper], (axis * angle[:, None])[:, None])


def _keep_headings(body: Body, pose: Pose, feet: Feet) -> None:
    """A leg of one bone is its own foot, so it twists to stay as the goal is turned."""
    if not (
        numbers := [n for n, leg in enumerate(body.legs) if leg.end == NONE and body.is_single(leg)]
    ):
        return
    stance = LegPoints.of(body, pose)
    lines = unit(stance.ankles - stance.hips)
    shown = rotations.multiply(
        rotations.between(stance.ankles - stance.knees, lines), stance.rotation
    )
    turns = rotations.multiply(feet.rotation, rotations.inverse(shown))
    twists = lines * 2.0 * np.arctan2(dot(turns[..., 1:], lines), turns[..., 0])[..., None]
    posing.turn(body.skeleton, pose, [body.legs[n].upper for n in numbers], twists[:, numbers])


def _bend_legs(
    body: Body, pose: Pose, ankles: Floats, feet: Feet, hints: Floats, softness: float
) -> None:
    skeleton, legs = body.skeleton, body.legs
    joints = [joint for leg in legs for joint in (leg.upper, leg.lower, leg.hock) if joint != NONE]
    footed = [number for number, leg in enumerate(legs) if leg.end != NONE]
    original, ends = pose.rotation[:, joints], [legs[number].end for number in footed]
    # Under uneven scale a bone changes shape as it turns, which takes a few tries to settle.
    scales = columns(pose.scale, skeleton.above([leg.tip for leg in legs]))
    is_even = np.abs(scales - scales[..., :1]).max() < 1e-6
    low = [(leg, joint, _least_height(body, pose, leg, joint)) for leg, joint in body.low_joints]
    for _ in range(4):
        pose.rotation[:, joints] = original
        ik.reach(skeleton, pose, legs, ankles, hints, softness)
        for leg, joint, height in low:
            _swivel_up(body, pose, leg, joint, height)
        _keep_headings(body, pose, feet)
        shins = skeleton.orientations(pose, [skeleton.parents[end] for end in ends])
        pose.rotation[:, ends] = rotations.multiply(
            rotations.inverse(shins), feet.rotation[:, footed]
        )
        if is_even:
            return
        spreads = [np.ptp(pose.scale[:, skeleton.lineage(leg.tip)], axis=-1) for leg in legs]
        shares = smoothstep(np.array([one.max(axis=1) for one in spreads]).T, 0.0, _UNEVEN)
        ankles = ankles + (feet.ball - body.balls(pose)) * shares[..., None]
