"""Hypothesis draws a seed, and numpy makes whole arrays of cases from it."""

import json

import numpy as np
from hypothesis import strategies

generators = strategies.integers(0, 2**32).map(np.random.default_rng)


def directions(chance, *shape):
    found = chance.normal(size=shape)
    return found / np.linalg.norm(found, axis=-1, keepdims=True)


def damaged(document, chance):
    """Its JSON, with each of many wrong values at one random place."""
    holder = document
    while True:
        keys = list(holder) if isinstance(holder, dict) else range(len(holder))
        inner = [key for key in keys if isinstance(holder[key], list | dict) and holder[key]]
        keys = inner if inner and chance.random() < 0.6 else keys
        key = keys[chance.integers(len(keys))]
        if key not in inner or chance.random() < 0.15:
            break
        holder = holder[key]
    for holder[key] in (None, True, -1e308, 10**400, "\0", "", [], {}, [[]], {"a": None}):
        yield json.dumps(document)
