"""The plan of a Stride at each sample, in armature space."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ...motion import rotations
from ...motion.arrays import Floats, resample
from ...motion.feet import Feet
from ...motion.gait.plan import Plan, Planner
from ..block import Block


@dataclass(frozen=True, eq=False)
class Walk:
    feet: Feet
    times: Floats
    shares: Floats  # see `Pace`
    phases: Floats  # of the body, then of each leg
    stride: Floats
    travel: Floats  # carries the root
    carriage: Floats  # carries the hips
    bank: Floats
    curl: Floats

    @staticmethod
    def sampled(
        plan: Plan, planner: Planner, block: Block, frames: Floats, treadmill: Floats
    ) -> "Walk":
        """`frames` are the root's, and `treadmill` is what the plan travels and they do not."""
        space, pace = planner.space, plan.pace

        def sample(series: Floats) -> Floats:
            return resample(series, plan.times, block.times)

        carriage, feet = sample(plan.carriage), plan.feet.resample(plan.times, block.times)
        carriage[:, :3, 3] -= treadmill
        standing = np.array([keys.standing for keys in planner.keys])
        feet = replace(
            feet,
            ball=feet.ball - treadmill[:, None],
            rotation=rotations.multiply(feet.rotation, standing),
            lift=feet.lift * space.size,
        )
        return Walk(
            feet.carried(space.to_armature(block.placement)),
            block.times,
            sample(pace.shares),
            sample(np.column_stack([pace.phase, pace.phase[:, None] - pace.offsets])),
            sample(pace.stride) * space.size,
            space.travel(block.placement, frames),
            space.travel(block.placement, carriage),
            sample(plan.bank),
            sample(plan.curl),
        )

    @staticmethod
    def join(parts: Sequence["Walk"]) -> "Walk":
        arrays = zip(*(part._arrays for part in parts), strict=True)
        return Walk(Feet.join([part.feet for part in parts]), *map(np.concatenate, arrays))

    def during(self, block: Block) -> "Walk":
        first = int(np.searchsorted(self.times, block.times[0]))
        rows = slice(first, first + len(block))
        return Walk(self.feet[rows], *(array[rows] for array in self._arrays))

    @property
    def _arrays(self) -> list[Floats]:
        return [getattr(self, field.name) for field in fields(self)[1:]]
