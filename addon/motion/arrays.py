"""Array types, and small helpers that broadcast over leading axes."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = slice | Indices | Flags

TINY = 1e-12


def blank(leading: tuple[int, ...], *components: int) -> Floats:
    """Zeros in Fortran order, where numpy's inner loops run along the samples and not along three
    components. That is several times as fast, and later results inherit the order.
    """
    return np.zeros((*leading, *components), order="F")


def columns(array: Floats, chosen: Sequence[int] | Indices) -> Floats:
    """`array[:, chosen]`, with the samples next to each other in memory; see `blank`."""
    chosen = np.asarray(chosen, dtype=int)
    if array.strides[0] <= array.strides[1]:
        return array.T[..., chosen, :].T
    return np.asfortranarray(array.take(chosen, axis=1))


def weighted(weights: Floats, values: Floats) -> Floats:
    """For each row of weights, a sum of the values along their first axis; see `blank`."""
    return np.tensordot(values.T, weights.T, 1).T


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def distance(a: Floats, b: Floats) -> float:
    return float(length(a - b))


def unit(vectors: Floats) -> Floats:
    """Scale to length 1. A zero vector stays zero."""
    return vectors / np.maximum(length(vectors), TINY)[..., None]


def cross(a: Floats, b: Floats) -> Floats:
    """Like `np.cross`, without its overhead, which dominates on short blocks."""
    ax, ay, az = a[..., 0], a[..., 1], a[..., 2]
    bx, by, bz = b[..., 0], b[..., 1], b[..., 2]
    result = blank(np.broadcast(a, b).shape)
    result[..., 0] = ay * bz - az * by
    result[..., 1] = az * bx - ax * bz
    result[..., 2] = ax * by - ay * bx
    return result


def flatten(vectors: Floats, normal: Floats) -> Floats:
    """Remove the part along a unit normal."""
    return vectors - dot(vectors, normal)[..., None] * normal


def lerp(a: Floats, b: Floats, share: Floats | float) -> Floats:
    return a + (b - a) * share


def smoothstep(x: Floats, start: Floats | float = 0.0, end: Floats | float = 1.0) -> Floats:
    share = np.clip((x - start) / np.maximum(end - start, TINY), 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)


def bracket(knots: Floats, at: Floats) -> tuple[Indices, Indices, Floats]:
    """The knots on either side of each value, and its share of the way. Holds at the ends."""
    after = np.minimum(np.searchsorted(knots, at, side="right"), len(knots) - 1)
    before = np.maximum(after - 1, 0)
    share = (at - knots[before]) / np.maximum(knots[after] - knots[before], TINY)
    return before, after, np.clip(share, 0.0, 1.0)


def resample(series: Floats, times: Floats, at: Floats) -> Floats:
    """Interpolate linearly along the first axis."""
    before, after, share = bracket(times, at)
    start, result = series[before], series[after].astype(float, copy=False)
    result -= start
    result *= share.reshape(-1, *[1] * (series.ndim - 1))
    result += start
    return result


def runs(flags: Flags) -> list[tuple[int, int]]:
    """The first and last index of each unbroken run of true values."""
    edges = np.flatnonzero(np.diff(flags.astype(np.int8), prepend=0, append=0))
    return [(int(first), int(end) - 1) for first, end in edges.reshape(-1, 2)]


def rate(values: Floats, times: Floats) -> Floats:
    """The derivative along the first axis; zero for a single sample."""
    return np.gradient(values, times, axis=0) if len(times) > 1 else np.zeros_like(values)
