"""Cubic Bezier segments read as a function of x, as F-curves and curve widgets are."""

import numpy as np

from .arrays import TINY, Floats, Indices


def evaluate(controls: Floats, segments: Indices, x: Floats) -> Floats:
    """`controls` is (segments, 4, 2) with x rising; `segments` says which holds each x."""
    start, span = controls[:, 0, 0], np.maximum(controls[:, 3, 0] - controls[:, 0, 0], TINY)
    share = np.clip((x - start[segments]) / span[segments], 0.0, 1.0)
    along = (controls[..., 0] - start[:, None]) / span[:, None]
    uneven = (np.abs(along[:, 1:3] - [1 / 3, 2 / 3]).max(axis=1) > 1e-4)[segments]
    if uneven.any():
        share[uneven] = _solve(_coefficients(along)[:, segments[uneven]], share[uneven])
    return _cubic(_coefficients(controls[..., 1])[:, segments], share)


def outline(controls: Floats, pieces: int) -> Floats:
    """Points (n, 2) along all the segments, in order."""
    t = np.arange(pieces)[:, None, None] / pieces
    points = _cubic(_coefficients(np.swapaxes(controls, 1, 2)), t)  # pieces, x and y, segments
    return np.vstack([points.transpose(2, 0, 1).reshape(-1, 2), controls[-1, -1]])


def _coefficients(values: Floats) -> Floats:
    a, b, c, d = values.T
    return np.array([a, 3 * (b - a), 3 * (a - 2 * b + c), d - a + 3 * (b - c)])


def _cubic(c: Floats, t: Floats) -> Floats:
    return c[0] + t * (c[1] + t * (c[2] + t * c[3]))


def _solve(c: Floats, goal: Floats) -> Floats:
    """Newton's method, kept inside a shrinking bracket because handles may be vertical."""
    t, low, high = goal.copy(), np.zeros_like(goal), np.ones_like(goal)
    for _ in range(40):
        error = _cubic(c, t) - goal
        if np.abs(error).max() < 1e-10:
            break
        low, high = np.where(error < 0, t, low), np.where(error > 0, t, high)
        guess = t - error / np.maximum(c[1] + t * (2 * c[2] + 3 * t * c[3]), TINY)
        t = np.where((guess >= low) & (guess <= high), guess, 0.5 * (low + high))
    return t
