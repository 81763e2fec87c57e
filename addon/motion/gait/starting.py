"""Fits the starting poses to a body, whatever its proportions and rest pose."""

from functools import lru_cache

import numpy as np

from .. import footing, posing, rotations
from ..arrays import TINY, Floats, cross, distance, length, unit
from ..body import Body, Limb
from ..clip import Clip, of_pose
from ..markup import Role, Side
from ..pose import Pose
from ..skeleton import NONE
from .key_poses import KeyPose
from .shapes import BEAST, BIPED, Shape

_HIP_ROOM = 0.2  # leg lengths from a hip joint, sideways, to a hanging wrist
_ELBOW_ROOM = 0.15  # of the upper arm's length
_LEAST_BEND = np.sin(np.radians(6))
_CURLS = np.radians([62, 80, 50])  # of a finger's joints, in a fist
_THUMB_CURL = np.radians(22)


def pose(body: Body, role: KeyPose) -> Pose:
    return _poses(body.upright)[[list(KeyPose).index(role)]]


@lru_cache(maxsize=64)
def clip(body: Body, role: KeyPose) -> Clip:
    return of_pose(role.value, body, pose(body, role))


@lru_cache(maxsize=32)
def _poses(body: Body) -> Pose:
    return fitted(body, [(BEAST if len(body.legs) > 2 else BIPED)[role] for role in KeyPose])


def fitted(body: Body, shapes: list[Shape]) -> Pose:
    """A sample for each shape. The body must be `upright`."""
    result = posing.repeated(body.skeleton.rest, len(shapes))
    # The arms hang from an upright trunk, and then go along with it.
    for arm in (limb for limb in body.limbs if limb.role is Role.ARM):
        _pose_arm(body, result, arm, shapes)
    hips = _pose_trunk(body, result, shapes)
    if body.legs:
        _pose_legs(body, result, shapes, hips)
        posing.shift_hips(body, result, np.tile(body.sunk * body.up, (len(result), 1)))
    return result


def _pose_trunk(body: Body, result: Pose, shapes: list[Shape]) -> Floats:
    """Returns how the hips moved."""
    skeleton, axes = body.skeleton, np.array([-body.right, body.forward, body.up])
    hips, chest, head = (
        np.radians([getattr(shape, part) for shape in shapes]) @ axes
        for part in ("hips", "chest", "head")
    )
    spine = body.joints(Role.SPINE)
    posing.bend(skeleton, result, body.neck, head - (chest if spine else hips))
    posing.bend(skeleton, result, spine, chest - hips)
    motion = posing.about(skeleton.heads[body.hips], rotations.from_vector(hips))
    shift = np.array([shape.shift for shape in shapes]) * body.size
    motion[:, :3, 3] += rotations.rotate(body.rest_axes, shift)
    posing.move(skeleton, result, body.hips, motion)
    return motion


def _pose_arm(body: Body, result: Pose, arm: Limb, shapes: list[Shape]) -> None:
    skeleton, is_right = body.skeleton, arm.side is Side.RIGHT
    outward = body.right * (1.0 if is_right else -1.0)
    shoulder, elbow = skeleton.heads[[arm.upper, arm.lower]]
    wrist = skeleton.points(skeleton.rest, [body.ankle(arm)])[0, 0]
    swing, bend, spread, inward = np.radians([s.arms[is_right] for s in shapes]).T[..., None]
    clearance = _clearance(body, outward, shoulder, elbow, wrist)
    spread, inward = spread * np.cos(clearance) + clearance, inward * np.cos(2.0 * clearance)

    def then(first: Floats, vector: Floats) -> Floats:
        return rotations.multiply(rotations.from_vector(vector), first)

    def hanging(bone: Floats) -> Floats:
        """By way of a T-pose, so that the palm ends up toward the thigh."""
        return then(rotations.between(bone, outward), cross(outward, -body.up) * (np.pi / 2))

    def as_upper_arm(turn: Floats) -> Floats:
        turn = then(turn, cross(outward, body.forward) * inward)
        return then(then(turn, cross(-body.up, outward) * spread), body.right * swing)

    upper, lower = hanging(elbow - shoulder), then(hanging(wrist - elbow), body.right * bend)
    # An elbow that is bent at rest shows its hinge, and a rig's own IK bends it no other way.
    hinge = rotations.rotate(upper, cross(unit(elbow - shoulder), unit(wrist - elbow)))
    if hinge @ body.right > max(_LEAST_BEND, 0.3 * length(hinge)):
        upper = rotations.multiply(rotations.between(hinge, body.right), upper)
        lower = then(upper, body.right * (bend - np.arcsin(min(length(hinge), 1.0))))
    for joint, turn in ((arm.upper, as_upper_arm(upper)), (arm.lower, as_upper_arm(lower))):
        at_rest = skeleton.rest_orientations[joint]
        posing.orient(skeleton, result, joint, rotations.multiply(turn, at_rest))
    palm = rotations.rotate(rotations.between(outward, wrist - elbow), -body.up)
    _curl_fingers(body, result, arm, palm, np.array([shape.fist for shape in shapes]))


