"""Finds when feet are on the ground. It looks ahead, so it runs on whole clips before a solve."""

from dataclasses import dataclass

import numpy as np

from . import matrices
from .arrays import (
    Flags,
    Floats,
    Indices,
    bracket,
    dot,
    flatten,
    length,
    rate,
    resample,
    runs,
    smoothstep,
    unit,
)
from .body import Body
from .feet import Feet
from .filters import RATE, highest_near
from .pose import Pose
from .skeleton import NONE

# Lengths are in leg lengths, and times in seconds.
_FLOOR_SECONDS = 2
LOW = 0.035
_STILL = 0.7  # per second
_LEAPING = 1.3  # per second: a root that rises or falls this fast is not following the ground
_SHORTEST_GAP = 0.07
_EASE = 0.1  # from planted to free
_MOST_SLIP = 0.3


@dataclass(frozen=True, eq=False)
class Footwork:
    """The balls of the feet over a clip: moments by legs, world space.

    The moments are those of a fixed fine clock, so that the frame rate does not move a contact.
    """

    times: Floats
    rows: Indices  # the moment of each of the clip's own samples
    balls: Floats
    up: Floats  # (samples, 1, 3)
    size: float  # leg length
    lift: Floats
    planted: Flags
    ground_velocity: Floats  # of the treadmill under a clip that stays in place; else zero


def analyze(body: Body, times: Floats, pose: Pose, placement: Floats) -> Footwork:
    """`placement` takes armature space to the world at each sample."""
    size = body.size * float(np.abs(matrices.uniform_scale_of(placement[0])))
    own_times, times = times, _on_fine_clock(times)
    base = resample(_base(body, pose, placement), own_times, times)
    placement = resample(placement, own_times, times)
    marks = [body.ball(leg) for leg in body.legs]
    balls = matrices.apply_to_points(
        placement[:, None], body.skeleton.points_at(pose, own_times, times, marks)
    )
    up = unit(matrices.apply_to_vectors(placement, body.up))[:, None]
    height = dot(balls - base[:, None], up)
    lift = height - _floor(times, height, size)
    low = (lift < LOW * size) & ~_leaps(times, dot(rate(base, times), up[:, 0]) / size)[:, None]

    velocity = _slower_side(flatten(np.diff(balls, axis=0), up[1:]), times)
    ground = _treadmill(velocity[low], flatten(rate(base, times), up[:, 0]), size)
    slowest = np.minimum(length(velocity), length(velocity - ground))
    planted = low & (slowest < _STILL * size + 0.5 * length(ground))
    for leg in range(planted.shape[1]):
        for first, last in runs(~planted[:, leg]):
            inside = first > 0 and last + 1 < len(times)
            if (
                inside
                and times[last] - times[first] < _SHORTEST_GAP
                and low[first : last + 1, leg].all()
            ):
                planted[first : last + 1, leg] = True
    return Footwork(
        times, np.searchsorted(times, own_times), balls, up, size, lift, planted, ground
    )


def find_feet(
    body: Body, times: Floats, pose: Pose, placement: Floats, *, will_travel: bool = False
) -> Feet:
    """Goals and contacts for a clip. With `will_travel`, an in-place clip's footprints are
    spaced as they will be once something moves it at its own speed.
    """
    work = analyze(body, times, pose, placement)
    contact, swing = np.zeros((2, *work.lift.shape))
    footprints, slip = np.zeros((2, *work.lift.shape, 2, 3))
    under = work.balls - work.lift[..., None] * work.up
    footprints += (under - work.balls)[:, :, None]
    for leg in range(len(body.legs)):
        stances = runs(work.planted[:, leg])
        if stances:
            contact[:, leg], swing[:, leg], either_side = _steps(work.times, work.planted[:, leg])
            path = under[:, leg] - work.times[:, None] * work.ground_velocity * will_travel
            footprints[:, leg] += path[either_side] - path[:, None]
            slip[:, leg] = _slip(work, leg, stances)[either_side]
    inward = matrices.inverse(placement)[:, None, None]
    return Feet(
        body.balls(pose),
        body.skeleton.orientations(pose, [leg.tip for leg in body.legs]),
        contact[work.rows],
        work.lift[work.rows] * (body.size / max(work.size, 1e-9)),
        matrices.apply_to_vectors(inward, footprints[work.rows]),
        matrices.apply_to_vectors(inward, slip[work.rows]),
        swing[work.rows],
    )


def uneven_treadmill(work: Footwork) -> Floats:
    """The mean velocity of low feet that go one way, as in a cycle that was keyed by eye."""
    velocities = flatten(rate(work.balls, work.times), work.up)[work.lift < LOW * work.size]
    if not len(velocities):
        return np.zeros(3)
    mean = velocities.mean(axis=0)
    return mean * (length(mean) > max(0.3 * work.size, 0.6 * length(velocities).mean()))


def landings(work: Footwork, least_air_time: float) -> list[tuple[float, float]]:
    """The time of each touchdown after a flight, and how long that flight lasted."""
    found: list[tuple[float, float]] = []
    grounded = work.planted.any(axis=1)
    for first, last in runs(~grounded):
        if last + 1 == len(grounded):
            continue
        air_time = float(work.times[last + 1] - work.times[max(first - 1, 0)])
        cleared = work.lift[first : last + 1].min(axis=1).max() > LOW * work.size
        rose = np.ptp(dot(work.balls, work.up)[first : last + 2], axis=0).min() > 0.2 * work.size
        if air_time >= least_air_time and (cleared or rose):
            found.append((float(work.times[last + 1]), air_time))
    return found


def weight(seconds_apart: Floats) -> Floats:
    """A foot's contact, this long before it lands or after it lifts."""
    return 1.0 - smoothstep(seconds_apart, 0.0, _EASE)


