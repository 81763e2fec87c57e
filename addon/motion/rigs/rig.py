"""A description of a whole armature, mechanisms included."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from ..arrays import Floats, Rows
from ..pose import Pose
from ..skeleton import Skeleton


class Effect(Enum):
    """What a constraint does to its bone, as far as following a change needs to know."""

    TRANSFORM = auto()  # takes the target's whole transform
    LOCATION = auto()
    ROTATION = auto()
    SCALE = auto()
    PARENT = auto()  # is carried by the target
    AIM = auto()
    IK = auto()
    POLE = auto()
    LOCAL = auto()  # copies the target's own channels
    OTHER = auto()


@dataclass(frozen=True)
class Link:
    """One target of a constraint."""

    effect: Effect
    target: int  # a bone of the same rig, or `NONE`
    column: int  # in `RigSample.influence`
    can_be_full: bool  # its influence is 1, or animated
    is_switched: bool = False  # one of several parents to choose from
    chain: tuple[int, ...] = ()  # IK: the bones that it turns, from the top down


@dataclass(frozen=True)
class Bone:
    links: tuple[Link, ...] = ()
    inherit_scale: str = "FULL"
    inherit_rotation: bool = True
    local_location: bool = True
    deforms: bool = True
    has_shape: bool = False
    locked: bool = False  # in every channel
    driven: bool = False  # a driver sets a transform channel
    read_raw: bool = False  # a driver reads a channel before constraints apply

    @property
    def inherits_plainly(self) -> bool:
        return self.inherit_scale == "FULL" and self.inherit_rotation and self.local_location


@dataclass(frozen=True, eq=False)
class Rig:
    skeleton: Skeleton  # every bone, under its real parent
    bones: tuple[Bone, ...]

    @cached_property
    def has_mechanisms(self) -> bool:
        return any(bone.links or bone.driven for bone in self.bones)

    @cached_property
    def rest_offsets(self) -> Floats:
        """Each bone's rest matrix relative to its parent."""
        return self.skeleton.rest.matrices()[0]


@dataclass(frozen=True, eq=False)
class RigSample:
    """A rig over time, as the animator's own keys move it."""

    channels: Pose  # samples by bones: location, rotation and scale as they are keyed
    posed: Floats | None  # armature-space matrices; None where the channels tell it all
    influence: Floats  # samples by links

    @cached_property
    def is_still(self) -> bool:
        """A body that only stands there, as under a long line of speech, is worked out once."""
        arrays = [*self.channels.channels, *([] if self.posed is None else [self.posed])]
        return all((own[-1] == own[0]).all() and (own == own[0]).all() for own in arrays)

    def __getitem__(self, rows: Rows) -> "RigSample":
        posed = None if self.posed is None else self.posed[rows]
        return RigSample(self.channels[rows], posed, self.influence[rows])
