"""Turns a Stride's settings and the character's key poses into a planner of steps."""

from dataclasses import replace

import numpy as np

from ...errors import LissomError
from ...motion import mirror
from ...motion.arrays import Floats
from ...motion.footing import Stance
from ...motion.gait import cycle, leg_keys
from ...motion.gait.cycle import Cycle, Mixer
from ...motion.gait.footholds import Surveyor
from ...motion.gait.key_poses import Gait, KeyPose
from ...motion.gait.plan import Planner
from ...motion.gait.space import HUMAN_LEG, PlanSpace
from ...motion.gait.walls import Walls
from ...motion.markup import Side
from ...motion.pose import Pose
from ..kind import Context
from .settings import Pattern, StrideSettings


class Gaits:
    def __init__(self, settings: StrideSettings, context: Context) -> None:
        self._settings, self._context, self._body = settings, context, context.body
        self._ground, self._walls = (
            context.ground(name) if name else None
            for name in (settings.ground, settings.wall_run.walls)
        )
        self.fits_ground = bool(self._ground or self._walls)
        self._stills = [context.key_pose(role) for role in (KeyPose.STAND, KeyPose.CROUCH)]
        self._cycles = self._read_cycles()
        self._offsets = self._leg_offsets()
        leveled = [
            c if c.is_clip else replace(c, keys=cycle.leveled(self._body, c.keys))
            for c in self._cycles
        ]
        self.played = Mixer(self._stills, leveled)

    @property
    def warnings(self) -> list[str]:
        context, names = self._context, [self._settings.pace(gait).cycle for gait in Gait]
        found = [
            f"'{name}' does not end as it starts, so a cycle is cut from it."
            for name in names
            if name and not context.clip(name).is_cycle
        ]
        if not context.surroundings.poses.actions and mirror.is_lopsided(self._body):
            found.append("The rest pose is lopsided, so the built-in poses are too.")
        return found

    def speed(self, gait: Gait, space: PlanSpace) -> float:
        """Its own, in leg lengths a second."""
        own = self._cycles[list(Gait).index(gait)]
        return own.speed if own.is_clip else own.speed / space.tempo

    def planner(self, space: PlanSpace) -> Planner:
        body, settings, wall_run = self._body, self._settings, self._settings.wall_run
        pairs = zip(Gait, self._cycles, strict=True)
        sized = [replace(own, speed=self.speed(gait, space)) for gait, own in pairs]
        mixer, surveyor, walls = Mixer(self._stills, sized), None, None
        if self._ground:
            surveyor = Surveyor(space, self._ground, settings.reach / 100)
        if self._walls:
            walls = Walls(space, self._walls, wall_run.distance / 100, wall_run.height / 100)
        keys = leg_keys.of(
            body, Stance.of(body, mixer.keys), Stance.of(body, self.played.keys), space
        )
        gravity = float(np.linalg.norm(self._context.surroundings.gravity)) / space.leg
        return Planner(
            space, mixer, keys, self._offsets, gravity, settings.balance, surveyor, walls
        )

    def _read_cycles(self) -> list[Cycle]:
        """Those from key poses have their speed at a person's tempo."""
        body, context, paces = self._body, self._context, list(map(self._settings.pace, Gait))
        # A gait with a cycle needs no poses of its own, so standing fills their place.
        roles = [
            KeyPose.STAND if p.cycle else role
            for p, g in zip(paces, Gait, strict=True)
            for role in g.poses
        ]
        poses = Pose.join([context.key_pose(role) for role in roles])
        images, found = context.mirrored(poses), list[Cycle]()
        for number, pace in enumerate(paces):
            if pace.cycle:
                found.append(cycle.from_clip(body, context.clip(pace.cycle)))
                continue
            pair = slice(2 * number, 2 * number + 2)
            keys, offsets = cycle.keys_of(body, poses[pair], images[pair])
            speed, stride = pace.speed / HUMAN_LEG, 2.0 * pace.step / 100
            found.append(Cycle(keys, offsets, speed, stride, pace.contact / 100, pace.bounce))
        return found

    def _leg_offsets(self) -> Floats:
        body, pattern = self._body, self._settings.pattern
        is_right = np.array([leg.side is Side.RIGHT for leg in body.legs])
        rows = np.array([body.row(leg) for leg in body.legs])
        offsets = {
            Pattern.POSED: np.full(len(rows), np.nan),
            Pattern.WAVE: 0.5 * is_right + 0.5 * rows / (rows.max() + 1),
            Pattern.PACE: 0.5 * is_right,
            Pattern.BOUND: rows / (rows.max() + 1),
        }[pattern]
        for entry in self._settings.legs:
            joint = self._context.joint(entry.bone)
            is_own = [joint in leg.joints for leg in body.legs]
            if not any(is_own):
                raise LissomError(f"The bone '{entry.bone}' is not in a leg.")
            offsets[is_own] = entry.phase
        return offsets
