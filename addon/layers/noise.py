"""Noise: keeps a pose alive with seeded drift, shake or breath. It goes by the clock alone."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from ..errors import LissomError
from ..motion import noise
from ..motion.arrays import Floats, lerp, smoothstep
from ..work import Work
from . import operations, targets
from .block import Block
from .kind import Context, Settings, Solver, Start
from .operations import Channel, Offset, Space
from .schema import Refers, Unit, Vector, setting
from .targets import Sides, Target


class Repeat(Enum):
    NEVER = "Never"
    RANGE = "Frame Range"
    PERIOD = "Period"


@dataclass(frozen=True)
class Wobble:
    enabled: bool = setting(True, "Include this entry")
    target: Target = setting(
        Target.SPINE, "Choose a part of any character, or one bone of this one"
    )
    bone: str = setting("", "Move this bone", refers=Refers.BONE)
    side: Sides = setting(
        Sides.BOTH, "Move one side, each side in its own way, or the left as a mirror of the right"
    )
    space: Space = setting(Space.CHARACTER, "Use the character's axes, or the bone's own")
    rotation: Vector = setting(
        Vector(0.05, 0.05, 0.05), "Turn at most this far", unit=Unit.ANGLE, limits=(-7, 7)
    )
    translation: Vector = setting(
        Vector(0.0, 0.0, 0.0),
        "Move at most this far, as a share of leg length",
        unit=Unit.PERCENT,
        limits=(-1000, 1000),
        slider=(-30, 30),
    )
    pace: float = setting(
        1.0, "Multiply the layer's frequency for this entry", limits=(0.01, 100), slider=(0.2, 4)
    )
    delay: float = setting(
        0.0,
        "Follow this much later, for overlap",
        unit=Unit.SECONDS,
        limits=(0, 600),
        slider=(0, 1),
    )


@dataclass(frozen=True)
class Noise(Settings):
    kind = "noise"
    label = "Noise"
    description = "Keep a pose alive with drift, shake or breath that never restarts"

    strength: float = setting(1.0, "Multiply every entry", limits=(-100, 100), slider=(0, 3))
    parameter: str = setting(
        "", "Let the strength follow this parameter", label="Follows", refers=Refers.PARAMETER
    )
    silent_at: float = setting(0.0, "Have no effect at this value of the parameter, and beyond")
    full_at: float = setting(1.0, "Have the full strength at this value, and beyond")
    frequency: float = setting(
        0.4, "Swell about this many times a second", limits=(0.001, 100), slider=(0.05, 12)
    )
    roughness: float = setting(
        0.5, "Add quicker, smaller swells on top", unit=Unit.FACTOR, limits=(0, 1)
    )
    regularity: float = setting(
        0.0,
        "Move everything together in an even rhythm, as a breath does",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )
    seed: int = setting(0, "Choose another noise of the same kind", limits=(0, 1_000_000))
    repeat: Repeat = setting(
        Repeat.NEVER, "Repeat exactly, for a loop: the last frame is then the same as the first"
    )
    period: float = setting(
        4.0, "Repeat after this time", unit=Unit.SECONDS, limits=(0.05, 3600), slider=(0.5, 20)
    )
    hold_feet: bool = setting(True, "Keep the feet in place, except in a Jump or a Flight Grid")
    wobbles: tuple[Wobble, ...] = setting((Wobble(),), "List what moves", label="Entries")

    def prepare(self, context: Context) -> Solver:
        return _NoiseSolver(self, context)


@dataclass(frozen=True, eq=False)
class _Motion:
    """An entry's work on one channel of one part."""

    wobble: Wobble
    channel: Channel
    stream: int
    joints: list[tuple[int, Floats]]  # each with its amount on every axis


class _NoiseSolver(Solver):
    def __init__(self, settings: Noise, context: Context) -> None:
        self._settings, self._context, self._body = settings, context, context.body
        self.has_state = self.needs_future = settings.repeat is Repeat.RANGE
        self._motions: list[_Motion] = []
        warnings: list[str] = []
        for number, wobble in enumerate(settings.wobbles):
            try:
                self._motions += self._resolve(number, wobble) if wobble.enabled else []
            except LissomError as error:
                warnings.append(f"Entry {number + 1}: {error}")
        if not self._motions and not warnings:
            warnings.append("No entry moves a part that this character has.")
        self.warnings = warnings

    def start(self, whole: Block) -> Work[Start]:
        yield from ()
        periods = {Repeat.RANGE: float(np.ptp(whole.times)), Repeat.PERIOD: self._settings.period}
        return Start(periods.get(self._settings.repeat))

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        settings, strength = self._settings, np.full(len(block), self._settings.strength)
        if settings.parameter:
            span = settings.full_at - settings.silent_at or 1e-9
            strength *= smoothstep((block.factor(settings.parameter) - settings.silent_at) / span)
        offsets = [
            Offset(joint, motion.channel, motion.wobble.space, values * amounts)
            for motion in self._motions
            for values in [self._values(motion, block.times, state) * strength[:, None]]
            for joint, amounts in motion.joints
        ]
        moved = operations.offset(self._body, block, offsets)
        if moved is not block:
            moved = block.reposed(self._body, moved.pose, holds_feet=settings.hold_feet)
        return moved, state

    def _values(self, motion: _Motion, times: Floats, period: float | None) -> Floats:
        """Samples by axes, from -1 to 1."""
        settings, times = self._settings, times - motion.wobble.delay
        pace = settings.frequency * motion.wobble.pace
        free = [
            noise.waves(
                settings.seed, 3 * motion.stream + axis, times, pace, period, settings.roughness
            )
            for axis in range(3)
        ]
        even = noise.waves(settings.seed, 0, times, pace, period, roughness=0.0, detuning=0.0)
        return lerp(np.column_stack(free), even[:, None], settings.regularity)

    def _resolve(self, number: int, wobble: Wobble) -> list[_Motion]:
        amounts = {
            Channel.ROTATION: np.array(wobble.rotation),
            Channel.TRANSLATION: np.array(wobble.translation) / 100 * self._body.size,
        }
        spans = targets.resolve(self._context, wobble.target, wobble.bone, wobble.side)
        return [
            _Motion(
                wobble,
                channel,
                1 + kind + 2 * (number + 1000 * part * (wobble.side is not Sides.MIRRORED)),
                [
                    (j, amount * f)
                    for j, f in operations.spread(self._body, [span], channel, wobble.side)
                ],
            )
            for kind, (channel, amount) in enumerate(amounts.items())
            for part, span in enumerate(spans)
            if amount.any()
        ]
