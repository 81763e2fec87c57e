"""Finds the thumb and fingers of a hand."""

import numpy as np

from ..arrays import flatten, length, unit
from ..markup import Role
from .figure import Figure


def find_digits(figure: Figure, hand: int) -> list[tuple[Role, list[int]]]:
    """The thumb first, then the fingers in order away from it."""
    paths = [path for child in figure.skeleton.children[hand] for path in _digits(figure, child)]
    if len(paths) == 1 and not any("digit" in figure.hints[joint] for joint in paths[0]):
        return []  # more hand, or a socket
    thumb = next((p for p in paths if any("thumb" in figure.hints[j] for j in p)), None)
    if thumb is None and len(paths) > 1:
        thumb = _odd_one_out(figure, hand, paths)
    fingers = [_phalanges(figure, hand, path) for path in paths if path is not thumb]
    if thumb is None:
        return [(Role.FINGER, path) for path in fingers]
    if fingers:
        knuckles = figure.heads[[path[0] for path in fingers]]
        middle = knuckles.mean(axis=0)
        across = np.linalg.svd(flatten(knuckles - middle, unit(middle - figure.heads[hand])))[2][0]
        across *= np.copysign(1.0, (middle - figure.heads[thumb[-1]]) @ across)
        fingers.sort(key=lambda path: float(figure.heads[path[0]] @ across))
    return [(Role.THUMB, thumb[:3])] + [(Role.FINGER, path) for path in fingers]


def _phalanges(figure: Figure, hand: int, path: list[int]) -> list[int]:
    """A finger has three bones at most. Any more are in the palm, or mark the tip."""
    reach = length(figure.heads[path] - figure.heads[hand])
    while len(path) > 3 and (reach[0] < 0.55 * reach[1] or reach[0] > reach[1]):
        path, reach = path[1:], reach[1:]
    return path[:3]


def _digits(figure: Figure, joint: int) -> list[list[int]]:
    """The unbranched paths below a joint, so a palm bone yields each finger that it carries."""
    path = [joint]
    while len(children := figure.skeleton.children[path[-1]]) == 1:
        path.append(children[0])
    if figure.branches(path[-1]):
        return [found for child in children for found in _digits(figure, child)]
    if len(path) > 1 and figure.is_marker(path[-1]):
        path.pop()
    is_digit = "digit" in figure.hints[joint] or bool(figure.skeleton.children[joint])
    return [path] if is_digit and "helper" not in figure.hints[joint] else []


def _odd_one_out(figure: Figure, hand: int, paths: list[list[int]]) -> list[int]:
    """A thumb ends nearer the wrist than fingers do, and points away from them."""
    tips = figure.tails[[path[-1] for path in paths]] - figure.heads[hand]
    along = unit(np.median(unit(tips), axis=0))
    return paths[int(np.argmin(tips @ along + (unit(tips) @ along) * length(tips).mean()))]
