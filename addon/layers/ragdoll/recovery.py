"""From where a body lies, back into the animation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...motion.analysis.clip import Clip
from ...motion.choices import Role
from ...motion.feet import stepping_blend
from ...motion.math import matrices, rotations
from ...motion.math.arrays import Floats, flatten, length, lerp, smoothstep
from ...motion.ragdoll import get_ups
from ...motion.ragdoll.figure import RagdollFigure
from ...motion.skeleton import posing
from ...motion.skeleton.body import Body
from ...motion.skeleton.markup import Limb
from ...motion.skeleton.pose import Pose
from ..common import overlay
from ..stack.block import Block, mix

_LYING = 0.7  # a body has to get up if the upward part of its spine is less than this
_SITTING = 0.45  # or if its hips are lower than this, in leg lengths
_LONG_SWING, _DETOUR = np.radians([80, 140]), 0.7  # of an arm; and of the way to its rest pose
_LATEST_ENTRY = 1.2  # seconds into a built-in get-up, for a body that sits or kneels already


@dataclass(frozen=True, eq=False)
class Recovery:
    figure: RagdollFigure
    clips: Sequence[Clip | None]  # from face down, and from face up
    blend: float  # seconds
    armed: frozenset[Limb]  # the arms that hold a prop

    @property
    def _body(self) -> Body:
        return self.figure.physique.body

    def recovered(self, block: Block, shown: Block, lying: Block) -> Block:
        """`block` is the animation, `shown` the fall, and `lying` the moment that it ends."""
        return self.blended(shown, self._risen(block, lying), float(lying.times[0]))

    def blended(self, first: Block, second: Block, start: float) -> Block:
        """The feet step to their new places, and the body neither dips into the ground nor hops."""
        body, share = self._body, np.clip((first.times - start) / max(self.blend, 1e-6), 0.0, 1.0)
        result = first.where(share >= 1, second)
        if not len(rows := np.flatnonzero((share > 0) & (share < 1))):
            return result
        first, second, eased = first[rows], second[rows], smoothstep(share[rows])
        mixed = mix(body, first, second, np.repeat(eased[:, None], len(body.skeleton), axis=1))
        mixed.pose.rotation[...] = _turns_between(body, first.pose, second.pose, eased)
        before, after, now = (
            get_ups.lowest(self.figure.physique, one.pose, self.figure.joints)
            for one in (first, second, mixed)
        )
        posing.shift_hips(body, mixed.pose, np.outer(lerp(before, after, eased) - now, body.up))
        result = Block.join([result[: rows[0]], mixed, result[rows[-1] + 1 :]])
        if not body.legs:
            return result
        ends, stepped = (first.pose, second.pose), result.pose.copy()
        stepping_blend.step_between(body, part := stepped[rows], ends, share[rows], mixed.travel)
        stepped[rows] = part
        return replace(result, pose=posing.steadied(result.pose, stepped, result.times))

    def _risen(self, block: Block, lying: Block) -> Block:
        """The animation, moved to where the body lies, after whatever gets it up."""
        body, end, (_, forward, spine) = self._body, float(lying.times[0]), self._trunk(lying)
        is_up = spine @ body.up >= _LYING
        if clip := None if is_up else self.clips[int(forward @ body.up > 0)]:
            return self._by_clip(block, lying, clip)
        if get_ups.suits(body) and not (is_up and self._height(lying)[0] > _SITTING * body.size):
            is_face_up = bool(forward @ body.up > 0 or is_up)
            return self._by_get_up(block, lying, is_face_up=is_face_up)
        below = block.at(np.array([end]))
        return block.moved(body, np.broadcast_to(self._onto(below, lying), block.travel.shape))

    def _by_clip(self, block: Block, lying: Block, clip: Clip) -> Block:
        end = float(lying.times[0])
        resumed = end + max(clip.duration - self.blend, 0.0)
        first = self._playing(block[:1], clip, np.zeros(1), np.eye(4))
        place = self._onto(first, lying, along_spine=True)
        at = np.clip(block.times - end, 0.0, clip.duration)
        stood = place @ clip.travel_at(np.array([resumed - end]))
        return self._resumed(self._playing(block, clip, at, place), block, stood, resumed)

    def _by_get_up(self, block: Block, lying: Block, *, is_face_up: bool) -> Block:
        """It holds its first pose while the fall blends into it, so that no support slides."""
        body, get_up = (
            self._body,
            get_ups.fitted(self.figure.physique, self.armed, is_face_up=is_face_up),
        )
        unmoved = block.moved(body, matrices.inverse(block.travel))
        early = get_up.times[get_up.times < _LATEST_ENTRY]
        options = replace(unmoved[np.zeros(len(early), int)], pose=get_up.pose[: len(early)])
        spines = rotations.to_matrix(self.figure.orientations(options.pose)[:, 0])[..., 2]
        misfits = np.abs((spines - self._trunk(lying)[2]) @ body.up)
        misfits += np.abs(self._height(options) - self._height(lying)) / body.size + 0.3 * early
        entry, start = int(misfits.argmin()), float(lying.times[0]) + self.blend
        place = self._onto(options[entry : entry + 1], lying, along_spine=True)
        at = early[entry] + np.maximum(block.times - start, 0.0)
        pose, joints = unmoved.pose.copy(), posing.posed_joints(body, get_up.pose)
        pose[:, joints] = get_up.pose[:, joints].resample(get_up.times, at)
        pose = replace(pose, scale=block.pose.scale)
        feet = unmoved.feet.following(body, unmoved.pose, pose)
        ones = np.ones(len(block))
        rising = replace(
            unmoved,
            pose=pose,
            feet=replace(feet, contact=0.0 * feet.contact),
            stepping=replace(block.stepping, aloft=ones, fitted=ones),
        ).moved(body, np.broadcast_to(place, block.travel.shape))
        return self._resumed(rising, block, place, start + get_up.times[-1] - early[entry])

    def _resumed(self, rising: Block, block: Block, stood: Floats, time: float) -> Block:
        motion = stood @ matrices.inverse(block.at(np.array([time])).travel)
        onward = block.moved(self._body, np.broadcast_to(motion, block.travel.shape))
        return self.blended(rising, onward, time)

    def _playing(self, block: Block, clip: Clip, at: Floats, place: Floats) -> Block:
        block = block.moved(self._body, place @ clip.travel_at(at) @ matrices.inverse(block.travel))
        shares = np.tile(overlay.shares(self._body, clip), (len(block), 1))
        return mix(self._body, block, overlay.replaced(self._body, block, clip, at), shares)

    def _trunk(self, sample: Block) -> Floats:
        """The anatomical right, forward and up axes of the hips."""
        return rotations.to_matrix(self.figure.orientations(sample.pose)[0, 0]).T

    def _height(self, block: Block) -> Floats:
        """Of the hips, above the travel."""
        body = self._body
        hips = matrices.origin(body.skeleton.matrices(block.pose, [body.hips])[:, 0])
        return (hips - matrices.apply_to_points(block.travel, body.home)) @ body.up

    def _onto(self, sample: Block, lying: Block, *, along_spine: bool = False) -> Floats:
        """The level motion that brings a sample's hips over those of the body, facing alike."""
        body, axis = self._body, 2 * (along_spine and not self._body.is_on_all_fours)
        if length(flatten(self._trunk(lying)[axis], body.up)) < 0.5:
            axis = 0
        facing, wanted = (flatten(self._trunk(one)[axis], body.up) for one in (sample, lying))
        angle = np.arctan2(np.cross(facing, wanted) @ body.up, facing @ wanted)
        turn = rotations.from_vector(angle * body.up)
        here, there = (
            body.skeleton.matrices(one.pose, [body.hips])[0, 0, :3, 3] for one in (sample, lying)
        )
        grounds = (matrices.apply_to_points(one.travel[0], body.home) for one in (sample, lying))
        rise = -(next(grounds) - next(grounds)) @ body.up
        return matrices.compose(
            flatten(there - rotations.rotate(turn, here), body.up) + rise * body.up, turn
        )


def _turns_between(body: Body, first: Pose, second: Pose, shares: Floats) -> Floats:
    """An arm with far to swing goes by its rest pose, and not through the ground or the body."""
    turns = rotations.slerp_series(first.rotation, second.rotation, shares[:, None])
    for arm in (limb for limb in body.limbs if limb.role is Role.ARM):
        swing = rotations.angle(first.rotation[:, arm.upper], second.rotation[:, arm.upper]).max()
        detour = smoothstep(swing, *_LONG_SWING) * _DETOUR * 4.0 * shares * (1.0 - shares)
        joints = body.skeleton.path(arm.upper, arm.tip)
        rest = body.skeleton.rest.rotation[:, joints]
        turns[:, joints] = rotations.slerp_series(turns[:, joints], rest, detour[:, None])
    return turns
