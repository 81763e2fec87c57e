"""The solver of a Flip and Roll layer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...motion.analysis import root_motion
from ...motion.choices import KeyPose
from ...motion.feet import leg_ik, lift_off
from ...motion.gait import tucks
from ...motion.math import matrices, rotations
from ...motion.math.arrays import Floats, length, smoothstep
from ...motion.math.signals import Event
from ...motion.skeleton import mass, posing
from ...motion.skeleton.pose import Pose
from ..common import colliders
from ..stack.block import Block
from ..stack.context import Context
from ..stack.schema import Use
from ..stack.solver import Solver, Timing, last_fired
from . import rolling
from .settings import Flip, FlipStyle

_TUCK_IN, _TUCK_OUT = 0.3, 0.26  # shares of one turn
_UPRIGHT = np.array([0.03, 0.12])  # of a turn; a foot that passes the ground later is left alone
_SHORTEST_FIT = 0.2  # seconds; with less of a jump left, a flip takes its own time
_WALKING = 0.3, 1.2  # leg lengths a second
_DUCKING = 0.2  # the share of a roll in which the body gets down to it
_GROUNDING = 0.1  # the share of a roll over which it comes to rest on the ground, and leaves it
_ROUNDING = 0.015  # leg lengths over which a roll passes from one part of the body to the next
# A flip from the ground: the shares of it before and after the flight, and leg lengths.
_CROUCHING, _LANDING, _DIP = 0.22, 0.16, 0.16
_HOP = 0.82  # of its height, for a second in the air
_ALOFT = np.linspace(0.2, 0.8, 13)  # the shares of the flight at which it must clear the ground


@dataclass(frozen=True, eq=False)
class _Tumble:
    start: float
    end: float
    direction: float
    hops: bool  # it starts on the ground, and no jump lifts it
    way: Floats  # how far a roll carries the character, in armature space
    moving: float  # from 0 at a stand to 1 at a walk
    clearance: float = 0.0  # the height of a hop in which the body would just miss the ground

    def share(self, times: Floats) -> Floats:
        """Of its time that has passed, less any on the ground."""
        share = (times - self.start) / (self.end - self.start)
        share = (share - _CROUCHING) / (1.0 - _CROUCHING - _LANDING) if self.hops else share
        return np.clip(share, 0.0, 1.0)


@dataclass(frozen=True, eq=False)
class _Tumbles:
    last: Block | None = None  # the sample before the block
    running: tuple[_Tumble, ...] = ()
    gone: Floats | float = 0.0  # by those that are over


class FlipSolver(Solver):
    is_guarded = True
    has_state = True

    def __init__(self, settings: Flip, context: Context) -> None:
        self._settings, self._body = settings, context.body
        self._forward, right = map(context.key_pose, (settings.tuck, KeyPose.SIDE_TUCK))
        self._sides, self._is_played = (right, context.mirrored(right)), context.is_played
        self._stature = max(2.1 * self._body.size, context.volume.height if context.volume else 0.0)
        self._volume, self._free_arms = context.volume, context.free_arms
        self._is_posed = settings.tuck in context.surroundings.poses.actions
        self._is_roll = settings.style is FlipStyle.ROLL
        capsules = context.surroundings.capsules if self._is_roll else ()
        self._capsules = [
            (joint, c)
            for c in capsules
            if c.enabled and (joint := context.joint_for(c.bone)) is not None
        ]

    def timing(self, events: Sequence[Event]) -> Timing:
        return Timing(
            last_fired(events, *self._settings.uses(Use.TRIGGER)) + self._settings.duration
        )

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        past: _Tumbles = state or _Tumbles()
        seen = float(past.last.times[0]) + 1e-9 if past.last else -np.inf
        now, last = float(block.times[-1]) + 1e-9, block[-1:]
        fired = (e for e in block.fired(self._settings.trigger) if seen < e.time <= now)
        tumbles = [*past.running, *(self._tumble(block, past.last, event) for event in fired)]
        shifts = past.gone + np.zeros((len(block), 3))
        for tumble in tumbles:
            block = block.edited(tumble.start, tumble.end, partial(self._tumbled, tumble=tumble))
            shifts += np.outer(self._gone(tumble.share(block.times)), tumble.way)
        if shifts.any():
            block = block.moved(self._body, root_motion.translations(shifts))
        gone = past.gone + sum(tumble.way for tumble in tumbles if tumble.end <= now)
        return block, _Tumbles(last, tuple(t for t in tumbles if t.end > now), gone)

    def _tumble(self, block: Block, earlier: Block | None, event: Event) -> _Tumble:
        settings, row = self._settings, int(np.searchsorted(block.times, event.time - 1e-9))
        body, first, is_flip = self._body, block[row : row + 1], not self._is_roll
        degrees = block.signal(settings.direction_parameter, 0.0)(np.array(event.time))
        direction = settings.direction + float(np.radians(degrees))
        left = float(first.stepping.time_to_land[0])
        is_fitted = is_flip and settings.fit_jump and left > _SHORTEST_FIT
        end = float(first.times[0]) + left if is_fitted else event.time + settings.duration
        is_down = (
            not (left or first.stepping.aloft[0])
            and first.feet.lift.min(initial=np.inf) < 0.1 * body.size
        )
        # In Play the controller moves the character.
        distance = settings.distance / 100 * body.size * (not (is_flip or self._is_played))
        speed = 0.0
        if before := block[row - 1 : row] if row else earlier:
            homes = [
                matrices.apply_to_points(b.placement @ b.travel, body.home) for b in (before, first)
            ]
            step = matrices.apply_to_vectors(matrices.inverse(first.placement), homes[1] - homes[0])
            speed = float(length(step)[0] / (first.times - before.times)[0])
            distance = max(distance - speed * settings.duration, 0.0)
        way = np.array([np.sin(direction), np.cos(direction), 0.0]) * distance
        way = rotations.rotate(body.axes(first.pose, first.travel)[0], way)
        hops = is_flip and is_down and not self._is_played
        moving = float(smoothstep(np.array(speed / body.size), *_WALKING))
        tumble = _Tumble(event.time, end, direction, hops, way, moving)
        return replace(tumble, clearance=self._clearance(first, tumble)) if hops else tumble

    def _clearance(self, first: Block, tumble: _Tumble) -> float:
        """A long animal swings its head and its tail further down than a person does."""
        if not ((volume := self._volume) and volume.whole):
            return 0.0
        pose = self._turned_over(first[np.zeros(len(_ALOFT), int)], tumble, _ALOFT)
        stood, lows = (
            (volume.whole.points(volume.posed(one)) @ self._body.up).min(axis=1)
            for one in (first.pose, pose)
        )
        return float(((stood - lows) / (4.0 * _ALOFT * (1.0 - _ALOFT))).max())

    def _gone(self, share: Floats) -> Floats:
        """The share of its turning, at a share of its time."""
        ease = self._settings.ease
        first, last = ease(np.array([0.0, 1.0]))
        return ease(share) - first + share * (1.0 - last + first)

    def _tuck(self, share: Floats) -> Floats:
        """A flip opens as its turn slows. A roll must be on its feet first."""
        if self._is_roll:
            return smoothstep(share, 0.0, _DUCKING) * (1.0 - smoothstep(share, 0.68, 1.0))
        turns = self._settings.turns
        turned = turns * self._gone(share)
        return smoothstep(turned, 0.0, _TUCK_IN) * smoothstep(turns - turned, 0.0, _TUCK_OUT)

    def _turned_over(self, block: Block, tumble: _Tumble, share: Floats) -> Pose:
        """Tucked and turned about the center of mass. A roll rests on the ground."""
        body, turns = self._body, self._settings.turns
        across, ahead = np.sin(tumble.direction), np.cos(tumble.direction)
        if self._is_roll and rolling.is_lengthwise(body):
            across = rolling.side_of(tumble.direction)
        tucked = self._forward.blend(self._sides[int(across < 0)], np.array([[across**2]]))
        pose, center = block.toward(body, tucked, self._tuck(share)), mass.center(body, block.pose)
        axes, turned = body.axes(block.pose, block.travel), turns * self._gone(share)
        if self._is_roll:
            turn = rolling.turn(body, turned, turns, tumble.direction)
        else:
            turn = rotations.from_vector(np.outer(2 * np.pi * turned, [-ahead, across, 0.0]))
        turn = rotations.multiply(rotations.multiply(axes, turn), rotations.inverse(axes))
        pivot = mass.center(body, pose)
        motion = posing.about(pivot, turn)
        motion[:, :3, 3] += center - pivot
        posing.move(body.skeleton, pose, body.hips, motion)
        if self._capsules:
            gap = self._above_ground(block, pose)
            sunk = gap * smoothstep(np.minimum(share, 1.0 - share), 0.0, _GROUNDING)
            posing.shift_hips(body, pose, -sunk[:, None] * body.up)
        return pose

    def _tumbled(self, block: Block, tumble: _Tumble) -> Block:
        body, share = self._body, tumble.share(block.times)
        turned_over = partial(self._turned_over, block, tumble)
        pose, planted = turned_over(share), 1.0 - smoothstep(self._tuck(share), 0.0, 0.1)
        if tumble.hops:
            planted = self._hop(block, pose, tumble, share)
        elif self._is_roll and body.legs:
            turns, ahead = self._settings.turns, np.cos(tumble.direction)
            roll = share, turns, tumble.way, tumble.moving
            limbs = rolling.Supports(body, block, *roll, self._gone, turned_over)
            planted = limbs.plant_feet(pose)
            if ahead > 0 and not (self._is_posed or rolling.is_lengthwise(body)):
                has_room = 1.0 - tucks.head_crowding(body)
                limbs.plant_hand(pose, self._free_arms, ahead**2 * has_room)
        feet = block.feet.following(body, block.pose, pose)
        return replace(
            block, pose=pose, feet=replace(feet, contact=feet.contact * planted[:, None])
        )

    def _hop(self, block: Block, pose: Pose, tumble: _Tumble, flown: Floats) -> Floats:
        """A crouch, a flight and a landing, in place. Returns where the feet are planted."""
        body, seconds = self._body, tumble.end - tumble.start
        share, air = (block.times - tumble.start) / seconds, seconds * (1.0 - _CROUCHING - _LANDING)
        top = max(_HOP * self._stature * min(air, 1.0) ** 2, tumble.clearance)
        height = top * 4.0 * flown * (1.0 - flown)
        height = np.maximum(height - np.maximum(block.feet.lift.min(axis=1), 0.0), 0.0)
        down = np.minimum(np.minimum(share / _CROUCHING, (1.0 - share) / _LANDING), 1.0)
        dip = min(_DIP * body.size, 0.5 * max(body.belly, 0.0)) * 6.75 * down**2 * (1.0 - down)
        posing.shift_hips(body, pose, np.outer(height - dip, body.up))
        planted = (down < 1.0).astype(float)
        leg_ik.hold(body, pose, block.feet, planted[:, None] + 0.0 * block.feet.lift, block.travel)
        gone, turns = self._gone(flown), self._settings.turns
        is_upright = 1.0 - smoothstep(np.minimum(gone, 1.0 - gone), *(_UPRIGHT / turns))
        lift_off.keep_over(body, pose, (block.pose, block.feet), is_upright[:, None], block.travel)
        return planted

    def _above_ground(self, block: Block, pose: Pose) -> Floats:
        """The height of the body's lowest point, as a smooth minimum over its capsules and skin."""
        body = self._body
        posed = body.skeleton.matrices(pose, [joint for joint, _ in self._capsules])
        placed = [
            colliders.placed(c, posed[:, i], body.size) for i, (_, c) in enumerate(self._capsules)
        ]
        lows = np.hstack([ends @ body.up - radius[:, None] for ends, radius in placed])
        if (volume := self._volume) and volume.trunk and volume.whole:
            # A capsule is too large for a flat body, and too small for a bulge.
            bones = volume.posed(pose)
            whole, trunk = (
                (patch.points(bones) @ body.up).min(axis=1)
                for patch in (volume.whole, volume.trunk)
            )
            lows += np.maximum(whole - lows.min(axis=1), 0.0)[:, None]
            lows = np.column_stack([lows, trunk])
        lowest, width = lows.min(axis=1), _ROUNDING * body.size
        rounded = lowest - width * np.log(np.exp((lowest[:, None] - lows) / width).sum(axis=1))
        if body.legs:
            return rounded - (block.feet.ball @ body.up - block.feet.lift - body.soles).mean(axis=1)
        return rounded - matrices.apply_to_points(block.travel, body.home) @ body.up


prepare = FlipSolver
