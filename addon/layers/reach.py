"""Reach: puts a hand or a foot on a target."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from ..errors import LissomError
from ..motion import limbs, matrices
from ..motion.body import Limb
from ..motion.markup import Role, Side
from ..motion.touch import spots
from .block import Block
from .kind import Context, Settings, Solver, Tier
from .schema import Refers, Unit, setting


class Extremity(Enum):
    LEFT_HAND = "Left Hand"
    RIGHT_HAND = "Right Hand"
    LEFT_FOOT = "Left Foot"
    RIGHT_FOOT = "Right Foot"
    BONE = "Other Limb"


@dataclass(frozen=True)
class Reach(Settings):
    kind = "reach"
    label = "Reach"
    description = "Put a hand or a foot on a target, by inverse kinematics"
    tier = Tier.TARGETS

    limb: Extremity = setting(Extremity.RIGHT_HAND, "Choose what reaches")
    bone: str = setting("", "Choose the limb by any of its bones", refers=Refers.BONE)
    target: str = setting("", "Put the wrist or the ankle on this object", refers=Refers.OBJECT)
    match_rotation: bool = setting(False, "Turn the hand or foot so that its axes are the target's")
    pole: str = setting("", "Point the elbow or the knee at this object", refers=Refers.OBJECT)
    softness: float = setting(
        2.0,
        "Ease into a straight limb over this share of its length, so that it does not pop",
        label="Soft Reach",
        unit=Unit.PERCENT,
        limits=(0, 30),
    )

    def prepare(self, context: Context) -> Solver:
        return _ReachSolver(self, context)


class _ReachSolver(Solver):
    def __init__(self, settings: Reach, context: Context) -> None:
        self._settings, self._body, self._limb = settings, context.body, _limb(settings, context)
        self._target = context.track(settings.target)
        self._pole = context.track(settings.pole) if settings.pole else None

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        body, limb, pose = self._body, self._limb, block.pose.copy()
        inward = matrices.inverse(block.placement)
        target = inward @ self._target.at(block.times)
        rotation = matrices.rotation_of(target) if self._settings.match_rotation else None
        if rotation is None and limb.role is Role.LEG:
            rotation = body.skeleton.orientations(pose, [limb.tip])[:, 0]
        pole = self._pole and matrices.origin(inward @ self._pole.at(block.times))
        goal = limbs.Goal(matrices.origin(target), rotation, pole)
        limbs.reach(
            body, pose, limb, goal, body.axes(pose, block.travel), self._settings.softness / 100
        )
        if limb.role is not Role.LEG:
            return replace(block, pose=pose), None
        feet = block.feet.following(body, block.pose, pose)
        contact = feet.contact * [leg is not limb for leg in body.legs]
        return replace(block, pose=pose, feet=replace(feet, contact=contact)), None


def _limb(settings: Reach, context: Context) -> Limb:
    body = context.body
    if settings.limb is Extremity.BONE:
        joint = context.joint(settings.bone)
        found = [limb for limb in body.limbs if limb.upper in body.skeleton.lineage(joint)]
        if not found:
            raise LissomError(f"The bone '{settings.bone}' is not in an arm or a leg.")
        return found[0]
    side, part = settings.limb.name.split("_")
    limb = spots.limb(body, Side[side], is_leg=part == "FOOT")
    if limb is None:
        raise LissomError(f"The character has no {settings.limb.value.lower()}.")
    return limb
