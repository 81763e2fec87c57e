"""Fits the built-in get-ups to a biped, so that its hands, knees and feet bear its weight."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..choices import KeyPose, Role, Side
from ..feet import clearance, leg_ik
from ..feet.leg_ik import LegPoints
from ..gait import default_poses, tucks
from ..math import filters, rotations, splines
from ..math.arrays import TINY, Floats, cross, length, smoothstep, unit
from ..pairs.posed_body import Physique
from ..skeleton import ik, posing
from ..skeleton.body import Body
from ..skeleton.markup import Limb
from ..skeleton.pose import Pose
from ..skeleton.skeleton import NONE
from .get_up_keys import FACE_DOWN, FACE_UP, GetUpKeys

_RATE = 60
_PERSON = 1.085  # leg lengths: the height of the hips that the keys are for
_FOLDED = 0.42  # from the hip to the ankle, in that person's squat
_HANDS_OUT = 0.1  # from under the shoulders
_CLEARANCE = 0.025
_MOST_CURL = np.radians(75)


@dataclass(frozen=True, eq=False)
class GetUp:
    """It ends standing where the rest pose does."""

    times: Floats
    pose: Pose


def suits(body: Body) -> bool:
    return len(body.legs) == 2 and not body.is_level


@lru_cache(maxsize=16)
def fitted(physique: Physique, armed: frozenset[Limb], *, is_face_up: bool) -> GetUp:
    """The `armed` arms hold a prop, which they lay along the floor."""
    return _Fitter(physique, FACE_UP if is_face_up else FACE_DOWN).get_up(armed)


def lowest(physique: Physique, pose: Pose, joints: list[int]) -> Floats:
    """The height of the lowest point of some segments' skin."""
    body, heights = physique.body, list[Floats]()
    rows = body.up @ body.skeleton.matrices(pose, joints)[..., :3, :]
    for row, capsule in zip(rows.swapaxes(0, 1), map(physique.capsule, joints), strict=True):
        points, radius = (capsule.outline, 0.0)
        if points is None:
            points, radius = capsule.ends, capsule.radius
        heights.append((row[:, :3] @ points.T).min(axis=1) + row[:, 3] - radius)
    return np.min(heights, axis=0)


