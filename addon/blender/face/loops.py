"""Bake Living Expressions: one seamless loop of the face for each expression."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import LissomError
from ...layers.block import Block
from ...layers.face import Expressions, LivingFace
from ...layers.layer import Layer
from ...layers.stack import Stack
from ...motion.face.face import Slider
from ...motion.rigs.binding import Binding
from ...motion.signal import Signal
from ...work import Work, finish
from .. import bake, poses, solve, stack
from ..action_writer import Track
from ..characters import Character
from ..shape_keys import clips, drivers

SECONDS, USUAL_SECONDS = (0.5, 120.0), 6.0


def bake_all(obj: Character, seconds: float) -> Work[list[Any]]:
    """Each runs from frame 1 to one frame past its length, which is the first again.

    With a loop clip, the length is the nearest whole number of its laps.
    """
    bake.require_bakeable(obj)
    if not SECONDS[0] <= seconds <= SECONDS[1]:
        raise LissomError(f"A loop must be from {SECONDS[0]:g} to {SECONDS[1]:g} seconds long.")
    chosen = stack.nearest_of_kind(obj, LivingFace.kind)
    living: Any = chosen.read() if chosen else Layer(LivingFace(), id="living")
    layers = [Layer(Expressions(), id="expressions"), replace(living, mute=False, solo=False)]
    solver = solve.Solver()
    given, context = yield from solve.study(obj, layers, solver)
    acting, face = context.acting, solver.inputs.face
    assert face is not None
    posed = [own for own in acting.face.expressions if own.pose or own.is_personality]
    if not posed:
        raise LissomError("The face has no expressions; capture one first.")
    laps = [context.recording(name).times[-1] for name in living.settings.recordings()]
    lap = max(laps, default=0.0) or 1 / given.fps
    count = max(2, round(max(1, round(seconds / lap)) * lap * given.fps))
    rows, frames = np.zeros(count + 1, dtype=int), np.arange(count + 1.0) + 1
    settings = replace(living.settings, target="", period=count / given.fps)
    layers[1] = replace(layers[1], settings=settings, weight_parameter="")
    face = replace(face, rows=np.tile(acting.face.held, (len(rows), 1)))
    binding = Binding(given.binding.rig, given.body.skeleton, given.binding.sample[rows])
    block = Block.held(
        given.body, (frames - 1) / given.fps, binding.pose, given.sample.placement[rows]
    )
    results: list[tuple[str, Any, Any]] = []
    for number, expression in enumerate(posed):
        sliders = {(expression.name, Slider.FULL): Signal.constant(1.0)}
        layered = Stack(layers, replace(context, face=replace(acting, sliders=sliders)), ())
        result = finish(layered.solve(replace(block, face=face.rows), {}))
        change = binding.change(result.pose, given.body.size)
        results.append(
            (expression.name, face.with_bones(result.face, binding, change), result.face)
        )
        yield (number + 1) / len(posed)
    # Every loop keys the same bones, so that none leaves a pose behind for the next.
    bones = sorted({bone for _, change, _ in results for bone in change.bones})
    actions: list[Any] = []
    for name, change, result in results:
        channels = binding.sample.channels.copy()
        channels[:, change.bones] = change.channels
        action = bake.write(obj, poses.clip_tracks(obj, channels, bones), f"{name} Living")
        shapes: dict[str, list[Track]] = {}
        for at, values in face.all_shapes(result).items():
            shapes.setdefault(at.mesh, []).append(drivers.track(at.name, frames, values))
        clips.write(obj, action, shapes)
        bake.mark(obj, action)
        action.use_frame_range = action.use_cyclic = True
        action.frame_range = frames[0], frames[-1]
        actions.append(action)
    return actions
