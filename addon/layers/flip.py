"""Flip and Roll: tucks, and turns about the center of mass at each trigger."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from ..motion import mass, matrices, posing, rotations
from ..motion.arrays import Floats, cross, smoothstep
from ..motion.curves import Curve, Point
from ..motion.gait.key_poses import KeyPose
from ..motion.pose import Pose
from ..motion.signal import Event
from .block import Block
from .kind import Context, Need, Settings, Solver
from .schema import Refers, Unit, setting

_TUCK_IN, _TUCK_OUT = 0.16, 0.22  # shares of one turn
_SHORTEST_FIT = 0.2  # seconds; with less of a jump left, a flip takes its own time
_GROUNDING = 0.1  # the share of a roll over which it comes to rest on the ground, and leaves it
_ROUNDING = 0.015  # leg lengths over which a roll passes from one part of the body to the next
_EASE = Curve((Point(0, 0), Point(0.12, 0.03), Point(0.48, 0.56), Point(0.84, 0.965), Point(1, 1)))


class Style(Enum):
    FLIP = "Flip"
    ROLL = "Roll"


@dataclass(frozen=True)
class Flip(Settings):
    kind = "flip"
    label = "Flip and Roll"
    description = "Tuck and turn over in any direction, in the air or along the ground"

    trigger: str = setting("flip", "Turn over at each trigger of this name", refers=Refers.TRIGGER)
    style: Style = setting(
        Style.FLIP, "Keep the center of mass where it is, or bring the body down onto the ground"
    )
    direction: float = setting(
        0.0,
        "Go this way: 0 is forward, 90 to the right and 180 back",
        unit=Unit.ANGLE,
        limits=(-7, 7),
    )
    direction_parameter: str = setting(
        "", "Add this parameter's value at the trigger, in degrees", refers=Refers.PARAMETER
    )
    duration: float = setting(
        0.75, "Take this long", unit=Unit.SECONDS, limits=(0.05, 60), slider=(0.3, 2)
    )
    fit_jump: bool = setting(
        True, "During a jump, take all the time until it lands instead", label="Until Landing"
    )
    turns: int = setting(1, "Turn over this many times", limits=(1, 20), slider=(1, 3))
    ease: Curve = setting(
        _EASE, "Shape how far it has turned over time. The tuck follows the turn", limits=(0, 1)
    )

    def key_poses(self) -> list[KeyPose]:
        return [
            KeyPose.FLIP_TUCK if self.style is Style.FLIP else KeyPose.FORWARD_TUCK,
            KeyPose.SIDE_TUCK,
        ]

    def needs(self) -> set[Need]:
        return {Need.CAPSULES} if self.style is Style.ROLL else set()

    def prepare(self, context: Context) -> Solver:
        return _FlipSolver(self, context)


@dataclass(frozen=True)
class _Tumble:
    start: float
    end: float
    direction: float


class _FlipSolver(Solver):
    has_state = True

    def __init__(self, settings: Flip, context: Context) -> None:
        self._settings, self._body = settings, context.body
        self._forward, right = map(context.key_pose, settings.key_poses())
        self._sides = right, context.mirrored(right)
        capsules = context.surroundings.capsules if settings.style is Style.ROLL else ()
        self._capsules = [
            (joint, c)
            for c in capsules
            if c.enabled and (joint := context.joint_for(c.bone)) is not None
        ]

    def settles_at(self, events: Sequence[Event]) -> float:
        fired = [event.time for event in events if event.name == self._settings.trigger]
        return max(fired, default=-np.inf) + self._settings.duration

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        seen, tumbles = state or (-np.inf, [])
        now = float(block.times[-1]) + 1e-9
        fired = (e for e in block.fired(self._settings.trigger) if seen < e.time <= now)
        tumbles = [*tumbles, *(self._tumble(block, event) for event in fired)]
        for tumble in tumbles:
            block = block.edited(tumble.start, tumble.end, partial(self._tumbled, tumble=tumble))
        return block, (now, [tumble for tumble in tumbles if tumble.end > now])

    def _tumble(self, block: Block, event: Event) -> _Tumble:
        settings, row = self._settings, int(np.searchsorted(block.times, event.time - 1e-9))
        degrees = block.signal(settings.direction_parameter, 0.0)(np.array(event.time))
        left = float(block.stepping.time_to_land[row]) * settings.fit_jump
        is_fitted = left > _SHORTEST_FIT and settings.style is Style.FLIP
        end = float(block.times[row]) + left if is_fitted else event.time + settings.duration
        return _Tumble(event.time, end, settings.direction + float(np.radians(degrees)))

    def _tumbled(self, block: Block, tumble: _Tumble) -> Block:
        body, settings = self._body, self._settings
        first, last = settings.ease(np.array([0.0, 1.0]))
        share = (block.times - tumble.start) / (tumble.end - tumble.start)
        turned = settings.turns * (settings.ease(share) - first + share * (1.0 - last + first))
        # In the air the body opens as the turn slows. On the ground it must be on its feet first.
        done = (
            smoothstep(share, 0.68, 1.0)
            if settings.style is Style.ROLL
            else smoothstep(turned, settings.turns - _TUCK_OUT, settings.turns)
        )
        tuck = smoothstep(turned, 0.0, _TUCK_IN) * (1.0 - done)
        across, ahead = np.sin(tumble.direction), np.cos(tumble.direction)
        tucked = self._forward.blend(self._sides[int(across < 0)], np.array([[across**2]]))
        pose, center = block.toward(body, tucked, tuck), mass.center(body, block.pose)
        axes = body.axes(block.pose, block.travel)
        axis = rotations.rotate(
            axes, cross(np.array([0.0, 0.0, 1.0]), np.array([across, ahead, 0.0]))
        )
        own_center = mass.center(body, pose)
        motion = posing.about(own_center, rotations.from_vector(2 * np.pi * turned[:, None] * axis))
        motion[:, :3, 3] += center - own_center
        posing.move(body.skeleton, pose, body.hips, motion)
        if self._capsules:
            gap = self._above_ground(block, pose)
            sunk = gap * smoothstep(np.minimum(share, 1.0 - share), 0.0, _GROUNDING)
            posing.shift_hips(body, pose, -sunk[:, None] * body.up)
        feet = block.feet.following(body, block.pose, pose)
        feet = replace(feet, contact=feet.contact * (1.0 - smoothstep(tuck, 0.0, 0.1))[:, None])
        return replace(block, pose=pose, feet=feet)

    def _above_ground(self, block: Block, pose: Pose) -> Floats:
        """The height of the body's lowest point, with no corner as another part takes over."""
        body = self._body
        posed = body.skeleton.matrices(pose, [joint for joint, _ in self._capsules])
        placed = [c.placed(posed[:, i], body.size) for i, (_, c) in enumerate(self._capsules)]
        lows = np.hstack([ends @ body.up - radius[:, None] for ends, radius in placed])
        lowest, width = lows.min(axis=1), _ROUNDING * body.size
        rounded = lowest - width * np.log(np.exp((lowest[:, None] - lows) / width).sum(axis=1))
        if body.legs:
            return rounded - (block.feet.ball @ body.up - block.feet.lift - body.soles).mean(axis=1)
        return rounded - matrices.apply_to_points(block.travel, body.home) @ body.up