def _clearance(
    body: Body, outward: Floats, shoulder: Floats, elbow: Floats, wrist: Floats
) -> float:
    """The angle from upright at which the elbow clears the trunk, and the wrist the thigh."""
    middle, upper = body.skeleton.heads[body.hips] @ outward, max(distance(shoulder, elbow), TINY)
    hip = max(
        (float(body.skeleton.heads[leg.upper] @ outward) for leg in body.legs), default=middle
    )
    at_elbow = (middle + 0.5 * body.girth + _ELBOW_ROOM * upper - shoulder @ outward) / upper
    at_wrist = (hip + _HIP_ROOM * body.size - shoulder @ outward) / (upper + distance(elbow, wrist))
    return float(np.arcsin(np.clip(max(at_elbow, at_wrist), 0.12, 0.7)))


def _curl_fingers(body: Body, result: Pose, arm: Limb, palm: Floats, fist: Floats) -> None:
    skeleton, own = body.skeleton, body.skeleton.below([arm.tip])
    for span in body.spans:
        if span.role not in (Role.FINGER, Role.THUMB) or span.joints[0] not in own:
            continue
        joints = list(span.joints[-len(_CURLS) :])
        along = unit(skeleton.heads[joints[-1]] - skeleton.heads[skeleton.parents[joints[0]]])
        hinge = unit(cross(along, palm)) @ skeleton.rest_matrices[joints, :3, :3]
        curls = _CURLS[: len(joints), None] if span.role is Role.FINGER else _THUMB_CURL
        turn = rotations.from_vector(fist[:, None, None] * curls * hinge)
        result.rotation[:, joints] = rotations.multiply(result.rotation[:, joints], turn)


def _pose_legs(body: Body, result: Pose, shapes: list[Shape], hips: Floats) -> None:
    rest = footing.Stance.of(body, body.skeleton.rest)
    trailing = [(body.row(leg) + (leg.side is Side.RIGHT)) % 2 for leg in body.legs]
    feet = np.array([[shape.feet[trails] for trails in trailing] for shape in shapes])
    ahead, lift, heel, width = np.moveaxis(feet, -1, 0)[..., None]
    # People bring their feet under their hips, however wide they were modeled.
    middle = body.skeleton.heads[body.hips] @ body.right
    guide = rest.balls if len(body.legs) > 2 else rest.hips
    across = middle + (guide @ body.right - middle)[..., None] * width
    balls = rest.balls + (across - (rest.balls @ body.right)[..., None]) * body.right
    balls += (ahead * body.forward + lift * body.up) * body.size
    has_foot = np.array([leg.end != NONE for leg in body.legs])[:, None]
    pitch = rotations.from_vector(-np.radians(heel) * has_foot * body.right)
    goals = footing.feet_at(balls, rotations.multiply(pitch, rest.rotation))
    is_tucked = np.array([shape.is_tucked for shape in shapes])[:, None, None]
    goals = goals.carried(np.where(is_tucked, hips, np.eye(4)))
    forward = np.tile(body.forward, (len(result), 1))
    footing.plant(body, result, footing.Stance.of(body, result), goals, forward, softness=0.01)
