"""Filters over evenly spaced samples, along the first axis. They look both ways in time."""

import numpy as np

from ...errors import LissomError
from . import rotations
from .arrays import Flags, Floats

RATE = 120  # ticks a second, of the clock that keeps a result the same at any frame rate
_MOST_SECONDS = 3700  # an hour, and the margins that a plan adds


def clock(start: float, end: float) -> Floats:
    """The ticks that cover a stretch of time."""
    require_plannable(end - start)
    return np.arange(np.floor(start * RATE), np.ceil(end * RATE) + 1) / RATE


def require_plannable(seconds: float) -> None:
    if seconds > _MOST_SECONDS:
        raise LissomError("The frame range lasts over an hour, which is past the limit for steps.")


def blur(series: Floats, width: float) -> Floats:
    """A Gaussian, `width` in samples. Mirrored about each end, so a steady slope stays steady."""
    reach = max(1, round(3 * width))
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    padded = np.pad(
        series.reshape(len(series), -1), ((reach, reach), (0, 0)), "reflect", reflect_type="odd"
    )
    blurred = [np.convolve(column, kernel / kernel.sum(), "valid") for column in padded.T]
    return np.column_stack(blurred).reshape(series.shape)


def highest_near(series: Floats, reach: float) -> Floats:
    """The largest value within `reach` samples."""
    result, covered = series.copy(), 0
    while covered < round(reach):
        step = min(covered + 1, round(reach) - covered)
        earlier = result.copy()
        np.maximum(result[step:], earlier[:-step], out=result[step:])
        np.maximum(result[:-step], earlier[step:], out=result[:-step])
        covered += step
    return result


def envelope(series: Floats, reach: float) -> Floats:
    """A smooth curve that stays above the series, to within a few percent of its peaks."""
    return blur(highest_near(series, reach), 0.45 * reach)


def slew_limited(turns: Floats, times: Floats, speed: float) -> Floats:
    """Rotations, samples by joints, with each jump spread evenly before and after it.

    `speed` is in radians a second. Slower stretches come back exactly as they are.
    """
    steps = speed * np.diff(times)
    is_fast = rotations.angle(turns[1:], turns[:-1]) > steps[:, None]
    if not len(joints := np.flatnonzero(is_fast.any(axis=0))):
        return turns
    some, jumps, result = turns[:, joints], is_fast.any(axis=1), turns.copy()
    late, early = _chased(some, steps, jumps), _chased(some[::-1], steps[::-1], jumps[::-1])[::-1]
    is_kept = ((late == some) & (early == some)).all(axis=-1, keepdims=True)
    result[:, joints] = np.where(is_kept, some, rotations.slerp(late, early, np.array(0.5)))
    return result


def _chased(turns: Floats, steps: Floats, jumps: Flags) -> Floats:
    result, is_behind = turns.copy(), False
    for row, step in enumerate(steps.tolist()):
        if is_behind or jumps[row]:
            is_far = rotations.angle(result[row], turns[row + 1]) > step
            result[row + 1, is_far] = rotations.limited(result[row], turns[row + 1], step)[is_far]
            is_behind = is_far.any()
    return result
