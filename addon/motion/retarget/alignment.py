"""Gives each joint the axes of its anatomy, whatever its roll and its rest pose.

A joint's anatomical orientation is the identity for a body in a T pose, palms down and feet flat.
Limbs and fingers are aligned by direction. The trunk, shoulders and feet are aligned by how they
rest, since riggers put those joints in different places within the same shape.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import matrices, rotations
from ..arrays import Floats, cross, dot, flatten, length, smoothstep, unit
from ..body import Body, Limb
from ..markup import Role, Side
from ..skeleton import NONE
from . import reference, slots
from .reference import Reference
from .slots import Piece, Slot

RIGHT, FORWARD, UP = np.eye(3)
DIGITS = (Role.THUMB, Role.FINGER)

_CLEAR_BEND = np.sin(np.radians([12.0, 28.0]))  # from where the plane of a bend counts, to fully
_ASKEW = np.radians(5)
_USUAL_ANKLE = 0.1  # leg lengths above the ball, where no flat foot shows it
_USUAL_SOLE = 0.025  # leg lengths from the ball down to the floor


@dataclass(frozen=True, eq=False)
class Alignment:
    body: Body
    reference: Reference
    joints: dict[Slot, tuple[int, ...]]
    axes: Floats  # for each joint: its orientation times this is its anatomical orientation

    @staticmethod
    def of(body: Body, pose: Reference) -> "Alignment":
        joints = slots.of(body)
        frames = _Surveyor(body, pose, joints).frames()
        own = matrices.rotation_of(pose.posed)
        return Alignment(body, pose, joints, rotations.multiply(rotations.inverse(own), frames))

    def turned(self, slot: Slot, turn: Floats) -> "Alignment":
        axes, joints = self.axes.copy(), list(self.joints.get(slot, ()))
        axes[joints] = rotations.multiply(axes[joints], turn)
        return replace(self, axes=axes)

    @cached_property
    def limbs(self) -> dict[Slot, Limb]:
        return slots.limbs_of(self.body)

    @cached_property
    def sockets(self) -> list[int]:
        """The joints whose middle is the pelvis: the hind legs', or else the hips."""
        hind = (own for slot, own in self.limbs.items() if not slot.number)
        return [limb.upper for limb in hind if limb.role is Role.LEG] or [self.body.hips]

    @cached_property
    def home(self) -> Floats:
        """The origin of puppet space, in armature space."""
        body = self.body
        if (self._stands_at_rest and body.upright is body) or not body.legs:
            return body.home
        return flatten(body.skeleton.heads[body.hips if body.root == NONE else body.root], body.up)

    @cached_property
    def soles(self) -> Floats:
        """For each leg, the height of its ball above the floor when planted, in leg lengths."""
        body = self.body
        if not self._stands_at_rest:
            return np.full(len(body.legs), _USUAL_SOLE)
        return ((body.balls(body.skeleton.rest)[0] - body.home) @ body.up + body.sunk) / body.size

    @cached_property
    def ankles(self) -> Floats:
        """For each leg, the height of its ankle above the floor when flat, in leg lengths."""
        body, posed = self.body, self.reference.posed
        heights = np.zeros(len(body.legs))
        for number, leg in enumerate(body.legs):
            top = (leg.lower, np.zeros(3)) if slots.is_kneeless(body, leg) else body.ankle(leg)
            ankle, ball = (_place(posed, *mark) for mark in (top, body.ball(leg)))
            flat = rotations.multiply(matrices.rotation_of(posed[leg.tip]), self.axes[leg.tip])
            heights[number] = (ankle - ball) @ rotations.rotate(flat, UP) / body.size
        return heights + self.soles

    @cached_property
    def datum(self) -> float:
        """The height from which the pelvis is measured, which is a leg length below it standing."""
        body = self.body
        hind = [n for n, leg in enumerate(body.legs) if leg.upper in self.sockets]
        if hind:
            return float(self.ankles[hind].mean())
        return float((body.skeleton.heads[body.hips] - self.home) @ body.up) / body.size - 1.0

    @cached_property
    def space(self) -> Floats:
        """The matrix from puppet space to armature space."""
        return matrices.compose(self.home, self.facing, np.full(3, self.body.size))

    @cached_property
    def facing(self) -> Floats:
        """The body's own axes, which may be turned between those of the armature."""
        body = self.body
        heading = body.heading(body.hips_right(body.skeleton.rest)[0])
        is_askew = self._stands_at_rest and _ASKEW < abs(heading) < np.pi / 3
        return rotations.multiply(
            rotations.from_vector(heading * is_askew * body.up), body.rest_axes
        )

    @cached_property
    def root_lift(self) -> Floats:
        """The matrix that brings the root up to the floor, where the whole rig rests under it."""
        body = self.body
        depth = (self.home - body.skeleton.heads[body.root]) @ body.up
        is_under = body.root != NONE and body.sunk and depth > 0.5 * body.sunk
        return matrices.compose(body.sunk * bool(is_under) * body.up, rotations.IDENTITY)

    def ends(self, slot: Slot) -> Floats:
        """Where each joint of a slot ends, as a share of the length along it."""
        steps = length(np.diff(_line(self.body, self.reference.posed, self.joints, slot), axis=0))
        steps = steps + 1e-6 * self.body.size
        return np.cumsum(steps) / steps.sum()

    @cached_property
    def _stands_at_rest(self) -> bool:
        body = self.body
        heights = body.balls(body.skeleton.rest)[0] @ body.up / body.size
        is_down = body.upright is body or bool((np.abs(heights) < _USUAL_ANKLE).all())
        return is_down and reference.of(body).is_neutral


