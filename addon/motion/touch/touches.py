"""Contacts as they travel with a motion. They blend by adding, as they carry their own weights."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from ..arrays import Floats, Rows, resample
from ..body import Body
from . import spots
from .spots import Spot

# The columns of a record. Lengths are in the mean leg length of the two characters.
OFFSET = slice(0, 3)  # from joint to joint, in the touched part's axes; on a prop, in its space
APART = slice(3, 6)  # the same, in the character's own axes
WAY = slice(6, 9)  # the ray from the middle of the touched capsule
GAP = 9  # between the two capsules; an overlap is in radii of the effector
CLEARANCE = 10  # the least gap to the other's trunk and head
TURN = slice(11, 17)  # two axes of the effector, in the touched part's
WIDTH = 17


class Other(Enum):
    PARTNER = "Partner"
    PROP = "Prop"
    SELF = "Own Body"


class Axis(Enum):
    ALL = "All"
    UP = "Height"
    FORWARD = "Forward"
    RIGHT = "Sideways"


class Only(Enum):
    ALWAYS = "Always"
    TALLER = "If Taller"
    SHORTER = "If Shorter"


@dataclass(frozen=True)
class Grip:
    """What touches what, and how; see `layers.contacts.Contact`."""

    effector: Spot
    bone: str = ""
    on: Other = Other.PARTNER
    part: Spot = Spot.CHEST
    other_bone: str = ""
    surface: bool = True
    closing: float = 0.0
    turns: bool = True
    axis: Axis = Axis.ALL
    only: Only = Only.ALWAYS
    difference: float = 0.0
    is_recorded: bool = True

    @property
    def pairing(self) -> tuple[object, ...]:
        """Two grips with the same are the same contact, however it is tuned."""
        own = self.bone if self.effector is Spot.BONE else self.effector
        other = self.other_bone if self.part is Spot.BONE else self.part
        return own, self.on, other if self.on is not Other.PROP else None

    @property
    def label(self) -> str:
        own, _, other = (getattr(part, "value", part) for part in self.pairing)
        whose = "Own " if self.on is Other.SELF else ""
        return f"{own} on {whose}{other or self.on.value}"


@dataclass(frozen=True, eq=False)
class Touches:
    # For each sample: the record times the weight, and then the weight.
    tracks: Mapping[Grip, Floats] = field(default_factory=dict)

    @staticmethod
    def of(grip: Grip, records: Floats, weights: Floats) -> "Touches":
        return Touches({grip: np.column_stack([records * weights[:, None], weights])})

    @staticmethod
    def sum(parts: Iterable["Touches"]) -> "Touches":
        tracks: dict[Grip, Floats] = {}
        for grip, track in (entry for part in parts for entry in part.tracks.items()):
            tracks[grip] = tracks[grip] + track if grip in tracks else track
        return Touches(tracks)

    @staticmethod
    def join(parts: Sequence["Touches"], counts: Sequence[int]) -> "Touches":
        def joined(grip: Grip) -> Floats:
            pairs = zip(parts, counts, strict=True)
            return np.vstack([p.tracks.get(grip, np.zeros((n, WIDTH + 1))) for p, n in pairs])

        grips = dict.fromkeys(grip for part in parts for grip in part.tracks)
        return Touches({grip: joined(grip) for grip in grips})

    def __bool__(self) -> bool:
        return bool(self.tracks)

    def __getitem__(self, rows: Rows) -> "Touches":
        return self._each(lambda _, track: track[rows])

    def resample(self, times: Floats, at: Floats) -> "Touches":
        return self._each(lambda _, track: resample(track, times, at))

    def faded(self, share: Floats) -> "Touches":
        return self._each(lambda _, track: track * share[:, None])

    def masked(self, body: Body, shares: Floats) -> "Touches":
        """`shares` are samples by joints. Each contact goes by its effector's limb."""

        def masked(grip: Grip, track: Floats) -> Floats:
            joints = spots.moved_with(body, spots.joint(body, grip.effector, grip.bone))
            return track * shares[:, joints].max(axis=1, keepdims=True)

        return self._each(masked)

    def blend(self, other: "Touches", body: Body, shares: Floats) -> "Touches":
        if other is self or not (self or other):
            return self
        leaving = self.masked(body, shares).faded(-np.ones(len(shares)))
        return Touches.sum([self, leaving, other.masked(body, shares)])

    def _each(self, change: Callable[[Grip, Floats], Floats]) -> "Touches":
        if not self:
            return self
        return Touches({grip: change(grip, track) for grip, track in self.tracks.items()})


NO_TOUCHES = Touches()
