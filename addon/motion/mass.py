"""The center of mass, from the share of a body's weight that each of its segments has."""

from functools import lru_cache

import numpy as np

from . import matrices
from .arrays import TINY, Floats, length
from .body import Body, Limb
from .markup import Role
from .pose import Pose

# Rounded from Dempster's table for the human body.
_PELVIS = 0.142
_CHAINS = {Role.SPINE: 0.355, Role.NECK: 0.012, Role.HEAD: 0.069, Role.TAIL: 0.02}
_LIMBS = {Role.ARM: (0.028, 0.016, 0.006), Role.LEG: (0.1, 0.0465, 0.0145)}
_ALONG_LIMB = 0.43  # a limb's segment is heavier toward the trunk


def center(body: Body, pose: Pose) -> Floats:
    """Armature-space points (samples, 3)."""
    marks, weights = _segments(body)
    return np.einsum("smi,m->si", body.skeleton.points(pose, marks), weights)


@lru_cache(maxsize=32)
def _segments(body: Body) -> tuple[list[tuple[int, Floats]], Floats]:
    skeleton = body.skeleton

    def toward(joint: int, onward: int) -> Floats:
        if onward == joint:
            return skeleton.tips[joint]
        inward = matrices.inverse(skeleton.rest_matrices[joint])
        return matrices.apply_to_points(inward, skeleton.heads[onward])

    marks, weights = [(body.hips, np.zeros(3))], [_PELVIS]
    for span in body.spans:
        if isinstance(span, Limb):
            joints, onward = (span.upper, span.lower, span.tip), (span.lower, span.tip, span.tip)
            marks += [(j, _ALONG_LIMB * toward(j, o)) for j, o in zip(joints, onward, strict=True)]
            weights += _LIMBS[span.role]
        elif span.role in _CHAINS:
            onward = (*span.joints[1:], span.joints[-1])
            reaches = np.array([toward(*pair) for pair in zip(span.joints, onward, strict=True)])
            marks += zip(span.joints, 0.5 * reaches, strict=True)
            weights += list(_CHAINS[span.role] * length(reaches) / (length(reaches).sum() + TINY))
    return marks, np.array(weights) / sum(weights)
