"""One lap of a clip, in place and closed, whether the clip travels or not."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from .. import cycles, matrices, mirror, posing
from ..arrays import TINY, Floats, length, resample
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
def of(body: Body, clip: Clip, still: Pose | None = None) -> Lap:
    """Of several cycles that are alike, it takes the first, and of others the one that closes best.

    Parts of the trunk and limbs that the clip does not key are as in `still`.
    """
    start, end = _one_cycle(body, clip) or (0.0, clip.duration)
    inside = clip.times[(clip.times > start + 1e-4) & (clip.times < end - 1e-4)]
    times = np.unique([start, *inside, end])
    pose, path = (part.resample(clip.times, times) for part in (clip.pose, clip.travel))
    if still:
        loose = set(posing.posed_joints(body, body.skeleton.rest)) - {*np.flatnonzero(clip.keyed)}
        joints = sorted(loose - {*body.skeleton.lineage(body.hips)})
        pose[:, joints] = still[:, joints]
    lap = _steadied(body, Lap(clip.name, clip.start + start, times - start, pose, 0j, 0.0), path)
    return replace(lap, pose=cycles.closed(lap.pose, times))


def carried(body: Body, pose: Pose, motion: Floats) -> Pose:
    """Move a whole pose, but not its root."""
    skeleton, moved = body.skeleton, pose.copy()
    for joint in skeleton.tops if body.root == NONE else skeleton.children[body.root]:
        posing.move(skeleton, moved, joint, motion)
    return moved


def _steadied(body: Body, lap: Lap, root: Pose) -> Lap:
    """Only the even part of the travel comes out. A root that sways, or that is turned all
    through the clip, does so in the pose.
    """
    times, path = lap.times, root.matrices()
    shares = times / max(lap.period, TINY)
    pose = carried(body, lap.pose, path)
    chest = plane.facing(body, pose, body.chest)
    turned = float(np.unwrap(np.angle(chest))[-1] - np.angle(chest[0]))
    heading = shares * turned * (abs(turned) > _LEAST_TURN)
    aside = np.angle((chest / plane.turn(heading)).sum())
    heading += aside * (abs(aside) > _MOST_ASIDE)

    hips = matrices.origin(body.skeleton.matrices(pose, [body.hips])[:, 0])
    place, steps = plane.places(body, hips), np.diff(times, prepend=0.0)
    way = np.cumsum(steps * plane.turn(heading - 0.5 * np.diff(heading, prepend=0.0)))
    travel = (place[-1] - place[0]) / way[-1] if abs(way[-1]) > 0.1 * lap.period else 0j
    offset = (place - travel * way).mean()
    line = travel * way + offset * (abs(travel) > 0.1 or abs(offset) > _ASTRAY)
    climb = matrices.origin(path) @ body.up / body.size
    steady = plane.motion(body, line, heading, climb[0] + shares * (climb[-1] - climb[0]))
    pose = carried(body, pose, matrices.inverse(steady))
    turning = float(heading[-1] - heading[0]) / max(lap.period, TINY)
    return replace(lap, pose=pose, travel=complex(travel), turning=turning)


def _one_cycle(body: Body, clip: Clip) -> tuple[float, float] | None:
    if not body.legs or len(clip.times) < 4:
        return None
    ticks = np.linspace(0.0, clip.duration, max(round(clip.duration * RATE), 8) + 1)
    points = body.limb_points(clip.pose, body.limbs).reshape(len(clip.times), -1, 3)
    points = resample(points - points.mean(axis=1, keepdims=True), clip.times, ticks) / body.size
    balls = plane.places(body, body.balls(clip.pose))
    spread = np.interp(ticks, clip.times, balls[:, body.leading_leg] - balls.mean(axis=1))
    spread -= spread.mean()
    ahead = (spread / plane.turn(0.5 * np.angle((spread**2).sum()))).real  # along its long axis
    if np.ptp(ahead) < 0.1:
        return None
    # The foot is only taken to have passed once it is well the other way.
    is_far = np.abs(ahead) > 0.2 * np.ptp(ahead)
    sides = (
        ahead[np.maximum.accumulate(np.where(is_far, np.arange(len(ahead)), is_far.argmax()))] > 0
    )
    passes = np.flatnonzero(np.diff(sides)) + 1
    if clip.is_cycle:
        count = max((len(passes) + 1) // 2, 1)
        later = resample(points, ticks, (ticks + clip.duration / count) % clip.duration)
        if length(later - points).mean() < 0.03:
            return 0.0, clip.duration / count
    if len(passes) < 3:
        return None
    starts, ends = passes[:-2], passes[2:]
    # A start or a stop takes long over its steps, and can close well by standing still.
    costs = length(points[starts] - points[ends]).mean(axis=1)
    costs += 0.1 * np.abs(np.log((ends - starts) / np.percentile(ends - starts, 30)))
    return float(ticks[starts[costs.argmin()]]), float(ticks[ends[costs.argmin()]])
