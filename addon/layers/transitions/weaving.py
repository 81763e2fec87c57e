"""Makes the clip of a recipe. Whatever its curves, it starts and ends exactly in its idles."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...errors import LissomError
from ...motion import clip as clips
from ...motion import footing, masks, matrices, travel
from ...motion.arrays import Floats, lerp, smoothstep
from ...motion.body import Body
from ...motion.clip import Clip, Keying
from ...motion.curves import Curve
from ...motion.pose import Pose
from ...motion.touch.touches import Touches
from .settings import Idle, Recipe

_USUAL_SECONDS = 0.5
_PINNED = 0.1  # of its time, at each end
_HASTE = 4  # an idle's contact must not drag at a hand that is still far from it


@dataclass(frozen=True)
class Sources:
    body: Body
    fps: float
    base: Clip | None
    start: Clip
    end: Clip
    moments: tuple[float | None, float | None]  # at which each idle is held; None if it plays

    @staticmethod
    def of(recipe: Recipe, body: Body, fps: float, clip: Callable[[str], Clip]) -> "Sources":
        base = clip(recipe.base) if recipe.base else None

        def found(idle: Idle, *, is_last: bool) -> tuple[Clip, float | None]:
            own = clip(idle.action) if idle.action else base
            if own is None:
                raise LissomError(f"'{recipe.name}' needs a base clip, or else both idles.")
            if idle.at_end if idle.action else is_last:
                return own, own.period(closes=True)
            return own, None if own.is_cycle and idle.action else 0.0

        start, end = found(recipe.start, is_last=False), found(recipe.end, is_last=True)
        return Sources(body, fps, base, start[0], end[0], (start[1], end[1]))

    def seconds(self, recipe: Recipe) -> float:
        own = recipe.seconds or (self.base and self.base.period(closes=True)) or _USUAL_SECONDS
        return max(round(own * self.fps), 1) / self.fps

    def idle_at(self, which: int, times: Floats) -> Floats:
        """Moments of the first idle or the second, for times from where it meets the transition."""
        held = self.moments[which]
        return (self.start, self.end)[which].looped(times)[1] if held is None else held + 0 * times


@dataclass(frozen=True, eq=False)
class Strand:
    """A clip at each frame of the transition."""

    pose: Pose  # the joints, and after them the goals of the feet
    contact: Floats
    touches: Touches

    @staticmethod
    def of(body: Body, clip: Clip, at: Floats, path: Floats) -> "Strand":
        pose = travel.carry(body, clip.pose.resample(clip.times, at), path)
        feet = clip.feet.resample(clip.times, at).carried(path)
        return Strand(feet.after(pose), feet.contact, clip.touches.resample(clip.times, at))


def strands(sources: Sources, times: Floats) -> tuple[Strand, Strand, Strand | None]:
    """The two idles, and the base clip. That travels from where the first idle stands."""
    body, base = sources.body, sources.base
    moments = sources.idle_at(0, times), sources.idle_at(1, times - times[-1])
    here, there = sources.start.travel_at(moments[0][:1]), sources.end.travel_at(moments[1][-1:])
    paths, played = [np.repeat(place, len(times), axis=0) for place in (here, there)], None
    if base:
        at = times / times[-1] * base.period(closes=True)
        path = here @ matrices.inverse(base.travel[:1].matrices()) @ base.travel_at(at)
        played = Strand.of(body, base, at, path)
        if np.allclose(here, there, atol=1e-4 * body.size):  # idles in place go where it goes
            paths = [path, path]
    idles = zip((sources.start, sources.end), moments, paths, strict=True)
    start, end = (Strand.of(body, *own) for own in idles)
    return start, end, played


def woven(recipe: Recipe, sources: Sources) -> Clip:
    return _woven(recipe.essence, sources)


@lru_cache(maxsize=2048)
def _woven(recipe: Recipe, sources: Sources) -> Clip:
    body, fps, count = sources.body, sources.fps, len(sources.body.skeleton)
    frames = np.arange(round(sources.seconds(recipe) * fps) + 1.0)
    (start, end, base), along = strands(sources, frames / fps), frames / frames[-1]
    fade = _pinned(recipe.crossfade, along, 0.0, 1.0)
    pose = start.pose.blend(end.pose, fade[:, None])
    contact = lerp(start.contact, end.contact, fade[:, None])
    touches = Touches.sum([start.touches.faded(1.0 - fade), end.touches.faded(fade)])
    tips = [leg.tip for leg in body.legs]
    for masked in recipe.masks if base else ():
        assert base
        leave, arrive = _pinned(masked.leave, along, 1, 0), _pinned(masked.arrive, along, 0, 1)
        shares = masked.amount * np.array([part in masked.parts for part in masks.parts_of(body)])
        own = np.flatnonzero(np.append(shares, shares[tips]))
        top, still = base.pose[:, own], Pose.identity(1, len(own))
        for idle, row, share in ((start, [0], leave), (end, [-1], arrive)):
            gap = idle.pose[row][:, own].minus(base.pose[row][:, own])
            top = top.plus(still.blend(gap, share[:, None]))
        pose[:, own] = pose[:, own].blend(top, np.array(masked.amount))
        contact = lerp(contact, base.contact, shares[tips])
        near = leave**_HASTE, arrive**_HASTE
        parts = zip((start, end, base), (*near, np.maximum(1 - sum(near), 0.0)), strict=True)
        held = Touches.sum(strand.touches.faded(share) for strand, share in parts)
        touches = touches.blend(held, body, np.tile(shares, (len(frames), 1)))
    pose, goals = pose[:, :count].copy(), pose[:, count:]
    if body.legs and len(frames) > 2:
        feet = footing.feet_at(goals.position, goals.rotation)
        footing.hold(body, pose[1:-1], feet[1:-1], contact[1:-1], body.root_motion(pose[1:-1]))
    return _as_clip(sources, frames, pose, touches)


def _as_clip(sources: Sources, frames: Floats, pose: Pose, touches: Touches) -> Clip:
    base, fps = sources.base, sources.fps
    keyed = np.any([own.keyed for own in (base, sources.start, sources.end) if own], axis=0)
    keying = Keying(keyed, [frames] * len(keyed), repeats=False)
    made = clips.analyze("", sources.body, frames, fps, pose, keying, may_cycle=False)
    stretch = made.duration / ((base and base.period(closes=True)) or 1.0)
    events = (replace(event, time=event.time * stretch) for event in (base.events if base else ()))
    return replace(made, start=sources.start.start, touches=touches, events=tuple(events))


def _pinned(curve: Curve, along: Floats, first: float, last: float) -> Floats:
    values = np.clip(curve(along), 0.0, 1.0)
    values = lerp(first + 0 * along, values, smoothstep(along, 0.0, _PINNED))
    return lerp(values, last + 0 * along, smoothstep(along, 1.0 - _PINNED, 1.0))
