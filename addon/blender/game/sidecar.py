"""What an engine needs and the formats cannot hold. The format is in docs/export.md."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...formats import documents
from ...layers.blend_space import BlendSpace
from ...layers.delivery import ExportPlan
from ...layers.stack import audible
from ...layers.strafe import Strafe
from ...motion import matrices
from ...motion.arrays import runs
from ...motion.blending import plane
from ...motion.game_skeleton import GameSkeleton, Travel
from ...motion.skeleton import NONE
from ..characters import Character
from .reel import Shot

FORMAT, VERSION, SUFFIX = "lissom-export", 1, ".lissom.json"


def write(
    path: Path, obj: Character, plan: ExportPlan, game: GameSkeleton, files: Mapping[Shot, str]
) -> None:
    layers = audible([layer.read() for layer in obj.lissom.layers if layer.kind])
    named = {shot.entry.action: shot.name for shot in files if shot.entry.action}
    contents = {
        "character": obj.name,
        "engine": plan.engine.name.lower(),
        "frame_rate": round(next(iter(files)).fps, 4),
        "root": game.skeleton.names[0],
        "clips": [_clip(shot, game, file) for shot, file in files.items()],
        "blend_spaces": [
            _blend_space(own.name, own.settings, named)
            for own in layers
            if isinstance(own.settings, BlendSpace)
        ],
        "strafes": [
            _strafe(own.name, own.settings, named)
            for own in layers
            if isinstance(own.settings, Strafe)
        ],
    }
    documents.write(path, FORMAT, VERSION, contents)


def _clip(shot: Shot, game: GameSkeleton, file: str) -> dict[str, Any]:
    motion, body = shot.motion, shot.body
    start, end = motion.times[[0, -1]]
    left, back, up = matrices.apply_to_vectors(game.space, motion.velocity)
    travels = not np.allclose(motion.path, motion.path[0], atol=1e-3 * body.size)
    has_root = not game.sources[0] or (
        body.root != NONE and shot.entry.travel is Travel.ROOT_MOTION
    )
    has_root |= np.allclose(body.root_motion(motion.pose), motion.path)
    contacts = {
        body.skeleton.names[leg.tip]: [
            _rounded(motion.footwork.times[list(run)] - start)
            for run in runs(motion.footwork.planted[:, number])
        ]
        for number, leg in enumerate(body.legs)
    }
    return {
        "name": shot.name,
        "file": file,
        "duration": round(float(end - start), 5),
        "loop": shot.loops,
        "root_motion": bool(travels and has_root and shot.entry.travel is not Travel.IN_PLACE),
        "speed": round(math.hypot(left, back), 4),
        "velocity": dict(
            zip(("right", "forward", "up"), _rounded([-left, -back, up]), strict=True)
        ),
        "parameters": {
            own.parameter: round(own.value, 5) for own in shot.entry.held if own.parameter
        },
        "triggers": [
            {
                "name": event.name,
                "time": round(float(event.time - start), 5),
                "strength": round(float(event.strength), 5),
            }
            for event in shot.events
            if start - 1e-6 <= event.time <= end + 1e-6
        ],
        "contacts": contacts,
    }


def _blend_space(name: str, settings: BlendSpace, named: Mapping[str, str]) -> dict[str, Any]:
    axes = [
        own.parameter if own.source.name == "PARAMETER" else own.source.name.lower()
        for own in settings.axes
    ]
    return {
        "name": name,
        "layout": settings.layout.name.lower(),
        "additive": settings.blend.name == "ADDITIVE",
        "axes": axes,
        "samples": [
            {"name": own.name, "clip": named.get(own.action), "at": _rounded(own.at[: len(axes)])}
            for own in settings.samples
        ],
    }


def _strafe(name: str, settings: Strafe, named: Mapping[str, str]) -> dict[str, Any]:
    stance = settings.stance.angle
    return {
        "name": name,
        "seams": sorted(
            round(math.degrees(plane.wrapped(stance + side)))
            for side in (-math.pi / 2, math.pi / 2)
        ),
        "overlap": round(math.degrees(settings.overlap), 3),
        "fade": round(settings.fade, 5),
        "idle": named.get(settings.idle),
        "sets": [
            {
                "name": own.name,
                **{
                    tree: [
                        {
                            "role": slot.role.name.lower(),
                            "clip": named.get(slot.action),
                            "direction": round(math.degrees(slot.role.direction(stance))),
                        }
                        for slot in own.slots
                        if slot.role.is_back == (tree == "back")
                    ]
                    for tree in ("front", "back")
                },
            }
            for own in settings.sets
        ],
    }


def _rounded(values: Sequence[float] | Any) -> list[float]:
    return [round(float(value), 5) + 0.0 for value in values]
