"""Keeps each character's preview up to date, without holding up the interface."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..errors import LissomError
from ..motion.arrays import Floats
from ..motion.gait.wheel import Wheel
from ..motion.rigs.binding import Binding
from ..work import Work, finish, portion
from . import action_reader, characters, performers, preview, solve
from .characters import Character
from .sampling import dependencies
from .shape_keys import drivers
from .solve import Problem, Solution, Solver

_DRAFTED = -1.0  # in place of a progress: the current frame is ready to be seen


@dataclass(frozen=True)
class Status:
    """What the panels show of the last solve."""

    warnings: tuple[str, ...] = ()
    by_layer: dict[str, list[str]] = field(default_factory=dict)
    foot_error: float = 0.0  # scene units
    settles_at: float = -np.inf  # seconds
    swinging: Mapping[str, Mapping[str, Floats]] = field(default_factory=dict)  # by layer id
    wheel: Wheel | None = None
    readouts: Mapping[str, Any] = field(default_factory=dict)  # by layer id
    span: tuple[float, float] | None = None  # seconds; of the clips that have their own length
    nested: Mapping[str, str] = field(default_factory=dict)  # as in `Stack`
    uncast: Sequence[str] = ()  # the roles that the layers want and the set lacks
    played: float | None = None  # seconds; the moment that Play shows


@dataclass(eq=False)
class _Upkeep:
    solver: Solver = field(default_factory=Solver)
    status: Status = Status()
    is_edited: bool = False  # one of Lissom's own settings has changed
    look_at: float | None = 0.0  # when to check everything else
    job: Work[None] | None = None
    progress: float = 0.0
    solve_seconds: float = 0.0
    dragged_at: float | None = None  # the frame at which the preview shows sliders off their keys
    is_held: bool = False  # Play has the preview

    @property
    def is_due(self) -> bool:
        return self.look_at is not None and self.look_at <= time.monotonic()

    @property
    def is_pending(self) -> bool:
        return self.is_held or self.is_edited or self.look_at is not None or self.job is not None

    def drop_job(self) -> None:
        """Its references to Blender data may be dead. Samples resume from their caches."""
        if self.job:
            self.job.close()
            self.job, self.is_edited = None, True


_upkeep: dict[int, _Upkeep] = {}
_busy = 0


def status(obj: Character) -> Status:
    found = _upkeep.get(obj.session_uid)
    return found.status if found else Status()


def progress(obj: Character) -> float | None:
    """How far a long solve has come, or None if there is none."""
    found = _upkeep.get(obj.session_uid)
    return found.progress if found and found.job and found.progress else None


def solver(obj: Character) -> Solver:
    """For other work to share the preview's samples."""
    upkeep = _of(obj)
    upkeep.drop_job()
    return upkeep.solver


def is_busy() -> bool:
    return _busy > 0


def is_pending() -> bool:
    return any(upkeep.is_pending for upkeep in list(_upkeep.values()))


def mark_edited(obj: Character) -> None:
    upkeep = _of(obj)
    upkeep.drop_job()
    upkeep.is_edited = True


def mark_all_suspect(delay: float = 0.0) -> None:
    """Something in the file has changed. Each further change puts the check off again."""
    for upkeep in _upkeep.values():
        upkeep.drop_job()
        upkeep.look_at = time.monotonic() + delay


def drop_drags() -> None:
    """A render shows what is keyed."""
    for upkeep in list(_upkeep.values()):
        upkeep.is_edited |= upkeep.dragged_at is not None


def hold(obj: Character, shown: Status) -> None:
    """Leave the preview to Play, until `release`."""
    upkeep = _of(obj)
    upkeep.drop_job()
    upkeep.is_held, upkeep.status = True, shown


def release(uid: int) -> None:
    """By `session_uid`, since the character may be gone."""
    if upkeep := _upkeep.get(uid):
        upkeep.is_held, upkeep.look_at = False, 0.0


def take_edits(obj: Character) -> tuple[bool, bool]:
    """For Play: whether a setting has changed since it last asked, and whether more may have."""
    upkeep = _of(obj)
    found = upkeep.is_edited, upkeep.is_due
    upkeep.is_edited, upkeep.look_at = False, None if found[1] else upkeep.look_at
    return found


def forget(obj: Character | None = None) -> None:
    for uid in [obj.session_uid] if obj else list(_upkeep):
        if upkeep := _upkeep.pop(uid, None):
            upkeep.drop_job()
    action_reader.forget()


def advance(seconds: float) -> bool:
    """Work on stale previews for about this long. Return whether anything was done.

    After an edit, a stack that would take much of that time shows the current frame first.
    """
    deadline, worked = time.monotonic() + seconds, False
    for obj, upkeep in _in_order():
        frame = characters.scene_of(obj).frame_current_final
        upkeep.is_edited |= upkeep.dragged_at not in (None, frame)
        is_due = upkeep.is_due
        if upkeep.job is None and (is_due or upkeep.is_edited):
            is_still = not (_is_playing() or bpy.app.is_job_running("RENDER"))
            drafts = is_still and not is_due and upkeep.solve_seconds > seconds / 3
            dragged_at = frame if is_still else None
            upkeep.job = _update(obj, upkeep, look=is_due, dragged_at=dragged_at, drafts=drafts)
        if upkeep.job is None:
            continue
        worked = True
        with quietly(obj):
            job, upkeep.job = upkeep.job, None  # a job that raises is not run again
            for share in job:
                upkeep.progress = max(share, 0.0)
                if share == _DRAFTED or time.monotonic() > deadline:
                    upkeep.job = job
                    return True
    return worked


