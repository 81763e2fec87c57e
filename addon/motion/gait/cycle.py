"""One cycle of a gait, from two key poses or from a clip, and the blend of several."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...errors import LissomError
from .. import matrices, posing, rotations, splines
from ..arrays import Floats, weighted
from ..blending import laps, reading
from ..blending.reading import MID_STANCE
from ..body import Body
from ..clip import Clip
from ..pose import Pose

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
    keys, lead = Pose.join([pair, images]), body.leading_leg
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
    lap = laps.of(body, clip)
    found = reading.of(body, lap)
    if found is None or found.velocity.imag < 0.5 * abs(found.velocity):
        raise LissomError(f"'{clip.name}' has no steps that go forward.")
    speed, middles = abs(found.velocity), found.middles
    lead = middles[body.leading_leg]
    keys = lap.at((np.arange(_CLIP_KEYS) / _CLIP_KEYS + lead - MID_STANCE) % 1)
    # A walk's contact here includes the roll from heel to toe, in which the foot goes back too.
    ahead = body.balls(lap.at(np.arange(240) / 240)) @ body.forward
    contact = min((np.gradient(ahead, axis=0) < 0).mean(), _LONGEST_STANCE / (speed * lap.period))
    contact = min(contact, np.mean(found.contacts)) if contact < 0.35 else contact
    contact = float(np.clip(contact, 0.05, 0.8))
    return Cycle(keys, (middles - lead) % 1, speed, speed * lap.period, contact, 0.0, is_clip=True)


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
