"""A skeleton together with its markup: what layers know about a character."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..errors import LissomError
from . import matrices, rotations
from .arrays import Floats, cross, distance, dot, flatten, length, smoothstep, unit
from .markup import LIMB_ROLES, Chain, Markup, Role, Side
from .pose import Pose
from .skeleton import NONE, Skeleton

_LEANING = np.radians(20)
_TURNED_AWAY = np.radians([55, 110]).tolist()
_FOOT = 0.15  # leg lengths from the ankle forward to the ball


@dataclass(frozen=True)
class Span:
    """A chain of the markup, as joints."""

    role: Role
    side: Side
    joints: tuple[int, ...]


@dataclass(frozen=True)
class Limb(Span):
    upper: int
    lower: int
    end: int  # `NONE` for a limb that stops at the tail of `lower`

    @property
    def tip(self) -> int:
        return self.lower if self.end == NONE else self.end


class Body:
    """Chains that cannot be used are left out, and named in `warnings`."""

    def __init__(self, skeleton: Skeleton, markup: Markup) -> None:
        if markup.hips not in skeleton.index:
            raise LissomError(f"The hips bone '{markup.hips}' is missing; pick it under Character.")
        self.up, self.forward = markup.up.vector, markup.forward.vector
        if self.up @ self.forward:
            raise LissomError("Forward and Up are the same axis; change one under Character.")
        self.right = cross(self.forward, self.up)
        self.skeleton = skeleton
        self.size, self.girth, self.sunk = markup.size, markup.girth, markup.sunk
        self.hips = skeleton.index[markup.hips]
        self.root = skeleton.index.get(markup.root, NONE)
        self.warnings: list[str] = []
        if markup.root and self.root == NONE:
            self.warnings.append(f"The root bone '{markup.root}' is missing.")
        self.spans = [span for chain in markup.chains if (span := self._resolve(chain))]
        self.limbs = [span for span in self.spans if isinstance(span, Limb)]
        self.legs = [limb for limb in self.limbs if limb.role is Role.LEG]

    def joints(self, role: Role) -> list[int]:
        return [joint for span in self.spans if span.role is role for joint in span.joints]

    @cached_property
    def carriers(self) -> list[int]:
        """The root and what is above it: they hold the travel, and are no part of a pose."""
        return self.skeleton.lineage(self.root)

    @cached_property
    def leg_joints(self) -> list[int]:
        return self.skeleton.below([leg.upper for leg in self.legs])

    @cached_property
    def neck(self) -> list[int]:
        """From the first joint of the neck to the first head."""
        heads = self.joints(Role.HEAD)[:1]
        above = self.skeleton.lineage(heads[0]) if heads else range(len(self.skeleton))
        return [joint for joint in self.joints(Role.NECK) if joint in above] + heads

    @cached_property
    def head(self) -> int:
        """What carries the face: the head, or else a joint that is named so, or the hips."""
        named = [j for j, name in enumerate(self.skeleton.names) if "head" in name.lower()]
        return (self.neck[-1:] or named or [self.hips])[0]

    @cached_property
    def chest(self) -> int:
        """The last joint of the spine, or else the hips."""
        return (self.joints(Role.SPINE) or [self.hips])[-1]

    @cached_property
    def leading_leg(self) -> int:
        """The number of the hindmost on the left, which a gait's phase goes by."""
        ranks = [(leg.side is not Side.LEFT, self.row(leg)) for leg in self.legs]
        return ranks.index(min(ranks))

    @cached_property
    def is_on_all_fours(self) -> bool:
        """Whether some legs stand under the far end of the spine."""
        carried = self.skeleton.below(self.joints(Role.SPINE))
        return len(self.legs) > 2 and any(leg.upper in carried for leg in self.legs)

    @cached_property
    def rest_axes(self) -> Floats:
        """The rotation that takes X, Y, Z to the character's right, forward and up."""
        return rotations.from_matrix(np.column_stack([self.right, self.forward, self.up]))

    def ball(self, leg: Limb) -> tuple[int, Floats]:
        """Where a foot meets the ground: a joint, and a point in that joint's space."""
        if leg.joints[-1] != leg.tip:
            return leg.joints[-1], np.zeros(3)
        return leg.tip, self._toeless_ball(leg)

    def balls(self, pose: Pose) -> Floats:
        """Armature-space points (samples, legs, 3)."""
        return self.skeleton.points(pose, [self.ball(leg) for leg in self.legs])

    @cached_property
    def upright(self) -> "Body":
        """The same body with its rest pose stood on its feet, if a file has it leaning or lying."""
        skeleton, trunk = self.skeleton, self.neck or self.joints(Role.SPINE)
        if len(self.legs) != 2 or not trunk or not self.joints(Role.ARM):
            return self
        ankles = skeleton.points(skeleton.rest, [self.ankle(leg) for leg in self.legs])[0].mean(0)
        right = self.hips_right(skeleton.rest)[0]
        up = unit(flatten(skeleton.heads[trunk[-1]] - ankles, right))
        leaning = rotations.from_matrix(np.column_stack([right, cross(up, right), up]))
        # A stooped creature is not leaning, as long as its hips are over its feet.
        is_over_feet = unit(skeleton.heads[self.hips] - ankles) @ self.up > np.cos(_LEANING)
        if (is_over_feet and right @ self.right > np.cos(_LEANING)) or not up.any():
            return self
        turn = rotations.multiply(self.rest_axes, rotations.inverse(leaning))
        motion = matrices.compose(0.1 * self.size * self.up - rotations.rotate(turn, ankles), turn)
        stood, moved = copy.copy(self), skeleton.below([self.hips])
        rest = skeleton.rest_matrices.copy()
        rest[moved] = motion @ rest[moved]
        stood.skeleton, stood.sunk = replace(skeleton, rest_matrices=rest), 0.0
        stood.upright = stood
        return stood

    @cached_property
    def soles(self) -> Floats:
        """The height of each ball above the ground when planted, if the rest pose stands on it."""
        heights = self.balls(self.upright.skeleton.rest)[0] @ self.up
        return np.where((heights >= 0) & (heights < 0.12 * self.size), heights, 0.02 * self.size)

    @cached_property
    def home(self) -> Floats:
        """The point on the ground that travels: under the root, or else amid the legs."""
        skeleton = self.upright.skeleton
        heights = self.balls(skeleton.rest)[0] @ self.up - self.soles
        carriers = [leg.upper for leg in self.legs] if len(self.legs) > 2 else [self.hips]
        middle = skeleton.heads[carriers if self.root == NONE else [self.root]].mean(axis=0)
        return (
            flatten(middle, self.up)
            + (heights.min() + self.upright.sunk if self.legs else 0.0) * self.up
        )

    def depth_at_rest(self, pose: Pose) -> float:
        """How far the rest pose's soles are below the origin, if `pose` stands nearer to it."""
        rest, posed = (
            (self.balls(own)[0] @ self.up - self.soles).min(initial=np.inf)
            for own in (self.skeleton.rest, pose)
        )
        return -float(rest) if rest < -0.3 * self.size and posed > 0.5 * rest else 0.0

    def row(self, leg: Limb) -> int:
        """How many legs of the same side are behind it."""
        ahead = self.skeleton.heads @ self.forward
        return sum(o.side is leg.side and ahead[o.upper] < ahead[leg.upper] for o in self.legs)

    def ankle(self, limb: Limb) -> tuple[int, Floats]:
        """Where the lower bone ends, as a joint and a point in its space."""
        return limb.tip, self.skeleton.tips[limb.lower] * (limb.end == NONE)

    def limb_points(self, pose: Pose, limbs: Sequence[Limb]) -> Floats:
        """Samples by limbs by the top, middle and end of each, in armature space."""
        head = np.zeros(3)
        marks = [m for b in limbs for m in ((b.upper, head), (b.lower, head), self.ankle(b))]
        return self.skeleton.points(pose, marks).reshape(len(pose), len(limbs), 3, 3)

    def bends(self, pose: Pose) -> Floats:
        """How far each knee and elbow is from straight: samples by limbs, in radians."""
        bones = unit(np.diff(self.limb_points(pose, self.limbs), axis=2))
        return np.arccos(np.clip(dot(bones[:, :, 0], bones[:, :, 1]), -1.0, 1.0))

    def facing(self, pose: Pose, travel: Floats) -> Floats:
        """The character's forward direction at each sample."""
        turn = self._turn(pose, travel)[:, None]
        return matrices.apply_to_vectors(
            travel, np.cos(turn) * self.forward - np.sin(turn) * self.right
        )

    @cached_property
    def knee_sides(self) -> Floats:
        """For each leg, 1 if it bends forward and else -1."""
        return np.array([1.0 if self.bends_forward(leg) else -1.0 for leg in self.legs])

    def bends_forward(self, leg: Limb) -> bool:
        """Whether the knee points forward, as ours do, or back like a dog's elbow."""
        hip, knee = self.skeleton.heads[[leg.upper, leg.lower]]
        ankle = self.skeleton.tails[leg.lower] if leg.end == NONE else self.skeleton.heads[leg.end]
        bulge = float(flatten(knee - hip, unit(ankle - hip)) @ self.forward)
        if abs(bulge) > 0.06 * distance(hip, ankle):
            return bulge > 0
        is_foreleg = (hip - self.skeleton.heads[self.hips]) @ self.forward > 0.4 * self.size
        return not is_foreleg

    def root_motion(self, pose: Pose) -> Floats:
        """How far the root bone has moved and turned from rest: (samples, 4, 4), unscaled."""
        posed = self.skeleton.matrices(pose, [self.root])[:, 0]
        if self.root == NONE:
            return posed
        rigid = matrices.compose(matrices.origin(posed), matrices.rotation_of(posed))
        return rigid @ matrices.inverse(self.skeleton.rest_matrices[self.root])

    def hips_right(self, pose: Pose) -> Floats:
        """The hips' right-hand direction. Taken from the legs, as a rest pose may be unusable."""
        pair = [
            next((leg.upper for leg in self.legs if leg.side is side), NONE)
            for side in (Side.LEFT, Side.RIGHT)
        ]
        if NONE not in pair:
            sockets = matrices.origin(self.skeleton.matrices(pose, pair))
            return unit(sockets[:, 1] - sockets[:, 0])
        at_rest = self.right @ self.skeleton.rest_matrices[self.hips, :3, :3]
        return rotations.rotate(self.skeleton.orientations(pose, [self.hips])[:, 0], at_rest)

    def heading(self, right: Floats) -> Floats:
        """Radians turned to the left, given a right-hand direction."""
        return np.arctan2(dot(right, self.forward), dot(right, self.right))

    def axes(self, pose: Pose, travel: Floats) -> Floats:
        """Per sample, the rotation that takes X, Y, Z to right, forward and up."""
        turn = rotations.from_vector(self._turn(pose, travel)[:, None] * self.up)
        turned = rotations.multiply(rotations.from_matrix(travel[:, :3, :3]), turn)
        return rotations.multiply(turned, self.rest_axes)

    def _turn(self, pose: Pose, travel: Floats) -> Floats:
        """Radians that the character faces to the left of its travel.

        The root sets the heading, so a bladed stance still recoils straight back. The hips take
        over where there is no root, or where they turn their back on it.
        """
        right = matrices.apply_to_vectors(travel.swapaxes(-1, -2), self.hips_right(pose))
        turn = self.heading(right)
        if self.root != NONE:
            turn *= smoothstep(np.abs(turn), *_TURNED_AWAY)
        return turn * smoothstep(length(flatten(right, self.up)), 0.05, 0.3)  # lying on one side

    def _toeless_ball(self, leg: Limb) -> Floats:
        """The end of the foot, unless that lies under the floor that the root is on."""
        skeleton, tip = self.skeleton, self.skeleton.tips[leg.tip]
        if self.root == NONE or leg.end == NONE or len(self.legs) != 2:
            return tip
        rest, floor = skeleton.rest_matrices[leg.tip], skeleton.heads[self.root] @ self.up
        ankle, end = (matrices.apply_to_points(rest, own) @ self.up for own in (0.0 * tip, tip))
        if ankle < floor or end > floor - 0.05 * self.size:
            return tip
        ahead = _FOOT * self.size * self.forward + (floor - ankle) * self.up
        return matrices.apply_to_vectors(matrices.inverse(rest), ahead)

    def _resolve(self, chain: Chain) -> Span | None:
        label = chain_label(chain.role, chain.side)
        index = self.skeleton.index
        is_limb = chain.role in LIMB_ROLES
        needed = [chain.first, chain.last, *([chain.middle] if is_limb else [])]
        for name in needed + ([chain.end] if is_limb and chain.end else []):
            if name not in index:
                cause = f"its bone '{name}' is missing" if name else "a bone is not picked"
                self.warnings.append(f"{label} is left out because {cause}.")
                return None
        joints = tuple(self.skeleton.path(index[chain.first], index[chain.last]))
        if not joints:
            self.warnings.append(f"{label}: '{chain.last}' is not below '{chain.first}'.")
            return None
        if not is_limb:
            return Span(chain.role, chain.side, joints)
        lower, end = index[chain.middle], index.get(chain.end, NONE)
        if lower not in joints[1:] or (end != NONE and (end not in joints or end <= lower)):
            self.warnings.append(f"{label}: its bones are not in order below '{chain.first}'.")
            return None
        return Limb(chain.role, chain.side, joints, joints[0], lower, end)


def chain_label(role: Role, side: Side) -> str:
    return role.value if side is Side.CENTER else f"{side.value} {role.value}"
