"""One lap of a clip, in place and closed, whether the clip travels or not."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from .. import cycles, matrices, mirror, posing
from ..arrays import TINY, Floats, rate, runs
from ..body import Body
from ..clip import Clip
from ..filters import RATE
from ..pose import Pose
from ..skeleton import NONE
from . import plane

_LEAST_TURN = np.radians(20)  # over a clip; less is drift
_MOST_ASIDE = np.radians(75)  # a chest that faces further from forward was captured anywhere
_ASTRAY = 0.5  # hips whose mean place is further from home were, too


@dataclass(frozen=True, eq=False)
class Lap:
    """The root is at rest, and faces the aim. The last sample repeats the first."""

    name: str
    start: float  # seconds on the timeline
    times: Floats  # from 0
    pose: Pose
    travel: complex  # a second; zero for a clip that stays in place
    turning: float  # radians a second, to the left

    @property
    def period(self) -> float:
        return float(self.times[-1])

    def at(self, shares: Floats) -> Pose:
        return self.pose.resample(self.times, shares * self.period)

    def mirrored(self, body: Body) -> "Lap":
        image = mirror.mirrored(body, self.pose)
        return replace(self, pose=image, travel=-self.travel.conjugate(), turning=-self.turning)


@lru_cache(maxsize=256)
def of(body: Body, clip: Clip) -> Lap:
    """Of several cycles, it takes the first. Of a clip that is no cycle, it takes the stretch
    between two footfalls in the middle, if there are two.
    """
    whole = _steadied(body, clip)
    start, end = _one_cycle(body, whole, is_cycle=clip.is_cycle) or (0.0, whole.period)
    inside = whole.times[(whole.times > start + 1e-4) & (whole.times < end - 1e-4)]
    times = np.unique([start, *inside, end])
    pose = cycles.closed(whole.pose.resample(whole.times, times), times)
    return replace(whole, start=clip.start + start, times=times - start, pose=pose)


def carried(body: Body, pose: Pose, motion: Floats) -> Pose:
    """Move a whole pose, but not its root."""
    skeleton, moved = body.skeleton, pose.copy()
    for joint in skeleton.tops if body.root == NONE else skeleton.children[body.root]:
        posing.move(skeleton, moved, joint, motion)
    return moved


def _steadied(body: Body, clip: Clip) -> Lap:
    """Only the even part of the travel comes out. A root that sways, or that is turned all
    through the clip, does so in the pose.
    """
    times, path = clip.times, clip.travel.matrices()
    shares = times / max(clip.duration, TINY)
    pose = carried(body, clip.pose, path)
    chest = plane.facing(body, pose, body.chest)
    turned = float(np.unwrap(np.angle(chest))[-1] - np.angle(chest[0])) * clip.is_cycle
    heading = shares * turned * (abs(turned) > _LEAST_TURN)
    aside = np.angle((chest / plane.turn(heading)).sum())
    heading += aside * (abs(aside) > _MOST_ASIDE)

    hips = matrices.origin(body.skeleton.matrices(pose, [body.hips])[:, 0])
    place, steps = plane.places(body, hips), np.diff(times, prepend=0.0)
    way = np.cumsum(steps * plane.turn(heading - 0.5 * np.diff(heading, prepend=0.0)))
    travel = (place[-1] - place[0]) / way[-1] if abs(way[-1]) > 0.1 * clip.duration else 0j
    offset = (place - travel * way).mean()
    line = travel * way + offset * (abs(travel) > 0.1 or abs(offset) > _ASTRAY)
    climb = matrices.origin(path) @ body.up / body.size
    steady = plane.motion(body, line, heading, climb[0] + shares * (climb[-1] - climb[0]))
    pose = carried(body, pose, matrices.inverse(steady))
    turning = float(heading[-1] - heading[0]) / max(clip.duration, TINY)
    return Lap(clip.name, clip.start, times, pose, complex(travel), turning)


def _one_cycle(body: Body, whole: Lap, *, is_cycle: bool) -> tuple[float, float] | None:
    if not body.legs or len(whole.times) < 4:
        return None
    ticks = np.linspace(0.0, whole.period, max(round(whole.period * RATE), 8), endpoint=False)
    balls = plane.places(body, body.balls(whole.pose))[:, body.leading_leg]
    spread = np.interp(ticks, whole.times, balls) - balls.mean()
    ahead = (spread / plane.turn(0.5 * np.angle((spread**2).sum()))).real  # along its long axis
    if np.ptp(ahead) < 0.1:
        return None
    if is_cycle:
        count = 1 + int(np.abs(np.fft.rfft(ahead))[1:].argmax())
        later = np.interp(ticks + whole.period / count, ticks, spread, period=whole.period)
        repeats = np.abs(later - spread).mean() < 0.15 * np.ptp(ahead)
        return 0.0, whole.period / (count if repeats else 1)
    # The foot is only taken to have come back once it has been well the other way.
    is_far = np.abs(ahead) > 0.25 * np.ptp(ahead)
    sides = ahead[np.maximum.accumulate(np.where(is_far, np.arange(len(ahead)), 0))] > 0
    passes = [ticks[first] for first, _ in runs(sides) if first and rate(ahead, ticks)[first] > 0]
    middle = len(passes) // 2
    return (float(passes[middle - 1]), float(passes[middle])) if middle else None
