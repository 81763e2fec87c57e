"""Plans the steps over the whole range, then poses the body on them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...errors import LissomError
from ...motion import footing, matrices, posing, rotations, travel
from ...motion.arrays import Floats, resample
from ...motion.feet import Feet
from ...motion.footing import Stance
from ...motion.gait import cycle
from ...motion.gait.cycle import Cycle, Mixer
from ...motion.gait.footholds import Surveyor
from ...motion.gait.key_poses import Gait, KeyPose
from ...motion.gait.legs import LegKeys
from ...motion.gait.plan import Plan, Planner
from ...motion.gait.space import HUMAN_LEG, PlanSpace
from ...motion.gait.walls import Walls
from ...motion.markup import Role, Side
from ...motion.pose import Pose
from ...work import Work
from ..block import Block, Stepping
from ..kind import Context, Solver, Start
from ..travel import Journey
from .settings import Facing, Pattern, StrideSettings

_SOFTNESS = 0.003  # the plan has eased the legs already
_UPRIGHT_ON_WALL = 0.8  # the share of its bank that the trunk bends back


@dataclass(frozen=True, eq=False)
class _Walk:
    """The plan at each sample, in armature space."""

    times: Floats
    mixer: Mixer
    shares: Floats
    phases: Floats  # of the body, then of each leg
    stride: Floats
    travel: Floats
    carriage: Floats
    bank: Floats
    curl: Floats
    feet: Feet


class StrideSolver(Solver):
    has_state = True

    def __init__(self, settings: StrideSettings, context: Context) -> None:
        self._settings, self._context, self._body = settings, context, context.body
        if not self._body.legs:
            raise LissomError("The character has no legs; add them under Character if it should.")
        self._track = settings.travel.track(context)
        self._ground, self._walls = (
            context.ground(name) if name else None
            for name in (settings.ground, settings.wall_run.walls)
        )
        self._stills = [context.key_pose(role) for role in (KeyPose.STAND, KeyPose.CROUCH)]
        self._cycles = [self._cycle(gait) for gait in Gait]
        self._offsets = self._leg_offsets()
        clips = [context.clip(name) for name in settings.actions()]
        self.warnings = [
            f"'{c.name}' does not end as it starts, so it hitches once a cycle."
            for c in clips
            if not c.is_cycle
        ]

    def start(self, whole: Block) -> Work[Start]:
        settings, around = self._settings, self._context.surroundings
        space = PlanSpace.of(self._body, whole.placement, around.meters_per_unit)
        planner, played = self._planner(space)
        journey = Journey.of(settings.travel, self._track, whole, space)
        crouch, parts = whole.signal(settings.crouch, 0.0), []
        stretches, resting = journey.route.stretches(), float(journey.route.heading[0])
        for stretch in stretches:
            given = journey.route[stretch]
            route = given.on_clock(space.tempo)
            if settings.facing is Facing.TRAVEL:
                route = route.facing_travel(space.tempo, resting)
            span = float(given.times[0]), float(given.times[-1])
            resting = float(np.interp(span[1], route.times, route.heading))
            plan = planner.plan(
                route, crouch(route.times), span, loops=settings.loop and len(stretches) == 1
            )
            rows = slice(
                np.searchsorted(whole.times, span[0]),
                np.searchsorted(whole.times, span[1], "right"),
            )
            places = given.at(whole.times[rows]).places - journey.treadmill[rows]
            frames = replace(route.at(whole.times[rows]), places=places).frames()
            if settings.facing is Facing.KEYED:
                frames[:, :3, :3] = journey.keyed[rows, :3, :3]
            parts.append(self._sampled(plan, planner, whole[rows], frames, journey.treadmill[rows]))
            yield stretch.stop / len(journey.route.times)
        *arrays, feet = zip(*parts, strict=True)
        return Start(_Walk(whole.times, played, *map(np.concatenate, arrays), Feet.join(feet)))

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        body, skeleton = self._body, self._body.skeleton
        walk: _Walk = state
        first = int(np.searchsorted(walk.times, block.times[0]))
        rows = slice(first, first + len(block))
        pose = self._in_place(block, walk.mixer, walk.shares[rows], walk.phases[rows])
        if walk.bank.any():
            upright = _UPRIGHT_ON_WALL * walk.bank[rows, None] * body.forward
            posing.bend(skeleton, pose, body.joints(Role.SPINE), upright)
        path, feet = walk.travel[rows], walk.feet[rows]
        posing.move(skeleton, pose, body.hips, matrices.inverse(path) @ walk.carriage[rows])
        pose = travel.carry(body, pose, path)
        forward = matrices.apply_to_vectors(walk.carriage[rows], body.forward)
        footing.plant(body, pose, Stance.of(body, pose), feet, forward, _SOFTNESS)
        self._curl_toes(pose, walk.curl[rows])
        feet = footing.conceded(body, pose, feet)
        ones = np.ones(len(block))
        stepping = Stepping(
            walk.phases[rows, 0],
            walk.stride[rows],
            ones,
            ones * bool(self._ground or self._walls),
            0 * ones,
            0 * ones,
        )
        return replace(block, pose=pose, feet=feet, travel=path, stepping=stepping), state

    def _cycle(self, gait: Gait) -> Cycle:
        """One from key poses has its speed as a person's."""
        body, context, pace = self._body, self._context, self._settings.pace(gait)
        if pace.cycle:
            return cycle.from_clip(body, context.clip(pace.cycle))
        pair = Pose.join([context.key_pose(role) for role in gait.poses])
        keys, offsets = cycle.keys_of(body, pair, context.mirrored(pair))
        return Cycle(
            keys, offsets, pace.speed / HUMAN_LEG, pace.step / 50, pace.contact / 100, pace.bounce
        )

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

    def _planner(self, space: PlanSpace) -> tuple[Planner, Mixer]:
        """Also the keys as they are played."""
        body, settings = self._body, self._settings
        posed, played = [], []
        for gait, own in zip(Gait, self._cycles, strict=True):
            is_clip = settings.pace(gait).cycle
            posed.append(own if is_clip else replace(own, speed=own.speed / space.tempo))
            played.append(own if is_clip else replace(own, keys=cycle.leveled(body, own.keys)))
        mixer, shown = Mixer(self._stills, posed), Mixer(self._stills, played)
        wall_run = settings.wall_run
        return Planner(
            space,
            mixer,
            LegKeys.of(body, mixer, Stance.of(body, shown.keys), space),
            self._offsets,
            float(np.linalg.norm(self._context.surroundings.gravity)) / space.leg,
            settings.balance,
            self._ground and Surveyor(space, self._ground, settings.reach / 100),
            self._walls
            and Walls(space, self._walls, wall_run.distance / 100, wall_run.height / 100),
        ), shown

    def _sampled(
        self, plan: Plan, planner: Planner, block: Block, frames: Floats, treadmill: Floats
    ) -> tuple[Any, ...]:
        """The arrays of a `_Walk`."""
        space, pace, size = planner.space, plan.pace, self._body.size

        def sample(series: Floats) -> Floats:
            return resample(series, plan.times, block.times)

        carriage, feet = sample(plan.carriage), plan.feet.resample(plan.times, block.times)
        carriage[:, :3, 3] -= treadmill
        standing = np.array([keys.standing for keys in planner.keys])
        to_armature = space.to_armature(block.placement)
        feet = replace(
            feet,
            ball=feet.ball - treadmill[:, None],
            rotation=rotations.multiply(feet.rotation, standing),
            lift=feet.lift * size,
        ).carried(to_armature)
        return (
            sample(pace.shares),
            sample(np.column_stack([pace.phase, pace.phase[:, None] - pace.offsets])),
            sample(pace.stride) * size,
            space.travel(block.placement, frames),
            space.travel(block.placement, carriage),
            sample(plan.bank),
            sample(plan.curl),
            feet,
        )

    def _in_place(self, block: Block, mixer: Mixer, shares: Floats, phases: Floats) -> Pose:
        """What no key poses, such as a face or a cape, keeps the motion below. So does scale."""
        body, skeleton = self._body, self._body.skeleton
        posed = {*posing.posed_joints(body, mixer.keys), *skeleton.tops}
        pose = block.pose.copy()
        for number, leg in enumerate(body.legs):
            joints = skeleton.below([leg.upper])
            pose[:, joints] = mixer.pose(
                mixer.weights(shares, phases[:, number + 1], number), joints
            )
            posed -= set(joints)
            if leg.joints[-1] != leg.tip:
                pose[:, [leg.joints[-1]]] = mixer.keys[:1, [leg.joints[-1]]]
        joints = sorted(posed)
        pose[:, joints] = mixer.pose(mixer.weights(shares, phases[:, 0]), joints)
        return replace(pose, scale=block.pose.scale)

    def _curl_toes(self, pose: Pose, curl: Floats) -> None:
        body = self._body
        legs = [i for i, leg in enumerate(body.legs) if leg.joints[-1] != leg.tip]
        toes = [body.legs[i].joints[-1] for i in legs]
        standing = rotations.inverse(body.skeleton.orientations(self._stills[0], toes))
        turn = rotations.from_vector(curl[:, legs, None] * rotations.rotate(standing, body.right))
        pose.rotation[:, toes] = rotations.multiply(pose.rotation[:, toes], turn)
