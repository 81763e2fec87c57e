"""Gives a character a line to speak, from a lip-sync file or from a sound alone."""

import itertools
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import LissomError, listed
from ...formats import lipsync
from ...formats.lipsync import Script, Voice
from ...layers.face.lip_sync import NO_VISEMES, Cue, LipSync
from ...layers.layer import Layer
from ...motion.face import speech
from ...motion.face.roles import Viseme
from .. import characters, stack, triggers
from ..characters import Character
from ..properties import naming
from . import recordings, setting_up, sounds, stored


@dataclass(frozen=True, eq=False)
class Line:
    """A file that has been read, and has changed nothing yet."""

    path: Path
    script: Script
    voice: Voice | None
    sound: Path | None
    notes: list[str]

    @property
    def seconds(self) -> float:
        capture = self.script.capture
        return self.voice.sounds[-1].time if self.voice else capture.times[-1] if capture else 0.0


def read(path: Path, speaker: str = "", switch_rate: float = lipsync.SWITCH_RATE) -> Line:
    is_sound = path.suffix.lower() in sounds.SUFFIXES
    script = _by_loudness(path) if is_sound else lipsync.read(path, switch_rate)
    voice = None if script.capture and not speaker else script.voice(speaker)
    notes: list[str] = []
    if voice and voice.unknown:
        notes.append(f"These sounds are unknown, and play as T D: {listed(voice.unknown)}.")
    if script.capture and script.capture.unknown:
        notes.append(f"These columns are no ARKit shapes: {listed(script.capture.unknown)}.")
    if voice and len(script.voices) > 1 and not speaker:
        speakers = listed(own.name for own in script.voices)
        notes.append(f"'{path.name}' has the speakers {speakers}; the first is used.")
    return Line(path, script, voice, path if is_sound else sounds.beside(path, script.sound), notes)


def add(obj: Character, line: Line, frame: float, *, stepped: bool = False) -> Any:
    """A Lip Sync layer with a trigger of its own at the frame."""
    if not math.isfinite(frame):
        raise LissomError("A line's frame must be an ordinary number.")
    setting_up.ensure(obj)
    name = " ".join(line.path.stem.split())[:40]
    cues = tuple(Cue(*sound) for sound in line.voice.sounds) if line.voice else ()
    (layer,) = stack.add(obj, [Layer(LipSync(cues=cues, stepped=stepped), name=name)])
    taken = {trigger.event for trigger in triggers.stored(obj)}
    taken |= {own.lip_sync.trigger for own in obj.lissom.layers if own.kind == LipSync.kind}
    options = (f"say {layer.name} {number}" for number in itertools.count(2))
    options = itertools.chain([f"say {layer.name}"], options)
    layer.lip_sync.trigger = next(option for option in options if option not in taken)
    if line.script.capture:
        fps = characters.fps_of(characters.scene_of(obj))
        layer.lip_sync.take = recordings.write_take(obj, line.script.capture, name, frame, fps)
    triggers.add(obj, layer.lip_sync.trigger, frame)
    return layer


def warnings(obj: Character, line: Line) -> list[str]:
    """For a line that has been added."""
    can_speak = any(pose for role, pose in stored.role_poses(obj).items() if role in set(Viseme))
    return line.notes + [NO_VISEMES] * (not can_speak and line.voice is not None)


def add_sound(obj: Character, layer: Any, path: Path | None) -> list[str]:
    """Returns a warning if it cannot be added, since the line is of use without it."""
    settings = layer.lip_sync
    try:
        if path:
            settings.sound = sounds.add_strip(
                characters.scene_of(obj), path, start_of(obj, settings)
            )
    except LissomError as error:
        return [str(error)]
    return []


def start_of(obj: Character, settings: Any) -> float:
    """The frame of the line's first trigger, or else the scene's first."""
    found = triggers.first_frame(obj, settings.trigger)
    return characters.scene_of(obj).frame_start if found is None else found


def frame_of(obj: Character, settings: Any, cue: Any) -> float:
    return start_of(obj, settings) + cue.time * characters.fps_of(characters.scene_of(obj))


def cue_at(obj: Character, settings: Any, frame: float) -> int:
    """The index of the cue that is heard at a frame, or else of the first."""
    time = _time_at(obj, settings, frame + 0.5)
    heard = [(cue.time, index) for index, cue in enumerate(settings.cues) if cue.time < time]
    return max(heard, default=(0.0, 0))[1]


def add_cue(obj: Character, settings: Any, frame: float) -> None:
    if len(settings.cues) >= lipsync.MOST_CUES:
        raise LissomError(f"A line holds at most {lipsync.MOST_CUES:,} cues.")
    naming.append(settings.cues).viseme = Viseme.AA.name
    settings.cues_index = len(settings.cues) - 1
    move_cue(obj, settings, frame)


def move_cue(obj: Character, settings: Any, frame: float) -> None:
    """The active one, which keeps its place in the list by time."""
    cues, old = settings.cues, settings.cues_index
    cues[old].time = _time_at(obj, settings, frame)
    new = sum(cue.time <= cues[old].time for cue in cues) - 1
    if not obj.override_library:  # which cannot reorder what comes from the linked file
        cues.move(old, new)
        settings.cues_index = new


def _time_at(obj: Character, settings: Any, frame: float) -> float:
    return (frame - start_of(obj, settings)) / characters.fps_of(characters.scene_of(obj))


def _by_loudness(path: Path) -> Script:
    found = speech.by_loudness(*sounds.read(path))
    if not found:
        raise LissomError(f"'{path}' is silent.")
    return Script((Voice("", tuple(found), ()),))
