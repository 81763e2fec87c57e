"""What a kind of layer must provide, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import Any, ClassVar, Self

import numpy as np

from ..errors import LissomError
from ..motion import masks, mirror
from ..motion.arrays import Floats
from ..motion.body import Body
from ..motion.clip import Clip
from ..motion.face.face import Acting, Recording
from ..motion.forces import Field, Track
from ..motion.gait import starting
from ..motion.gait.key_poses import KeyPose
from ..motion.pose import Pose
from ..motion.ragdoll.obstacles import Obstacle
from ..motion.retarget.puppet import Performance
from ..motion.signal import Event
from ..motion.skeleton import Skeleton
from ..motion.touch.actor import Physique
from ..motion.world import Ground
from ..work import Work
from .block import Block
from .colliders import Collider
from .partner import Partner
from .schema import Refers, references
from .sets import Casting, Repertory

ACTIVE_ACTION = "\0active"  # stands for the character's own action; no real name holds a NUL
PLAY_WORLD = "\0world"  # stands for the collection that the character collides with in Play


class Need(Enum):
    """What is only gathered from the scene if a layer asks for it."""

    CAPSULES = auto()
    FIELDS = auto()
    FACE = auto()
    PHYSIQUE = auto()
    PLAY_WORLD = auto()


class Tier(IntEnum):
    """A new layer goes before those of a later tier."""

    SOURCE = auto()  # makes motion
    CARRIAGE = auto()  # moves the whole body
    EFFECT = auto()
    PLANTING = auto()
    TARGETS = auto()
    FALLING = auto()
    FOLLOWING = auto()
    EXPRESSION = auto()
    LIFE = auto()
    SPEECH = auto()  # last, so that nothing parts the lips that it closes


class Lead(Enum):
    """What moves a character whose layers cannot see ahead."""

    TRAVEL = auto()  # of the motion below
    PARAMETERS = auto()
    TREADMILL = auto()  # the parameters, but it stays in place


@dataclass(frozen=True)
class Surroundings:
    fps: float = 30.0
    meters_per_unit: float = 1.0
    gravity: tuple[float, ...] = (0.0, 0.0, -9.81)
    objects: Mapping[str, Track] = field(default_factory=dict)
    fields: tuple[Field, ...] = ()
    field_warnings: tuple[str, ...] = ()
    capsules: tuple[Collider, ...] = ()  # of the character's own body
    poses: Repertory = field(default_factory=Repertory)
    obstacles: Mapping[str, tuple[Obstacle, ...] | str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Context:
    """The character, and the things in the scene that its layers name."""

    body: Body
    joint_for: Callable[[str], int | None]  # takes the name of any bone, a control included
    clips: Mapping[str, Clip | str] = field(default_factory=dict)  # text says why there is none
    grounds: Mapping[str, Ground | str] = field(default_factory=dict)
    surroundings: Surroundings = Surroundings()
    rig: Skeleton | None = None  # every bone, where the body has only some of them
    still: Pose | None = None  # the character's own, at the start of the range
    face: Acting | str = "There is no face."  # text says why there is none
    has_controls: bool = False  # the rig has mechanisms, which work its twist bones themselves
    performances: Mapping[Casting, Performance | str] = field(default_factory=dict)
    nested: Mapping[str, "Settings"] = field(default_factory=dict)  # layers that others play
    is_played: bool = False  # in Play, or from its recording: not even a parameter is known ahead
    lead: Lead | None = None  # None where a layer may plan over the whole range
    physique: Physique | None = None
    partners: Mapping[str, Partner | str] = field(default_factory=dict)
    mask: Floats | None = None  # the layer's own; the stack applies it, but physics must know it

    @property
    def acting(self) -> Acting:
        if isinstance(self.face, str):
            raise LissomError(self.face)
        return self.face

    def recording(self, action: str) -> Recording:
        found = self.acting.recordings.get(action, f"The action '{action}' is missing.")
        if isinstance(found, str):
            raise LissomError(found)
        return found

    def performance(self, casting: Casting) -> Performance:
        found = self.performances.get(casting, "Choose a source.")
        if isinstance(found, str):
            raise LissomError(found)
        return found

    def partner(self, name: str) -> Partner:
        found = self.partners.get(name, f"The partner '{name}' is missing.")
        if isinstance(found, str):
            raise LissomError(found)
        return found

    def obstacles(self, collection: str) -> tuple[Obstacle, ...]:
        found = self.surroundings.obstacles.get(
            collection, f"The collection '{collection}' is missing."
        )
        if isinstance(found, str):
            raise LissomError(found)
        return found

    def rest_of(self, bone: str) -> Floats:
        rig = self.rig or self.body.skeleton
        return rig.rest_matrices[rig.index[bone]]

    def track(self, name: str) -> Track:
        if name not in self.surroundings.objects:
            raise LissomError(f"The object '{name}' is missing." if name else "Choose an object.")
        return self.surroundings.objects[name]

    def joint(self, bone: str) -> int:
        joint = self.joint_for(bone)
        if joint is None:
            cause = f"The bone '{bone}' is missing, or moves no joint." if bone else "Pick a bone."
            raise LissomError(cause)
        return joint

    def clip(self, action: str) -> Clip:
        found = self.clips.get(action, f"The action '{action}' is missing.")
        if isinstance(found, str):
            raise LissomError(found if action else "Choose an action.")
        return found

    def key_pose(self, role: KeyPose) -> Pose:
        """One sample, in place: from the character's set of poses, or else the built-in one."""
        action = self.surroundings.poses.actions.get(role)
        return self.clip(action).pose[:1] if action else starting.pose(self.body, role)

    def key_clip(self, role: KeyPose) -> Clip:
        action = self.surroundings.poses.actions.get(role)
        return self.clip(action) if action else starting.clip(self.body, role)

    def mirrored(self, pose: Pose) -> Pose:
        """For the other foot. The parts that the set keeps on one side stay as they are."""
        kept = [part in self.surroundings.poses.one_sided for part in masks.parts_of(self.body)]
        image = mirror.mirrored(self.body, pose)
        image[:, np.array(kept)] = pose[:, np.array(kept)]
        return image

    def ground(self, collection: str) -> Ground:
        found = self.grounds.get(collection, f"The collection '{collection}' is missing.")
        if isinstance(found, str):
            raise LissomError(found if collection else "Choose a collection.")
        return found


