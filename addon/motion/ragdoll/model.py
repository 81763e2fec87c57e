"""Describes a figure and its surroundings to MuJoCo. Lengths are those of a person, in meters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import LissomError
from .. import rotations
from ..arrays import Flags, Floats, length
from . import engine
from .figure import Figure

STEP = 1 / 240  # seconds
WORLD_GROUP = 1
HEAVY = 1e5  # the inertia of whatever the animation moves, so that nothing can push it
_SELF, _WORLD = 1, 2  # bits of what collides with what
_FLAT = 0.004  # meters; a hull must be thicker


@dataclass(frozen=True, eq=False)
class Shapes:
    """For each segment, in the space of its anatomy."""

    ends: Floats
    radii: Floats
    outlines: Sequence[Floats | None]
    apart: Sequence[tuple[int, int]]  # those that never collide with each other


@dataclass(frozen=True, eq=False)
class Setting:
    gravity: Floats
    floor: float | None
    friction: float
    collides_with_itself: bool
    hand: int | None  # the segment that hangs from the first of the moving bodies


def build(
    figure: Figure,
    shapes: Shapes,
    offsets: Floats,
    is_loose: Flags,
    setting: Setting,
    still: Sequence[Floats],
    moving: Sequence[Sequence[Floats]],
) -> Any:
    """Bodies come in the order of the segments and then of `moving`. Pieces are convex points."""
    mujoco = engine.load()
    spec = mujoco.MjSpec()
    spec.compiler.degree, spec.compiler.boundinertia = False, 1e-4
    spec.option.timestep, spec.option.gravity = STEP, setting.gravity
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.disableflags = int(mujoco.mjtDisableBit.mjDSBL_AUTORESET)
    spec.option.tolerance, spec.memory = 1e-6, 64 << 20
    spec.default.geom.solref, spec.default.geom.solimp = [2.5 * STEP, 1], [0.95, 0.99, 0.002, 0.5, 2]
    spec.default.geom.friction = [setting.friction, 0.01, 0.002]
    solid = {"contype": 0, "conaffinity": _WORLD, "group": WORLD_GROUP, "mass": 0}

    def add_hull(body: Any, points: Floats, **details: Any) -> None:
        mesh = spec.add_mesh(name=str(len(spec.meshes)), uservert=(points - points.mean(0)).ravel())
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh.name, pos=points.mean(0), **details)

    bodies: list[Any] = []
    for number, (own, parent) in enumerate(zip(figure.segments, figure.parents, strict=True)):
        carrier = bodies[parent] if number else spec.worldbody
        bodies.append(body := carrier.add_body(name=f"s{number}", pos=offsets[number], quat=own.center))
        if not number:
            body.add_freejoint()
        for axis in np.flatnonzero(own.limits[0] < own.limits[1]):
            body.add_joint(
                name=f"s{number} {axis}", axis=own.axes[axis], range=own.limits[:, axis],
                limited=int(is_loose[number]), solref_limit=[2.5 * STEP, 1],
                solimp_limit=[0.95, 0.99, 0.01, 0.5, 2],
            )  # fmt: skip
        outline, (start, end) = shapes.outlines[number], shapes.ends[number]
        has_hull = outline is not None and is_loose[number] and _is_solid(outline)
        touches = _SELF * setting.collides_with_itself
        body.add_geom(
            name=f"s{number}", type=mujoco.mjtGeom.mjGEOM_CAPSULE, mass=own.mass,
            pos=0.5 * (start + end), size=[shapes.radii[number], 0.5 * length(end - start) + 1e-3, 0],
            quat=rotations.between(np.array([0.0, 0.0, 1.0]), end - start + [0, 0, 1e-9]),
            contype=touches + _WORLD * int(is_loose[number] and not has_hull),
            conaffinity=touches * int(is_loose[number]), condim=1,
        )  # fmt: skip
        if has_hull and outline is not None:
            add_hull(body, outline, contype=_WORLD, conaffinity=0, mass=0)
    for one, other in shapes.apart:
        spec.add_exclude(bodyname1=f"s{one}", bodyname2=f"s{other}")
    if setting.floor is not None:
        plane = mujoco.mjtGeom.mjGEOM_PLANE
        spec.worldbody.add_geom(type=plane, pos=[0, 0, setting.floor], size=[0, 0, 1], **solid)
    for points in filter(_is_solid, still):
        add_hull(spec.worldbody, points, **solid)
    for number, pieces in enumerate(moving):
        body = spec.worldbody.add_body(
            name=f"m{number}", mass=HEAVY, inertia=[HEAVY] * 3, ipos=[0, 0, 0], explicitinertial=True, gravcomp=1
        )
        body.add_freejoint()
        for points in filter(_is_solid, pieces):
            add_hull(body, points, **solid)
    if setting.hand is not None:
        bodies[setting.hand].add_site(name="palm", pos=shapes.ends[setting.hand].mean(axis=0))
        spec.body("m0").add_site(name="hold")
        spec.add_equality(
            type=mujoco.mjtEq.mjEQ_CONNECT, objtype=mujoco.mjtObj.mjOBJ_SITE, name1="palm", name2="hold",
            solref=[2.5 * STEP, 1], solimp=[0.99, 0.999, 0.001, 0.5, 2],
        )  # fmt: skip
    try:
        return spec.compile()
    except ValueError as error:
        raise LissomError(f"MuJoCo cannot build the scene ({str(error).splitlines()[0]}).") from error


def _is_solid(points: Floats) -> bool:
    centered = points - points.mean(axis=0)
    return len(points) > 3 and np.ptp(centered @ np.linalg.svd(centered, full_matrices=False)[2][-1]) > _FLAT
