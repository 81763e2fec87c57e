"""What a blending layer shows of itself: a chart for the viewport, and what it found in its clips.

Places are complex numbers, with the chart between -1 and 1 on both axes.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from ..motion.arrays import Floats
from ..motion.blending import plane
from ..motion.blending.plane import Flat
from .slots import Footwork

GAUGE = 1.3  # a third axis stands this far to the right


class Tone(Enum):
    FAINT = auto()
    FIRST = auto()
    SECOND = auto()
    SEAM = auto()


@dataclass(frozen=True, eq=False)
class Stroke:
    points: Flat
    tone: Tone = Tone.FAINT


@dataclass(frozen=True)
class Mark:
    place: complex
    label: str = ""
    tone: Tone = Tone.FIRST
    aside: complex = -1j  # the way to its label


@dataclass(frozen=True, eq=False)
class Chart:
    strokes: Sequence[Stroke]
    marks: Sequence[Mark]
    times: Floats
    weights: Floats  # samples by marks
    cursors: Flat  # samples by one, or by two with a gauge
    caption: Callable[[int], str]
    # The parameters that put the cursor at a place, for a drag that began at another.
    values_at: Callable[[complex, complex], dict[str, float]]
    angles: frozenset[str] = frozenset()  # those of the parameters that go round

    def row(self, time: float) -> int:
        return min(int(np.searchsorted(self.times, time - 1e-6)), len(self.times) - 1)


@dataclass(frozen=True, eq=False)
class Readout:
    chart: Chart
    footwork: Mapping[str, Footwork] = field(default_factory=dict)  # by action
    is_led: bool = False  # a path or keys move the character, and not its parameters


def arc(start: float, end: float, radius: float, tone: Tone = Tone.FAINT) -> Stroke:
    """Radians to the right of up."""
    return Stroke(radius * plane.toward(np.linspace(start, end, 49)), tone)


def line(start: complex, end: complex, tone: Tone = Tone.FAINT) -> Stroke:
    return Stroke(np.array([start, end], dtype=complex), tone)