@dataclass(frozen=True, eq=False)
class Start:
    state: Any = None
    warnings: Sequence[str] = ()
    readout: Any = None  # for the layer's panel and the viewport


class Solver(ABC):
    """A layer, made ready for one character. The stack applies weight and mask to its result."""

    block_size = 2048  # samples; few enough that the caller gets control back often
    has_state = False
    needs_future = False  # `start` must see all the input, so it cannot run in Play
    rides_on_motion = True  # it looks wrong if the action under it stops before it has settled
    holds_facing = False  # see `block.mix`
    reads: object = None  # what it depends on besides its settings, the context and its input
    warnings: Sequence[str] = ()
    swinging: Mapping[str, Floats] = {}  # for the viewport: bones, with their tips in their spaces

    def start(self, whole: Block) -> Work[Start]:
        """The state for the first block. Only this may look ahead, over all the input.

        Under a `Context.lead` it gets only the first of it, unless it `needs_future`.
        """
        yield from ()
        return Start()

    def resume(self, block: Block, state: Any) -> Work[Start]:
        """Start again after an edit in Play. `state` is the last of its former self."""
        return self.start(block)

    def root_motion(self, state: Any, until: float) -> Floats | None:
        """In Play: the armature-space motion that a clip asks for, from the last sample on."""
        return None

    @abstractmethod
    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        """Solve the next block. Block size must not matter."""

    def idle(self, block: Block, state: Any) -> Any:
        """Take the state through a block in which the layer has no weight."""
        return self.step(block, state)[1] if self.has_state else state

    def findings(self, state: Any) -> Sequence[str]:
        """Warnings that only the solve could bring to light, from its last state."""
        return ()

    def foresee(self, events: Sequence[Event]) -> Sequence[Event]:
        """About when it will fire triggers of its own, told without solving."""
        return ()

    def span(self) -> tuple[float, float] | None:
        """The seconds at which it starts and ends, if it plays a clip that has its own length."""
        return None

    def lasts_until(self) -> float:
        """The time in seconds until which the layer goes on moving after the action's last key."""
        return float("-inf")

    def settles_at(self, events: Sequence[Event]) -> float:
        """The time in seconds after which no trigger has any effect."""
        return float("-inf")


@dataclass(frozen=True)
class Settings(ABC):
    """The settings of a kind of layer: fields made with `schema.setting`."""

    kind: ClassVar[str]  # the name in presets and saved files; it can never change
    label: ClassVar[str]
    description: ClassVar[str]
    tier: ClassVar[Tier] = Tier.EFFECT
    is_shared: ClassVar[bool] = False  # presets use the one that is there, and add no second
    may_wait: ClassVar[bool] = False  # it is no fault if some of its triggers never come

    def rank(self) -> Tier:
        """For a kind whose tier depends on how it is used."""
        return self.tier

    def fills_scene(self) -> bool:
        """Whether it makes motion that does not end where the action's keys do."""
        return False

    def triggers(self) -> list[str]:
        """The names of the triggers that the layer waits for."""
        return list(references(self, Refers.TRIGGER))

    def emits(self) -> list[str]:
        """The names of the triggers that the layer fires for those above it."""
        return []

    def actions(self) -> list[str]:
        """The names of the actions that the layer plays."""
        return list(references(self, Refers.ACTION))

    def roles(self) -> list[str]:
        """The clips that it takes from the character's animation set."""
        return []

    def cast(self, clips: Mapping[str, str]) -> Self:
        """With the action of each role filled in."""
        return self

    def nests(self) -> list[str]:
        """The names of the layers that it plays, and that then do not run by themselves."""
        return list(references(self, Refers.LAYER))

    def recordings(self) -> list[str]:
        """The names of the actions that the layer plays on the face alone."""
        return []

    def castings(self) -> list[Casting]:
        return []

    def partners(self) -> list[str]:
        """The names of the armatures that it touches."""
        return []

    def obstacle_sets(self) -> list[str]:
        """The names of the collections whose meshes it needs as solids."""
        return []

    def key_poses(self) -> list[KeyPose]:
        return []

    def needs(self) -> set[Need]:
        return set()

    @abstractmethod
    def prepare(self, context: Context) -> Solver:
        """Raise `LissomError` if the layer cannot run at all."""
