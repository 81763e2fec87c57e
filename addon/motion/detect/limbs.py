"""Finds mirrored pairs of branches, and the hip, knee and ankle along each."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from ..arrays import Floats, distance, dot, length, unit
from .figure import Figure

_SHORTEST_LIMB = 0.12  # of the figure's extent
_MOST_MISMATCH = 0.4
_MOST_JOINTS = 12  # how far along a branch the ankle is looked for
# What follows the ankle or wrist, as a share of the two long bones: least and most.
_USUAL_REMAINDER = {"leg": (0.08, 0.4), "arm": (0.1, 0.5), "paw": (0.15, 0.75)}


@dataclass(frozen=True, eq=False)
class Pair:
    """Two branches of one joint that mirror each other, each as its main path."""

    parent: int
    paths: tuple[list[int], list[int]]


@dataclass(frozen=True)
class Fit:
    """Places along a path. `end` is one past the path where the limb has no hand or foot."""

    upper: int
    lower: int
    end: int
    score: float
    margin: float  # over the next best reading


def find_pairs(figure: Figure) -> list[Pair]:
    """Pairs that are long enough to be limbs, leaving out those within another pair."""
    pairs: list[Pair] = []
    waiting = list(figure.skeleton.tops)
    while waiting:
        parent = waiting.pop()
        children = list(figure.skeleton.children[parent])
        paths = [
            figure.main_path(child)
            for child in figure.branches(parent)
            if figure.reach[child] > _SHORTEST_LIMB * figure.extent
        ]
        options = sorted((_mismatch(figure, parent, a, b), a, b) for a, b in combinations(paths, 2))
        for mismatch, a, b in options:
            if mismatch < _MOST_MISMATCH and a[0] in children and b[0] in children:
                pairs.append(Pair(parent, (a, b)))
                children = [child for child in children if child not in (a[0], b[0])]
        waiting += children
    return pairs


def promise(figure: Figure, pair: Pair) -> float:
    """How much a pair looks like limbs, and not like hair, a skirt or rig controls."""
    path = pair.paths[0]
    points = _points(figure, path)
    span = float(length(points - points[0]).max())
    straightness = span / max(float(length(np.diff(points, axis=0)).sum()), 1e-9)
    sockets = figure.heads[[path[0], pair.paths[1][0]]].mean(axis=0)
    detachment = max(0.0, distance(sockets, figure.heads[pair.parent]) / max(span, 1e-9) - 0.7)
    hints = frozenset[str]().union(*(figure.hints[joint] for joint in path))
    score = span / figure.extent * straightness * np.exp(-detachment)
    score *= np.exp(0.5 * min(0.0, best_fit(figure, pair).score - 0.5))
    score *= 1.0 if len(path) > 2 else 0.5  # tufts of hair and ears have two bones more often
    score *= 1.5 if hints & {"leg", "arm"} else 1.0
    score *= 0.4 if figure.hints[path[0]] & {"helper", "dressing"} else 1.0
    return float(score) * (1.0 if any(map(figure.is_skinned, path)) else 0.3)


def best_fit(figure: Figure, pair: Pair) -> Fit:
    """For a pair of unknown kind."""
    return max(
        (fit(figure, pair, kind) for kind in _USUAL_REMAINDER), key=lambda found: found.score
    )


@lru_cache(maxsize=256)
def fit(figure: Figure, pair: Pair, kind: str, side: int = 0) -> Fit:
    """The best reading of one path as a "leg", an "arm" or an animal's leg ("paw")."""
    path, other = pair.paths[side], pair.paths[1 - side]
    points = _points(figure, path)
    along = np.concatenate([[0.0], np.cumsum(length(np.diff(points, axis=0)))])
    # Fingers and toes fan out from the hand or foot, or from the forearm if there is no hand.
    fans = [i for i, joint in enumerate(path) if i >= 2 and len(figure.branches(joint)) > 1]
    last = min([len(path), _MOST_JOINTS, *(fan + 1 for fan in fans)])
    hints = [figure.hints[joint] for joint in path] + [frozenset[str]()]
    readings: list[tuple[float, int, int, int]] = []
    for upper, lower, end in combinations(range(last + 1), 3):
        across = distance(points[upper], figure.heads[other[min(upper, len(other) - 1)]])
        score = _shape_score(points, along, (upper, lower, end), kind, across)
        score += _name_score(hints, upper, lower, end) + 0.3 * ((end in fans) - (end - 1 in fans))
        score -= 1.0 * (end == len(path) > 2)  # with three bones or more, one is a hand or foot
        readings.append((score, upper, lower, end))
    readings.sort(reverse=True)
    score, upper, lower, end = readings[0]
    return Fit(upper, lower, end, score, score - readings[1][0] if readings[1:] else 1.0)


