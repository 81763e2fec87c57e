"""What makes a tumble along the ground a roll: the feet, a hand and a shoulder take it in turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...motion.choices import Role, Side
from ...motion.feet import leg_ik
from ...motion.math import matrices, rotations
from ...motion.math.arrays import Floats, length, smoothstep
from ...motion.retarget.alignment import Alignment
from ...motion.skeleton import ik, posing
from ...motion.skeleton.body import Body
from ...motion.skeleton.markup import Limb
from ...motion.skeleton.pose import Pose
from ...motion.skeleton.skeleton import NONE
from ..stack.block import Block

# Shares of one turn:
_FEET_LEAVE, _HAND_BEARS = 0.09, np.array([0.09, 0.22])
# Shares of the roll's time: in which a limb that has let go stops reaching, and in which it tucks.
_STOPPING, _TUCKING = 0.04, 0.26
_LIFTING = -0.02, 0.05  # since it let go: a foot is up before it moves
_SHARES = np.linspace(0.0, 1.0, 65)
# Leg lengths of lift: in the motion below, as a foot leaves, and the least while it is tucked.
_SWINGING, _LIFT, _CLEARANCE = (0.03, 0.25), 0.1, 0.035
_STRIDING = 0.3, 1.5  # leg lengths in one cycle of a gait
_ASKEW = np.radians([0.0, -22.0, 26.0])  # the head goes left, and the right shoulder leads
_VEERING = 0.6  # the share of the way that an animal turns its flank to where it goes
_WRIST = np.radians([130, 180])  # the palm peels off before the wrist would flip over
_HAND = np.array([-0.42, 0.72, 0.05])  # leg lengths: right, forward and up from the start
_PASSING, _LONG_TAIL = 1.9, 1.5  # leg lengths


def is_lengthwise(body: Body) -> bool:
    """Whether it rolls over its back. Head over heels it would stand on its nose or its tail."""
    tail = body.skeleton.heads[body.joints(Role.TAIL)] - body.skeleton.heads[body.hips]
    return body.is_level or -(tail @ body.forward).min(initial=0.0) > _LONG_TAIL * body.size


def side_of(direction: float) -> float:
    """The flank that leads when it rolls over its back: 1 for the right, and -1 for the left."""
    return 1.0 if np.sin(direction) > -1e-6 else -1.0


def turn(body: Body, turned: Floats, turns: int, direction: float) -> Floats:
    """In the character's axes. An animal rolls over its back, and a person over one shoulder."""
    across, ahead = np.sin(direction), np.cos(direction)
    if is_lengthwise(body):
        side = side_of(direction)
        share = smoothstep(np.minimum(turned, turns - turned), 0.0, 0.4)
        yaw = np.outer(share, [0.0, 0.0, _VEERING * side * np.arcsin(ahead)])
        over = np.outer(2 * np.pi * turned, [0.0, side, 0.0])
        return rotations.multiply(rotations.from_vector(yaw), rotations.from_vector(over))
    share = smoothstep(turned, 0.04, 0.26) * (1.0 - smoothstep(turned, 0.45, 0.8))
    askew = np.outer(share * ahead**2 * (len(body.legs) == 2), _ASKEW)
    over = np.outer(2 * np.pi * turned, [-ahead, across, 0.0])
    return rotations.multiply(rotations.from_vector(over), rotations.from_vector(askew))


