"""Runs the chains over a block: pre-roll, loops and resets."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...motion import cycles, matrices, shapes
from ...motion.arrays import Flags, Floats, length
from ...motion.chains import posing
from ...motion.chains.drive import Drive
from ...motion.chains.model import Material, Model
from ...motion.chains.restraints import Restraints, segments_of
from ...motion.chains.simulation import Simulation, State
from ...motion.cycles import Cycle
from ...work import Work
from ..block import Block
from ..kind import Context, Solver, Start
from .driving import Driver
from .settings import Links, SecondarySettings

_LONGEST_REHEARSAL = 40.0  # seconds of a loop, played before it
_MOST_PULL = 120.0  # leg lengths, or else scene units, a second squared


@dataclass(frozen=True, eq=False)
class _Seam:
    """What is left of a loop's seam after rehearsal. It is spread over the lap."""

    start: float
    period: float
    deflection: Floats
    strain: Floats


@dataclass(frozen=True, eq=False)
class _Progress:
    simulation: Simulation
    state: State
    pace: Floats | None = None  # the velocity of the first chain's root, if it is known
    period: float | None = None
    seam: _Seam | None = None


class SecondarySolver(Solver):
    block_size = 250
    has_state = True

    def __init__(self, settings: SecondarySettings, context: Context) -> None:
        self._settings, self._body = settings, context.body
        self._driver = Driver(settings, context)
        self._strands, self.warnings = self._driver.strands, self._driver.warnings
        names = [self._body.skeleton.names[joint] for joint in self._strands.joints]
        self.swinging = dict(zip(names, self._strands.tips, strict=True))
        self._frame = 1.0 / context.surroundings.fps
        self._spring, self.needs_future = settings.response.spring, settings.loop

    def start(self, whole: Block) -> Work[Start]:
        first = self._driver.drive(whole[:3], None)[0]
        simulation = self._simulation(whole[:1], first[:1])
        if not self._settings.loop:
            # The slower of two, in case either is a teleport.
            pace = min(self._paces(first), key=lambda one: one @ one, default=np.zeros(3))
            return Start(_Progress(simulation, self._settled(simulation, first[:1], pace), pace))
        drive = self._driver.drive(whole, None)[0]
        cycle = cycles.find(whole.times, drive.points, whole.placement @ whole.travel, self._frame)
        progress = yield from self._rehearsed(simulation, whole, cycle)
        unclosed = "The motion below does not repeat in the scene's range, so the loop jumps."
        return Start(progress, [] if cycle.closes else [unclosed])

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        progress: _Progress = state
        simulation, now, strands = progress.simulation, progress.state, self._strands
        drive, bases = self._driver.drive(block, progress.period)
        known = Drive.join([now.last, drive])
        resets = self._teleports(simulation, known, progress.pace)
        resets |= (
            np.diff(np.searchsorted(block.firings(self._settings.reset)[0], known.times + 1e-9)) > 0
        )
        deflection, strain = (
            np.zeros((len(block), len(strands), 3)),
            np.zeros((len(block), len(strands))),
        )
        cuts = np.union1d(np.flatnonzero(resets), [0, len(block)])
        for rows in map(slice, cuts[:-1], cuts[1:]):
            if resets[rows.start]:
                now = self._settled(simulation, drive[rows][:1], np.zeros(3))
            deflection[rows], strain[rows], now = simulation.advance(now, drive[rows])
        if seam := progress.seam:
            share = ((block.times - seam.start) / seam.period)[:, None]
            deflection, strain = (
                deflection - share[..., None] * seam.deflection,
                strain - share * seam.strain,
            )
        most = self._settings.stretch / 100
        stretch = (
            most * np.tanh(strain / most) * np.minimum(strands.softness, 1.0) if most else strain
        )
        pose = block.pose.copy()
        pose[:, strands.joints] = posing.pose_chains(
            simulation.restraints, pose[:, strands.joints], bases, drive, deflection, stretch
        )
        has_moved = known.times[-1] > known.times[-2]
        pace = self._paces(known[-2:])[0] if has_moved else progress.pace
        return replace(block, pose=pose), replace(progress, state=now, pace=pace)

    def _simulation(self, block: Block, first: Drive) -> Simulation:
        settings, strands, driver = self._settings, self._strands, self._driver
        rest = driver.drive(replace(block, pose=self._body.skeleton.rest), None)[0]
        lengths, at_rest = length(first.bones[0]), np.maximum(length(rest.bones[0]), 1e-9)
        lengths = np.where(lengths > 0.05 * at_rest, lengths, at_rest)  # unless it has yet to grow
        material = Material(
            self._spring,
            np.maximum(settings.stiffness_curve(strands.along), 1e-3),
            np.maximum(settings.damping_curve(strands.along), 0.0),
            settings.drag,
            _MOST_PULL
            * max(1.0, self._body.size * abs(float(matrices.uniform_scale_of(block.placement[0])))),
        )
        # Every frame falls on a tick, so that none has to be guessed from its neighbours.
        tick = self._frame / math.ceil(settings.rate * self._frame - 0.01)
        links = np.empty((0, 2), dtype=int)
        if settings.links is not Links.NONE:
            tips = rest.points[0, len(strands) :]
            links = strands.side_links(tips, closed=settings.links is Links.CLOSED)
        # A fitted capsule is only a guess at the skin, so what rests inside it may stay there.
        heads, tips = rest.points[0, segments_of(len(strands), links).T, None]
        resting = shapes.separation(heads, tips, rest.ends[0], driver.is_plane)[0]
        restraints = Restraints(
            strands,
            Model.of(strands, lengths, material, tick),
            settings.limit,
            links,
            (1.0 / settings.link_strength - 1.0) ** 2 / (60 * tick) ** 2,
            driver.pinned,
            driver.is_plane,
            np.where(driver.is_fitted, resting, np.inf),
        )
        return Simulation(
            restraints, self._spring, settings.inertia, settings.drag, settings.stretch > 0
        )

    def _settled(self, simulation: Simulation, first: Drive, pace: Floats) -> State:
        """The state after gliding into one sample at a steady pace, for as long as the pre-roll."""
        seconds = self._settings.pre_roll
        is_pushed = first.pull.any() or simulation.restraints.has_rows or self._settings.drag
        if not (is_pushed and seconds):
            return simulation.begin(first)
        earlier = first.moved(matrices.compose(-pace * seconds, np.eye(4)[0]), -seconds)
        return replace(simulation.advance(simulation.begin(earlier), first)[2], has_pace=False)

    def _rehearsed(self, simulation: Simulation, whole: Block, cycle: Cycle) -> Work[_Progress]:
        """Play earlier laps until the chains come into each lap as they leave it."""
        count = int(np.searchsorted(whole.times, whole.times[0] + cycle.period - 1e-6))
        lap = self._driver.drive(whole[:count], cycle.period)[0]
        lap = Drive.join([lap, lap[:1].moved(cycle.lap, cycle.period)])
        seconds = min(1.5 * self._spring.rest_time + self._settings.pre_roll, _LONGEST_REHEARSAL)
        laps = math.ceil(seconds / cycle.period)
        back = matrices.inverse(cycle.lap)
        state = simulation.begin(
            lap[:1].moved(np.linalg.matrix_power(back, laps), -laps * cycle.period)
        )
        for early in range(laps, 0, -1):
            earlier = lap[1:].moved(np.linalg.matrix_power(back, early), -early * cycle.period)
            for first in range(0, len(earlier), self.block_size):
                state = simulation.advance(state, earlier[first : first + self.block_size])[2]
                yield 1.0 - early / laps
        state, seam = replace(state, last=lap[:1]), None
        if count >= len(whole) - 1:
            deflection, strain, _ = simulation.advance(state, lap)
            left = matrices.apply_to_vectors(back, deflection[-1]) - deflection[0]
            seam = _Seam(float(whole.times[0]), cycle.period, left, strain[-1] - strain[0])
        return _Progress(simulation, state, None, cycle.period, seam)

    def _paces(self, drive: Drive) -> Floats:
        spans = np.maximum(np.diff(drive.times), 1e-9)[:, None]
        return np.diff(drive.points[:, 0], axis=0) / spans

    def _teleports(self, simulation: Simulation, known: Drive, pace: Floats | None) -> Flags:
        """For each sample after the first: whether it is far from the last, and from where the
        last pace led. A fast but steady ride is no teleport.
        """
        if len(known) < 2 or not self._settings.teleport:
            return np.zeros(len(known) - 1, dtype=bool)
        lengths = simulation.restraints.model.lengths
        scale = lengths.sum() / length(self._strands.tips).sum()
        size = max(self._body.size * scale, (self._strands.ancestry @ lengths).max())
        paces, spans = self._paces(known), np.diff(known.times)
        before = np.vstack([paces[0] if pace is None else pace, paces[:-1]])
        if spans[0] < 1e-9 and len(paces) > 1:  # the first sample is the state's own
            before[1] = paces[1] if pace is None else pace
        jumps = np.minimum(length(paces), length(paces - before)) * spans
        return jumps > self._settings.teleport / 100 * size
