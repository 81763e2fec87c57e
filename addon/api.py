"""The public Python functions. Each raises `LissomError`, with one sentence, for unusable input."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import bpy
from bpy.types import Action, Object

from .blender import bake as baking
from .blender import (
    characters,
    checks,
    directions,
    engine,
    handlers,
    jobs,
    live,
    markers,
    markup,
    pose_sets,
    presets,
    removal,
    retargeting,
    spotter,
    stack,
    strafe_sets,
    takes,
    tours,
    triggers,
    versions,
    vrm_springs,
)
from .blender.checks import Finding
from .blender.demo import mannequin
from .blender.face import lines, loops, posing, setting_up, sharing, vrm
from .blender.face import stored as stored_face
from .blender.files import export
from .blender.game import shipping
from .blender.game.verifying import Verdict
from .blender.playing import filming, playable, running
from .errors import LissomError, listed
from .formats import expression_sets
from .formats.lipsync import SWITCH_RATE
from .layers import KINDS
from .layers.layer import Layer
from .work import finish

PathLike: TypeAlias = str | os.PathLike[str]


def demo(out: PathLike) -> list[Path]:
    """Write a baked .blend, a .glb and a picture of the motion into a folder, and return them."""
    engine.start()
    return jobs.demo(Path(out))


def apply(
    file: PathLike,
    preset: PathLike,
    out: PathLike,
    *,
    clip: str | None = None,
    at: Sequence[float] = (),
) -> list[str]:
    """Put a preset on a file's character, write the result, and return any warnings.

    `at` is seconds from the clip's start. This replaces the file that Blender has open.
    """
    engine.start()
    return jobs.apply(Path(file), os.fspath(preset), Path(out), clip, at)


def bake(
    file: PathLike, out: PathLike, *, parameters: Mapping[str, float] | None = None
) -> list[str]:
    """Bake every character of a .blend, write the result, and return any warnings.

    `parameters` are held at one value. This replaces the file that Blender has open.
    """
    engine.start()
    return jobs.bake_file(Path(file), Path(out), parameters or {})


def lipsync(
    cues: PathLike,
    file: PathLike,
    out: PathLike,
    *,
    speaker: str = "",
    stepped: bool = False,
    expression: str = "",
    clip: str | None = None,
    switch_rate: float = SWITCH_RATE,
) -> list[str]:
    """Have a file's character speak a line, write the result, and return any warnings.

    `switch_rate` is the frame rate of a Moho file. This replaces the file that Blender has open.
    """
    engine.start()
    line = lines.read(Path(cues), speaker, switch_rate)
    return jobs.lipsync(
        line, Path(file), Path(out), clip=clip, expression=expression, stepped=stepped
    )


def retarget(
    source: PathLike,
    target: PathLike,
    out: PathLike,
    *,
    clip: str | None = None,
    mapping: PathLike = "",
    fps: float | None = None,
    ik: bool = False,
    planting: bool = True,
) -> list[str]:
    """Write a file's character with another file's clips, and return any warnings.

    `mapping` is a preset with a Retarget layer. This replaces the file that Blender has open.
    """
    engine.start()
    paths = Path(source), Path(target), Path(out)
    return jobs.retarget(
        *paths, clip=clip, mapping=os.fspath(mapping), fps=fps, ik=ik, planting=planting
    )


def add_demo_character() -> Object:
    """Add the mannequin to the current scene, running in place."""
    engine.start()
    scene: Any = bpy.context.scene
    character = mannequin.add(scene)
    versions.assign(character, mannequin.run_cycle(character, scene, travels=False))
    return character


def set_up_character(character: Object) -> None:
    """Find the armature's markup, replacing any that it has."""
    engine.start()
    markup.set_up(character)


def add_layer(character: Object, kind: str) -> Any:
    """Add a layer with its default settings, and return it."""
    engine.start()
    if kind not in KINDS:
        raise LissomError(f"There is no kind of layer '{kind}'; the kinds are {listed(KINDS)}.")
    return stack.add(character, [Layer(KINDS[kind]())])[0]


def add_preset(character: Object, preset: PathLike) -> list[Any]:
    """Add the layers of a preset, given by name or as a .json file, and return them."""
    engine.start()
    return presets.add(character, presets.load(os.fspath(preset)))


def adopt_vrm_springs(character: Object, file: PathLike) -> list[Any]:
    """Add the spring bones of the .vrm that the character came from as layers, and return them."""
    engine.start()
    return vrm_springs.adopt(character, Path(file))


def create_poses(character: Object) -> list[Action]:
    """Write the starting poses that the character's selected set lacks, and return the actions."""
    _ready(character)
    return pose_sets.create(character)


