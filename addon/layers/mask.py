"""The mask that any layer can have."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..errors import LissomError
from ..motion import masks
from ..motion.arrays import Floats
from ..motion.masks import Part
from .kind import Context
from .schema import Refers, Unit, setting


class Region(Enum):
    WHOLE_BODY = "Whole Body"
    UPPER_BODY = "Upper Body"
    LOWER_BODY = "Lower Body"
    PARTS = "Body Parts"
    BONES = "Bones"


@dataclass(frozen=True)
class MaskBone:
    bone: str = setting("", "Let the layer move this bone", refers=Refers.BONE)
    children: bool = setting(True, "Include every bone below it")


@dataclass(frozen=True)
class Mask:
    region: Region = setting(
        Region.WHOLE_BODY, "Limit the layer to part of the character", label="Mask"
    )
    parts: frozenset[Part] = setting(frozenset[Part](), "Choose the parts that the layer moves")
    bones: tuple[MaskBone, ...] = setting((), "Choose the bones that the layer moves")
    soft_edge: float = setting(
        30.0,
        "Fade the layer in over this distance from the edge of the mask, as a share of leg length",
        unit=Unit.PERCENT,
        limits=(0, 400),
        slider=(0, 100),
    )
    invert: bool = setting(False, "Move everything outside the mask instead")

    def weights(self, context: Context) -> tuple[Floats, list[str]]:
        """A weight for each joint, and any warnings."""
        body = context.body
        if self.region is Region.WHOLE_BODY:
            return np.ones(len(body.skeleton)), []
        joints: list[int] = []
        warnings: list[str] = []
        if self.region is Region.BONES:
            for entry in self.bones:
                try:
                    joint = context.joint(entry.bone)
                except LissomError as error:
                    warnings.append(f"Mask: {error}")
                    continue
                joints += body.skeleton.below([joint]) if entry.children else [joint]
        else:
            halves = {Region.UPPER_BODY: masks.UPPER_BODY, Region.LOWER_BODY: masks.LOWER_BODY}
            chosen = halves.get(self.region, self.parts)
            joints = [joint for joint, part in enumerate(masks.parts_of(body)) if part in chosen]
        weights = masks.soft_weights(body.skeleton, joints, self.soft_edge / 100 * body.size)
        weights = 1.0 - weights if self.invert else weights
        if not weights.any() and not warnings:
            warnings.append("The mask leaves no bone to move.")
        return weights, warnings
