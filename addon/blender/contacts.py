"""Contacts belong to the active action, or to the character when it has none of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ..errors import LissomError
from ..layers.contacts import contact
from ..layers.contacts.contact import Contact
from ..layers.schema import MOST_ITEMS
from ..motion.arrays import Floats
from ..motion.touch.touches import Touches
from . import characters, own_keys, versions
from .characters import Character
from .properties import edits, naming, transfer
from .sampling import dependencies


def holder(obj: Character) -> Any | None:
    """The group that holds them, or None for an action that has never had any."""
    action = characters.active_action(obj)
    is_known = action and versions.has_lissom_data(action)
    if obj.lissom.contacts:
        return obj.lissom
    if is_known and action.lissom.contacts:
        return action.lissom
    if action is None or action.library:
        return obj.lissom
    return action.lissom if is_known else None


def stored(obj: Any) -> list[Any]:
    """For any armature."""
    if not characters.is_character(obj):
        return of_action(obj, characters.active_action(obj))
    group = holder(obj)
    if group is None or group.id_data == obj:
        return list(obj.lissom.contacts)
    return of_action(obj, group.id_data)


def of_action(obj: Any, action: Any) -> list[Any]:
    """One action can hold both sides of a pair, in a slot for each."""
    if not (action and versions.has_lissom_data(action) and action.lissom.contacts):
        return []
    slot = slot_of(obj, action)
    return [own for own in action.lissom.contacts if not slot or own.slot in (0, slot)]


def read(obj: Any, clip: Any = None) -> tuple[Contact, ...]:
    """Those of `clip`, if one is given in place of the active action."""
    return tuple(map(transfer.read, of_action(obj, clip) if clip else stored(obj)))


def active(obj: Character) -> Any | None:
    group, index = holder(obj), obj.lissom.contacts_index
    found = group.contacts[index] if group and index < len(group.contacts) else None
    return found if found in stored(obj) else None


def of_strips(obj: Character, frames: Floats, fps: float) -> Touches:
    """Those of the actions that play in the NLA."""
    found: list[Touches] = []
    for strip in dependencies.strips_of(obj):
        if held := strip.action and read(obj, strip.action):
            span = max(strip.action_frame_end - strip.action_frame_start, 1e-9)
            passed = (np.clip(frames, strip.frame_start, strip.frame_end) - strip.frame_start) / (
                strip.scale or 1.0
            )
            passed -= span * np.maximum(np.ceil(passed / span - 1e-6) - 1, 0)
            at = strip.action_frame_start + (span - passed if strip.use_reverse else passed)
            fades = (
                (frames - strip.frame_start, strip.blend_in),
                (strip.frame_end - frames, strip.blend_out),
            )
            share = np.prod(
                [np.clip((gone + 1e-6) / max(over, 1e-9), 0, 1) for gone, over in fades], 0
            )
            found.append(contact.touches(held, at, fps).faded(share))
    return Touches.sum(found)


def add(obj: Character, contacts: Sequence[Contact], action: Any = None) -> list[Any]:
    """To an action or the character itself, or else wherever the character's are."""
    group = action.lissom if action else holder(obj) or characters.active_action(obj).lissom
    require_editable(group)
    if len(group.contacts) + len(contacts) > MOST_ITEMS:
        raise LissomError(f"An action holds at most {MOST_ITEMS:,} contacts.")
    is_action = group.id_data != obj
    if is_action:
        own_keys.claim(obj, group.id_data)
    slot = slot_of(obj, group.id_data) if is_action else 0
    for own in contacts:
        transfer.write(naming.append(group.contacts), replace(own, slot=slot))
    if not action:
        obj.lissom.contacts_index = max(len(group.contacts) - 1, 0)
    return group.contacts[len(group.contacts) - len(contacts) :]


def remove(obj: Character, gone: Sequence[Any]) -> None:
    group = holder(obj)
    for name in [own.name for own in gone]:
        assert group
        require_editable(group)
        group.contacts.remove(group.contacts.find(name))
    obj.lissom.contacts_index = min(obj.lissom.contacts_index, max(len(stored(obj)) - 1, 0))
    edits.notify(obj)


def rename(obj: Character, bones: Mapping[str, str]) -> None:
    """In its own contacts, and in those of the characters that touch it."""
    for one in characters.among(bpy.data.objects) if bones else ():
        layers = (layer for layer in one.lissom.layers if layer.kind == "contacts")
        touched = {"SELF": one == obj, "PARTNER": any(n.contacts.partner == obj for n in layers)}
        actions = (action for action in own_keys.owned_actions(one) if not action.library)
        for own in (*one.lissom.contacts, *(c for a in actions for c in of_action(one, a))):
            if one == obj:
                own.bone = bones.get(own.bone, own.bone)
            if touched.get(own.on):
                own.other_bone = bones.get(own.other_bone, own.other_bone)


def require_editable(group: Any) -> None:
    if group.id_data.library:
        raise LissomError(
            f"The contacts of '{group.id_data.name}' are linked; edit them in its own file."
        )


def slot_of(obj: Any, action: Any) -> int:
    slot = versions.slot_for(action, obj) if len(versions.slots(action)) > 1 else None
    return slot.handle if slot else 0
