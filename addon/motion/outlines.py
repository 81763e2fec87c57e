"""Wire shapes for the viewport, as pairs of points (n, 3)."""

import numpy as np

from . import rotations
from .arrays import Floats

_UP = np.array([0.0, 0.0, 1.0])
_ANGLES = np.linspace(0.0, 2.0 * np.pi, 25)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), 0.0 * _ANGLES])
_SPOKES = np.array([(0, 0, -1), (0, 0, 1), (0, 0.6, 0), (0, 1, 0), (0, -0.6, 0), (0, -1, 0)])


def capsule(start: Floats, end: Floats, radius: float) -> Floats:
    turn = rotations.between(_UP, end - start)

    def at(points: Floats, middle: Floats) -> Floats:
        return rotations.rotate(turn, points) * radius + middle

    loops = [at(_CIRCLE, start), at(_CIRCLE, end)]
    for upright in (_CIRCLE[:, [0, 2, 1]], _CIRCLE[:, [2, 0, 1]]):
        loops.append(
            np.vstack([at(upright[:13], end), at(upright[12:], start), at(upright[:1], end)])
        )
    return np.vstack([_pairs(loop) for loop in loops])


def plane(middle: Floats, normal: Floats, reach: float) -> Floats:
    lines = np.array([(x, y, 0.0) for x in np.linspace(-1, 1, 5) for y in (-1, 1)])
    local = np.vstack([lines, lines[:, [1, 0, 2]], np.zeros(3), 0.3 * _UP])
    return rotations.rotate(rotations.between(_UP, normal), local) * reach + middle


def cones(apexes: Floats, axes: Floats, lengths: Floats, angle: float) -> Floats:
    rim = _CIRCLE * np.sin(angle) + _UP * np.cos(angle)
    spokes = np.stack([np.zeros((4, 3)), rim[:24:6]], axis=1).reshape(-1, 3)
    turned = rotations.rotate(
        rotations.between(_UP, axes)[:, None], np.vstack([_pairs(rim), spokes])
    )
    return (turned * lengths[:, None, None] + apexes[:, None]).reshape(-1, 3)


def wheel(turn: float) -> Floats:
    """Of radius 1, rolling along Y on the origin. Two long spokes cross two short ones."""
    lines = np.vstack([_pairs(_CIRCLE[:, [2, 0, 1]]), _SPOKES])
    return rotations.rotate(rotations.from_vector(np.array([-turn, 0.0, 0.0])), lines) + _UP


def _pairs(path: Floats) -> Floats:
    return np.repeat(path, 2, axis=0)[1:-1]
