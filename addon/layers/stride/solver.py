"""Plans the steps over the whole range, then poses the body on them."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import LissomError
from ...motion import footing, matrices, posing, rotations, travel
from ...motion.arrays import Floats
from ...motion.footing import Stance
from ...motion.gait.space import PlanSpace
from ...motion.markup import Role
from ...motion.pose import Pose
from ...work import Work
from ..block import Block, Stepping
from ..kind import Context, Solver, Start
from ..travel import Journey
from .gaits import Gaits
from .settings import Facing, StrideSettings
from .walk import Walk

_SOFTNESS = 0.003  # the plan has eased the legs already
_UPRIGHT_ON_WALL = 0.8  # the share of its bank that the trunk bends back


class StrideSolver(Solver):
    has_state = True

    def __init__(self, settings: StrideSettings, context: Context) -> None:
        self._settings, self._around, self._body = settings, context.surroundings, context.body
        if not self._body.legs:
            raise LissomError("The character has no legs; add them under Character if it should.")
        self._track, self.gaits = settings.travel.track(context), Gaits(settings, context)
        self.warnings = self.gaits.warnings
        self._toed = [i for i, leg in enumerate(self._body.legs) if leg.joints[-1] != leg.tip]
        self._toes = [self._body.legs[i].joints[-1] for i in self._toed]

    def start(self, whole: Block) -> Work[Start]:
        settings = self._settings
        space = PlanSpace.of(self._body, whole.placement, self._around.meters_per_unit)
        planner, crouch = self.gaits.planner(space), whole.signal(settings.crouch, 0.0)
        journey = Journey.of(settings.travel, self._track, whole, space)
        stretches, resting = journey.route.stretches(), float(journey.route.heading[0])
        loops, parts = settings.loop and len(stretches) == 1, list[Walk]()
        for stretch in stretches:
            given = journey.route[stretch]
            route, (start, end) = given.on_clock(space.tempo), given.times[[0, -1]]
            if settings.facing is Facing.TRAVEL:
                route = route.facing_travel(space.tempo, resting)
            resting = float(np.interp(end, route.times, route.heading))
            plan = planner.plan(route, crouch(route.times), (start, end), loops=loops)
            rows = slice(*np.searchsorted(whole.times, [start, np.nextafter(end, np.inf)]))
            block, treadmill = whole[rows], journey.treadmill[rows]
            places = given.at(block.times).places - treadmill
            frames = replace(route.at(block.times), places=places).frames()
            if settings.facing is Facing.KEYED:
                frames[:, :3, :3] = journey.keyed[rows, :3, :3]
            parts.append(Walk.sampled(plan, planner, block, frames, treadmill))
            yield stretch.stop / len(journey.route.times)
        return Start(Walk.join(parts))

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        body, skeleton = self._body, self._body.skeleton
        walk: Walk = state.during(block)
        pose = self._in_place(block, walk)
        if walk.bank.any():
            upright = _UPRIGHT_ON_WALL * walk.bank[:, None] * body.forward
            posing.bend(skeleton, pose, body.joints(Role.SPINE), upright)
        posing.move(skeleton, pose, body.hips, matrices.inverse(walk.travel) @ walk.carriage)
        pose = travel.carry(body, pose, walk.travel)
        forward = matrices.apply_to_vectors(walk.carriage, body.forward)
        footing.plant(body, pose, Stance.of(body, pose), walk.feet, forward, _SOFTNESS)
        self._curl_toes(pose, walk.curl)
        feet, ones = footing.conceded(body, pose, walk.feet), np.ones(len(block))
        stepping = replace(
            Stepping.none(len(block)),
            phase=walk.phases[:, 0],
            stride=walk.stride,
            placed=ones,
            fitted=ones * self.gaits.fits_ground,
        )
        return replace(block, pose=pose, feet=feet, travel=walk.travel, stepping=stepping), state

    def _in_place(self, block: Block, walk: Walk) -> Pose:
        """What no key poses, such as a face or a cape, keeps the motion below. So does scale."""
        body, mixer, pose = self._body, self.gaits.played, block.pose.copy()
        posed = {*posing.posed_joints(body, mixer.keys), *body.skeleton.tops}
        trunk = sorted(posed - set(body.leg_joints))
        pose[:, trunk] = mixer.pose(mixer.weights(walk.shares, walk.phases[:, 0]), trunk)
        for number, leg in enumerate(body.legs):
            joints = body.skeleton.below([leg.upper])
            weights = mixer.weights(walk.shares, walk.phases[:, number + 1], number)
            pose[:, joints] = mixer.pose(weights, joints)
        pose[:, self._toes] = mixer.keys[:1, self._toes]
        return replace(pose, scale=block.pose.scale)

    def _curl_toes(self, pose: Pose, curl: Floats) -> None:
        standing = self._body.skeleton.orientations(self.gaits.played.keys[:1], self._toes)
        hinges = rotations.rotate(rotations.inverse(standing), self._body.right)
        turn = rotations.from_vector(curl[:, self._toed, None] * hinges)
        pose.rotation[:, self._toes] = rotations.multiply(pose.rotation[:, self._toes], turn)
