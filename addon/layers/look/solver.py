"""Turns each part toward its target, within its limits and after its lag."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import LissomError
from ...motion import footing, gaze, matrices, rotations
from ...motion.arrays import Floats, length, smoothstep
from ...motion.springs import Chase, Spring
from ..block import Block
from ..kind import Context, Solver
from . import parts
from .parts import Job
from .settings import Gaze, LookSettings

_BEHIND = np.radians(125)  # past this a target is given up, so that it can cross without a snap


class LookSolver(Solver):
    has_state = True

    def __init__(self, settings: LookSettings, context: Context) -> None:
        self._body, self._parts = context.body.upright, parts.of(settings, context)
        if settings.eyes.target and not parts.eyes_of(settings, context):
            self.warnings = ["No eye bones were found; pick them under Eyes."]
        elif not self._parts:
            raise LissomError("Choose a target.")

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        body, skeleton, pose = self._body, self._body.skeleton, block.pose.copy()
        axes, inward = body.axes(pose, block.travel), matrices.inverse(block.placement)
        # A character that is tumbling has no use for a target.
        top = rotations.rotate(gaze.axes_of(body, pose, body.hips), np.array([0.0, 0.0, 1.0]))
        upright = smoothstep(top @ body.up, 0.0, 0.5)
        chases, torso_yaw = list[Chase | None](), np.zeros(len(block))
        for part, last in zip(self._parts, state or [None] * len(self._parts), strict=True):
            pointer, frame = part.pointer, axes
            if part.job is Job.EYE:
                frame = gaze.axes_of(body, pose, skeleton.parents[pointer.joint])
            pivot = skeleton.points(pose, [(pointer.chain[-1], np.zeros(3))])[:, 0]
            offset = matrices.origin(inward @ part.target.at(block.times)) - pivot
            middle = torso_yaw * (part.job is Job.HEAD)
            angles = _within(gaze.angles(frame, offset), part.gaze, middle)
            if part.gaze.lag:
                angles, _, last = Spring.settling(part.gaze.lag, 0.0).chase(
                    block.times, angles, last
                )
            chases.append(last)
            share = np.clip(angles[:, 2], 0.0, 1.0) * upright * part.share
            if part.job is Job.TORSO:
                gaze.face(skeleton, pose, pointer, frame, angles, share)
            else:
                goal = pivot + gaze.direction(frame, angles) * length(offset)[:, None]
                gaze.point(skeleton, pose, pointer, frame, goal, share)
            if part is self._parts[0]:
                torso_yaw = angles[:, 0] * share
        if body.is_on_all_fours:
            footing.hold(body, pose, block.feet, np.ones(block.feet.contact.shape), block.travel)
        return replace(block, pose=pose), chases


def _within(angles: Floats, own: Gaze, middle: Floats) -> Floats:
    """Yaw and pitch inside the limits, which center on the yaw `middle`; then the attention."""
    yaw, pitch = angles.T
    attention = 1.0 - smoothstep(np.abs(yaw), max(_BEHIND, own.sideways), np.pi)
    yaw = np.clip(yaw, middle - own.sideways, middle + own.sideways)
    pitch = np.clip(pitch, -own.vertical, own.vertical)
    return np.column_stack([yaw * attention, pitch, attention])
