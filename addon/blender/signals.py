"""Lissom's own keyable numbers over time: weights, parameters and the sliders of expressions."""

import numpy as np

from ..motion import inbetweens
from ..motion.arrays import Floats
from ..motion.face.face import Slider
from ..motion.signal import Signal
from . import own_keys
from .action_reader import ActionReader
from .characters import Character
from .inputs import Input

_UNCHANGED = 1e-4


def over_time(given: Input, reader: ActionReader, path: str, value: float) -> Signal:
    frames = given.sample.frames
    if path in given.sample.values:
        return Signal(frames / given.fps, given.sample.values[path])
    if (path, 0) not in reader.keys:
        return Signal.constant(value)
    keys, (start, end) = reader.keys[path, 0], frames[[0, -1]]
    if (path, 0) in reader.exotic or keys.before or keys.after or not keys.is_linear_between_frames:
        corners, steps = (keys.repeated(marks, start, end) for marks in (keys.frames, keys.steps()))
        frames = inbetweens.candidates(frames, corners, steps)
    return Signal(frames / given.fps, reader.values((path, 0), frames))


def sliders(
    obj: Character, given: Input, reader: ActionReader, dragged_at: float | None
) -> tuple[dict[tuple[str, Slider], Signal], bool]:
    """With `dragged_at`, a slider that is off its keys at that frame plays as if keyed there.

    Also returns whether any is.
    """
    found: dict[tuple[str, Slider], Signal] = {}
    is_dragged = False
    for index, expression in enumerate(obj.lissom.expressions):
        for slider in Slider:
            path, value = (
                own_keys.slider_path(index, slider.value),
                getattr(expression, slider.value),
            )
            signal = over_time(given, reader, path, value)
            if (
                dragged_at is not None
                and (path, 0) in reader.keys
                and path not in given.sample.values
            ):
                keyed = np.clip(reader.values((path, 0), np.array([dragged_at]))[0], 0.0, 1.0)
                if abs(value - keyed) > _UNCHANGED:
                    others = reader.keys[path, 0].frames / given.fps
                    signal = _raised(signal, dragged_at / given.fps, value - keyed, others)
                    is_dragged = True
            found[expression.name, slider] = signal
    return found, is_dragged


def _raised(signal: Signal, time: float, by: float, key_times: Floats) -> Signal:
    """By less and less toward the keys on either side."""
    knots = np.union1d(key_times, [time])
    lift = np.interp(signal.times, knots, np.abs(knots - time) < 1e-6)
    return Signal(signal.times, signal.values + by * lift)
