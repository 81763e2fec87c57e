"""A motion apart from any skeleton, and how it is read from a performer."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from .. import contacts, filters, matrices, posing, rotations, travel
from ..arrays import Floats, cross, flatten, length, unit
from ..body import Body
from ..markup import Direction, Role
from ..pose import Pose
from ..skeleton import NONE
from . import alignment, hands, reference, stances
from .alignment import FORWARD, UP, Alignment
from .reference import Basis
from .slots import Piece, Slot
from .stances import Steps

_MIRROR, _MIRROR_TURN = np.array([-1.0, 1.0, 1.0]), np.array([1.0, 1.0, -1.0, -1.0])
_IN_PLACE = 0.7  # leg lengths that the middle of the feet may roam
_LONGEST_FLIGHT = 0.7  # seconds
_NOTICEABLE = np.radians(9)  # a smaller disagreement with the rest pose is the performer's own way


class Strand(NamedTuple):
    turns: Floats  # samples by joints: anatomical orientations
    ends: Floats  # see `Alignment.ends`


@dataclass(frozen=True, eq=False)
class Puppet:
    performer: Alignment
    times: Floats  # seconds, on the performer's own timeline
    pose: Pose  # the performer's, with its object's motion
    pelvis: Floats  # its height is from `Alignment.datum`
    strands: dict[Slot, Strand]
    travel: Floats  # rigid matrices; the identity where the hips carry it
    wrists: dict[Slot, Floats]  # see `hands.places`
    legs: list[Slot]
    steps: Steps
    treadmill: Floats  # the velocity of the ground under a clip that stays in place
    is_mirrored: bool = False

    def traveling(self, scale: float) -> "Puppet":
        if scale == 1.0:
            return self
        level, path = np.array([scale, scale, 1.0]), self.travel.copy()
        path[:, :3, 3] *= level
        return replace(
            self, pelvis=self.pelvis * level, travel=path, treadmill=self.treadmill * scale
        )

    def mirrored(self) -> "Puppet":
        flip = np.append(_MIRROR, 1.0)
        return replace(
            self,
            pelvis=self.pelvis * _MIRROR,
            strands={
                slot.mirrored: Strand(own.turns * _MIRROR_TURN, own.ends)
                for slot, own in self.strands.items()
            },
            travel=self.travel * np.outer(flip, flip),
            wrists={slot.mirrored: own * _MIRROR for slot, own in self.wrists.items()},
            legs=[slot.mirrored for slot in self.legs],
            treadmill=self.treadmill * _MIRROR,
            is_mirrored=not self.is_mirrored,
        )


class Reading(NamedTuple):
    fps: float
    basis: Basis
    is_trusted: bool  # or else the motion corrects what the reference pose suggests
    levels: bool  # a floor that drifts


@dataclass(frozen=True, eq=False)
class Performance:
    """An armature's motion as it was sampled."""

    name: str
    body: Body
    frames: Floats
    pose: Pose
    placement: Floats
    first: float  # the frames on which its keys begin and end
    last: float
    _read: dict[Reading, Puppet] = field(default_factory=dict)

    def puppet(self, reading: Reading) -> Puppet:
        if reading not in self._read:
            self._read.clear()
            self._read[reading] = _read(self, *reading)
        return self._read[reading]


def _read(source: Performance, fps: float, basis: Basis, is_trusted: bool, levels: bool) -> Puppet:
    body, times, motion = source.body, source.frames / fps, _object_motion(source)
    pose = source.pose if motion is None else travel.carry(body, source.pose, motion)
    whole = np.flatnonzero(source.frames % 1 == 0)  # a jolt brings many samples between frames
    found = Alignment.of(body, reference.of(body, pose[whole], basis))
    if basis is not Basis.REST and reference.is_calibrated(body, pose[whole[:6]]):
        pose = pose.copy()
        pose[: whole[1]] = pose[whole[1:2]]
    if levels and body.legs:
        pose = _leveled(body, times, pose)
    inward = matrices.inverse(found.space)
    work = contacts.analyze(body, times, pose, np.tile(np.eye(4), (len(times), 1, 1)))
    treadmill = matrices.apply_to_vectors(inward, work.ground_velocity)
    balls = matrices.apply_to_points(inward, work.balls) - found.soles[:, None] * UP
    if (
        not treadmill.any()
        and balls.size
        and np.ptp(balls.mean(axis=1), axis=0)[:2].max() < _IN_PLACE
    ):
        treadmill = matrices.apply_to_vectors(inward, contacts.uneven_treadmill(work))
    steps = stances.find(work, balls, treadmill)
    upright = rotations.inverse(found.facing)
    turns = rotations.multiply(upright, body.skeleton.orientations(pose, range(len(found.axes))))
    places = body.limb_points(pose, list(found.limbs.values())) if found.limbs else np.empty(0)
    places = matrices.apply_to_points(inward, places) if found.limbs else places
    if not is_trusted:
        found = _corrected(found, turns, places, _planted(times, steps))
    turns = rotations.multiply(turns, found.axes)
    strands = {
        slot: Strand(turns[:, list(own)], found.ends(slot)) for slot, own in found.joints.items()
    }
    if not is_trusted:
        strands |= _pointed(found, strands, places)
    sockets = matrices.origin(body.skeleton.matrices(pose, found.sockets)).mean(axis=1)
    has_root = body.root != NONE
    path = body.root_motion(pose) if has_root or motion is None or _is_pelvis(source) else motion
    return Puppet(
        found,
        times,
        pose,
        matrices.apply_to_points(inward, sockets) - found.datum * UP,
        strands,
        inward @ path @ matrices.inverse(found.root_lift) @ found.space,
        hands.places(found, pose),
        [next(slot for slot, own in found.limbs.items() if own is leg) for leg in body.legs],
        steps,
        treadmill,
    )


