"""Modifier: when a trigger fires, curves drive a list of offsets to bones."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from ..errors import LissomError
from ..motion import noise
from ..motion.arrays import Floats
from ..motion.curves import Curve, Point
from ..motion.signal import Event
from . import operations, targets
from .block import Block
from .kind import Context, Settings, Solver
from .operations import Channel, Offset, Space
from .schema import Refers, Unit, setting
from .targets import Sides, Target

_TRUNK = (Target.HIPS, Target.SPINE, Target.CHEST, Target.NECK)
_ANIMAL_BEND = (
    0.15  # a level spine that bends as an upright one does drives the nose into the floor
)


class Axis(Enum):
    RIGHT = "Right"
    FORWARD = "Forward"
    UP = "Up"


class BoneAxis(Enum):
    X = "X"
    Y = "Y"
    Z = "Z"


@dataclass(frozen=True)
class NamedCurve:
    name: str = setting(
        "Main", "Name the curve, for operations to choose it by", defines=Refers.CURVE
    )
    shape: Curve = setting(
        Curve((Point(0.0, 0.0), Point(0.2, 1.0), Point(0.65, -0.15), Point(1.0, 0.0))),
        "Shape the motion over its length",
    )


@dataclass(frozen=True)
class Operation:
    enabled: bool = setting(True, "Include this operation")
    target: Target = setting(Target.HIPS, "Choose a part of any character, or one bone of this one")
    bone: str = setting("", "Move this bone", refers=Refers.BONE)
    side: Sides = setting(
        Sides.BOTH, "Move one side, both alike, or the left as a mirror of the right"
    )
    channel: Channel = setting(Channel.TRANSLATION, "Choose what the curve changes")
    space: Space = setting(Space.CHARACTER, "Use the character's axes, or the bone's own")
    axis: Axis = setting(Axis.UP, "Move or scale along this axis, or turn about it")
    bone_axis: BoneAxis = setting(
        BoneAxis.X, "Move or scale along this axis, or turn about it", label="Axis"
    )
    amount: float = setting(
        -15.0,
        "Set the change where the curve is at 1: degrees, or percent of leg length or of size",
        limits=(-3600, 3600),
        slider=(-90, 90),
    )
    keep_volume: bool = setting(True, "Widen as it shortens, and narrow as it lengthens")
    curve: str = setting(
        "", "Follow this curve; the first one if none is chosen", refers=Refers.CURVE
    )
    delay: float = setting(
        0.0,
        "Start this long after the trigger, for overlap",
        unit=Unit.SECONDS,
        limits=(0, 600),
        slider=(0, 1),
    )
    length: float = setting(
        1.0, "Multiply the layer's length for this operation", limits=(0.01, 100), slider=(0.1, 3)
    )
    output_scale: float = setting(1.0, "Multiply the amount", limits=(-100, 100), slider=(0, 3))


@dataclass(frozen=True)
class Modifier(Settings):
    kind = "modifier"
    label = "Modifier"
    description = "Move bones along curves when a trigger fires: landings, recoil, hits"

    trigger: str = setting("action", "Play at each trigger of this name", refers=Refers.TRIGGER)
    length: float = setting(
        0.6,
        "Play the curves over this time",
        unit=Unit.SECONDS,
        limits=(0.01, 600),
        slider=(0.05, 3),
    )
    output_scale: float = setting(
        1.0, "Multiply every operation", limits=(-100, 100), slider=(0, 2)
    )
    scale_parameter: str = setting(
        "", "Multiply the output scale by a parameter", refers=Refers.PARAMETER
    )
    amount_variation: float = setting(
        0.0,
        "Vary each operation's amount at random, from one trigger to the next",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )
    length_variation: float = setting(
        0.0,
        "Vary the length at random, from one trigger to the next",
        unit=Unit.FACTOR,
        limits=(0, 0.9),
    )
    seed: int = setting(0, "Choose another set of random variations", limits=(0, 1_000_000))
    upright: bool = setting(
        False,
        "Bend the trunk and neck far less on a character that walks on all fours",
        label="Made for Bipeds",
    )
    curves: tuple[NamedCurve, ...] = setting(
        (NamedCurve(),), "List the curves that operations follow"
    )
    operations: tuple[Operation, ...] = setting((Operation(),), "List what moves")

    def prepare(self, context: Context) -> Solver:
        return _ModifierSolver(self, context)


@dataclass(frozen=True, eq=False)
class _Plan:
    """An operation, resolved for one character."""

    number: int
    operation: Operation
    curve: Curve
    directions: list[tuple[int, Floats]]  # per joint: its axis, scaled by its share


class _ModifierSolver(Solver):
    def __init__(self, settings: Modifier, context: Context) -> None:
        if not settings.curves:
            raise LissomError("Add a curve.")
        self._settings, self._context, self._body = settings, context, context.body
        self._plans: list[_Plan] = []
        warnings: list[str] = []
        for number, operation in enumerate(settings.operations):
            try:
                if operation.enabled and (directions := self._directions(operation)):
                    self._plans.append(_Plan(number, operation, self._curve(operation), directions))
            except LissomError as error:
                warnings.append(f"Operation {number + 1}: {error}")
        if not self._plans and not warnings:
            warnings.append("No operation moves a part that this character has.")
        for named in settings.curves:
            if max(abs(named.shape.points[end].y) for end in (0, -1)) > 0.02:
                warnings.append(
                    f"The curve '{named.name}' does not start and end at 0, so it pops."
                )
        self.warnings = warnings

    def settles_at(self, events: Sequence[Event]) -> float:
        settings = self._settings
        longest = settings.length * (1.0 + settings.length_variation)
        ends = [plan.operation.delay + longest * plan.operation.length for plan in self._plans]
        fired = [event.time for event in events if event.name == settings.trigger]
        return max(fired, default=-np.inf) + max(ends, default=0.0)

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        fired = block.fired(self._settings.trigger)
        if self.settles_at(fired) < block.times[0]:
            return block, None
        signals = self._signals(block)
        offsets = [
            Offset(
                joint, plan.operation.channel, plan.operation.space, amounts[:, None] * direction
            )
            for plan, signal in zip(self._plans, signals, strict=True)
            for amounts in [self._amounts(plan.operation, signal)]
            for joint, direction in plan.directions
        ]
        return operations.offset(self._body, block, offsets), None

    def _signals(self, block: Block) -> Floats:
        """Operations by samples: the sum of every trigger's curve, before the amount."""
        settings, times = self._settings, block.times
        signals = np.zeros((len(self._plans), len(times)))
        starts, strengths = block.firings(settings.trigger)
        lengths = settings.length * (1.0 + settings.length_variation * self._noise(0, len(starts)))
        for signal, plan in zip(signals, self._plans, strict=True):
            first, span = starts + plan.operation.delay, lengths * plan.operation.length
            begin = np.searchsorted(times, first, side="right")
            counts = np.maximum(np.searchsorted(times, first + span) - begin, 0)
            which = np.repeat(np.arange(len(starts)), counts)
            rows = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts - begin, counts)
            gains = strengths * (
                1.0 + settings.amount_variation * self._noise(plan.number + 1, len(starts))
            )
            values = plan.curve((times[rows] - first[which]) / span[which]) * gains[which]
            signal += np.bincount(rows, values, len(times))
        return signals * settings.output_scale * block.factor(settings.scale_parameter)

    def _noise(self, stream: int, count: int) -> Floats:
        """From -1 to 1, one for each trigger in turn."""
        if not (self._settings.amount_variation or self._settings.length_variation):
            return np.zeros(count)
        return noise.uniform(self._settings.seed, stream, count)

    def _amounts(self, operation: Operation, signal: Floats) -> Floats:
        amounts = signal * operation.amount * operation.output_scale
        if operation.channel is Channel.ROTATION:
            return np.radians(amounts)
        if operation.channel is Channel.TRANSLATION:
            return amounts / 100 * self._body.size
        return np.log(np.maximum(1.0 + amounts / 100, 0.05))

    def _curve(self, operation: Operation) -> Curve:
        for named in self._settings.curves:
            if operation.curve in ("", named.name):
                return named.shape
        raise LissomError(f"The curve '{operation.curve}' is missing.")

    def _directions(self, operation: Operation) -> list[tuple[int, Floats]]:
        in_bone = operation.space is Space.BONE
        axis = (
            list(BoneAxis).index(operation.bone_axis)
            if in_bone
            else list(Axis).index(operation.axis)
        )
        direction = np.eye(3)[axis]
        if operation.channel is Channel.SCALE and operation.keep_volume:
            direction = 1.5 * direction - 0.5
        is_bend = operation.channel is Channel.ROTATION and operation.target in _TRUNK
        if is_bend and self._settings.upright and self._body.is_on_all_fours:
            direction = direction * _ANIMAL_BEND
        spans = targets.resolve(self._context, operation.target, operation.bone, operation.side)
        joints = operations.spread(self._body, spans, operation.channel, operation.side)
        return [(joint, direction * factors) for joint, factors in joints]
