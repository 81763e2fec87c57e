"""Plants a body's feet wherever the performer's are planted."""

from collections.abc import Sequence

import numpy as np

from .. import filters, footing, matrices, posing, rotations
from ..arrays import Floats, flatten, length, lerp, resample, smoothstep
from ..footing import Stance as Legs
from ..pose import Pose
from . import fitting, slots
from .alignment import FORWARD, Alignment, swung
from .routine import Routine
from .slots import Piece, Slot
from .stances import Stance

_RELEASE = 0.3  # seconds in which a lifted foot forgets where it was held
_FOLLOWING = 0.25  # seconds over which the hips follow the feet up and down
_FORESIGHT = 0.12  # seconds before and after a long reach in which the hips come down for it
_EASY_REACH = 0.985  # of a leg's length
_SOFTNESS = 0.01
_HEEL = 0.85  # of its height when flat, below which an ankle has its heel in the floor


class Planter:
    """Plans over the whole motion. It can then plant the feet at any moments of it."""

    def __init__(self, aligned: Alignment, routine: Routine) -> None:
        self._aligned, body, times, pose = aligned, aligned.body, routine.times, routine.pose
        self._floor = float(aligned.home @ body.up)
        self._is_kneeless = any(slots.is_kneeless(body, leg) for leg in body.legs)
        self._ticks = filters.clock(times[0], times[-1])
        marks = [
            m
            for leg in body.legs
            for m in ((leg.upper, np.zeros(3)), body.ankle(leg), body.ball(leg))
        ]
        places = body.skeleton.points_at(pose, times, self._ticks, marks)
        hips, ankles, balls = (places[:, part::3] for part in range(3))
        legs, belt = (
            Legs.of(body, pose[:1]),
            matrices.apply_to_vectors(aligned.space, routine.treadmill),
        )
        self._feet = [
            _Foot(own, self._ticks, balls[:, leg], belt, body.up, self._floor + sole, body.size)
            for leg, own in enumerate(routine.stances)
            for sole in [aligned.soles[leg] * body.size]
        ]
        moves, contact = self._moves(self._ticks, balls, ankles)
        held = contact.sum(axis=1) + 1e-3
        weighted = np.column_stack([((moves @ body.up) * contact).sum(axis=1), held])
        lift, weight = filters.blur(weighted, _FOLLOWING * filters.RATE).T
        rise = lift / np.maximum(weight, 0.2)
        full = length(legs.knees - legs.hips)[0] + length(legs.ankles - legs.knees)[0]
        reach = np.maximum(length(hips - ankles), _EASY_REACH * full)
        wanted = hips + rise[:, None, None] * body.up - ankles - moves
        drop = (footing.drop_within(wanted, reach, body.up) * contact).max(axis=1)
        drop = np.minimum(drop, 0.3 * body.size)
        self._rise = rise - filters.envelope(drop, _FORESIGHT * filters.RATE)

    def plant(self, times: Floats, pose: Pose, share: float, bare_toes: set[Slot]) -> None:
        """In place. Toes that have nothing to follow are kept out of the floor."""
        body = self._aligned.body
        legs = Legs.of(body, pose)
        moves, contact = self._moves(times, legs.balls, legs.ankles)
        feet = footing.feet_at(legs.balls + share * moves, legs.rotation)
        fitting.shift(
            body, pose, np.outer(share * np.interp(times, self._ticks, self._rise), body.up)
        )
        if self._is_kneeless:
            self._swing_legs(pose, feet.ball, contact)
            return
        legs = Legs.of(body, pose)
        feet.lift[...] = (1.0 - contact) * body.size
        fitting.shift(
            body, pose, np.outer(-footing.drop_to_reach(body, legs, feet, _SOFTNESS), body.up)
        )
        hips = rotations.multiply(
            body.skeleton.orientations(pose, [body.hips])[:, 0], self._aligned.axes[body.hips]
        )
        footing.plant(
            body, pose, Legs.of(body, pose), feet, rotations.rotate(hips, FORWARD), _SOFTNESS
        )
        for slot in bare_toes:
            leg = body.legs.index(self._aligned.limbs[slot.at(Piece.WHOLE)])
            self._bend_toe(pose, self._aligned.joints[slot][0], share * contact[:, leg])

    def _moves(self, times: Floats, balls: Floats, ankles: Floats) -> tuple[Floats, Floats]:
        """How far each ball must go, and how firmly it is held: samples by legs."""
        aligned, up, size = self._aligned, self._aligned.body.up, self._aligned.body.size
        moves, contact = np.empty_like(balls), np.empty(balls.shape[:2])
        for leg, foot in enumerate(self._feet):
            moves[:, leg], contact[:, leg] = foot.moves(times, balls[:, leg])
        floor = self._floor - moves @ up
        heels = _HEEL * aligned.ankles * (not self._is_kneeless)
        sunk = np.maximum(
            floor + aligned.soles * size - balls @ up,
            (floor + heels * size - ankles @ up) * (1.0 - contact),
        )
        is_level = np.array([foot.is_level for foot in self._feet])
        return moves + (np.maximum(sunk, 0.0) * is_level)[..., None] * up, contact

    def _swing_legs(self, pose: Pose, goals: Floats, contact: Floats) -> None:
        """Legs without knees can only point at their goals, and the hips make up the length."""
        body = self._aligned.body
        legs = Legs.of(body, pose)
        wanted = legs.hips - (goals - (legs.balls - legs.knees))
        height, reach = wanted @ body.up, length(legs.knees - legs.hips)
        room = np.sqrt(np.maximum(reach**2 - length(wanted) ** 2 + height**2, 0.0)) - height
        rise = (room * contact).sum(axis=1) / np.maximum(contact.sum(axis=1), 1.0)
        fitting.shift(body, pose, np.outer(rise, body.up))
        turns = rotations.between(legs.hips - legs.knees, wanted + rise[:, None, None] * body.up)
        posing.turn(
            body.skeleton, pose, [leg.upper for leg in body.legs], rotations.to_vector(turns)
        )
        for number, leg in enumerate(body.legs):
            posing.orient(body.skeleton, pose, leg.tip, legs.rotation[:, number])

    def _bend_toe(self, pose: Pose, toe: int, share: Floats) -> None:
        body, axes = self._aligned.body, self._aligned.axes[toe]
        frame = rotations.multiply(body.skeleton.orientations(pose, [toe])[:, 0], axes)
        along = rotations.rotate(frame, FORWARD)
        level = along - np.outer(np.minimum(along @ body.up, 0.0) * 0.98, body.up)
        bent = rotations.slerp(frame, swung(frame, FORWARD, level), share)
        posing.orient(body.skeleton, pose, toe, rotations.multiply(bent, rotations.inverse(axes)))


