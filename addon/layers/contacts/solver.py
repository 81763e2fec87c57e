"""Solves a character's contacts, together with those of a partner that holds it in return."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ...motion.arrays import Floats, runs
from ...motion.gait.space import HUMAN_LEG
from ...motion.touch import holding
from ...motion.touch.actor import Actor
from ...motion.touch.finding import Bounds
from ...motion.touch.holding import Hold, Outcome
from ...work import Work
from ..block import Block
from ..kind import Context, Solver, Start

CENTIMETERS = 100 * HUMAN_LEG  # in a leg length, on a character of 1.8 m
IN_REACH = 1.0  # centimeters


class Miss(NamedTuple):
    label: str
    first: int  # frames
    last: int
    worst: float  # centimeters


@dataclass(eq=False)
class Report:
    """For the panel. It fills as the range is solved."""

    worst: float | None = None  # centimeters; None until a contact holds
    misses: list[Miss] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def note(self, frames: Floats, outcome: Outcome) -> None:
        self.faults += [fault for fault in outcome.faults if fault not in self.faults]
        for grip, errors in outcome.errors.items():
            errors = errors * CENTIMETERS
            self.worst = max(self.worst or 0.0, float(errors.max()))
            for first, last in runs(errors > IN_REACH):
                ends = round(frames[first]), round(frames[last])
                self.misses.append(Miss(grip.label, *ends, float(errors[first : last + 1].max())))


class ContactsSolver(Solver):
    def __init__(self, context: Context, partner: str, prop: str, help: float) -> None:
        assert context.physique
        self._physique, self._help, self._fps = context.physique, help, context.surroundings.fps
        self._partner = context.partner(partner) if partner else None
        self._prop = context.track(prop) if prop else None
        self.bounds = self._prop and Bounds(self._prop.middle, self._prop.extent)
        self.reads = self._physique, self._partner

    def holds(self, block: Block) -> list[Hold]:
        """The character's, and then its partner's."""
        actor, prop = Actor(self._physique, block.pose, block.placement), self._prop
        placed, mount = prop and prop.at(block.times), prop and prop.mount
        own = Hold(actor, block.travel, block.touches, self._help, placed, mount)
        return [own, self._partner.hold(block.times)] if self._partner else [own]

    def start(self, whole: Block) -> Work[Start]:
        yield from ()
        report = Report()
        return Start(report, readout=report)

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        if not block.touches:
            return block, state
        outcome, body = holding.solve(self.holds(block))[0], self._physique.body
        state.note(block.times * self._fps, outcome)
        feet = block.feet
        if any(leg.tip in outcome.moved for leg in body.legs):
            none = np.zeros(len(block))
            taken = np.column_stack([outcome.moved.get(leg.tip, none) for leg in body.legs])
            feet = feet.following(body, block.pose, outcome.pose)
            feet = replace(feet, contact=feet.contact * (1.0 - taken))
        return replace(block, pose=outcome.pose, feet=feet), state

    def findings(self, state: Any) -> Sequence[str]:
        report: Report = state
        if not report.misses:
            return report.faults
        miss = max(report.misses, key=lambda own: own.worst)
        return [
            *report.faults,
            f"{miss.label} is out of reach by up to {miss.worst:.0f} cm,"
            f" from frame {miss.first} to {miss.last}.",
        ]
