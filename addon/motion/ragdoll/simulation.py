"""Steps a figure through MuJoCo. Lengths and times are those of a person, in the world's axes."""

from collections.abc import Sequence

import numpy as np

from ...errors import LissomError
from ...work import Work
from .. import matrices, rotations
from ..arrays import Flags, Floats, cross, length, smoothstep
from . import engine, model
from .figure import Figure
from .model import HEAVY, WORLD_GROUP, Setting, Shapes
from .muscles import RELAXING, Muscles
from .reflexes import Reflexes
from .rounding import rounded
from .script import TICK, Outcome, Script, Solid

_SENSING = 4  # ticks
_REACH, _ROAM, _THICKNESS = 3.5, 1.2, 0.15  # meters: of the meshes that are looked at, and of slabs
_FEW_FACES, _MOST_PIECES = 150, 12_000
_CARRYING = 20_000.0  # newtons a meter, of the help that keeps it up
_LEASH = 0.2, 0.15  # meters, and as a quaternion: how far ahead that help may pull
_SAFE_SPEED = 5.0  # meters a second; any faster, and it could pass into a thin floor in one step
_GROWING, _MOST_LIFT = 0.4, 0.15  # seconds and meters, to undo an overlap at the start
_ASLEEP, _DROWSY, _DOZING = 0.03, 0.2, 0.4  # meters a second, twice; seconds
_TREMBLE, _TREMBLING = 0.015, 1.0  # meters, and seconds
_LIMB = 0.15  # meters, by which a turn counts as a distance
_FASTEST = 500.0  # meters or radians a second


