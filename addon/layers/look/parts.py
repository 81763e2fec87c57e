"""Works out what a Look and Aim layer turns on one character."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ...errors import LissomError
from ...motion import gaze, matrices
from ...motion.arrays import unit
from ...motion.forces import Track
from ...motion.gaze import Pointer
from ...motion.markup import Role
from ..kind import Context
from .settings import Aimer, Gaze, LookSettings


class Job(Enum):
    TORSO = auto()
    AIM = auto()
    HEAD = auto()
    EYE = auto()


@dataclass(frozen=True, eq=False)
class Part:
    job: Job
    pointer: Pointer
    gaze: Gaze
    target: Track
    share: float = 1.0


def eyes_of(settings: LookSettings, context: Context) -> list[int]:
    picked = [context.joint(bone) for bone in (settings.left_eye, settings.right_eye) if bone]
    return picked or gaze.find_eyes(context.body)


def of(settings: LookSettings, context: Context) -> list[Part]:
    """In the order of solving: each is carried by those before it."""
    body, eyes = context.body.upright, eyes_of(settings, context)
    spine, found = body.joints(Role.SPINE), list[Part]()

    def add(job: Job, pointer: Pointer, own: Gaze, lead: str = "", share: float = 1.0) -> None:
        found.append(Part(job, pointer, own, context.track(own.target or lead), share))

    lead = settings.aim.target or settings.head.target
    is_taken = settings.aim.target and settings.aimer is Aimer.TORSO
    if settings.torso.target and not spine:
        raise LissomError("The character has no spine.")
    if settings.torso.target:
        add(Job.TORSO, gaze.facing(body, spine), settings.torso)
    elif lead and spine and settings.follow and not is_taken:
        add(Job.TORSO, gaze.facing(body, spine), settings.torso, lead, settings.follow)
    if settings.aim.target:
        add(Job.AIM, _weapon(settings, context), settings.aim)
    if settings.head.target:
        add(Job.HEAD, gaze.sight(body, eyes), settings.head)
    for eye in eyes if settings.eyes.target or settings.head.target else ():
        add(Job.EYE, gaze.facing(body, [eye]), settings.eyes, settings.head.target)
    return found


def _weapon(settings: LookSettings, context: Context) -> Pointer:
    body, bone, offset = context.body, settings.weapon_bone, np.eye(4)
    if settings.weapon:
        mount = context.track(settings.weapon).mount
        if mount is None:
            raise LissomError(
                f"The weapon '{settings.weapon}' is not parented to a bone of this character."
            )
        bone, offset = mount.bone, mount.offset
    if not bone:
        raise LissomError("Choose a weapon, or the bone to point, under Aim.")
    joint = context.joint(bone)
    offset = matrices.inverse(body.skeleton.rest_matrices[joint]) @ context.rest_of(bone) @ offset
    line = body.skeleton.lineage(joint)
    arm = [limb.upper for limb in body.limbs if limb.upper in line and settings.aimer is Aimer.ARM]
    chain = arm or [above for above in line if above in body.joints(Role.SPINE)] or [joint]
    along = unit(matrices.apply_to_vectors(offset, settings.axis.vector))
    return Pointer(tuple(chain), joint, matrices.origin(offset), along)
