"""A Stride's gaits as finished cycles, for the layers that blend clips."""

from dataclasses import replace

import numpy as np

from ...motion import posing
from ...motion.arrays import Floats
from ...motion.blending import laps, members, reading
from ...motion.blending.members import Member
from ...motion.clip import of_pose
from ...motion.gait.key_poses import Gait
from ...motion.gait.space import PlanSpace
from ...motion.signal import Signal
from ...work import finish
from ..block import Block
from ..kind import Context
from ..travel import Mode, Travel
from .settings import StrideSettings, WallRun
from .solver import StrideSolver

_SAMPLES = 48


class Cycles:
    def __init__(self, settings: StrideSettings, context: Context, placement: Floats) -> None:
        """`placement` is the one matrix that tells the character's size in the scene."""
        self._body, self._placement = context.body, placement[:1]
        self._space = PlanSpace.of(self._body, placement, context.surroundings.meters_per_unit)
        on_the_flat = replace(settings, ground="", wall_run=WallRun(), crouch="crouch", loop=False)
        self._solver = StrideSolver(replace(on_the_flat, travel=Travel(Mode.IN_PLACE)), context)

    def of(self, gait: Gait, haste: float = 1.0) -> Member:
        """At that many times the gait's own speed."""
        body, space = self._body, self._space
        speed = haste * self._solver.gaits.speed(gait, space)
        stride = self._walked(np.array([0.0, 0.1]), gait, speed).stepping.stride[0] / body.size
        times = np.linspace(0.0, stride / speed, _SAMPLES + 1)
        pose = self._walked(times, gait, speed).pose
        lap = laps.of(body, of_pose(f"{gait.value} Poses", body, pose, 1.0 / times[1]))
        return members.of(body, lap, reading.of(body, lap))

    def _walked(self, times: Floats, gait: Gait, speed: float) -> Block:
        rest = posing.repeated(self._body.skeleton.rest, len(times))
        block = Block.held(self._body, times, rest, np.tile(self._placement, (len(times), 1, 1)))
        values = {"speed": speed * self._space.leg, "crouch": float(gait is Gait.CROUCH)}
        block = replace(block, parameters={n: Signal.constant(v) for n, v in values.items()})
        return self._solver.step(block, finish(self._solver.start(block)).state)[0]
