"""Bakes a character over the scene's range, or over its clip's own."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import bpy
from bpy.types import Action, Scene

from ..errors import LissomError
from ..layers.kind import Tier
from ..layers.layer import Layer
from ..layers.mask import Region
from ..layers.stack import audible
from ..motion import travel
from ..motion.signal import Event
from ..work import Work, finish, portion
from . import (
    action_reader,
    action_writer,
    bake,
    characters,
    inputs,
    live,
    poses,
    solve,
    touching,
    versions,
)
from .action_reader import OWN_PREFIX, ActionReader
from .action_writer import Track
from .characters import Character
from .sampling import dependencies, describe, sampler
from .shape_keys import clips, meshes
from .solve import Request, Solution


@dataclass(frozen=True, eq=False)
class Take:
    """A finished solve, as keys that are not yet in any action."""

    first: int
    last: int
    tracks: list[Track]
    shapes: clips.Tracks
    warnings: list[str]
    solution: Solution | None = None  # only where it is asked for, since it is large
    events: tuple[Event, ...] = ()


def over_scene(obj: Character, scene: Scene) -> Work[Take]:
    action_reader.forget()
    request = solve.scene_request(scene)
    solution = yield from live.solver(obj).solve(obj, scene, request)
    return _take(obj, request, solution)


def over_clip(
    obj: Character,
    scene: Scene,
    held: Mapping[str, float] | None = None,
    *,
    clip: Action | None = None,
    frames: tuple[int, int] | None = None,
) -> Work[Take]:
    """Lengthened, by repeating a cycle or holding anything else, until every trigger settles.

    `clip` plays in place of the active action, and `frames` are taken as they are.
    """
    action_reader.forget()
    clip = None if clip == characters.active_action(obj) else clip
    action, solver = clip or characters.active_action(obj), solve.Solver()
    is_baked = characters.is_baked(clip) if clip else bake.shows_bake(obj)
    stored = [own.read() for own in obj.lissom.layers if own.kind]
    layers = [] if is_baked else stored if held or not clip else _sparing(obj, clip, stored)
    own_range = _own_range(obj, clip, layers)
    first, last = frames or own_range or (scene.frame_start, scene.frame_end)
    request = Request(
        first, last, clip=clip, held=held or {}, layers=None if layers is stored else layers
    )
    if frames:
        return _take(obj, request, (yield from solver.solve(obj, scene, request)), whole=True)
    problem = yield from portion(solver.pose(obj, scene, request), 0.0, 0.4)
    given = problem.input
    if span := problem.stack.span():
        first, last = frames_of(span, given.fps)
        request = replace(request, first=first, last=last)
    settled = max(
        last,
        math.ceil(max(problem.stack.settles_at(problem.block.events) * given.fps, last) - 1e-6),
    )
    gap = travel.cycle_gap(given.body, given.sample.frames, given.block.pose) if own_range else None
    if settled == last or gap is None:
        request = replace(request, last=settled)
        return _take(
            obj,
            request,
            (yield from portion(solver.solve(obj, scene, request), 0.4, 1.0)),
            whole=True,
        )
    period = last - first + gap
    with _repeating(obj, action, gap) as cycle:
        request = replace(
            request, last=first + period * math.ceil((settled - first) / period), action=cycle
        )
        # The temporary action must not outlast this step, so the rest is not sliced.
        return _take(obj, request, finish(solver.solve(obj, scene, request)), whole=True)


def of_layers(obj: Character, layers: Sequence[Layer], solver: solve.Solver) -> Work[Take]:
    """Over the clip that the first of them to have one plays, with no action underneath."""
    scene: Any = characters.scene_of(obj)
    with blank_action(obj) as blank:
        unkeyed = list(poses.tracks(obj, sampler.unkeyed_pose(obj), sparse=False))
        action_writer.write(blank, unkeyed, editable=True)
        request = Request(scene.frame_start, scene.frame_start, blank, layers=layers)
        stack = (yield from portion(solver.pose(obj, scene, request), 0.0, 0.5)).stack
        if (span := stack.span()) is None:
            casting = next(layer for layer in layers if layer.settings.castings())
            raise LissomError(next(iter(stack.warnings.get(casting.id, ())), "The layer is muted."))
        first, last = frames_of(span, characters.fps_of(scene))
        request = replace(request, first=first, last=last)
        problem = yield from portion(solver.pose(obj, scene, request, look=False), 0.5, 0.6)
        block = yield from portion(problem.solve(), 0.6, 1.0)
        return _take(obj, request, solver.conclude(problem, block))


@contextmanager
def blank_action(obj: Character) -> Iterator[Action]:
    """To play in place of the active one, so that the character holds its present pose."""
    blank = versions.new_action(".Lissom Blank", obj)
    try:
        yield blank
    finally:
        bpy.data.actions.remove(blank)


def frames_of(span: tuple[float, float], fps: float) -> tuple[int, int]:
    """Whole frames that cover a stretch of seconds."""
    return math.floor(span[0] * fps + 1e-3), math.ceil(span[1] * fps - 1e-3)


def write(obj: Character, take: Take, name: str) -> Action:
    action = bake.write(obj, take.tracks, name)
    action.use_frame_range = True  # since a curve that never changes has only one key
    action.frame_range = take.first, take.last
    clips.write(obj, action, take.shapes)
    bake.mark(obj, action, take.events)
    return action


def assign(obj: Character, take: Take) -> Action:
    """Write the take into a new action, and play that with Live off."""
    source = characters.active_action(obj)
    baked = write(obj, take, f"{source.name if source else obj.name} Baked")
    bake.play(obj, baked)
    return baked


def bake_scene(obj: Character, scene: Scene) -> Work[Take]:
    """Bake and assign it, together with any that it holds, and return its own take."""
    bake.require_bakeable(obj)
    cast = [one for one in touching.holding(obj) if one == obj or characters.shows_layers(one)]
    made: list[Take] = []
    for number, one in enumerate(cast):
        bake.require_bakeable(one)
        shares = number / len(cast), (number + 1) / len(cast)
        made.append((yield from portion(over_scene(one, scene), *shares)))
    for one, take in zip(cast, made, strict=True):
        assign(one, take)
    return made[0]


def _sparing(obj: Character, clip: Action, layers: list[Layer]) -> list[Layer]:
    """A clip that moves the body itself is not replaced by the character's Stride or Strafe.

    One that keys only travel, or any weight or parameter, is made for them.
    """
    reader = sampler.reader_for(obj, clip)
    moved = {describe.channel_owner(path) for path, _ in reader.varying()}
    is_steering = any(path.startswith(OWN_PREFIX) for path, _ in reader.keys)
    is_replacing = [
        own.settings.fills_scene() and own.mask.region is Region.WHOLE_BODY for own in layers
    ]
    if (
        is_steering
        or not any(is_replacing)
        or moved <= {None, obj.lissom.markup.root, obj.lissom.markup.hips}
    ):
        return layers
    return [
        replace(own, mute=True, solo=False) if it else own
        for own, it in zip(layers, is_replacing, strict=True)
    ]


def _own_range(
    obj: Character, clip: Action | None, stack: Sequence[Layer]
) -> tuple[int, int] | None:
    """That of the keys on the bones and shape keys, or None if the scene's range should serve."""
    reader = sampler.reader_for(obj, clip)
    layers = [layer.settings for layer in audible(stack)]
    is_only_living = not reader.varying() and any(own.rank() is Tier.LIFE for own in layers)
    is_filled = is_only_living or any(own.fills_scene() for own in layers)
    if not reader.keys or is_filled or (dependencies.is_layered(obj) and not clip):
        return None
    keys = (mesh.data.shape_keys for mesh in meshes.shaped(obj).values())
    shaping = (ActionReader.playing(key.animation_data) for key in keys if not clip)
    actions = [reader.action, *(own.action for own in shaping if own.varying())]
    starts, ends = zip(*map(inputs.frame_range, actions), strict=True)
    return min(starts), max(ends)


