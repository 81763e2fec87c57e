"""Keeps hands in their place against the body, so that those that meet on one meet on any."""

import numpy as np

from .. import limbs, matrices, rotations
from ..arrays import TINY, Floats, length, lerp
from ..limbs import Goal
from ..markup import Role
from ..pose import Pose
from ..skeleton import NONE
from .alignment import Alignment
from .slots import Slot

_SOFTNESS = 0.02


def places(aligned: Alignment, pose: Pose) -> dict[Slot, Floats]:
    """Each wrist from between the shoulders, along the chest's axes and in arm lengths.

    Sideways, the shoulders are at 1 whatever their width.
    """
    chest = _Chest(aligned, pose)
    found: dict[Slot, Floats] = {}
    for slot, wrist in chest.wrists.items():
        local = rotations.rotate(rotations.inverse(chest.axes), wrist - chest.middle)
        found[slot] = local / chest.arm
        found[slot][:, 0] = np.interp(local[:, 0], *chest.widths)
    return found


def keep(aligned: Alignment, pose: Pose, wanted: dict[Slot, Floats], share: float) -> None:
    """In place, and without turning the hands."""
    body, chest = aligned.body, _Chest(aligned, pose)
    for slot in chest.wrists.keys() & wanted.keys():
        local, arm = wanted[slot] * chest.arm, aligned.limbs[slot]
        local[:, 0] = np.interp(wanted[slot][:, 0], *chest.widths[::-1])
        place = lerp(chest.wrists[slot], chest.middle + rotations.rotate(chest.axes, local), share)
        turn = None if arm.end == NONE else body.skeleton.orientations(pose, [arm.end])[:, 0]
        limbs.reach(body, pose, arm, Goal(place, turn), chest.axes, _SOFTNESS)


class _Chest:
    def __init__(self, aligned: Alignment, pose: Pose) -> None:
        body = aligned.body
        arms = {s: own for s, own in aligned.limbs.items() if s.role is Role.ARM and not s.number}
        self.wrists: dict[Slot, Floats] = {}
        if len(arms) != 2:
            return
        points = body.limb_points(pose, list(arms.values()))
        self.wrists = dict(zip(arms, points[:, :, 2].swapaxes(0, 1), strict=True))
        self.middle = points[:, :, 0].mean(axis=1)
        own = body.skeleton.orientations(pose, [body.chest])[:, 0]
        self.axes = rotations.multiply(own, aligned.axes[body.chest])
        self.arm = max(float(length(np.diff(points[0], axis=1)).sum()) / 2, TINY)
        one, other = matrices.origin(aligned.reference.posed[[a.upper for a in arms.values()]])
        half = max(float(length(one - other)) / 2, 0.01 * self.arm)
        far = half + 9 * self.arm
        self.widths = np.array([[-far, -half, half, far], [-10.0, -1.0, 1.0, 10.0]])
