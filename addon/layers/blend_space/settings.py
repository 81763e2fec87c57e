"""The settings of a Blend Space layer."""

import math
from dataclasses import dataclass, replace
from enum import Enum
from typing import Self

from ...motion.blending.attitudes import Attitude
from ..clip import Playback
from ..overlay import Blend
from ..portions import Lag
from ..response import Response
from ..schema import Refers, Unit, Vector, setting
from ..slots import Slot

MOST_AXES, MOST_SAMPLES = 3, 256


class Layout(Enum):
    GRID = "Grid"
    FREE = "Free"
    POLAR = "Directions"


class Source(Enum):
    PARAMETER = "Parameter"
    SPEED = "Speed"
    DIRECTION = "Direction"
    TURN_RATE = "Turn Rate"
    CLIMB = "Climb"


class Footing(Enum):
    GROUND = "On the Ground"
    AIR = "In the Air"


class Reference(Enum):
    ZERO = "Pose at Zero"
    FIRST_FRAME = "First Frame"
    REST_POSE = "Rest Pose"


@dataclass(frozen=True)
class Axis:
    source: Source = setting(
        Source.PARAMETER,
        "Follow a parameter, or measure the keyed travel. Angles are degrees, right and up",
        label="Follows",
    )
    parameter: str = setting("blend", "Follow this parameter", refers=Refers.PARAMETER)
    clamp: bool = setting(False, "Keep the input between two values")
    low: float = setting(-1.0, "Go no lower than this")
    high: float = setting(1.0, "Go no higher than this")
    smooth: bool = setting(False, "Follow the input through a spring")
    response: Response = setting(Response(0.5, 0.0), "Shape the spring")
    attitude: Attitude = setting(
        Attitude.NONE,
        "Make each empty sample by turning the one at zero in this way",
        label="Derive By",
    )
    angle: float = setting(
        math.radians(1),
        "Turn a derived sample this far for each unit of the axis",
        label="Per Unit",
        unit=Unit.ANGLE,
        limits=(-3.142, 3.142),
    )


@dataclass(frozen=True)
class Sample(Slot):
    name: str = setting("Sample", "Name the sample", defines=Refers.ENTRY)
    at: Vector = setting(Vector(0.0, 0.0, 0.0), "Show this sample in full at these values")


@dataclass(frozen=True)
class BlendSpaceSettings:
    layout: Layout = setting(
        Layout.GRID,
        "Blend between the rows of a full grid, between samples placed anywhere, or round a circle"
        " with degrees on the first axis and speed on the second",
    )
    axes: tuple[Axis, ...] = setting((Axis(),), "List the inputs, up to three")
    samples: tuple[Sample, ...] = setting(
        (Sample(name="Low"), Sample(name="High", at=Vector(1.0, 0.0, 0.0))),
        "List the poses or clips",
    )
    blend: Blend = setting(Blend.OVERRIDE, "Replace the motion below, or add to it")
    reference: Reference = setting(Reference.ZERO, "Add the difference from this pose")
    playback: Playback = setting(Playback.LOOP, "Repeat all the time, or play once at each trigger")
    trigger: str = setting("action", "Play at each trigger of this name", refers=Refers.TRIGGER)
    blend_in: float = setting(
        0.1, "Fade in over this time", unit=Unit.SECONDS, limits=(0, 600), slider=(0, 1)
    )
    blend_out: float = setting(
        0.3, "Fade out over this time", unit=Unit.SECONDS, limits=(0, 600), slider=(0, 1)
    )
    feet: Footing = setting(
        Footing.GROUND, "Keep the feet planted and the clips in step, or let the legs go free"
    )
    root_motion: bool = setting(False, "Travel as the steps do, instead of taking them in place")
    lags: tuple[Lag, ...] = setting((), "List the parts that follow late")

    @property
    def is_base(self) -> bool:
        """Whether it makes the motion, instead of changing some."""
        return self.blend is Blend.OVERRIDE and self.playback is Playback.LOOP

    def after_removal(self, name: str, index: int) -> Self:
        """An axis takes its values along. Of samples that then meet, the one nearest zero stays."""
        if name != "axes" or index >= MOST_AXES:
            return self

        def rest(sample: Sample) -> Vector:
            return Vector._make((*sample.at[:index], *sample.at[index + 1 :], 0.0))

        kept = {rest(s): s for s in sorted(self.samples, key=lambda s: -abs(s.at[index]))}
        samples = (replace(s, at=rest(s)) for s in self.samples if kept[rest(s)] is s)
        return replace(self, samples=tuple(samples)) if self.axes else self
