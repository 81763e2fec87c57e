"""Animation sets: poses and clips by role. A set takes what it lacks from its parent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..motion.gait.key_poses import KeyPose
from ..motion.masks import Part
from .schema import Refers, setting


@dataclass(frozen=True)
class PoseSlot:
    role: KeyPose = setting(KeyPose.STAND, "Choose what the pose is for")
    action: str = setting(
        "", "Use the first frame of this action; with none, inherit the pose", refers=Refers.ACTION
    )


@dataclass(frozen=True)
class ClipSlot:
    name: str = setting("Idle", "Name the role that layers know the clip by", defines=Refers.ENTRY)
    action: str = setting(
        "", "Play this action in the role; with none, inherit the clip", refers=Refers.ACTION
    )


@dataclass(frozen=True)
class AnimationSet:
    name: str = setting("Base", "Name the set", defines=Refers.POSE_SET)
    parent: str = setting(
        "",
        "Take the poses and clips that this set lacks from another",
        label="Inherits",
        refers=Refers.POSE_SET,
    )
    lender: str = setting(
        "",
        "Take whatever is still lacking from this character's set, retargeted",
        label="From",
        refers=Refers.ARMATURE,
    )
    one_sided: frozenset[Part] = setting(
        frozenset[Part](),
        "Keep these parts as posed on both steps instead of mirroring them, to carry something",
        label="Do Not Mirror",
    )
    slots: tuple[PoseSlot, ...] = setting(
        tuple(map(PoseSlot, KeyPose)), "List the poses of the set", label="Poses"
    )
    clips: tuple[ClipSlot, ...] = setting((), "List the clips of the set")


@dataclass(frozen=True)
class AnimationSets:
    sets: tuple[AnimationSet, ...] = setting((), "List the sets; the layers use the selected one")

    def line(self, index: int) -> list[AnimationSet]:
        """A set, its parent, and so on."""
        by_name = {entry.name: entry for entry in self.sets}
        line = list(self.sets[index : index + 1])
        while line and line[-1].parent in by_name and by_name[line[-1].parent] not in line:
            line.append(by_name[line[-1].parent])
        return line


class Casting(NamedTuple):
    """Another armature, and the action for it to perform; with none, whatever it is playing."""

    armature: str
    action: str

    @property
    def title(self) -> str:
        """Stands for the retargeted clip, wherever the name of an action could."""
        return f"{self.action} (from {self.armature})" if self.armature else self.action


@dataclass(frozen=True)
class Repertory:
    """A set together with all that it inherits."""

    actions: Mapping[KeyPose, str] = field(default_factory=dict)
    clips: Mapping[str, str] = field(default_factory=dict)
    one_sided: frozenset[Part] = frozenset()
    borrowed: Mapping[str, Casting] = field(default_factory=dict)  # by title
    origins: Mapping[KeyPose | str, str] = field(default_factory=dict)  # a set, or a character

    @staticmethod
    def of(line: Sequence[tuple[str, AnimationSet]]) -> "Repertory":
        """From child to parent, each with the armature that it belongs to unless that is ours."""
        found: dict[KeyPose | str, tuple[Casting, str]] = {}
        for armature, own in reversed(line):
            slots = [(s.role, s.action) for s in own.slots] + [
                (c.name, c.action) for c in own.clips
            ]
            found |= {r: (Casting(armature, a), armature or own.name) for r, a in slots if a}
        return Repertory(
            {role: c.title for role, (c, _) in found.items() if isinstance(role, KeyPose)},
            {role: c.title for role, (c, _) in found.items() if isinstance(role, str)},
            frozenset(part for _, own in line for part in own.one_sided),
            {casting.title: casting for casting, _ in found.values() if casting.armature},
            {role: origin for role, (_, origin) in found.items()},
        )
