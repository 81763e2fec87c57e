"""The values of a Blend Space's axes over time: read or measured, clamped, and smoothed."""

from collections.abc import Callable

import numpy as np

from ...motion import filters
from ...motion.arrays import Floats, resample
from ...motion.blending import course, plane
from ...motion.gait.route import Route
from ...motion.gait.space import PlanSpace, unwound
from ..block import Block
from .settings import Axis, BlendSpaceSettings, Layout, Source


def of(
    settings: BlendSpaceSettings, whole: Block, route: Route, space: PlanSpace
) -> Callable[[Floats], Floats]:
    """From times to a column for each axis. `route` is the travel below the layer."""
    ticks = filters.clock(whole.times[0], whole.times[-1])
    names = [axis.parameter for axis in settings.axes if axis.source is Source.PARAMETER]
    knots = [whole.signal(name, 0.0).knots_within(ticks[0], ticks[-1]) for name in names]
    times = np.unique(np.concatenate([ticks, *knots]))
    values = np.column_stack([_read(axis, whole, route, space, times) for axis in settings.axes])
    eased = np.column_stack(
        [_eased(a, times, own) for a, own in zip(settings.axes, values.T, strict=True)]
    )
    if settings.layout is not Layout.POLAR:
        return lambda at: resample(eased, times, at)

    # As a vector, so that a reversal passes through standing instead of swinging round the side.
    speed = values[:, 1] if len(settings.axes) > 1 else 1.0
    velocity = speed * plane.toward(np.radians(values[:, 0]))
    if smooth := [axis for axis in settings.axes[:2] if axis.smooth]:
        velocity = course.eased(times, velocity, smooth[0].response.spring)

    def at(moments: Floats) -> Floats:
        result, own = resample(eased, times, moments), np.interp(moments, times, velocity)
        polar = np.column_stack([np.degrees(plane.direction_of(own)), np.abs(own)])
        result[:, :2] = polar[:, : result.shape[1]]
        return result

    return at


def _read(axis: Axis, whole: Block, route: Route, space: PlanSpace, times: Floats) -> Floats:
    if axis.source is Source.PARAMETER:
        values = whole.signal(axis.parameter, 0.0)(times)
    else:
        parts = [_measured(axis.source, route[stretch], space) for stretch in route.stretches()]
        values = np.interp(times, route.times, np.concatenate(parts))
    return (
        np.clip(values, min(axis.low, axis.high), max(axis.low, axis.high))
        if axis.clamp
        else values
    )


def _eased(axis: Axis, times: Floats, values: Floats) -> Floats:
    return axis.response.spring.chase(times, values, None)[0] if axis.smooth else values


def _measured(source: Source, route: Route, space: PlanSpace) -> Floats:
    velocity = route.velocity
    along = (velocity[:, 0] + 1j * velocity[:, 1]) * plane.turn(-route.heading)
    if source is Source.SPEED:
        return np.linalg.norm(velocity, axis=1) * space.leg
    if source is Source.CLIMB:
        return np.degrees(np.arctan2(velocity[:, 2], np.abs(along) + 1e-3))
    if source is Source.TURN_RATE:
        return -np.degrees(route.turning)
    return np.degrees(unwound(plane.direction_of(along + 1e-3j)))
