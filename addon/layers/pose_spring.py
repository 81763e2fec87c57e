"""Pose Spring: a spring follows a parameter along a row of poses or clips."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..errors import LissomError
from ..motion import footing, masks, rotations, splines
from ..motion.arrays import Floats, bracket
from ..motion.clip import Clip
from ..motion.feet import Feet
from ..motion.gait.key_poses import KeyPose
from ..motion.pose import Pose
from ..motion.signal import Event
from . import overlay, portions
from .block import Block, mix
from .kind import Context, Settings, Solver
from .overlay import Blend
from .portions import Lag, Portion
from .response import Response
from .schema import Refers, Unit, setting

_MOST_BEYOND = 0.6  # of the last interval: how far overshoot may carry the body past an end pose
_SLACK = np.radians(2)  # that a straight limb may still give


@dataclass(frozen=True)
class Stop:
    action: str = setting(
        "", "Use this pose or clip; with none, the motion below", refers=Refers.ACTION
    )
    at: float = setting(1.0, "Show this pose when the parameter has this value", slider=(0, 1))
    plays: bool = setting(True, "Play the clip as a loop, instead of holding one moment of it")
    moment: float = setting(
        0.0, "Hold the clip at this time from its start", unit=Unit.SECONDS, limits=(0, 3600)
    )
    from_set: bool = setting(
        False, "Use a key pose of the character's set instead of an action", label="Key Pose"
    )
    role: KeyPose = setting(KeyPose.CROUCH, "Use this key pose", label="Pose")


@dataclass(frozen=True)
class PoseSpring(Settings):
    kind = "pose_spring"
    label = "Pose Spring"
    description = "Spring between poses or clips as a parameter changes: a crouch, a reload"

    parameter: str = setting("pose", "Follow this parameter", refers=Refers.PARAMETER)
    poses: tuple[Stop, ...] = setting((Stop(at=0.0), Stop()), "List the poses along the parameter")
    response: Response = setting(Response(), "Shape the spring")
    blend: Blend = setting(
        Blend.OVERRIDE, "Replace the motion below, or add each pose's difference from the first"
    )
    trigger: str = setting(
        "", "Kick the spring at each trigger of this name", refers=Refers.TRIGGER
    )
    kick: float = setting(0.7, "Kick the spring this far along the parameter", slider=(-1, 1))
    lags: tuple[Lag, ...] = setting(
        (Lag(Portion.SPINE, seconds=0.03), Lag(Portion.HEAD), Lag(Portion.ARMS, seconds=0.07)),
        "List the parts that follow late",
    )
    hold_feet: bool = setting(True, "Keep feet that are on the ground in place between the poses")

    def key_poses(self) -> list[KeyPose]:
        return [stop.role for stop in self.poses if stop.from_set]

    def prepare(self, context: Context) -> Solver:
        return _PoseSpringSolver(self, context)


@dataclass(frozen=True)
class _Motion:
    """The spring at the end of a block, without its kicks."""

    time: float
    position: float
    velocity: float


class _PoseSpringSolver(Solver):
    has_state = True

    def __init__(self, settings: PoseSpring, context: Context) -> None:
        self._settings, self._body, self._spring = settings, context.body, settings.response.spring
        self._stops = sorted(settings.poses, key=lambda stop: stop.at)
        self._knots = np.array([stop.at for stop in self._stops])
        if len(self._stops) < 2 or not any(stop.action or stop.from_set for stop in self._stops):
            raise LissomError("List two poses or more; choose an action for one, or capture it.")
        if np.diff(self._knots).min() < 1e-6:
            raise LissomError("Two poses are at the same value of the parameter.")
        self._clips = [_clip_of(stop, context) for stop in self._stops]
        self._is_dip = settings.blend is Blend.ADDITIVE and bool(settings.key_poses())
        self._lags, self._lag_of, self.warnings = portions.lags(context, settings.lags)
        self._lower_body = [part in masks.LOWER_BODY for part in masks.parts_of(self._body)]

    def settles_at(self, events: Sequence[Event]) -> float:
        fired = [event.time for event in events if event.name == self._settings.trigger]
        return max(fired, default=-np.inf) + self._spring.rest_time + self._lags[-1]

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        followed = [
            self._follow(block, block.times - lag, motion)
            for lag, motion in zip(self._lags, state or [None] * len(self._lags), strict=True)
        ]
        blocks = [
            self._at_stop(block, *pair) for pair in zip(self._stops, self._clips, strict=True)
        ]
        places = np.column_stack([place for place, _ in followed])[:, self._lag_of]
        places = self._reined_in(places, [stop.pose for stop in blocks])
        pose = self._along(block.pose, [stop.pose for stop in blocks], places)
        feet = self._feet([stop.feet for stop in blocks], places)
        if self._body.legs and self._is_dip:
            feet = footing.dipped(self._body, pose, feet, block.travel)
        elif self._body.legs:
            held = feet.contact * self._settings.hold_feet
            feet = footing.hold(self._body, pose, feet, held, block.travel)
        return replace(block, pose=pose, feet=feet), [motion for _, motion in followed]

    def _follow(self, block: Block, at: Floats, last: _Motion | None) -> tuple[Floats, _Motion]:
        goal = block.signal(self._settings.parameter, 0.0)
        last = last or _Motion(at[0], float(goal(at[:1])[0]), 0.0)
        times = np.unique(np.concatenate([[last.time], goal.knots_within(last.time, at[-1]), at]))
        positions, velocities = self._spring.follow(
            times, goal(times), np.array(last.position), np.array(last.velocity)
        )
        starts, strengths = block.firings(self._settings.trigger)
        kicks = self._spring.ringing(at, starts, self._settings.kick * strengths[:, None])[:, 0]
        motion = _Motion(times[-1], positions[-1], velocities[-1])
        return positions[np.searchsorted(times, at)] + kicks, motion

    def _at_stop(self, block: Block, stop: Stop, clip: Clip | None) -> Block:
        if clip is None:
            return block
        body, at = self._body, _moments(stop, clip, block.times)
        if self._settings.blend is Blend.OVERRIDE:
            top = overlay.replaced(body, block, clip, at)
        else:
            first, reference = self._clips[0], body.skeleton.rest
            if first:
                reference = first.pose.resample(
                    first.times, _moments(self._stops[0], first, block.times)
                )
            top = overlay.added(body, block, clip, at, reference)
            if stop.from_set:  # it lowers the body; the legs go on with what they were doing
                top.pose[:, body.leg_joints] = block.pose[:, body.leg_joints]
                top = replace(top, feet=block.feet)
        return mix(body, block, top, np.tile(overlay.shares(body, clip), (len(block), 1)))

    def _reined_in(self, places: Floats, poses: list[Pose]) -> Floats:
        """Ease to a halt past the end poses, and before a knee or an elbow would bend backward."""
        body, result = self._body, np.clip(places, *self._knots[[0, -1]])
        for end, inner in ((0, 1), (-1, -2)):
            interval = self._knots[end] - self._knots[inner]
            beyond = np.maximum((places - self._knots[end]) / interval, 0.0)
            if not beyond.any():
                continue
            room = np.full(places.shape, _MOST_BEYOND)
            bends, before = body.bends(poses[end]), body.bends(poses[inner])
            limb_rooms = (bends + _SLACK) / np.maximum(before - bends, 1e-6)
            for limb, own in zip(body.limbs, limb_rooms.T, strict=True):
                joints = self._lower_body if limb in body.legs else list(limb.joints)
                room[:, joints] = np.minimum(room[:, joints], own[:, None])
            result += interval * room * np.tanh(beyond / room)
        return result

    def _along(self, below: Pose, poses: list[Pose], places: Floats) -> Pose:
        joints = np.flatnonzero(np.any([pose.differs(below) for pose in poses], axis=0))
        poses = [pose[:, joints] for pose in poses]
        for before, pose in pairwise(poses):
            pose.rotation[:] = rotations.align(pose.rotation, before.rotation)
        each = np.eye(len(poses))
        slopes = np.gradient(each, self._knots, axis=0)
        weights = splines.cubic(self._knots, each, slopes, places[:, joints].ravel())
        weights = weights.reshape(len(places), len(joints), len(poses))
        stacked = Pose(*map(np.array, zip(*(pose.channels for pose in poses), strict=True)))
        mixed = Pose(*(np.einsum("sjk,ksjc->sjc", weights, part) for part in stacked.channels))
        result = below.copy()
        result[:, joints] = mixed.tidied(stacked)
        return result

    def _feet(self, feet: list[Feet], places: Floats) -> Feet:
        at_legs = places[:, [leg.tip for leg in self._body.legs]]
        result = feet[0]
        for number, following in enumerate(feet[1:]):
            share = bracket(self._knots[number : number + 2], at_legs)[2]
            result = result.blend(following, share)
        return result


def _clip_of(stop: Stop, context: Context) -> Clip | None:
    if stop.from_set:
        return context.key_clip(stop.role)
    return context.clip(stop.action) if stop.action else None


def _moments(stop: Stop, clip: Clip, times: Floats) -> Floats:
    if stop.plays and clip.duration:
        return clip.looped(times - clip.start)[1]
    return np.full(len(times), stop.moment)
