"""The mannequin's center of mass, from the places of its joints."""

import numpy as np

from . import measure

# De Leva's shares for men: two bones' heads, the share of weight, and how far along it lies.
_TRUNK = [
    ("hips", "spine", 0.1117, 0.39),
    ("spine", "chest", 0.1633, 0.55),
    ("chest", "neck", 0.1596, 0.5),
]
_HEAD = [("neck", "head", 0.0694, 1.7)]
_LIMBS = [
    ("upper_arm", "forearm", 0.0271, 0.577),
    ("forearm", "hand", 0.0162, 0.457),
    ("hand", "middle.01", 0.0061, 0.79),
    ("thigh", "shin", 0.1416, 0.41),
    ("shin", "foot", 0.0433, 0.44),
    ("foot", "toe", 0.0137, 0.44),
]
_SEGMENTS = (
    _TRUNK + _HEAD + [(f"{a}.{s}", f"{b}.{s}", *rest) for a, b, *rest in _LIMBS for s in "LR"]
)


def center_of_mass(obj, frames):
    first, second, weights, along = zip(*_SEGMENTS, strict=True)
    heads = measure.places(measure.play(obj, frames, [*first, *second]))
    starts, ends = np.split(heads, 2, axis=1)
    return np.average(starts + (ends - starts) * np.array(along)[:, None], axis=1, weights=weights)
