"""Runs Walk All Transitions on a States layer, and keeps its report for the panel."""

from dataclasses import replace
from typing import Any

from ..errors import LissomError
from ..layers.states import tour
from ..layers.states.solver import StatesSolver
from ..layers.states.tour import Tour
from ..work import Work, portion
from . import characters, stack
from .characters import Character
from .solve import Request, Solver

_last: dict[tuple[int, str], Tour] = {}


def last(obj: Character) -> Tour | None:
    """Of the active layer."""
    layer = stack.active(obj)
    return _last.get((obj.session_uid, layer.id)) if layer else None


def walk(obj: Character, layer: Any) -> Work[Tour]:
    """From the current frame, with the parameters as they stand there."""
    scene, key = characters.scene_of(obj), (obj.session_uid, layer.id)
    layers = [replace(own.read(), solo=False) for own in obj.lissom.layers if own.kind]
    layers = [replace(own, mute=own.mute and own.id != layer.id) for own in layers]
    request = Request(scene.frame_current, scene.frame_current, layers=layers)
    problem = yield from portion(Solver().pose(obj, scene, request), 0.0, 0.1)
    stages, warnings = problem.stack.stages, problem.stack.warnings
    solver = next((stage.solver for stage in stages if stage.layer.id == key[1]), None)
    if not isinstance(solver, StatesSolver):
        raise LissomError(next(iter(warnings[key[1]]), "Another layer plays this one."))
    _last[key] = yield from portion(tour.walk(solver, problem.block, problem.input.fps), 0.1, 1.0)
    return _last[key]
