"""A skeleton as a stick figure, with the measurements that detection needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import matrices
from ..arrays import Flags, Floats, distance, length
from ..skeleton import Skeleton
from . import names


@dataclass(frozen=True, eq=False)
class Figure:
    skeleton: Skeleton
    posed: Floats  # (joints, 4, 4), armature space: the rest pose, or a pose to use in its place
    world: Floats  # (3, 3): the armature's rotation in the world
    skinned: Flags | None = None  # joints that move a mesh; None without a mesh

    @cached_property
    def heads(self) -> Floats:
        return self.posed[:, :3, 3]

    @cached_property
    def tails(self) -> Floats:
        return matrices.apply_to_points(self.posed, self.skeleton.tips)

    @cached_property
    def hints(self) -> list[frozenset[str]]:
        found = [names.hints(name) for name in self.skeleton.names]
        shared = frozenset.intersection(*found) if len(found) > 8 else frozenset[str]()
        return [hints - shared for hints in found]  # a prefix on every bone says nothing

    @cached_property
    def reach(self) -> Floats:
        """The longest way from each joint down to the end of a branch."""
        reach = np.zeros(len(self.skeleton))
        for joint in reversed(range(len(reach))):
            onward = [self._via(joint, child, reach) for child in self.skeleton.children[joint]]
            # Importers guess the length of a last bone, so it only counts for part.
            reach[joint] = max(onward, default=0.5 * float(length(self.skeleton.tips[joint])))
        return reach

    @cached_property
    def extent(self) -> float:
        points = self.heads if len(self.heads) > 8 else np.vstack([self.heads, self.tails])
        return max(float(np.ptp(points, axis=0).max()), 1e-6)

    def main_path(self, joint: int) -> list[int]:
        """From a joint down its longest branch, passing helper bones by."""
        path = [joint]
        while children := self.skeleton.children[path[-1]]:
            path.append(max(children, key=lambda child: self._promise(path[-1], child)))
        return path

    def branches(self, joint: int) -> list[int]:
        """The children that lead somewhere, unlike twist bones and sockets."""
        return [child for child in self.skeleton.children[joint] if self.skeleton.children[child]]

    def steps(self, path: list[int]) -> Floats:
        return length(np.diff(self.heads[path], axis=0))

    def is_marker(self, joint: int) -> bool:
        """Whether a bone only marks where its parent ends."""
        if self.skeleton.children[joint]:
            return False
        return "marker" in self.hints[joint] or not self.is_skinned(joint)

    def is_skinned(self, joint: int) -> bool:
        return self.skinned is None or bool(self.skinned[joint])

    def _via(self, joint: int, child: int, reach: Floats) -> float:
        return distance(self.heads[child], self.heads[joint]) + float(reach[child])

    def _promise(self, joint: int, child: int) -> float:
        dead_end = not self.skeleton.children[child]
        discount = 0.6 if dead_end or "helper" in self.hints[child] else 1.0
        return self._via(joint, child, self.reach) * discount
