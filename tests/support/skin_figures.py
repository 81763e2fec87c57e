"""Sink, self-intersection, skid, backward hinges and pops, on the skin that Blender evaluates.

Lengths are centimeters on a character of 1.8 m. The markup only tells which bones to look at.
"""

from typing import NamedTuple

import bpy
import numpy as np

from lissom.addon.blender.scene.body import skin
from lissom.addon.motion.choices import Role
from lissom.addon.motion.math import matrices, rotations
from lissom.addon.motion.math.arrays import dot, flatten, length, phasor, unit

from . import measure, retargeting

_STEPS = np.arange(96) + 0.5
_HEIGHTS = 1 - _STEPS / 48
_RING = np.sqrt(1 - _HEIGHTS**2) * phasor(2.4 * _STEPS)
_NORMALS = np.stack([_RING.real, _RING.imag, _HEIGHTS])
_ON_FLOOR, _DRAGGED = 1.0, 200 / 30  # centimeters; and a frame, past which a toe only scrapes


class Figures(NamedTuple):
    sink: float
    inside: float  # the deepest point of a forearm or hand in the trunk, the head or a thigh
    slide: float  # the longest skid of the slowest point of a sole on the floor
    backward: float  # degrees, of a knee or an elbow
    pop: float  # degrees between a bone's turn in one frame and its turn in the next

    def beyond(self, other):
        return Figures(*np.maximum(np.subtract(self, np.maximum(other, 0)), 0).tolist())


