"""Rigify's switches between FK and IK, which decide the controls that receive a motion."""

from enum import Enum
from typing import Any

from .characters import Character

_BLEND, _POLE = "IK_FK", "pole_vector"
_USUAL_STRETCH = 0.1


class Limbs(Enum):
    FK = "FK"
    IK = "IK"
    IK_POLES = "IK with Poles"


def of(obj: Character) -> list[Any]:
    return [bone for bone in obj.pose.bones if _BLEND in bone and _POLE in bone]


def present(obj: Character) -> Limbs | None:
    """None if the limbs differ."""
    found = {
        Limbs.FK if bone[_BLEND] > 0.5 else Limbs.IK_POLES if bone[_POLE] else Limbs.IK
        for bone in of(obj)
    }
    return found.pop() if len(found) == 1 else None


def switch(obj: Character, limbs: Limbs) -> None:
    for bone in of(obj):
        bone[_BLEND] = float(limbs is Limbs.FK)
        bone[_POLE] = type(bone[_POLE])(limbs is Limbs.IK_POLES)
    obj.update_tag()


def stretches(obj: Character) -> bool:
    """Blender's solver then shortens a limb as it bends, which moves the knee or elbow."""
    return any(bone.ik_stretch > 0 for bone in _solved_bones(obj))


def set_stretch(obj: Character, *, is_on: bool) -> None:
    for bone in _solved_bones(obj):
        bone.ik_stretch = _USUAL_STRETCH * is_on


def _solved_bones(obj: Character) -> list[Any]:
    """Those of the two-bone IK chains."""
    ends = (
        bone
        for bone in obj.pose.bones
        if bone.parent and any(c.type == "IK" and c.chain_count == 2 for c in bone.constraints)
    )
    return [bone for end in ends for bone in (end.parent, end)]