class _Fitter:
    def __init__(self, physique: Physique, recipe: GetUpKeys) -> None:
        self._physique, self._body, self._recipe = physique, physique.body, recipe
        self._knots = np.array([key.time for key in recipe.keys])
        self._times = np.arange(round(self._knots[-1] * _RATE) + 1) / _RATE
        self._rest = LegPoints.of(self._body, self._body.skeleton.rest)
        # Over a hock the capsule holds two bones as they are bound, and not as they fold.
        shins = (leg.lower for leg in self._body.legs if leg.hock == NONE)
        self._shins = [shin for shin in shins if shin in physique.capsules]
        # A leg that folds less than a person's sits further from its feet, in leg lengths.
        stiffness = max(self._rest.folded.max() / self._body.size - _FOLDED, 0.0)
        self._legroom = -stiffness * (recipe is FACE_UP)
        self._crowding = tucks.head_crowding(self._body)
        self._floor = float(self._body.home @ self._body.up)

    def get_up(self, armed: frozenset[Limb]) -> GetUp:
        body, keys, rest = self._body, self._recipe.keys, self._rest
        specs = [tucks.arms_aside(key.spec, self._crowding) for key in keys[:-1]]
        posed = default_poses.fitted(body, [*specs, keys[-1].spec])
        posed[:, body.leg_joints] = default_poses.pose(body, KeyPose.CROUCH)[:, body.leg_joints]
        pose = posed.resample(self._knots, self._times)
        pose.rotation[...] = rotations.normalize(self._eased(rotations.continuous(posed.rotation)))
        sockets = rest.hips[0].mean(axis=0)
        standing = sockets @ body.up - self._floor
        ahead, height = self._eased(np.array([(key.ahead, key.height) for key in keys])).T
        ahead += self._legroom * ahead / self._recipe.keys[0].ahead
        wanted = sockets + np.outer(ahead * body.size, body.forward)
        wanted += np.outer(standing * (height / _PERSON - 1.0), body.up)
        posing.shift_hips(body, pose, wanted - LegPoints.of(body, pose).hips.mean(axis=1))
        lying = self._eased(np.array([[key.lying] for key in keys], dtype=float))[:, 0]
        resting = [body.hips, *body.joints(Role.SPINE)]
        resting += [leg.upper for leg in body.legs]
        resting += self._shins if self._recipe is FACE_DOWN else []  # it kneels
        resting = [j for j in resting if j in self._physique.capsules] or [body.hips]
        for _ in range(4):  # the knees move as the hips do
            cramped = self._plant_feet(pose)
            sunk = self._floor - lowest(self._physique, pose, resting)
            rise = np.max([sunk, sunk * lying, cramped], axis=0)
            posing.shift_hips(body, pose, np.outer(rise, body.up))
        self._plant_feet(pose)
        for arm in body.limbs:
            if arm.role is Role.ARM:
                self._plant_hand(pose, arm, -20 if arm in armed else self._recipe.hands_yaw)
        pose.rotation[...] = filters.slew_limited(pose.rotation, self._times, posing.FASTEST)
        # A leg that was slowed by that may have left the floor.
        lows = np.minimum(body.lowest(pose), lowest(self._physique, pose, resting + self._shins))
        posing.shift_hips(body, pose, np.outer(np.minimum(self._floor - lows, 0.0), body.up))
        return GetUp(self._times, pose)

    def _eased(self, values: Floats) -> Floats:
        """Through a value for each key, and still between two that are equal."""
        slopes = splines.settled_slopes(self._knots, values)
        return splines.cubic(self._knots, values, slopes, self._times)

    def _plant_feet(self, pose: Pose) -> Floats:
        """Returns how far the hips must rise for no leg to be folded flat."""
        body, rest, sides = (
            self._body,
            self._rest,
            [leg.side is Side.RIGHT for leg in self._body.legs],
        )
        specs = np.array([[key.spec.feet[side] for side in sides] for key in self._recipe.keys])
        ahead, lift, heel, _ = np.moveaxis(
            self._eased(specs[..., None].astype(float))[..., 0], -1, 0
        )
        footprints = np.unique(specs[..., 0][specs[..., 1] == 0])
        away = np.abs(ahead[..., None] - footprints).min(axis=-1)
        lift = np.maximum(lift, _CLEARANCE * np.tanh(away / (0.2 * _CLEARANCE)))
        # The keys give the ankle's place, which is over the ball of a foot that is on its toes.
        foot = (rest.balls - rest.ankles)[0] @ body.forward
        gone = ahead * body.size + foot * np.minimum(ahead / -specs[..., 0].min(initial=-1e-9), 0.0)
        gone += self._legroom * body.size * ahead / max(specs[..., 0].max(), TINY)
        balls = rest.balls + gone[..., None] * body.forward
        heel = np.radians(heel) * [leg.end != NONE for leg in body.legs]
        pitch = -heel[..., None] * body.right
        feet = leg_ik.feet_at(
            balls, rotations.multiply(rotations.from_vector(pitch), rest.rotation)
        )
        pose[:, body.leg_joints] = default_poses.pose(body, KeyPose.CROUCH)[:, body.leg_joints]
        stance = LegPoints.of(body, pose)
        stance = leg_ik.point_legs(body, pose, stance, feet, body.right + 0.0 * balls)
        knees = cross(body.right, unit((stance.ankles - stance.hips).mean(axis=1)))
        leg_ik.plant(body, pose, stance, feet, knees, 0.01)
        leg_ik.bend_toes(body, pose, np.clip(heel, 0.0, _MOST_CURL)[..., None] * body.right)
        feet.lift[...] = body.size
        undersides = body.undersides(pose)
        for number, leg in enumerate(body.legs):
            # The heel of a large boot may be on the shin. Raising the hips would not clear it.
            if self._recipe is FACE_UP and leg.lower in self._shins:
                shin = lowest(self._physique, pose, [leg.lower])
                undersides[:, number] = np.minimum(undersides[:, number], shin)
        feet.ball[...] += (self._floor + lift * body.size - undersides)[..., None] * body.up
        leg_ik.plant(body, pose, stance := LegPoints.of(body, pose), feet, knees, 0.01)
        return -stance.room_above(stance.ankle_goals(feet), body.up).min(axis=1)

    def _plant_hand(self, pose: Pose, arm: Limb, degrees: float) -> None:
        body, recipe, is_right = self._body, self._recipe, arm.side is Side.RIGHT
        side, axes = 1.0 if is_right else -1.0, self._physique.axes
        shares = self._eased(np.array([[key.hands[is_right]] for key in recipe.keys], dtype=float))
        floor = np.full(len(pose), self._floor + _CLEARANCE * body.size)
        clearance.swing_clear(body, pose, [arm.upper, arm.tip], floor, 2.0 * side * body.right)
        points = body.limb_points(pose, [arm])[:, 0]
        shoulder = points[round(self._knots[recipe.support] * _RATE), 0]
        reach = length(np.diff(points[0], axis=0)).sum() / body.size
        out = _HANDS_OUT + self._crowding * 0.6 * reach
        offset = side * out * body.right + recipe.hands_ahead * body.forward
        height = self._floor + 0.8 * self._physique.capsule(arm.tip).radius
        spot = shoulder + offset * body.size + (height - shoulder @ body.up) * body.up
        yaw = rotations.from_vector(side * np.radians(degrees) * body.up)
        flat = rotations.multiply(
            rotations.multiply(yaw, body.rest_axes), rotations.inverse(axes[arm.tip])
        )
        leaving = smoothstep(1.0 - shares, 0.0, 0.25) * shares * 0.1 * body.size * body.up
        place = spot + (points[:, 2] - spot) * (1.0 - shares) ** 2 + leaving
        turn = rotations.slerp(
            body.skeleton.orientations(pose, [arm.tip])[:, 0], flat, shares[:, 0]
        )
        hint = side * 0.6 * body.right - body.forward + 0.3 * body.up
        ik.reach(body.skeleton, pose, [arm], place[:, None], hint + 0.0 * place[:, None], 0.02)
        if arm.end != NONE:
            posing.orient(body.skeleton, pose, arm.end, turn)
