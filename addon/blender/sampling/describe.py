"""Reads the structure of an armature."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, PoseBone

from ...motion.rigs.rig import Bone, Effect, Link, Rig
from ...motion.skeleton import NONE, Skeleton
from .. import preview, rna
from ..rigging import stored
from .dependencies import animated_paths, drivers_of

_CHANNEL = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.(location|rotation_\w+|scale)')
_COPIES = {
    "COPY_TRANSFORMS": Effect.TRANSFORM,
    "COPY_LOCATION": Effect.LOCATION,
    "COPY_ROTATION": Effect.ROTATION,
    "COPY_SCALE": Effect.SCALE,
}
_OTHERS = {
    "CHILD_OF": Effect.PARENT,
    "DAMPED_TRACK": Effect.AIM,
    "STRETCH_TO": Effect.AIM,
    "TRACK_TO": Effect.AIM,
    "LOCKED_TRACK": Effect.AIM,
}


def skeleton_of(obj: Any) -> Skeleton:
    bones = obj.data.bones
    names = tuple(bones.keys())
    index = {name: i for i, name in enumerate(names)}
    return Skeleton(
        names,
        tuple(index[bone.parent.name] if bone.parent else NONE for bone in bones),
        rna.matrices(bones, "matrix_local"),
        np.array([bone.length for bone in bones]),
        np.array([bone.use_connect and bone.parent is not None for bone in bones], dtype=bool),
    )


def rig_of(obj: Any) -> Rig:
    skeleton = skeleton_of(obj)
    animated = animated_paths(obj)
    driven = {bone for curve in drivers_of(obj) if (bone := channel_owner(curve.data_path))}
    read_raw = _read_raw(obj)
    bones: list[Bone] = []
    column = 0
    for name in skeleton.names:
        bone = obj.pose.bones[name]
        links: list[Link] = []
        for constraint, entry in link_sources(bone):
            is_full = constraint.enabled and constraint.influence > 0.999
            own_path = constraint.path_from_id()
            can_be_full = is_full or any(
                f"{own_path}.{p}" in animated for p in ("influence", "mute", "enabled")
            )
            links.append(_link(obj, skeleton, name, constraint, entry, column, can_be_full))
            column += 1
        bones.append(
            Bone(
                tuple(links),
                bone.bone.inherit_scale,
                bone.bone.use_inherit_rotation,
                bone.bone.use_local_location,
                bone.bone.use_deform,
                bone.custom_shape is not None,
                locked=all(bone.lock_location) and all(bone.lock_rotation),
                driven=name in driven,
                read_raw=name in read_raw,
            )
        )
    added = frozenset(skeleton.index[name] for name in stored.tags(obj))
    rig = Rig(skeleton, tuple(bones), added)
    return replace(rig, kit=stored.kit_of(obj, rig.bare.skeleton)) if added else rig


def channel_owner(path: str) -> str | None:
    """The bone whose location, rotation or scale a data path names."""
    found = _CHANNEL.match(path)
    return bpy.utils.unescape_identifier(found[1]) if found else None


def link_sources(bone: PoseBone) -> Iterator[tuple[Any, Any]]:
    """A constraint and one of its entries for each link: a weighted target, "pole", or None."""
    constraint: Any
    for constraint in bone.constraints:
        if preview.owns(constraint):
            continue
        if constraint.type == "ARMATURE":
            yield from ((constraint, target) for target in constraint.targets)
            continue
        yield constraint, None
        if constraint.type == "IK" and constraint.pole_target:
            yield constraint, "pole"


def influence_of(constraint: Any, entry: Any) -> float:
    share = constraint.influence * constraint.enabled
    if entry is None or isinstance(entry, str):
        return share
    return share * entry.weight / (sum(target.weight for target in constraint.targets) or 1.0)


def _link(
    obj: Object,
    skeleton: Skeleton,
    owner: str,
    constraint: Any,
    entry: Any,
    column: int,
    can_be_full: bool,
) -> Link:
    def bone_of(target: Object | None, name: str) -> int:
        return skeleton.index.get(name, NONE) if target == obj else NONE

    if isinstance(entry, str):
        return Link(
            Effect.POLE,
            bone_of(constraint.pole_target, constraint.pole_subtarget),
            column,
            can_be_full,
        )
    if entry is not None:
        target = bone_of(entry.target, entry.subtarget)
        return Link(
            Effect.PARENT, target, column, can_be_full, is_switched=len(constraint.targets) > 1
        )
    target = bone_of(getattr(constraint, "target", None), getattr(constraint, "subtarget", ""))
    if constraint.type == "IK":
        line = skeleton.lineage(skeleton.index[owner])
        line = line if constraint.use_tail or len(line) == 1 else line[:-1]
        return Link(
            Effect.IK, target, column, can_be_full, chain=tuple(line[-constraint.chain_count :])
        )
    return Link(_effect(constraint), target, column, can_be_full)


def _effect(constraint: Any) -> Effect:
    if constraint.type not in _COPIES:
        return _OTHERS.get(constraint.type, Effect.OTHER)
    adds = getattr(constraint, "mix_mode", "REPLACE") != "REPLACE" or getattr(
        constraint, "use_offset", False
    )
    if adds or not all(getattr(constraint, f"use_{axis}", True) for axis in "xyz"):
        return Effect.OTHER
    if {constraint.owner_space, constraint.target_space} <= {"WORLD", "POSE"}:
        return _COPIES[constraint.type]
    return Effect.LOCAL if constraint.type in ("COPY_TRANSFORMS", "COPY_ROTATION") else Effect.OTHER


def _read_raw(obj: Any) -> set[str]:
    """Bones whose channels a driver reads before constraints, on the rig or a mesh's shape keys."""
    owners = [obj, *(getattr(child.data, "shape_keys", None) for child in obj.children)]
    found: set[str] = set()
    for curve in (curve for owner in owners if owner for curve in drivers_of(owner)):
        for variable in curve.driver.variables:
            for target in (target for target in variable.targets if target.id == obj):
                if variable.type == "SINGLE_PROP":
                    found.add(channel_owner(target.data_path) or "")
                elif variable.type == "TRANSFORMS" and target.transform_space == "TRANSFORM_SPACE":
                    found.add(target.bone_target)
    return found
