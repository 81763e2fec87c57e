"""Baking, exporting and checking."""

from collections.abc import Callable, Iterable
from pathlib import Path

from bpy.types import Action, Object

from ..blender import bake as baking
from ..blender import (
    characters,
    checks,
    live,
    spotter,
    takes,
    touching,
)
from ..blender.checks import Finding
from ..blender.files import export
from ..blender.game import shipping
from ..blender.game.verifying import Verdict
from ..work import finish
from .guards import PathLike, ready, usable


def bake_action(character: Object) -> Action:
    """Bake the scene's range to a new action, play that with Live off, and return it.

    Two that hold each other are baked together; for the second, this returns that bake.
    """
    ready(character)
    if not (baking.shows_bake(character) and len(touching.holding(character)) > 1):
        with live.quietly(character):
            finish(takes.bake_scene(character, characters.scene_of(character)))
    return characters.active_action(character)


def export_character(character: Object, out: PathLike) -> list[str]:
    """Export the character with its action baked through the layers, and return any warnings."""
    ready(character)
    export.require_format(Path(out))
    take = finish(takes.over_clip(character, characters.scene_of(character)))
    return take.warnings + export.export({character: take}, Path(out), export.clip_name(character))


def export_clips(character: Object, folder: PathLike) -> list[Path]:
    """Export the character's list of clips for its engine, and return the files written."""
    ready(character)
    shipment = finish(shipping.ship_as_planned(character, Path(folder)))
    return [Path(folder) / name for name in shipment.written]


def verify_export(character: Object, folder: PathLike) -> list[Verdict]:
    """Import what `export_clips` wrote, and return for each clip how it compares."""
    ready(character)
    return finish(shipping.verify_as_planned(character, Path(folder)))


def check(character: Object) -> list[Finding]:
    """Look for known problems in the character and in the clips that it exports."""
    usable(character)
    return finish(spotter.check(character))


def add_check(name: str, function: Callable[[Object], Iterable[Finding | str] | None]) -> None:
    """Add a check of your own, which is given a character and gives a sentence for each problem."""
    checks.add(name, function)
