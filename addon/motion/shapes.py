"""Distances between segments and colliders. A sphere is a capsule whose ends meet."""

import numpy as np

from .arrays import TINY, Flags, Floats, dot, length


def nearest_on_segment(points: Floats, start: Floats, end: Floats) -> Floats:
    axis = end - start
    share = dot(points - start, axis) / np.maximum(dot(axis, axis), TINY)
    return start + np.clip(share, 0.0, 1.0)[..., None] * axis


def point_distance(points: Floats, ends: Floats, is_plane: Flags) -> Floats:
    """To a capsule's axis, or above a plane. See `separation`."""
    start, end = ends[..., 0, :], ends[..., 1, :]
    to_axis = length(points - nearest_on_segment(points, start, end))
    return np.where(is_plane, dot(points - start, end - start), to_axis)


def separation(
    head: Floats, tip: Floats, ends: Floats, is_plane: Flags
) -> tuple[Floats, Floats, Floats]:
    """Where a segment is nearest to a collider: the distance, the way out, and the share of the
    way from head to tip. `ends` (..., 2, 3) are those of a capsule's axis, or a point of a plane
    and that point plus its normal. A plane only meets the tip.
    """
    start, end = ends[..., 0, :], ends[..., 1, :]
    bone, axis, apart = tip - head, end - start, head - start
    bone_square, axis_square = np.maximum(dot(bone, bone), TINY), dot(axis, axis)
    both = dot(bone, axis)
    # Nearest as endless lines first; then each in turn is kept between its ends.
    skew = np.maximum(bone_square * axis_square - both**2, TINY**2)
    share = np.clip((both * dot(axis, apart) - axis_square * dot(bone, apart)) / skew, 0.0, 1.0)
    core = nearest_on_segment(head + share[..., None] * bone, start, end)
    share = np.where(is_plane, 1.0, np.clip(dot(core - head, bone) / bone_square, 0.0, 1.0))
    away = head + share[..., None] * bone - core
    distance = length(away)
    # Exactly on the axis any way out will do.
    normal = np.where(distance[..., None] > TINY, away, [0.6 * TINY, 0.0, 0.8 * TINY])
    normal = normal / np.maximum(distance, TINY)[..., None]
    return (
        np.where(is_plane, dot(tip - start, axis), distance),
        np.where(is_plane[..., None], axis, normal),
        share,
    )
