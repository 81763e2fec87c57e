"""Grips: where hands hold a prop, and which of the two drives the other."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import LissomError
from ...formats import documents
from ...layers import serialize
from ...layers.schema import MOST_ITEMS, Vector
from ...motion import matrices, rotations
from ...motion.arrays import Floats
from ...motion.body import Body, Limb
from ...motion.markup import Side
from ...motion.rigs.kit import Act, Rule
from ...motion.touch import spots
from ...motion.touch.actor import Physique
from ...rigging.components import Component, Grip, Grips, Kind
from ...work import Work, finish
from .. import characters
from ..characters import Character
from ..properties import naming, transfer
from . import adjusting, editing, stored
from .stretch import WHOLE, Frames, Stretch

_FORMAT = documents.Format("lissom-grips", 1, "a file of Lissom's grips")


def add(obj: Character, prop: Any, *, is_left: bool) -> Work[Any]:
    """As the hand lies against the prop on the current frame."""
    now, body = characters.scene_of(obj).frame_current, editing.body_of(obj)
    stretch, arm = (yield from Stretch.of(obj, (now, now))), _arm(body, is_left)
    hand = stretch.seen.joints[body.skeleton.names[arm.tip]] @ _anatomy(body, arm)
    offset = (
        matrices.inverse(_rigid(stretch.seen.of(stretch.control(prop.id, "Prop")))) @ _rigid(hand)
    )[0]
    place, turn = (
        matrices.origin(offset) * _meters(stretch),
        rotations.to_vector(matrices.rotation_of(offset)),
    )
    name = f"{'Left' if is_left else 'Right'} Grip"
    return _append(prop, Grip(name, is_left, Vector(*place.tolist()), Vector(*turn.tolist())))


def snap(obj: Character, prop: Any, grip: Grip, frames: Frames) -> Work[list[str]]:
    """The hand goes to the grip and follows the prop. One that drives it takes it there instead."""
    body, own = editing.body_of(obj), transfer.read(prop)
    arm, stretch = _arm(body, grip.is_left), (yield from Stretch.of(obj, frames))
    hand, control = body.skeleton.names[arm.tip], stretch.control(own.id, "Prop")
    offset = matrices.compose(
        np.array(grip.place) / _meters(stretch), rotations.from_vector(np.array(grip.turn))
    )
    offset = offset @ matrices.inverse(_anatomy(body, arm))
    if own.end == hand and not own.leads:
        size = np.abs(matrices.scale_of(stretch.seen.of(control)))
        moved = _rigid(stretch.seen.joints[hand]) @ matrices.inverse(offset)
        stretch.move(
            control,
            matrices.compose(matrices.origin(moved), matrices.rotation_of(moved), size),
        )
        return []
    warnings, limb = _into_ik(obj, body, arm, frames)
    goal = finish(Stretch.of(obj, frames)).control(limb.id, "IK")
    if own.end != hand:
        warnings += finish(adjusting.set_space(obj, goal, Rule(Act.COPY, control), frames))
    stretch = finish(Stretch.of(obj, frames))
    shift = (
        _rigid(stretch.seen.of(control))
        @ offset
        @ matrices.inverse(_rigid(stretch.seen.joints[hand]))
    )
    stretch.move(goal, shift @ stretch.seen.of(goal))
    return warnings


def swap_driver(obj: Character, prop: Any) -> Work[list[str]]:
    """In every action. For the prop to drive, the arm goes into IK in the active one."""
    body, own, warnings = editing.body_of(obj), transfer.read(prop), list[str]()
    arm = next((limb for limb in body.limbs if body.skeleton.names[limb.tip] == own.end), None)
    if arm is None:
        raise LissomError(f"'{own.name}' is not in a hand.")
    yield from Stretch.of(obj, WHOLE)
    if not own.leads:
        warnings, _ = _into_ik(obj, body, arm, WHOLE)
    others = [
        replace(one, leads=not own.leads) if one.id == own.id else one
        for one in stored.components(obj)
    ]
    return warnings + finish(editing.change(obj, others))


def save(prop: Any, path: Path) -> None:
    _FORMAT.write(path, serialize.to_data(Grips(transfer.read(prop).grips)))


def load(prop: Any, path: Path) -> None:
    """They take the place of those with the same names."""
    grips = _FORMAT.read(
        path, lambda data: serialize.from_data(Grips, {"grips": data.get("grips")}, "file")
    ).grips
    _require_room(prop, len({grip.name for grip in grips} - {*prop.grips.keys()}))
    for grip in grips:
        transfer.write(prop.grips.get(grip.name) or naming.append(prop.grips), grip)


def _append(prop: Any, grip: Grip) -> Any:
    _require_room(prop, 1)
    transfer.write(naming.append(prop.grips), grip)
    prop.grips_index = len(prop.grips) - 1
    return prop.grips[-1]


def _require_room(prop: Any, more: int) -> None:
    if len(prop.grips) + more > MOST_ITEMS:
        raise LissomError(f"A prop has at most {MOST_ITEMS:,} grips.")


def _into_ik(obj: Character, body: Body, arm: Limb, frames: Frames) -> tuple[list[str], Component]:
    def limb() -> Component | None:
        found = (own for own in stored.components(obj) if own.kind is Kind.FK_IK)
        return next((own for own in found if own.first == body.skeleton.names[arm.upper]), None)

    warnings = (
        [] if limb() else finish(editing.add(obj, Kind.FK_IK, [body.skeleton.names[arm.upper]]))
    )
    own = limb()
    assert own
    finish(adjusting.switch_limb(obj, own.id, frames, to_ik=True))
    return warnings, own


def _arm(body: Body, is_left: bool) -> Limb:
    if arm := spots.limb(body, Side.LEFT if is_left else Side.RIGHT, is_leg=False):
        return arm
    raise LissomError(f"The character has no {'left' if is_left else 'right'} arm.")


def _anatomy(body: Body, arm: Limb) -> Floats:
    return matrices.compose(np.zeros(3), Physique.of(body, ()).axes[arm.tip])


def _rigid(posed: Floats) -> Floats:
    return matrices.compose(matrices.origin(posed), matrices.rotation_of(posed))


def _meters(stretch: Stretch) -> float:
    """In one unit of the armature."""
    unit = characters.scene_of(stretch.obj).unit_settings.scale_length
    return abs(float(matrices.uniform_scale_of(stretch.seen.sample.placement[0]))) * unit
