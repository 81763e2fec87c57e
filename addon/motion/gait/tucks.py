"""Suits the tucked poses to a body with a large head, or a level trunk."""

from dataclasses import replace

import numpy as np

from ..choices import KeyPose, Role
from ..math.arrays import length, lerp, smoothstep
from ..skeleton.body import Body
from .pose_specs import QUADRUPED, Arm, PoseSpec, Turn

ROLES = KeyPose.FLIP_TUCK, KeyPose.FORWARD_TUCK, KeyPose.SIDE_TUCK
_LARGE_HEAD = 0.6, 1.0  # its width, in arm lengths
_ARM_ASIDE = Arm(15, 30, 35)


def head_crowding(body: Body) -> float:
    """From 0 for a person, to 1 for a head so large that raised arms have no room under it."""
    arms = [limb for limb in body.limbs if limb.role is Role.ARM]
    skull = body.placed_outline(body.skeleton.rest, body.head)[0]
    if not (arms and len(skull)):
        return 0.0
    reach = length(np.diff(body.limb_points(body.skeleton.rest, arms)[0], axis=1)).sum(axis=1)
    return float(smoothstep(np.ptp(skull @ body.right) / reach.max(), *_LARGE_HEAD))


def arms_aside(spec: PoseSpec, share: float) -> PoseSpec:
    """Out to the sides, where a large head turns past them."""
    left, right = (Arm(*lerp(np.array(arm), np.array(_ARM_ASIDE), share)) for arm in spec.arms)
    return replace(spec, arms=(left, right))


def suited(body: Body, role: KeyPose, tuck: PoseSpec) -> PoseSpec:
    """A level trunk curls as a quadruped's does, and a large head is bowed less."""
    if body.is_level:
        level = QUADRUPED[role]
        return replace(tuck, hips=level.hips, chest=level.chest, head=level.head)
    share = head_crowding(body)
    chest, head = (
        Turn(*lerp(np.array(part), np.array(tuck.hips), 0.55 * share))
        for part in (tuck.chest, tuck.head)
    )
    return replace(arms_aside(tuck, share), chest=chest, head=head)
