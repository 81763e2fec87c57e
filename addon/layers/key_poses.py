"""Sets of key poses. A set takes what it lacks from its parent, or else the built-in pose."""

from collections.abc import Mapping
from dataclasses import dataclass, field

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
class PoseSet:
    name: str = setting("Base", "Name the set", defines=Refers.POSE_SET)
    parent: str = setting(
        "",
        "Take the poses that this set lacks from another",
        label="Inherits",
        refers=Refers.POSE_SET,
    )
    one_sided: frozenset[Part] = setting(
        frozenset[Part](),
        "Keep these parts as posed on both steps instead of mirroring them, to carry something",
        label="Do Not Mirror",
    )
    slots: tuple[PoseSlot, ...] = setting(
        tuple(map(PoseSlot, KeyPose)), "List the poses of the set", label="Poses"
    )


@dataclass(frozen=True)
class PoseSets:
    sets: tuple[PoseSet, ...] = setting((), "List the sets; the layers use the selected one")

    def resolved(self, index: int) -> "KeyPoses":
        by_name = {entry.name: entry for entry in self.sets}
        line = list(self.sets[index : index + 1])
        while line and line[-1].parent in by_name and by_name[line[-1].parent] not in line:
            line.append(by_name[line[-1].parent])
        return KeyPoses(
            {s.role: s.action for entry in reversed(line) for s in entry.slots if s.action},
            frozenset(part for entry in line for part in entry.one_sided),
        )


@dataclass(frozen=True)
class KeyPoses:
    """A set together with all that it inherits."""

    actions: Mapping[KeyPose, str] = field(default_factory=dict)
    one_sided: frozenset[Part] = frozenset()
