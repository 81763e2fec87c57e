"""Writes a character's clips, and their sidecar, all at once or not at all."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import LissomError
from ...formats import files
from ...layers.delivery import ExportPlan
from ...motion import matrices
from ...motion.game_skeleton import GameSkeleton, Travel
from ...work import Work, portion
from .. import live, markup, poses, reduction
from ..characters import Character
from ..files import export
from ..properties import transfer
from ..sampling import describe
from ..takes import Take
from . import reel, sidecar, stand_in, verifying
from .engines import CONVENTIONS
from .reel import Shot
from .shipment import Shipment
from .verifying import Verdict

_SIMPLIFYING = (20.0, 5.0, 1.25)  # FBX factors to try, for each centimetre of tolerance


def prepare(obj: Character, plan: ExportPlan, stem: str) -> Work[Shipment]:
    markup.ensure(obj)
    entries = reel.entries(obj, plan)
    if not entries:
        raise LissomError("No clip of the list is ticked.")
    names = [plan.name_of(entry, obj.name) for entry in entries]
    if twice := [name for name in names if names.count(name) > 1]:
        raise LissomError(f"Two clips are named '{twice[0]}'; put {{clip}} into the names.")
    if long := [name for name in names if len(name.encode()) > 63]:
        raise LissomError(f"The name '{long[0]}' is longer than the 63 bytes that Blender keeps.")
    shots = yield from reel.shoot_all(obj, plan, entries)
    needs_root = any(entry.travel is Travel.ROOT_MOTION for entry in entries)
    game = stand_in.skeleton_for(
        obj, shots[0], needs_root=needs_root or CONVENTIONS[plan.engine].needs_root
    )
    warnings = [f"{shot.name}: {text}" for shot in shots for text in shot.warnings]
    warnings += stand_in.losses(obj)
    # A layer has no cause to fire in every clip of a list.
    warnings = [text for text in warnings if len(shots) == 1 or "There is no trigger" not in text]
    return Shipment(plan, stem, game, shots, warnings)


def as_planned(obj: Character) -> tuple[ExportPlan, str]:
    """The character's own plan, and the stem of its files."""
    return transfer.read(obj.lissom.export), files.file_stem(obj.name)


def ship_as_planned(obj: Character, folder: Path) -> Work[Shipment]:
    plan, stem = as_planned(obj)
    return ship(obj, plan, folder, stem)


def verify_as_planned(obj: Character, folder: Path) -> Work[list[Verdict]]:
    """Against the character as it is now."""
    shipment = yield from portion(prepare(obj, *as_planned(obj)), 0.0, 0.5)
    return (yield from portion(verifying.verify(obj, shipment, folder), 0.5, 1.0))


def ship(obj: Character, plan: ExportPlan, folder: Path, stem: str) -> Work[Shipment]:
    shipment = yield from portion(prepare(obj, plan, stem), 0.0, 0.9)
    conventions, suffix = CONVENTIONS[plan.engine], plan.suffix
    game = shipment.game.converted(conventions.change(suffix))
    unit = conventions.meters_per_unit if suffix == ".fbx" else 1.0
    is_reduced = plan.tolerance > 0 and suffix in (".glb", ".gltf")
    if plan.tolerance > 0 and suffix == ".bvh":
        shipment.warnings.append(
            f"Blender writes a key on every frame of a {suffix} file, so none is dropped."
        )
    with live.quietly(obj), files.replacing(folder / (stem + sidecar.SUFFIX)) as draft:
        sidecar.write(draft, obj, plan, shipment.game, shipment.files)
        name = conventions.armature or obj.name
        with stand_in.built(obj, shipment.shots[0], game, name, unit) as armature:
            for file in dict.fromkeys(shipment.files.values()):
                clips = {
                    shot.name: {
                        armature: _take(armature, shipment, game, shot, is_reduced=is_reduced)
                    }
                    for shot, own in shipment.files.items()
                    if own == file
                }
                notes = _write(shipment, clips, draft.with_name(file), keeps_keys=is_reduced)
                shipment.warnings.extend(note for note in notes if note not in shipment.warnings)
    return shipment


def _write(shipment: Shipment, clips: export.Reel, path: Path, *, keeps_keys: bool) -> list[str]:
    """FBX's exporter drops keys by its own measure, so each try is read back."""
    plan, options = shipment.plan, CONVENTIONS[shipment.plan.engine].options
    for factor in _SIMPLIFYING if plan.tolerance > 0 and plan.suffix == ".fbx" else ():
        simplified = {**options, "bake_anim_simplify_factor": min(factor * plan.tolerance, 100.0)}
        notes = export.export_clips(clips, path, simplified)
        if all(
            own.is_sound and own.error <= plan.tolerance
            for own in verifying.of_file(shipment, path)
        ):
            return notes
    return export.export_clips(clips, path, options, keeps_keys=keeps_keys)


def _take(
    armature: Any, shipment: Shipment, game: GameSkeleton, shot: Shot, *, is_reduced: bool
) -> Take:
    """From frame 0, which every exporter makes the start of time."""
    rig = describe.rig_of(armature)
    pose = game.pose(shipment.posed(shot, game))
    channels = rig.skeleton.channels(
        pose[:, [game.skeleton.index[name] for name in rig.skeleton.names]]
    )
    tracks = [
        own.shifted(-1) for own in poses.clip_tracks(armature, channels, range(len(rig.bones)))
    ]
    if is_reduced:
        size = shot.body.size * float(matrices.uniform_scale_of(game.space))
        tracks = reduction.reduced(armature, rig, tracks, shipment.plan.tolerance / 100, size)
        # The exporter samples any channel whose curves differ in their frames.
        tracks = [replace(track, is_whole=True) for track in tracks]
    shapes = {
        mesh: [track.shifted(-shot.frames[0]) for track in own] for mesh, own in shot.shapes.items()
    }
    return Take(0, len(shot.frames) - 1, tracks, shapes, [])
