"""Looks through a character's actions for those that take steps, and those that stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import LissomError
from ..layers.clip import ClipLayer
from ..layers.kind import Context
from ..layers.layer import Layer
from ..layers.schema import Refers
from ..layers.slots import Slot, footwork_of
from ..layers.stride import Stride
from ..layers.stride.cycles import Cycles
from ..motion.blending import casting
from ..motion.blending.members import Member
from ..motion.gait.key_poses import Gait
from ..motion.gait.space import PlanSpace
from ..work import Work
from . import characters, solve
from .characters import Character
from .files import opening
from .inputs import Input
from .properties import transfer

_LONGEST = 12.0  # seconds; a longer action is a scene, and only looked at when it is chosen


@dataclass(frozen=True, eq=False)
class Repertoire:
    given: Input
    context: Context
    leg: float  # scene units
    members: dict[str, Member]  # by the action's full name

    @property
    def gaits(self) -> list[Member]:
        return [member for member in self._cycles if casting.is_gait(member)]

    @property
    def idle(self) -> Member | None:
        return casting.idle(self.given.body, [one for one in self._cycles if not one.reading])

    @property
    def _cycles(self) -> list[Member]:
        return [own for name, own in self.members.items() if self.context.clip(name).is_cycle]

    def action_of(self, member: Member) -> Any:
        name = next(name for name, own in self.members.items() if own is member)
        return transfer.find_block(Refers.ACTION, name)

    def sources(self, *, running: bool) -> list[Member]:
        """To generate from: the plainest cycles, or else the key poses."""
        if found := casting.sources(self.given.body, self.gaits, running=running):
            return found
        gait = Gait.RUN if running else Gait.WALK
        member = Cycles(Stride(), self.context, self.given.sample.placement).of(gait)
        if member.reading is None:
            raise LissomError(f"No {gait.value.lower()} cycle was found to start from; choose one.")
        return [member]

    def require_biped(self) -> None:
        if len(self.given.body.legs) != 2:
            raise LissomError("Clips for other directions can only be generated for two legs.")

    def stepping(self, name: str) -> Member:
        self.context.clip(name)
        if not self.members[name].reading:
            raise LissomError(f"'{name}' has no cycle of steps that go anywhere.")
        return self.members[name]


def of(obj: Character, actions: Sequence[Any]) -> Work[Repertoire]:
    names = [action.name_full for action in actions]
    layers = [Layer(Stride()), *(Layer(ClipLayer(action=name)) for name in names)]
    given, context = yield from solve.study(obj, layers)
    if not given.body.legs:
        raise LissomError("The character has no legs; add them under Character if it should.")
    leg = PlanSpace.of(given.body, given.sample.placement, 1.0).leg
    found: dict[str, Member] = {}
    for name in (name for name in names if not isinstance(context.clips[name], str)):
        found[name] = Slot(name).member(context, leg)
        yield 1.0
    return Repertoire(given, context, leg, found)


def candidates(obj: Character) -> list[Any]:
    """Every action that could be a cycle of the character's."""
    most = _LONGEST * characters.fps_of(characters.scene_of(obj))
    actions = opening.clips_of(obj).values()
    return [a for a in actions if a.curve_frame_range[1] - a.curve_frame_range[0] < most]


def begin_correction(obj: Character, slot: Any) -> Work[None]:
    """Fill a slot's own figures with those of the analysis, for the animator to change."""
    own = yield from of(obj, [slot.action])
    clip, fps = own.context.clip(slot.action.name_full), own.given.fps
    if not clip.duration:
        raise LissomError(f"'{clip.name}' is a single pose, so it has no steps to correct.")
    member = own.members[slot.action.name_full]
    transfer.write(slot.footwork, footwork_of(member, fps, own.leg))
    slot.corrected = True