def touchdowns(times: Floats, contact: Floats) -> Floats:
    """When feet come down, in order. A contact eases in, so its weight tells how soon."""
    rows, legs = np.nonzero((contact[:-1] < 0.9999) & (contact[1:] >= 0.9999))
    share = 0.5 - np.sin(np.arcsin(np.clip(2.0 * contact[rows, legs] - 1.0, -1.0, 1.0)) / 3.0)
    return np.sort(np.minimum(times[rows] + share * _EASE, times[rows + 1]))


def _floor(times: Floats, height: Floats, size: float) -> Floats:
    """The height at which each ball rests: its lowest in the seconds around each moment.

    That follows the uneven floor of a capture, and is the same however often a cycle repeats.
    """
    ticks = np.arange(times[0], times[-1] + 1e-9, 1 / RATE)
    steady = highest_near(resample(height, times, ticks), 2)  # without one-frame glitches
    # A foot that does not come down for a long time is not planted at its own lowest point.
    highest = steady.min(initial=np.inf) + 3 * LOW * size
    nearby = np.minimum(-highest_near(-steady, _FLOOR_SECONDS * RATE), highest)
    return resample(_windows(nearby, RATE // 4).mean(axis=-1), ticks, times)


def _windows(series: Floats, reach: int) -> Floats:
    padded = np.pad(series, ((reach, reach), (0, 0)), mode="edge")
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, axis=0)


def _on_fine_clock(times: Floats) -> Floats:
    ticks = np.arange(np.ceil(times[0] * RATE), times[-1] * RATE) / RATE
    before, after, _ = bracket(times, ticks)
    room = np.minimum(ticks - times[before], times[after] - ticks)
    return np.union1d(times, ticks[room > 0.05 / RATE])


def _base(body: Body, pose: Pose, placement: Floats) -> Floats:
    """A world point at the height of the ground, as far as the rig tells."""
    if body.root != NONE:
        root = matrices.origin(body.skeleton.matrices(pose, [body.root])[:, 0])
        return matrices.apply_to_points(placement, root)
    hips = matrices.origin(body.skeleton.matrices(pose, [body.hips])[:, 0])
    if np.abs(hips @ body.up).max() < 0.3 * body.size:
        return np.zeros_like(hips)  # the object itself is the pelvis, and bobs with it
    return matrices.origin(placement)


def _leaps(times: Floats, climb: Floats) -> Flags:
    airborne = np.abs(climb).round(3) > _LEAPING
    for first, last in runs(airborne):
        # Gravity would change the speed: a steady climb is a slope, or a lift.
        span, speeds = times[last] - times[first], climb[first : last + 1]
        airborne[first : last + 1] = span < 0.5 or np.ptp(speeds) > _LEAPING * span
    for first, last in runs(~airborne):
        if first > 0 and last + 1 < len(times) and times[last] - times[first] < 0.5:
            airborne[first : last + 1] = climb[first - 1] > 0 > climb[last + 1]  # the apex
    return airborne


def _slower_side(steps: Floats, times: Floats) -> Floats:
    """Per sample, the slower of the velocities before and after it: a touchdown counts as still."""
    if not len(steps):
        return np.zeros((1, *steps.shape[1:]))
    velocity = steps / np.diff(times)[:, None, None]
    before, after = np.vstack([velocity[:1], velocity]), np.vstack([velocity, velocity[-1:]])
    return np.where((length(before) < length(after))[..., None], before, after)


def _treadmill(low_velocities: Floats, base_velocity: Floats, size: float) -> Floats:
    """The velocity that low feet share, if the clip stays in place."""
    moving = low_velocities[length(low_velocities) > 0.2 * size]
    if len(moving) < 2 or np.median(length(base_velocity)) > 0.2 * size:
        return np.zeros(3)
    shared = np.median(moving, axis=0)
    agreeing = length(moving - shared) < 0.35 * length(shared)
    # Feet that truly stand still drift a little; those of a held pose do not move at all.
    standing = np.count_nonzero(length(low_velocities) > 1e-4 * size) - len(moving)
    is_treadmill = agreeing.mean() > 0.5 and np.count_nonzero(agreeing) > standing
    return shared if is_treadmill else np.zeros(3)


def _steps(times: Floats, planted: Flags) -> tuple[Floats, Floats, Indices]:
    """Contact weight, swing progress, and the samples of the last lift-off and next touchdown."""
    samples = np.arange(len(times))
    left = np.maximum.accumulate(np.where(planted, samples, -1))
    lands = np.minimum.accumulate(np.where(planted, samples, len(times))[::-1])[::-1]
    since = np.where(left >= 0, times - times[left], np.inf)
    until = np.where(lands < len(times), times[lands % len(times)] - times, np.inf)
    left, lands = np.maximum(left, 0), np.minimum(lands, len(times) - 1)
    swing = (times - times[left]) / np.maximum(times[lands] - times[left], 1e-9)
    return weight(np.minimum(since, until)), swing, np.column_stack([left, lands])


def _slip(work: Footwork, leg: int, stances: list[tuple[int, int]]) -> Floats:
    slip = np.zeros((len(work.times), 3))
    for first, last in stances:
        rows = slice(first, last + 1)
        times, path = work.times[rows, None], work.balls[rows, leg]
        options = [path - times * work.ground_velocity, path]
        strayed = min((o - o.mean(axis=0) for o in options), key=lambda o: float(length(o).max()))
        strayed = flatten(strayed, work.up[rows, 0])
        limit = _MOST_SLIP * work.size
        slip[rows] = strayed * (limit / np.maximum(length(strayed), max(limit, 1e-12)))[:, None]
    return slip
