"""Lean: faces the velocity, tilts into acceleration, and spreads turns along the body."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

import numpy as np

from ..motion import footing, mass, matrices, posing, rotations
from ..motion.arrays import (
    Flags,
    Floats,
    cross,
    dot,
    flatten,
    length,
    lerp,
    resample,
    smoothstep,
    unit,
)
from ..motion.gait.route import is_teleport
from ..motion.gait.space import PlanSpace, Z, forward_of, heading_of, unwound
from ..motion.markup import Role
from ..motion.springs import Chase, Spring
from ..work import Work
from .block import Block
from .kind import Context, Settings, Solver, Start, Tier
from .response import Response
from .schema import Refers, Unit, setting
from .travel import keyed_route

# Lengths are in leg lengths.
_DELAY = 1 / 48  # seconds from the middle of a frame to when its velocity counts, at any rate
_MOVING = 0.15  # per second
_SHARP = np.radians([150, 260])  # per second: from a turn that is wide to one that is not
_NEAR_HOLD = 1.0  # seconds, and as many again to let go
_MOST_TWIST = np.radians([30, 40, 65])  # of the hips, torso and head, against the feet
_HEAD_LEAD = 0.25  # of the turn time
_LEVEL_HEAD = 0.5  # the share of the tilt that the neck takes back
_SPLAY = 0.55  # the tangent of how far from upright a planted leg gets
_ROUNDING = 0.002
# The columns of the signals that the springs follow.
_VELOCITY, _HEADINGS, _NEARNESS = slice(0, 2), slice(2, 4), 4


class Turns(Enum):
    AUTOMATIC = "Automatic"
    WIDE = "Wide"
    NEAR = "Near"


@dataclass(frozen=True)
class Lean(Settings):
    kind = "lean"
    label = "Lean"
    description = "Face the velocity, tilt into acceleration, and lead turns with the head"
    tier = Tier.CARRIAGE

    tilt: float = setting(
        0.7,
        "Tilt into acceleration; at 1 the body balances as it would on skates",
        limits=(0, 5),
        slider=(0, 1.5),
    )
    most_tilt: float = setting(
        np.radians(28),
        "Never tilt further than this",
        label="Limit",
        unit=Unit.ANGLE,
        limits=(0.01, 1.5),
    )
    response: Response = setting(Response(0.5, 8.0), "Shape the spring that smooths the tilt")
    face_velocity: bool = setting(
        True, "Turn the character to face where it goes, unless a Stride below has done so"
    )
    turns: Turns = setting(
        Turns.AUTOMATIC,
        "Wide turns lead with the head, then the torso, then the body. Near turns are fast, with"
        " the torso dragging. Automatic is wide until something below calls for near",
    )
    turn_time: float = setting(
        0.6,
        "Bring the body round in this time, in a wide turn",
        unit=Unit.SECONDS,
        limits=(0.05, 10),
        slider=(0.2, 1.5),
    )
    near_parameter: str = setting(
        "", "Make turns near as this parameter goes from 0 to 1", refers=Refers.PARAMETER
    )
    sharp_turns: bool = setting(True, "Make turns near after a sharp change of direction")
    walls: str = setting(
        "", "Make turns near when close to the meshes of this collection", refers=Refers.COLLECTION
    )
    wall_distance: float = setting(
        150.0,
        "Count a wall as close within this distance, as a share of leg length",
        label="Distance",
        unit=Unit.PERCENT,
        limits=(1, 10000),
        slider=(50, 400),
    )

    def prepare(self, context: Context) -> Solver:
        return _LeanSolver(self, context)


@dataclass(frozen=True, eq=False)
class _Past:
    """The last sample, and the signals that the springs have yet to pass."""

    space: PlanSpace
    time: float
    place: Floats
    facing: float
    knots: Floats
    signals: Floats
    springs: tuple[Chase | None, ...]


class _LeanSolver(Solver):
    has_state = True

    def __init__(self, settings: Lean, context: Context) -> None:
        self._settings, self._body, self._around = settings, context.body, context.surroundings
        is_automatic = settings.turns is Turns.AUTOMATIC
        self._walls = context.ground(settings.walls) if settings.walls and is_automatic else None
        quick, middling, slow = (
            Spring.settling(s * settings.turn_time, 0.0) for s in (0.3, 0.55, 1)
        )
        self._springs = settings.response.spring, quick, middling, slow

    def start(self, whole: Block) -> Work[Start]:
        """Already under way at the first sample, if it is just after it."""
        yield from ()
        space = PlanSpace.of(self._body, whole.placement, self._around.meters_per_unit)
        route = keyed_route(whole[:3], space)
        route, step = route[route.stretches()[0]], 2.0 * _DELAY
        time, facing = float(route.times[0]) - step, float(route.heading[0])
        velocity = np.zeros(3)
        if len(route.times) == 3:
            middles = 0.5 * (route.times[1:] + route.times[:-1])
            first, second = np.diff(route.places, axis=0) / np.diff(route.times)[:, None]
            change = (second - first) * (time + _DELAY - middles[0]) / np.ptp(middles)
            velocity = first + change * (length(change) < length(first))
        heading = heading_of(velocity) if length(velocity[:2]) > _MOVING else facing
        signals = np.array([[*velocity[:2], *unwound(np.array([facing, heading])), 0.0]])
        before = route.places[0] - velocity * step
        return Start(_Past(space, time, before, facing, np.array([time]), signals, (None,) * 4))

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        past: _Past = state
        route = keyed_route(block, past.space)
        places, facing = route.places, route.heading
        knots, signals, unturned = self._signals(block, past, places, facing)
        due = knots[(knots > past.time) & (knots < block.times[-1])]
        times = np.union1d(due, block.times)
        goals, rows = resample(signals, knots, times), np.searchsorted(times, block.times)
        chased = [
            s.chase(times, goals, last) for s, last in zip(self._springs, past.springs, strict=True)
        ]
        (_, push), *turning = ((positions[rows], speeds[rows]) for positions, speeds, _ in chased)
        # Per sample: hips, torso and head, for the facing below and for the way that it goes.
        yaws = self._yaws(block, turning) - unturned[:, None, None]
        free = (1.0 - block.stepping.placed) * self._settings.face_velocity
        whole_turn = (yaws[:, 0, 1] + np.pi) % (2 * np.pi) - np.pi
        twists = lerp(yaws[..., 0], yaws[..., 1] - yaws[:, :1, 1], free[:, None])
        result = self._posed(block, past.space, push[:, _VELOCITY], whole_turn * free, twists)
        keep = slice(max(int(np.searchsorted(knots, block.times[-1], "right")) - 1, 0), None)
        springs = tuple(last for _, _, last in chased)
        return result, _Past(
            past.space,
            float(block.times[-1]),
            places[-1],
            float(unturned[-1]),
            knots[keep],
            signals[keep],
            springs,
        )

    def _signals(
        self, block: Block, past: _Past, places: Floats, facing: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Knots and signals, the past's included; and the facing without its jumps."""
        last, steps = past.signals[-1], np.diff(block.times, prepend=past.time)
        moves = np.diff(places, axis=0, prepend=past.place[None])
        speeds = length(moves) / steps
        is_cut = is_teleport(length(moves), speeds, np.append(length(last[_VELOCITY]), speeds[:-1]))
        velocity = _held(moves[:, :2] / steps[:, None], ~is_cut, last[_VELOCITY])
        facing = unwound(np.append(past.facing, facing))
        heading = _held(heading_of(velocity), length(velocity) > _MOVING, last[_HEADINGS][1])
        heading = unwound(np.append(last[_HEADINGS][1], heading))
        knots = np.maximum(block.times - 0.5 * steps + _DELAY, block.times)
        gaps = np.diff(knots, prepend=past.knots[-1])
        turning = np.where(
            block.stepping.placed > 0.5, np.diff(facing) / steps, np.diff(heading) / gaps
        )
        urge = 2.0 * self._urge(block, past.space, places, facing[1:], np.abs(turning) * ~is_cut)
        # A peak that fades at a steady rate. Only its part below 1 shows, so it holds first.
        faded = np.append(past.knots[-1], knots) / _NEAR_HOLD
        nearness = (np.maximum.accumulate(np.append(last[_NEARNESS], urge) + faded) - faded)[1:]
        signals = np.column_stack(
            [velocity, 0.5 * (facing[1:] + facing[:-1]), heading[1:], nearness]
        )
        return np.append(past.knots, knots), np.vstack([past.signals, signals]), facing[1:]

    def _urge(
        self, block: Block, space: PlanSpace, places: Floats, facing: Floats, turning: Floats
    ) -> Floats:
        """How much a sharp turn or a wall calls for near mode, from 0 to 1."""
        settings = self._settings
        urge = smoothstep(turning * space.tempo, *_SHARP) * settings.sharp_turns
        if self._walls:
            directions = forward_of(facing[:, None] + np.radians([-90, -45, 0, 45, 90]))
            gaps, normals = space.cast(self._walls, (places + Z)[:, None], directions)
            gap = np.where(np.abs(normals[..., 2]) < 0.5, gaps, np.inf).min(axis=1)
            urge = np.maximum(
                urge, 1.0 - smoothstep(gap / (settings.wall_distance / 100), 0.8, 1.0)
            )
        return urge

    def _yaws(self, block: Block, turning: list[tuple[Floats, Floats]]) -> Floats:
        settings = self._settings
        (quick, pace), (middling, _), (slow, slow_pace) = (
            (positions[:, _HEADINGS], speeds[:, _HEADINGS]) for positions, speeds in turning
        )
        head = quick + pace * _HEAD_LEAD * settings.turn_time
        # In a long turn the dragging torso catches up.
        dragging = slow + slow_pace * (1.0 / self._springs[3].frequency)
        wide, near = (
            np.stack([slow, middling, head], 1),
            np.stack([quick, dragging - (quick - slow), head], 1),
        )
        nearness = np.maximum(
            turning[0][0][:, _NEARNESS], block.signal(settings.near_parameter, 0.0)(block.times)
        )
        if settings.turns is not Turns.AUTOMATIC:
            nearness = np.full(len(block), float(settings.turns is Turns.NEAR))
        return lerp(wide, near, smoothstep(nearness)[:, None, None])

    def _posed(
        self, block: Block, space: PlanSpace, push: Floats, whole_turn: Floats, twists: Floats
    ) -> Block:
        body, settings, skeleton = self._body, self._settings, self._body.skeleton
        inward = space.to_armature(block.placement)
        up = unit(inward[:, :3, 2])
        if np.abs(whole_turn).max() > 1e-6:
            pivot = matrices.apply_to_points(block.travel, body.home)
            block = block.moved(
                body, posing.about(pivot, rotations.from_vector(whole_turn[:, None] * up))
            )
        gravity = float(np.linalg.norm(self._around.gravity)) / space.leg
        angle = settings.tilt * np.arctan2(length(push), gravity or 9.81 / space.leg)
        angle = settings.most_tilt * np.tanh(angle / settings.most_tilt)
        tilt = (
            cross(up, unit(matrices.apply_to_vectors(inward, np.pad(push, ((0, 0), (0, 1))))))
            * angle[:, None]
        )
        hips, torso, head = (_MOST_TWIST * np.tanh(twists / _MOST_TWIST)).T[..., None] * up
        if max(angle.max(), np.abs(twists).max()) < 1e-5:
            return block
        if body.is_on_all_fours:  # a long body banks in a turn, but does not rear
            forward = matrices.apply_to_vectors(block.travel, body.forward)
            tilt = lerp(forward * (tilt * forward).sum(axis=1, keepdims=True), tilt, 0.2)
        pose, spine = block.pose.copy(), body.joints(Role.SPINE)
        center = mass.center(body, pose)
        posing.bend(
            skeleton, pose, body.neck, head - (torso if spine else hips) - _LEVEL_HEAD * tilt
        )
        posing.bend(skeleton, pose, spine, torso - hips)
        turn = rotations.multiply(rotations.from_vector(tilt), rotations.from_vector(hips))
        motion = posing.about(center, turn)
        grounded = 1.0 - block.stepping.aloft
        motion[:, :3, 3] -= up * (self._sinking(block, motion, up) * grounded)[:, None]
        posing.move(skeleton, pose, body.hips, motion)
        if not body.legs:
            return replace(block, pose=pose)
        shares = np.tile(grounded[:, None], len(body.legs))
        feet = footing.hold(body, pose, block.feet, shares, block.travel)
        return replace(block, pose=pose, feet=footing.conceded(body, pose, feet))

    def _sinking(self, block: Block, motion: Floats, up: Floats) -> Floats:
        """Enough for no leg to need more length, wherever it is in its step. Lowering the hips
        only when one does would jolt them at every footfall.
        """
        if not self._body.legs:
            return np.zeros(len(block))
        sockets = self._body.skeleton.points(
            block.pose, [(leg.upper, np.zeros(3)) for leg in self._body.legs]
        )
        moved = matrices.apply_to_points(motion[:, None], sockets) - sockets
        rise, rounding = dot(moved, up[:, None]), _ROUNDING * self._body.size
        needs = np.abs(rise).max(axis=1) + _SPLAY * length(flatten(moved, up[:, None])).max(axis=1)
        return np.hypot(needs, rounding) - rounding


def _held(values: Floats, is_valid: Flags, last: Floats) -> Floats:
    """Where a value is not valid, the last one that was."""
    rows = np.maximum.accumulate(np.where(is_valid, np.arange(1, len(values) + 1), 0))
    return np.concatenate([last[None], values])[rows]
