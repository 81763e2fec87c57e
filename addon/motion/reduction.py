"""Ranks keys by how much a motion would suffer without them."""

import numpy as np

from .arrays import TINY, Floats, length


def importance(frames: Floats, values: Floats, least: float, most_rounds: int = 10_000) -> Floats:
    """Samples by curves, for `values` that are samples by curves by components.

    Linear keys on those that rank above any error, down to `least`, stay within that error.
    """
    count, curves = values.shape[:2]
    ranks = np.zeros((curves, count))
    ranks[:, [0, -1]] = np.inf
    series, rows, unfinished = values.swapaxes(0, 1), np.arange(count), np.arange(curves)
    for _ in range(most_rounds):
        own, rank = series[unfinished], ranks[unfinished]
        before = np.maximum.accumulate(np.where(rank > 0, rows, 0), axis=1)
        after = np.minimum.accumulate(np.where(rank > 0, rows, count)[:, ::-1], axis=1)[:, ::-1]
        share = (frames - frames[before]) / np.maximum(frames[after] - frames[before], TINY)
        curve = np.arange(len(own))[:, None]
        start, end = own[curve, before], own[curve, after]
        errors = length(start + (end - start) * share[..., None] - own)
        gaps = np.cumsum(rank.ravel() > 0) - 1
        worst = np.maximum.reduceat(errors.ravel(), np.flatnonzero(rank.ravel() > 0))[gaps]
        is_added = (errors == worst.reshape(errors.shape)) & (errors > least)
        # A key never outranks those that it was placed between.
        limit = np.minimum(rank[curve, before], rank[curve, after]) * (1 - 1e-9)
        ranks[unfinished] = np.where(is_added, np.minimum(errors, limit), rank)
        unfinished = unfinished[is_added.any(axis=1)]
        if not len(unfinished):
            break
    return ranks.T
