"""One cycle of a gait, from two key poses or from a clip, and the blend of several."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...errors import LissomError
from .. import matrices, posing, rotations, splines
from ..arrays import TINY, Floats, flatten, length
from ..body import Body
from ..clip import Clip
from ..markup import Side
from ..pose import Pose

MID_STANCE = 0.25  # the phase of the pass pose; the reach is at 0
_CLIP_KEYS = 24
_TABLE_ROWS = 2400
_LONGEST_STANCE = 0.88  # leg lengths that a body travels over one planted foot


@dataclass(frozen=True, eq=False)
class Cycle:
    """The first left leg leads: it reaches at phase 0."""

    keys: Pose  # evenly spaced, and in place
    offsets: Floats  # of each leg's own phase, behind the cycle's
    speed: float  # leg lengths a second
    stride: float  # leg lengths in one cycle
    contact: float  # the share of the cycle that a foot is down
    bounce: float  # the body's greatest acceleration, as a share of gravity
    is_clip: bool = False  # it has the roll of the feet in it, which four keys cannot hold


def keys_of(body: Body, pair: Pose, images: Pose) -> tuple[Pose, Floats]:
    """Four keys and the legs' offsets, from a reach and a pass and their mirror images.

    Either foot may lead in the two poses.
    """
    keys, lead = Pose.join([pair, images]), _leading_leg(body)
    balls = body.balls(keys)
    ahead, lift = (balls[0] - balls[2]) @ body.forward, (balls[1] - balls[3]) @ body.up
    flip_reach, flip_pass = 2 * int(ahead[lead] < 0), 2 * int(lift[lead] > 0)
    keys = keys[[flip_reach, 1 + flip_pass, 2 - flip_reach, 3 - flip_pass]]
    return keys, 0.5 * (ahead * ahead[lead] < 0)


def leveled(body: Body, keys: Pose) -> Pose:
    """With the hips at one height, since their rise and fall must follow the pace."""
    heights = matrices.origin(body.skeleton.matrices(keys, [body.hips])[:, 0]) @ body.up
    result = keys.copy()
    posing.shift_hips(body, result, (heights.mean() - heights)[:, None] * body.up)
    return result


def from_clip(body: Body, clip: Clip) -> Cycle:
    """A clip that travels or stays in place, with one cycle or several."""
    fine = np.linspace(0.0, clip.duration, 240, endpoint=False)
    balls, lead = body.balls(clip.pose.resample(clip.times, fine)) / body.size, _leading_leg(body)
    ahead, lift = balls @ body.forward, balls @ body.up - (balls @ body.up).min(axis=0)
    # Stylized cycles skim the floor, so a foot counts as down while it is low and going back.
    backward = -np.gradient(ahead, axis=0) * len(fine) / max(clip.duration, TINY)
    is_low = (lift < np.clip(0.3 * lift.max(axis=0), 0.02, 0.07)) & (backward > 0.1)
    if not is_low.any(axis=0).all():
        raise LissomError(f"'{clip.name}' has no steps that go forward.")
    speed, laps = float(np.median(backward[is_low])), _laps(ahead[:, lead])
    is_down = is_low & (backward > 0.35 * np.nanmedian(np.where(is_low, backward, np.nan), axis=0))
    gone = flatten(clip.travel.position[-1] - clip.travel.position[0], body.up) / body.size
    if length(gone) > 0.5 * speed * clip.duration:
        speed = float(length(gone)) / clip.duration
    period = clip.duration / laps
    middles = np.angle(np.exp(2j * np.pi * fine / period) @ is_down) / (2 * np.pi)
    phases = np.arange(_CLIP_KEYS) / _CLIP_KEYS + middles[lead] - MID_STANCE
    keys = clip.pose.resample(clip.times, phases % 1 * period)
    contact = min((backward > 0).mean(), _LONGEST_STANCE / (speed * period))
    is_run = contact < 0.35
    contact = float(np.clip(min(contact, is_down.mean()) if is_run else contact, 0.05, 0.8))
    return Cycle(
        keys, (middles - middles[lead]) % 1, speed, speed * period, contact, 0.0, is_clip=True
    )


class Mixer:
    """Weights over the keys of some still poses and some cycles, for any phase and mix."""

    def __init__(self, stills: Sequence[Pose], cycles: Sequence[Cycle]) -> None:
        self.cycles, self._stills = cycles, len(stills)
        self.keys = Pose.join([*stills, *(cycle.keys for cycle in cycles)])
        self.keys.rotation[:] = rotations.align(self.keys.rotation, self.keys.rotation[:1])

    def weights(self, shares: Floats, phase: Floats, leg: int | None = None) -> Floats:
        """Samples by keys. `shares` has a column for each still, then each cycle. With `leg`,
        the phase is that leg's own.
        """
        parts = [shares[:, : self._stills]]
        for cycle, share in zip(self.cycles, shares[:, self._stills :].T, strict=True):
            count, own = len(cycle.keys), phase + (0.0 if leg is None else cycle.offsets[leg])
            place = own % 1 * _TABLE_ROWS
            values, steps = (table.take(place.astype(int), axis=1) for table in _ring(count))
            parts.append((share * (values + steps * (place % 1))).T)
        return np.hstack(parts)

    def pose(self, weights: Floats, joints: Sequence[int]) -> Pose:
        keys = self.keys[:, list(joints)]
        return Pose(*(weighted(weights, part) for part in keys.channels)).tidied(keys)


def weighted(weights: Floats, values: Floats) -> Floats:
    return np.tensordot(values.T, weights.T, 1).T  # in Fortran order; see `arrays.blank`


@lru_cache
def _ring(count: int) -> tuple[Floats, Floats]:
    """Keys by phases: each key's weight in a closed cubic, and its change to the next phase.

    The cubic is continuous in acceleration.
    """
    each = np.eye(count)
    after, before = np.roll(each, -1, axis=0), np.roll(each, 1, axis=0)
    slopes = np.linalg.solve(before + 4 * each + after, 3 * (after - before))
    closed = np.arange(count + 1) % count
    at = np.arange(_TABLE_ROWS + 2) * (count / _TABLE_ROWS)
    table = splines.cubic(np.arange(count + 1.0), each[closed], slopes[closed], at).T
    return table[:, :-1], np.diff(table)


def _leading_leg(body: Body) -> int:
    """The hindmost on the left."""
    ranks = [(leg.side is not Side.LEFT, body.row(leg)) for leg in body.legs]
    return ranks.index(min(ranks))


def _laps(ahead: Floats) -> int:
    """How often a foot swings to and fro."""
    return 1 + int(np.abs(np.fft.rfft(ahead))[1:].argmax())