class Probe:
    def __init__(self, obj):
        self.obj, self.body = obj, retargeting.body_of(obj)
        self.bones = list(self.body.skeleton.bones.names)
        self.meshes = [m for m in skin.meshes(obj, self.body.skeleton.bones) if m.visible_get()]
        obj.data.pose_position = "REST"
        self.rest, self.bound = self.points(), measure.pose(obj, self.bones)
        self.owners = np.concatenate([self._owners(mesh) for mesh in self.meshes])
        obj.data.pose_position = "POSE"
        self.cm = 180 / np.ptp(self.rest[:, 2])

    def points(self):
        graph, found = bpy.context.evaluated_depsgraph_get(), []
        for mesh in (mesh.evaluated_get(graph) for mesh in self.meshes):
            points = np.empty((len(mesh.data.vertices), 3), np.float32)
            mesh.data.attributes["position"].data.foreach_get("vector", points.ravel())
            world = np.array(mesh.matrix_world, np.float32)
            found.append(points @ world[:3, :3].T + world[:3, 3])
        return np.vstack(found)

    def play(self, frames):
        """The skin's points and the bones' matrices."""
        found = [(measure.play(self.obj, [at], self.bones)[0], self.points()) for at in frames]
        return tuple(map(np.array, zip(*found, strict=True)))[::-1]

    def figures(self, points, posed):
        return Figures(
            -points[..., 2].min() * self.cm,
            self.inside(points, posed).max(),
            self.slide(points),
            -self.flexions(posed).min(initial=0.0),
            self.pops(posed).max(initial=0.0),
        )

    def of(self, joints):
        """The rows of the points that some joints move, with all that they carry."""
        return np.flatnonzero(np.isin(self.owners, self._bones(self.body.skeleton.below(joints))))

    def inside(self, points, posed, movers=None, solids=None):
        """By frame. Each bone's skin counts as its convex outline."""
        body, worst = self.body, np.zeros(len(points))
        if movers is None:
            arms = [limb for limb in body.limbs if limb.role is Role.ARM]
            movers = points[:, self.of([arm.lower for arm in arms])]
        movers = movers[:, :: max(1, movers.shape[1] // 300)]
        for bone in self._bones(solids or [*body.trunk, *(leg.upper for leg in body.legs)]):
            if len(own := self.rest[self.owners == bone]) >= 8:
                back = (self.bound[bone] @ np.linalg.inv(posed[:, bone])).astype(np.float32)
                local = movers @ back[:, :3, :3].swapaxes(1, 2) + back[:, None, :3, 3]
                frames, rows = np.nonzero(((local > own.min(0)) & (local < own.max(0))).all(2))
                room = (own @ _NORMALS).max(axis=0) - local[frames, rows] @ _NORMALS
                np.maximum.at(worst, frames, room.min(axis=1, initial=np.inf) * self.cm)
        return worst

    def slide(self, points):
        """A cycle in place is held to its own median speed."""
        soles = [points[:, self.of([leg.tip])] * self.cm for leg in self.body.legs]
        steps = [
            np.ma.masked_array(np.diff(sole[..., :2], axis=0), np.dstack([is_up, is_up]))
            for sole in soles
            if sole.size
            for is_up in [np.maximum(sole[1:, :, 2], sole[:-1, :, 2]) > _ON_FLOOR]
        ]
        if not sum(step.count() for step in steps):
            return 0.0
        belt = np.ma.median(np.ma.vstack([step.mean(axis=1) for step in steps]), axis=0).data
        gone = np.linalg.norm((points[-1] - points[0]).mean(axis=0)) * self.cm
        belt, worst = belt * (gone < 30 and np.linalg.norm(belt) > 0.7), 0.0
        for step in steps:
            skid = 0.0
            for speed in (((step - belt) ** 2).sum(axis=2).min(axis=1) ** 0.5).filled(np.inf):
                skid = 0.0 if speed == np.inf else skid + speed * (speed < _DRAGGED)
                worst = max(worst, skid)
        return worst

    def flexions(self, posed):
        """Frames by limbs, in degrees. Legs that are splayed or have a hock are left out."""
        body, rest, found = self.body, self.body.skeleton.rest_matrices, [np.zeros(len(posed))]
        for limb in body.limbs:
            is_arm, joints = limb.role is Role.ARM, [limb.upper, limb.lower, limb.end]
            is_plain = limb.end >= 0 and limb.hock < 0 and not body.is_single(limb)
            line = unit(rest[limb.end, :3, 3] - rest[limb.upper, :3, 3])
            is_clear = abs(line @ body.forward) < 0.5 if is_arm else line @ body.up < -0.85
            if not (is_plain and is_clear and len(rows := self._bones(joints)) == 3):
                continue
            way = body.forward * (-1 if not is_arm and body.bends_forward(limb) else 1)
            upper, lower = unit(np.diff(measure.places(posed[:, rows]), axis=1)).swapaxes(0, 1)
            fold = posed[:, rows[0], :3, :3] @ (way @ rest[limb.upper, :3, :3])
            angle = np.arctan2(dot(lower, unit(flatten(fold, upper))), dot(lower, upper))
            # A limb that is bent to the side is not bent backward.
            found.append(np.degrees(angle) * (dot(lower, upper) > 0.5))
        return np.column_stack(found)

    def pops(self, posed):
        """Frames by bones, each against its parent. It is 0 for a bone that moves no skin."""
        bones = self.body.skeleton.bones
        turns = matrices.rotation_of(posed)
        above = np.where(
            np.less(bones.parents, 0)[:, None], rotations.IDENTITY, turns[:, bones.parents]
        )
        local = rotations.multiply(rotations.inverse(above), turns)
        spins = rotations.to_vector(rotations.multiply(local[1:], rotations.inverse(local[:-1])))
        shown = bones.above(np.unique(self.owners[self.owners >= 0]).tolist())
        return np.degrees(length(np.diff(spins, axis=0))) * np.isin(range(len(bones)), shown)

    def _bones(self, joints):
        names = dict.fromkeys(map(self.body.bone_name, joints))
        return [self.bones.index(name) for name in names if name in self.bones]

    def _owners(self, mesh):
        mesh = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
        rows = {name: row for row, name in enumerate(self.bones)}
        if mesh.original.find_armature() != self.obj:
            return np.full(len(mesh.data.vertices), rows[skin._holder(self.obj, mesh.original)])
        groups = [rows.get(group.name, -1) for group in mesh.vertex_groups]
        return np.array(
            [
                max(((g.weight, groups[g.group]) for g in vertex.groups), default=(0, -1))[1]
                for vertex in mesh.data.vertices
            ]
        )
