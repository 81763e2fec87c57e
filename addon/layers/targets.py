"""Names a place on any character by what it is, so that presets need no bone names."""

from enum import Enum

from ..motion.body import Limb, Span
from ..motion.markup import Role, Side
from ..motion.skeleton import NONE
from .kind import Context


class Target(Enum):
    HIPS = "Hips"
    SPINE = "Spine"
    CHEST = "Chest"
    NECK = "Neck"
    HEAD = "Head"
    SHOULDER = "Shoulder"
    UPPER_ARM = "Upper Arm"
    FOREARM = "Forearm"
    HAND = "Hand"
    FINGERS = "Fingers"
    THIGH = "Thigh"
    SHIN = "Shin"
    FOOT = "Foot"
    TAIL = "Tail"
    ROOT = "Root"
    BONE = "Bone"


class Sides(Enum):
    BOTH = "Both"
    MIRRORED = "Mirrored"
    LEFT = "Left"
    RIGHT = "Right"


_ROLES = {
    Target.SPINE: Role.SPINE,
    Target.CHEST: Role.SPINE,
    Target.NECK: Role.NECK,
    Target.HEAD: Role.HEAD,
    Target.TAIL: Role.TAIL,
    Target.SHOULDER: Role.SHOULDER,
    Target.FINGERS: Role.FINGER,
    **dict.fromkeys((Target.UPPER_ARM, Target.FOREARM, Target.HAND), Role.ARM),
    **dict.fromkeys((Target.THIGH, Target.SHIN, Target.FOOT), Role.LEG),
}
_SIDED_ROLES = (Role.SHOULDER, Role.ARM, Role.FINGER, Role.LEG)


def has_sides(target: Target) -> bool:
    return _ROLES.get(target) in _SIDED_ROLES


def resolve(context: Context, target: Target, bone: str, sides: Sides) -> list[Span]:
    """The joints of a target, one span for each place that has it."""
    body = context.body
    if target is Target.BONE:
        return [Span(Role.OTHER, Side.CENTER, (context.joint(bone),))]
    if target in (Target.HIPS, Target.ROOT):
        joint = body.root if target is Target.ROOT and body.root != NONE else body.hips
        return [Span(Role.OTHER, Side.CENTER, (joint,))]
    only = Side[sides.name] if has_sides(target) and sides in (Sides.LEFT, Sides.RIGHT) else None
    spans = [s for s in body.spans if s.role is _ROLES[target] and only in (None, s.side)]
    return [Span(s.role, s.side, joints) for s in spans if (joints := _joints(s, target))]


def _joints(span: Span, target: Target) -> tuple[int, ...]:
    if not isinstance(span, Limb):
        return span.joints[-1:] if target is Target.CHEST else span.joints
    if target in (Target.UPPER_ARM, Target.THIGH):
        return (span.upper,)
    if target in (Target.FOREARM, Target.SHIN):
        return (span.lower,)
    return () if span.end == NONE else (span.end,)
