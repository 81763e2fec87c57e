"""Bake Directions: a Strafe's loop at each of some angles, as an action."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Action

from ..errors import LissomError
from ..layers.block import Block
from ..layers.kind import Context
from ..layers.layer import Layer
from ..layers.schema import Refers, references
from ..layers.stack import Stack, audible
from ..layers.strafe import Strafe
from ..layers.travel import Mode, Travel
from ..motion import cycles, matrices, posing, travel
from ..motion.pose import Pose
from ..motion.signal import Signal
from ..work import Work, finish, portion
from . import inheritance, poses, solve
from .characters import Character
from .inputs import Input

_MOST_ANGLES = 360
_LAPS = 3  # the last is kept, so that springs above have found their rhythm
_DIRECTION, _SPEED = "\0direction", "\0speed"  # no real parameter has such a name


def bake(
    obj: Character, layer_id: str, angles: Sequence[float], speed: float, *, root_motion: bool
) -> Work[list[Action]]:
    """The layers above the Strafe are included, but for those that depend on the scene."""
    if not 0 < len(angles) <= _MOST_ANGLES or not all(map(math.isfinite, angles)):
        raise LissomError(f"List from 1 to {_MOST_ANGLES} angles, in degrees.")
    if not 0 < speed < 1e6:
        raise LissomError("The speed must be above zero.")
    layers = _layers(obj, layer_id, Mode.ROOT if root_motion else Mode.IN_PLACE)
    given, context = yield from portion(solve.study(obj, layers), 0.0, 0.2)
    values = {entry.name: entry.value for entry in obj.lissom.parameters}
    own = next(one for one in obj.lissom.layers if one.id == layer_id).strafe
    loops: dict[float, Pose] = {}
    for angle in dict.fromkeys(angles):
        values |= dict.fromkeys((own.direction, _DIRECTION), angle)
        values |= dict.fromkeys((own.travel.speed, _SPEED), speed)
        loops[angle] = _loop(given, context, layers, values)
        yield 0.2 + 0.8 * len(loops) / len(angles)
    start, end = f"{obj.name} {layers[0].name}", "Root Motion" if root_motion else "In Place"
    return [
        poses.write_clip(obj, given, pose, f"{start} {angle + 0:g} at {speed:.3g} {end}")
        for angle, pose in loops.items()
    ]


def _layers(obj: Character, layer_id: str, mode: Mode) -> list[Layer]:
    layers = inheritance.cast(obj, [layer.read() for layer in obj.lissom.layers if layer.kind])
    own, *above = layers[[layer.id for layer in layers].index(layer_id) :]
    assert isinstance(own.settings, Strafe)
    steady = replace(own.settings, travel=Travel(mode, speed=_SPEED), direction=_DIRECTION, aim="")
    kept = [
        replace(layer, solo=False)
        for layer in audible([own, *above])
        if layer is not own
        and not layer.settings.fills_scene()
        and not any(any(references(layer.settings, r)) for r in (Refers.OBJECT, Refers.COLLECTION))
    ]
    return [Layer(steady, own.name, own.id), *kept]


def _loop(given: Input, context: Context, layers: list[Layer], values: dict[str, float]) -> Pose:
    body, (own, *above) = given.body, layers
    assert isinstance(own.settings, Strafe)
    trial = _solved(
        given, context, [replace(own, settings=replace(own.settings, loop=False))], values, 2
    )
    cadence = float(np.ptp(trial.stepping.phase)) * given.fps
    if not cadence:
        raise LissomError("At that speed the character stands; choose a higher one.")
    count, looping = max(round(given.fps / cadence), 2), replace(own.settings, loop=True)
    block = _solved(
        given, context, [replace(own, settings=looping), *above], values, _LAPS * count + 1
    )
    lap = block[-count - 1 :]
    in_place = cycles.closed(travel.carry(body, lap.pose, matrices.inverse(lap.travel)), lap.times)
    return travel.carry(body, in_place, matrices.inverse(lap.travel[:1]) @ lap.travel)


def _solved(
    given: Input, context: Context, layers: list[Layer], values: dict[str, float], count: int
) -> Block:
    """Over the rest pose, so that nothing of the active action gets into the loops."""
    body, placement = given.body, np.tile(given.sample.placement[:1], (count, 1, 1))
    rest = posing.repeated(body.skeleton.rest, count)
    block = Block.of(body, np.arange(count) / given.fps, rest, placement)
    block = replace(block, parameters={name: Signal.constant(v) for name, v in values.items()})
    stack = Stack(layers, context, values)
    if not stack.stages or stack.stages[0].layer is not layers[0]:
        raise LissomError(stack.warnings[layers[0].id][0])
    return finish(stack.solve(block, {}))
