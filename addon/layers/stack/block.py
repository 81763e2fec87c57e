"""The block of samples that passes up the stack."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...motion.analysis import root_motion
from ...motion.choices import Role
from ...motion.face.mixing import Activity
from ...motion.feet import foot_locking, leg_ik
from ...motion.feet.goals import Feet
from ...motion.math import matrices, rotations
from ...motion.math.arrays import Flags, Floats, Rows, lerp, resample
from ...motion.math.signals import Event, Signal
from ...motion.pairs.touches import NO_TOUCHES, ContactTracks
from ...motion.skeleton import posing
from ...motion.skeleton.body import Body
from ...motion.skeleton.pose import Pose
from ...motion.skeleton.skeleton import NONE


@dataclass(frozen=True, eq=False)
class Stepping:
    """The state of the gait at each sample, as the layers below have left it."""

    phase: Floats  # of the gait, in cycles; the left foot reaches at each whole one
    stride: Floats  # armature units in one cycle
    placed: Floats  # 1 where the steps were planned for the travel, so that they must stay put
    fitted: Floats  # 1 where they were fitted to the ground as well
    aloft: Floats  # 1 in the flight of a jump
    time_to_land: Floats  # seconds; 0 on the ground

    @staticmethod
    def none(count: int) -> "Stepping":
        return Stepping(*np.zeros((6, count)))

    @property
    def arrays(self) -> list[Floats]:
        return [*vars(self).values()]

    def blend(self, other: "Stepping", share: Floats) -> "Stepping":
        """The phase comes from the side with more weight, since phases cannot be averaged."""
        pairs = zip(self.arrays, other.arrays, strict=True)
        mixed = Stepping(*(lerp(a, b, share) for a, b in pairs))
        leads = other.placed * share > self.placed * (1.0 - share)
        phase = np.where(leads, other.phase, self.phase)
        return replace(
            mixed,
            phase=phase,
            time_to_land=np.where(share > 0, other.time_to_land, self.time_to_land),
        )


class Past(NamedTuple):
    """The triggers that Play has dropped, so that it can run for any length of time."""

    horizon: float = -np.inf  # seconds; nothing before this has an effect any more
    counts: Mapping[str, int] = {}  # of the triggers before it, by name


@dataclass(frozen=True, eq=False)
class Block:
    """Consecutive samples of one character. Layers replace its arrays and never write to them."""

    times: Floats  # seconds, rising, and not always evenly spaced
    pose: Pose
    feet: Feet
    stepping: Stepping
    travel: Floats  # rigid matrices, armature space; the pose already includes them
    placement: Floats  # matrices from armature space to the world
    face: Floats  # shape keys and face bones, as `motion.face` lays them out
    parameters: Mapping[str, Signal]  # by name; they too reach back before the block
    events: tuple[Event, ...]  # in order of time; earlier ones too, which may still have effect
    touches: ContactTracks = NO_TOUCHES  # the contacts of the clips that play
    overrides: Floats | None = None  # of blinks, looks and speech; see `mixing.overrides_of`
    past: Past = Past()

    @staticmethod
    def of(body: Body, times: Floats, pose: Pose, placement: Floats) -> "Block":
        """Analyze a whole range of motion, to be the input of a stack."""
        feet = foot_locking.find_feet(body, times, pose, placement)
        path = root_motion.find(body, times, pose)
        no_face = np.empty((len(times), 0))
        return Block(times, pose, feet, Stepping.none(len(times)), path, placement, no_face, {}, ())

    @staticmethod
    def held(body: Body, times: Floats, pose: Pose, placement: Floats) -> "Block":
        """A faster `of`, for samples that are all alike."""
        first, rows = Block.of(body, times[:1], pose[:1], placement[:1]), np.zeros(len(times), int)
        stepping, no_face = Stepping.none(len(times)), first.face[rows]
        return Block(
            times, pose, first.feet[rows], stepping, first.travel[rows], placement, no_face, {}, ()
        )

    @staticmethod
    def opening(body: Body, times: Floats, pose: Pose, placement: Floats) -> "Block":
        """The first sample of Play or a take. Without a root, the travel is under the hips."""
        first = Block.of(body, times[:1], pose[:1], placement[:1])
        if body.root != NONE or not body.legs:
            return first
        return replace(first, travel=root_motion.under_hips(body, first.times, first.pose, 0.0))

    def carried_by(self, body: Body, times: Floats, pose: Pose, placement: Floats) -> "Block":
        """This one sample, carried by the poses' root. Unlike `of`, it never looks ahead."""
        carrier = [body.skeleton.tops[0] if body.root == NONE else body.root]
        start, posed = (body.skeleton.matrices(p, carrier)[:, 0] for p in (self.pose, pose))
        motion, rows = posed @ matrices.inverse(start), np.zeros(len(times), int)
        feet, path = self.feet[rows].carried(motion), motion @ self.travel
        return Block(
            times, pose, feet, Stepping.none(len(times)), path, placement, self.face[rows], {}, ()
        )

    @staticmethod
    def join(blocks: Sequence["Block"]) -> "Block":
        if len(blocks) == 1:
            return blocks[0]
        has_overrides = any(block.overrides is not None for block in blocks)
        return Block(
            np.concatenate([block.times for block in blocks]),
            Pose.join([block.pose for block in blocks]),
            Feet.join([block.feet for block in blocks]),
            Stepping(*np.hstack([block.stepping.arrays for block in blocks])),
            np.concatenate([block.travel for block in blocks]),
            np.concatenate([block.placement for block in blocks]),
            np.concatenate([block.face for block in blocks]),
            blocks[-1].parameters,
            blocks[-1].events,
            ContactTracks.join([block.touches for block in blocks], [*map(len, blocks)]),
            np.concatenate([block.overridden for block in blocks]) if has_overrides else None,
            blocks[-1].past,
        )

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: Rows) -> "Block":
        return Block(
            self.times[rows],
            self.pose[rows],
            self.feet[rows],
            Stepping(*(array[rows] for array in self.stepping.arrays)),
            self.travel[rows],
            self.placement[rows],
            self.face[rows],
            self.parameters,
            self.events,
            self.touches[rows],
            None if self.overrides is None else self.overrides[rows],
            self.past,
        )

    def rows_in(self, times: Floats) -> slice:
        """Where its samples lie among those of the whole range."""
        first = int(np.searchsorted(times, self.times[0]))
        return slice(first, first + len(self))

    @property
    def overridden(self) -> Floats:
        """Its overrides, or zeros."""
        return np.zeros((len(self), len(Activity), 2)) if self.overrides is None else self.overrides

    def at(self, times: Floats) -> "Block":
        """Resampled at other times."""
        known, stepping = self.times, np.column_stack(self.stepping.arrays)
        return replace(
            self,
            times=times,
            pose=self.pose.resample(known, times),
            feet=self.feet.resample(known, times),
            stepping=Stepping(*resample(stepping, known, times).T),
            travel=Pose.from_matrices(self.travel).resample(known, times).matrices(),
            placement=resample(self.placement, known, times),
            face=resample(self.face, known, times),
            touches=self.touches.resample(known, times),
            overrides=None if self.overrides is None else resample(self.overrides, known, times),
        )

    def where(self, chosen: Flags, other: "Block") -> "Block":
        """With the chosen samples from another block of the same times."""
        if chosen.all():
            return other
        return Block.join([self, other])[np.arange(len(self)) + len(self) * chosen]

    def edited(self, start: float, end: float, edit: Callable[["Block"], "Block"]) -> "Block":
        """With the samples of a stretch of time put through `edit`."""
        first, stop = np.searchsorted(self.times, [start - 1e-9, end - 1e-9])
        if first >= stop:
            return self
        return Block.join([self[:first], edit(self[first:stop]), self[stop:]])

    def moved(self, body: Body, motion: Floats) -> "Block":
        """With rigid matrices applied to its pose, feet and travel."""
        pose = root_motion.carry(body, self.pose, motion)
        return replace(self, pose=pose, feet=self.feet.carried(motion), travel=motion @ self.travel)

    def toward(self, body: Body, in_place: Pose, share: Floats) -> Pose:
        """The pose, a share of the way to a key pose that stands where the travel is."""
        joints = [j for j in posing.posed_joints(body, in_place) if j not in body.carriers]
        goal = in_place if len(in_place) == len(self) else posing.repeated(in_place, len(self))
        goal = replace(root_motion.carry(body, goal, self.travel), scale=self.pose.scale)
        pose = self.pose.copy()
        legs, others = ([j for j in joints if (j in body.leg_joints) is k] for k in (True, False))
        pose[:, others] = pose[:, others].blend(goal[:, others], share[:, None])
        if legs:
            posing.blend_limbs(body, pose, goal, legs, share)
        return pose

    def reposed(self, body: Body, pose: Pose, *, holds_feet: bool) -> "Block":
        """With another pose, whose legs are bent back onto the feet unless it is in the air."""
        if not body.legs:
            return replace(self, pose=pose)
        free, pose = np.maximum(self.stepping.aloft, not holds_feet)[:, None], pose.copy()
        feet = (
            self.feet.blend(self.feet.following(body, self.pose, pose), free)
            if free.any()
            else self.feet
        )
        # Holding a foot that is out of reach moves it again, so unchanged samples are left out.
        held = (1.0 - free) * pose.changes(self.pose)[:, None]
        if held.any():
            leg_ik.hold(body, pose, feet, held + 0.0 * feet.contact, self.travel)
        return replace(self, pose=pose, feet=feet)

    def firing(self, events: Sequence[Event]) -> "Block":
        """With more triggers, for the layers above."""
        return replace(self, events=tuple(sorted((*self.events, *events)))) if events else self

    def fired(self, name: str) -> list[Event]:
        return [event for event in self.events if event.name == name]

    def firings(self, name: str) -> tuple[Floats, Floats]:
        """The times and strengths of the triggers of one name."""
        events = self.fired(name)
        return np.array([e.time for e in events]), np.array([e.strength for e in events])

    def signal(self, parameter: str, default: float) -> Signal:
        return self.parameters[parameter] if parameter else Signal.constant(default)

    def factor(self, parameter: str) -> Floats:
        """A parameter's values, or ones if no parameter is named."""
        return self.signal(parameter, 1.0)(self.times)


