"""Fits capsules to a character's body."""

from dataclasses import dataclass

import numpy as np

from ..choices import Role
from ..math import matrices, shapes
from ..math.arrays import Floats, Indices, length
from .body import Body
from .markup import Limb
from .skeleton import NONE

# In leg lengths, for a skeleton without a mesh.
_USUAL_RADII = {
    Role.SPINE: 0.14,
    Role.NECK: 0.06,
    Role.HEAD: 0.11,
    Role.ARM: 0.05,
    Role.LEG: 0.07,
    Role.TAIL: 0.04,
}
_FEWEST_POINTS = 12


@dataclass(frozen=True, eq=False)
class Capsule:
    joint: int
    ends: Floats  # (2, 3), in the joint's own space
    radius: float
    outline: Floats | None = None  # the outermost points of its skin, in the same space


def fit(body: Body, points: Floats, owners: Indices, loose: set[int]) -> list[Capsule]:
    """A capsule for each segment of the trunk, limbs and tail. `points` are the skin at rest,
    in armature space, each with the joint that moves it most. Those of wings and of `loose`
    joints are left out.
    """
    skeleton, roles, loose = body.skeleton, _segments(body), loose.union(body.joints(Role.WING))
    segment_of: list[int] = []
    for joint, parent in enumerate(skeleton.parents):
        inherited = NONE if parent == NONE or joint in loose else segment_of[parent]
        segment_of.append(joint if joint in roles else inherited)
    segments = np.array(segment_of)[owners]
    found: list[Capsule] = []
    for joint, role in sorted(roles.items()):
        inward = matrices.inverse(skeleton.rest_matrices[joint])
        skin = matrices.apply_to_points(inward, points[segments == joint])
        if len(skin) >= _FEWEST_POINTS:
            # A head's outline includes its ears, but not long hair.
            below = points[np.isin(owners, skeleton.below([joint]))] if role is Role.HEAD else []
            whole = matrices.apply_to_points(inward, np.array(below)) if len(below) else skin
            is_short = np.ptp(whole, axis=0).max() < np.ptp(skin, axis=0).max() + 0.5 * body.size
            outline = whole if is_short else skin
            found.append(Capsule(joint, *_around(skin), outline[outermost(outline)]))
        elif not len(points):
            onward = [j for j in roles if j != joint and segment_of[skeleton.parents[j]] == joint]
            reach = skeleton.tips[joint]
            if onward:
                reach = matrices.apply_to_points(inward, skeleton.heads[onward[0]])
            found.append(
                Capsule(joint, np.outer([0.1, 0.9], reach), _USUAL_RADII[role] * body.size)
            )
    return found


def girth(body: Body, points: Floats, owners: Indices) -> float:
    """The width of the skin of the trunk, leaving out what sticks out of it."""
    trunk = points[np.isin(owners, [body.hips, *body.joints(Role.SPINE)])]
    across = np.abs((trunk - body.skeleton.heads[body.hips]) @ body.right)
    return 2.0 * float(np.percentile(across, 92)) if len(trunk) >= _FEWEST_POINTS else 0.0


def _segments(body: Body) -> dict[int, Role]:
    roles = {body.hips: Role.SPINE}
    for span in body.spans:
        if isinstance(span, Limb):
            roles |= dict.fromkeys((span.upper, span.lower, span.tip), span.role)
        elif span.role in _USUAL_RADII:
            roles |= dict.fromkeys(span.joints, span.role)
    return roles


def _around(skin: Floats) -> tuple[Floats, float]:
    """Meshes are dense where they have detail, so the points are first thinned to an even grid."""
    cell = max(float(np.ptp(skin, axis=0).max()) / 12, 1e-9)
    skin = skin[np.unique(np.round(skin / cell), axis=0, return_index=True)[1]]
    axes = np.linalg.svd(skin - skin.mean(axis=0), full_matrices=False)[2]
    low, high = np.percentile(skin @ axes.T, [2, 98], axis=0)
    middle, extents = 0.5 * (low + high) @ axes, 0.5 * (high - low)
    reach = max(float(extents[0] - extents[1:].mean()), 0.0) if len(axes) > 1 else 0.0
    ends = middle + np.outer([-reach, reach], axes[0])
    return ends, float(np.percentile(length(skin - shapes.nearest_on_segment(skin, *ends)), 60))


def outermost(skin: Floats, steps: int = 3) -> Indices:
    """The extreme points along the directions of a grid, whichever way the bone is rolled.

    There are 26 directions for one step from its middle, 98 for two, and 218 for three.
    """
    if len(skin) <= 3:
        return np.arange(len(skin))
    grid = np.indices([2 * steps + 1] * 3).reshape(3, -1).T - steps
    axes = np.linalg.svd(skin - skin.mean(axis=0), full_matrices=False)[2]
    evened = skin @ axes.T / np.maximum(np.ptp(skin @ axes.T, axis=0), 1e-12)
    return np.unique((evened @ grid[np.abs(grid).max(axis=1) == steps].T).argmax(axis=0))
