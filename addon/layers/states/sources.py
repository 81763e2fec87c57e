"""What a state plays, from the moment at which it is entered."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from ...errors import LissomError
from ...motion import matrices
from ...motion.arrays import Floats
from ...motion.blending import plane
from ...motion.blending.handover import Handover
from ...motion.body import Body
from ...motion.clip import Clip
from ...motion.signal import Event
from ...work import finish
from .. import overlay
from ..block import Block, Stepping, mix
from ..kind import Context, Lead, Solver
from .flow import Ending
from .settings import Plays, State

_PHASES = np.arange(120) / 120
_LINGERING = 1e-4  # seconds that a clip which is no cycle keeps its last pose, before it repeats


class Source(ABC):
    ending: Ending | None = None  # None if it has no length of its own

    @abstractmethod
    def step(self, block: Block) -> Block: ...

    def leave(self, time: float) -> None:  # noqa: B027
        """A transition starts at this time."""

    def root_motion(self, start: float, end: float) -> Floats | None:
        """From one time to another, as the character sees it at the first."""
        return None


class Sources:
    def __init__(self, context: Context) -> None:
        self._context, self._solvers = context, dict[tuple[str, Lead], Solver]()

    def fault(self, state: State) -> str:
        """Why it cannot play, or an empty string."""
        try:
            self._solver(state.layer, Lead.TRAVEL) if state.plays is Plays.LAYER else self._clip(
                state
            )
        except LissomError as error:
            return str(error)
        return ""

    def begin(self, state: State, first: Block, lead: Lead, left: Block | None) -> Source:
        """It starts at the last sample of `first`. It goes on from the feet of `left`, if given."""
        try:
            if state.plays is Plays.LAYER:
                return _LayerSource(self._solver(state.layer, lead), first, left)
            travels = lead is Lead.PARAMETERS
            return _ClipSource(self._context.body, self._clip(state), state, first, left, travels)
        except LissomError:
            return _Below()  # `fault` has told why

    def _clip(self, state: State) -> Clip:
        if state.action:
            return self._context.clip(state.action)
        if state.plays is Plays.POSE:
            return self._context.key_clip(state.pose)
        raise LissomError(f"Choose an action, or give the set a clip for '{state.wanted_role}'.")

    def _solver(self, name: str, lead: Lead) -> Solver:
        settings = self._context.nested.get(name)
        if settings is None:
            raise LissomError(
                f"The layer '{name}' is missing or muted." if name else "Pick a layer."
            )
        if settings.nests():
            raise LissomError(f"'{name}' plays other layers itself, so no state can play it.")
        if (name, lead) not in self._solvers:
            solver = settings.prepare(replace(self._context, lead=lead))
            if solver.needs_future:
                raise LissomError(f"'{name}' must see the whole range, so no state can play it.")
            self._solvers[name, lead] = solver
        return self._solvers[name, lead]


class _Below(Source):
    def step(self, block: Block) -> Block:
        return block


class _LayerSource(Source):
    def __init__(self, solver: Solver, first: Block, left: Block | None) -> None:
        placed = np.full(len(first), float(left is not None))
        first = replace(
            first, feet=(left or first).feet, stepping=replace(first.stepping, placed=placed)
        )
        self._solver, self._state = solver, finish(solver.start(first)).state

    def step(self, block: Block) -> Block:
        block, self._state = self._solver.step(block, self._state)
        return block


class _ClipSource(Source):
    def __init__(
        self, body: Body, clip: Clip, state: State, first: Block, left: Block | None, travels: bool
    ) -> None:
        self._body, self._clip, self._travels = body, clip, travels
        self._speed = state.speed * (state.plays is Plays.CLIP and clip.duration > 0)
        self._loops, self._entered = state.loop and self._speed > 0, float(first.times[-1])
        self._offset = self._in_step(left) if left and self._loops and body.legs else 0.0
        # The velocity on entering is taken from just before, where a clip would still be at rest.
        self._entered -= float(np.ptp(first.times))
        self._until, self._last_lap = self._entered - 1e-9, np.inf
        if self._speed:
            start = self._entered - self._offset / self._speed
            self.ending = Ending(start, clip.duration / self._speed, self._loops)

    def step(self, block: Block) -> Block:
        body, clip, (laps, at) = self._body, self._clip, self._moments(block.times)
        if self._travels:
            origin = matrices.inverse(clip.travel_at(np.array([self._offset])))
            path = block.travel @ origin @ clip.travel_at(at, laps)
            block = block.moved(body, path @ matrices.inverse(block.travel))
        top, shares = overlay.replaced(body, block, clip, at), overlay.shares(body, clip)
        block = mix(body, block, top, np.tile(shares, (len(block), 1)))
        return replace(block, stepping=Stepping.none(len(block))).firing(
            self._fired(block.times[-1])
        )

    def leave(self, time: float) -> None:
        """A clip that is no cycle would jump back to its start in the middle of the blend."""
        laps = self._moments(np.array([time]))[0]
        self._last_lap = np.inf if laps is None else float(laps[0])

    def _fired(self, until: float) -> list[Event]:
        """The clip's own triggers, since the last block."""
        (since, self._until), clip = (self._until, until), self._clip
        if not (clip.events and self.ending):
            return []
        start, lap = self.ending.start, self.ending.length
        laps = range(int((since - start) // lap), int((until - start) // lap) + 1)
        events = (
            replace(event, time=start + number * lap + event.time / self._speed)
            for number in (laps if self._loops else [0])
            for event in clip.events
        )
        return [event for event in events if since < event.time <= until]

    def root_motion(self, start: float, end: float) -> Floats:
        laps, at = self._moments(np.array([start, end]))
        before, after = self._clip.travel_at(at, laps)
        return matrices.inverse(before) @ after

    def _moments(self, times: Floats) -> tuple[Floats | None, Floats]:
        at = self._offset + (times - self._entered) * self._speed
        if not self._loops or self._clip.is_cycle:
            return self._clip.looped(at) if self._loops else (None, at)
        laps = np.clip(self._clip.looped(at - _LINGERING * self._speed)[0], 0, self._last_lap)
        return laps, at - laps * self._clip.duration

    def _in_step(self, left: Block) -> float:
        """The moment of the cycle at which its feet are most as they were left."""
        body, clip = self._body, self._clip
        feet = clip.feet.resample(clip.times, _PHASES * clip.duration)
        if not feet.swing.any():
            return 0.0
        balls = matrices.apply_to_points(matrices.inverse(left.travel[-1]), left.feet.ball[-1])
        given = Handover(self._entered, plane.places(body, balls), left.feet.swing[-1])
        return float(_PHASES[given.best(plane.places(body, feet.ball), feet.swing)] * clip.duration)