class Simulation:
    def __init__(
        self,
        figure: Figure,
        shapes: Shapes,
        is_loose: Flags,
        setting: Setting,
        solids: Sequence[Solid],
        script: Script,
    ) -> None:
        shapes, setting, script = rounded(shapes), rounded(setting), rounded(script)
        self._mujoco, self._figure, self._shapes = engine.load(), figure, shapes
        self._is_loose, self._setting = is_loose, setting
        self._solids, self._script = solids, script
        self._is_room = [own.island.contains(_inside(own, 1, script.places[1])) for own in solids]
        self._reflexes = Reflexes(figure) if script.alertness.any() else None
        self._paths = [_path(own.placed) for own in solids if len(own.placed) > 1]
        if script.hold is not None:
            self._paths.insert(
                0, _path(matrices.compose(script.hold, script.turns[[0] * len(script.hold)]))
            )
        self._is_large = sum(len(own.island.faces) for own in solids) > _FEW_FACES
        self._hips = _path(matrices.compose(script.places, script.turns))
        self._build(1, script.places[1])
        self._plan()
        self._start()

    def run(self) -> Work[Outcome]:
        script, count = self._script, len(self._script.places) - 1
        kept, grounds = np.empty((count, self._count + 7)), np.full(count, np.nan)
        failed_at, calm, tick = None, 0, 0
        for tick in range(count):
            data = self._data
            if not np.abs(data.qvel[: self._count + 6]).max() < _FASTEST:
                failed_at, tick = tick, max(tick - 1, 0)
                break
            kept[tick] = data.qpos[: self._count + 7]
            if not tick % _SENSING:
                grounds[tick], speed = self._sense(tick + 1)
                calm = calm + _SENSING if speed < _ASLEEP else 0
                is_still = calm * TICK > _DOZING or _trembles_in_place(kept[: tick + 1])
                if is_still and tick >= self._last_change:
                    break
            with engine.quiet():
                self._tick(tick + 1)
            if not tick % 128:
                yield tick / count
        # What little speed is left dies away.
        coasting = -np.expm1(-np.arange(1.0, count - tick) / _SENSING) * _SENSING * (not failed_at)
        kept[tick + 1 :] = kept[tick] + np.outer(coasting, kept[tick] - kept[max(tick - 1, 0)])
        kept[:, 3:7] = rotations.normalize(kept[:, 3:7])
        angles = np.zeros((count, script.angles.shape[1]))
        angles[:, self._hinges] = kept[:, 7:]
        return Outcome(kept[:, :3], kept[:, 3:7], angles, grounds, self._lift, failed_at)

    def _build(self, row: int, near: Floats) -> None:
        """Only the pieces near the body, so that a whole level costs no more than a stair."""
        still, moving = list[Floats](), [list[Floats]()] * (self._script.hold is not None)
        for own, is_room in zip(self._solids, self._is_room, strict=True):
            reach = np.inf if len(own.placed) > 1 or not self._is_large else _REACH / own.scale
            found = own.island.pieces(
                _inside(own, row, near), reach, _THICKNESS / own.scale, is_room=is_room
            )
            if len(own.placed) > 1:
                moving.append([points * own.scale for points in found])
            else:
                still += [matrices.apply_to_points(own.placed[0], p * own.scale) for p in found]
        if (count := len(still) + sum(map(len, moving))) > _MOST_PIECES:
            raise LissomError(
                f"{count:,} flat faces are near the body, and the limit is {_MOST_PIECES:,};"
                " collide with a simpler mesh."
            )
        still, moving = rounded(still), rounded(moving)
        given = self._script.offsets[row], self._is_loose, self._setting, still, moving
        with engine.quiet():
            self._model = made = model.build(self._figure, self._shapes, *given)
        self._data, self._center = self._mujoco.MjData(made), near.copy()
        names = [f"s{number}" for number in range(len(self._figure.segments))]
        self._bodies = np.array([made.body(name).id for name in names])
        self._geoms = np.array([made.geom(name).id for name in names])
        joints = (made.joint(n).name[1:].split() for n in range(1, made.njnt - len(moving)))
        self._hinges = np.array(
            [3 * int(segment) + int(axis) for segment, axis in joints], dtype=int
        )
        self._count, owners = len(self._hinges), self._hinges // 3
        muscles = Muscles.of(self._figure, self._shapes, self._script, self._is_loose, owners)
        self._muscles = rounded(muscles)
        made.dof_armature[:6] = HEAVY * (not self._is_loose[0])
        made.dof_armature[6 : self._count + 6] = self._muscles.armature
        self._mujoco.mj_setConst(made, self._data)  # or the limits would be soft
        self._hulls = np.flatnonzero(made.geom_margin)

    def _plan(self) -> None:
        script, muscles = self._script, self._muscles
        self._angles = script.angles[:, self._hinges]
        self._rates = np.diff(self._angles, axis=0, prepend=self._angles[:1]) / TICK
        steering = [muscles.stiffness, self._angles * (muscles.is_led | (muscles.stiffness > 0))]
        steering += [script.balance[:, None] * self._hips[0], *(place for place, _ in self._paths)]
        changes = np.flatnonzero(np.abs(np.diff(np.hstack(steering), axis=0)).max(axis=1) > 1e-6)
        pushed = (push.tick + push.ticks for push in script.pushes)
        self._last_change = max([*changes[-1:], *pushed, round(_GROWING / TICK)])
        self._damping = 1.0

    def _start(self) -> None:
        """With the animation's velocity. What overlaps at first starts raised, or thinner."""
        data, end = self._data, self._count + 7
        data.qpos[:end] = np.append(self._hips[0][1], self._angles[1])
        data.qvel[: end - 1] = np.append(self._hips[1][1], self._rates[1])
        for number, (place, _) in enumerate(self._paths):
            data.qpos[end + 7 * number :][:7] = place[1]
        with engine.quiet():
            self._mujoco.mj_forward(self._model, data)
        self._lift, shrink = 0.0, np.zeros(len(self._geoms))
        for contact in data.contact:
            is_own = np.isin(self._geoms, contact.geom)
            if is_own.sum() == 2:
                shrink = np.maximum(shrink, -0.55 * contact.dist * is_own)
            elif abs(contact.frame[2]) > 0.5 and self._is_loose[0]:
                self._lift = min(max(self._lift, -contact.dist), _MOST_LIFT)
        data.qpos[2] += self._lift
        # An animation may pass through itself, and must be followed even so.
        has_skin = np.isin(self._bodies, self._model.geom_bodyid[self._hulls])
        growing = np.maximum(1.0 - np.arange(len(self._angles)) * TICK / _GROWING, 0.0)
        yielding = np.outer(self._script.follow**2, self._shapes.radii * has_skin)
        thinner = np.maximum(np.outer(growing, shrink), yielding)
        self._radii = np.maximum(self._shapes.radii - thinner, 1e-3)

    def _sense(self, row: int) -> tuple[float, float]:
        """Returns the height of the ground, and the speed of the fastest segment."""
        if self._is_large and length(self._data.qpos[:3] - self._center) > _ROAM:
            old = self._data
            self._build(row, old.qpos[:3])
            self._data.qpos, self._data.qvel = old.qpos, old.qvel
            self._mujoco.mj_forward(self._model, self._data)
        data = self._data
        haste = rounded(max(float(length(data.qvel[:3])) - _SAFE_SPEED, 0.0))
        self._model.geom_margin[self._hulls] = margin = model.MARGIN + 2 * TICK * haste
        self._model.body_margin[self._bodies] = margin
        # While it is carried its feet need no grip, and those of a clip in place must slide.
        grip = max(1.0 - self._script.balance[row] ** 2, 0.01)
        self._model.geom_friction[:, 0] = self._setting.friction * grip
        speed = float(
            max(np.abs(data.qvel[:3]).max(), _LIMB * np.abs(data.qvel[3 : self._count + 6]).max())
        )
        # A body that has all but stopped is stilled, or it would creep and rock for a long time.
        drowsy = 1.0 - float(smoothstep(np.array(speed), 0.5 * _DROWSY, _DROWSY))
        is_touching = bool((self._model.geom_group[data.contact.geom] == WORLD_GROUP).any())
        self._damping += 0.05 * (1.0 + 3.0 * drowsy * is_touching - self._damping)
        if self._reflexes:
            self._alert(self._reflexes, is_touching=is_touching)
        drop = self._ray(data.qpos[:3], np.array([0.0, 0.0, -1.0]))
        return data.qpos[2] - drop if np.isfinite(drop) else np.nan, speed

    def _alert(self, reflexes: Reflexes, *, is_touching: bool) -> None:
        data, body, joints = self._data, self._figure.physique.body, self._figure.joints
        chest = self._bodies[joints.index(body.chest) if body.chest in joints else 0]
        spin, velocity = data.cvel[chest, :3], data.cvel[chest, 3:]
        velocity = velocity + cross(spin, data.xipos[chest] - data.subtree_com[self._bodies[0]])
        way = velocity + 0.15 * self._setting.gravity
        way = rounded(way / max(float(length(way)), 1e-9))
        # On its feet it is not yet falling, however fast it runs.
        haste = max(-velocity[2], 0.0) * 1.5 if is_touching else float(length(velocity))
        front = [0, 0, -1] if body.is_on_all_fours else [0, 1, 0]
        ahead = float(data.xmat[chest].reshape(3, 3) @ front @ way)
        haste, ahead, distance = rounded([haste, ahead, self._ray(data.xipos[chest], way)])
        reflexes.sense(haste, distance, ahead, is_aloft=not is_touching, seconds=_SENSING * TICK)

    def _ray(self, start: Floats, way: Floats) -> float:
        groups = (np.arange(6) == WORLD_GROUP).astype(np.uint8)
        found = self._mujoco.mj_ray(self._model, self._data, start, way, groups, True, -1, None)
        return found if found >= 0 else np.inf

    def _tick(self, row: int) -> None:
        made, data, script, end = self._model, self._data, self._script, self._count + 6
        muscles, onward = self._muscles, min(row + 1, len(self._angles) - 1)
        stiffness, goal, rate = muscles.stiffness[row], self._angles[row], self._rates[onward]
        force = RELAXING * stiffness * rate
        if self._reflexes:
            pose, effort = self._reflexes.pose(row * TICK)
            more = muscles.reflex * (effort * script.alertness[row])
            goal = goal + (pose[self._hinges] - goal) * more / np.maximum(stiffness + more, 1e-12)
            stiffness = stiffness + more
        made.jnt_stiffness[1 : self._count + 1], made.qpos_spring[7 : end + 1] = stiffness, goal
        made.dof_damping[6:end] = RELAXING * stiffness + muscles.drag * self._damping
        if muscles.is_led.any():
            force = np.where(muscles.is_led, HEAVY * (rate - self._rates[row]) / TICK, force)
            np.copyto(data.qpos[7 : end + 1], self._angles[row], where=muscles.is_led)
            np.copyto(data.qvel[6:end], self._rates[row], where=muscles.is_led)
        data.qfrc_applied[6:end] = force
        self._carry_hips(row, onward)
        made.body_pos[self._bodies[1:]] = script.offsets[row, 1:]
        made.geom_size[self._geoms, 0] = self._radii[row]
        for number, (place, velocity) in enumerate(self._paths):
            data.qpos[end + 1 + 7 * number :][:7], data.qvel[end + 6 * number :][:6] = (
                place[row],
                velocity[onward],
            )
        if script.pushes:
            pushing = (own.forces for own in script.pushes if 0 <= row - 1 - own.tick < own.ticks)
            data.xfrc_applied[self._bodies, :3] = sum(pushing)
        self._mujoco.mj_step(made, data, 2)

    def _carry_hips(self, row: int, onward: int) -> None:
        made, data, (places, velocities) = self._model, self._data, self._hips
        if not self._is_loose[0]:
            data.qpos[:7], data.qvel[:6] = places[row], velocities[row]
            data.qfrc_applied[:6] = HEAVY * (velocities[onward] - velocities[row]) / TICK
        elif (share := self._script.balance[row]) or made.jnt_stiffness[0]:
            made.jnt_stiffness[0] = _CARRYING * share**3
            made.qpos_spring[:7] = rounded(_toward(data.qpos[:7], places[row]))
            made.dof_damping[:6] = damping = 1.5 * RELAXING * _CARRYING * share**2
            data.qfrc_applied[:6] = damping * velocities[onward]
            data.qfrc_applied[:3] -= share**2 * self._figure.masses.sum() * self._setting.gravity


