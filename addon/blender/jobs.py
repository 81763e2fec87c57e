"""Whole jobs from file to file. Each replaces what this Blender process has open."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import bpy

from ..errors import LissomError, listed
from ..formats import vrm_presets
from ..layers.layer import Layer
from ..layers.retarget import Retarget
from ..layers.schema import Refers, references
from ..work import finish
from . import (
    bake,
    characters,
    inputs,
    landings,
    limb_switches,
    live,
    markers,
    markup,
    pose_editing,
    presets,
    retargeting,
    solve,
    stack,
    takes,
    triggers,
)
from .characters import Character
from .demo import landing, picture
from .face import lines, posing, setting_up, vrm
from .face.lines import Line
from .files import export, guests, opening
from .limb_switches import Limbs
from .properties import transfer
from .sampling import sampler
from .shape_keys import meshes

WRITABLE = (".blend", *export.EXPORTABLE)


def demo(folder: Path) -> list[Path]:
    if os.path.isfile(folder):
        raise LissomError(f"'{folder}' is a file, not a folder.")
    opening.start_empty()
    obj = landing.build()
    blend, glb, png = (folder / f"landing{suffix}" for suffix in (".blend", ".glb", ".png"))
    _write([obj], glb)
    _write([obj], blend)
    picture.strip(obj, [landing.TOUCHDOWN + step for step in (-9, -2, 2, 5, 9, 14, 20, 28)], png)
    return [blend, glb, png]


def apply(
    file: Path, preset_name: str, out: Path, clip: str | None, at: Sequence[float]
) -> list[str]:
    _require_output(file, out)
    if not all(math.isfinite(time) and time >= 0 for time in at):
        raise LissomError("A trigger's time must be zero or more seconds.")
    preset = presets.load(preset_name)
    obj, clip, notes = _open_clip(file, clip)
    scene: Any = characters.scene_of(obj)
    start = scene.frame_start
    presets.add(obj, preset)
    for name in stack.trigger_names(preset.layers):
        for time in at:
            triggers.add(obj, name, start + time * characters.fps_of(scene))
    if not at and "land" in stack.trigger_names(preset.layers):
        finish(landings.add_triggers(obj, scene, "land", landings.LEAST_AIR_TIME))
    stack.ensure_triggers(obj, preset.layers, start)
    return notes + _write([obj], out, name=clip or preset.name)


def lipsync(
    line: Line, file: Path, out: Path, *, clip: str | None, expression: str, stepped: bool
) -> list[str]:
    for given in (file, line.path):
        _require_output(given, out)
    obj, _, notes = _open_clip(file, clip)
    if file.suffix.lower() == ".vrm" and vrm_presets.read(file):
        vrm.adopt(obj, file)
    setting_up.ensure(obj)
    posing.finish_editing(obj)
    if expression:
        _show_expression(obj, expression)
    if said := [own.name for own in obj.lissom.layers if own.kind == "lip_sync" and not own.mute]:
        notes.append(f"The character also speaks {listed(said, most=3)}, which it had already.")
    layer = lines.add(obj, line, characters.scene_of(obj).frame_start, stepped=stepped)
    # A file without the speech would be no use, so what is a warning in the panel is an error here.
    layer.read().settings.prepare(finish(solve.study(obj, [layer.read()]))[1])
    if out.suffix.lower() == ".blend":
        notes += lines.add_sound(obj, layer, line.sound)
    return [*line.notes, *notes, *_write([obj], out, name=line.path.stem)]


def retarget(
    source: Path,
    target: Path,
    out: Path,
    *,
    clip: str | None,
    mapping: str,
    fps: float | None,
    ik: bool,
    planting: bool,
) -> list[str]:
    for given in (source, target):
        _require_output(given, out)
        opening.require_readable(given)
    if fps is not None and not 1 <= fps <= 1000:
        raise LissomError("The frame rate must be from 1 to 1,000.")
    layers = presets.load(mapping).layers if mapping else ()
    if mapping and not any(isinstance(layer.settings, Retarget) for layer in layers):
        raise LissomError(f"The preset '{mapping}' has no Retarget layer.")
    opening.open_file(target)
    obj = opening.main_armature(target)
    markup.ensure(obj)
    _strip_animation(obj)
    limb_switches.switch(obj, Limbs.IK_POLES if ik else Limbs.FK)
    if ik and limb_switches.of(obj):
        limb_switches.set_stretch(obj, is_on=False)
    has_own = stack.nearest_of_kind(obj, "retarget") is not None
    added = stack.add(obj, layers or [Layer(Retarget())] * (not has_own))
    layer = next(one for one in (*added, *obj.lissom.layers) if one.kind == "retarget")
    layer.retarget.planting *= planting
    with live.quietly(obj), guests.borrowed(source) as guest:
        opening.set_rate(fps or guest.rate)
        made = finish(retargeting.of_guest(obj, layer, guest, source, clip))
    warnings = list(dict.fromkeys(text for take in made.values() for text in take.warnings))
    if ik and not limb_switches.of(obj):
        warnings.append(
            f"'{target.name}' has no IK switches like Rigify's, so it is keyed as it is."
        )
    if out.suffix.lower() != ".blend":
        return warnings + export.export_clips({name: {obj: t} for name, t in made.items()}, out)
    scene: Any = characters.scene_of(obj)
    first, *_ = [takes.write(obj, take, name) for name, take in made.items()]
    bake.play(obj, first)
    if not has_own:
        stack.remove(obj, "layers", obj.lissom.layers.find(layer.name))  # it has no source
    scene.frame_start, scene.frame_end = inputs.frame_range(first)
    export.save_blend(out)
    return warnings


def bake_file(file: Path, out: Path, parameters: Mapping[str, float]) -> list[str]:
    _require_output(file, out)
    if not all(map(math.isfinite, parameters.values())):
        raise LissomError("A parameter's value must be an ordinary number.")
    opening.open_file(file)
    opening.main_armature(file)
    scene: Any = bpy.context.scene
    cast = [obj for obj in characters.among(scene.objects) if not obj.library]
    if not cast:
        raise LissomError(f"'{file}' has no character that is set up for Lissom.")
    known = sorted({name for obj in cast for name in obj.lissom.parameters.keys()})  # noqa: SIM118
    if unknown := sorted(parameters.keys() - set(known)):
        raise LissomError(
            f"There is no parameter '{unknown[0]}'; the file has {listed(known) or 'none'}."
        )
    for obj in cast:
        pose_editing.finish(obj)
        posing.finish_editing(obj)
        if bake.shows_bake(obj) and parameters.keys() & set(obj.lissom.parameters.keys()):
            bake.return_to_source(obj)
    return _write(cast, out, held=parameters)


def _open_clip(file: Path, clip: str | None) -> tuple[Character, str | None, list[str]]:
    """The character, playing the clip over the scene's range; the clip's name; and any notes."""
    opening.open_file(file)
    obj = opening.main_armature(file)
    scene: Any = characters.scene_of(obj)
    if characters.is_character(obj) and bake.shows_bake(obj):
        bake.return_to_source(obj)
    notes: list[str] = []
    known = opening.clips_of(obj)
    if clip is None:
        clip = next(
            (name for name, action in known.items() if action == characters.active_action(obj)),
            None,
        )
        if clip and len(known) > 1:
            notes.append(
                f"'{file.name}' has {len(known)} clips and none was chosen, so '{clip}' is used."
            )
    if clip is not None:
        clip = opening.choose_clip(obj, clip)
    if sampler.reader_for(obj, None).keys:
        start, scene.frame_end = inputs.frame_range(characters.active_action(obj))
        scene.frame_start = start
    elif file.suffix.lower() != ".blend":
        scene.frame_end = scene.frame_start
    return obj, clip, notes


def _show_expression(obj: Character, name: str) -> None:
    posed = {own.name.casefold(): own for own in obj.lissom.expressions if own.numbers}
    if name.casefold() not in posed:
        known = listed(own.name for own in posed.values()) or "none"
        raise LissomError(f"There is no expression '{name}'; the face has {known}.")
    posed[name.casefold()].full = 1.0


def _require_output(file: Path, out: Path) -> None:
    opening.require_background()
    export.require_format(out, WRITABLE)
    if os.path.exists(out) and os.path.exists(file) and out.samefile(file):
        raise LissomError(f"'{out}' is the input, which is never overwritten.")


def _write(
    cast: list[Character], out: Path, *, name: str = "", held: Mapping[str, float] | None = None
) -> list[str]:
    scene: Any = characters.scene_of(cast[0])
    made = {obj: finish(takes.over_clip(obj, scene, held)) for obj in cast}
    warnings = [warning for take in made.values() for warning in take.warnings]
    if out.suffix.lower() != ".blend":
        warnings += export.export(made, out, name or export.clip_name(cast[0]))
    else:
        for obj, take in made.items():
            bake.require_assignable(obj)
            if not bake.shows_bake(obj):
                takes.assign(obj, take)
        scene.frame_end = max(take.last for take in made.values())
        scene.frame_start = min(take.first for take in made.values())
        markers.sync(scene)
        live.refresh()
        export.save_blend(out)
    return warnings


def _strip_animation(obj: Character) -> None:
    """Leaves the character and what hangs from it at rest. Its layers keep their clips."""
    if bake.shows_bake(obj):
        bake.return_to_source(obj)
    used = {
        name
        for layer in obj.lissom.layers
        if layer.kind
        for name in references(layer.read().settings, Refers.ACTION)
    }
    used |= set(references(transfer.read(obj.lissom.poses), Refers.ACTION))
    dropped = set(opening.clips_of(obj).values())
    keys = [mesh.data.shape_keys for mesh in meshes.shaped(obj).values()]
    owner: Any
    for owner in (own for own in (*export.belongings(obj), *keys) if own.animation_data):
        dropped |= characters.actions_in_use(owner)
        owner.animation_data.use_tweak_mode, owner.animation_data.action = False, None
        for track in list(owner.animation_data.nla_tracks):
            owner.animation_data.nla_tracks.remove(track)
    bpy.data.batch_remove([a for a in dropped if a.name_full not in used and not a.library])
    for bone in obj.pose.bones:
        bone.matrix_basis.identity()
