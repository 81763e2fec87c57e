"""Living Face: a looping clip, blinks, glances and drift, and a gaze that the lids follow."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, TypeVar

import numpy as np

from ...errors import LissomError
from ...motion import noise
from ...motion.arrays import Floats, resample
from ...motion.face import life
from ...motion.face.face import BLOCK_SIZE, Recording, added
from ...motion.face.parts import REGIONS, FaceRegion
from ...motion.face.roles import LOOK_ANGLE, Motion
from ..block import Block
from ..kind import Context, Need, Settings, Solver, Tier
from ..schema import Refers, Unit, setting
from .eyes import Eyes

T = TypeVar("T")

_UNLOOPED = 600.0  # seconds after which a face that is not asked to loop repeats anyway
_DRIFT_PACE = 0.22  # swells a second
_SWELL, _FLICKER = 0.3, 0.12  # at full drift: of the expression shown, and of all the others


class EyeMeans(Enum):
    AUTOMATIC = "Automatic"
    POSES = "Look Poses"


@dataclass(frozen=True)
class LivingFace(Settings):
    kind = "living_face"
    label = "Living Face"
    description = "Keep the face alive under any expression, with blinks, glances and a gaze"
    tier = Tier.LIFE

    blinks: float = setting(
        17.0, "Blink this often in a minute", label="Blinks a Minute", limits=(0, 120)
    )
    glance_size: float = setting(
        np.radians(7),
        "Dart the eyes up to this far",
        label="Glances",
        unit=Unit.ANGLE,
        limits=(0, 0.7),
    )
    glance_time: float = setting(
        1.1,
        "Rest the eyes for about this long between glances",
        unit=Unit.SECONDS,
        limits=(0.15, 30),
        slider=(0.3, 4),
    )
    drift: float = setting(
        0.4, "Let the expression swell and fade a little", unit=Unit.FACTOR, limits=(0, 1)
    )
    target: str = setting("", "Look at this object", label="Gaze", refers=Refers.OBJECT)
    lids: float = setting(
        0.7,
        "Lower and raise the lids with the eyes",
        label="Lids Follow",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )
    clip: str = setting(
        "",
        "Loop this action's face bones and shape keys under any expression",
        label="Loop Clip",
        refers=Refers.ACTION,
    )
    shape_clip: str = setting(
        "",
        "Loop this action too, where the shape keys have one of their own",
        label="Shape Key Clip",
        refers=Refers.ACTION,
    )
    eyes: EyeMeans = setting(
        EyeMeans.AUTOMATIC,
        "Turn the eye bones if there are any, or always use the four Look poses",
        label="Turn Eyes By",
    )
    reach: float = setting(
        LOOK_ANGLE,
        "Turn the eyes no further than this, which is also what a Look pose stands for",
        unit=Unit.ANGLE,
        limits=(0.05, 1.4),
    )
    period: float = setting(
        0.0,
        "Repeat the blinks, glances and drift after this time. At 0 they do not",
        label="Repeat After",
        unit=Unit.SECONDS,
        limits=(0, _UNLOOPED),
        slider=(0, 20),
    )
    seed: int = setting(0, "Choose other blinks and glances", limits=(0, 1_000_000))

    def needs(self) -> set[Need]:
        return {Need.FACE}

    def actions(self) -> list[str]:
        return []

    def recordings(self) -> list[str]:
        return [name for name in dict.fromkeys((self.clip, self.shape_clip)) if name]

    def prepare(self, context: Context) -> Solver:
        return _LivingSolver(self, context)


class _LivingSolver(Solver):
    block_size = BLOCK_SIZE

    def __init__(self, settings: LivingFace, context: Context) -> None:
        self._settings, self._face = settings, context.acting.face
        self._period = settings.period or _UNLOOPED
        self._eyes = Eyes(context, settings.reach, by_poses=settings.eyes is EyeMeans.POSES)
        self._wide = self._face.offset_of(Motion.WIDE)[None]
        warnings: list[str] = []

        def usable(find: Callable[[str], T], names: Sequence[str]) -> Iterator[T]:
            """The face lives on without what is missing."""
            for name in filter(None, names):
                try:
                    yield find(name)
                except LissomError as error:
                    warnings.append(str(error))

        self._loops = list(usable(context.recording, settings.recordings()))
        self._target = next(usable(context.track, [settings.target]), None)
        if settings.blinks and not self._face.poses.get(Motion.BLINK):
            warnings.append("The face has no Blink pose; capture one under Face.")
        if (settings.glance_size or self._target) and not self._eyes.can_turn:
            warnings.append("The face has no eye bones and no Look poses; capture them under Face.")
        self.warnings = warnings

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        settings, times = self._settings, block.times
        rows = self._drifted(block.face, times)
        for loop in self._loops:
            rows += _looped(loop, times)
        glances = life.glances(settings.seed, times, settings.glance_time, self._period)
        block, pitch = self._eyes.turned(
            replace(block, face=rows), self._target, glances * settings.glance_size
        )
        lowered = np.clip(-pitch / settings.reach, -1.0, 1.0) * settings.lids
        closed = 0.45 * np.maximum(lowered, 0.0)
        if settings.blinks:
            blinks = life.blinks(settings.seed, times, 60 / settings.blinks, self._period)
            closed += (1.0 - closed) * blinks
        rows = added(block.face, np.maximum(-lowered, 0.0)[:, None], self._wide)
        return replace(block, face=self._blinking(rows, closed)), state

    def _drifted(self, rows: Floats, times: Floats) -> Floats:
        face, settings, rows = self._face, self._settings, rows.copy(order="F")
        others = face.expression_offsets
        is_shown = others.any(axis=0) | (rows != face.held).any(axis=0)
        for number, region in enumerate(REGIONS if settings.drift else ()):
            swell, *flickers = (
                noise.waves(settings.seed, 2 * stream + number, times, _DRIFT_PACE, self._period)
                for stream in range(len(others) + 1)
            )
            columns = face.layout.within[region] & is_shown
            # It only ever fades the expression, which therefore stays within its captured range.
            change = (face.held[columns] - rows[:, columns]) * (_SWELL * 0.5 * (1.0 + swell))[
                :, None
            ]
            if flickers:
                shares = np.maximum(np.column_stack(flickers), 0.0) * _FLICKER
                change += shares @ others[:, columns] / np.sqrt(len(others))
            rows[:, columns] += settings.drift * change
        return rows

    def _blinking(self, rows: Floats, closed: Floats) -> Floats:
        face, pose = self._face, self._face.poses.get(Motion.BLINK, {})
        lids = face.layout.covering(pose)
        result = face.cleared(rows, FaceRegion.EYES, closed * bool(pose))
        shut = face.layout.row(pose)[lids]
        result[:, lids] = rows[:, lids] + (shut - rows[:, lids]) * closed[:, None]
        return result


def _looped(loop: Recording, times: Floats) -> Floats:
    """A clip that does not end as it starts has the difference spread over its length."""
    if not loop.times[-1]:
        return loop.rows[:1]
    phase = times % loop.times[-1]
    gap = np.outer(phase / loop.times[-1], loop.rows[0] - loop.rows[-1])
    return resample(loop.rows, loop.times, phase) + gap
