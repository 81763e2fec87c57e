"""The feel of a spring, in an animator's terms."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from ..motion import curves
from ..motion.curves import Curve
from ..motion.springs import Spring
from .schema import About, Unit, View, setting

_SETTLE_TIMES = (0.01, 60.0)
_OVERSHOOTS = (-100.0, 95.0)


@dataclass(frozen=True)
class Response:
    settle_time: float = setting(
        0.6,
        "Come to rest in this time, to within 2% of the move",
        unit=Unit.SECONDS,
        limits=_SETTLE_TIMES,
        slider=(0.05, 3),
    )
    overshoot: float = setting(
        20.0,
        "Swing this far past the goal. At 0 it just arrives, and below 0 it creeps in",
        unit=Unit.PERCENT,
        limits=_OVERSHOOTS,
        slider=(0, 80),
    )

    views: ClassVar[dict[str, View]] = {
        "stiffness": View(
            About("Pull this hard on a unit of mass; it changes the two above", limits=(1e-3, 1e7)),
            lambda own: own.spring.frequency**2,
            lambda own, value: Response.of(value, 2 * own.spring.ratio * own.spring.frequency),
        ),
        "damping": View(
            About("Resist motion this much; it changes the two above", limits=(1e-3, 1e5)),
            lambda own: 2 * own.spring.ratio * own.spring.frequency,
            lambda own, value: Response.of(own.spring.frequency**2, value),
        ),
    }

    @staticmethod
    def of(stiffness: float, damping: float) -> "Response":
        """As near as the limits of the settings allow."""
        frequency = math.sqrt(stiffness)
        overshoot = _within(
            100 * Spring(frequency, damping / (2 * frequency)).overshoot, _OVERSHOOTS
        )
        ratio = Spring.settling(1.0, overshoot / 100).ratio
        return Response(_within(Spring(frequency, ratio).settle_time, _SETTLE_TIMES), overshoot)

    @property
    def spring(self) -> Spring:
        return Spring.settling(self.settle_time, self.overshoot / 100)

    @property
    def plot_seconds(self) -> float:
        return 2.0 ** math.ceil(math.log2(max(1.2 * self.settle_time, 0.25)))

    def plot(self) -> Curve:
        """How it answers a step over `plot_seconds`."""
        return _plot(self)


@lru_cache(maxsize=16)
def _plot(response: Response) -> Curve:
    share = np.linspace(0.0, 1.0, 300)
    return curves.fit(share, response.spring.step_response(share * response.plot_seconds), 0.02, 24)


def _within(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])
