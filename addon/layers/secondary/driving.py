"""Gathers what moves the chains: the animation, gravity, wind, colliders and pins."""

import numpy as np

from ...errors import LissomError
from ...motion import matrices, noise
from ...motion.arrays import Floats
from ...motion.chains.drive import Drive
from ..block import Block
from ..colliders import Anchor, Collider, Shape
from ..kind import Context
from . import finding
from .settings import Chain, Pin, SecondarySettings

_GUST_PACE = 0.35  # swells a second
_VEER = 0.35  # of the wind's strength


class Driver:
    """Colliders and pins that cannot be used are left out, and named in `warnings`."""

    def __init__(self, settings: SecondarySettings, context: Context) -> None:
        self._settings, self._context, self._body = settings, context, context.body
        found = finding.find(context, settings.chains)
        self.strands, self.warnings = found.strands, found.warnings
        self._swinging = set(self._body.skeleton.below(self.strands.joints))
        self._pins = {row: chain for row, chain in found.pins.items() if self._can_pin(chain)}
        fitted = context.surroundings.capsules if settings.body else ()
        fitted = [collider for collider in fitted if self._can_use(collider, is_fitted=True)]
        own = [collider for collider in settings.colliders if self._can_use(collider)]
        self._colliders = [*fitted, *own]
        self.is_fitted = np.arange(len(self._colliders)) < len(fitted)
        self.is_plane = np.array([c.shape is Shape.PLANE for c in self._colliders], dtype=bool)
        self.pinned = np.array(list(self._pins), dtype=int)
        self._gravity = np.outer(
            settings.gravity * settings.gravity_curve(self.strands.along),
            context.surroundings.gravity,
        )
        self.warnings += context.surroundings.field_warnings if settings.force_fields else ()

    def drive(self, block: Block, period: float | None) -> tuple[Drive, Floats]:
        """With the world matrices that the trees hang from. Gusts repeat after `period`."""
        strands, skeleton = self.strands, self._body.skeleton
        bases = [skeleton.parents[strands.joints[row]] for row in strands.levels[0]]
        posed = skeleton.matrices(block.pose, [*strands.joints, *bases])
        own = posed[:, : len(strands)]
        points = np.hstack([matrices.origin(own), matrices.apply_to_points(own, strands.tips)])
        points = matrices.apply_to_points(block.placement[:, None], points)
        tips = points[:, len(strands) :]
        scale = np.abs(matrices.uniform_scale_of(block.placement))
        ends, radii = (
            np.zeros((len(block), len(self._colliders), 2, 3)),
            np.zeros((len(block), len(self._colliders))),
        )
        for column, collider in enumerate(self._colliders):
            ends[:, column], radii[:, column] = self._place(collider, block, scale)
        radii += (self._settings.thickness / 100 * self._body.size * scale)[:, None]
        pins = tips[:, self.pinned]
        for column, chain in enumerate(self._pins.values()):
            if chain.pin is Pin.BONE:
                pins[:, column] = matrices.origin(self._bone(block, chain.pin_bone))
            elif chain.pin is Pin.OBJECT:
                pins[:, column] = matrices.origin(
                    self._context.track(chain.pin_object).at(block.times)
                )
        drive = Drive(block.times, points, self._pull(block.times, tips, period), ends, radii, pins)
        return drive, matrices.product(block.placement[:, None], posed[:, len(strands) :])

    def _pull(self, times: Floats, tips: Floats, period: float | None) -> Floats:
        settings, wind = self._settings, np.array(self._settings.wind)
        pull = np.broadcast_to(self._gravity, tips.shape)
        if wind.any():
            # A gust takes a moment to run down the chains.
            moments = times[:, None] - 0.25 * self.strands.along
            swell, *veer = (
                settings.gusts * noise.waves(settings.seed, stream, moments, _GUST_PACE, period)
                for stream in range(4)
            )
            pull = pull + wind * (1.0 + swell[..., None])
            pull = pull + np.stack(veer, axis=-1) * (_VEER * np.linalg.norm(wind))
        for field in self._context.surroundings.fields if settings.force_fields else ():
            pull = pull + field.pull(times, tips, period) * settings.force_fields
        return pull

    def _place(self, collider: Collider, block: Block, scale: Floats) -> tuple[Floats, Floats]:
        if collider.anchor is Anchor.OBJECT:
            track = self._context.track(collider.object)
            return collider.filling(track.at(block.times), track.middle, track.extent)
        if collider.anchor is Anchor.BONE:
            return collider.placed(self._bone(block, collider.bone), self._body.size)
        return collider.placed(np.eye(4) * scale[:, None, None], self._body.size)

    def _bone(self, block: Block, name: str) -> Floats:
        posed = self._body.skeleton.matrices(block.pose, [self._context.joint(name)])
        return block.placement @ posed[:, 0]

    def _can_use(self, collider: Collider, *, is_fitted: bool = False) -> bool:
        try:
            if collider.enabled and collider.anchor is Anchor.OBJECT:
                self._context.track(collider.object)
            elif collider.enabled and collider.anchor is Anchor.BONE:
                if is_fitted and self._context.joint(collider.bone) in self._swinging:
                    return False
                self._require_firm(collider.bone)
        except LissomError as error:
            self.warnings.append(f"A collider is left out. {error}")
            return False
        return collider.enabled

    def _can_pin(self, chain: Chain) -> bool:
        try:
            if chain.pin is Pin.BONE:
                self._require_firm(chain.pin_bone)
            elif chain.pin is Pin.OBJECT:
                self._context.track(chain.pin_object)
        except LissomError as error:
            self.warnings.append(f"{finding.label(chain)} is not pinned. {error}")
            return False
        return True

    def _require_firm(self, bone: str) -> None:
        if self._context.joint(bone) in self._swinging:
            raise LissomError(f"'{bone}' swings in this layer; swing it in an earlier one.")
