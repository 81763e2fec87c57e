"""Finds the unpaired parts of a body: hips, root, spine, neck, head and tail."""

import numpy as np

from ..arrays import Floats, distance, length, unit
from ..skeleton import NONE
from .figure import Figure


def common_ancestor(figure: Figure, joints: list[int]) -> int:
    lines = zip(*map(figure.skeleton.lineage, joints), strict=False)
    shared = [line[0] for line in lines if len(set(line)) == 1]
    return shared[-1] if shared else joints[0]


def find_hips(figure: Figure, fork: int, sockets: Floats, size: float) -> int:
    """The joint that legs and spine share, or a parent of it that sits right between the legs."""
    parent = figure.skeleton.parents[fork]
    if parent == NONE:
        return fork
    nearer = distance(figure.heads[fork], sockets) - distance(figure.heads[parent], sockets)
    return parent if nearer > 0.08 * size else fork


def find_root(figure: Figure, hips: int, up: Floats, size: float) -> int:
    """The nearest ancestor of the hips that lies on the ground, or failing that the top one."""
    above = figure.skeleton.lineage(hips)[:-1]
    grounded = [j for j in above if (figure.heads[hips] - figure.heads[j]) @ up > 0.5 * size]
    named = [joint for joint in above if "root" in figure.hints[joint]]
    return (grounded or named or [NONE])[-1]


def find_neck(figure: Figure, chest: int, taken: set[int], onward: Floats) -> list[int]:
    """The joints from the chest to the head, the head last; empty if there is no head."""

    def promise(child: int) -> float:
        path = figure.main_path(child)
        named = any(figure.hints[joint] & {"neck", "head"} for joint in path)
        ahead = float(((figure.tails[path] - figure.heads[chest]) @ onward).max())
        return ahead + named * 0.3 * figure.extent

    options = [child for child in figure.skeleton.children[chest] if child not in taken]
    if not options or max(map(promise, options)) <= 0:
        return []
    path = figure.main_path(max(options, key=promise))
    named = [i for i, joint in enumerate(path) if "head" in figure.hints[joint]]
    forks = [i for i, joint in enumerate(path) if len(figure.skeleton.children[joint]) > 1]
    if named or forks:
        return path[: (named or forks)[0] + 1]
    steps = figure.steps(path)
    marks_crown = len(path) > 2 and steps[-1] > 1.1 * steps[-2]
    return path[:-1] if len(path) > 1 and (marks_crown or figure.is_marker(path[-1])) else path


def find_tail(
    figure: Figure, bases: list[int], taken: set[int], backward: Floats, across: Floats
) -> list[int]:
    """The longest free branch on the midline that leaves the hips backwards."""
    best: list[int] = []
    for child in (c for base in bases for c in figure.skeleton.children[base] if c not in taken):
        path = figure.main_path(child)
        sweep = figure.tails[path[-1]] - figure.heads[child]
        offset = figure.heads[path] - figure.heads[bases[0]]
        central = np.abs(offset @ across).max() < 0.15 * max(float(length(offset).max()), 1e-9)
        trails = len(path) > 1 and central and unit(sweep) @ backward > 0.35
        looks_right = trails and not figure.hints[child] & {"dressing", "helper"}
        is_longest = not best or figure.reach[child] > figure.reach[best[0]]
        if is_longest and (looks_right or "tail" in figure.hints[child]):
            best = path
    return best
