"""The block of samples that passes up the stack."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..motion import contacts, rotations, travel
from ..motion.arrays import Floats
from ..motion.body import Body
from ..motion.feet import Feet
from ..motion.markup import Role
from ..motion.pose import Pose
from ..motion.signal import Signal
from ..motion.skeleton import NONE


@dataclass(frozen=True, order=True)
class Event:
    """A trigger, set by the animator or emitted by a layer below."""

    time: float  # seconds
    name: str
    strength: float = 1.0


@dataclass(frozen=True, eq=False)
class Block:
    """Consecutive samples of one character. Layers replace its arrays and never write to them."""

    times: Floats  # seconds, rising, and not always evenly spaced
    pose: Pose
    feet: Feet
    travel: Floats  # rigid matrices, armature space; the pose already includes them
    placement: Floats  # matrices from armature space to the world
    parameters: Mapping[str, Signal]  # by name; they too reach back before the block
    events: tuple[Event, ...]  # in order of time; earlier ones too, since they may still ring

    @staticmethod
    def of(body: Body, times: Floats, pose: Pose, placement: Floats) -> "Block":
        """Analyse a whole range of motion, to be the input of a stack."""
        feet = contacts.find_feet(body, times, pose, placement)
        return Block(times, pose, feet, travel.find(body, times, pose), placement, {}, ())

    @staticmethod
    def join(blocks: Sequence["Block"]) -> "Block":
        if len(blocks) == 1:
            return blocks[0]
        return Block(
            np.concatenate([block.times for block in blocks]),
            Pose.join([block.pose for block in blocks]),
            Feet.join([block.feet for block in blocks]),
            np.concatenate([block.travel for block in blocks]),
            np.concatenate([block.placement for block in blocks]),
            blocks[-1].parameters,
            blocks[-1].events,
        )

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: slice) -> "Block":
        return Block(
            self.times[rows],
            self.pose[rows],
            self.feet[rows],
            self.travel[rows],
            self.placement[rows],
            self.parameters,
            self.events,
        )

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


def mix(body: Body, base: Block, top: Block, shares: Floats, *, hold_facing: bool = False) -> Block:
    """Blend by a share for each sample and joint.

    With `hold_facing` the spine blends in the character's space, so that it ends up facing as in
    `top` whichever way the hips below it are turned.
    """
    joints = np.flatnonzero(top.pose.differs(base.pose) & shares.any(axis=0))
    pose = base.pose.copy()
    pose[:, joints] = base.pose[:, joints].blend(top.pose[:, joints], shares[:, joints])
    if hold_facing:
        _blend_spine(body, pose, base.pose, top.pose, shares)
    feet, path = base.feet, base.travel
    if top.feet is not feet:
        feet = feet.blend(top.feet, shares[:, [leg.tip for leg in body.legs]])
    if top.travel is not path:
        share = shares[:, body.hips if body.root == NONE else body.root]
        path = Pose.from_matrices(path).blend(Pose.from_matrices(top.travel), share).matrices()
    return replace(top, pose=pose, feet=feet, travel=path)


def _blend_spine(body: Body, pose: Pose, base: Pose, top: Pose, shares: Floats) -> None:
    skeleton = body.skeleton
    joints = sorted(body.joints(Role.SPINE))
    wanted = rotations.slerp(
        skeleton.orientations(base, joints), skeleton.orientations(top, joints), shares[:, joints]
    )
    for column, joint in enumerate(joints):
        rows = shares[:, joint] > 0
        parent = skeleton.orientations(pose, [skeleton.parents[joint]])[rows, 0]
        pose.rotation[rows, joint] = rotations.multiply(
            rotations.inverse(parent), wanted[rows, column]
        )
