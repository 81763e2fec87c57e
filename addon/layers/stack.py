"""Runs layers in order, applying weight, mask, mute and solo."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..errors import LissomError
from ..motion.arrays import Floats
from ..work import Work
from .block import Block, Event, mix
from .kind import Context, Solver
from .layer import Layer
from .schema import Refers, references

BLOCK_SIZE = 2048  # samples; small enough that a caller gets control back often


@dataclass(frozen=True, eq=False)
class Stage:
    """A layer that is able to run."""

    layer: Layer
    solver: Solver
    mask: Floats
    context: Context

    def step(self, block: Block, weights: Floats, state: Any) -> tuple[Block, Any]:
        weights = np.clip(weights * block.factor(self.layer.weight_parameter), 0.0, 1.0)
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

    entries: list[tuple[object, Block]] = field(default_factory=list)


class Stack:
    def __init__(
        self, layers: Sequence[Layer], context: Context, parameters: Collection[str]
    ) -> None:
        self.stages: list[Stage] = []
        self.warnings: dict[str, list[str]] = {}  # by layer id
        for layer in audible(layers):
            try:
                for name in (layer.weight_parameter, *references(layer.settings, Refers.PARAMETER)):
                    if name and name not in parameters:
                        raise LissomError(f"The parameter '{name}' is missing.")
                solver = layer.settings.prepare(context)
            except LissomError as error:
                self.warnings[layer.id] = [str(error)]
                continue
            mask, warnings = layer.mask.weights(context)
            self.warnings[layer.id] = [*solver.warnings, *warnings]
            self.stages.append(Stage(layer, solver, mask, context))

    @property
    def has_state(self) -> bool:
        return any(stage.solver.has_state for stage in self.stages)

    def settles_at(self, events: Sequence[Event]) -> float:
        return max((stage.solver.settles_at(events) for stage in self.stages), default=-np.inf)

    def solve(
        self,
        block: Block,
        weights: Mapping[str, Floats],
        memo: Memo | None = None,
        block_size: int = BLOCK_SIZE,
    ) -> Work[Block]:
        """Yield progress from 0 to 1, and return the result. `weights` are by layer id."""
        entries = memo.entries if memo else []
        for index, stage in enumerate(self.stages):
            layer = stage.layer
            weight = weights.get(layer.id, np.full(len(block), layer.weight))
            key = (layer.settings, layer.mask, layer.weight_parameter, weight.tobytes())
            if index >= len(entries) or entries[index][0] != key:
                del entries[index:]
                parts, state = [], None
                for start in range(0, len(block), block_size):
                    rows = slice(start, start + block_size)
                    part, state = stage.step(block[rows], weight[rows], state)
                    parts.append(part)
                    yield (index + min(1.0, rows.stop / len(block))) / len(self.stages)
                entries.append((key, Block.join(parts)))
            block = entries[index][1]
        return block


def audible(layers: Sequence[Layer]) -> list[Layer]:
    """The soloed layers if there are any, and otherwise those that are not muted."""
    return [layer for layer in layers if layer.solo] or [
        layer for layer in layers if not layer.mute
    ]
