"""Walks every transition of a machine, and tells what is wrong with it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...motion.flaws import Flaw, Motion
from ...motion.signal import Signal
from ...work import Work
from ..block import Block
from .flow import Firing, Flow, bounds
from .settings import Plays, State, Transition, When
from .solver import StatesSolver

_RUN_UP, _LONGEST_STAY, _RUN_OUT = 0.7, 20.0, 0.2  # seconds
_POP = 3.0  # centimeters


class Remark(NamedTuple):
    state: str
    sentence: str


@dataclass(frozen=True)
class Tour:
    walked: int  # transitions
    remarks: list[Remark]

    @property
    def summary(self) -> str:
        return f"Transitions walked: {self.walked:,}. Problems: {len(self.remarks) or 'none'}."


def walk(solver: StatesSolver, still: Block, fps: float) -> Work[Tour]:
    """`still` is one sample of the motion below. Transitions that play alike are played once."""
    flow, pops = solver.flow, dict[object, Flaw]()
    remarks = [Remark(name, f"'{name}' cannot play. {why}") for name, why in solver.faults.items()]
    remarks += _of_the_map(flow)
    ways = [(state, way) for state in flow.states.values() for way in flow.ways(state)]
    for number, (state, way) in enumerate(ways):
        key = _shown(state), _shown(flow.states[way.to]), replace(way, to="", trigger="")
        if key not in pops:
            pops[key] = _pop(solver, still, fps, state, way)
            yield number / len(ways)
        if (pop := pops[key]).size > _POP:
            sentence = f"'{state.name}' to '{way.to}' pops by {pop.size:.0f} cm at '{pop.joint}'."
            remarks.append(Remark(state.name, sentence))
    return Tour(len(ways), remarks)


def _of_the_map(flow: Flow) -> Iterator[Remark]:
    reached, waiting = {flow.initial.name}, [flow.initial]
    while waiting:
        new = {way.to for way in flow.ways(waiting.pop()) if _can_hold(way)} - reached
        reached |= new
        waiting += [flow.states[name] for name in new]
    for name, state in flow.states.items():
        if name not in reached:
            yield Remark(name, f"'{name}' cannot be reached from '{flow.initial.name}'.")
        if len(flow.states) > 1 and not any(
            w.to != name and _can_hold(w) for w in flow.ways(state)
        ):
            yield Remark(name, f"'{name}' is a dead end: no transition leaves it.")
        for way in (way for way in state.transitions if way.to not in flow.states):
            yield Remark(name, f"'{name}' has a transition to '{way.to}', which is no state.")


def _ranges(way: Transition) -> dict[str, tuple[float, float]]:
    """For each parameter, the values between which its conditions hold."""
    found: dict[str, tuple[float, float]] = {}
    for condition in way.conditions:
        (low, high), (least, most) = (
            found.get(condition.parameter, (-math.inf, math.inf)),
            bounds(condition),
        )
        found[condition.parameter] = max(low, least), min(high, most)
    return found


def _can_hold(way: Transition) -> bool:
    return all(low < high for low, high in _ranges(way).values())


def _shown(state: State) -> State:
    return replace(state, name="", role="", fires="", transitions=())


def _pop(solver: StatesSolver, still: Block, fps: float, state: State, way: Transition) -> Flaw:
    still = replace(still, parameters={**still.parameters, **_meeting(way, still)}, events=())
    start = float(still.times[0])
    run = solver.begin(still, state)
    has_end = way.when is When.END and state.plays is Plays.CLIP
    stay = min(way.exit * run.visit.ending.length, _LONGEST_STAY) if has_end else _RUN_UP
    before, after = (
        max(round(s * fps), 2) for s in (stay, min(way.seconds, _LONGEST_STAY) + _RUN_OUT)
    )
    below = still[np.zeros(before + after, dtype=int)]
    below = replace(below, times=start + (np.arange(len(below)) + 1) / fps)
    firing = Firing(start + max(stay, 1.5 / fps), way)
    shown, rest = solver.take(run, below, firing)
    block = Block.join([shown, run.visit.step(rest)])[max(before - 4, 0) :]
    return Motion(solver.body, block.times, block.pose, block.travel).pop()


def _meeting(way: Transition, still: Block) -> dict[str, Signal]:
    """The parameters, moved no further than the conditions ask."""
    return {
        name: Signal.constant(float(np.clip(still.parameters[name](still.times)[0], low, high)))
        for name, (low, high) in _ranges(way).items()
        if name and low < high
    }
