"""Unit quaternions, stored w, x, y, z. Every function broadcasts over leading axes."""

import numpy as np
from numpy.typing import NDArray

from .arrays import FEW, TINY, Bilinear, Floats, blank, bracket, cross, dot, length, unit

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])
_EYE3, _EYE4 = np.eye(3), np.eye(4)
_CONJUGATE = np.array([1.0, -1.0, -1.0, -1.0])


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation that applies `b`, then `a`."""
    return _multiply_few(a, b) if a.size + b.size < FEW else _multiply_many(a, b)


def _multiply_many(a: Floats, b: Floats) -> Floats:
    # As pairs of complex numbers, the product takes a quarter of the array operations.
    first, second = _as_complex(a), _as_complex(b)
    (z, w), (u, v) = (first[..., 0], first[..., 1]), (second[..., 0], second[..., 1])
    result = np.empty(np.broadcast(first, second).shape, dtype=complex)
    result[..., 0], result[..., 1] = z * u - w * v.conj(), z * v + w * u.conj()
    return np.asfortranarray(result.view(float))


def _as_complex(q: Floats) -> NDArray[np.complex128]:
    return np.ascontiguousarray(q, dtype=float).view(np.complex128)


def _matrix_terms(a: Floats, b: Floats) -> Floats:
    """With a rotation as both: its matrix less the identity, row by row."""
    (w, x, y, z), (_, i, j, k) = np.moveaxis(a, -1, 0), np.moveaxis(b, -1, 0)
    terms = [-y * j - z * k, x * j - w * k, x * k + w * j, x * j + w * k, -x * i - z * k]
    terms += [y * k - w * i, x * k - w * j, y * k + w * i, -x * i - y * j]
    return 2.0 * np.stack(terms, axis=-1)


_multiply_few, _matrix_few = Bilinear(_multiply_many, 4), Bilinear(_matrix_terms, 4)
# From a matrix, row by row, to the product of each two components of its rotation, times four.
_PRODUCTS = np.array([
    [1, 0, 0, 0, 1, 0, 0, 0, 1], [0, 0, 0, 0, 0, -1, 0, 1, 0], [0, 0, 1, 0, 0, 0, -1, 0, 0],
    [0, -1, 0, 1, 0, 0, 0, 0, 0], [1, 0, 0, 0, -1, 0, 0, 0, -1], [0, 1, 0, 1, 0, 0, 0, 0, 0],
    [0, 0, 1, 0, 0, 0, 1, 0, 0], [-1, 0, 0, 0, 1, 0, 0, 0, -1], [0, 0, 0, 0, 0, 1, 0, 1, 0],
    [-1, 0, 0, 0, -1, 0, 0, 0, 1],
], dtype=float)[[0, 1, 2, 3, 1, 4, 5, 6, 2, 5, 7, 8, 3, 6, 8, 9]].T  # fmt: skip


def inverse(q: Floats) -> Floats:
    return q * _CONJUGATE


def normalize(q: Floats) -> Floats:
    """Scale to unit length. As in Blender, all zeros become a half turn about X."""
    size = length(q)[..., None]
    return np.where(size > TINY, q / np.maximum(size, TINY), [0.0, 1.0, 0.0, 0.0])


def rotate(q: Floats, vectors: Floats) -> Floats:
    if q.size + vectors.size < FEW:
        return (to_matrix(q) @ vectors[..., None])[..., 0]
    twice = 2.0 * cross(q[..., 1:], vectors)
    return vectors + q[..., :1] * twice + cross(q[..., 1:], twice)


def from_vector(vectors: Floats) -> Floats:
    """From an axis scaled by the angle in radians."""
    half = np.maximum(0.5 * length(vectors), TINY)[..., None]
    return np.concatenate([np.cos(half), vectors * (0.5 * np.sin(half) / half)], axis=-1)


def to_vector(q: Floats) -> Floats:
    """To an axis scaled by the angle in radians, the short way round."""
    sine = length(q[..., 1:])
    turn = np.copysign(2.0 * np.arctan2(sine, np.abs(q[..., 0])), q[..., 0])
    return q[..., 1:] * (turn / np.maximum(sine, TINY))[..., None]


def align(q: Floats, reference: Floats) -> Floats:
    """The same rotation, with the sign that is nearer the reference."""
    return q * np.copysign(1.0, dot(q, reference))[..., None]


def angle(a: Floats, b: Floats) -> Floats:
    """Radians between two rotations; accurate near zero, where arccos is not."""
    return 4.0 * np.arcsin(np.minimum(0.5 * length(align(a, b) - b), 1.0))


def scaled(q: Floats, share: Floats) -> Floats:
    """Part of a rotation, or more than all of it."""
    return from_vector(to_vector(q) * share[..., None])


def slerp(a: Floats, b: Floats, share: Floats) -> Floats:
    """Blend at a constant rate. A share outside 0 to 1 extrapolates."""
    return multiply(a, scaled(multiply(inverse(a), b), share))


def slerp_series(a: Floats, b: Floats, share: Floats) -> Floats:
    """Of two series in time. It keeps to one way round, even if they pass a half turn apart."""
    gap = continuous(multiply(inverse(a), b))
    return multiply(a, _power(gap * np.where(gap[..., :1].sum(axis=0) < 0, -1.0, 1.0), share))


def slerp_via(a: Floats, b: Floats, share: Floats, via: Floats) -> Floats:
    """The way round that passes nearer to a third rotation, even if it is the long way."""
    return multiply(a, _power(multiply(inverse(align(a, via)), align(b, via)), share))


def _power(q: Floats, share: Floats) -> Floats:
    """As `scaled`, but the way round is that of the quaternion's sign."""
    angles = 2.0 * np.arctan2(length(q[..., 1:]), q[..., 0])
    return from_vector(unit(q[..., 1:]) * (angles * share)[..., None])


