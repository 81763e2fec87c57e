"""Plans a shimmy: the holds of the hands, and the body that hangs from them. Plan space."""

from dataclasses import dataclass

import numpy as np

from .. import filters, footing, matrices, posing, rotations
from ..arrays import Floats, dot, length, rate, resample
from ..filters import RATE
from . import pace, paths
from .route import Route
from .space import Y, Z, forward_of, heading_of, unwound, yawed
from .steps import Steps

# Lengths are in leg lengths, and times in seconds at a person's tempo.
_SLOWEST = 0.8  # cycles a second
_CONTACT = 0.62
_CLEARING = np.array([0.0, -0.05, 0.05])  # a moving hand comes off the ledge by this much
_STRAIGHTEST = 0.985
_TRAIL = 0.12  # radians that the legs trail, for each leg length a second


@dataclass(frozen=True, eq=False)
class Climber:
    arms: Floats  # by arm: shoulder, elbow and wrist in the hanging pose, in the character's frame
    line: Floats | None  # where the wrists go
    step: float
    sway: float
    tempo: float

    def shimmy(self, given: Route) -> tuple[Floats, Floats]:
        """The body's frames and the wrists, at the route's own times."""
        route, homes = given.on_clock(self.tempo), self.arms[:, 2]
        middle = homes.mean(axis=0)
        route = Route(
            route.times,
            route.places + rotations.rotate(yawed(route.heading), middle),
            route.heading,
        )
        if self.line is None:
            spots = route.places[:, None] + rotations.rotate(
                yawed(route.heading)[:, None], homes - middle
            )
        else:
            route, spots = self._on_line(self.line, route, middle)
        speed = np.hypot(
            pace.effort(route, self.tempo),
            filters.envelope(np.abs(route.velocity[:, 2]), 0.16 * self.tempo * RATE),
        )
        cadence = np.maximum(speed / self.step, _SLOWEST / self.tempo)
        phase = pace.phase_of(route, cadence, self.tempo, float(given.times[0]))
        facing, holds, wrists = yawed(route.heading), [], []
        for number, own in enumerate(np.moveaxis(spots, 1, 0)):
            steps = Steps.of(
                route.times, phase - number / len(homes), np.full(len(phase), _CONTACT)
            )
            steps = steps.needed(resample(own, route.times, steps.holds))
            swing = steps.at(route.times)
            holds.append(swing.between(resample(own, route.times, steps.holds)))
            wrists.append(
                holds[-1] + rotations.rotate(facing, _CLEARING) * swing.freedom(0.5)[:, None]
            )
        frames = self._hung(route.times, facing, np.mean(holds, axis=0), np.stack(wrists, axis=1))
        return resample(frames, route.times, given.times), resample(
            np.stack(wrists, axis=1), route.times, given.times
        )

    def _on_line(self, line: Floats, route: Route, middle: Floats) -> tuple[Route, Floats]:
        """The route on the line, facing it squarely; and where each hand would be."""
        marks = paths.marks(line)
        across = self.arms[:, 2, 0] - middle[0]
        room = min(float(np.abs(across).max()), 0.5 * marks[-1])
        under = route.places - rotations.rotate(yawed(route.heading), middle * [1, 1, 0])
        along = np.clip(paths.nearest(line, under[:: RATE // 20]), room, marks[-1] - room)
        along = filters.blur(
            np.interp(route.times, route.times[:: RATE // 20], along), 0.08 * self.tempo * RATE
        )
        places = resample(line, marks, along)
        chord = resample(line, marks, along + room) - resample(line, marks, along - room)
        heading = unwound(heading_of(chord)) + np.pi / 2  # as if the line ran to the right
        # The character is on the side that its travel is on, or else that it faces from.
        toward = places - under + 0.05 * forward_of(route.heading)
        closeness = 1.0 / (0.05 + length(places - under)) ** 4
        side = np.copysign(1.0, dot(toward, forward_of(heading)) @ closeness)
        spots = resample(line, marks, (along[:, None] + side * across).ravel())
        return Route(route.times, places, heading + np.pi * (side < 0)), spots.reshape(
            len(along), -1, 3
        )

    def _hung(self, times: Floats, facing: Floats, grip: Floats, wrists: Floats) -> Floats:
        """Frames that keep the hands' middle at the grip, pulled up where an arm falls short."""
        width, middle = 0.07 * self.tempo * RATE, self.arms[:, 2].mean(axis=0)
        grip = filters.blur(grip, width)
        sideways = rotations.rotate(rotations.inverse(facing), rate(grip, times))[:, 0] * self.tempo
        trail = 0.3 * np.tanh(filters.blur(sideways, width) * self.sway * _TRAIL / 0.3)
        frames = matrices.compose(grip - rotations.rotate(facing, middle), facing)
        frames = frames @ posing.about(middle, rotations.from_vector(trail[:, None] * Y))
        shoulders = matrices.apply_to_points(frames[:, None], self.arms[:, 0])
        longest = _STRAIGHTEST * length(np.diff(self.arms, axis=1)).sum(axis=1)
        short = footing.drop_within(wrists - shoulders, longest, Z).max(axis=1)
        frames[:, 2, 3] += filters.envelope(short, 3 * width)
        return frames