class EventLog:
    """Triggers that are fired as time goes on. Those behind the horizon are only counted."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self._counts = Counter[str]()

    def add(self, events: Iterable[Event]) -> None:
        self.events += events

    def onto(self, block: Block) -> Block:
        """The block, with these triggers too."""
        horizon, counts = block.past
        self._counts.update(event.name for event in self.events if event.time < horizon)
        self.events = [event for event in self.events if event.time >= horizon]
        if self._counts:
            block = replace(block, past=Past(horizon, self._counts + Counter(counts)))
        return block.firing(self.events)


def mix(body: Body, base: Block, top: Block, shares: Floats, *, hold_facing: bool = False) -> Block:
    """Blend by a share for each sample and joint.

    With `hold_facing` the spine blends in the character's space, so that it ends up facing as in
    `top` whichever way the hips below it are turned.
    """
    is_moved, is_whole = top.pose.differs(base.pose) & shares.any(axis=0), (shares == 1).all(axis=0)
    pose, whole = base.pose.copy(), np.flatnonzero(is_moved & is_whole)
    pose[:, whole] = top.pose[:, whole]
    if len(joints := np.flatnonzero(is_moved & ~is_whole)):
        pose[:, joints] = base.pose[:, joints].blend(top.pose[:, joints], shares[:, joints])
    if hold_facing:
        _blend_spine(body, pose, base.pose, top.pose, shares)
    feet, path = base.feet, base.travel
    if top.feet is not feet:
        tips = [leg.tip for leg in body.legs]
        feet = top.feet if is_whole[tips].all() else feet.blend(top.feet, shares[:, tips])
    if top.travel is not path:
        share = shares[:, body.hips if body.root == NONE else body.root]
        path = Pose.from_matrices(path).blend(Pose.from_matrices(top.travel), share).matrices()
    stepping = base.stepping.blend(top.stepping, shares[:, body.hips])
    face = base.face if top.face is base.face else lerp(base.face, top.face, shares[:, [body.head]])
    if top.overrides is not base.overrides:
        share = shares[:, body.head, None, None]
        top = replace(top, overrides=lerp(base.overridden, top.overridden, share))
    top = replace(top, touches=base.touches.blend(top.touches, body, shares))
    return replace(top, pose=pose, feet=feet, stepping=stepping, travel=path, face=face)


def hips_between(body: Body, mixed: Block, base: Block, top: Block, share: Floats) -> Block:
    """Put the hips on a straight line; far from their root they would swing in a blend."""
    now, start, end = (
        matrices.origin(body.skeleton.matrices(block.pose, [body.hips])[:, 0])
        for block in (mixed, base, top)
    )
    pose, motion = mixed.pose.copy(), np.tile(np.eye(4), (len(mixed), 1, 1))
    motion[:, :3, 3] = lerp(start, end, share[:, None]) - now
    posing.move(body.skeleton, pose, body.hips, motion)
    return replace(mixed, pose=pose)


def _blend_spine(body: Body, pose: Pose, base: Pose, top: Pose, shares: Floats) -> None:
    skeleton = body.skeleton
    joints = sorted(body.joints(Role.SPINE))
    wanted = rotations.slerp(
        skeleton.orientations(base, joints), skeleton.orientations(top, joints), shares[:, joints]
    )
    for column, joint in enumerate(joints):
        rows = shares[:, joint] > 0
        kept = pose.rotation[~rows, joint]
        posing.orient(skeleton, pose, joint, wanted[:, column])
        pose.rotation[~rows, joint] = kept
