"""Cubic paths through values, with continuous velocity. The first axis runs along the knots."""

import numpy as np

from .arrays import TINY, Floats, bracket, length


def cubic(knots: Floats, values: Floats, slopes: Floats, at: Floats) -> Floats:
    """Beyond its ends, the path goes straight on."""
    before, after, share = bracket(knots, at)
    beyond = at - np.clip(at, knots[0], knots[-1])
    t, span, beyond = (
        x.reshape(-1, *[1] * (values.ndim - 1))
        for x in (share, knots[after] - knots[before], beyond)
    )
    chord = values[after] - values[before]
    bulge = (slopes[before] * span - chord) * (1 - t) - (slopes[after] * span - chord) * t
    onward = beyond * np.where(beyond < 0, slopes[0], slopes[-1])
    return values[before] + t * (chord + (1 - t) * bulge) + onward


def settled_slopes(knots: Floats, vectors: Floats) -> Floats:
    """Slopes that are zero at the ends, at a hold and at a turning point, so nothing drifts.

    Whole vectors are weighed, not their components, so the result is the same in any axes.
    """
    chords = np.diff(vectors, axis=0) / np.diff(knots).reshape(-1, *[1] * (vectors.ndim - 1))
    sizes = length(chords)[..., None]
    slopes = np.zeros_like(vectors)
    slopes[1:-1] = chords[:-1] * sizes[1:] + chords[1:] * sizes[:-1]
    slopes[1:-1] /= np.maximum(sizes[:-1] + sizes[1:], TINY)
    return slopes
