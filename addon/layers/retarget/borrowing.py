"""A clip of another character's, retargeted so that any layer can play it."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...motion import clip as clips
from ...motion import posing
from ...motion.body import Body
from ...motion.clip import Clip, Keying
from ...motion.retarget.puppet import Performance
from ...work import finish
from ..block import Block
from ..kind import Context, Surroundings
from ..sets import Casting
from . import Retarget


@lru_cache(maxsize=256)
def clip(body: Body, source: Performance, casting: Casting, fps: float, has_controls: bool) -> Clip:
    context = Context(body, body.skeleton.index.get, surroundings=Surroundings(fps))
    context = replace(context, has_controls=has_controls, performances={casting: source})
    frames = np.union1d(
        np.arange(math.ceil(source.first), source.last), [source.first, source.last]
    )
    rest = posing.repeated(body.skeleton.rest, len(frames))
    block = Block.held(body, frames / fps, rest, np.tile(np.eye(4), (len(frames), 1, 1)))
    # A pose says nothing of whether its feet are meant to be down.
    solver = Retarget(*casting, planting=float(len(frames) > 1)).prepare(context)
    pose = solver.step(block, finish(solver.start(block)).state)[0].pose
    keyed = np.isin(np.arange(len(body.skeleton)), posing.posed_joints(body, pose))
    keying = Keying(keyed, [np.zeros(0)] * len(keyed), repeats=False)
    return clips.analyze(casting.title, body, frames, fps, pose, keying)
