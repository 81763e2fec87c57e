"""Fits the starting poses to a body, whatever its proportions and rest pose."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..analysis.clip import Clip, of_pose
from ..choices import KeyPose, Role, Side
from ..feet import clearance, leg_ik
from ..feet.goals import Feet
from ..math import matrices, rotations
from ..math.arrays import TINY, Floats, cross, distance, flatten, length, phasor, smoothstep, unit
from ..skeleton import posing
from ..skeleton.body import Body
from ..skeleton.markup import Limb
from ..skeleton.pose import Pose
from ..skeleton.skeleton import NONE
from . import tucks
from .pose_specs import BIPED, QUADRUPED, FootSpec, PoseSpec

_IN_THE_AIR = KeyPose.RISING, KeyPose.FALLING
_HIP_ROOM = 0.2  # leg lengths from a hip joint, sideways, to a hanging wrist
_ROOM = 0.45  # leg lengths under the trunk that the deepest pose needs
_LEAST_BELLY = 0.2
_MARGIN = 0.08  # from the floor up to a hand or a tail
_SPLAYED = (0.3, 0.6)  # leg lengths from a hip out to its foot
_HALF_STANCE, _MOST_DRAWN_IN = 0.55, 0.5  # leg lengths, and a share of a leg's spread
# On the person that the specs are for, in leg lengths, as forward + up * 1j:
_BALL, _INSTEP = 0.147 - 1.063j, -0.165 + 0.064j  # from the hip, and from there to the ankle
# At a stance's start, middle and end:
_LEG_LEANS, _HEEL_RISES = np.radians([[18, 0, -26], [0, 0, 48]])
_EMPHASIS = np.array([1.0, 1.0, 0.5])
_LONGEST = 0.985  # of a leg's length, where its knee is bent by 20 degrees
_DRAWN_UP, _MOST_ANKLE = 0.4, np.radians(55)  # a foot's lift in a tuck, and its turn on the shin
_ELBOW_ROOM = 0.15  # of the upper arm's length
_LEAST_BEND = np.sin(np.radians(6))
_CURLS = np.radians([62, 80, 50])  # of a finger's joints, in a fist
_THUMB_CURL = np.radians(22)


def pose(body: Body, role: KeyPose, idle: Clip | None = None) -> Pose:
    """What no built-in pose moves, such as wings, is as the `idle` has it, and not as bound."""
    found = _poses(body)[[list(KeyPose).index(role)]]
    if idle:
        skeleton, is_free = body.skeleton, idle.keyed.copy()
        for joint in (*posing.posed_joints(body, _poses(body)), body.hips):
            is_free[skeleton.lineage(joint)] = False
        is_free[[*skeleton.below([leg.upper for leg in body.legs]), *body.followers]] = False
        found[:, is_free] = idle.pose[:1, is_free]
    return found


@lru_cache(maxsize=64)
def clip(body: Body, role: KeyPose, idle: Clip | None = None) -> Clip:
    return of_pose(role.value, body, pose(body, role, idle))


@lru_cache(maxsize=32)
def _poses(body: Body) -> Pose:
    specs = QUADRUPED if len(body.legs) > 2 else BIPED
    specs = specs | {role: tucks.suited(body, role, specs[role]) for role in tucks.ROLES}
    poses = fitted(body, [specs[role] for role in KeyPose])
    if body.legs:  # a fall ends when the root is down, so no toe may reach under that
        depths = np.maximum(body.home @ body.up - body.lowest(poses), 0.0)
        depths *= [role in _IN_THE_AIR for role in KeyPose]
        posing.shift_hips(body, poses, np.outer(depths, body.up))
    return poses


def fitted(body: Body, specs: list[PoseSpec]) -> Pose:
    """A sample for each spec."""
    specs = [_for_these_feet(body, spec) if spec.is_striding else spec for spec in specs]
    result = posing.repeated(body.skeleton.rest, len(specs))
    # The arms hang from an upright trunk, and then go along with it.
    for arm in (limb for limb in body.limbs if limb.role is Role.ARM):
        _pose_arm(body, result, arm, specs)
    hips = _pose_trunk(body, result, specs)
    if body.legs:
        _clear_the_floor(body, result, specs)
        _pose_legs(body, result, specs, hips)
    return result


def _for_these_feet(body: Body, spec: PoseSpec) -> PoseSpec:
    """Moves the stance and the hips so that the knees bend as a person's would.

    A short foot adds little to the leg as it pushes off, so its stance lies further forward.
    """
    if (
        not body.legs
        or body.is_level
        or any(leg.end == NONE or leg.hock != NONE for leg in body.legs)
    ):
        return spec
    rest, plane = leg_ik.LegPoints.of(body, body.skeleton.rest), body.forward + 1j * body.up
    ball, instep = (
        (way[0] @ plane).mean() / rest.lengths.mean()
        for way in (rest.balls - rest.hips, rest.ankles - rest.balls)
    )
    gaps = ball - _BALL + (instep - _INSTEP) * phasor(-_HEEL_RISES)
    legs = -1j * phasor(_LEG_LEANS) * _EMPHASIS
    found = np.linalg.lstsq(
        np.column_stack([-legs.real, legs.imag]), (gaps * legs.conj()).real, None
    )[0]
    ahead, rise = np.clip(found, -0.15, 0.15).tolist()

    def moved(foot: FootSpec) -> FootSpec:
        """A long foot with its heel up has raised the ankle already, so it lifts less."""
        raised = ((instep - _INSTEP) * (phasor(-np.radians(foot.heel)) - 1.0)).imag
        lift = foot.lift - min(max(raised, 0.0), 0.6 * foot.lift)
        return foot._replace(ahead=foot.ahead + ahead, lift=lift)

    leading, trailing = map(moved, spec.feet)
    return replace(spec, feet=(leading, trailing), shift=(*spec.shift[:2], spec.shift[2] + rise))


def _pose_trunk(body: Body, result: Pose, specs: list[PoseSpec]) -> Floats:
    """Returns how the hips moved."""
    skeleton, axes = body.skeleton, np.array([-body.right, body.forward, body.up])
    hips, chest, head = (
        np.radians([getattr(spec, part) for spec in specs]) @ axes
        for part in ("hips", "chest", "head")
    )
    spine = body.joints(Role.SPINE)
    posing.bend(skeleton, result, body.neck, head - (chest if spine else hips))
    posing.bend(skeleton, result, spine, chest - hips)
    motion = posing.about(skeleton.heads[body.hips], rotations.from_vector(hips))
    shift = np.array([spec.shift for spec in specs]) * body.size
    # A body that is slung low has less room to dip, and has to get up off its belly.
    room = np.clip(body.belly / (_ROOM * body.size), 0.0, 1.0)
    shift[:, 2] = shift[:, 2] * room + max(
        _LEAST_BELLY * body.size - max(body.belly, 0.0), 0.0
    ) * bool(body.legs)
    motion[:, :3, 3] += rotations.rotate(body.rest_axes, shift)
    posing.move(skeleton, result, body.hips, motion)
    return motion


def _clear_the_floor(body: Body, result: Pose, specs: list[PoseSpec]) -> None:
    """Long arms are held out from the body, and a long tail is carried higher."""
    is_grounded = np.array([not spec.is_tucked for spec in specs])
    floor = np.where(is_grounded, body.home @ body.up + _MARGIN * body.size, -10.0 * body.size)
    for arm in (limb for limb in body.limbs if limb.role is Role.ARM):
        outward = body.right * (1.0 if arm.side is Side.RIGHT else -1.0)
        clearance.swing_clear(body, result, [arm.upper, arm.tip], floor, 2.0 * outward)
    if tail := body.joints(Role.TAIL):
        clearance.swing_clear(body, result, tail, floor, -body.forward)


def _pose_arm(body: Body, result: Pose, arm: Limb, specs: list[PoseSpec]) -> None:
    skeleton, is_right = body.skeleton, arm.side is Side.RIGHT
    outward = body.right * (1.0 if is_right else -1.0)
    shoulder, elbow = skeleton.heads[[arm.upper, arm.lower]]
    wrist = skeleton.points(skeleton.rest, [body.ankle(arm)])[0, 0]
    angles = np.radians([spec.arms[is_right] for spec in specs]).T[..., None]
    swing, bend, spread, inward, shrug, trail = angles
    if clavicles := [*arm.joints[: arm.joints.index(arm.upper)]]:
        posing.bend(skeleton, result, clavicles, cross(outward, body.forward) * shrug)
    if body.is_single(arm):
        swing, bend = swing + 0.5 * bend, 0.0 * bend
    least = _least_spread(body, outward, shoulder, elbow, wrist)
    spread, inward = spread * np.cos(least) + least, inward * np.cos(2.0 * least)

    def then(first: Floats, vector: Floats) -> Floats:
        return rotations.multiply(rotations.from_vector(vector), first)

    def hanging(bone: Floats) -> Floats:
        """The turn that lets a bone hang, by way of a T-pose so that the palm faces the thigh."""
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
    if arm.end != NONE:
        posing.bend(skeleton, result, [arm.end], body.right * trail)
    palm = rotations.rotate(rotations.between(outward, wrist - elbow), -body.up)
    _curl_fingers(body, result, arm, palm, np.array([spec.fist for spec in specs]))


def _least_spread(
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
    skeleton, hand = body.skeleton, body.skeleton.below([arm.tip])
    for span in body.spans:
        if span.role not in (Role.FINGER, Role.THUMB) or span.joints[0] not in hand:
            continue
        joints = list(span.joints[-len(_CURLS) :])
        along = unit(skeleton.heads[joints[-1]] - skeleton.heads[skeleton.parents[joints[0]]])
        hinge = unit(cross(along, palm)) @ skeleton.rest_matrices[joints, :3, :3]
        curls = _CURLS[: len(joints), None] if span.role is Role.FINGER else _THUMB_CURL
        turn = rotations.from_vector(fist[:, None, None] * curls * hinge)
        result.rotation[:, joints] = rotations.multiply(result.rotation[:, joints], turn)


def _drawn_in(body: Body, rest: leg_ik.LegPoints) -> Floats:
    """By leg: a splayed foot comes toward its hip, until all of a stance is within its reach."""
    out = flatten(rest.ankles - rest.hips, body.up)[0]
    shares = np.linspace(0.0, _MOST_DRAWN_IN, 21)[:, None, None]
    legs = rest.ankles - rest.hips - shares * out
    legs += np.copysign(_HALF_STANCE * body.size, out @ body.forward)[:, None] * body.forward
    too_far = (length(legs[:-1]) > 0.95 * rest.lengths).cumprod(axis=0).sum(axis=0)
    return -shares[too_far, 0] * out * body.is_splayed[:, None]


def _pose_legs(body: Body, result: Pose, specs: list[PoseSpec], hips: Floats) -> None:
    rest = leg_ik.LegPoints.of(body, body.skeleton.rest)
    trailing = [(body.row(leg) + (leg.side is Side.RIGHT)) % 2 for leg in body.legs]
    feet = np.array([[spec.feet[trails] for trails in trailing] for spec in specs])
    ahead, lift, heel, width = np.moveaxis(feet, -1, 0)[..., None]
    # People bring their feet under their hips, however wide they were modeled.
    middle = body.skeleton.heads[body.hips] @ body.right
    guide = rest.balls if len(body.legs) > 2 else rest.hips
    across = middle + (guide @ body.right - middle)[..., None] * width
    # Legs that are splayed, as a crab's are, stay so, and hardly roll from heel to toe.
    hanging = 1.0 - smoothstep(np.abs((rest.balls - rest.hips) @ body.right) / body.size, *_SPLAYED)
    has_knee = np.array([not body.is_single(leg) for leg in body.legs])
    hanging, heel = hanging[..., None], heel * (0.2 + 0.8 * (hanging * has_knee)[..., None])
    has_hock = np.array([leg.hock != NONE for leg in body.legs])[:, None]
    heel = np.where(has_hock, np.maximum(heel, 0.15 * heel), heel)  # it lands on its toes
    balls = rest.balls + hanging * (across - (rest.balls @ body.right)[..., None]) * body.right
    is_tucked = np.array([spec.is_tucked for spec in specs])[:, None, None]
    curl = 1.3 * lift * is_tucked * body.is_splayed[:, None]  # such a leg comes in, and not up
    balls += (ahead * body.forward + (lift - curl) * body.up) * body.size
    balls -= curl * flatten(rest.ankles - rest.hips, body.up)
    balls += ahead.any(axis=1, keepdims=True) * _drawn_in(body, rest)
    has_foot = np.array([leg.end != NONE for leg in body.legs])[:, None]
    pitch = rotations.from_vector(-np.radians(heel) * has_foot * body.right)
    goals = leg_ik.feet_at(balls, rotations.multiply(pitch, rest.rotation))
    goals = goals.carried(np.where(is_tucked, hips, np.eye(4)))
    forward = np.tile(body.forward, (len(result), 1))
    is_striding = np.array([spec.is_striding for spec in specs])
    is_free = ((lift > 0) | (heel > 10))[..., 0]
    stance = leg_ik.LegPoints.of(body, result)
    drop = leg_ik.drop_within(
        stance.hips - stance.ankle_goals(goals), 0.999 * stance.lengths, body.up
    )
    stance = leg_ik.raise_hips(body, result, -(drop * ~is_free).max(axis=1) * is_striding)
    # A free foot comes in, since a locked knee would not show which way it bends.
    legs = stance.ankle_goals(goals) - stance.hips
    excess = (
        np.maximum(length(legs) - _LONGEST * stance.lengths, 0.0) * is_free * is_striding[:, None]
    )
    least = np.minimum(stance.folded, length(rest.ankles - rest.hips))  # nor would a flat fold
    excess -= np.maximum(least - length(legs), 0.0) * is_tucked[..., 0]
    goals = replace(goals, ball=goals.ball - unit(legs) * excess[..., None])
    rows = np.flatnonzero(is_tucked[:, 0, 0] & (lift > _DRAWN_UP).any(axis=(1, 2)))
    drawn_up = _drawn_up(body, result[rows], goals[rows], hips[rows]) if len(rows) else None
    leg_ik.plant(body, result, stance, goals, forward, softness=0.01)
    if drawn_up:
        result[rows] = drawn_up


def _drawn_up(body: Body, pose: Pose, feet: Feet, hips: Floats) -> Pose:
    """Each leg is pointed before it bends, or a short thigh would come round twisted."""
    hinges = matrices.apply_to_vectors(hips[:, None], body.knee_axes)
    stance = leg_ik.point_legs(body, pose, leg_ik.LegPoints.of(body, pose), feet, hinges)
    leg_ik.plant(body, pose, stance, feet, np.tile(body.forward, (len(pose), 1)), softness=0.01)
    ends = [leg.end for leg in body.legs if leg.end != NONE]
    neutral = body.skeleton.rest.rotation[:, ends]
    pose.rotation[:, ends] = rotations.limited(neutral, pose.rotation[:, ends], _MOST_ANKLE)
    return pose