class _Foot:
    """Each stance is held where the ball would be on average, in armature space."""

    def __init__(
        self,
        stances: Sequence[Stance],
        times: Floats,
        ball: Floats,
        belt: Floats,
        up: Floats,
        ground: float,
        size: float,
    ) -> None:
        self.is_level = all(stance.level >= 0 for stance in stances)  # no step is below the floor
        self._starts, self._ends, levels, rides = np.array(stances, dtype=float).reshape(-1, 4).T
        self._belts = np.outer(rides, belt)
        moments = lerp(self._starts[:, None], self._ends[:, None], np.linspace(0.0, 1.0, 9))
        free = resample(ball, times, moments.ravel()).reshape(-1, 9, 3)
        free -= moments[..., None] * self._belts[:, None]
        self._places = flatten(free.mean(axis=1), up) + np.outer(ground + levels * size, up)
        self._landing, self._lifting = self._places - free[:, 0], self._places - free[:, -1]

    def moves(self, times: Floats, ball: Floats) -> tuple[Floats, Floats]:
        if not len(self._starts):
            return 0.0 * ball, 0.0 * times
        after = np.searchsorted(self._starts, times + 1e-6)
        last, coming = np.maximum(after - 1, 0), np.minimum(after, len(self._starts) - 1)
        since = np.where(after > 0, times - self._ends[last], np.inf)
        until = np.where(after < len(self._starts), self._starts[coming] - times, np.inf)
        span = np.minimum(since + until, _RELEASE)
        leaving, nearing = (1.0 - smoothstep(own, 0.0, span) for own in (since, until))
        swinging = self._lifting[last] * leaving[:, None] + self._landing[coming] * nearing[:, None]
        held = self._places[last] + times[:, None] * self._belts[last] - ball
        contact = 1.0 - smoothstep(np.minimum(since, until), 0.0, 0.4 * _RELEASE)
        return np.where((since <= 1e-6)[:, None], held, swinging), contact
