"""Two-bone inverse kinematics, for any chain and for the limbs of a body."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..choices import Role, Side
from ..math import matrices, rotations
from ..math.arrays import (
    TINY,
    Floats,
    angle_about,
    clipped,
    columns,
    cross,
    dot,
    flatten,
    length,
    lerp,
    smoothstep,
    unit,
)
from . import posing
from .body import Body
from .markup import Limb
from .pose import Pose
from .skeleton import NONE, Skeleton

# Below this bend the pose says too little about the hinge, and the hint takes over.
_NEARLY_STRAIGHT = np.sin(np.radians(20))
# A limb that is bent the wrong way crosses over while it shortens by this share of its length.
_CROSSOVER = 0.003
_KNEE_SHARE = 0.5  # of its slack that a knee gives up, before a hock opens in its place


def two_bone(
    upper: Floats, lower: Floats, target: Floats, hint: Floats, softness: float = 0.0
) -> tuple[Floats, Floats]:
    """The turn of the knee, then the turn of the whole limb, that bring its end to the target.

    `upper` runs from hip to knee, `lower` from knee to ankle and `target` from hip to goal, all
    in one space. `hint` is where the knee points when the limb is too straight to tell.
    `softness` is the share of the limb's length over which it eases into full stretch.
    A target at the ankle gives no turn at all, however straight the limb.
    """
    limb, thigh, shin = upper + lower, length(upper), length(lower)
    now, full = length(limb), thigh + shin
    wanted = soften(length(target), now, full, softness)

    natural = cross(upper, lower) / np.maximum(thigh * shin, TINY**2)[..., None]
    doubt = (1.0 - smoothstep(length(natural), 0.0, _NEARLY_STRAIGHT)) * (dot(upper, lower) > 0)
    hinge = unit(natural + unit(cross(hint, limb)) * doubt[..., None])

    # Turning about the hinge changes only the parts of both bones that are square to it.
    flat_upper, flat_lower = flatten(upper, hinge), flatten(lower, hinge)
    sine, cosine = dot(cross(flat_upper, flat_lower), hinge), dot(flat_upper, flat_lower)
    bend, leverage = np.arctan2(sine, cosine), np.maximum(2.0 * np.hypot(sine, cosine), TINY)
    new_bend = np.arccos(clipped(np.cos(bend) + (wanted**2 - now**2) / leverage, -1.0, 1.0))
    if (bend < 0).any():
        crossed = smoothstep(now - wanted, 0.0, _CROSSOVER * full)
        new_bend = np.where(bend < 0, lerp(-new_bend, new_bend, crossed), new_bend)

    knee = rotations.from_vector(hinge * (new_bend - bend)[..., None])
    return knee, rotations.between(upper + rotations.rotate(knee, lower), target)


def soften(wanted: Floats, now: Floats, full: Floats, softness: float) -> Floats:
    """Approach full stretch ever more slowly, so the knee never snaps straight.

    Easing starts no earlier than the present reach, so it never bends what the animator posed.
    """
    start = np.maximum(now, full * (1.0 - softness))
    room = np.maximum(full - start, TINY)
    beyond = np.maximum(wanted - start, 0.0)
    return np.minimum(wanted, start) + room * (1.0 - np.exp(-beyond / room))


def reach(
    skeleton: Skeleton,
    pose: Pose,
    limbs: Sequence[Limb],
    targets: Floats,
    hints: Floats,
    softness: float,
) -> None:
    """Turn limbs in `pose` so that their ankles or wrists meet armature-space targets.

    `targets` and `hints` are samples by limbs.
    """
    for number, limb in enumerate(limbs):
        if limb.hock != NONE:
            _fold_hock(skeleton, pose, limb, targets[:, number])
    uppers, lowers = [limb.upper for limb in limbs], [limb.lower for limb in limbs]
    parents = [skeleton.parents[joint] for joint in (*uppers, *lowers)]
    posed = skeleton.matrices(pose, [*parents, *lowers, *(limb.tip for limb in limbs)])
    above, thigh, shin, tip = (posed[:, n * len(limbs) : (n + 1) * len(limbs)] for n in range(4))
    # In the space of its parent a limb stays rigid, even where the body is squashed.
    inward = matrices.inverse(above)
    tails = np.array([skeleton.tips[limb.lower] * (limb.end == NONE) for limb in limbs])
    ankle = matrices.apply_to_points(inward, matrices.apply_to_points(tip, tails))
    knee = matrices.apply_to_points(inward, matrices.origin(shin))
    hip = columns(pose.position, uppers)
    bend, swing = two_bone(
        knee - hip,
        ankle - knee,
        matrices.apply_to_points(inward, targets) - hip,
        matrices.apply_to_vectors(inward, hints),
        softness,
    )
    back = rotations.inverse(matrices.rotation_of(matrices.product(inward, thigh)))
    bend[..., 1:] = rotations.rotate(back, bend[..., 1:])
    pose.rotation[:, lowers] = rotations.multiply(bend, pose.rotation[:, lowers])
    pose.rotation[:, uppers] = rotations.multiply(swing, pose.rotation[:, uppers])


def _fold_hock(skeleton: Skeleton, pose: Pose, limb: Limb, target: Floats) -> None:
    """So that the two bones below the knee open and close in step with the whole leg."""
    posed = skeleton.matrices(pose, [limb.upper, limb.lower, limb.hock, limb.end])
    hip, knee, hock, ankle = matrices.origin(posed).transpose(1, 0, 2)
    wanted, now, span = length(target - hip), length(ankle - hip), length(ankle - knee)
    slack = length(knee - hip) + span - now
    least = 1.0 + (wanted - now - _KNEE_SHARE * slack) / np.maximum(span, TINY)
    share = np.maximum(wanted / np.maximum(now, TINY), least)
    turn, _ = two_bone(hock - knee, ankle - hock, (ankle - knee) * share[:, None], hock - knee, 0.1)
    turn[..., 1:] = rotations.rotate(
        rotations.inverse(matrices.rotation_of(posed[:, 2])), turn[..., 1:]
    )
    pose.rotation[:, limb.hock] = rotations.multiply(pose.rotation[:, limb.hock], turn)


class LimbGoal(NamedTuple):
    """By sample, in armature space."""

    place: Floats  # of the wrist or ankle
    rotation: Floats | None = None  # with none, the hand or foot goes along with the limb
    pole: Floats | None = None  # what the elbow or knee points at


def pole_hint(body: Body, limb: Limb) -> Floats:
    """Where a straight limb's knee or elbow points: right, forward and up."""
    outward = 0.3 if limb.side is Side.RIGHT else -0.3
    is_knee = limb.role is Role.LEG and body.bends_forward(limb)
    return np.array([0.0, 1.0, 0.0] if is_knee else [outward, -1.0, -0.3])


def reach_goal(
    body: Body, pose: Pose, limb: Limb, goal: LimbGoal, axes: Floats, softness: float
) -> None:
    """In place. `axes` are the character's; see `Body.axes`."""
    skeleton, hint = body.skeleton, pole_hint(body, limb)
    reach(
        skeleton, pose, [limb], goal.place[:, None], rotations.rotate(axes, hint)[:, None], softness
    )
    if goal.pole is not None:
        top, middle, end = np.moveaxis(body.limb_points(pose, [limb])[:, 0], 1, 0)
        line = unit(end - top)
        now, wanted = flatten(middle - top, line), flatten(goal.pole - top, line)
        angle = angle_about(now, wanted, line)
        posing.bend(skeleton, pose, [limb.upper], line * angle[:, None])
    if goal.rotation is not None and limb.end != NONE:
        posing.orient(skeleton, pose, limb.end, goal.rotation)
