"""Two-bone inverse kinematics."""

from collections.abc import Sequence

import numpy as np

from . import matrices, rotations
from .arrays import (
    TINY,
    Floats,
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
from .body import Limb
from .pose import Pose
from .skeleton import NONE, Skeleton

# Below this bend the pose says too little about the hinge, and the hint takes over.
_NEARLY_STRAIGHT = np.sin(np.radians(20))
# A limb that is bent the wrong way crosses over while it shortens by this share of its length.
_CROSSOVER = 0.003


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
