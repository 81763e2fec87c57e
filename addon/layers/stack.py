"""Runs layers in order, applying weight, mask, mute and solo."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import LissomError
from ..motion.arrays import Floats, clipped
from ..motion.signal import Event
from ..work import Work, portion
from .block import Block, mix
from .kind import Context, Solver
from .layer import Layer
from .schema import Refers, references


@dataclass(frozen=True, eq=False)
class _Result:
    block: Block
    warnings: Sequence[str]
    readout: Any


@dataclass(frozen=True, eq=False)
class Stage:
    """A layer that is able to run."""

    layer: Layer
    solver: Solver
    mask: Floats
    context: Context

    def runs_like(self, other: "Stage") -> bool:
        """Whether the other's solver could go on from this one's state."""
        mine, theirs = (
            (s.layer.settings, s.solver.reads, c.body, c.clips, c.grounds, c.surroundings)
            for s, c in ((self, self.context), (other, other.context))
        )
        return mine == theirs

    def solve(self, block: Block, weights: Floats, block_size: int | None) -> Work[_Result]:
        is_blind = self.context.lead and not self.solver.needs_future
        start = yield from portion(self.solver.start(block[:1] if is_blind else block), 0.0, 0.5)
        parts, state, size = [], start.state, block_size or self.solver.block_size
        for first in range(0, len(block), size):
            rows = slice(first, first + size)
            part, state = self.step(block[rows], weights[rows], state)
            parts.append(part)
            yield 0.5 + 0.5 * min(1.0, rows.stop / len(block))
        warnings = [*start.warnings, *self.solver.findings(state)]
        return _Result(Block.join(parts), warnings, start.readout)

    def step(self, block: Block, weights: Floats, state: Any) -> tuple[Block, Any]:
        if self.layer.weight_parameter:
            weights = weights * block.factor(self.layer.weight_parameter)
        weights = clipped(weights, 0.0, 1.0)
        if not (weights.any() or self.layer.settings.emits()):
            return block, self.solver.idle(block, state)
        result, state = self.solver.step(block, state)
        shares = weights[:, None] * self.mask
        if result is not block and shares.min() < 1.0:
            result = mix(
                self.context.body, block, result, shares, hold_facing=self.solver.holds_facing
            )
        return result, state


@dataclass(eq=False)
class Memo:
    """Each layer's last result, so that an edit runs again only from that layer on.

    Its owner starts a new one whenever the input block or the context changes.
    """

    entries: list[tuple[object, _Result]] = field(default_factory=list)


class Stack:
    def __init__(
        self, layers: Sequence[Layer], context: Context, parameters: Collection[str]
    ) -> None:
        self.stages: list[Stage] = []
        self.warnings: dict[str, list[str]] = {}  # by layer id
        self.readouts: dict[str, Any] = {}  # once solved
        layers = audible(layers)
        nested = {name: layer.name for layer in layers for name in layer.settings.nests()}
        self.nested = nested  # the name of each layer that another plays, and the other's
        self.uncast = [*dict.fromkeys(role for layer in layers for role in layer.settings.roles())]
        context = replace(context, nested={n.name: n.settings for n in layers if n.name in nested})
        for layer in layers:
            mask, warnings = layer.mask.weights(context)
            try:
                for name in (layer.weight_parameter, *references(layer.settings, Refers.PARAMETER)):
                    if name and name not in parameters:
                        raise LissomError(f"The parameter '{name}' is missing.")
                solver = layer.settings.prepare(replace(context, mask=mask))
            except LissomError as error:
                self.warnings[layer.id] = [str(error)]
                continue
            self.warnings[layer.id] = [*solver.warnings, *warnings]
            if layer.name not in nested:
                self.stages.append(Stage(layer, solver, mask, context))

    @property
    def has_state(self) -> bool:
        return any(stage.solver.has_state for stage in self.stages)

    def span(self) -> tuple[float, float] | None:
        spans = [span for stage in self.stages if (span := stage.solver.span())]
        return (min(s[0] for s in spans), max(s[1] for s in spans)) if spans else None

    def settles_at(self, events: Sequence[Event], *, only_riders: bool = False) -> float:
        latest = -np.inf
        for solver in (stage.solver for stage in self.stages):
            if solver.rides_on_motion or not only_riders:
                latest = max(latest, solver.settles_at(events), solver.lasts_until())
            events = [*events, *solver.foresee(events)]
        return latest

    def solve(
        self,
        block: Block,
        weights: Mapping[str, Floats],
        memo: Memo | None = None,
        block_size: int | None = None,
    ) -> Work[Block]:
        """Yield progress from 0 to 1, and return the result. `weights` are by layer id."""
        entries = memo.entries if memo else []
        for index, stage in enumerate(self.stages):
            layer = stage.layer
            weight = weights.get(layer.id, np.full(len(block), layer.weight))
            shares = (layer.mask, layer.weight_parameter, weight.tobytes())
            key = (layer.settings, shares, stage.solver.reads)
            if index >= len(entries) or entries[index][0] != key:
                del entries[index:]
                share = (index / len(self.stages), (index + 1) / len(self.stages))
                result = yield from portion(stage.solve(block, weight, block_size), *share)
                entries.append((key, result))
            result = entries[index][1]
            block, known = result.block, self.warnings[layer.id]
            known += [text for text in result.warnings if text not in known]
            self.readouts[layer.id] = result.readout
        return block


def audible(layers: Sequence[Layer]) -> list[Layer]:
    """Those that are soloed, or else not muted. Shared and nested layers serve a soloed one too."""
    soloed = [layer for layer in layers if layer.solo]
    nested = {name for layer in soloed for name in layer.settings.nests()}

    def serves(layer: Layer) -> bool:
        return not soloed or layer.settings.is_shared or layer.name in nested

    return [layer for layer in layers if layer.solo or (not layer.mute and serves(layer))]
