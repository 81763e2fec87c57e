"""What the layers that blend clips in step share: a whole walk, and the block that it makes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..motion import travel
from ..motion.arrays import Floats
from ..motion.blending.course import Course
from ..motion.blending.ensemble import Ensemble
from ..motion.blending.trail import Trail
from ..motion.blending.walker import Walker
from ..motion.body import Body
from ..motion.gait.route import Route
from ..motion.gait.space import PlanSpace
from ..motion.pose import Pose
from .block import Block, Stepping


@dataclass(frozen=True, eq=False)
class Walked:
    ensemble: Ensemble
    trail: Trail
    travel: Floats

    @staticmethod
    def of(
        ensemble: Ensemble,
        stretches: Sequence[tuple[Course, Walker]],
        whole: Block,
        route: Route,
        space: PlanSpace,
        *,
        turns: bool,
    ) -> "Walked":
        """`route` is what the courses go along, at the samples of `whole`."""
        keyed, trails, frames = space.frames(whole.placement, whole.travel), list[Trail](), []
        starts = np.searchsorted(whole.times, [course.times[0] for course, _ in stretches])
        for (course, walker), *rows in zip(stretches, starts, [*starts[1:], None], strict=True):
            samples = route[slice(*rows)]
            trails.append(Trail.of(walker, samples.times, *course.footing(samples)))
            frames.append(course.frames(samples, keyed[slice(*rows)], turns=turns))
        path = space.travel(whole.placement, np.concatenate(frames))
        return Walked(ensemble, Trail.join(trails), path)

    def rows(self, block: Block) -> slice:
        first = int(np.searchsorted(self.trail.times, block.times[0]))
        return slice(first, first + len(block))

    def onto(
        self, body: Body, block: Block, gap: float, finish: Callable[[Pose], None] | None = None
    ) -> Block:
        """`finish` changes the pose while it is still in place."""
        trail, path = self.trail[self.rows(block)], self.travel[self.rows(block)]
        pose, feet = self.ensemble.pose(trail, block.pose, gap)
        if finish:
            finish(pose)
        stepping = replace(
            Stepping.none(len(block)),
            phase=trail.phase,
            stride=trail.stride * body.size,
            placed=np.ones(len(block)),
        )
        pose, feet = travel.carry(body, pose, path), feet.carried(path)
        return replace(block, pose=pose, feet=feet, travel=path, stepping=stepping)
