"""Decides where whole frames are not enough to hold a motion between them."""

from collections.abc import Callable, Sequence

import numpy as np

from . import rotation_modes, rotations
from .arrays import Flags, Floats, length
from .pose import Pose

TOLERANCE = np.radians(0.2)
STEP_WIDTH = 0.005  # frames; about the least that single precision keeps apart in a long take
_QUARTERS = np.array([0.25, 0.5, 0.75])


def candidates(frames: Floats, key_frames: Floats, steps: Floats) -> Floats:
    """The frames, their quarters, keys that lie between them, and the near side of each step."""
    quarters = (frames[:-1, None] + np.diff(frames)[:, None] * _QUARTERS).ravel()
    merged = frames
    for extra in (steps, steps - STEP_WIDTH, key_frames, quarters):
        extra = np.unique(extra[(extra > frames[0]) & (extra < frames[-1])])
        extra = extra[np.diff(extra, prepend=-np.inf) > 0.9 * STEP_WIDTH]
        after = np.searchsorted(merged, extra)
        room = np.minimum(merged[after] - extra, extra - merged[after - 1])
        merged = np.union1d(merged, extra[room > 0.9 * STEP_WIDTH])
    return merged


def where_crowded(frames: Floats) -> Floats:
    """The middles of the gaps that are a quarter frame or less, but are not steps."""
    gaps = np.diff(frames)
    return (frames[:-1] + 0.5 * gaps)[(gaps < 0.251) & (gaps > 4 * STEP_WIDTH)]


def needed(frames: Floats, pose: Pose, keep: Flags, size: float) -> Flags:
    """Add to `keep` until linear keys there follow the pose at all the other frames too."""
    keep = keep.copy()
    moving = pose.differs(pose[:1])
    if not moving.any():
        return keep
    pose = pose[:, moving]
    open_rows = np.flatnonzero(~keep)
    while len(open_rows):
        kept = np.flatnonzero(keep)
        gaps = np.searchsorted(kept, open_rows)
        ends = np.union1d(kept[gaps - 1], kept[gaps])
        played = pose[ends].resample(frames[ends], frames[open_rows])
        error = _error(played, pose[open_rows], size)
        order = np.lexsort((-error, gaps))
        worst = order[np.diff(gaps[order], prepend=-1) > 0]
        worst = worst[error[worst] > TOLERANCE]
        keep[open_rows[worst]] = True
        open_rows = open_rows[np.isin(gaps, gaps[worst]) & ~keep[open_rows]]
    return keep


def rotation_keys(
    frames: Floats, series: Floats, mode: str, truth: Callable[[Floats], Floats]
) -> tuple[Floats, Floats]:
    """Frames and channel values of linear keys that follow `truth`, the rotation at any frame.

    Keys are added between the given ones where they fall short, as Eulers do near gimbal lock.
    """
    channels = rotation_modes.from_quaternions(series, mode)
    suspect = np.ones(len(frames) - 1, dtype=bool)
    while True:
        gaps = np.flatnonzero(suspect & (np.diff(frames) > 4 * STEP_WIDTH))
        middles = 0.5 * (frames[gaps] + frames[gaps + 1])
        wanted = truth(middles)
        played = rotation_modes.to_quaternions(0.5 * (channels[gaps] + channels[gaps + 1]), mode)
        off = rotations.angle(played, wanted) > TOLERANCE
        if not off.any():
            return frames, channels
        added = np.insert(np.zeros(len(frames), dtype=bool), gaps[off] + 1, True)
        frames = np.insert(frames, gaps[off] + 1, middles[off])
        series = np.insert(series, gaps[off] + 1, wanted[off], axis=0)
        channels = rotation_modes.from_quaternions(series, mode)
        suspect = added[:-1] | added[1:]


def changing(values: Floats, tolerance: float = 1e-7) -> Flags:
    """The keys worth writing, of samples by curves: a run of equal values needs only its ends."""
    level = np.rint(values / tolerance)
    moves = level[1:] != level[:-1]
    kept = np.ones(values.shape, dtype=bool)
    kept[1:-1] = moves[1:] | moves[:-1]
    kept[1:] &= moves.any(axis=0)
    return kept


def _error(a: Pose, b: Pose, size: float) -> Floats:
    """Per sample, in radians; a shift counts as the angle that it makes at half a leg's length."""
    errors: Sequence[Floats] = (
        rotations.angle(a.rotation, b.rotation),
        length(a.position - b.position) / (0.5 * size),
        length(a.scale - b.scale),
    )
    return np.max([error.max(axis=1) for error in errors], axis=0)
