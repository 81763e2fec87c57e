"""Plant Feet: puts the feet back where the animation had them, or onto the ground."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from ..errors import LissomError
from ..motion import footing
from ..motion.arrays import Floats, lerp, smoothstep
from ..motion.feet import Feet
from ..motion.footing import Stance
from ..motion.terrain import Terrain
from ..motion.world import Floor, Ground
from .block import Block
from .kind import PLAY_WORLD, Context, Need, Settings, Solver, Tier
from .schema import Refers, Unit, setting


class Surface(Enum):
    ANIMATED = "As Animated"
    FLOOR = "Floor"
    MESHES = "Meshes"
    PLAY = "As in Play"


@dataclass(frozen=True)
class PlantFeet(Settings):
    kind = "plant_feet"
    label = "Plant Feet"
    description = "Keep the feet down while layers below move the body, or fit them to the ground"
    tier = Tier.PLANTING
    is_shared = True

    ground: Surface = setting(
        Surface.ANIMATED,
        "Keep the feet where they were, or fit them to a floor, to meshes, or to whatever the"
        " character collides with in Play",
    )
    floor_height: float = setting(
        0.0, "Put the floor at this height in the world", label="Height", unit=Unit.DISTANCE
    )
    collection: str = setting("", "Walk on the meshes of this collection", refers=Refers.COLLECTION)
    lock: float = setting(
        0.0,
        "Hold each foot still while it is in contact",
        label="Remove Slide",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )
    tilt: float = setting(
        1.0,
        "Tilt the feet to lie along a slope",
        label="Tilt Feet",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )
    hips: float = setting(
        1.0,
        "Raise and lower the hips so that planted feet can reach",
        label="Move Hips",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )
    reach: float = setting(
        100.0,
        "Look for the ground this far above and below each foot, as a share of leg length",
        label="Search Distance",
        unit=Unit.PERCENT,
        limits=(1, 10000),
        slider=(10, 300),
    )
    softness: float = setting(
        3.0,
        "Ease into a straight leg over this share of its length, so that the knee does not pop",
        label="Soft Reach",
        unit=Unit.PERCENT,
        limits=(0, 30),
    )

    def needs(self) -> set[Need]:
        return {Need.PLAY_WORLD} if self.ground is Surface.PLAY else set()

    def prepare(self, context: Context) -> Solver:
        return _PlantSolver(self, context)


class _PlantSolver(Solver):
    def __init__(self, settings: PlantFeet, context: Context) -> None:
        self._settings, self._body = settings, context.body
        if not self._body.legs:
            raise LissomError("The character has no legs; add them under Character if it should.")
        ground, reach = _ground(settings, context), settings.reach / 100 * self._body.size
        self._terrain = Terrain(self._body, ground, reach, context.is_played) if ground else None

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        body, settings = self._body, self._settings
        stance, softness = Stance.of(body, block.pose), settings.softness / 100
        if not (self._terrain or settings.lock or stance.astray(block.feet, body.size).any()):
            return block, None
        pose, forward = block.pose.copy(), body.facing(block.pose, block.travel)
        feet = self._locked(footing.given_way(body, block.feet, stance.balls))
        if self._terrain:
            fitted, rise = self._terrain.fit(feet, block.placement, forward, settings.tilt)
            if fitted is not feet:
                share = 1.0 - block.stepping.fitted
                feet = feet.blend(fitted, share[:, None])
                stance = footing.raise_hips(body, pose, rise * share * settings.hips)
        if (drop := footing.drop_to_reach(body, stance, feet, softness)).any():
            stance = footing.raise_hips(body, pose, -drop * settings.hips)
        footing.plant(body, pose, stance, feet, forward, softness)
        return replace(block, pose=pose, feet=feet), None

    def _locked(self, feet: Feet) -> Feet:
        if not self._settings.lock:
            return feet
        slip: Floats = feet.slip * self._settings.lock
        now = lerp(slip[:, :, 0], slip[:, :, 1], smoothstep(feet.swing)[..., None])
        footprints = feet.footprints - slip + now[:, :, None]
        return replace(feet, ball=feet.ball - now, footprints=footprints, slip=feet.slip - slip)


def _ground(settings: PlantFeet, context: Context) -> Ground | None:
    if settings.ground is Surface.PLAY:
        return context.ground(PLAY_WORLD) if PLAY_WORLD in context.grounds else None
    if settings.ground is Surface.MESHES:
        return context.ground(settings.collection)
    return Floor(settings.floor_height) if settings.ground is Surface.FLOOR else None
