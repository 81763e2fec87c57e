"""Runs a machine of states. It never sees ahead, so Play and the whole range are one path."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...errors import LissomError, listed
from ...motion import matrices
from ...motion.arrays import Floats
from ...motion.gait.space import PlanSpace
from ...motion.signal import Event
from ...work import Work
from ..block import Block
from ..kind import Context, Lead, Solver, Start
from ..schema import Refers, references
from ..travel import keyed_route, moves
from .flow import Firing, Flow
from .settings import Plays, State, StatesSettings, Style, Transition, When
from .sources import Sources
from .visits import Visit

_INSTANT = 1e-5  # seconds; velocities are taken over this, just before a transition
_SHORTEST_STAY = 1 / 60  # unless a trigger ends it; states that lead to each other would never rest
_MOST_WARNINGS = 8
_CUT = Transition(seconds=0.0)
_EDIT = Transition(style=Style.CROSSFADE, seconds=0.25)  # to a state whose settings change in Play


@dataclass(eq=False)
class History:
    """For the panel and the timeline. It fills as the range is solved."""

    times: list[float] = field(default_factory=list)
    names: list[str] = field(default_factory=list)

    def at(self, time: float) -> str:
        return self.names[max(int(np.searchsorted(self.times, time + 1e-6)) - 1, 0)]


@dataclass(eq=False)
class Run:
    visit: Visit
    lead: Lead
    last: Block  # one sample of the motion below
    since: float  # until when the transitions have been looked at
    history: History = field(default_factory=History)
    events: set[Event] = field(default_factory=set)
    is_fresh: bool = True  # `last` is the first sample of the next block


class StatesSolver(Solver):
    has_state = True

    def __init__(self, settings: StatesSettings, context: Context) -> None:
        if not settings.states:
            raise LissomError("Add a state.")
        self._settings, self._context, self.body = settings, context, context.body
        self.flow, self._sources = Flow(settings), Sources(context)
        self.reads = tuple(context.nested.items())
        self.faults = self._faults()  # by state
        self.warnings = [f"{name}: {cause}" for name, cause in self.faults.items()][:_MOST_WARNINGS]
        if gone := [n for n in references(settings, Refers.STATE) if n not in self.flow.states]:
            self.warnings.append(f"There is no state {listed(gone, 3)} to go to.")

    def settles_at(self, events: Sequence[Event]) -> float:
        latest = {event.name: event.time for event in sorted(events)}
        ways = [way for way in self._triggered if way.trigger in latest]
        ends = (latest[w.trigger] + w.seconds + self._length(self.flow.states[w.to]) for w in ways)
        return max(ends, default=-np.inf)

    @cached_property
    def _triggered(self) -> list[Transition]:
        return [
            w for w in self._settings.ways if w.when is When.TRIGGER and w.to in self.flow.states
        ]

    def start(self, whole: Block) -> Work[Start]:
        yield from ()
        run = self.begin(whole, self.flow.opening(whole))
        return Start(run, readout=run.history)

    def resume(self, block: Block, state: Any) -> Work[Start]:
        yield from ()
        old, known = state.visit, Block.join([state.last, block])
        run = self.begin(known, self.flow.states.get(old.state.name, self.flow.initial), old)
        run.is_fresh, run.events = False, state.events
        return Start(run, readout=run.history)

    def begin(self, whole: Block, state: State, before: Visit | None = None) -> Run:
        space = PlanSpace.of(self.body, whole.placement, 1.0)
        is_led = self._context.is_played or moves(keyed_route(whole, space))
        lead, opening = Lead.TRAVEL if is_led else Lead.TREADMILL, self._opening(whole)
        own = self._lead(state, lead)
        visit = Visit(
            self.body, self._sources, state, own, opening, _EDIT if before else _CUT, before
        )
        run = Run(visit, lead, whole[:1], visit.start - _INSTANT * (before is None))
        self._note(run)
        return run

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        run: Run = state
        parts, rest = list[Block](), block
        if run.is_fresh:
            parts, rest, run.is_fresh = [run.visit.shown[-1:]], block[1:], False
        while len(rest) and (firing := self._next(run, rest)):
            shown, rest = self.take(run, rest, firing)
            parts.append(shown)
        if len(rest):
            parts.append(run.visit.step(rest))
            run.last, run.since = rest[-1:], float(rest.times[-1])
        run.events.update({event for part in parts for event in part.events} - {*block.events})
        joined = replace(Block.join(parts), parameters=block.parameters, events=block.events)
        return joined.firing([*run.events]), run

    def take(self, run: Run, rest: Block, firing: Firing) -> tuple[Block, Block]:
        """The samples up to a transition, solved; and those after it."""
        known = Block.join([run.last, rest])
        row = max(int(np.searchsorted(known.times, firing.time - 1e-9)), 1)
        previous, following = known.times[row - 1 : row + 1]
        previous = max(previous, run.visit.start)
        time = max(firing.time, previous + 2 * _INSTANT)
        time = following if time > following - 1e-9 else time
        moments = np.array([max(time - _INSTANT, 0.5 * (previous + time)), time])
        first = known[row - 1 : row + 1].at(moments)
        run.visit.source.leave(moments[0])
        shown = run.visit.step(Block.join([rest[: row - 1], first]))[:-2]
        state = self.flow.states[firing.way.to]
        lead = self._lead(state, run.lead)
        run.visit = Visit(self.body, self._sources, state, lead, first, firing.way, run.visit)
        run.last, run.since = first[-1:], max(firing.time, time - 2 * _INSTANT)
        self._note(run)
        if time < following:
            return shown, rest[row - 1 :]
        return Block.join([shown, replace(run.visit.shown[-1:], events=shown.events)]), rest[row:]

    def root_motion(self, state: Any, until: float) -> Floats | None:
        run: Run = state
        now = float(run.last.times[-1])
        return run.visit.source.root_motion(now, until) if run.visit.state.root_motion else None

    def _next(self, run: Run, block: Block) -> Firing | None:
        visit = run.visit
        locked = -np.inf if visit.way.interruptible else visit.start + visit.way.seconds
        settled = visit.start + _SHORTEST_STAY
        return self.flow.next(visit.state, visit.ending, block, max(run.since, locked), settled)

    def _lead(self, state: State, usual: Lead) -> Lead:
        """In Play the controller has followed the root motion, so the travel holds it already."""
        return Lead.PARAMETERS if state.root_motion and not self._context.is_played else usual

    def _opening(self, whole: Block) -> Block:
        """The first sample, and one just before it on the way that the character is going."""
        first = whole[np.zeros(2, dtype=int)]
        first = replace(first, times=first.times - [_INSTANT, 0.0])
        if len(whole) < 2:
            return first
        world = whole.placement[:2] @ whole.travel[:2]
        going = np.diff(matrices.apply_to_points(world, self.body.home), axis=0)
        back = matrices.apply_to_vectors(matrices.inverse(whole.placement[0]), going)
        back = back * [[-_INSTANT], [0.0]] / np.ptp(whole.times[:2])
        return first.moved(self.body, matrices.compose(back, np.eye(4)[[0, 0]]))

    def _note(self, run: Run) -> None:
        state, time = run.visit.state, run.visit.start
        run.history.times.append(time)
        run.history.names.append(state.name)
        if state.fires:
            run.events.add(Event(time, state.fires))

    def _length(self, state: State) -> float:
        clip = self._context.clips.get(state.action) if state.plays is Plays.CLIP else None
        return 0.0 if clip is None or isinstance(clip, str) else clip.duration / state.speed

    def _faults(self) -> dict[str, str]:
        causes, found = dict[Any, str](), dict[str, str]()
        for state in self._settings.states:
            key = state.plays.name, state.action, state.wanted_role, state.layer, state.pose.name
            if key not in causes:
                causes[key] = self._sources.fault(state)
            if causes[key]:
                found[state.name] = causes[key]
        return found