def limited(a: Floats, b: Floats, most: Floats | float) -> Floats:
    """From `a` toward `b`, by no more than an angle."""
    return slerp(a, b, most / np.maximum(angle(a, b), most))


def nlerp(a: Floats, b: Floats, share: Floats) -> Floats:
    """Blend by components, which is how Blender plays linear keys."""
    return unit(a + (align(b, a) - a) * share[..., None])


def resample(series: Floats, times: Floats, at: Floats) -> Floats:
    """Play a series (samples, 4) as linear keys."""
    before, after, share = bracket(times, at)
    return nlerp(series[before], series[after], share)


def between(start: Floats, end: Floats) -> Floats:
    """The shortest turn from one direction to another; none if either has no length."""
    start, end = unit(start), unit(end)
    q = np.concatenate([1.0 + dot(start, end)[..., None], cross(start, end)], axis=-1)
    opposed = q[..., 0] < 1e-12
    if opposed.any():
        start = np.broadcast_to(start, q[..., 1:].shape)
        least_aligned = np.eye(3)[np.argmin(np.abs(start[opposed]), axis=-1)]
        q[opposed, 1:] = cross(start[opposed], least_aligned)
    return unit(q)


def continuous(q: Floats) -> Floats:
    """Choose signs along the first axis so that neighbors interpolate the short way."""
    signs = np.cumprod(np.copysign(1.0, dot(q[1:], q[:-1])), axis=0)
    return np.concatenate([q[:1], q[1:] * signs[..., None]])


def to_matrix(q: Floats, out: Floats | None = None) -> Floats:
    if q.size < FEW:
        return np.add(_matrix_few(q, q).reshape(*q.shape[:-1], 3, 3), _EYE3, out=out)
    w, x, y, z = q[..., 0], q[..., 1], q[..., 2], q[..., 3]
    m = blank(q.shape[:-1], 3, 3) if out is None else out
    x2, y2, z2 = x + x, y + y, z + z
    xx, yy, zz, xy, xz, yz = x * x2, y * y2, z * z2, x * y2, x * z2, y * z2
    wx, wy, wz = w * x2, w * y2, w * z2
    m[..., 0, 0], m[..., 0, 1], m[..., 0, 2] = 1.0 - yy - zz, xy - wz, xz + wy
    m[..., 1, 0], m[..., 1, 1], m[..., 1, 2] = xy + wz, 1.0 - xx - zz, yz - wx
    m[..., 2, 0], m[..., 2, 1], m[..., 2, 2] = xz - wy, yz + wx, 1.0 - xx - yy
    return m


def from_matrix(m: Floats) -> Floats:
    """From an orthonormal 3 by 3 matrix."""
    table = (m.reshape(-1, 9) @ _PRODUCTS).reshape(-1, 4, 4) + _EYE4
    # Each row of this table is a multiple of the answer; the largest is the most accurate.
    best = table[np.arange(len(table)), table.diagonal(0, 1, 2).argmax(axis=1)]
    return np.asfortranarray(unit(best).reshape(*m.shape[:-2], 4))
