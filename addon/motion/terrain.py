"""Carries footwork made for a flat floor onto slopes and stairs."""

from dataclasses import dataclass, replace

import numpy as np

from . import matrices, rotations
from .arrays import Floats, dot, flatten, length, lerp, smoothstep, unit
from .body import Body
from .feet import Feet
from .world import Ground

# Leg lengths ahead of the ball of the foot at which the ground is felt: ball, heel and toes.
_PROBES = np.array([0.0, -0.17, 0.06])
_WAYPOINTS = np.linspace(0.0, 1.0, 13)  # from one footprint to the next
_LEVEL = 1e-5  # leg lengths; less is the rounding of a ray cast, and no reason to bend a leg
_STEEPEST = np.radians(45)
_HIPS_BLUR = 0.03  # leg lengths over which the hips pass from one foot's level to another's


@dataclass(frozen=True, eq=False)
class Terrain:
    body: Body
    ground: Ground
    reach: float  # armature units to search above and below a foot
    # The travel follows the ground already, as in Play. Then the hips stay with it, and ground
    # near the limit of the search fades out: it is a wall or a drop, and no step.
    is_followed: bool = False

    def fit(
        self, feet: Feet, placement: Floats, forward: Floats, tilt: float
    ) -> tuple[Feet, Floats]:
        """The feet on the ground, and how far the hips must rise for the lowest to reach it.

        A foot in the air passes smoothly from the level of one footprint to that of the next,
        so the edge of a step that it crosses makes no jump.
        """
        up = self.body.up
        # These spots stay put for a whole swing, so what is felt there cannot change abruptly.
        way = lerp(feet.footprints[:, :, :1], feet.footprints[:, :, 1:], _WAYPOINTS[:, None])
        spots = feet.ball[:, :, None] + way - self.body.soles[:, None, None] * up
        rises, normals = self._feel(spots, placement, forward)
        if not rises.any() and np.abs(normals - up).max() < 1e-9:
            return feet, np.zeros(len(rises))
        if self.is_followed:
            rises *= 1.0 - smoothstep(np.abs(rises), 0.6 * self.reach, self.reach)
        left, next_ = rises[..., 0], rises[..., -1]
        # Step up early and down late, to clear the edge.
        ease = np.where(
            next_ > left, smoothstep(feet.swing, 0, 0.7), smoothstep(feet.swing, 0.3, 1)
        )
        rise = lerp(left, next_, ease)
        rise += self._clearance(feet, way, rises - rise[..., None])
        normal = lerp(normals[:, :, 0], normals[:, :, -1], smoothstep(feet.swing)[..., None])
        turn = rotations.scaled(rotations.between(up, normal), np.array(tilt))
        fitted = replace(
            feet,
            ball=feet.ball + rise[..., None] * up,
            rotation=rotations.multiply(turn, feet.rotation),
        )
        if self.is_followed:
            return fitted, np.zeros(len(rise))
        level = lerp(left, next_, smoothstep(feet.swing)) / (_HIPS_BLUR * self.body.size)
        lowest = level.min(axis=1, keepdims=True)
        blurred = np.average(level, axis=1, weights=np.exp(lowest - level))
        return fitted, blurred * _HIPS_BLUR * self.body.size

    def _clearance(self, feet: Feet, way: Floats, heights: Floats) -> Floats:
        """How much higher a swinging foot must go to pass over what lies on its way."""
        across = flatten(way, self.body.up)
        spacing = length(across[:, :, 1] - across[:, :, 0])[..., None]
        needed = heights - np.maximum(length(across) - spacing, 0.0)
        in_the_air = smoothstep(np.minimum(feet.swing, 1.0 - feet.swing), 0.0, 0.1)
        return np.maximum(needed.max(axis=-1) - np.maximum(feet.lift, 0.0), 0.0) * in_the_air

    def _feel(self, spots: Floats, placement: Floats, forward: Floats) -> tuple[Floats, Floats]:
        """How far a foot at each spot (samples, legs, spots, 3) must rise, and the slope there."""
        up = self.body.up
        along = forward[:, None, None, None] * (_PROBES * self.body.size)[:, None]
        outward = placement[:, None, None, None]
        origins = matrices.apply_to_points(outward, spots[..., None, :] + along + self.reach * up)
        down = np.broadcast_to(matrices.apply_to_vectors(outward, -up), origins.shape)
        distances, normals = self.ground.cast(origins.reshape(-1, 3), unit(down).reshape(-1, 3))
        rises = self.reach - distances.reshape(down.shape[:-1]) / length(down)
        hit = rises > -self.reach
        normals = matrices.apply_to_vectors(
            np.swapaxes(outward, -1, -2), normals.reshape(down.shape)
        )
        normals = unit(normals) * np.copysign(1.0, normals @ up)[..., None]
        walkable = hit[..., 0] & (normals[..., 0, :] @ up > np.cos(_STEEPEST))
        normal = np.where(walkable[..., None], normals[..., 0, :], up)
        # Heel and toes count by how far they stand out from the plane under the ball.
        plane = -dot(along, normal[..., None, :]) / (normal @ up)[..., None]
        needed = np.where(hit, np.minimum(rises, self.reach) - plane, -np.inf).max(axis=-1)
        is_felt = hit.any(axis=-1) & (np.abs(needed) > _LEVEL * self.body.size)
        return np.where(is_felt, needed, 0.0), normal
