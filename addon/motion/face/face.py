"""A character's face, ready for layers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ..arrays import Floats
from ..signal import Signal
from .parts import FacePose, FaceRegion, Layout
from .roles import STAND_INS, Motion, Viseme

BLOCK_SIZE = 8192  # samples; a face is quick to solve, and the body beside it slow to cut up
_SHOWS_STEPPED = 0.3  # a smaller stand-in is nearer to a closed mouth than to its viseme


class Slider(Enum):
    FULL = "full"
    EYES = "eyes"
    MOUTH = "mouth"


Sliders: TypeAlias = Mapping[tuple[str, Slider], Signal]  # by the name of an expression


@dataclass(frozen=True, eq=False)
class Expression:
    name: str
    pose: FacePose
    is_personality: bool = False
    hold: float = 1.5  # seconds, when a trigger calls it


@dataclass(frozen=True, eq=False)
class Recording:
    """Rows over time, from zero seconds."""

    times: Floats
    rows: Floats


@dataclass(frozen=True, eq=False)
class Face:
    layout: Layout
    held: Floats  # the animator's own values where they never change, and otherwise zero
    expressions: tuple[Expression, ...]
    poses: Mapping[Viseme | Motion, FacePose]

    def offset(self, pose: FacePose) -> Floats:
        """What to add to show a pose. It replaces held values, and lets keyed motion through."""
        return self.layout.row(pose) - self.held * self.layout.covering(pose)

    def offset_of(self, role: Viseme | Motion) -> Floats:
        return self._role_offsets[role]

    @cached_property
    def expression_offsets(self) -> Floats:
        rows = [self.offset(expression.pose) for expression in self.expressions]
        return np.array(rows).reshape(len(rows), self.layout.width)

    @cached_property
    def _role_offsets(self) -> dict[Viseme | Motion, Floats]:
        return {role: self.offset(self.poses.get(role, {})) for role in (*Viseme, *Motion)}

    def viseme_offsets(self, *, stepped: bool) -> Floats:
        """A row for each viseme. A stepped mouth shows whole poses only."""
        rows: list[Floats] = []
        for viseme in Viseme:
            amount = 1.0
            while not self.poses.get(viseme) and viseme in STAND_INS:
                viseme, share = STAND_INS[viseme]
                amount *= share
            amount = float(amount >= _SHOWS_STEPPED) if stepped else amount
            rows.append(amount * self.offset_of(viseme))
        return np.array(rows)

    def cleared(self, rows: Floats, region: FaceRegion, share: Floats) -> Floats:
        """With the parts that give way faded out, so that the lips or the lids can close."""
        chosen = self.layout.within[region] & self.layout.giving_way
        chosen &= (rows != self.held).any(axis=0)
        result = rows.copy(order="F")
        result[:, chosen] += (self.held[chosen] - rows[:, chosen]) * share[:, None]
        return result


@dataclass(frozen=True, eq=False)
class Acting:
    """A face, with all that its layers play on it."""

    face: Face
    sliders: Sliders = field(default_factory=dict)
    recordings: Mapping[str, Recording | str] = field(default_factory=dict)  # text says why not


def added(rows: Floats, weights: Floats, offsets: Floats) -> Floats:
    """`rows + weights @ offsets`, where most columns of the offsets are empty."""
    result, used = rows.copy(order="F"), offsets.any(axis=0)
    result[:, used] += weights @ offsets[:, used]
    return result
