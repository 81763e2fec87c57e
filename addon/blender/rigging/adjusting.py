"""Switches limbs and spaces, and centers gravity, without moving the skeleton."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import LissomError
from ...motion import mass
from ...motion.rigs.kit import Act, Rule, Switch, Use
from ...rigging.components import Kind
from ...rigging.draft import SPACE
from ...rigging.limbs import IK
from ...work import Work, finish
from ..characters import Character
from . import carrying, editing, stored
from .stretch import Frames, Stretch
from .witness import Witness


def switch_limb(obj: Character, component: str, frames: Frames, *, to_ik: bool) -> Work[list[str]]:
    """The controls that take over are matched first."""
    stretch = yield from Stretch.of(obj, frames)
    pieces, uses = stretch.kit.pieces, (Use.IK, Use.OFFSET, Use.SHEAR) if to_ik else (Use.FK,)
    control, components = stretch.control(component, "IK"), stored.components(obj)
    first = next(own.first for own in components if own.id == component)
    ids = {
        component,
        *(c.id for c in components if c.kind is Kind.REVERSE_FOOT and c.first == first),
    }
    witness = Witness(obj)
    stretch.rematch(fresh=[n for n, p in pieces.items() if p.component in ids and p.use in uses])
    stretch.set(Switch(control, IK), float(to_ik))
    return witness.warnings()


def set_space(obj: Character, control: str, space: Rule | None, frames: Frames) -> Work[list[str]]:
    """With no `space`, back to its usual parent."""
    key, spaces = stored.tags(obj).get(control, ""), stored.spaces(obj)
    if not any(control == name for own in stored.controls(obj).values() for name, _ in own):
        raise LissomError(f"'{control}' is not a control of the rig.")
    known = spaces.get(key, ())
    number = next((own.equals for own in known if replace(own, equals=0) == space), 0)
    yield from Stretch.of(obj, frames)  # which refuses what cannot be keyed, before any change
    witness = Witness(obj)
    if space and not number:
        number = max((own.equals for own in known), default=0) + 1
        spaces[key] = (*known, replace(space, equals=number))
        finish(carrying.apply(obj, stored.components(obj), spaces))
    elif not known:
        return []
    before = finish(Stretch.of(obj, frames))
    before.set(Switch(control, SPACE), number)
    before.rematch(under=before.see_again())
    return witness.warnings()


def remove_spaces(obj: Character, control: str) -> Work[list[str]]:
    spaces = stored.spaces(obj)
    if spaces.pop(stored.tags(obj).get(control, ""), None) is None:
        raise LissomError(f"'{control}' has no other space.")
    return carrying.apply(obj, stored.components(obj), spaces)


def space_of(obj: Character, target: Any, bone: str) -> Rule:
    """Of an object or one of its bones; with no object, of the world."""
    if target is None:
        return Rule(Act.WORLD)
    if bone and not (target.type == "ARMATURE" and bone in target.data.bones):
        raise LissomError(f"'{target.name}' has no bone '{bone}'.")
    if target == obj and not bone:
        raise LissomError("Choose a bone of the character.")
    return Rule(Act.COPY, bone, outside=target.name_full * (target != obj))


def center_gravity(obj: Character, frames: Frames) -> Work[None]:
    """Move the control to the true center of mass."""
    own = next((own for own in stored.components(obj) if own.kind is Kind.COG), None)
    if own is None:
        raise LissomError("Add a Center of Gravity first.")
    stretch, body = (yield from Stretch.of(obj, frames)), editing.body_of(obj)
    joints, control = stretch.seen.joints, stretch.control(own.id, "COG")
    pose = body.skeleton.pose_from(np.stack([joints[name] for name in body.skeleton.names], axis=1))
    posed = stretch.seen.of(control).copy()
    posed[:, :3, 3] = mass.center(body, pose)
    stretch.rematch(moved={control: posed})
