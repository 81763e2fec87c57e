"""Look and Aim: turns the torso, a weapon, the head and the eyes toward their targets."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

import numpy as np

from ..errors import LissomError
from ..motion import footing, gaze, matrices, rotations
from ..motion.arrays import Floats, length, smoothstep, unit
from ..motion.gaze import Pointer
from ..motion.markup import Direction, Role
from ..motion.springs import Chase, Spring
from .block import Block
from .kind import Context, Settings, Solver, Tier
from .schema import Refers, Unit, setting

_BEHIND = np.radians(125)  # past this a target is given up, so that it can cross without a snap
_EYE_HEIGHT = 0.11  # leg lengths above the head's joint, for a rig without eyes


class Aimer(Enum):
    TORSO = "Torso"
    ARM = "Arm"


@dataclass(frozen=True)
class Gaze:
    target: str = setting("", "Follow this object", refers=Refers.OBJECT)
    sideways: float = setting(
        np.radians(70), "Turn no further than this to either side", unit=Unit.ANGLE, limits=(0, 3.1)
    )
    vertical: float = setting(
        np.radians(50),
        "Turn no further than this up or down",
        label="Up and Down",
        unit=Unit.ANGLE,
        limits=(0, 1.55),
    )
    lag: float = setting(
        0.35,
        "Catch up with the target in this time",
        unit=Unit.SECONDS,
        limits=(0, 60),
        slider=(0, 2),
    )


@dataclass(frozen=True)
class Look(Settings):
    kind = "look"
    label = "Look and Aim"
    description = "Turn the eyes, head and torso toward targets, and point a weapon exactly"
    tier = Tier.TARGETS

    head: Gaze = setting(Gaze(), "Turn the neck and head")
    torso: Gaze = setting(Gaze("", np.radians(45), np.radians(30), 0.7), "Turn the spine")
    eyes: Gaze = setting(Gaze("", np.radians(35), np.radians(25), 0.08), "Turn the eyes")
    aim: Gaze = setting(Gaze("", np.radians(100), np.radians(70), 0.0), "Point a weapon")
    follow: float = setting(
        0.35,
        "Turn the torso this much toward the head's target, when it has none of its own",
        label="Torso Follows",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )
    left_eye: str = setting(
        "", "Turn this bone; with none, eyes are found by name", refers=Refers.BONE
    )
    right_eye: str = setting(
        "", "Turn this bone; with none, eyes are found by name", refers=Refers.BONE
    )
    weapon: str = setting(
        "", "Point this object, which must be parented to one of the bones", refers=Refers.OBJECT
    )
    weapon_bone: str = setting(
        "", "Point this bone, if no object is chosen", label="Bone", refers=Refers.BONE
    )
    axis: Direction = setting(Direction.Y, "Point this axis of the weapon, from its origin")
    aimer: Aimer = setting(
        Aimer.TORSO, "Turn the torso, which keeps a grip with both hands, or one arm", label="Turn"
    )

    def prepare(self, context: Context) -> Solver:
        return _LookSolver(self, context)


class _LookSolver(Solver):
    has_state = True

    def __init__(self, settings: Look, context: Context) -> None:
        self._settings, self._context, self._body = settings, context, context.body
        body, skeleton, spine = self._body, self._body.skeleton, self._body.joints(Role.SPINE)
        leads = settings.head.target
        eyes = [
            context.joint(bone) for bone in (settings.left_eye, settings.right_eye) if bone
        ] or gaze.find_eyes(body)
        # In the order of solving: what each turns, how it follows, and its share of the turn.
        self._parts: list[tuple[Pointer, Gaze, float | None]] = []
        if settings.torso.target or (
            leads and spine and settings.follow and not settings.aim.target
        ):
            share = 1.0 if settings.torso.target else settings.follow
            torso = replace(settings.torso, target=settings.torso.target or leads)
            self._parts.append((self._facing(spine, "spine"), torso, share))
        if settings.aim.target:
            self._parts.append((self._weapon(), settings.aim, None))
        if leads:
            head = self._facing(body.neck or [body.hips] * (not spine) or spine[-1:], "head")
            origin = (
                skeleton.heads[eyes].mean(axis=0)
                if eyes
                else skeleton.heads[head.joint]
                + _EYE_HEIGHT * body.size * body.up * bool(body.neck)
            )
            inward = matrices.inverse(skeleton.rest_matrices[head.joint])
            self._parts.append(
                (
                    replace(head, origin=matrices.apply_to_points(inward, origin)),
                    settings.head,
                    None,
                )
            )
        if settings.eyes.target and not eyes:
            self.warnings = ["No eye bones were found; pick them under Eyes."]
        if target := settings.eyes.target or leads:
            self._parts += [
                (self._facing([eye], "eyes"), replace(settings.eyes, target=target), None)
                for eye in eyes
            ]
        if not self._parts and not self.warnings:
            raise LissomError("Choose a target.")
        self._eyes, self._tracks = (
            eyes,
            {own.target: context.track(own.target) for _, own, _ in self._parts},
        )

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        body, skeleton, pose = self._body, self._body.skeleton, block.pose.copy()
        axes, inward = body.axes(pose, block.travel), matrices.inverse(block.placement)
        # A character that is tumbling has no use for a target.
        upright = smoothstep(
            rotations.rotate(gaze.axes_of(body, pose, body.hips), np.array([0.0, 0.0, 1.0]))
            @ body.up,
            0.0,
            0.5,
        )
        chases, middle = list[Chase | None](), np.zeros(len(block))
        for (pointer, own, share), last in zip(
            self._parts, state or [None] * len(self._parts), strict=True
        ):
            is_eye, is_aim = pointer.joint in self._eyes, own is self._settings.aim
            frame = gaze.axes_of(body, pose, skeleton.parents[pointer.joint]) if is_eye else axes
            pivot = skeleton.points(pose, [(pointer.chain[-1], np.zeros(3))])[:, 0]
            target = matrices.origin(self._tracks[own.target].at(block.times))
            offset = matrices.apply_to_points(inward, target) - pivot
            angles = _within(gaze.angles(frame, offset), own, middle * (not is_eye and not is_aim))
            if own.lag:
                angles, _, last = Spring.settling(own.lag, 0.0).chase(block.times, angles, last)
            chases.append(last)
            attention = np.clip(angles[:, 2], 0.0, 1.0) * upright
            if share is None:
                goal = pivot + gaze.direction(frame, angles) * length(offset)[:, None]
                gaze.point(skeleton, pose, pointer, frame, goal, attention)
            else:
                gaze.face(skeleton, pose, pointer, frame, angles, attention * share)
            if not is_eye:
                middle = angles[:, 0] * attention * (1.0 if share is None else share)
        if body.is_on_all_fours:
            footing.hold(body, pose, block.feet, np.ones(block.feet.contact.shape), block.travel)
        return replace(block, pose=pose), chases

    def _facing(self, chain: list[int], label: str) -> Pointer:
        """What points the way that the character faces at rest."""
        if not chain:
            raise LissomError(f"The character has no {label}.")
        forward = self._body.forward @ self._body.skeleton.rest_matrices[chain[-1], :3, :3]
        return Pointer(tuple(chain), chain[-1], np.zeros(3), forward)

    def _weapon(self) -> Pointer:
        settings, body, context = self._settings, self._body, self._context
        bone, offset = settings.weapon_bone, np.eye(4)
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
        offset = (
            matrices.inverse(body.skeleton.rest_matrices[joint]) @ context.rest_of(bone) @ offset
        )
        line = body.skeleton.lineage(joint)
        arms = [limb.upper for limb in body.limbs if limb.role is Role.ARM]
        wanted = arms if settings.aimer is Aimer.ARM else body.joints(Role.SPINE)
        chain = tuple(j for j in line if j in wanted) or (joint,)
        return Pointer(
            chain,
            joint,
            matrices.origin(offset),
            unit(matrices.apply_to_vectors(offset, settings.axis.vector)),
        )


def _within(angles: Floats, own: Gaze, middle: Floats) -> Floats:
    """Yaw and pitch inside the limits, which center on the yaw `middle`; then the attention."""
    yaw, pitch = angles.T
    attention = 1.0 - smoothstep(np.abs(yaw), max(_BEHIND, own.sideways), np.pi)
    yaw = np.clip(yaw, middle - own.sideways, middle + own.sideways)
    return np.column_stack(
        [yaw * attention, np.clip(pitch, -own.vertical, own.vertical), attention]
    )
