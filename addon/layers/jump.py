"""Jump: carries the center of mass through an arc at each trigger. The travel stays as it is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from ..errors import LissomError
from ..motion import contacts, filters, footing, mass, matrices, posing
from ..motion.arrays import Floats, lerp, resample, smoothstep
from ..motion.curves import Curve, Handle, Point
from ..motion.feet import Feet
from ..motion.gait.key_poses import KeyPose
from ..motion.pose import Pose
from ..work import Work
from .block import Block, Event
from .kind import Context, Settings, Solver, Start, Tier
from .schema import Refers, Unit, setting

_SHORTEST, _LONGEST = 0.05, 20.0  # seconds in the air
_LEVEL = 0.2  # leg lengths: a smaller rise or drop than this does not change a set air time
_USUAL_DROP = 0.7  # leg lengths: landing from this height has a strength of 1
_SPEED_WINDOW = 0.06  # seconds either side, so that a second jump changes the pose smoothly
_PLATEAU = Curve(
    (
        Point(0, 0, Handle.VECTOR),
        Point(0.22, 0.88),
        Point(0.52, 1),
        Point(0.78, 0.86),
        Point(1, 0, Handle.VECTOR),
    )
)


class Arc(Enum):
    HEIGHT = "By Height"
    AIR_TIME = "By Air Time"
    SHAPED = "Shaped"


@dataclass(frozen=True)
class Jump(Settings):
    kind = "jump"
    label = "Jump"
    description = (
        "Jump at each trigger, on a true parabola or a shaped arc, and announce the landing"
    )
    tier = Tier.CARRIAGE

    trigger: str = setting(
        "jump",
        "Leave the ground at each trigger of this name; its strength multiplies the height."
        " One that comes in the air starts a second jump from there",
        refers=Refers.TRIGGER,
    )
    arc: Arc = setting(
        Arc.HEIGHT, "Follow the scene's gravity, for a height or an air time; or follow a curve"
    )
    height: float = setting(
        0.6,
        "Raise the center of mass this far",
        unit=Unit.DISTANCE,
        limits=(0.001, 1e5),
        slider=(0.1, 3),
    )
    air_time: float = setting(
        0.7,
        "Stay in the air this long, over level ground",
        unit=Unit.SECONDS,
        limits=(_SHORTEST, _LONGEST),
        slider=(0.2, 2),
    )
    shape: Curve = setting(_PLATEAU, "Shape the height over the time in the air", limits=(0, 1.2))
    squash_time: float = setting(
        0.0,
        "Crouch for this long before the trigger. The height and the air time stay the same",
        label="Squash",
        unit=Unit.SECONDS,
        limits=(0, 5),
        slider=(0, 0.5),
    )
    squash_depth: float = setting(
        0.6, "Go this far toward the Crouch pose", label="Depth", unit=Unit.FACTOR, limits=(0, 1)
    )
    landing: str = setting("land", "Fire a trigger of this name on landing, for the layers above")
    blend: float = setting(
        0.16,
        "Take up the poses of the air over this time, and leave them before landing",
        label="Pose Blend",
        unit=Unit.SECONDS,
        limits=(0.01, 5),
        slider=(0.05, 0.5),
    )

    def emits(self) -> list[str]:
        return [self.landing] if self.landing else []

    def key_poses(self) -> list[KeyPose]:
        return [KeyPose.RISING, KeyPose.FALLING, KeyPose.STAND, KeyPose.CROUCH]

    def prepare(self, context: Context) -> Solver:
        return _JumpSolver(self, context)


@dataclass(frozen=True, eq=False)
class _Leap:
    """One arc, in world space. X and Y are measured from the travel, and Z is not."""

    start: float
    end: float
    ends: Floats  # (2, 3)
    bulge: float  # above the line between the ends, at most


@dataclass(frozen=True, eq=False)
class _Flight:
    """From the ground to the ground, by one leap or several."""

    leaps: list[_Leap]
    poses: Pose  # rising and falling, each on the side that suits the steps around it

    @property
    def start(self) -> float:
        return self.leaps[0].start

    @property
    def end(self) -> float:
        return self.leaps[-1].end


class _JumpSolver(Solver):
    has_state = True

    def __init__(self, settings: Jump, context: Context) -> None:
        self._settings, self._context, self._body = settings, context, context.body
        self._gravity = -context.surroundings.gravity[2]
        if self._gravity <= 0 and settings.arc is not Arc.SHAPED:
            raise LissomError(
                "The scene's gravity does not pull down; turn it on, or use a shaped arc."
            )
        self._air = Pose.join([context.key_pose(KeyPose.RISING), context.key_pose(KeyPose.FALLING)])
        self._dip = context.key_pose(KeyPose.CROUCH).minus(context.key_pose(KeyPose.STAND))
        self._shares = np.linspace(0.0, 1.0, 2049)
        drawn = settings.shape(self._shares)
        drawn = drawn - lerp(drawn[0], drawn[-1], self._shares)
        self._outline = drawn / max(float(drawn.max()), 1e-6)

    def foresee(self, events: Sequence[Event]) -> list[Event]:
        jumps = [e for e in events if e.name == self._settings.trigger and e.strength > 0]
        return [Event(e.time + self._on_level_ground(e)[0], self._settings.landing) for e in jumps]

    def settles_at(self, events: Sequence[Event]) -> float:
        return max((event.time for event in self.foresee(events)), default=-np.inf)

    def start(self, whole: Block) -> Work[Start]:
        yield from ()
        jumps = [event for event in whole.fired(self._settings.trigger) if event.strength > 0]
        if not jumps:
            return Start(([], ()))
        below = self._from_travel(whole, mass.center(self._body, whole.pose))
        leg = self._body.size * abs(float(matrices.uniform_scale_of(whole.placement[0])))
        chains: list[list[_Leap]] = []
        for event in jumps:
            if not chains or event.time >= chains[-1][-1].end:
                chains.append([])
            at = np.array([event.time])
            origin = self._along(chains[-1], at) if chains[-1] else resample(below, whole.times, at)
            chains[-1].append(self._leap(event, origin[0], whole.times, below, leg))
        flights = [_Flight(leaps, self._poses_for(whole, leaps)) for leaps in chains]
        landings = tuple(self._landing(leaps, leg) for leaps in chains if self._settings.landing)
        return Start((flights, landings))

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        flights, landings = state
        block = self._squashed(block, flights) if self._settings.squash_time else block
        for flight in flights:
            block = block.edited(flight.start, flight.end, partial(self._flown, flight=flight))
        return replace(block, events=tuple(sorted((*block.events, *landings)))), state

    def _on_level_ground(self, event: Event) -> tuple[float, float]:
        """Air time and height."""
        settings = self._settings
        if settings.arc is Arc.SHAPED:
            return settings.air_time, settings.height * event.strength
        height = (
            settings.height
            if settings.arc is Arc.HEIGHT
            else self._gravity * settings.air_time**2 / 8
        )
        height *= event.strength
        return min(max(math.sqrt(8 * height / self._gravity), _SHORTEST), _LONGEST), height

    def _leap(
        self, event: Event, origin: Floats, times: Floats, below: Floats, leg: float
    ) -> _Leap:
        seconds, bulge = self._on_level_ground(event)
        step = abs(np.interp(event.time + seconds, times, below[:, 2]) - origin[2])
        is_timed = self._settings.arc is Arc.AIR_TIME and step < _LEVEL * leg
        if self._settings.arc is not Arc.SHAPED and not is_timed:  # it meets the motion below
            after = filters.clock(_SHORTEST, _LONGEST)
            heights = origin[2] + 0.5 * self._gravity * after * (seconds - after)
            gaps = heights - np.interp(event.time + after, times, below[:, 2])
            down = int(np.argmax(gaps <= 0)) if gaps.min() <= 0 else len(gaps) - 1
            near = slice(max(down - 1, 0), down + 1)
            seconds = float(np.interp(0.0, -gaps[near], after[near]))
        if self._settings.arc is not Arc.SHAPED:
            bulge = self._gravity * seconds**2 / 8
        goal = resample(below, times, np.array([event.time + seconds]))[0]
        return _Leap(event.time, event.time + seconds, np.array([origin, goal]), bulge)

    def _along(self, leaps: list[_Leap], times: Floats) -> Floats:
        result = np.zeros((len(times), 3))
        for leap in leaps:
            rows = (times >= leap.start) | (leap is leaps[0])
            share = np.clip((times[rows] - leap.start) / (leap.end - leap.start), 0.0, 1.0)
            is_shaped = self._settings.arc is Arc.SHAPED
            bulge = (
                np.interp(share, self._shares, self._outline)
                if is_shaped
                else 4 * share * (1 - share)
            )
            result[rows] = lerp(leap.ends[0], leap.ends[1], share[:, None]) + np.outer(
                bulge, [0, 0, leap.bulge]
            )
        return result

    def _climb(self, leaps: list[_Leap], times: Floats) -> Floats:
        early, late = (
            np.clip(times + side, leaps[0].start, leaps[-1].end)
            for side in (-_SPEED_WINDOW, _SPEED_WINDOW)
        )
        return (self._along(leaps, late) - self._along(leaps, early))[:, 2] / (late - early)

    def _landing(self, leaps: list[_Leap], leg: float) -> Event:
        end = leaps[-1].end
        heights = self._along(leaps, np.linspace(leaps[0].start, end, 65))[:, 2]
        strength = math.sqrt(float(heights.max() - heights[-1]) / (_USUAL_DROP * leg or 1.0))
        return Event(end, self._settings.landing, min(strength, 1.6))

    def _poses_for(self, whole: Block, leaps: list[_Leap]) -> Pose:
        """The knee that is up at takeoff stays up, and the foot that lands first is ahead."""
        body, poses = self._body, self._air.copy()
        if len(body.legs) == 2:
            feet = whole.feet.resample(whole.times, np.array([leaps[0].start, leaps[-1].end]))
            posed = body.balls(poses) @ body.up * [[1], [-1]]
            wanted = feet.lift * [[1], [-1]]
            is_swapped = np.diff(posed)[:, 0] * np.diff(wanted)[:, 0] < -1e-3 * body.size**2
            poses[is_swapped] = self._context.mirrored(poses)[is_swapped]
        return poses

    def _from_travel(self, block: Block, points: Floats) -> Floats:
        """Armature-space points, as a `_Leap` has them."""
        home = matrices.apply_to_points(block.placement @ block.travel, self._body.home)
        return matrices.apply_to_points(block.placement, points) - home * [1, 1, 0]

    def _flown(self, block: Block, flight: _Flight) -> Block:
        body, start, end = self._body, flight.start, flight.end
        apart = np.minimum(block.times - start, end - block.times)
        usual = max(leap.bulge for leap in flight.leaps) / (end - start)
        falling = smoothstep(-self._climb(flight.leaps, block.times), -2.5 * usual, 2.5 * usual)
        air = flight.poses[:1].blend(flight.poses[1:], falling[:, None])
        share = smoothstep(apart, 0.0, min(self._settings.blend, 0.5 * (end - start)))
        pose = block.toward(body, air, share)
        miss = self._along(flight.leaps, block.times) - self._from_travel(
            block, mass.center(body, pose)
        )
        posing.shift_hips(
            body, pose, matrices.apply_to_vectors(matrices.inverse(block.placement), miss)
        )
        feet = block.feet.following(body, block.pose, pose)
        feet = replace(feet, contact=feet.contact * contacts.weight(apart)[:, None])
        return replace(
            block,
            pose=pose,
            feet=feet,
            stepping=replace(
                block.stepping, aloft=1.0 - contacts.weight(apart), time_to_land=end - block.times
            ),
        )

    def _squashed(self, block: Block, flights: list[_Flight]) -> Block:
        """Deepest two thirds of the way, and rising fastest as the feet leave the ground."""
        settings, body, landed = self._settings, self._body, -np.inf
        depth = np.zeros(len(block))
        for start, end in ((flight.start, flight.end) for flight in flights):
            seconds = min(settings.squash_time, start - landed)
            share = np.clip(1.0 + (block.times - start) / max(seconds, 1e-6), 0.0, 1.0)
            depth += (
                settings.squash_depth
                * seconds
                / settings.squash_time
                * 6.75
                * share**2
                * (1 - share)
            )
            landed = end
        rows = np.flatnonzero(depth)
        if not len(rows):
            return block
        nothing = Pose.identity(1, len(body.skeleton))
        part = block.pose[rows].plus(nothing.blend(self._dip, depth[rows, None]))
        part[:, body.leg_joints] = block.pose[rows][:, body.leg_joints]
        pose, feet = block.pose.copy(), Feet.join([block.feet])
        if body.legs:
            dipped = footing.dipped(body, part, block.feet[rows], block.travel[rows])
            feet.ball[rows], feet.lift[rows] = dipped.ball, dipped.lift
        pose[rows] = part
        return replace(block, pose=pose, feet=feet)
