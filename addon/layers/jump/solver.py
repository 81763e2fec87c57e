"""Poses the body through each flight, and through the squash before it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...motion import contacts, footing, mass, matrices, posing
from ...motion.arrays import Floats, smoothstep
from ...motion.gait.key_poses import KeyPose
from ...motion.pose import Pose
from ...motion.signal import Event
from ...work import Work
from ..block import Block
from ..kind import Context, Solver, Start
from .flights import Flight, Launcher
from .settings import JumpSettings

_USUAL_DROP = 0.7  # leg lengths: landing from this height has a strength of 1
_HARDEST_LANDING = 1.6
_TURNOVER = 0.6  # of the landing speed, up and down, between which rising becomes falling


@dataclass(frozen=True, eq=False)
class _Jumping:
    flight: Flight
    poses: Pose  # rising and falling, each on the side that suits the steps around it
    squash: float  # seconds; less than the setting just after another landing


class JumpSolver(Solver):
    has_state = needs_future = True

    def __init__(self, settings: JumpSettings, context: Context) -> None:
        self._settings, self._body = settings, context.body
        self._launcher = Launcher(settings, -context.surroundings.gravity[2])
        self._air = Pose.join([context.key_pose(KeyPose.RISING), context.key_pose(KeyPose.FALLING)])
        self._mirrored = context.mirrored(self._air)
        self._dip = context.key_pose(KeyPose.CROUCH).minus(context.key_pose(KeyPose.STAND))
        self._dip[:, self._body.leg_joints] = Pose.identity(1, len(self._body.leg_joints))

    def foresee(self, events: Sequence[Event]) -> list[Event]:
        ends = [jump.time + self._launcher.air_time(jump.strength) for jump in self._jumps(events)]
        return [Event(end, self._settings.landing) for end in ends]

    def settles_at(self, events: Sequence[Event]) -> float:
        return max((event.time for event in self.foresee(events)), default=-np.inf)

    def start(self, whole: Block) -> Work[Start]:
        yield from ()
        settings, landed = self._settings, -np.inf
        below = self._from_travel(whole, mass.center(self._body, whole.pose))
        leg = self._body.size * abs(float(matrices.uniform_scale_of(whole.placement[0]))) or 1.0
        jumpings, landings = list[_Jumping](), list[Event]()
        for flight in self._launcher.flights(self._jumps(whole.events), whole.times, below, leg):
            squash, landed = min(settings.squash_time, flight.start - landed), flight.end
            jumpings.append(_Jumping(flight, self._poses_for(whole, flight), squash))
            strength = min(math.sqrt(flight.drop() / (_USUAL_DROP * leg)), _HARDEST_LANDING)
            landings += [Event(flight.end, settings.landing, strength)] * bool(settings.landing)
        return Start((jumpings, landings))

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        jumpings, landings = state
        for own in jumpings:
            start, end = own.flight.start, own.flight.end
            block = block.edited(start - own.squash, start, partial(self._squashed, own))
            block = block.edited(start, end, partial(self._flown, own))
        return block.firing(landings), state

    def _jumps(self, events: Sequence[Event]) -> list[Event]:
        return [e for e in events if e.name == self._settings.trigger and e.strength > 0]

    def _poses_for(self, whole: Block, flight: Flight) -> Pose:
        """The knee that is up at takeoff stays up, and the foot that lands first is the lower."""
        body, poses = self._body, self._air.copy()
        if len(body.legs) == 2:
            wanted = whole.feet.resample(whole.times, np.array([flight.start, flight.end])).lift
            agreement = np.diff(body.balls(poses) @ body.up) * np.diff(wanted)
            is_swapped = agreement[:, 0] < -1e-3 * body.size**2
            poses[is_swapped] = self._mirrored[is_swapped]
        return poses

    def _from_travel(self, block: Block, points: Floats) -> Floats:
        """Armature-space points, as a flight has them."""
        home = matrices.apply_to_points(block.placement @ block.travel, self._body.home)
        return matrices.apply_to_points(block.placement, points) - home * [1, 1, 0]

    def _flown(self, own: _Jumping, block: Block) -> Block:
        body, flight, times = self._body, own.flight, block.times
        apart = np.minimum(times - flight.start, flight.end - times)
        falling = smoothstep(flight.descent(times), -_TURNOVER, _TURNOVER)
        air = own.poses[:1].blend(own.poses[1:], falling[:, None])
        blend = min(self._settings.blend, 0.5 * (flight.end - flight.start))
        pose = block.toward(body, air, smoothstep(apart, 0.0, blend))
        miss = flight.places(times) - self._from_travel(block, mass.center(body, pose))
        inward = matrices.inverse(block.placement)
        posing.shift_hips(body, pose, matrices.apply_to_vectors(inward, miss))
        feet, grounded = block.feet.following(body, block.pose, pose), contacts.weight(apart)
        feet = replace(feet, contact=feet.contact * grounded[:, None])
        stepping = replace(block.stepping, aloft=1.0 - grounded, time_to_land=flight.end - times)
        return replace(block, pose=pose, feet=feet, stepping=stepping)

    def _squashed(self, own: _Jumping, block: Block) -> Block:
        """Deepest two thirds of the way, and rising fastest as the feet leave the ground."""
        settings, body, feet = self._settings, self._body, block.feet
        share = 1.0 + (block.times - own.flight.start) / own.squash
        deepest = settings.squash_depth * own.squash / settings.squash_time
        depth = deepest * 6.75 * share**2 * (1.0 - share)
        pose = block.pose.plus(
            Pose.identity(1, len(body.skeleton)).blend(self._dip, depth[:, None])
        )
        if body.legs:
            feet = footing.dipped(body, pose, feet, block.travel)
        return replace(block, pose=pose, feet=feet)
