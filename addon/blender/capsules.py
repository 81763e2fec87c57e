"""A character's body capsules: those that it has stored, or else ones fitted as it is now."""

from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np

from ..layers.colliders import Anchor, Collider, Shape
from ..layers.schema import Vector
from ..layers.secondary.finding import loose_joints
from ..motion import capsules
from ..motion.anatomy import anatomical
from ..motion.body import Body
from ..motion.capsules import Capsule
from ..motion.markup import Role
from ..motion.pose import Pose
from ..motion.rigs import joints
from ..motion.touch.actor import Physique
from . import characters, rna, skin
from .characters import Character
from .properties import edits, naming, transfer
from .sampling import describe, fingerprint


@dataclass(eq=False)
class Physiques:
    """Keeps one armature's physique until its body, its meshes or its stored capsules change."""

    _meshes: bytes | None = None
    _made_for: Any = None
    _made: Physique | None = None

    def suspect(self) -> None:
        self._meshes = None

    def of(self, obj: Any, body: Body, motion: Pose | None = None) -> Physique:
        kept = (
            tuple(map(transfer.read, obj.lissom.capsules)) if characters.is_character(obj) else ()
        )
        self._meshes = self._meshes or _digest_of_meshes(obj)
        if self._made is None or self._made_for != (body, kept, self._meshes):
            own = _fitted_once(obj, body, self._meshes)
            if kept:
                outlines = {capsule.joint: capsule.outline for capsule in own}
                tails = [capsule for capsule in own if capsule.joint in body.joints(Role.TAIL)]
                own = tails + [
                    replace(c, outline=outlines.get(c.joint)) for c in _stored(body, kept)
                ]
            self._made, self._made_for = Physique.of(body, own, motion), (body, kept, self._meshes)
        return self._made


_fitted: dict[int, tuple[bytes, list[Capsule]]] = {}  # by armature; reading a skin is slow


def fit(obj: Character) -> None:
    """Replace any that it has."""
    markup = obj.lissom.markup.read()
    skeleton = anatomical(joints.plain_skeleton(describe.rig_of(obj)), markup)
    percent = 100 / markup.size
    obj.lissom.capsules.clear()
    body = Body(skeleton, markup)
    # A tail swings, so it is nothing for springs to collide with.
    for capsule in (own for own in _fit(obj, body) if own.joint not in body.joints(Role.TAIL)):
        start, end = (Vector(*place) for place in (capsule.ends * percent).tolist())
        collider = Collider(
            shape=Shape.CAPSULE,
            bone=skeleton.names[capsule.joint],
            start=start,
            end=end,
            radius=capsule.radius * percent,
        )
        transfer.write(naming.append(obj.lissom.capsules), collider)
    edits.notify(obj)


def _fit(obj: Character, body: Body) -> list[Capsule]:
    skeleton = body.skeleton
    found = skin.of(obj, skeleton)
    # What hangs from a socket in the hand is a prop, and no part of the body.
    hands = {limb.tip for limb in body.limbs}
    arms = (limb for limb in body.limbs if limb.role is Role.ARM)
    hands |= {own[0] for arm in arms if len(own := skeleton.children[arm.tip]) == 1}  # past a wrist
    marked = {joint for span in body.spans for joint in span.joints}
    sockets = [j for j, above in enumerate(skeleton.parents) if above in hands and j not in marked]
    loose = {*loose_joints(body), *(j for j in sockets if not skeleton.children[j])}
    return capsules.fit(body, found.points, found.owners, loose)


def _fitted_once(obj: Any, body: Body, meshes: bytes) -> list[Capsule]:
    skeleton = body.skeleton
    key = fingerprint.digest(meshes, skeleton.rest_matrices.tobytes(), body.spans, body.size)
    if _fitted.get(obj.session_uid, [None])[0] != key:
        _fitted[obj.session_uid] = key, _fit(obj, body)
    return _fitted[obj.session_uid][1]


def _stored(body: Body, colliders: tuple[Collider, ...]) -> list[Capsule]:
    index, unit = body.skeleton.index, body.size / 100
    return [
        Capsule(index[own.bone], np.array([own.start, end]) * unit, own.radius * unit)
        for own in colliders
        if own.enabled and own.anchor is Anchor.BONE and own.bone in index
        for end in {Shape.CAPSULE: [own.end], Shape.SPHERE: [own.start]}.get(own.shape, [])
    ]


def _digest_of_meshes(obj: Any) -> bytes:
    others: Any = bpy.data.objects
    meshes = (o for o in others if o.type == "MESH" and obj in (o.parent, o.find_armature()))
    return fingerprint.digest(
        *(
            rna.floats(mesh.data.vertices, "co", 3).tobytes()
            + skin.placement(obj, mesh).round(4).tobytes()
            for mesh in meshes
        )
    )
