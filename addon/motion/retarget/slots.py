"""Names the stretches of a body alike on every skeleton."""

from collections import Counter
from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ..arrays import unit
from ..body import Body, Limb, chain_label
from ..markup import LIMB_ROLES, Role, Side
from ..skeleton import NONE

_ACROSS = {Side.LEFT: Side.RIGHT, Side.RIGHT: Side.LEFT, Side.CENTER: Side.CENTER}
_FOOT_LIKE = np.cos(np.radians(50))  # against the bone above it; no shin rests so bent


class Piece(Enum):
    WHOLE = auto()
    UPPER = auto()
    LOWER = auto()
    END = auto()  # the hand or foot
    TOE = auto()


class Slot(NamedTuple):
    role: Role
    side: Side = Side.CENTER
    number: int = 0  # legs count from the back, and fingers from the thumb
    piece: Piece = Piece.WHOLE

    @property
    def mirrored(self) -> "Slot":
        return self._replace(side=_ACROSS[self.side])

    def at(self, piece: Piece) -> "Slot":
        return self._replace(piece=piece)


HIPS = Slot(Role.OTHER)
SPINE, NECK, HEAD, TAIL = (Slot(role) for role in (Role.SPINE, Role.NECK, Role.HEAD, Role.TAIL))


def of(body: Body) -> dict[Slot, tuple[int, ...]]:
    """The joints of each, from the trunk outward."""
    found: dict[Slot, tuple[int, ...]] = {HIPS: (body.hips,)}
    limbs, counts = limbs_of(body), Counter[tuple[Role, Side]]()
    for slot, limb in limbs.items():
        found |= {slot.at(piece): own for piece, own in _pieces(body, limb).items() if own}
    for span in body.spans:
        if span.role not in (*LIMB_ROLES, Role.OTHER) and body.hips not in span.joints:
            found[Slot(span.role, span.side, counts[span.role, span.side])] = span.joints
            counts[span.role, span.side] += 1
    return found


def limbs_of(body: Body) -> dict[Slot, Limb]:
    found: dict[Slot, Limb] = {}
    for limb in sorted(body.limbs, key=lambda own: body.row(own) * (own.role is Role.LEG)):
        number = sum(slot[:2] == (limb.role, limb.side) for slot in found)
        found[Slot(limb.role, limb.side, number)] = limb
    return found


def is_kneeless(body: Body, limb: Limb) -> bool:
    """Whether what the markup has for a shin is a foot."""
    if limb.role is not Role.LEG or body.is_on_all_fours or limb.end != NONE:
        return False
    hip, knee, ankle = body.limb_points(body.skeleton.rest, [limb])[0, 0]
    return bool(unit(ankle - knee) @ unit(knee - hip) < _FOOT_LIKE)


def labels(slots: Collection[Slot]) -> list[str]:
    """Of the chains that they are part of."""
    return list(
        dict.fromkeys(
            chain_label(slot.role, slot.side).replace("Leg", "Foreleg" if slot.number else "Leg")
            for slot in slots
        )
    )


def _pieces(body: Body, limb: Limb) -> dict[Piece, tuple[int, ...]]:
    joints, knee = limb.joints, limb.joints.index(limb.lower)
    if is_kneeless(body, limb):
        return {Piece.UPPER: joints[:knee], Piece.END: joints[knee : knee + 1]}
    ankle = len(joints) if limb.end == NONE else joints.index(limb.end)
    has_toe = limb.role is Role.LEG and len(joints) > ankle + 1
    return {
        Piece.UPPER: joints[:knee],
        Piece.LOWER: joints[knee:ankle],
        Piece.END: joints[ankle : len(joints) - 1 if has_toe else ankle + 1],
        Piece.TOE: joints[-1:] * has_toe,
    }
