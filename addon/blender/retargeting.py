"""Retargets many clips at once, through the character's stack."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import LissomError
from ..formats import files
from ..layers.layer import Layer
from ..layers.retarget import Retarget
from ..work import Work, finish, portion
from . import bake, characters, takes
from .characters import Character
from .files import guests, opening
from .files.guests import Guest
from .solve import Solver
from .takes import Take

_MOST_FILES = 10_000


def bake_all(obj: Character, layer: Any, folder: Path | None) -> Work[tuple[list[Any], list[str]]]:
    """The new actions, and any warnings. Nothing is written before the last step."""
    if bake.shows_bake(obj):
        raise LissomError("A bake is playing; use Return to Source first.")
    if folder:
        made, failures = yield from _of_folder(obj, layer, folder)
    else:
        made, failures = (yield from _of_source(obj, layer)), []
    if not made:
        raise LissomError(failures[0])
    warnings = dict.fromkeys(text for take in made.values() for text in take.warnings)
    actions = [takes.write(obj, take, f"{name} ({obj.name})") for name, take in made.items()]
    return actions, [*failures, *warnings]


def _of_source(obj: Character, layer: Any) -> Work[dict[str, Take]]:
    """Every action that moves the layer's source."""
    source = layer.retarget.source
    if source is None:
        raise LissomError("Choose a source.")
    clips = {
        name: action
        for name, action in opening.clips_of(source).items()
        if not (characters.is_baked(action) and action.lissom.owner == obj.lissom.id)
    }
    if not clips:
        raise LissomError(f"No action moves '{source.name}'.")
    return (yield from _each(obj, layer, source, clips, layer.retarget.rate))


def of_guest(
    obj: Character, layer: Any, guest: Guest, path: Path, clip: str | None
) -> Work[dict[str, Take]]:
    """The chosen clip, or all. With none, a character's layers or constraints may move it."""
    clips: dict[str, Any] = guest.clips
    if clip is not None:
        clips = {name: clips[name] for name in [opening.clip_called(clip, clips)]}
    elif characters.shows_layers(guest.armature):
        clips = {path.stem: None}
    if not clips:
        raise LissomError(f"'{path}' has no animation.")
    return (yield from _each(obj, layer, guest.armature, clips, guest.rate))


def _of_folder(obj: Character, layer: Any, folder: Path) -> Work[tuple[dict[str, Take], list[str]]]:
    """A file's only clip takes the file's name. Also says why any file was passed over."""
    if not folder.is_dir():
        raise LissomError(f"'{folder}' is not a folder.")
    paths = sorted(p for p in folder.iterdir() if p.suffix.lower() in files.READABLE)
    if not 0 < len(paths) <= _MOST_FILES:
        raise LissomError(f"'{folder}' must hold from 1 to {_MOST_FILES:,} files with motion.")
    made, failures = dict[str, Take](), list[str]()
    for number, path in enumerate(paths):
        try:
            with guests.borrowed(path) as guest:  # in one step, so that no save can catch it
                own = finish(of_guest(obj, layer, guest, path, None))
        except LissomError as error:
            failures.append(str(error) if path.name in str(error) else f"{path.name}: {error}")
        else:
            for name, take in own.items():
                made[_unique(f"{path.stem} {name}" if len(own) > 1 else path.stem, made)] = take
        yield (number + 1) / len(paths)
    return made, failures


def _each(
    obj: Character, layer: Any, source: Character, clips: Mapping[str, Any], rate: float
) -> Work[dict[str, Take]]:
    stack = [own.read() for own in obj.lissom.layers if own.kind]
    others = [own for own in stack if own.id == layer.id or not isinstance(own.settings, Retarget)]
    made, solver = dict[str, Take](), Solver()

    def cast(own: Layer, action: Any) -> Layer:
        if not isinstance(own.settings, Retarget):
            return own
        name = action.name_full if action else ""
        settings = replace(own.settings, source=source.name_full, action=name, rate=rate)
        return replace(own, settings=settings, mute=False)

    for number, (name, action) in enumerate(clips.items()):
        work = takes.of_layers(obj, [cast(own, action) for own in others], solver)
        take = yield from portion(work, number / len(clips), (number + 1) / len(clips))
        made[_unique(opening.bare_name(name, source), made)] = take
    return made


def _unique(name: str, taken: Mapping[str, Any]) -> str:
    options = (name if not number else f"{name}.{number:03}" for number in range(len(taken) + 1))
    return next(option for option in options if option not in taken)
