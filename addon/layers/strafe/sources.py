"""The cycle that Generate Six starts from when a character has none: a Stride's."""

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
from ..stride import Stride
from ..travel import Mode, Travel

STRIDE = Stride(Travel(Mode.IN_PLACE), crouch="")

_SAMPLES = 48


def from_key_poses(context: Context, placement: Floats, gait: Gait) -> Member:
    """`placement` is the one matrix that tells the character's size in the scene."""
    body, meters, pace = context.body, context.surroundings.meters_per_unit, STRIDE.pace(gait)
    space = PlanSpace.of(body, placement, meters)
    speed = pace.speed * space.tempo / meters
    times = np.linspace(0.0, pace.step / 50 * space.leg / speed, _SAMPLES + 1)
    rest = posing.repeated(body.skeleton.rest, len(times))
    block = Block.of(body, times, rest, np.tile(placement[:1], (len(times), 1, 1)))
    block = replace(block, parameters={STRIDE.travel.speed: Signal.constant(speed)})
    solver = STRIDE.prepare(context)
    pose = solver.step(block, finish(solver.start(block)).state)[0].pose
    lap = laps.of(body, of_pose(f"{gait.value} Poses", body, pose, 1.0 / times[1]))
    return members.of(body, lap, reading.of(body, lap))
