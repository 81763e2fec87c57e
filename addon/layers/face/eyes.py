"""Turns the eyes of a face: by their bones, or else by its four Look poses."""

from dataclasses import replace

import numpy as np

from ...motion import gaze, matrices, posing, rotations
from ...motion.arrays import Floats, smoothstep, unit
from ...motion.face.face import added
from ...motion.face.roles import LOOKS
from ...motion.forces import Track
from ..block import Block
from ..kind import Context

_BEHIND = np.radians([100.0, 150.0])  # between these a target is given up, so it never snaps over


class Eyes:
    def __init__(self, context: Context, reach: float, *, by_poses: bool) -> None:
        self._body, self._reach, face = context.body.upright, reach, context.acting.face
        posed = [at.name for look in LOOKS for at in face.poses.get(look, ()) if not at.mesh]
        has_controls = any(bone not in self._body.skeleton.index for bone in posed)
        self._joints = [] if by_poses or has_controls else gaze.find_eyes(self._body)
        self._forward = np.array([gaze.facing(self._body, [j]).direction for j in self._joints])
        self._looks = np.array([face.offset_of(look) for look in LOOKS])
        self.can_turn = bool(self._joints or self._looks.any())

    def turned(self, block: Block, target: Track | None, glances: Floats) -> tuple[Block, Floats]:
        """With the eyes on the target and off by the glances; and their pitch in the head."""
        body, pose = self._body, block.pose
        if not self.can_turn:
            return block, np.zeros(len(block))
        head = gaze.axes_of(body, pose, body.head)
        if not self._joints:
            sight = gaze.sight(body, gaze.find_eyes(body)).ray(body.skeleton, pose)[0]
            aims = self._aims(block, target, head, sight, 0.0 * glances)
            yaw, pitch = np.clip(aims + glances, -self._reach, self._reach).T
            amounts = np.maximum(np.column_stack([yaw, -yaw, pitch, -pitch]) / self._reach, 0.0)
            return replace(block, face=added(block.face, amounts, self._looks)), pitch
        frames = body.skeleton.matrices(pose, self._joints)
        along = unit(matrices.apply_to_vectors(frames, self._forward))
        turns, pitches = np.empty_like(along), list[Floats]()
        for eye, origin in enumerate(matrices.origin(frames).swapaxes(0, 1)):
            own = gaze.angles(head, along[:, eye])
            limit = np.maximum(np.abs(own), self._reach)  # what the animator keyed is not cut back
            aims = np.clip(self._aims(block, target, head, origin, own) + glances, -limit, limit)
            wanted = gaze.direction(head, aims)
            turns[:, eye] = rotations.to_vector(rotations.between(along[:, eye], wanted))
            pitches.append(aims[:, 1])
        if target or glances.any():
            pose = pose.copy()
            posing.turn(body.skeleton, pose, self._joints, turns)
        return replace(block, pose=pose), np.mean(pitches, axis=0)

    def _aims(
        self, block: Block, target: Track | None, head: Floats, origin: Floats, own: Floats
    ) -> Floats:
        if target is None:
            return own
        place = matrices.origin(matrices.inverse(block.placement) @ target.at(block.times))
        wanted = gaze.angles(head, place - origin)
        attention = 1.0 - smoothstep(np.abs(wanted[:, :1]), *_BEHIND)
        return own + (np.clip(wanted, -self._reach, self._reach) - own) * attention
