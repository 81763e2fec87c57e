"""Expressions: mixes the sliders over the personality, and plays what triggers call."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...motion.arrays import Floats, lerp, smoothstep
from ...motion.face.face import BLOCK_SIZE, Acting, Face, Slider, Sliders
from ...motion.face.parts import REGIONS, FaceRegion
from ...motion.face.roles import Motion
from ...motion.signal import Event
from ..block import Block
from ..kind import Context, Need, Settings, Solver, Tier
from ..response import Response
from ..schema import Unit, setting


@dataclass(frozen=True)
class Expressions(Settings):
    kind = "expressions"
    label = "Expressions"
    description = "Show the face's expressions, from their sliders and at their triggers"
    tier = Tier.EXPRESSION

    response: Response = setting(Response(0.35, 12.0), "Time each change that a trigger calls")
    lead: float = setting(
        0.08,
        "Change the eyes this long before the mouth",
        label="Eyes Lead",
        unit=Unit.SECONDS,
        limits=(0, 2),
        slider=(0, 0.3),
    )
    scrunch: float = setting(
        0.7,
        "Pass through this much of the Scrunch pose at each change that a trigger calls",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )
    scrunch_time: float = setting(
        0.25,
        "Go into the scrunch and out again in this time",
        unit=Unit.SECONDS,
        limits=(0.02, 2),
        slider=(0.1, 0.6),
    )

    def needs(self) -> set[Need]:
        return {Need.FACE}

    def prepare(self, context: Context) -> Solver:
        return _ExpressionSolver(self, context.acting)


def offset_at_once(face: Face, sliders: Sliders) -> Floats:
    """What sliders that stand still add to the face."""
    mixes = (_mixed(face, sliders, np.zeros(1), region)[0] for region in REGIONS)
    eyes, mouth = (weights @ face.expression_offsets for weights in mixes)
    return np.where(face.layout.within[FaceRegion.EYES], eyes, mouth)


def _mixed(face: Face, sliders: Sliders, times: Floats, region: FaceRegion) -> Floats:
    """Weights that never sum to more than 1, so a mix lies between the captured poses."""
    weights = np.zeros((len(times), len(face.expressions)))
    for column, own in enumerate(face.expressions):
        for slider in (Slider.FULL, Slider[region.name]):
            if own.pose and (signal := sliders.get((own.name, slider))):
                weights[:, column] += signal(times)
    weights, room = np.clip(weights, 0.0, 1.0), np.ones((len(times), 1))
    is_underneath = np.array([own.is_personality for own in face.expressions], dtype=bool)
    for group in (~is_underneath, is_underneath):
        total = weights[:, group].sum(axis=1, keepdims=True)
        weights[:, group] *= room / np.maximum(total, 1.0)
        room = np.maximum(1.0 - total, 0.0)
    return weights


class _ExpressionSolver(Solver):
    block_size = BLOCK_SIZE

    def __init__(self, settings: Expressions, acting: Acting) -> None:
        self._settings, self._face, self._sliders = settings, acting.face, acting.sliders
        self._expressions = self._face.expressions
        self._numbers = {own.name.casefold(): n for n, own in enumerate(self._expressions)}
        self._scrunch = settings.scrunch * bool(self._face.poses.get(Motion.SCRUNCH))
        self._wind_up = 0.4 * settings.scrunch_time if self._scrunch else 0.0
        self.reads = [
            (name, own.times.tobytes(), own.values.tobytes()) for name, own in self._sliders.items()
        ]
        self.warnings = [
            f"'{own.name}' has no pose yet; capture one under Face."
            for own in self._expressions
            if not (own.pose or own.is_personality) and self._is_raised(own.name)
        ]

    def settles_at(self, events: Sequence[Event]) -> float:
        last = self._changes(events)[0].max(initial=-np.inf)
        return last + self._settings.lead + self._wind_up + self._settings.response.spring.rest_time

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        face, rows = self._face, block.face.copy(order="F")
        is_used = face.expression_offsets.any(axis=0) | (face.offset_of(Motion.SCRUNCH) != 0)
        moments, goals = self._changes(block.events)
        for region in REGIONS:
            times = block.times - self._settings.lead * (region is FaceRegion.MOUTH)
            weights = _mixed(face, self._sliders, block.times, region)
            columns = face.layout.within[region] & is_used
            if len(moments):
                called = self._called(times - self._wind_up, moments, goals)
                weights = weights * (1.0 - called.sum(axis=1, keepdims=True)) + called
            offsets = weights @ face.expression_offsets[:, columns]
            if len(moments) and self._scrunch:
                scrunched = self._scrunched(times, moments)[:, None]
                offsets = lerp(offsets, face.offset_of(Motion.SCRUNCH)[columns], scrunched)
            rows[:, columns] += offsets
        return replace(block, face=rows), state

    def _is_raised(self, name: str) -> bool:
        return any(own.values.any() for (of, _), own in self._sliders.items() if of == name)

    def _changes(self, events: Sequence[Event]) -> tuple[Floats, Floats]:
        """When the called expression changes, and the weights that it changes to."""
        moments: list[float] = []
        goals: list[Floats] = []
        nothing = np.zeros(len(self._expressions))
        for event in events:
            if (number := self._numbers.get(event.name.casefold())) is None:
                continue
            goal = np.eye(len(nothing))[number] * np.clip(event.strength, 0.0, 1.0)
            if moments and moments[-1] >= event.time:  # it cuts the last call short
                del moments[-1], goals[-1]
            if not goals or (goals[-1] != goal).any():
                moments.append(event.time)
                goals.append(goal)
            moments.append(event.time + self._expressions[number].hold)
            goals.append(nothing)
        return np.array(moments), np.array(goals).reshape(len(goals), len(nothing))

    def _called(self, times: Floats, moments: Floats, goals: Floats) -> Floats:
        spring = self._settings.response.spring
        places, speeds = spring.follow(moments, goals, 0.0 * goals[0], 0.0 * goals[0], held=True)
        last = np.maximum(np.searchsorted(moments, times, side="right") - 1, 0)
        elapsed = np.maximum(times - moments[last], 0.0)[:, None]
        return goals[last] + spring.release(places[last] - goals[last], speeds[last], elapsed)[0]

    def _scrunched(self, times: Floats, moments: Floats) -> Floats:
        last, length = (
            np.searchsorted(moments, times, side="right") - 1,
            self._settings.scrunch_time,
        )
        since = times - moments[np.maximum([last - 1, last], 0)]
        bumps = smoothstep(since, 0.0, self._wind_up) - smoothstep(since, self._wind_up, length)
        return self._scrunch * bumps.max(axis=0)
