"""Ledge Shimmy: hangs from one pose, and goes hand after hand as the character travels."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import LissomError
from ..motion import footing, limbs, matrices, posing, rotations
from ..motion.arrays import length, smoothstep
from ..motion.gait import hanging
from ..motion.gait.key_poses import KeyPose
from ..motion.gait.space import PlanSpace
from ..motion.markup import Role
from ..work import Work
from . import travel
from .block import Block, mix
from .kind import Context, Settings, Solver, Start, Tier
from .schema import Refers, Unit, setting


@dataclass(frozen=True)
class Ledge(Settings):
    kind = "ledge"
    label = "Ledge Shimmy"
    description = "Hang from a ledge, and go along it hand after hand as the character travels"
    tier = Tier.CARRIAGE

    ledge: str = setting(
        "",
        "Hold the nearest part of this curve; with none, wherever the Hang pose has the hands",
        refers=Refers.OBJECT,
    )
    step: float = setting(
        42.0,
        "Move a hand this far at a time, as a share of leg length",
        label="Step Length",
        unit=Unit.PERCENT,
        limits=(5, 300),
        slider=(15, 80),
    )
    grip: float = setting(
        11.0,
        "Keep the wrists this far below the ledge, as a share of leg length",
        unit=Unit.PERCENT,
        limits=(-100, 100),
        slider=(0, 25),
    )
    distance: float = setting(
        200.0,
        "Let go of the ledge when the travel is this far from it, as a share of leg length",
        unit=Unit.PERCENT,
        limits=(1, 1e6),
        slider=(50, 500),
    )
    sway: float = setting(1.0, "Swing the body as the hands move", limits=(0, 5), slider=(0, 2))

    def key_poses(self) -> list[KeyPose]:
        return [KeyPose.HANG]

    def prepare(self, context: Context) -> Solver:
        return _LedgeSolver(self, context)


class _LedgeSolver(Solver):
    has_state = needs_future = True

    def __init__(self, settings: Ledge, context: Context) -> None:
        self._settings, self._body, self._around = settings, context.body, context.surroundings
        self._arms = [limb for limb in self._body.limbs if limb.role is Role.ARM]
        if not self._arms:
            raise LissomError("The character has no arms to hang from.")
        self._hang, self._line = context.key_pose(KeyPose.HANG), None
        if settings.ledge:
            track = context.track(settings.ledge)
            if track.line is None:
                raise LissomError(f"The ledge '{settings.ledge}' is not a curve.")
            self._line = matrices.apply_to_points(track.placement[0], track.line.points)

    def start(self, whole: Block) -> Work[Start]:
        yield from ()
        body, settings = self._body, self._settings
        space = PlanSpace.of(body, whole.placement, self._around.meters_per_unit)
        arms = matrices.apply_to_points(space.inward, body.limb_points(self._hang, self._arms)[0])
        line = self._line
        if line is not None:
            line = line / space.factors - [0, 0, settings.grip / 100]
        climber = hanging.Climber(arms, line, settings.step / 100, settings.sway, space.tempo)
        route = travel.keyed_route(whole, space)
        parts = [climber.shimmy(route[stretch]) for stretch in route.stretches()]
        frames, wrists = map(np.concatenate, zip(*parts, strict=True))
        wrists = matrices.apply_to_points(space.to_armature(whole.placement)[:, None], wrists)
        away = length((matrices.origin(frames) - route.places)[:, :2]) / (settings.distance / 100)
        nearness = 1.0 - smoothstep(away, 0.6, 1.0)
        return Start((whole.times, space.travel(whole.placement, frames), wrists, nearness))

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        body, skeleton, (times, carriage, wrists, nearness) = self._body, self._body.skeleton, state
        rows = np.searchsorted(times, block.times)
        pose = block.toward(body, self._hang, np.ones(len(block)))
        posing.move(skeleton, pose, body.hips, carriage[rows] @ matrices.inverse(block.travel))
        axes = rotations.multiply(matrices.rotation_of(carriage[rows]), body.rest_axes)
        hands = skeleton.orientations(pose, [arm.tip for arm in self._arms])
        for number, arm in enumerate(self._arms):
            limbs.reach(
                body, pose, arm, limbs.Goal(wrists[rows, number], hands[:, number]), axes, 0.005
            )
        stance, ones = footing.Stance.of(body, pose), np.ones(len(block))
        feet = replace(
            footing.feet_at(stance.balls, stance.rotation), lift=block.feet.lift + body.size
        )
        stepping = replace(block.stepping, placed=ones, fitted=ones)
        hung = replace(block, pose=pose, feet=feet, stepping=stepping)
        return mix(body, block, hung, np.tile(nearness[rows, None], len(skeleton))), state
