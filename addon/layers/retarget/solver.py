"""Plans the whole retargeted clip once, and then poses any moments of it."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import LissomError
from ...motion import contacts, filters, matrices, posing, rotations, travel
from ...motion.arrays import Floats
from ...motion.pose import Pose
from ...motion.retarget import looping, matching, rooting
from ...motion.retarget.looping import Loop
from ...motion.retarget.planting import Planter
from ...motion.retarget.rooting import Root
from ...motion.retarget.routine import Routine
from ...motion.skeleton import NONE
from ...work import Work
from ..block import Block
from ..kind import Context, Solver, Start
from ..sets import Casting
from .rehearsal import Rehearsal
from .settings import Choices, Looping


class RetargetSolver(Solver):
    has_state = needs_future = True

    def __init__(self, settings: Choices, context: Context) -> None:
        self._settings, self._body, self._fps = settings, context.body, context.surroundings.fps
        self.reads = source = context.performance(Casting(settings.source, settings.action))
        self.warnings = matching.require_match(source.body, self._body, source.name)
        if settings.root is Root.DERIVE and self._body.root == NONE:
            self.warnings.append("The character has no root bone, so the hips carry the travel.")
        self._rate = max(settings.rate, 1.0) if settings.rate else self._fps
        filters.require_plannable(float(np.ptp(source.frames)) / self._rate)
        self._rehearsal = Rehearsal(settings, context, source, self._rate)
        self._opening = source.first / self._fps + settings.delay  # on the scene's clock
        if settings.loop is not Looping.OFF:
            self._opening = round(self._opening * self._fps) / self._fps
        self._first = source.first / self._rate + settings.trim_start  # on the source's
        self._last = source.last / self._rate - settings.trim_end
        if self._last < self._first - 1e-6:
            raise LissomError(f"The trims leave nothing of the motion of '{source.name}'.")
        self._is_trimmed = bool(settings.trim_start or settings.trim_end)
        self._plan: tuple[Routine, Loop | None] | None = None

    def span(self) -> tuple[float, float]:
        loop = self._planned()[1] if self._settings.loop is not Looping.OFF else None
        return self._opening, self._opening + (
            self._lap(loop) if loop else self._last - self._first
        )

    def start(self, whole: Block) -> Work[Start]:
        routine, loop = self._planned()
        yield 0.5
        pose = self._posed(routine, loop, whole)
        body, joints, result = self._body, self._rehearsal.joints, whole.pose.copy()
        result[:, joints] = pose[:, joints]
        yield 0.8
        feet = contacts.find_feet(body, whole.times, result, whole.placement)
        done = replace(whole, pose=result, feet=feet, travel=travel.find(body, whole.times, result))
        return Start((done, 0), self._rehearsal.warnings)

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        done, row = state
        return done[row : row + len(block)], (done, row + len(block))

    def _planned(self) -> tuple[Routine, Loop | None]:
        if self._plan is None:
            routine, choice = self._rehearsal.routine(), self._settings.loop
            if self._is_trimmed or choice is not Looping.OFF:
                routine = routine.cut(self._first, self._last)
            if choice is Looping.CYCLE:
                routine = looping.best_cycle(routine)
            elif choice is Looping.WHOLE:
                routine = looping.completed(routine, 1 / self._rate)
            if self._settings.recenter or self._settings.turn:
                routine = self._placed(routine)
            loops = choice is not Looping.OFF and routine.duration > 1 / self._fps
            loop = looping.loop(routine, 1 / self._fps) if loops else None
            self._plan = loop.laps if loop else routine, loop
        return self._plan

    def _placed(self, routine: Routine) -> Routine:
        body, settings, space = self._body, self._settings, self._rehearsal.aligned.space
        start = routine.cut(routine.times[0], routine.times[0] + 2 * travel.SMOOTHING)
        heading = body.heading(body.hips_right(start.pose).mean(axis=0))
        hips = matrices.origin(body.skeleton.matrices(start.pose[:1], [body.hips])[0, 0])
        motion = posing.about(body.home, rotations.from_vector(settings.turn * body.up))
        if settings.recenter:
            motion = motion @ matrices.inverse(travel.standing_at(body, hips, heading))
        treadmill = matrices.apply_to_vectors(
            matrices.inverse(space) @ motion @ space, routine.treadmill
        )
        return replace(routine.moved(motion), treadmill=treadmill)

    def _lap(self, loop: Loop) -> float:
        """A whole number of frames, so that a bake of it repeats."""
        return round(loop.period * self._fps) / self._fps

    def _posed(self, routine: Routine, loop: Loop | None, whole: Block) -> Pose:
        body, settings, elapsed = self._body, self._settings, whole.times - self._opening
        if loop:
            laps = np.floor(elapsed / self._lap(loop) + 1e-9)
            at = loop.start + (elapsed / self._lap(loop) - laps) * loop.period
        else:
            laps, at = None, np.clip(self._first + elapsed, routine.times[0], routine.times[-1])
        pose = routine.pose.resample(routine.times, at)
        if not self._rehearsal.is_twin:
            pose = replace(pose, scale=whole.pose.scale)
        if settings.planting and body.legs:
            # The feet of a cycle are planned across its seam, or it would no longer close.
            is_cycle = not loop and looping.is_cycle(routine, 1 / self._rate)
            planned = looping.loop(routine, None).laps if is_cycle else routine
            planter = Planter(self._rehearsal.aligned, planned)
            planter.plant(at, pose, settings.planting, self._rehearsal.bare_toes)
        if settings.root is not Root.KEEP:
            path = (
                Pose.from_matrices(self._path(routine, loop)).resample(routine.times, at).matrices()
            )
            pose = rooting.rerooted(body, pose, path)
            if settings.root is Root.REMOVE:
                return travel.carry(body, pose, matrices.inverse(path))
        return travel.carry(body, pose, loop.after(laps)) if loop and laps is not None else pose

    def _path(self, routine: Routine, loop: Loop | None) -> Floats:
        body, settings = self._body, self._settings
        path = rooting.own_path(routine) if settings.root is Root.REMOVE else None
        if path is None and loop:
            path = rooting.of_loop(loop, settings.smoothing, turns=settings.root_turns)
        elif path is None:
            path = travel.under_hips(
                body, routine.times, routine.pose, settings.smoothing, turns=settings.root_turns
            )
        shift = rotations.rotate(body.rest_axes, np.array(settings.root_offset) / 100 * body.size)
        offset = posing.about(body.home, rotations.from_vector(settings.root_turn * body.up))
        offset[:3, 3] += shift
        return path @ offset
