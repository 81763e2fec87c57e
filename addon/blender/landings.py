"""Puts triggers where a clip lands, or the motion of a layer such as Retarget."""

import math
from dataclasses import replace

from bpy.types import Scene

from ..errors import LissomError
from ..layers.kind import Tier
from ..motion import contacts
from ..work import Work
from . import bake, live, solve, triggers
from .characters import Character

LEAST_AIR_TIME = 0.3  # seconds; the steps of a jog are shorter
_FULL_AIR_TIME = 0.6  # seconds in the air for a trigger of strength 1


def add_triggers(obj: Character, scene: Scene, name: str, least_air_time: float) -> Work[int]:
    """Return how many landings there are. One that has such a trigger already gets no second."""
    layers = (own.read() for own in obj.lissom.layers if own.kind)
    sources = [own for own in layers if own.settings.rank() is Tier.SOURCE]
    request = replace(solve.scene_request(scene), layers=() if bake.shows_bake(obj) else sources)
    problem = yield from live.solver(obj).pose(obj, scene, request)
    given = problem.input
    if not given.body.legs:
        raise LissomError("The character has no legs to land on.")
    block = yield from problem.solve()
    found = contacts.landings(
        contacts.analyze(given.body, block.times, block.pose, block.placement), least_air_time
    )
    taken = [trigger.frame for trigger in triggers.stored(obj) if trigger.event == name]
    for time, air_time in found:
        frame = math.ceil(time * given.fps - 1e-6)
        if all(abs(frame - other) > 1 for other in taken):
            triggers.add(obj, name, frame, round(min(air_time / _FULL_AIR_TIME, 1.25), 2))
    return len(found)
