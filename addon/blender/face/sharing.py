"""Carries a set of expressions from one face to another, or through a file."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from ...errors import LissomError, listed
from ...formats.expression_sets import ExpressionSet
from ...motion.arrays import Floats
from ...motion.face import names
from ...motion.face.head import Head
from ...motion.face.parts import Address, FacePose, summed, turned
from ..characters import Character
from . import setting_up, stored, survey


def set_of(obj: Character) -> ExpressionSet:
    head = survey.head(obj)

    def portable(pose: FacePose) -> FacePose:
        return {
            at: values if at.mesh else turned(values, head.bones[at.name].axes) / _measure(head)
            for at, values in pose.items()
            if at in head.shapes or (not at.mesh and at.name in head.bones)
        }

    expressions = [entry.read() for entry in obj.lissom.expressions]
    return ExpressionSet(
        [replace(own, pose=portable(own.pose)) for own in expressions if own.pose],
        {role: portable(pose) for role, pose in stored.role_poses(obj).items() if pose},
        stored.parts(obj),
    )


def adopt(obj: Character, shared: ExpressionSet) -> list[str]:
    """Poses of the same name are replaced, unless nothing of one fits. Returns any warnings."""
    setting_up.ensure(obj)
    matcher = _Matcher(obj, shared)
    expressions = [(own, matcher.fitted(own.pose)) for own in shared.expressions]
    roles = {role: matcher.fitted(pose) for role, pose in shared.poses.items()}
    if not any(pose for _, pose in expressions) and not any(roles.values()):
        raise LissomError(f"'{obj.name}' has none of the set's bones and shape keys.")
    for own, pose in (pair for pair in expressions if pair[1]):
        entry = stored.expression_named(obj, own.name)
        entry.set_pose(pose)
        entry.hold, entry.is_personality = own.hold, own.is_personality
    for role, pose in (pair for pair in roles.items() if pair[1]):
        obj.lissom.face.poses[role.name].set_pose(pose)
    regions = {at: part for part in shared.parts for at in matcher.namesakes(part.address)}
    for entry in (entry for entry in obj.lissom.face.parts if entry.address in regions):
        entry.write(replace(regions[entry.address], address=entry.address))
    lacking = sorted(matcher.lacking)
    return [f"'{obj.name}' has nothing like {listed(lacking, most=8)}."] * bool(lacking)


class _Matcher:
    """Finds a part by its name, under any prefix and letter case, or as the same ARKit unit."""

    def __init__(self, obj: Character, shared: ExpressionSet) -> None:
        self._head, self._units, self.lacking = survey.head(obj), stored.units(obj), set[str]()
        setting_up.add_parts(obj, self._head)
        poses = [*shared.poses.values(), *(own.pose for own in shared.expressions)]
        theirs = {*(part.address for part in shared.parts), *(at for pose in poses for at in pose)}
        shapes = sorted({at.name for at in theirs if at.mesh})
        self._unit_of = {name: unit for unit, name in names.arkit_shapes(shapes).items()}
        self._their_bones = _bare(sorted(at.name for at in theirs if not at.mesh))
        self._own_bones = {bare: name for name, bare in _bare(list(self._head.bones)).items()}

    def namesakes(self, address: Address) -> list[Address]:
        head = self._head
        if address.mesh:
            alike = [at for at in head.shapes if at.name.casefold() == address.name.casefold()]
            return [address] if address in alike else alike
        own = address.name
        own = own if own in head.bones else self._own_bones.get(self._their_bones[own])
        return [Address("", own)] if own else []

    def fitted(self, pose: FacePose) -> FacePose:
        named: FacePose = {}
        by_unit: dict[str, float] = {}
        for address, values in pose.items():
            unit = self._unit_of.get(address.name, "") if address.mesh else ""
            if found := self.namesakes(address):
                named |= {at: self._on(at, values) for at in found}
            elif unit in self._units:
                by_unit[unit] = float(values[0])
            else:
                self.lacking.add(address.name)
        return summed([(named, 1.0), *((self._units[u], own) for u, own in by_unit.items())])

    def _on(self, address: Address, values: Floats) -> Floats:
        if address.mesh:
            return values
        return turned(values * _measure(self._head), self._head.bones[address.name].axes.T)


def _measure(head: Head) -> Floats:
    return np.repeat([head.spacing, 1.0, 1.0], 3)


def _bare(bones: Sequence[str]) -> dict[str, str]:
    """Without the prefix that they share, and without letter case and separators."""
    words = [names.words(bone) for bone in bones]
    shared = len(list(takewhile(lambda own: len(set(own)) == 1, zip(*words, strict=False))))
    shared *= len(words) > 1
    numbers = ["".join(filter(str.isdigit, bone.rpartition(" ")[2])) for bone in bones]
    return {
        bone: "".join(own[shared:]) + number
        for bone, own, number in zip(bones, words, numbers, strict=True)
    }
