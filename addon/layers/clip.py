"""Clip: plays an action or a pose over the motion below, or adds it on."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from ..motion import matrices
from ..motion.arrays import Floats, smoothstep
from ..motion.curves import LINEAR, Curve
from ..motion.signal import Event
from . import overlay
from .block import Block, mix
from .kind import ACTIVE_ACTION, Context, Settings, Solver
from .overlay import Blend
from .schema import Refers, Unit, setting


class Playback(Enum):
    LOOP = "Loop"
    TRIGGER = "Trigger"


class Reference(Enum):
    FIRST_FRAME = "First Frame"
    REST_POSE = "Rest Pose"


@dataclass(frozen=True)
class ClipLayer(Settings):
    kind = "clip"
    label = "Clip"
    description = "Play an action or a pose over the motion below, or add it on"

    action: str = setting(
        "", "Play this action; one with a single frame is a pose", refers=Refers.ACTION
    )
    own_action: bool = setting(
        False, "Play whichever action the character has active", label="Active Action"
    )
    blend: Blend = setting(Blend.OVERRIDE, "Replace the motion below, or add to it")
    playback: Playback = setting(Playback.LOOP, "Repeat all the time, or play once at each trigger")
    trigger: str = setting("action", "Play at each trigger of this name", refers=Refers.TRIGGER)
    speed: float = setting(1.0, "Play faster or slower", limits=(0.01, 100), slider=(0.1, 3))
    speed_parameter: str = setting(
        "", "Multiply the speed of the loop by a parameter", refers=Refers.PARAMETER
    )
    offset: float = setting(0.0, "Shift the loop later in time", unit=Unit.SECONDS, slider=(-5, 5))
    blend_in: float = setting(
        0.1, "Fade in over this time", unit=Unit.SECONDS, limits=(0, 600), slider=(0, 1)
    )
    blend_out: float = setting(
        0.2, "Fade out over this time", unit=Unit.SECONDS, limits=(0, 600), slider=(0, 1)
    )
    hold: float = setting(
        0.0, "Keep the last pose for this long", unit=Unit.SECONDS, limits=(0, 3600), slider=(0, 3)
    )
    hold_facing: bool = setting(
        False, "Keep the chest facing as in the clip, however the hips below it turn"
    )
    root_motion: bool = setting(False, "Travel as the clip does, instead of playing it in place")
    reference: Reference = setting(
        Reference.FIRST_FRAME, "Add the clip's difference from this pose"
    )
    time_warp: Curve = setting(
        LINEAR,
        "Choose which moment of the clip shows at each moment of its playing time",
        limits=(0, 1),
    )

    def triggers(self) -> list[str]:
        return super().triggers() if self.playback is Playback.TRIGGER else []

    def actions(self) -> list[str]:
        return [ACTIVE_ACTION] if self.own_action else super().actions()

    def prepare(self, context: Context) -> Solver:
        return _ClipSolver(self, context)


@dataclass(frozen=True)
class _Clock:
    """The loop's position in clip seconds, at the end of a block."""

    time: float
    speed: float
    position: float


class _ClipSolver(Solver):
    def __init__(self, settings: ClipLayer, context: Context) -> None:
        self._settings, self._body = settings, context.body
        self._clip = clip = context.clip(ACTIVE_ACTION if settings.own_action else settings.action)
        loops = settings.playback is Playback.LOOP
        self.has_state = loops and bool(settings.speed_parameter)
        self.holds_facing = settings.hold_facing and settings.blend is Blend.OVERRIDE
        if loops and clip.duration and not clip.is_cycle:
            self.warnings = [f"'{clip.name}' does not end as it starts, so the loop jumps."]
        from_rest = settings.reference is Reference.REST_POSE or not clip.duration
        self._reference = self._body.skeleton.rest if from_rest else clip.pose[:1]
        playing = clip.duration / settings.speed + settings.hold
        # A pose has no length of its own to fade within.
        self._span = playing if clip.duration else playing + settings.blend_in + settings.blend_out

    def settles_at(self, events: Sequence[Event]) -> float:
        if self._settings.playback is Playback.LOOP:
            return -np.inf
        fired = [event.time for event in events if event.name == self._settings.trigger]
        return max(fired, default=-np.inf) + self._span

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        if self._settings.playback is Playback.LOOP:
            return self._loop(block, state)
        events = block.fired(self._settings.trigger)
        for event in events:
            block = self._play_once(block, event)
        if self._settings.root_motion:
            block = self._travel_once(block, events)
        return block, None

    def _loop(self, block: Block, clock: _Clock | None) -> tuple[Block, _Clock]:
        settings, clip = self._settings, self._clip
        speeds = settings.speed * block.factor(settings.speed_parameter)
        clock = clock or _Clock(clip.start + settings.offset, float(speeds[0]), 0.0)
        means = 0.5 * (speeds + np.concatenate([[clock.speed], speeds[:-1]]))
        positions = clock.position + np.cumsum(means * np.diff(block.times, prepend=clock.time))
        laps, at = clip.looped(positions)
        at = self._warp(at)
        if settings.root_motion:
            block = block.moved(
                self._body, clip.travel_at(at, laps) @ matrices.inverse(block.travel)
            )
        clock = _Clock(float(block.times[-1]), float(speeds[-1]), float(positions[-1]))
        return self._lay_over(block, at, np.ones(len(block))), clock

    def _play_once(self, block: Block, event: Event) -> Block:
        settings = self._settings

        def played(part: Block) -> Block:
            elapsed = part.times - event.time
            fade_in = smoothstep(elapsed, 0.0, settings.blend_in) if settings.blend_in else 1.0
            share = fade_in * smoothstep(self._span - elapsed, 0.0, settings.blend_out)
            return self._lay_over(
                part, self._warp(elapsed * settings.speed), share * event.strength
            )

        return block.edited(event.time, event.time + self._span, played)

    def _travel_once(self, block: Block, events: Sequence[Event]) -> Block:
        """Each playing carries the character on from where it stands, and leaves it there."""
        origin = matrices.inverse(self._clip.travel[:1].matrices())
        path = block.travel
        for event in events:
            at = self._warp((block.times - event.time) * self._settings.speed)
            path = path @ origin @ self._clip.travel_at(at)
        return block.moved(self._body, path @ matrices.inverse(block.travel)) if events else block

    def _warp(self, at: Floats) -> Floats:
        duration = self._clip.duration
        if not duration:
            return 0.0 * at
        return duration * np.clip(
            self._settings.time_warp(np.clip(at / duration, 0.0, 1.0)), 0.0, 1.0
        )

    def _lay_over(self, block: Block, at: Floats, share: Floats) -> Block:
        body, clip = self._body, self._clip
        shares = share[:, None] * overlay.shares(body, clip)
        if self._settings.blend is Blend.ADDITIVE:
            top = overlay.added(body, block, clip, at, self._reference)
        else:
            top, shares = overlay.replaced(body, block, clip, at), np.clip(shares, 0.0, 1.0)
        return mix(body, block, top, shares, hold_facing=self.holds_facing)
