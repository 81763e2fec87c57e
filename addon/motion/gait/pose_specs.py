"""The starting poses, in terms that fit any body: degrees, and leg lengths.

The leading side is the left: its foot is ahead in a reach, and planted in a pass.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from ..choices import KeyPose

T = TypeVar("T")


class FootSpec(NamedTuple):
    ahead: float = 0.0  # of the ball, from where it is at rest
    lift: float = 0.0
    heel: float = 0.0  # raised; below zero the toes are
    width: float = 1.0  # times that of the hips


class Arm(NamedTuple):
    swing: float = 0.0  # forward, from hanging along the chest
    elbow: float = 10.0
    spread: float = 0.0  # away from the body
    inward: float = 0.0  # the forearm, across the body
    shoulder: float = 0.0  # the clavicle, forward
    wrist: float = 0.0  # the hand, forward


class Turn(NamedTuple):
    bow: float = 0.0  # forward
    roll: float = 0.0  # the top goes right
    twist: float = 0.0  # to the left


@dataclass(frozen=True)
class PoseSpec:
    feet: tuple[FootSpec, FootSpec] = (FootSpec(), FootSpec())  # leading, then trailing
    arms: tuple[Arm, Arm] = (Arm(), Arm())  # left, then right
    shift: tuple[float, float, float] = (0.0, 0.0, 0.0)  # of the hips: right, forward, up
    # Each is the part's turn against the ground, not against the part before it.
    hips: Turn = Turn()
    chest: Turn = Turn()
    head: Turn = Turn()
    fist: float = 0.3
    is_tucked: bool = False  # the feet are given as if the hips had not turned, and go with them
    is_striding: bool = False  # the feet are given for a person's, and are moved to suit their size


def _both(part: T) -> tuple[T, T]:
    return part, part


_TUCK = PoseSpec(
    _both(FootSpec(0.2, 0.6, 30, 1.3)),
    _both(Arm(62, 45, 12, 30)),
    hips=Turn(5),
    chest=Turn(55),
    head=Turn(80),
    fist=0.6,
    is_tucked=True,
)

BIPED = {
    KeyPose.STAND: PoseSpec(
        _both(FootSpec(width=1.15)), _both(Arm(-2, 14, 1, 10)), (0, 0.02, -0.012), chest=Turn(1)
    ),
    KeyPose.CROUCH: PoseSpec(
        _both(FootSpec(width=1.3)),
        _both(Arm(34, 55, 8, 15)),
        (0, -0.12, -0.36),
        Turn(22),
        Turn(40),
        Turn(10),
        fist=0.45,
    ),
    KeyPose.WALK_REACH: PoseSpec(
        (FootSpec(0.242, 0.01, -32, 0.75), FootSpec(-0.683, 0, 30, 0.75)),
        (Arm(-15, 17, shoulder=-3), Arm(19, 36, 0, 12, 4, 4)),
        (0, 0.01, -0.047),
        Turn(2, 1, -6),
        Turn(4, 0, 5),
        Turn(1),
        is_striding=True,
    ),
    KeyPose.WALK_PASS: PoseSpec(
        (FootSpec(-0.107, 0, 0, 0.75), FootSpec(-0.06, 0.025, 24, 0.9)),
        (Arm(1, 20, 2, 3, wrist=-8), Arm(1, 28, 2, 3, wrist=8)),
        (-0.018, 0.01, -0.017),
        Turn(2, 3, 0),
        Turn(3, -1, 0),
        Turn(1),
        is_striding=True,
    ),
    KeyPose.RUN_REACH: PoseSpec(
        (FootSpec(0.2, 0.03, -11, 0.7), FootSpec(-0.899, 0.096, 87, 0.7)),
        (Arm(-40, 92, 11, 6, -5, -6), Arm(10, 116, 8, 14, 6, 4)),
        (0, 0.02, 0.040),
        Turn(9, 0, -7),
        Turn(12, 0, 12),
        Turn(3),
        fist=0.85,
        is_striding=True,
    ),
    KeyPose.RUN_PASS: PoseSpec(
        (FootSpec(-0.263, 0, 4, 0.55), FootSpec(-0.53, 0.255, 50, 0.9)),
        (Arm(-17, 98, 11, 7, wrist=-10), Arm(-13, 106, 11, 7, wrist=6)),
        (-0.012, 0.02, -0.050),
        Turn(8, 4, 0),
        Turn(14, -1, 0),
        Turn(4),
        fist=0.85,
        is_striding=True,
    ),
    KeyPose.CROUCH_REACH: PoseSpec(
        (FootSpec(0.28, 0.01, -8, 1.1), FootSpec(-0.42, 0, 42, 1.1)),
        (Arm(8, 52, 10, 10), Arm(40, 62, 8, 20)),
        (0, -0.08, -0.29),
        Turn(22, 0, -7),
        Turn(40, 0, 4),
        Turn(10),
        fist=0.45,
    ),
    KeyPose.CROUCH_PASS: PoseSpec(
        (FootSpec(-0.04, 0, 0, 1.1), FootSpec(-0.1, 0.08, 38, 1.25)),
        _both(Arm(24, 56, 9, 15)),
        (-0.03, -0.08, -0.29),
        Turn(22, 2, 0),
        Turn(40),
        Turn(10),
        fist=0.45,
    ),
    KeyPose.RISING: PoseSpec(
        (FootSpec(0.16, 0.36, 35), FootSpec(-0.36, 0.04, 65)),
        (Arm(-35, 55, 22), Arm(55, 80, 14, 15)),
        hips=Turn(3, 0, -6),
        chest=Turn(3, 0, 8),
        head=Turn(-6),
        fist=0.7,
    ),
    KeyPose.FALLING: PoseSpec(
        (FootSpec(0.18, 0.08, 18, 1.2), FootSpec(-0.16, 0.17, 45, 1.2)),
        (Arm(12, 50, 52), Arm(22, 55, 48)),
        hips=Turn(2),
        chest=Turn(12),
        head=Turn(14),
        fist=0.2,
    ),
    KeyPose.FLIP_TUCK: _TUCK,
    # Over one shoulder, with that arm leading.
    KeyPose.FORWARD_TUCK: replace(
        _TUCK,
        feet=(FootSpec(0.26, 0.56, 20, 1.3), FootSpec(0.1, 0.58, 45, 1.2)),
        arms=(Arm(50, 95, 12, 35), Arm(85, 80, 5, 55)),
        chest=Turn(72, 0, 14),
        head=Turn(108, -12, 10),
    ),
    # For a roll to the right.
    KeyPose.SIDE_TUCK: replace(
        _TUCK,
        arms=(Arm(40, 110, 6, 40), Arm(45, 95, -8, 65)),
        hips=Turn(28),
        chest=Turn(82, 6, 0),
        head=Turn(108),
    ),
    KeyPose.HANG: PoseSpec(
        (FootSpec(0.06, -0.02, 42), FootSpec(-0.04, -0.08, 52)),
        _both(Arm(146, 24, 12)),
        chest=Turn(-3),
        head=Turn(-14),
        fist=0.6,
    ),
}

_GATHERED = PoseSpec(
    _both(FootSpec(0, 0.42, 50)), hips=Turn(-14), chest=Turn(22), head=Turn(42), is_tucked=True
)

# For anything on more than two legs. The feet of the leading side move as one diagonal.
QUADRUPED = {
    KeyPose.STAND: PoseSpec(shift=(0, 0, -0.01)),
    KeyPose.CROUCH: PoseSpec(shift=(0, 0, -0.3), head=Turn(10)),
    KeyPose.WALK_REACH: PoseSpec(
        (FootSpec(0.36, 0.01, -4), FootSpec(-0.4, 0, 30)), shift=(0, 0, -0.04), hips=Turn(0, 0, -3)
    ),
    KeyPose.WALK_PASS: PoseSpec(
        (FootSpec(), FootSpec(-0.04, 0.13, 55)), shift=(0, 0, -0.04), hips=Turn(0, 2), head=Turn(2)
    ),
    KeyPose.RUN_REACH: PoseSpec(
        (FootSpec(0.55, 0.1, 0, 0.85), FootSpec(-0.6, 0.12, 65, 0.85)),
        shift=(0, 0, -0.07),
        hips=Turn(0, 0, -4),
        head=Turn(6),
    ),
    KeyPose.RUN_PASS: PoseSpec(
        (FootSpec(width=0.8), FootSpec(-0.04, 0.28, 85)),
        shift=(0, 0, -0.07),
        hips=Turn(0, 2),
        head=Turn(9),
    ),
    KeyPose.CROUCH_REACH: PoseSpec(
        (FootSpec(0.32, 0.01, 0), FootSpec(-0.34, 0, 25)), shift=(0, 0, -0.26), head=Turn(12)
    ),
    KeyPose.CROUCH_PASS: PoseSpec(
        (FootSpec(), FootSpec(0, 0.1, 45)), shift=(0, 0, -0.26), head=Turn(12)
    ),
    KeyPose.RISING: PoseSpec(
        _both(FootSpec(-0.3, 0.22, 70)), hips=Turn(-12), chest=Turn(-14), is_tucked=True
    ),
    KeyPose.FALLING: PoseSpec(
        _both(FootSpec(0.25, 0.15, 15)), hips=Turn(8), chest=Turn(10), head=Turn(4), is_tucked=True
    ),
    KeyPose.FLIP_TUCK: _GATHERED,
    KeyPose.FORWARD_TUCK: _GATHERED,
    KeyPose.SIDE_TUCK: replace(_GATHERED, hips=Turn(), chest=Turn(8), head=Turn(15)),
    KeyPose.HANG: PoseSpec(),
}
