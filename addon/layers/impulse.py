"""Impulse: a spring on a bone, kicked by triggers or by footfalls."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from ..errors import LissomError
from ..motion import contacts, noise
from ..motion.arrays import Floats
from ..motion.signal import Event
from . import operations, targets
from .block import Block
from .kind import Context, Settings, Solver
from .operations import Channel, Offset, Space
from .response import Response
from .schema import Refers, Unit, Vector, setting
from .targets import Sides, Target


class Source(Enum):
    TRIGGER = "Trigger"
    FOOTFALLS = "Footfalls"


@dataclass(frozen=True)
class Impulse(Settings):
    kind = "impulse"
    label = "Impulse"
    description = "Kick a bone on a spring, at triggers or at every footfall: recoil, jolts, steps"

    source: Source = setting(
        Source.TRIGGER, "Kick at triggers, or whenever a foot comes down", label="Kicked By"
    )
    trigger: str = setting("action", "Kick at each trigger of this name", refers=Refers.TRIGGER)
    target: Target = setting(
        Target.CHEST, "Choose a part of any character, or one bone of this one"
    )
    bone: str = setting("", "Kick this bone", refers=Refers.BONE)
    side: Sides = setting(
        Sides.BOTH, "Kick one side, both alike, or the left as a mirror of the right"
    )
    space: Space = setting(Space.CHARACTER, "Use the character's axes, or the bone's own")
    rotation: Vector = setting(
        Vector(0.15, 0.0, 0.0), "Turn this far at the peak", unit=Unit.ANGLE, limits=(-7, 7)
    )
    translation: Vector = setting(
        Vector(0.0, 0.0, 0.0),
        "Move this far at the peak, as a share of leg length",
        unit=Unit.PERCENT,
        limits=(-1000, 1000),
        slider=(-30, 30),
    )
    response: Response = setting(Response(0.5, 25.0), "Shape the spring")
    variation: float = setting(
        0.0, "Vary each kick at random, in size and direction", unit=Unit.FACTOR, limits=(0, 1)
    )
    seed: int = setting(0, "Choose another set of random variations", limits=(0, 1_000_000))

    def triggers(self) -> list[str]:
        return super().triggers() if self.source is Source.TRIGGER else []

    def prepare(self, context: Context) -> Solver:
        return _ImpulseSolver(self, context)


@dataclass(frozen=True, eq=False)
class _Steps:
    """The footfalls so far, and the last sample, from which the next may begin."""

    times: Floats
    last_time: Floats
    last_contact: Floats


class _ImpulseSolver(Solver):
    def __init__(self, settings: Impulse, context: Context) -> None:
        self._settings, self._body, self._spring = settings, context.body, settings.response.spring
        self.has_state = settings.source is Source.FOOTFALLS
        if self.has_state and not self._body.legs:
            raise LissomError("The character has no legs, so it has no footfalls.")
        peaks = {
            Channel.ROTATION: np.array(settings.rotation),
            Channel.TRANSLATION: np.array(settings.translation) / 100 * self._body.size,
        }
        spans = targets.resolve(context, settings.target, settings.bone, settings.side)
        if not spans and settings.target is Target.CHEST:  # the default must suit a prop too
            spans = targets.resolve(context, Target.HIPS, "", settings.side)
        if not spans:
            raise LissomError(f"The character has no {settings.target.value.lower()}.")
        self._kicks = [
            (channel, peak, operations.spread(self._body, spans, channel, settings.side))
            for channel, peak in peaks.items()
            if peak.any()
        ]

    def settles_at(self, events: Sequence[Event]) -> float:
        fired = [event.time for event in events if event.name in self._settings.triggers()]
        return max(fired, default=-np.inf) + self._spring.rest_time

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        if self._settings.source is Source.FOOTFALLS:
            state = _with_footfalls(block, state)
            starts, strengths = state.times, np.ones(len(state.times))
        else:
            starts, strengths = block.firings(self._settings.trigger)
        offsets: list[Offset] = []
        for stream, (channel, peak, joints) in enumerate(self._kicks):
            scatter = noise.uniform(self._settings.seed, stream, 3 * len(starts)).reshape(-1, 3)
            sizes = peak + scatter * self._settings.variation * np.linalg.norm(peak)
            moves = self._spring.ringing(block.times, starts, sizes * strengths[:, None])
            offsets += [Offset(j, channel, self._settings.space, moves * s) for j, s in joints]
        return operations.offset(self._body, block, offsets), state


def _with_footfalls(block: Block, steps: _Steps | None) -> _Steps:
    times, contact = block.times, block.feet.contact
    steps = steps or _Steps(times[:0], times[:0], contact[:0])
    found = contacts.touchdowns(
        np.concatenate([steps.last_time, times]), np.concatenate([steps.last_contact, contact])
    )
    return _Steps(np.concatenate([steps.times, found]), times[-1:], contact[-1:])
