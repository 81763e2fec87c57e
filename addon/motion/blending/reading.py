"""Reads a lap's footwork: where it heads, how fast, and when each foot is down."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .. import mirror
from ..arrays import TINY, Floats
from ..body import Body
from . import plane
from .laps import Lap
from .plane import Flat

MID_STANCE = 0.25  # the phase at which the leading leg is halfway through its contact
SHORTEST, LONGEST = 0.05, 0.9  # contacts, as shares of the lap

_SHARES = np.arange(240) / 240
_LEAST_LIFT = 0.02
_LEAST_SPEED = 0.15  # a second
_MOST_STANCE = 2.5  # no foot stays down over more ground than this, so it was not one step
_FLAT = 0.008  # above its usual height in a contact, a foot is still coming down
_LEAST_CONTACT, _LONGEST_STANCE = 0.14, 0.7  # a share of the lap, unless that covers more ground


@dataclass(frozen=True)
class Reading:
    velocity: complex  # a second
    lands: tuple[float, ...]  # for each leg, as a share of the lap
    contacts: tuple[float, ...]  # the share of the lap that it then stays down

    @property
    def middles(self) -> Floats:
        return np.array(self.lands) + 0.5 * np.array(self.contacts)

    @property
    def direction(self) -> float:
        return float(plane.direction_of(self.velocity))

    def mirrored(self, body: Body) -> "Reading":
        uppers = [leg.upper for leg in body.legs]
        across = mirror.partners(body.upright)[uppers]
        order = [uppers.index(j) if j in uppers else own for own, j in enumerate(across)]
        lands, contacts = (tuple(part[i] for i in order) for part in (self.lands, self.contacts))
        return Reading(-self.velocity.conjugate(), lands, contacts)


@lru_cache(maxsize=256)
def of(body: Body, lap: Lap) -> Reading | None:
    """None unless every foot takes a step, and they all push the same way."""
    if not body.legs or len(lap.times) < 4:
        return None
    balls = body.balls(lap.at(_SHARES))
    places, lift = plane.places(body, balls), plane.heights(body, balls)
    lift -= lift.min(axis=0)
    if lift.max(axis=0).min() < _LEAST_LIFT:
        return None
    pushes = (np.roll(places, 1, 0) - np.roll(places, -1, 0)) * (0.5 * len(_SHARES) / lap.period)
    room = np.clip(0.2 * lift.max(axis=0), 0.015, 0.07) - lift
    way = _main_way(pushes, room)
    along = (pushes / way).real
    is_pushing = (room > 0) & (along > 0.5 * _LEAST_SPEED)
    if not is_pushing.any(axis=0).all():
        return None
    paces = np.nanmedian(np.where(is_pushing, along, np.nan), axis=0)
    # Stylized cycles skim the floor, so a foot counts as down while it is low and going back.
    grip = np.minimum(room, 0.05 * (along / paces - 0.35))
    spans = [_stance(own, height) for own, height in zip(grip.T, lift.T, strict=True)]
    lands, contacts = np.array(spans).T
    inner = zip(places.T, lands + 0.15 * contacts, lands + 0.85 * contacts, strict=True)
    gone = sum(_at(own, start) - _at(own, end) for own, start, end in inner)
    velocity = complex(gone / max(0.7 * contacts.sum() * lap.period, TINY))
    velocity = lap.travel if abs(lap.travel) > 0.5 * abs(velocity) else velocity
    if not _LEAST_SPEED < abs(velocity) < _MOST_STANCE / max(contacts.max() * lap.period, TINY):
        return None
    least = min(_LEAST_CONTACT, _LONGEST_STANCE / (abs(velocity) * lap.period))
    held = np.clip(contacts, max(least, SHORTEST), LONGEST)
    lands = (lands + 0.5 * (contacts - held)) % 1
    return Reading(velocity, tuple(lands.tolist()), tuple(held.tolist()))


def _main_way(pushes: Flat, room: Floats) -> complex:
    """A foot pushes where it is lowest: when it swings as low, it is going faster, so less long."""
    ways = pushes / np.maximum(np.abs(pushes), _LEAST_SPEED)
    return complex(plane.turn(np.angle((ways * np.maximum(room, 0.0)).sum())))


def _stance(grip: Floats, lift: Floats) -> tuple[float, float]:
    """The start and length of a contact, without the ends in which the sole is not yet flat."""
    level = float(np.median(lift[grip > 0])) if (grip > 0).any() else 0.0
    grip = np.minimum(grip, level + _FLAT - lift)
    middle = round(np.angle(plane.turn(2 * np.pi * _SHARES) @ (grip > 0)) / (2 * np.pi) * len(grip))
    first = middle - len(grip) // 2
    grip = np.roll(grip, -first)
    down = np.flatnonzero(grip[1:-1] > 0) + 1
    if not len(down):
        return middle / len(grip), 0.0
    start, end = (
        row + side * min(grip[row] / max(grip[row] - grip[row + side], TINY), 1.0)
        for row, side in ((down[0], -1), (down[-1], 1))
    )
    return (first + start) / len(grip), (end - start) / len(grip)


def _at(places: Flat, share: float) -> complex:
    return complex(np.interp(share, _SHARES, places, period=1.0))
