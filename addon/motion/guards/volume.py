"""A body's volume: the outermost points of its skin, by the parts that can move them clear."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..choices import Role
from ..math import matrices
from ..math.arrays import Flags, Floats, Indices, dot, flatten, length, unit
from ..skeleton import capsules
from ..skeleton.body import Body
from ..skeleton.pose import Pose
from ..skeleton.skin import Skin
from .solids import Solids

_LONG = 0.25  # leg lengths: what reaches less far from its joint goes with the part that carries it
_FEWEST_POINTS, _SOME_POINTS, _MOST_POINTS = 8, 64, 2500
_WHOLE_BEND, _LEAST_BEND = np.radians([70, 18])  # of a strand past its root, and of one joint
_FIRM = set(Role) - {Role.TAIL, Role.WING, Role.OTHER}


@dataclass(frozen=True, eq=False)
class Patch:
    """Some points of the skin, which move as the mesh does."""

    bones: Indices
    weighted: Floats  # each bone's four coordinates of each point, times its weight there
    owners: Indices  # the bones that move any point most
    boxes: Floats  # for each of those, in its space: the middle of its points, and their extent

    def points(self, posed: Floats) -> Floats:
        """Samples by points, given the matrices of all the bones."""
        rows = posed[:, self.bones, :3].swapaxes(1, 2).reshape(3 * len(posed), -1)
        return (rows @ self.weighted).reshape(len(posed), 3, -1).swapaxes(1, 2)

    def lows(self, posed: Floats, up: Floats) -> Floats:
        """Samples by owners: a point under the middle of each, and below all of its skin."""
        owned = posed[:, self.owners]
        drops = dot(np.abs(up @ owned[..., :3, :3]), self.boxes[:, 1])
        return matrices.apply_to_points(owned, self.boxes[:, 0]) - drops[..., None] * up


@dataclass(frozen=True, eq=False)
class Strand:
    """One joint of something that can bend out of the way: a tail, hair, a wing or a held prop."""

    joint: int
    patch: Patch
    # Where it goes if it hangs straight down, in the space of the hips: as the body stands, and
    # as it turns over.
    leanings: Floats
    onward: Patch | None  # with the joints after it, if there are any
    share: float  # of the bend that those need
    limit: float  # radians that it bends at most; after that it bears the body


class Volume:
    def __init__(self, body: Body, skin: Skin) -> None:
        """`skin` is that of the rig's own bones, as they are bound."""
        self.body, self._skin, self._bones = body, skin, body.skeleton.bones
        self._outlines = {
            bone: rows[capsules.outermost(skin.points[rows])]
            for bone in np.unique(skin.owners).tolist()
            for rows in [np.flatnonzero(skin.owners == bone)]
        }
        self.arms = [limb for limb in body.limbs if limb.role is Role.ARM]
        self.height = float(np.ptp(skin.points @ body.up))

    def posed(self, pose: Pose) -> Floats:
        return self._bones.matrices(self.body.skeleton.to_bones(pose))

    @cached_property
    def whole(self) -> Patch | None:
        return self._patch(self.body.skeleton.below([self.body.hips]))

    @cached_property
    def feet(self) -> list[Patch | None]:
        """By leg."""
        return [self._patch(self._below(leg.tip)) for leg in self.body.legs]

    @cached_property
    def foot_length(self) -> float:
        soles = (patch.points(self._at_rest)[0] for patch in self.feet if patch)
        return max((float(np.ptp(sole @ self.body.forward)) for sole in soles), default=0.0)

    @cached_property
    def hands(self) -> list[Patch | None]:
        """By arm, without any prop."""
        return [self._patch(self._below(arm.tip)) for arm in self.arms]

    @cached_property
    def whole_arms(self) -> list[Patch | None]:
        return [self._patch(self._below(arm.upper)) for arm in self.arms]

    @cached_property
    def forearms(self) -> list[Patch | None]:
        """A few points from each elbow on, with any prop, to test against the solids.

        They are spread over all the skin, since the middle of a forearm is not in its outline.
        """
        skeleton, index, found = self.body.skeleton, self._bones.index, list[Patch | None]()
        for arm in self.arms:
            joints = self._below(arm.lower) + skeleton.below([arm.tip])
            bones = [index.get(skeleton.names[joint], -1) for joint in joints]
            rows = np.flatnonzero(np.isin(self._skin.owners, bones))
            found.append(self._patch_of(rows, _SOME_POINTS))
        return found

    @cached_property
    def loose(self) -> Patch | None:
        """Of all the strands."""
        return self._patch(np.flatnonzero(self._bends).tolist())

    @cached_property
    def hanging(self) -> Patch | None:
        """Of the strands that no hand holds."""
        held = self.body.skeleton.below([arm.lower for arm in self.arms])
        return self._patch([j for j in np.flatnonzero(self._bends).tolist() if j not in held])

    @cached_property
    def holding(self) -> list[Patch | None]:
        """By arm: its props."""
        below = (self.body.skeleton.below([arm.lower]) for arm in self.arms)
        return [self._patch([joint for joint in joints if self._bends[joint]]) for joints in below]

    def thickness(self, joint: int) -> float:
        """How far the skin is from a joint, such as a knee."""
        skeleton = self.body.skeleton
        bones = [self._bones.index.get(skeleton.names[j]) for j in skeleton.lineage(joint)[-2:]]
        points = self._skin.points[np.isin(self._skin.owners, [b for b in bones if b is not None])]
        gaps = np.sort(length(points - skeleton.bound[joint, :3, 3]))
        return float(gaps[len(gaps) // 25]) if len(gaps) else 0.0

    @cached_property
    def trunk(self) -> Patch | None:
        """All that only raising the hips can keep clear."""
        skeleton, body = self.body.skeleton, self.body
        ends = [*(leg.tip for leg in body.legs), *(arm.upper for arm in self.arms)]
        apart = {body.bone_name(joint) for joint in skeleton.below(ends)}
        carried = skeleton.below([body.hips])
        return self._patch(
            [j for j in carried if not (self._bends[j] or body.bone_name(j) in apart)]
        )

    @cached_property
    def strands(self) -> list[list[Strand]]:
        """By their depth below the part that carries them."""
        skeleton, depths = self.body.skeleton, dict[int, int]()
        found: dict[int, list[Strand]] = {}
        bending = np.flatnonzero(self._bends).tolist()
        stubs = {*skeleton.below([joint for joint in bending if self._is_stub(joint)])}
        for joint in (joint for joint in bending if joint not in stubs):
            depths[joint] = depths.get(skeleton.parents[joint], -1) + 1
            if strand := self._strand(joint, depths[joint], stubs):
                found.setdefault(depths[joint], []).append(strand)
        return [found[depth] for depth in sorted(found)]

    @cached_property
    def solids(self) -> Solids | None:
        """Of the trunk, the head and the thighs."""
        body, heads = self.body, self.body.skeleton.bound[:, :3, 3]
        spine = unit(heads[body.trunk[-1]] - heads[body.hips])
        axes = dict.fromkeys(body.trunk, spine) | {body.head: 0.0 * spine}
        axes |= {leg.upper: unit(heads[leg.lower] - heads[leg.upper]) for leg in body.legs}
        skins = {
            bone: (points, axis)
            for joint, axis in axes.items()
            if (bone := self._bones.index.get(body.skeleton.names[joint])) is not None
            if len(points := self._skin.points[self._skin.owners == bone]) >= _FEWEST_POINTS
        }
        return Solids.of(self._bones, skins) if skins else None

    @cached_property
    def _bends(self) -> Flags:
        """For each joint, whether it is in a strand. On an animal the neck is one."""
        body, skeleton = self.body, self.body.skeleton
        ends = [body.hips, *(span.joints[-1] for span in body.spans if span.role in _FIRM)]
        firm = {*skeleton.above(ends).tolist(), *body.leg_joints, *body.followers}
        on_neck = skeleton.below(body.neck[:1])
        if body.is_level and not any(limb.upper in on_neck for limb in body.limbs):
            firm -= {*body.neck[:-1]} - {body.hips}
        found, carried = np.zeros(len(skeleton), dtype=bool), {*skeleton.below([body.hips])}
        for joint in sorted(carried - firm):
            found[joint] = found[skeleton.parents[joint]] or self._reach(joint) > _LONG * body.size
        found[skeleton.below(np.flatnonzero(found).tolist())] = True
        return found

    def _strand(self, joint: int, depth: int, stubs: set[int]) -> Strand | None:
        skeleton = self.body.skeleton
        own = [joint, *skeleton.below([j for j in skeleton.children[joint] if j in stubs])]
        if not (patch := self._patch_of(np.union1d(self._rows(own), self._at_end(joint)))):
            return None
        ahead = skeleton.below([joint])
        count = max(self._levels[j] for j in ahead if j not in stubs) - self._levels[joint]
        onward = self._patch_of(self._rows(ahead), _SOME_POINTS) if count else None
        limit = max(_WHOLE_BEND / (depth + count), _LEAST_BEND) if depth else np.pi
        parent, leanings = skeleton.parents[joint], self._leanings(onward or patch)
        is_prop = any(arm.tip == parent for arm in self.arms)  # the hand turns it
        return Strand(parent if is_prop else joint, patch, leanings, onward, 2 / (count + 2), limit)

    @cached_property
    def _levels(self) -> list[int]:
        return [len(self.body.skeleton.lineage(joint)) for joint in range(len(self.body.skeleton))]

    def _is_stub(self, joint: int) -> bool:
        """The tip of a strand, or an ear or a jaw on it, that is too short to bend clear."""
        skeleton, size = self.body.skeleton, max(self.body.size, 0.5 * self.height)
        parent = skeleton.parents[joint]
        least = _LONG if len(skeleton.children[parent]) > 1 else 0.5 * _LONG
        return bool(self._bends[parent]) and self._reach(joint) < least * size

    def _reach(self, joint: int) -> float:
        """How far the skin that a joint carries goes from it."""
        skeleton = self.body.skeleton
        points = self._skin.points[self._rows(skeleton.below([joint]))]
        return float(length(points - skeleton.bound[joint, :3, 3]).max(initial=0.0))

    def _below(self, joint: int) -> list[int]:
        skeleton = self.body.skeleton
        whole = skeleton.index.get(self.body.bone_name(joint), joint)  # a limb may be one bone
        return [j for j in skeleton.below([whole]) if not self._bends[j]]

    def _rows(self, joints: Sequence[int]) -> Indices:
        names, index = self.body.skeleton.names, self._bones.index
        found = (self._outlines.get(index.get(names[joint], -1)) for joint in joints)
        return np.unique([row for rows in found if rows is not None for row in rows]).astype(int)

    def _at_end(self, joint: int) -> Indices:
        """The points of the next bones that lie where they start, and that they cannot lift."""
        skeleton, found = self.body.skeleton, [np.empty(0, dtype=int)]
        for child in skeleton.children[joint]:
            rows, (start, end) = self._rows([child]), skeleton.bound[[joint, child], :3, 3]
            if len(gaps := length(self._skin.points[rows] - end)):
                found.append(rows[gaps < min(1.5 * gaps.min(), length(end - start))])
        return np.concatenate(found)

    def _patch(self, joints: Sequence[int]) -> Patch | None:
        return self._patch_of(self._rows(joints))

    def _patch_of(self, rows: Indices, most: int = _MOST_POINTS) -> Patch | None:
        if not len(rows):
            return None
        skin, inward = self._skin, matrices.inverse(self._bones.rest_matrices)
        assert skin.influences
        if len(rows) > most:
            rows = rows[_spread(skin.points[rows], most)]
        points, bones, weights = (
            skin.points[rows],
            skin.influences[0][rows],
            skin.influences[1][rows],
        )
        used = np.unique(bones[weights > 0])
        shares = ((bones == used[:, None, None]) * weights).sum(axis=-1)
        local = inward[used] @ np.vstack([points.T, np.ones(len(rows))])
        owners, boxes = np.unique(skin.owners[rows]), list[Floats]()
        for owner in owners:
            owned = matrices.apply_to_points(inward[owner], points[skin.owners[rows] == owner])
            middle, extent = 0.5 * (owned.min(axis=0) + owned.max(axis=0)), np.ptp(owned, axis=0)
            boxes.append(np.array([middle, 0.55 * extent]))  # other bones pull on the points too
        weighted = (local * shares[:, None]).reshape(-1, len(rows))
        return Patch(used, weighted, owners, np.array(boxes))

    def _leanings(self, patch: Patch) -> Floats:
        """Away from the trunk, or else backward; and to its own side, or else to the right."""
        body, skeleton = self.body, self.body.skeleton
        middle = patch.points(self._at_rest)[0].mean(axis=0) - skeleton.heads[body.hips]
        away = unit(flatten(middle, body.up) - 0.02 * body.size * body.forward)
        side = body.right * (1.0 if middle @ body.right > -0.05 * body.size else -1.0)
        return np.array([away, side]) @ skeleton.rest_matrices[body.hips, :3, :3]

    @cached_property
    def _at_rest(self) -> Floats:
        return self.posed(self.body.skeleton.rest)


def _spread(points: Floats, count: int) -> list[int]:
    """Each next one is the furthest from those before it."""
    gaps, chosen = length(points - points.mean(axis=0)), list[int]()
    for _ in range(count):
        chosen.append(int(gaps.argmax()))
        reach = length(points - points[chosen[-1]])
        gaps = np.minimum(gaps, reach) if len(chosen) > 1 else reach
    return chosen
