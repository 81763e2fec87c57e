"""The skeleton that a game gets: one root, at the origin, in the game's units."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from . import matrices, travel
from .arrays import Floats
from .body import Body
from .pose import Pose
from .skeleton import NONE, Skeleton

_NO_SHEAR = 1e-4


class Travel(Enum):
    AS_ANIMATED = "As Animated"
    ROOT_MOTION = "Root Motion"
    IN_PLACE = "In Place"


@dataclass(frozen=True, eq=False)
class GameSkeleton:
    skeleton: Skeleton
    sources: list[str]  # the joint that each one follows; none for a root that was added
    space: Floats  # from armature space

    @staticmethod
    def of(
        joints: Skeleton, kept: Collection[str], root: str, space: Floats, *, needs_root: bool
    ) -> "GameSkeleton":
        """A joint that is not kept hands its children to its parent."""
        numbers = [joint for joint, name in enumerate(joints.names) if name in kept]
        parents = {
            joint: next(
                (j for j in reversed(joints.lineage(joint)[:-1]) if joints.names[j] in kept), NONE
            )
            for joint in numbers
        }
        tops = [joint for joint in numbers if parents[joint] == NONE]
        top = joints.lineage(joints.index[root])[0] if root in joints.index else NONE
        if top in tops:
            parents |= {joint: top for joint in tops if joint != top}
        own, scale = joints.rearranged(parents), abs(float(matrices.uniform_scale_of(space)))
        rest = space @ own.rest_matrices
        own = replace(
            own,
            rest_matrices=matrices.compose(matrices.origin(rest), matrices.rotation_of(rest)),
            lengths=own.lengths * scale,
            connected=np.zeros(len(own), dtype=bool),
        )
        if len(own.tops) == 1 and (root or not needs_root):
            return GameSkeleton(own, list(own.names), space)
        return GameSkeleton(_under_new_root(own), ["", *own.names], space)

    def posed(self, body: Body, pose: Pose, motion: Floats, path: Floats, way: Travel) -> Floats:
        """Matrices in the game's space. `motion` is the object's, and `path` all the travel."""
        joints, space = body.skeleton, self.space
        posed = motion[:, None] @ joints.matrices(pose)
        if body.root != NONE and way is not Travel.AS_ANIMATED:
            scale = matrices.scale_of(posed[:, body.root])
            posed[:, body.root] = path @ joints.rest_matrices[body.root]
            posed[:, body.root, :3, :3] *= scale[:, None]
        if way is Travel.IN_PLACE:
            posed, path = matrices.inverse(path)[:, None] @ posed, 0.0 * path + np.eye(4)
        posed = space @ posed[:, [joints.index.get(name, 0) for name in self.sources]]
        posed[..., :3, :3] /= abs(float(matrices.uniform_scale_of(space)))
        if not self.sources[0]:
            posed[:, 0] = space @ path @ matrices.inverse(space)
        return posed

    def pose(self, posed: Floats) -> Pose:
        """Where a hierarchy cannot hold the shear, each joint keeps its place and orientation."""
        parents = np.array(self.skeleton.parents)
        above = np.where((parents == NONE)[:, None, None], np.eye(4), posed[:, parents])
        local = matrices.inverse(above) @ posed
        is_exact = matrices.shear_of(local).max() < _NO_SHEAR
        return Pose.from_matrices(local) if is_exact else self.skeleton.pose_from(posed)

    def converted(self, change: Floats) -> "GameSkeleton":
        """In other axes and units."""
        rest, scale = change @ self.skeleton.rest_matrices, float(matrices.uniform_scale_of(change))
        rest[:, :3, :3] /= scale
        skeleton = replace(self.skeleton, rest_matrices=rest, lengths=self.skeleton.lengths * scale)
        return GameSkeleton(skeleton, self.sources, change @ self.space)


def path_of(body: Body, times: Floats, pose: Pose) -> Floats:
    """The root's motion, or a path under the hips if they roam without it."""
    path = body.root_motion(pose)
    if not body.legs or not travel.roams(body, travel.carry(body, pose, matrices.inverse(path))):
        return path
    return travel.under_hips(body, times, pose, travel.SMOOTHING)


def _under_new_root(joints: Skeleton) -> Skeleton:
    names = ("root", *(f"root.{number:03}" for number in range(1, len(joints) + 1)))
    return Skeleton(
        (next(name for name in names if name not in joints.index), *joints.names),
        (NONE, *(parent + 1 for parent in joints.parents)),
        np.concatenate([np.eye(4)[None], joints.rest_matrices]),
        np.append(joints.lengths.max(), joints.lengths),
        np.append(False, joints.connected),
    )