@dataclass(frozen=True, eq=False)
class Supports:
    """Plants the limbs, in place.

    One that has let go blends into the tuck from how it was bent then. A goal that went along
    would pass the hip or the shoulder, and whip the limb over.
    """

    body: Body
    block: Block  # the motion below
    share: Floats  # of the roll's time, at each sample
    turns: int
    way: Floats  # how far the roll carries the character
    moving: float  # 1 if it was under way when the roll began
    gone: Callable[[Floats], Floats]  # the share of its turning, at a share of its time
    rolled: Callable[[Floats], Pose]  # the tucked body on the ground, at a share of its time

    def plant_feet(self, pose: Pose) -> Floats:
        """Where the roll starts and where it ends. Returns how firmly they are held."""
        body, block = self.body, self.block
        # The sides of a wide body rise and fall further for the same turn.
        width = np.ptp(body.balls(body.skeleton.rest) @ body.right) * is_lengthwise(body)
        turned = _FEET_LEAVE / (1.0 + 0.5 * width / body.size)
        # Feet that are taking steps do not wait under the body, so it dives off them.
        striding = smoothstep(block.stepping.stride / body.size, *_STRIDING)
        turned *= 1.0 - 0.9 * np.maximum(self.moving, striding)
        leaves, lands = self._when(turned), self._when(self.turns - turned)
        is_late = self.share > 0.5 * (leaves + lands)
        since = np.where(is_late, lands - self.share, self.share - leaves)
        free = smoothstep(since, 0.0, np.minimum(_TUCKING, 0.5 * (lands - leaves)))
        if free.min() < 1.0:
            at = self.share + np.where(is_late, 1.0, -1.0) * _overrun(since)
            lift = _LIFT * body.size * smoothstep(since, *_LIFTING)[:, None]
            offsets = np.outer(is_late - self.gone(at), self.way) + lift * body.up
            held, moved = self._standing(at, offsets, lift)
            pose.position[:, body.hips] += moved * (1.0 - free[:, None]) ** 3
            posing.blend_limbs(body, pose, held, body.leg_joints, 1.0 - free)
        floors = block.feet.ball @ body.up - block.feet.lift - body.soles
        gaps = (body.undersides(pose) - floors).min(axis=1)
        rise = np.maximum(_CLEARANCE * body.size - gaps, 0.0) * smoothstep(since, 0.0, _LIFTING[1])
        posing.shift_hips(body, pose, np.outer(rise, body.up))
        return 1.0 - smoothstep(since, _LIFTING[0], 0.0)

    def plant_hand(self, pose: Pose, arms: Sequence[Limb], weight: float) -> None:
        """The left one of `arms`."""
        body, block = self.body, self.block
        lands, leaves = self._when(_HAND_BEARS)
        shares = smoothstep(self.share, 0.0, lands)
        shares *= weight * (1.0 - smoothstep(self.share - leaves, 0.0, _TUCKING))
        if not ((arm := next((a for a in arms if a.side is Side.LEFT), None)) and shares.any()):
            return
        at = self.share + _overrun(lands - self.share) - _overrun(self.share - leaves)
        held, axes = self.rolled(at), body.axes(block.pose, block.travel)
        spot = matrices.apply_to_points(block.travel, body.home) - np.outer(self.gone(at), self.way)
        # The shoulder must pass over the hand, even where the motion below makes the distance.
        short = max(_PASSING - float(length(self.way)) / body.size, 0.0)
        spot += rotations.rotate(axes, (_HAND - np.outer(self.gone(at), [0, short, 0])) * body.size)
        ik.reach_goal(body, held, arm, ik.LimbGoal(spot), axes, 0.1)
        if arm.end != NONE:
            flat = rotations.multiply(axes, _flat_hand(body, arm.end))
            carried = body.skeleton.orientations(held, [arm.end])[:, 0]
            palm = 1.0 - smoothstep(rotations.angle(carried, flat), *_WRIST)
            posing.orient(body.skeleton, held, arm.end, rotations.slerp(carried, flat, palm))
        posing.blend_limbs(body, pose, held, body.skeleton.path(arm.upper, arm.tip), shares)

    def _standing(self, share: Floats, offsets: Floats, lift: Floats) -> tuple[Pose, Floats]:
        """The roll with its feet on their goals, and how far its hips moved for that."""
        body, feet, pose = self.body, self.block.feet, self.rolled(share)
        # A foot that swings in the motion below would be dragged to it from under the body.
        is_down = 1.0 - smoothstep(feet.lift / body.size, *_SWINGING)
        feet = replace(feet, ball=feet.ball + offsets[:, None], lift=feet.lift + lift)
        hips = pose.position[:, body.hips].copy()
        now, below = (leg_ik.LegPoints.of(body, one) for one in (pose, self.block.pose))
        allowed = np.minimum(below.room_above(below.ankles, body.up), 0.0)
        cramped = (allowed - now.room_above(now.ankle_goals(feet), body.up)) * is_down
        posing.shift_hips(body, pose, np.outer(cramped.max(axis=1, initial=0.0), body.up))
        leg_ik.hold(body, pose, feet, is_down, self.block.travel)
        return pose, pose.position[:, body.hips] - hips

    def _when(self, turned: Floats) -> Floats:
        return np.interp(turned / self.turns, np.maximum.accumulate(self.gone(_SHARES)), _SHARES)


def _overrun(since: Floats) -> Floats:
    """How far behind a clock is that began to stop so long ago."""
    since = np.maximum(since, 0.0)
    return since - _STOPPING * np.tanh(since / _STOPPING)


@lru_cache(maxsize=16)
def _flat_hand(body: Body, hand: int) -> Floats:
    """In the character's axes: the palm down, and the fingers forward and a little inward."""
    yaw = rotations.from_vector(np.radians([0.0, 0.0, -105.0]))
    return rotations.multiply(yaw, rotations.inverse(Alignment.of(body).axes[hand]))