def _take(obj: Character, request: Request, solution: Solution, *, whole: bool = False) -> Take:
    names = {layer.id: layer.name for layer in obj.lissom.layers}
    by_layer = [
        f"{names.get(key, 'Retarget')}: {text}"
        for key, texts in solution.layer_warnings.items()
        for text in texts
    ]
    if request.layers is None and solution.stack.stages and not obj.lissom.live:
        by_layer.append("Live is off, so this holds layers that the viewport does not show.")
    tracks = bake.tracks(obj, solution, sampler.reader_for(obj, request.action or request.clip))
    solved = solution.face.all_shapes(solution.block.face) if solution.face else {}
    shapes = clips.tracks(obj, solution.input.sample.frames, solved, request.clip)
    warnings = [*solution.warnings, *by_layer]
    kept = solution if whole else None
    return Take(request.first, request.last, tracks, shapes, warnings, kept, solution.block.events)


@contextmanager
def _repeating(obj: Character, action: Action, gap: int) -> Iterator[Action]:
    """A temporary copy of a cycle that goes on forever, adding up its travel."""
    slot = versions.slot_for(action, obj)
    copy = action.copy()
    try:
        for other in versions.slots(copy):
            if other and other.handle != slot.handle:
                copy.slots.remove(other)
        end = action.curve_frame_range[1]
        for curve in versions.fcurves(copy, versions.slots(copy)[0]):
            if (
                not curve.data_path.startswith(OWN_PREFIX)
                and not curve.modifiers
                and curve.keyframe_points
            ):
                _repeat(curve, end, gap)
        yield copy
    finally:
        bpy.data.actions.remove(copy)


def _repeat(curve: Any, end: float, gap: int) -> None:
    points = curve.keyframe_points
    is_location = curve.data_path.endswith("location")
    if gap:
        start, value = points[0].co
        onward = 2 * curve.evaluate(end) - curve.evaluate(end - 1)
        # A location that has drifted further than it moves in a few frames is travel.
        travels = (
            is_location
            and abs(onward - value) > 0.5 * (end - start) * abs(onward - curve.evaluate(end)) > 0
        )
        points.insert(end + gap, onward if travels else value).interpolation = "LINEAR"
    cycles = curve.modifiers.new("CYCLES")
    cycles.mode_before, cycles.mode_after = "NONE", "REPEAT_OFFSET" if is_location else "REPEAT"