def lacks_knee(hip: Floats, knee: Floats, ankle: Floats) -> bool:
    """Whether what passes for a shin is a foot: short, and bent as no shin rests."""
    is_short = distance(knee, ankle) < 0.5 * distance(hip, knee)
    return is_short and bool(unit(ankle - knee) @ unit(knee - hip) < np.cos(np.radians(50)))


def _points(figure: Figure, path: list[int]) -> Floats:
    return np.vstack([figure.heads[path], figure.tails[path[-1]]])


def _mismatch(figure: Figure, parent: int, a: list[int], b: list[int]) -> float:
    """Bone lengths count most, since they hold in any pose; mirrored places break ties."""
    count = min(len(a), len(b), 5)
    steps = [figure.steps([parent, *path[:count]]) for path in (a, b)]
    total = max(float(steps[0].sum() + steps[1].sum()) / 2, 1e-9)
    here, there = (figure.heads[path[:count]] - figure.heads[parent] for path in (a, b))
    mirrored = min(float(length(here * (1 - 2 * axis) - there).mean()) for axis in np.eye(3))
    apart = float(length(here - there).max()) > 0.05 * total
    reach = figure.reach[[a[0], b[0]]]
    return (
        float(np.abs(steps[0] - steps[1]).sum()) / total
        + 0.3 * mirrored / total
        + 0.3 * float(np.ptp(reach) / reach.max())
        + (0.0 if apart else 1.0)
    )


def _shape_score(
    points: Floats, along: Floats, places: tuple[int, int, int], kind: str, across: float
) -> float:
    """High for two long, straight, similar bones that start off the midline."""
    upper, lower, end = places
    bones = distance(points[upper], points[lower]), distance(points[lower], points[end])
    if min(bones) < 1e-3 * along[-1] or min(bones) == 0:
        return -10.0
    span = sum(bones)
    remainder = float(along[-1] - along[end]) / span
    least, most = _USUAL_REMAINDER[kind]
    step = np.diff(along)
    lead_in = float(step[upper] < 0.12 * span) + float(step[lower] < 0.05 * span)
    heading = unit(np.diff(points, axis=0))
    turns = np.arccos(np.clip(dot(heading[:-1], heading[1:]), -1.0, 1.0)) * (
        step[1:] * step[:-1] > 0
    )
    # A joint that is passed over should be a twist bone, which lies in line.
    kinks = sum(max(0.0, turns[i - 1] - 0.3) for i in range(upper + 1, end) if i != lower)
    shin_in_line = float(unit(points[end] - points[lower]) @ unit(points[lower] - points[upper]))
    narrow = max(0.0, 1.0 - across / span / (0.4 if kind == "arm" else 0.1))
    return float(
        1.5 * span / along[-1]
        - 0.9 * abs(np.log(bones[0] / bones[1] / 1.05))
        - 6.0 * ((along[end] - along[upper]) / span - 1.0)
        - 0.1 * (end - upper - 2)
        - 0.15 * lead_in
        - 1.0 * kinks
        - (3.0 * max(0.0, 0.85 - shin_in_line) if kind == "leg" else 0.0)
        - (0.0 if kind == "arm" else _leg_start_penalty(points, upper, lower))
        - 5.0 * max(0.0, least - remainder)
        - 1.0 * max(0.0, remainder - most)
        - 0.8 * narrow
    )


def _leg_start_penalty(points: Floats, upper: int, lower: int) -> float:
    """A leg starts with the first long bone that points at the ground, even if it has three."""
    down, thigh = unit(points[-1] - points[upper]), points[lower] - points[upper]
    lead = points[upper] - points[max(upper - 1, 0)]
    slant = max(0.0, 0.85 - float(unit(thigh) @ down))
    in_line = max(0.0, float(unit(lead) @ down) - 0.7)
    return 6.0 * slant + 4.0 * in_line * min(1.0, float(length(lead) / length(thigh))) ** 2


def _name_score(hints: list[frozenset[str]], upper: int, lower: int, end: int) -> float:
    score = 0.0
    for place, hint in ((upper, "upper"), (lower, "lower"), (end, "end")):
        is_first = hint in hints[place] and not (place and hint in hints[place - 1])
        score += 0.3 if is_first else -0.3 * bool(hints[place] & {"girdle", "helper"})
    return score - 0.3 * ("digit" in hints[lower])
