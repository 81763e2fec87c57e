"""The baked clips of one export, and the files that they go into."""

from dataclasses import dataclass, field

from ...formats import files
from ...layers.delivery import ExportPlan
from ...motion import matrices
from ...motion.arrays import Floats
from ...motion.game_skeleton import GameSkeleton
from . import sidecar
from .engines import CONVENTIONS
from .reel import Shot


@dataclass(frozen=True, eq=False)
class Shipment:
    plan: ExportPlan
    stem: str
    game: GameSkeleton  # with Blender's axes, in metres
    shots: list[Shot]
    warnings: list[str] = field(default_factory=list)

    @property
    def files(self) -> dict[Shot, str]:
        """The name of each one's file. No two differ in case alone."""
        if not (self.plan.separate or self.plan.suffix == ".bvh"):
            return dict.fromkeys(self.shots, self.stem + self.plan.suffix)
        found, joiner = dict[Shot, str](), CONVENTIONS[self.plan.engine].joiner
        for shot in self.shots:
            name = f"{self.stem}{joiner}{files.file_stem(shot.name)}"
            while (name + self.plan.suffix).casefold() in map(str.casefold, found.values()):
                name += "_"
            found[shot] = name + self.plan.suffix
        return found

    @property
    def written(self) -> list[str]:
        return [*dict.fromkeys(self.files.values()), self.stem + sidecar.SUFFIX]

    def posed(self, shot: Shot, game: GameSkeleton) -> Floats:
        base = self.shots[0].base
        path, motion = shot.motion_from(base).path, matrices.inverse(base) @ shot.placement
        return game.posed(shot.body, shot.pose, motion, path, shot.entry.travel)
