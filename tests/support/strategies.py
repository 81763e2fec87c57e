"""Hypothesis draws a seed, and numpy makes whole arrays of cases from it."""

import numpy as np
from hypothesis import strategies

generators = strategies.integers(0, 2**32).map(np.random.default_rng)


def directions(chance, *shape):
    found = chance.normal(size=shape)
    return found / np.linalg.norm(found, axis=-1, keepdims=True)
