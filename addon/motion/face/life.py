"""Seeded blinks and glances. Both repeat after a period, so any moment can be asked for alone."""

import numpy as np

from .. import noise
from ..arrays import Floats, lerp, smoothstep

_CLOSING, _SHUT, _OPENING = 0.07, 0.045, 0.17  # seconds; a frame at 24 a second finds it shut
_BLINK = _CLOSING + _SHUT + _OPENING
_DOUBLE_BLINKS = 0.12
_SACCADE = 0.06  # seconds
_HOMECOMINGS = 0.35  # the share of glances that return to the middle
_UPRIGHTNESS = 0.55  # eyes stray less up and down than sideways
_BLINK_STREAM, _GLANCE_STREAM = 100, 101


def blinks(seed: int, times: Floats, interval: float, period: float) -> Floats:
    """How far the lids are closed. They are open where the period ends."""
    count = max(1, round(period / interval))
    slot = period / count
    place, chance = 0.5 + 0.5 * noise.uniform(seed, _BLINK_STREAM, 2 * count).reshape(-1, 2).T
    is_double = (chance < _DOUBLE_BLINKS) & (slot > 4 * _BLINK)
    room = np.maximum(slot - _BLINK * (1 + is_double), 0.0)
    slots, since = np.divmod(times % period, slot)
    slots = slots.astype(int) % count
    since = since - (lerp(np.array(0.1), np.array(0.9), place) * room)[slots]
    since = np.where(is_double[slots] & (since > _BLINK), since - _BLINK, since)
    return smoothstep(since, 0.0, _CLOSING) - smoothstep(since, _CLOSING + _SHUT, _BLINK)


def glances(seed: int, times: Floats, interval: float, period: float) -> Floats:
    """Yaw and pitch within -1 to 1: still for a while, then quickly somewhere else."""
    count = max(2, round(period / interval))
    slot = period / count
    draws = noise.uniform(seed, _GLANCE_STREAM, 4 * count).reshape(-1, 4)
    is_home = (0.5 + 0.5 * draws[:, 2:3]) < _HOMECOMINGS
    spots = draws[:, :2] * [1.0, _UPRIGHTNESS] * np.where(is_home, 0.15, 1.0)
    slots, since = np.divmod(times % period, slot)
    slots = slots.astype(int) % count
    starts = (0.5 + 0.4 * draws[slots, 3]) * max(slot - _SACCADE, 0.0)
    return lerp(spots[slots - 1], spots[slots], smoothstep(since - starts, 0.0, _SACCADE)[:, None])