def generate_six(character: Object, layer: Any, sources: Sequence[Action] = ()) -> list[Action]:
    """Write the six clips of a Strafe layer's selected set and of any empty one, and return them.

    `sources` are cycles for the selected set, the forward one first. With none, they are found.
    """
    _ready(character)
    work = strafe_sets.generate(
        character, _settings(layer, "strafe"), sources, fills_empty_sets=True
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
    _ready(character)
    _settings(layer, "strafe")
    with live.quietly(character):
        return finish(directions.bake(character, layer.id, angles, speed, root_motion=root_motion))


def retarget_all(
    character: Object, layer: Any, folder: PathLike | None = None
) -> tuple[list[Action], list[str]]:
    """Bake each action of a Retarget layer's source, or each clip in a folder.

    Returns the actions and any warnings, which name the files that were passed over.
    """
    _ready(character)
    _settings(layer, "retarget")
    with live.quietly(character):
        return finish(retargeting.bake_all(character, layer, Path(folder) if folder else None))


def set_up_face(character: Object) -> list[str]:
    """Find the face's parts, build the poses that it lacks where possible, and return warnings."""
    engine.start()
    return setting_up.set_up(character)


def adopt_vrm_expressions(character: Object, file: PathLike) -> int:
    """Take the presets of the .vrm that the character came from, and return how many."""
    engine.start()
    return vrm.adopt(character, Path(file))


def capture_expression(character: Object, name: str, *, keep_pose: bool = False) -> Any:
    """Store the face as the expression or pose of that name, or as a new one, and return it."""
    _ready(character)
    if not stored_face.is_set_up(character):
        setting_up.set_up(character, is_posed=True)
    return posing.capture(character, stored_face.find(character, name) or name, keep_pose=keep_pose)


def save_expressions(character: Object, out: PathLike) -> None:
    """Write the face's expressions and poses to a .json file."""
    _ready(character)
    expression_sets.write(Path(out), sharing.set_of(character))


def load_expressions(character: Object, file: PathLike) -> list[str]:
    """Take the expressions and poses of a .json file, and return any warnings."""
    engine.start()
    return sharing.adopt(character, expression_sets.read(Path(file)))


def add_lip_sync(
    character: Object,
    cues: PathLike,
    frame: float,
    *,
    speaker: str = "",
    stepped: bool = False,
    sound: PathLike | None = None,
    switch_rate: float = SWITCH_RATE,
) -> tuple[Any, list[str]]:
    """Add a line from a lip-sync file or a sound, and return its layer and any warnings.

    `sound` goes onto the timeline with it.
    """
    engine.start()
    line = lines.read(Path(cues), speaker, switch_rate)
    layer = lines.add(character, line, frame, stepped=stepped)
    markers.sync(characters.scene_of(character))
    notes = lines.warnings(character, line)
    return layer, notes + lines.add_sound(character, layer, Path(sound) if sound else None)


def bake_living_expressions(
    character: Object, seconds: float = loops.USUAL_SECONDS
) -> list[Action]:
    """Write a seamless loop of the living face for each expression, and return the actions."""
    _ready(character)
    with live.quietly(character):
        return finish(loops.bake_all(character, seconds))


def make_playable(character: Object) -> list[str]:
    """Give a biped the layers and parameters that Play drives, and return any warnings."""
    engine.start()
    return playable.make(character)


def walk_transitions(character: Object, layer: Any) -> list[str]:
    """Play each transition of a States layer, and return a sentence for each problem."""
    _ready(character)
    _settings(layer, "states")
    with live.quietly(character):
        return [remark.sentence for remark in finish(tours.walk(character, layer)).remarks]


def record_take(character: Object, inputs: Iterable[Sequence[Any]]) -> Action:
    """Play from scripted input, and return the take, which becomes the active action.

    Each entry is `(seconds, controls)`, such as `(1.5, "forward sprint")`. Two more numbers turn
    the view right and up, in degrees a second.
    """
    _ready(character)
    return running.record(character, inputs)


def bake_camera(character: Object) -> Object:
    """Key the follow camera over the scene's range, make it the scene's camera, and return it."""
    _ready(character)
    with live.quietly(character):
        return finish(filming.bake(character))


def add_trigger(character: Object, name: str, frame: float, strength: float = 1.0) -> Any:
    """Add a trigger to the character's action, and return it."""
    _ready(character)
    trigger = triggers.add(character, name, frame, strength)
    markers.sync(characters.scene_of(character))
    return trigger


def add_parameter(character: Object, name: str, value: float = 0.0) -> Any:
    """Add a keyable number for layers to read, and return it."""
    _ready(character)
    return stack.add_parameter(character, name, value)


def refresh() -> None:
    """Bring every preview up to date now. The interface does so by itself."""
    engine.start()
    handlers.sync_views()
    live.refresh()


def bake_action(character: Object) -> Action:
    """Bake the scene's range to a new action, play that with Live off, and return it."""
    _ready(character)
    baking.require_bakeable(character)
    with live.quietly(character):
        return takes.assign(
            character, finish(takes.over_scene(character, characters.scene_of(character)))
        )


def export_character(character: Object, out: PathLike) -> list[str]:
    """Export the character with its action baked through the layers, and return any warnings."""
    _ready(character)
    export.require_format(Path(out))
    take = finish(takes.over_clip(character, characters.scene_of(character)))
    return take.warnings + export.export({character: take}, Path(out), export.clip_name(character))


def export_clips(character: Object, folder: PathLike) -> list[Path]:
    """Export the character's list of clips for its engine, and return the files written."""
    _ready(character)
    shipment = finish(shipping.ship_as_planned(character, Path(folder)))
    return [Path(folder) / name for name in shipment.written]


def verify_export(character: Object, folder: PathLike) -> list[Verdict]:
    """Import what `export_clips` wrote, and return for each clip how it compares."""
    _ready(character)
    return finish(shipping.verify_as_planned(character, Path(folder)))


def check(character: Object) -> list[Finding]:
    """Look for known problems in the character and in the clips that it exports."""
    engine.start()
    return finish(spotter.check(character))


def add_check(name: str, function: Callable[[Object], Iterable[Finding | str] | None]) -> None:
    """Add a check of your own, which is given a character and gives a sentence for each problem."""
    checks.add(name, function)


def remove_all(character: Object) -> None:
    """Take everything of Lissom's off a character. Baked actions stay."""
    engine.start()
    removal.remove_all(character)


def _ready(character: Object) -> None:
    engine.start()
    markup.ensure(character)


def _settings(layer: Any, kind: str) -> Any:
    if layer.kind != kind:
        raise LissomError(f"'{layer.name}' is not a {KINDS[kind].label} layer.")
    return layer.settings
