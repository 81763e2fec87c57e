"""Poses, clips and takes that Lissom writes."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from bpy.types import Action, Object

from ..blender import (
    directions,
    live,
    pose_sets,
    retargeting,
    strafe_sets,
    tours,
)
from ..blender.playing import filming, playable, running
from ..work import finish
from .guards import PathLike, ready, require_actions, settings_of, usable


def create_poses(character: Object) -> list[Action]:
    """Write the starting poses that the character's selected set lacks, and return the actions."""
    ready(character)
    return pose_sets.create(character)


def generate_six(character: Object, layer: Any, sources: Sequence[Action] = ()) -> list[Action]:
    """Write the six clips of a Strafe layer's selected set and of any empty one, and return them.

    `sources` are cycles for the selected set, the forward one first. With none, they are found.
    """
    ready(character)
    require_actions(*sources)
    work = strafe_sets.generate(
        character, settings_of(character, layer, "strafe"), sources, fills_empty_sets=True
    )
    with live.quietly(character):
        actions = finish(work)[0]
    live.mark_edited(character)
    return actions


def bake_directions(
    character: Object,
    layer: Any,
    angles: Sequence[float],
    speed: float,
    *,
    root_motion: bool = False,
) -> list[Action]:
    """Write a Strafe layer's loop at each of some angles, in degrees, and return the actions."""
    ready(character)
    settings_of(character, layer, "strafe")
    with live.quietly(character):
        return finish(directions.bake(character, layer.id, angles, speed, root_motion=root_motion))


def retarget_all(
    character: Object, layer: Any, folder: PathLike | None = None
) -> tuple[list[Action], list[str]]:
    """Bake each action of a Retarget layer's source, or each clip in a folder.

    Returns the actions and any warnings, which name the files that were passed over.
    """
    ready(character)
    settings_of(character, layer, "retarget")
    with live.quietly(character):
        return finish(retargeting.bake_all(character, layer, Path(folder) if folder else None))


def make_playable(character: Object) -> list[str]:
    """Give a biped the layers and parameters that Play drives, and return any warnings."""
    usable(character)
    return playable.make(character)


def walk_transitions(character: Object, layer: Any) -> list[str]:
    """Play each transition of a States layer, and return a sentence for each problem."""
    ready(character)
    settings_of(character, layer, "states")
    with live.quietly(character):
        return [remark.sentence for remark in finish(tours.walk(character, layer)).remarks]


def record_take(character: Object, inputs: Iterable[Sequence[Any]]) -> Action:
    """Play from scripted input, and return the take, which becomes the active action.

    Each entry is `(seconds, controls)`, such as `(1.5, "forward sprint")`. Two more numbers turn
    the view right and up, in degrees a second. A control may also be the name of a key's trigger.
    """
    ready(character)
    return running.record(character, inputs)


def bake_camera(character: Object) -> Object:
    """Key the follow camera over the scene's range, make it the scene's camera, and return it."""
    ready(character)
    with live.quietly(character):
        return finish(filming.bake(character))
