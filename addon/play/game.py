"""One run of Play: each step takes input, and gives a pose and a shot."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..layers.block import Block
from ..layers.stack import Stack
from ..motion import matrices
from ..motion.arrays import Floats
from ..motion.body import Body
from ..motion.gait.space import HUMAN_LEG, PlanSpace, heading_of
from ..motion.touch.actor import Physique
from ..motion.world import Solid
from .arena import Arena
from .camera import FollowCamera, Shot
from .intent import Intent
from .on_foot import RootMotion
from .pilot import SIDED, SPEEDS, Pilot, Report
from .player import Player
from .settings import PlaySettings

_HUMAN_HEIGHT = 1.8


@dataclass(frozen=True, eq=False)
class PersonSpace:
    body: Body
    size: float  # scene units in one of its meters
    tempo: float  # the scene's seconds in one of its own
    side: float  # -1 for a mirrored character
    stature: float  # against a person with legs as long; a big head needs a camera further off

    @staticmethod
    def of(physique: Physique, placement: Floats, meters_per_unit: float) -> "PersonSpace":
        body = physique.body
        space = PlanSpace.of(body, placement, meters_per_unit)
        stature = max(physique.height / body.size * HUMAN_LEG / _HUMAN_HEIGHT, 1.0)
        side = np.sign(space.factors[0])
        return PersonSpace(body, space.leg / HUMAN_LEG, space.tempo, side, stature)

    def standing(self, block: Block) -> tuple[Floats, Floats]:
        """The place and the heading, at each sample."""
        world = block.placement @ block.travel
        places = matrices.apply_to_points(world, self.body.home) / self.size
        return places, heading_of(matrices.apply_to_vectors(world, self.body.forward))


class Game:
    def __init__(
        self,
        settings: PlaySettings,
        space: PersonSpace,
        still: Block,
        solid: Solid | None,
        first_frame: int,
        fps: float,
    ) -> None:
        self.space, self._still, self._clock = space, still, (first_frame, fps)
        (self._start,), (self._heading,) = space.standing(still)
        self._inward, self._seconds = matrices.inverse(still.placement[0]), 1.0 / fps / space.tempo
        arena = Arena.around(solid, space.size, self._start)
        self.pilot = Pilot(settings, arena, self._start, float(self._heading))
        self._camera = FollowCamera(self._start, space.stature)
        self.player = Player(space.body, still, first_frame, fps)

    def tune(self, settings: PlaySettings, solid: Solid | None) -> None:
        self.pilot.settings = settings
        self.pilot.mover.arena = Arena.around(solid, self.space.size, self._start)

    def restart_take(self, stack: Stack) -> None:
        """The layers start afresh from here, as they will when the take is solved."""
        self.player = Player(self.space.body, self._still, *self._clock)
        self.player.use(stack)

    def step(self, intent: Intent, others: Mapping[str, float]) -> tuple[Block, Shot]:
        """`others` are the parameters as they stand. The controller's own replace them."""
        pilot, space = self.pilot, self.space
        report = pilot.step(intent, self._seconds, self._asked())
        values = {**others, **report.parameters}
        values |= {name: values[name] * space.size / space.tempo for name in SPEEDS}
        values |= {name: values[name] * space.side for name in SIDED}
        block = self.player.step(self._motion(report), values, report.triggers)
        arena = pilot.mover.arena
        shot = self._camera.step(
            pilot.settings, arena, report.place, report.parameters, self._seconds
        )
        return block, shot

    def _motion(self, report: Report) -> Floats:
        turn, world = report.heading - self._heading, np.eye(4)
        world[:2, :2] = [[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]]
        world[:3, 3] = (report.place - world[:3, :3] @ self._start) * self.space.size
        return self._inward @ world @ self._still.placement[0]

    def _asked(self) -> RootMotion | None:
        motion, body = self.player.root_motion(), self.space.body
        if motion is None:
            return None
        way = (matrices.apply_to_points(motion, body.home) - body.home) * HUMAN_LEG / body.size
        faced, side = motion[:3, :3] @ body.forward, self.space.side
        turn = math.atan2(-faced @ body.right, faced @ body.forward)
        return RootMotion(complex(side * (way @ body.right), way @ body.forward), side * turn)