def refresh(*, only_pending: bool = False) -> None:
    """Bring every preview up to date before returning."""
    if not only_pending:
        action_reader.forget()
        mark_all_suspect()
    for obj, upkeep in _in_order():
        if upkeep.is_pending:
            upkeep.drop_job()
            with quietly(obj):
                finish(_update(obj, upkeep, look=True))


@contextmanager
def paused() -> Iterator[None]:
    """No solve starts, and nothing that changes asks for one."""
    global _busy
    _busy += 1
    try:
        yield
    finally:
        _busy -= 1


@contextmanager
def quietly(obj: Character) -> Iterator[None]:
    """Lissom's own writes look like edits, and must not ask for another solve."""
    with paused():
        try:
            yield
        finally:
            for view_layer in characters.scene_of(obj).view_layers:
                if view_layer.depsgraph:
                    view_layer.update()


def _of(obj: Character) -> _Upkeep:
    if obj.session_uid not in _upkeep:
        _upkeep[obj.session_uid] = _Upkeep()
    return _upkeep[obj.session_uid]


def _cast() -> list[tuple[Character, _Upkeep]]:
    cast = [obj for obj in characters.among(bpy.data.objects) if not obj.library]
    for uid in _upkeep.keys() - {obj.session_uid for obj in cast}:
        _upkeep.pop(uid).drop_job()
        drivers.remove_orphans()
    return [(obj, _of(obj)) for obj in cast if not _of(obj).is_held]


def _in_order() -> list[tuple[Character, _Upkeep]]:
    """Leaders first."""
    _tell_partners()
    cast = _cast()
    if len(cast) > 1 and is_pending():
        cast.sort(key=lambda pair: len(_leaders(pair[0])))
    return cast


def _leaders(obj: Character) -> set[Any]:
    """The armatures that it hangs from, follows or retargets, which must be solved before it."""
    blocks = {*dependencies.closure(obj), *performers.followed(obj)}
    return {block for block in blocks if isinstance(block, Object) and block.type == "ARMATURE"}


def _tell_followers(obj: Character) -> None:
    for other, upkeep in _cast():
        if other != obj and obj in _leaders(other) and other not in _leaders(obj):
            upkeep.drop_job()
            upkeep.look_at = 0.0


def _tell_partners() -> None:
    """Two that hold each other cannot wait for each other's results, so both follow an edit."""
    if not any(upkeep.is_edited for upkeep in _upkeep.values()):
        return
    cast = dict(_cast())
    for obj in [obj for obj, upkeep in cast.items() if upkeep.is_edited]:
        for other in performers.followed(obj) & cast.keys() - {obj}:
            if obj in performers.followed(other):
                cast[other].look_at = 0.0


def _update(
    obj: Character,
    upkeep: _Upkeep,
    *,
    look: bool,
    dragged_at: float | None = None,
    drafts: bool = False,
) -> Work[None]:
    upkeep.is_edited, upkeep.dragged_at = False, None
    upkeep.look_at = None if look else upkeep.look_at
    if reason := characters.obstacle(obj):
        upkeep.status = Status((reason,))
        return
    if not (obj.lissom.live and obj.lissom.layers and obj.users_scene):
        upkeep.status = Status()
        solve.tidy(obj)
        preview.remove(obj)
        _tell_followers(obj)
        return
    scene = characters.scene_of(obj)
    try:
        request = replace(solve.scene_request(scene), dragged_at=dragged_at)
        problem = yield from portion(upkeep.solver.pose(obj, scene, request, look=look), 0.0, 0.7)
        upkeep.dragged_at = dragged_at if problem.is_dragged else None
        if drafts and not (problem.stack.has_state or problem.face):
            _show_one_frame(obj, problem, scene.frame_current_final)
            yield _DRAFTED
        started = time.monotonic()
        block = yield from portion(problem.solve(), 0.7, 1.0)
        solution = upkeep.solver.conclude(problem, block)
        _show(obj, solution)
        _tell_followers(obj)
        upkeep.solve_seconds = max(time.monotonic() - started, upkeep.solve_seconds * look)
    except LissomError as error:
        upkeep.status = Status((str(error),))
        preview.remove(obj)
    else:
        upkeep.status = Status(
            tuple(solution.warnings),
            solution.layer_warnings,
            solution.foot_error(),
            solution.stack.settles_at(block.events, only_riders=True),
            {stage.layer.id: stage.solver.swinging for stage in solution.stack.stages},
            solution.wheel(),
            solution.stack.readouts,
            solution.stack.span(),
            solution.stack.nested,
            solution.stack.uncast,
        )


def _show(obj: Character, solution: Solution) -> None:
    sample = solution.input.sample
    preview.show(
        obj, solution.input.binding.rig, sample.frames, sample.rig.channels, solution.change
    )
    shapes = solution.face.shapes(solution.block.face) if solution.face else {}
    drivers.show(obj, sample.frames, shapes)


def _show_one_frame(obj: Character, problem: Problem, frame: float) -> None:
    given = problem.input
    row = int(np.abs(given.sample.frames - frame).argmin())
    rows = slice(row, row + 1)
    weights = {layer_id: values[rows] for layer_id, values in problem.weights.items()}
    block = finish(problem.stack.solve(problem.block[rows], weights))
    binding = Binding(given.binding.rig, given.body.skeleton, given.binding.sample[rows])
    change = binding.change(block.pose, given.body.size)
    preview.show(
        obj, binding.rig, given.sample.frames[rows], binding.sample.channels, change, is_draft=True
    )


def _is_playing() -> bool:
    manager: Any = bpy.context.window_manager
    return (
        any(window.screen.is_animation_playing for window in manager.windows) if manager else False
    )