def pointing(slot: Slot) -> Floats:
    """The direction of a limb or a finger in the T pose."""
    return -UP if slot.role is Role.LEG else RIGHT * (-1.0 if slot.side is Side.LEFT else 1.0)


def hinge(slot: Slot) -> Floats:
    """The axis about which an elbow or a human knee flexes, in the T pose."""
    return -RIGHT if slot.role is Role.LEG else cross(pointing(slot), FORWARD)


def swung(frame: Floats, axis: Floats, direction: Floats) -> Floats:
    """Turned the shortest way, so that one of its own axes lies along a direction."""
    return rotations.multiply(rotations.between(rotations.rotate(frame, axis), direction), frame)


def angle_about(axis: Floats, start: Floats, end: Floats) -> Floats:
    start, end = flatten(start, axis), flatten(end, axis)
    return np.arctan2(dot(cross(start, end), axis), dot(start, end))


class _Surveyor:
    """Finds the anatomical orientation of each joint in the reference pose."""

    def __init__(self, body: Body, pose: Reference, joints: dict[Slot, tuple[int, ...]]) -> None:
        self._body, self._posed, self._joints = body, pose.posed, joints
        self._is_neutral = pose.is_neutral
        self._frames = np.tile(self._stance(), (len(body.skeleton), 1))

    def frames(self) -> Floats:
        if not self._is_neutral:
            self._straighten_trunk()
        for slot, limb in slots.limbs_of(self._body).items():
            self._limb(slot, limb)
        for slot in (slot for slot in self._joints if slot.role in DIGITS):
            self._digit(slot)
        return self._frames

    def _line(self, slot: Slot) -> Floats:
        return _line(self._body, self._posed, self._joints, slot)

    def _above(self, joint: int) -> Floats:
        """The frame of the nearest joint above that has one of its own."""
        known = {joint for own in self._joints.values() for joint in own}
        line = self._body.skeleton.lineage(joint)[:-1]
        return self._frames[next((j for j in reversed(line) if j in known), self._body.hips)]

    def _stance(self) -> Floats:
        body, heads = self._body, matrices.origin(self._posed)
        pair = [[leg.upper for leg in body.legs if leg.side is s] for s in (Side.LEFT, Side.RIGHT)]
        if not all(pair) or body.is_on_all_fours:
            return body.rest_axes
        right = unit(heads[pair[1][0]] - heads[pair[0][0]])
        up = body.up if self._is_neutral else reference.trunk_direction(body, self._posed)
        return _frame(flatten(right, up), up) if flatten(right, up).any() else body.rest_axes

    def _straighten_trunk(self) -> None:
        """With no upright pose to go by, take the bones' own axes that come nearest."""
        for slot in (slots.HIPS, slots.SPINE, slots.NECK, slots.HEAD):
            for joint in self._joints.get(slot, ()):
                axes = matrices.square_axes(self._posed[joint]).T
                axes = np.vstack([axes, -axes])
                right, _, up = rotations.to_matrix(self._above(joint)).T
                up = axes[np.argmax(axes @ up)]
                self._frames[joint] = _frame(axes[np.argmax(axes @ flatten(right, up))], up)
        for slot in (own for own in self._joints if own.role in (Role.SHOULDER, Role.TAIL)):
            joints, line = list(self._joints[slot]), self._line(slot)
            self._frames[joints] = self._above(joints[0])
            if slot.role is Role.SHOULDER:
                self._frames[joints] = swung(
                    self._frames[joints[0]], pointing(slot), line[-1] - line[0]
                )

    def _limb(self, slot: Slot, limb: Limb) -> None:
        frame, axis = self._above(limb.upper), pointing(slot)
        pieces = [own for p in (Piece.UPPER, Piece.LOWER) if (own := slot.at(p)) in self._joints]
        ways = [unit(self._line(own)[-1] - self._line(own)[0]) for own in pieces]
        frame = swung(frame, axis, ways[0])
        bend = cross(ways[0], ways[-1])
        usual = rotations.rotate(frame, hinge(slot))
        if self._is_neutral:  # a rest pose may bend a joint backward, as a dog's elbow is
            bend *= np.copysign(1.0, bend @ usual)
        twist = angle_about(ways[0], usual, bend) * smoothstep(length(bend), *_CLEAR_BEND)
        frame = rotations.multiply(rotations.from_vector(ways[0] * twist), frame)
        for piece, way in zip(pieces, ways, strict=True):
            frame = self._frames[list(self._joints[piece])] = swung(frame, axis, way)
        if (end := slot.at(Piece.END)) in self._joints:
            joints = [*self._joints[end], *self._joints.get(slot.at(Piece.TOE), ())]
            is_leg = slot.role is Role.LEG
            self._frames[joints] = self._foot(limb, frame) if is_leg else self._hand(end, frame)

    def _foot(self, leg: Limb, shin: Floats) -> Floats:
        body = self._body
        along = _place(self._posed, *body.ball(leg)) - matrices.origin(self._posed[leg.tip])
        if self._is_neutral:
            flat = self._frames[body.hips]
            _, forward, up = rotations.to_matrix(flat).T
            is_toed = along @ forward > 0.7 * length(flatten(along, up)) > 0.3 * length(along)
            return swung(flat, FORWARD, flatten(along, up)) if is_toed else flat
        slope = min(_USUAL_ANKLE * body.size / max(float(length(along)), 1e-9), 0.8)
        return swung(shin, np.sqrt(1 - slope**2) * FORWARD - slope * UP, along)

    def _hand(self, slot: Slot, forearm: Floats) -> Floats:
        heads, hand = matrices.origin(self._posed), self._joints[slot][0]
        knuckles = heads[
            [own[0] for at, own in self._joints.items() if at[:2] == (Role.FINGER, slot.side)]
        ]
        along = unit(knuckles.mean(axis=0) - heads[hand]) if len(knuckles) else np.zeros(3)
        if len(knuckles) < 2 or not along.any():
            return forearm
        frame = swung(forearm, pointing(slot), along)
        twist = angle_about(along, rotations.rotate(frame, FORWARD), knuckles[0] - knuckles[-1])
        return rotations.multiply(rotations.from_vector(along * twist), frame)

    def _digit(self, slot: Slot) -> None:
        joints = self._joints[slot]
        frame = self._above(joints[0])
        for joint, way in zip(joints, np.diff(self._line(slot), axis=0), strict=True):
            is_long = length(way) > 1e-4 * self._body.size
            frame = self._frames[joint] = swung(frame, pointing(slot), way) if is_long else frame


def _line(body: Body, posed: Floats, joints: dict[Slot, tuple[int, ...]], slot: Slot) -> Floats:
    """The head of each joint of a slot, and then where the last one ends."""
    skeleton, own = body.skeleton, joints[slot]
    children = skeleton.children[own[-1]]
    starts = (other[0] for at, other in joints.items() if at.side is slot.side)
    onward = [joint for joint in starts if joint in children and slot.role is not Role.TAIL]
    onward = onward or (list(children) if len(children) == 1 and slot.piece is Piece.WHOLE else [])
    is_handless = slot.piece is Piece.LOWER and slot.at(Piece.END) not in joints
    end = (
        (onward[0], np.zeros(3))
        if onward and not is_handless
        else (own[-1], skeleton.tips[own[-1]])
    )
    return np.vstack([matrices.origin(posed[list(own)]), _place(posed, *end)])


def _place(posed: Floats, joint: int, point: Floats) -> Floats:
    return matrices.apply_to_points(posed[joint], point)


def _frame(right: Floats, up: Floats) -> Floats:
    right, up = unit(right), unit(up)
    return rotations.from_matrix(np.column_stack([right, cross(up, right), up]))
