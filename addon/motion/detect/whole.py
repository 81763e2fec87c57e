"""Puts limbs, trunk and hands together into markup."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, cross, distance, flatten, length, unit
from ..markup import Chain, Direction, Markup, Role, Side
from ..skeleton import NONE
from . import hands, limbs, names, trunk
from .figure import Figure
from .limbs import Pair

_LEAST_PROMISE = 0.06
_SURE_MARGIN = 0.12


@dataclass(frozen=True)
class _Axes:
    up: Direction
    forward: Direction
    doubt: str = ""

    @property
    def right(self) -> Floats:
        return cross(self.forward.vector, self.up.vector)


def detect(figure: Figure, posed: Floats | None = None) -> Markup:
    """`posed` is an animated pose to fall back on where the rest pose is no body at all."""
    scored = [(limbs.promise(figure, pair), pair) for pair in limbs.find_pairs(figure)]
    scored.sort(key=lambda entry: -entry[0])
    pairs = [pair for score, pair in scored if score > max(_LEAST_PROMISE, 0.15 * scored[0][0])]
    if not pairs:
        return _without_limbs(figure)
    hind, fore = _hind_and_fore(figure, pairs)
    if fore and posed is not None and _is_folded(figure, hind, fore):
        return detect(replace(figure, posed=posed))
    return _Creature(figure, pairs, hind, fore).markup()


def _hind_and_fore(figure: Figure, pairs: list[Pair]) -> tuple[Pair, Pair | None]:
    """The best pair and the best one from elsewhere on the trunk; the one nearer the root first."""
    best = pairs[0]
    apart = 0.25 * figure.reach[best.paths[0][0]]
    others = [
        pair
        for pair in pairs[1:]
        if pair.parent != best.parent
        and distance(_sockets(figure, pair), _sockets(figure, best)) > apart
    ]
    if not others:
        return best, None
    fork = figure.heads[trunk.common_ancestor(figure, [best.parent, others[0].parent])]
    hind, fore = sorted([best, others[0]], key=lambda p: distance(figure.heads[p.parent], fork))
    if _is_named(figure, hind, "arm") and _is_named(figure, fore, "leg"):
        return fore, hind
    return hind, fore


def _is_named(figure: Figure, pair: Pair, hint: str) -> bool:
    return sum(hint in figure.hints[joint] for joint in pair.paths[0]) > 1


def _sockets(figure: Figure, pair: Pair) -> Floats:
    upper = limbs.best_fit(figure, pair).upper
    return figure.heads[[path[min(upper, len(path) - 1)] for path in pair.paths]].mean(axis=0)


def _tips(figure: Figure, pair: Pair) -> Floats:
    return figure.heads[[path[-1] for path in pair.paths]].mean(axis=0)


def _hang(figure: Figure, pair: Pair) -> Floats:
    return unit(_tips(figure, pair) - _sockets(figure, pair))


def _is_folded(figure: Figure, hind: Pair, fore: Pair) -> bool:
    """Whether the legs run along the spine, as in files that lay every chain on one axis."""
    spine = unit(_sockets(figure, fore) - _sockets(figure, hind))
    return float(_hang(figure, hind) @ spine) > 0.8


def _without_limbs(figure: Figure) -> Markup:
    """A prop, a tail or a snake: its first bone stands for the hips."""
    skeleton = figure.skeleton
    top = max(skeleton.tops, key=lambda joint: figure.reach[joint])
    path = figure.main_path(top)
    has_root = len(path) > 1 and "root" in figure.hints[top]
    hips, spine = path[has_root], path[has_root + 1 :]
    chains: list[Chain] = []
    if spine:
        role = Role.TAIL if "tail" in figure.hints[spine[-1]] else Role.SPINE
        chains.append(_chain(figure, role, Side.CENTER, spine))
    up = Direction.nearest(figure.world[2])
    forward = Direction.nearest(flatten(-figure.world[1], up.vector))
    chains += _loose_chains(figure, set(path))
    root = skeleton.names[top] if has_root else ""
    return Markup(skeleton.names[hips], root, forward, up, 0.5 * figure.extent, tuple(chains))


def _chain(figure: Figure, role: Role, side: Side, path: list[int], doubt: str = "") -> Chain:
    first, last = figure.skeleton.names[path[0]], figure.skeleton.names[path[-1]]
    return Chain(role, side, first, last, doubt=doubt)


def _loose_chains(figure: Figure, taken: set[int]) -> list[Chain]:
    """Whatever else dangles: ears, hair, a cape."""
    chains: list[Chain] = []
    for joint, parent in enumerate(figure.skeleton.parents):
        if joint in taken or parent not in taken:
            continue
        path = figure.main_path(joint)
        is_long = len(path) > 1 and figure.reach[joint] > 0.08 * figure.extent
        is_used = any(map(figure.is_skinned, path)) and "helper" not in figure.hints[joint]
        is_strand = all(len(figure.skeleton.children[link]) < 2 for link in path)
        if is_long and is_used and is_strand and taken.isdisjoint(path):
            chains.append(
                _chain(figure, Role.OTHER, names.side(figure.skeleton.names[joint]), path)
            )
    return chains


class _Creature:
    """The markup of a figure with at least one pair of limbs, as it is being found."""

    def __init__(self, figure: Figure, pairs: list[Pair], hind: Pair, fore: Pair | None) -> None:
        self.figure, self.hind, self.fore = figure, hind, fore
        self.chains: list[Chain] = []
        self.taken: set[int] = set()
        self.legs, self.arms = self._sort_pairs(pairs)
        self.on_all_fours = len(self.legs) > 1
        self.leg_kind = "paw" if self.on_all_fours else "leg"
        self.axes = self._find_axes()

    def markup(self) -> Markup:
        figure, skeleton = self.figure, self.figure.skeleton
        spans = [span for pair in self.legs for span in self._add_limbs(pair, Role.LEG)]
        arm_spans = [span for pair in self.arms for span in self._add_limbs(pair, Role.ARM)]
        size = float(np.mean(spans[:2])) if spans else 1.5 * float(np.mean(arm_spans))
        fork = trunk.common_ancestor(figure, [p.parent for p in (self.hind, self.fore) if p])
        if self.legs:
            hips = trunk.find_hips(figure, fork, _sockets(figure, self.hind), size)
        else:
            line = skeleton.lineage(fork)
            hips = line[len(line) > 1 and "root" in figure.hints[line[0]]]
        root = trunk.find_root(figure, hips, self.axes.up.vector, size)
        limb_chains, self.chains = self.chains, []
        self._add_trunk(hips)
        chains = (*self.chains, *limb_chains, *_loose_chains(figure, self.taken))
        root_name = "" if root == NONE else skeleton.names[root]
        axes = self.axes
        return Markup(
            skeleton.names[hips], root_name, axes.forward, axes.up, size, chains, axes.doubt
        )

    def _sort_pairs(self, pairs: list[Pair]) -> tuple[list[Pair], list[Pair]]:
        """Legs are the pairs that reach the ground which the hind pair stands on."""
        figure, hind, fore = self.figure, self.hind, self.fore
        down = _hang(figure, hind)
        may_be_arms = down @ figure.world[2] > -0.3 or _is_named(figure, hind, "arm")
        if fore is None and may_be_arms and not _is_named(figure, hind, "leg"):
            return [], [hind]
        down = Direction.nearest(down - 0.5 * figure.world[2]).vector
        drop = float((_tips(figure, hind) - _sockets(figure, hind)) @ down)
        spread = 0.2 * float(figure.reach[hind.paths[0][0]])

        def stands(pair: Pair) -> bool:
            gap = float((_tips(figure, hind) - _tips(figure, pair)) @ down)
            beside = flatten(_tips(figure, pair) - _tips(figure, hind), down)
            on_trunk = limbs.promise(figure, pair) > 0.5 * limbs.promise(figure, hind)
            return on_trunk and abs(gap) < 0.25 * drop and float(length(beside)) > spread

        legs = [hind] + [pair for pair in pairs if pair is not hind and stands(pair)]
        arms = [
            pair
            for pair in pairs
            if pair not in legs and (pair is fore or _is_named(figure, pair, "arm"))
            and "helper" not in figure.hints[pair.paths[0][0]]
        ]  # fmt: skip
        return legs, arms

    def _find_axes(self) -> _Axes:
        figure, hind = self.figure, self.hind
        body = _sockets(figure, self.fore) - _sockets(figure, hind) if self.fore else np.zeros(3)
        rise = -_hang(figure, hind) * bool(self.legs) + unit(body) * (not self.on_all_fours)
        up = Direction.nearest(unit(rise) + 0.4 * figure.world[2])
        second = min(1, len(hind.paths[0]) - 1, len(hind.paths[1]) - 1)
        across = figure.heads[hind.paths[0][second]] - figure.heads[hind.paths[1][second]]
        # Forward if the first path is the right limb. Each clue then votes on that.
        guess = Direction.nearest(cross(up.vector, across) + 1e-9 * np.roll(up.vector, 1)).vector
        shape = float(unit(body) @ guess) if self.on_all_fours and self.fore else self._toes(guess)
        one, other = (names.side(figure.skeleton.names[path[second]]) for path in hind.paths)
        named = {(Side.RIGHT, Side.LEFT): 1.0, (Side.LEFT, Side.RIGHT): -1.0}.get((one, other), 0.0)
        vote = shape + 0.3 * named - 0.05 * float(figure.world[1] @ guess)
        doubt = ""
        if abs(vote) < 0.15:
            doubt = "Nothing shows which way the character faces."
        elif named * vote < 0:
            doubt = "The bones' names have left and right the other way round."
        return _Axes(up, Direction.nearest(guess * np.copysign(1.0, vote)), doubt)

    def _toes(self, guess: Floats) -> float:
        """From -1 to 1: how clearly feet and knees point along a direction."""
        if not self.legs:
            return 0.0
        path, fit = self.hind.paths[0], limbs.fit(self.figure, self.hind, self.leg_kind)
        points = np.vstack([self.figure.heads[path], self.figure.tails[path[-1]]])
        hip, knee, ankle = points[[fit.upper, fit.lower, fit.end]]
        toe = points[-2] if len(path) > fit.end + 1 else points[-1]
        clue = (toe - ankle) + flatten(knee - hip, unit(ankle - hip))
        if limbs.lacks_knee(hip, knee, ankle):
            clue = ankle - knee
        return float(np.clip(clue @ guess / (0.12 * distance(hip, ankle) + 1e-9), -1.0, 1.0))

    def _add_limbs(self, pair: Pair, role: Role) -> list[float]:
        """Add both limbs, left first, and return their lengths."""
        figure = self.figure
        lateral = [float(figure.heads[path].mean(axis=0) @ self.axes.right) for path in pair.paths]
        order = (0, 1) if lateral[0] < lateral[1] else (1, 0)
        sides = zip(order, (Side.LEFT, Side.RIGHT), strict=True)
        return [self._add_limb(pair, index, role, side) for index, side in sides]

    def _add_limb(self, pair: Pair, index: int, role: Role, side: Side) -> float:
        figure, bone_names = self.figure, self.figure.skeleton.names
        path = pair.paths[index]
        fit = limbs.fit(figure, pair, "arm" if role is Role.ARM else self.leg_kind, index)
        upper, lower = path[fit.upper], path[fit.lower]
        end = path[fit.end] if fit.end < len(path) else NONE
        doubt = "" if fit.margin > _SURE_MARGIN else "Other bones fit this limb almost as well."
        if end == NONE and role is Role.LEG and (end := self._loose_foot(path)) != NONE:
            doubt = "The foot is not attached to the leg."
        is_biped_leg = role is Role.LEG and not self.on_all_fours and end != NONE
        is_kneeless = is_biped_leg and limbs.lacks_knee(*figure.heads[[upper, lower, end]])
        end = NONE if is_kneeless else end
        # Where fingers hang straight from the forearm, the first of them is no hand.
        if role is Role.ARM and len(figure.branches(lower)) > 2:
            end = NONE
        last = lower if end == NONE else end if role is Role.ARM else self._toe(end)
        middle, end_name = bone_names[lower], "" if end == NONE else bone_names[end]
        if role is Role.ARM and fit.upper:
            self.chains.append(_chain(figure, Role.SHOULDER, side, path[: fit.upper]))
        chain = _chain(figure, role, side, [upper, last], doubt)
        self.chains.append(replace(chain, middle=middle, end=end_name))
        if role is Role.ARM:
            for digit_role, digit in hands.find_digits(figure, last):
                self.chains.append(_chain(figure, digit_role, side, digit))
        self.taken.update(figure.skeleton.below([path[0], last]))
        ankle = figure.tails[lower] if end == NONE else figure.heads[end]
        ankle = figure.heads[lower] if is_kneeless else ankle
        return distance(*figure.heads[[upper, lower]]) + distance(figure.heads[lower], ankle)

    def _toe(self, foot: int) -> int:
        """The joint at the ball of the foot: the first one that is down on the ground."""
        figure = self.figure
        path = figure.main_path(foot)
        if len(path) > 2 and figure.is_marker(path[-1]):
            path.pop()
        if len(path) == 1:
            return foot
        heights = figure.heads[path] @ self.axes.up.vector
        low = heights[1:] <= heights[1:].min() + 0.25 * np.ptp(heights)
        return path[1 + int(np.argmax(low))]

    def _loose_foot(self, leg: list[int]) -> int:
        """A bone at the end of the leg that is parented elsewhere, as an IK foot is."""
        figure = self.figure
        spoken_for = {
            j
            for pair in self.legs
            for path in pair.paths
            for j in figure.skeleton.lineage(path[-1])
        }
        arms = [path[0] for path in self.fore.paths] if self.fore else []
        spoken_for |= {*self.taken, *figure.skeleton.below(arms)}
        hip, knee, tail = figure.heads[leg[0]], figure.heads[leg[-1]], figure.tails[leg[-1]]
        # A file need not say how long the shin is, so the ankle may also be on the ground.
        up = self.axes.up.vector
        sole = knee - up * ((knee - figure.heads) @ up).max()
        gaps = np.minimum(length(figure.heads - tail), length(figure.heads - sole))
        options = [j for j in np.argsort(gaps).tolist() if j not in spoken_for]
        span = distance(hip, tail)
        return options[0] if options and gaps[options[0]] < 0.5 * span else NONE

    def _add_trunk(self, hips: int) -> None:
        figure, skeleton = self.figure, self.figure.skeleton
        up, forward = self.axes.up.vector, self.axes.forward.vector
        onward = unit(up + forward) if self.on_all_fours else up
        chest = self.fore.parent if self.fore else hips if self.legs else self.hind.parent
        spine = skeleton.path(hips, chest)[1:]
        self.taken.update(skeleton.lineage(chest), skeleton.lineage(self.hind.parent))
        self.taken -= set(skeleton.lineage(hips)[:-1])
        neck = trunk.find_neck(figure, chest, self.taken, onward)
        if not spine and len(neck) > 2:
            spine, neck = neck[:-2], neck[-2:]
        elif len(spine) > 1 and len(neck) == 1 and self._carries_shoulders_from_above(chest):
            neck.insert(0, spine.pop())
        self.taken.update(spine, neck)
        bases = [hips, self.hind.parent, *spine[:1]]
        tail = trunk.find_tail(figure, bases, self.taken, -forward, self.axes.right)
        self.taken.update(tail)
        unsure = (
            len(neck) > 2
            and "head" not in figure.hints[neck[-1]]
            and len(skeleton.children[neck[-1]]) < 6
        )
        for role, path in (
            (Role.SPINE, spine),
            (Role.NECK, neck[:-1]),
            (Role.HEAD, neck[-1:]),
            (Role.TAIL, tail),
        ):
            doubt = "Another bone of the neck may be the head." * (unsure and role is Role.HEAD)
            if path:
                self.chains.append(_chain(figure, role, Side.CENTER, path, doubt))

    def _carries_shoulders_from_above(self, joint: int) -> bool:
        """True of a neck that has the collarbones as its children."""
        if self.fore is None or self.on_all_fours:
            return False
        collar = self.figure.heads[self.fore.paths[0][0]]
        return (
            self.figure.heads[joint] - collar
        ) @ self.axes.up.vector > 0.005 * self.figure.extent
