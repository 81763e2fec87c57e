"""The settings that say where a character goes, for the layers that take it there."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..motion import filters, matrices
from ..motion.arrays import Floats, length, resample
from ..motion.forces import Line, Track
from ..motion.gait import paths
from ..motion.gait.route import Route
from ..motion.gait.space import PlanSpace, forward_of, heading_of, unwound
from .block import Block
from .kind import Context
from .schema import Refers, setting

_STILL = 0.05  # leg lengths, or radians: the root of an in-place clip may sway this much


class Mode(Enum):
    AUTOMATIC = "Automatic"
    KEYED = "As Keyed"
    ROOT = "On the Root"
    IN_PLACE = "In Place"


@dataclass(frozen=True)
class Travel:
    mode: Mode = setting(
        Mode.AUTOMATIC,
        "Choose what moves the character. Automatic takes the path if there is one, or else its"
        " own keys, and stays in place if nothing moves it",
        label="Travel",
    )
    path: str = setting(
        "", "Go along this curve, or wherever this object goes", refers=Refers.OBJECT
    )
    speed: str = setting(
        "speed",
        "Take the speed from this parameter, along a curve, on the root or in place",
        refers=Refers.PARAMETER,
    )

    def track(self, context: Context) -> Track | None:
        return context.track(self.path) if self.path and self.mode is Mode.AUTOMATIC else None

    def is_led(self, track: Track | None, keyed: Route) -> bool:
        """Whether a path or keys decide the way, instead of parameters."""
        is_keyed = self.mode is Mode.KEYED or (self.mode is Mode.AUTOMATIC and moves(keyed))
        return is_keyed or track is not None


@dataclass(frozen=True, eq=False)
class Journey:
    """The travel over a whole range, in plan space."""

    keyed: Floats  # the character's frames below the layer, at each sample
    route: Route  # at the samples, and between them where that is known
    treadmill: Floats  # at each sample, how much of the route is not really traveled

    @staticmethod
    def of(travel: Travel, track: Track | None, whole: Block, space: PlanSpace) -> "Journey":
        frames, times = space.frames(whole.placement, whole.travel), whole.times
        keyed = keyed_route(whole, space)
        nowhere = np.zeros((len(times), 3))
        if track and track.line is None:
            places = matrices.origin(track.at(times)) / space.factors
            return Journey(frames, Route(times, places, keyed.heading), nowhere)
        if travel.is_led(track, keyed) and not track:
            return Journey(frames, keyed, nowhere)
        ticks = filters.clock(times[0], times[-1])[1:-1]
        is_apart = np.abs(ticks - times[np.searchsorted(times, ticks - 1e-4)]) > 1e-4
        fine = keyed.at(np.union1d(times, ticks[is_apart]))
        speed = whole.signal(travel.speed, 0.0)(fine.times)
        steps = np.concatenate([[0.0], 0.5 * (speed[1:] + speed[:-1]) * np.diff(fine.times)])
        if track and track.line:
            route = _along(track.placement[0], track.line, fine, steps, speed, space)
            return Journey(frames, route, nowhere)
        gone = np.cumsum(steps[:, None] * forward_of(fine.heading), axis=0) / space.leg
        treadmill = nowhere if travel.mode is Mode.ROOT else resample(gone, fine.times, times)
        return Journey(frames, Route(fine.times, fine.places + gone, fine.heading), treadmill)


def moves(route: Route) -> bool:
    return bool(max(np.ptp(route.places, axis=0).max(), np.ptp(route.heading)) > _STILL)


def keyed_route(block: Block, space: PlanSpace) -> Route:
    """Where the motion below takes the character."""
    frames = space.frames(block.placement, block.travel)
    return Route(block.times, matrices.origin(frames), unwound(heading_of(frames[:, :3, 1])))


def _along(
    placement: Floats, line: Line, keyed: Route, steps: Floats, speed: Floats, space: PlanSpace
) -> Route:
    """It heads the way that the line sets out, or as keyed if the line goes nowhere."""
    points = matrices.apply_to_points(placement, line.points)
    places = paths.follow(points, np.cumsum(steps), speed, is_closed=line.is_closed)
    ways = (points - points[0]) / space.factors
    ways = ways[length(ways[:, :2]) > 2 * _STILL]
    heading = np.full(len(places), heading_of(ways[0])) if len(ways) else keyed.heading
    return Route(keyed.times, places / space.factors, heading)
