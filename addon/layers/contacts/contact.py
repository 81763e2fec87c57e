"""One contact of a clip, with its recording."""

import base64
import binascii
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ...motion import curves
from ...motion.arrays import Floats, Indices, resample, smoothstep
from ...motion.curves import Curve, Point
from ...motion.touch.spots import Spot
from ...motion.touch.touches import WIDTH, Axis, Grip, Only, Other, Touches
from ..schema import Refers, Unit, setting

_STORED = np.dtype("<f4")
_TUNING = [entry.name for entry in fields(Grip) if entry.name != "is_recorded"]


def _frame(default: int, tooltip: str, label: str = "") -> int:
    return setting(default, tooltip, label=label)


def _ease(tooltip: str) -> float:
    return setting(0.25, tooltip, unit=Unit.SECONDS, limits=(0, 60), slider=(0, 1))


@dataclass(frozen=True)
class Contact:
    effector: Spot = setting(Spot.RIGHT_HAND, "Move this part of the character", label="Part")
    bone: str = setting("", "Move this bone", refers=Refers.BONE)
    on: Other = setting(
        Other.PARTNER, "Hold it on the layer's partner, on its prop, or on the character itself"
    )
    part: Spot = setting(Spot.CHEST, "Hold it on this part", label="Touches")
    other_bone: str = setting("", "Hold it on this bone", label="Bone")
    first: int = _frame(1, "Hold from this frame on", "From")
    last: int = _frame(30, "Hold until this frame", "To")
    ease_in: float = _ease("Take hold over this time, before the first frame")
    ease_out: float = _ease("Let go over this time, after the last frame")
    curve: Curve = setting(
        Curve((Point(0, 1), Point(1, 1))),
        "Shape how firmly it holds, from the start of easing in to the end of easing out",
        limits=(0, 1),
    )
    surface: bool = setting(
        True,
        "Keep the distance to the other's surface. Otherwise keep that between the two joints,"
        " which suits two hands that hold each other",
        label="On Surface",
    )
    closing: float = setting(
        0.0,
        "Close this much of any gap to the surface, or of any overlap",
        label="Close Gap",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )
    turns: bool = setting(True, "Turn with what it touches", label="Follow Rotation")
    axis: Axis = setting(Axis.ALL, "Follow along one of the character's axes only")
    only: Only = setting(Only.ALWAYS, "Hold only if the character is the taller, or the shorter")
    difference: float = setting(
        0.05, "Count heights that differ by less as equal", label="By", unit=Unit.DISTANCE
    )
    is_still: bool = setting(
        False, "Keep the place of its first frame, whatever the clip does", label="Hold Still"
    )
    layer: str = setting("", "Hold only while the layer with this id plays, if one is given")
    slot: int = setting(0, "Belong to this slot of the action; 0 is any", limits=(-2e9, 2e9))
    recording: str = setting("", "Keep a record for each frame, as 32-bit floats in Base64")
    recorded_from: int = _frame(0, "Start the recording on this frame")
    recorded_for: str = setting("", "Tell which parts the recording is of")

    @staticmethod
    def of(grip: Grip, **others: Any) -> "Contact":
        return Contact(**{name: getattr(grip, name) for name in _TUNING}, **others)

    @property
    def grip(self) -> Grip:
        grip = Grip(**{name: getattr(self, name) for name in _TUNING})
        is_recorded = self.recorded_for == _subject(grip) and len(_decoded(self.recording)) > 0
        return replace(grip, is_recorded=is_recorded)

    def recorded(self, first: int, records: Floats) -> "Contact":
        text = base64.b64encode(records.astype(_STORED).tobytes()).decode()
        return replace(self, recording=text, recorded_from=first, recorded_for=_subject(self.grip))

    def touches(self, frames: Floats, fps: float) -> Touches:
        grip, (first, last) = self.grip, sorted((self.first, self.last))
        start, end = first - self.ease_in * fps, last + self.ease_out * fps
        rising = smoothstep(frames, start - 1e-3, first - 1e-4)
        weights = rising * (1.0 - smoothstep(frames, last + 1e-4, end + 1e-3))
        weights *= np.clip(self.curve((frames - start) / max(end - start, 1e-9)), 0.0, 1.0)
        records = _decoded(self.recording) if grip.is_recorded else np.zeros((1, WIDTH))
        known = self.recorded_from + np.arange(float(len(records)))
        at = first + 0.0 * frames if self.is_still else frames
        return Touches.of(grip, resample(records, known, at), weights)


def touches(contacts: Sequence[Contact], frames: Floats, fps: float) -> Touches:
    return Touches.sum(contact.touches(frames, fps) for contact in contacts)


def from_touches(played: Touches, frames: Indices) -> list[Contact]:
    """Contacts that give these touches again, over a run of whole frames."""
    found: list[Contact] = []
    for grip, track in played.tracks.items():
        weights, (first, last) = track[:, -1], frames[[0, -1]].tolist()
        if len(rows := np.flatnonzero(weights > 1e-6)):
            records = resample(
                track[rows, :-1] / weights[rows, None], 1.0 * frames[rows], 1.0 * frames
            )
            curve = curves.fit(np.linspace(0.0, 1.0, len(frames)), weights, 0.002)
            own = Contact.of(grip, first=first, last=last, ease_in=0.0, ease_out=0.0, curve=curve)
            found.append(own.recorded(first, records) if grip.is_recorded else own)
    return found


def _subject(grip: Grip) -> str:
    """Without the names of bones, which may change."""
    return f"{grip.effector.name} {grip.on.name} {grip.part.name * (grip.on is not Other.PROP)}"


@lru_cache(maxsize=512)
def _decoded(text: str) -> Floats:
    """None at all of a text that is no recording."""
    try:
        records = np.frombuffer(base64.b64decode(text), _STORED).reshape(-1, WIDTH)
    except (binascii.Error, ValueError):
        return np.empty((0, WIDTH))
    return records.astype(float) if np.isfinite(records).all() else np.empty((0, WIDTH))