def _trembles_in_place(positions: Floats) -> bool:
    """A light paw can chatter on the ground for ever, too fast to count as asleep."""
    ticks = round(_TREMBLING / TICK)
    if len(positions) < ticks or np.abs(positions[-1, :3] - positions[-ticks, :3]).max() > _TREMBLE:
        return False
    spread = np.ptp(positions[-ticks::_SENSING], axis=0)
    return bool(max(spread[:3].max(), _LIMB * spread[3:].max()) < _TREMBLE)


def _toward(own: Floats, wanted: Floats) -> Floats:
    """Of a free joint, on a leash: or a body that lies far off would be flung there."""
    gaps = wanted[:3] - own[:3], wanted[3:] * np.sign(wanted[3:] @ own[3:]) - own[3:]
    step, turn = (
        gap * min(1.0, most / (float(gap @ gap) ** 0.5 + 1e-12))
        for gap, most in zip(gaps, _LEASH, strict=True)
    )
    return np.append(own[:3] + step, rotations.normalize(own[3:] + turn))


def _path(placed: Floats) -> tuple[Floats, Floats]:
    """As a free joint's position, and its velocity on the way to each tick."""
    places, turns = matrices.origin(placed), rotations.continuous(matrices.rotation_of(placed))
    spins = rotations.to_vector(rotations.multiply(rotations.inverse(turns[:-1]), turns[1:]))
    velocities = np.hstack([np.diff(places, axis=0), spins]) / TICK
    return rounded(np.hstack([places, turns])), rounded(np.vstack([velocities[:1], velocities]))


def _inside(solid: Solid, row: int, point: Floats) -> Floats:
    placed = solid.placed[min(row, len(solid.placed) - 1)]
    return matrices.apply_to_points(matrices.inverse(placed), point) / solid.scale
