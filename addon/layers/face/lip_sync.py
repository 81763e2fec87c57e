"""Lip Sync: speaks one line at each of its triggers, from cues or from a captured take."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...errors import LissomError
from ...motion.arrays import Floats, resample, smoothstep
from ...motion.face.face import BLOCK_SIZE, Recording, added
from ...motion.face.parts import FaceRegion
from ...motion.face.roles import Viseme
from ...motion.face.speech import COLUMNS, MOST_SOUNDS, Sound, Speech
from ...motion.signal import Event
from ..block import Block
from ..kind import Context, Need, Settings, Solver, Tier
from ..schema import Refers, Unit, setting

NO_VISEMES = "The face has no visemes; capture at least Ah in Blender, under Face."
_LONGEST_BLEND = 0.5
_TAKE_FADE = 0.15  # seconds, outside the take
_CLOSURES = [COLUMNS[Viseme.PP], COLUMNS[Viseme.FF]]


@dataclass(frozen=True)
class Cue:
    time: float = setting(
        0.0, "Begin this long after the line's trigger", unit=Unit.SECONDS, limits=(-60, 100_000)
    )
    viseme: Viseme = setting(Viseme.AA, "Hold this mouth shape until the next cue")
    strength: float = setting(1.0, "Show this much of the shape", unit=Unit.FACTOR, limits=(0, 1))
    label: str = setting("", "Note what is said here")


@dataclass(frozen=True)
class LipSync(Settings):
    kind = "lip_sync"
    label = "Lip Sync"
    description = "Speak a line at a trigger, over any expression"
    tier = Tier.SPEECH

    trigger: str = setting(
        "speak", "Start the line at each trigger of this name", refers=Refers.TRIGGER
    )
    cues: tuple[Cue, ...] = setting((), "List the line's mouth shapes", most=MOST_SOUNDS)
    take: str = setting("", "Play this captured take in place of cues", refers=Refers.ACTION)
    take_eyes: bool = setting(True, "Play the take's eyes and brows too", label="Eyes and Brows")
    strength: float = setting(
        1.0, "Speak with a smaller or a wider mouth", unit=Unit.FACTOR, limits=(0, 2)
    )
    stepped: bool = setting(False, "Switch from shape to shape with no blending, as in 2D")
    blend: float = setting(
        0.11,
        "Take this long from one shape to the next; lips close on p, b and m regardless",
        unit=Unit.SECONDS,
        limits=(0, _LONGEST_BLEND),
        slider=(0, 0.25),
    )
    coarticulation: float = setting(
        0.7, "Let the vowels shape the consonants beside them", unit=Unit.FACTOR, limits=(0, 1)
    )
    takes_over: float = setting(
        0.7,
        "While speaking, fade out this much of what the expression does to open the mouth",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )
    sound: str = setting("", "Keep the sound strip of this name at the line's first trigger")

    def needs(self) -> set[Need]:
        return {Need.FACE}

    def actions(self) -> list[str]:
        return []

    def recordings(self) -> list[str]:
        return [self.take] if self.take else []

    def prepare(self, context: Context) -> Solver:
        if self.take:
            return _TakeSolver(self, context, context.recording(self.take))
        return _CueSolver(self, context)


class _LineSolver(Solver):
    block_size = BLOCK_SIZE

    def __init__(self, settings: LipSync, context: Context, start: float, end: float) -> None:
        self._settings, self._face = settings, context.acting.face
        self._start, self._end = start, end  # seconds from the trigger, with any fades

    def settles_at(self, events: Sequence[Event]) -> float:
        fired = [event.time for event in events if event.name == self._settings.trigger]
        return max(fired, default=-np.inf) + self._end

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        firings, strengths = block.firings(self._settings.trigger)
        if not len(firings):
            return block, state
        latest = np.searchsorted(firings, block.times - self._start, side="right") - 1
        latest = np.maximum(latest, 0)
        strength = self._settings.strength * np.maximum(strengths[latest], 0.0)
        rows = self._spoken(block.face, block.times - firings[latest], strength)
        return replace(block, face=rows), state

    @abstractmethod
    def _spoken(self, rows: Floats, times: Floats, strength: Floats) -> Floats:
        """The face's rows with the line on them. `times` are seconds from its trigger."""


class _CueSolver(_LineSolver):
    def __init__(self, settings: LipSync, context: Context) -> None:
        self._offsets = context.acting.face.viseme_offsets(stepped=settings.stepped)
        if not settings.cues:
            raise LissomError("The line has no cues; import a file, or add some.")
        if not self._offsets.any():
            raise LissomError(NO_VISEMES)
        self._speech = Speech([Sound(cue.time, cue.viseme, cue.strength) for cue in settings.cues])
        self._fps, margin = context.surroundings.fps, 0.5 * settings.blend
        start = min(cue.time for cue in settings.cues) - max(margin, 0.07)
        super().__init__(
            settings, context, start, self._speech.end + margin * (not settings.stepped)
        )

    def _spoken(self, rows: Floats, times: Floats, strength: Floats) -> Floats:
        settings = self._settings
        if settings.stepped:
            weights = self._speech.stepped(times, self._fps)
        else:
            weights = self._speech.blended(
                times, self._fps, settings.blend, settings.coarticulation
            )
        speaking = 1.0 - weights[:, COLUMNS[Viseme.REST]]
        closing = weights[:, _CLOSURES].sum(axis=1)
        faded = closing + (speaking - closing) * (1.0 if settings.stepped else settings.takes_over)
        if not settings.stepped:
            opening = ~np.isin(np.arange(len(COLUMNS)), _CLOSURES)
            weights[:, opening] *= strength[:, None]
        return added(self._face.cleared(rows, FaceRegion.MOUTH, faded), weights, self._offsets)


class _TakeSolver(_LineSolver):
    def __init__(self, settings: LipSync, context: Context, take: Recording) -> None:
        super().__init__(settings, context, -_TAKE_FADE, take.times[-1] + _TAKE_FADE)
        self._take = take
        is_played = self._face.layout.within[FaceRegion.MOUTH] | settings.take_eyes
        self._columns = is_played & take.rows.any(axis=0)

    def _spoken(self, rows: Floats, times: Floats, strength: Floats) -> Floats:
        take = self._take
        playing = smoothstep(times, self._start, 0.0) - smoothstep(times, take.times[-1], self._end)
        rows = self._face.cleared(rows, FaceRegion.MOUTH, playing * self._settings.takes_over)
        played = resample(take.rows[:, self._columns], take.times, times)
        rows[:, self._columns] += played * (playing * strength)[:, None]
        return rows
