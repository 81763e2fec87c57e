"""What a kind of layer must provide, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from ..errors import LissomError
from ..motion.body import Body
from ..motion.clip import Clip
from ..motion.world import Ground
from .block import Block, Event
from .schema import Refers, references

ACTIVE_ACTION = "\0active"  # stands for the character's own action; no real name holds a NUL


@dataclass(frozen=True, eq=False)
class Context:
    """The character, and the things in the scene that its layers name."""

    body: Body
    joint_for: Callable[[str], int | None]  # takes the name of any bone, a control included
    clips: Mapping[str, Clip | str] = field(default_factory=dict)  # text says why there is none
    grounds: Mapping[str, Ground | str] = field(default_factory=dict)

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

    def ground(self, collection: str) -> Ground:
        found = self.grounds.get(collection, f"The collection '{collection}' is missing.")
        if isinstance(found, str):
            raise LissomError(found if collection else "Choose a collection.")
        return found


class Solver(ABC):
    """A layer, made ready for one character. The stack applies weight and mask to its result."""

    has_state = False
    holds_facing = False  # see `block.mix`
    warnings: Sequence[str] = ()

    @abstractmethod
    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        """Solve the next block; `state` is None for the first. Block size must not matter."""

    def settles_at(self, events: Sequence[Event]) -> float:
        """The time in seconds after which no trigger has any effect."""
        return float("-inf")


@dataclass(frozen=True)
class Settings(ABC):
    """The settings of a kind of layer: fields made with `schema.setting`."""

    kind: ClassVar[str]  # the name in presets and saved files; it can never change
    label: ClassVar[str]
    description: ClassVar[str]
    finishes: ClassVar[bool] = False  # one is enough, and new layers belong beneath it

    def triggers(self) -> list[str]:
        """The names of the triggers that the layer waits for."""
        return list(references(self, Refers.TRIGGER))

    def actions(self) -> list[str]:
        """The names of the actions that the layer plays."""
        return list(references(self, Refers.ACTION))

    @abstractmethod
    def prepare(self, context: Context) -> Solver:
        """Raise `LissomError` if the layer cannot run at all."""