def _leveled(body: Body, times: Floats, pose: Pose) -> Pose:
    """Lowered wherever the feet stay up for longer than a jump lasts."""
    ticks, reach = filters.clock(times[0], times[-1]), _LONGEST_FLIGHT / 2 * filters.RATE
    lowest = np.interp(ticks, times, (body.balls(pose) @ body.up).min(axis=1))
    drift = -filters.envelope(-lowest, reach)
    pose = pose.copy()
    posing.shift_hips(body, pose, np.outer(drift.min() - np.interp(times, ticks, drift), body.up))
    return pose


def _object_motion(source: Performance) -> Floats | None:
    """In the armature space of the first sample, set level."""
    placement, body = source.placement, source.body
    if np.allclose(placement, placement[0], atol=1e-9):
        return None
    up = matrices.apply_to_vectors(placement[0], body.up)
    level = matrices.turned(placement[0], rotations.between(up, Direction.nearest(up).vector))
    return matrices.inverse(level) @ placement


def _is_pelvis(source: Performance) -> bool:
    """Whether the object stands for the hips, and bobs with them."""
    body = source.body
    hips = matrices.origin(body.skeleton.matrices(source.pose, [body.hips])[:, 0])
    return bool(body.legs) and bool(np.abs(hips @ body.up).max() < 0.3 * body.size)


def _planted(times: Floats, steps: Steps) -> Floats:
    """Samples by legs, 1 or 0."""
    found = np.zeros((len(times), len(steps.stances)))
    for leg, own in enumerate(steps.stances):
        for stance in own:
            found[slice(*np.searchsorted(times, stance[:2])), leg] = 1.0
    return found


def _corrected(found: Alignment, turns: Floats, places: Floats, planted: Floats) -> Alignment:
    """Knees and elbows show their hinges by bending, and planted feet which way is up."""
    body = found.body
    for column, (slot, limb) in enumerate(found.limbs.items()):

        def inward(joint: int, vectors: Floats, own: Alignment = found) -> Floats:
            frames = rotations.multiply(turns[:, joint], own.axes[joint])
            return rotations.rotate(rotations.inverse(frames), vectors)

        bones = unit(np.diff(places[:, column], axis=1))
        bend = inward(limb.upper, cross(bones[:, 0], bones[:, 1])).mean(axis=0)
        usual, axis = alignment.hinge(slot), alignment.pointing(slot)
        is_free = body.is_on_all_fours or bend @ usual < 0
        twist = alignment.angle_about(axis, usual, bend)
        if length(bend) > 0.2 and abs(twist) > _NOTICEABLE and not is_free:
            for piece in (Piece.UPPER, Piece.LOWER):
                found = found.turned(slot.at(piece), rotations.from_vector(axis * twist))
        if slot.role is Role.LEG and (down := planted[:, body.legs.index(limb)] > 0).any():
            ups = inward(limb.tip, UP)[down]
            for piece in (Piece.END, Piece.TOE):
                found = found.turned(slot.at(piece), _leveling(ups, found.reference.is_neutral))
    return found


def _leveling(ups: Floats, is_neutral: bool) -> Floats:
    """A neutral foot is only rolled level, since a runner's may never come down flat."""
    up = np.median(ups[ups[:, 1] >= np.median(ups[:, 1])], axis=0)  # the heel is down in these
    turn = rotations.between(UP, flatten(up, FORWARD) if is_neutral else up)
    is_slight = is_neutral and rotations.angle(turn, rotations.IDENTITY) < _NOTICEABLE
    return rotations.IDENTITY if is_slight else turn


def _pointed(found: Alignment, strands: dict[Slot, Strand], places: Floats) -> dict[Slot, Strand]:
    """Limbs that lie along their joints, which some rigs move as well as turn."""
    result: dict[Slot, Strand] = {}
    for column, slot in enumerate(found.limbs):
        ways = np.diff(places[:, column], axis=1)
        for number, own in enumerate((slot.at(Piece.UPPER), slot.at(Piece.LOWER))):
            if own in strands:
                turns = alignment.swung(
                    strands[own].turns, alignment.pointing(slot), ways[:, [number]]
                )
                result[own] = strands[own]._replace(turns=turns)
    return result
