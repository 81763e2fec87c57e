"""Finds what each chain of a body follows on a puppet, however their bones are counted."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...errors import LissomError, listed
from .. import rotations
from ..arrays import Floats, bracket, length
from ..body import Body
from ..markup import LIMB_ROLES, Role
from . import slots
from .alignment import DIGITS, Alignment
from .puppet import Puppet, Strand
from .slots import HEAD, HIPS, NECK, SPINE, TAIL, Piece, Slot


def require_match(source: Body, target: Body, name: str) -> list[str]:
    """Raise if the bodies are of different builds. Otherwise, warn of limbs that cannot move."""
    theirs, ours = (set(slots.limbs_of(body)) for body in (source, target))
    lacking = [slot for slot in slots.limbs_of(target) if slot not in theirs]
    is_other_build = source.is_on_all_fours != target.is_on_all_fours
    if (theirs or ours) and (not theirs & ours or is_other_build):
        spare = [slot for slot in slots.limbs_of(source) if slot not in ours]
        causes = [
            f"{who} lacks the chains {listed(slots.labels(own))}"
            for who, own in (("it", lacking), ("this character", spare))
            if own
        ]
        causes += ["only one of them walks on all fours"] * is_other_build
        cause = ", and ".join(causes)
        raise LissomError(f"The armature '{name}' cannot be matched, since {cause}.")
    return [f"'{name}' lacks the chains {listed(slots.labels(lacking))}."] * bool(lacking)


def are_twins(source: Body, target: Body) -> bool:
    """Whether they are one rig, though perhaps with longer and shorter bones."""
    theirs, ours = slots.of(source), slots.of(target)
    if theirs.keys() != ours.keys():
        return False
    pairs = [[joint for slot in ours for joint in own[slot]] for own in (theirs, ours)]
    skeletons = source.skeleton, target.skeleton
    names = [[one.names[j] for j in own] for one, own in zip(skeletons, pairs, strict=True)]
    if names[0] != names[1] or (source.rest_axes != target.rest_axes).any():
        return False
    turns = [one.rest_orientations[own] for one, own in zip(skeletons, pairs, strict=True)]
    ways = [one.rest.position[0, own[1:]] for one, own in zip(skeletons, pairs, strict=True)]
    is_long = np.array([slot.piece is Piece.LOWER for slot in ours for _ in ours[slot]][1:], bool)
    first, second = (own[is_long] / length(own[is_long])[:, None].clip(1e-9) for own in ways)
    return bool(rotations.angle(*turns).max() < 1e-3 and np.allclose(first, second, atol=1e-3))


def like(twin: Alignment, body: Body) -> Alignment:
    """The alignment that a body shares with its twin, which may not rest in a usable pose."""
    theirs, skeleton = twin.body.skeleton, body.skeleton
    ours = [joint for joint, name in enumerate(skeleton.names) if name in theirs.index]
    others = [theirs.index[skeleton.names[joint]] for joint in ours]
    pose = skeleton.rest.copy()
    pose.rotation[:, ours] = theirs.pose_from(twin.reference.posed[None]).rotation[:, others]
    own = Alignment.of(body, replace(twin.reference, posed=skeleton.matrices(pose)[0]))
    own.axes[ours] = twin.axes[others]
    return own


def orientations(puppet: Puppet, aligned: Alignment) -> Iterator[tuple[Slot, Floats]]:
    """Samples by joints, for each slot that has anything to follow."""
    for slot, joints in aligned.joints.items():
        strand = _counterpart(puppet, aligned, slot)
        if strand is not None and len(strand.ends) == len(joints):
            yield slot, strand.turns
        elif slot.piece is not Piece.WHOLE and strand is not None:
            # Where twist bones divide a limb, the one beside the knee has the hinge.
            yield slot, strand.turns[:, [-1 if slot.piece is Piece.UPPER else 0] * len(joints)]
        elif strand is not None:
            yield slot, _along(_rooted(puppet, slot, strand), aligned.ends(slot))
        elif slot == NECK and HEAD in puppet.strands:
            head = _rooted(puppet, NECK, puppet.strands[HEAD])
            yield slot, _along(head, 0.5 * aligned.ends(slot))


def _counterpart(puppet: Puppet, aligned: Alignment, slot: Slot) -> Strand | None:
    strands = puppet.strands
    if slot.role is Role.FINGER:
        theirs, ours = (sum(s[:2] == slot[:2] for s in own) for own in (strands, aligned.joints))
        share = slot.number / (ours - 1) if ours > 1 else 0.4
        return strands.get(slot._replace(number=round(share * (theirs - 1))))
    if slot.piece is Piece.LOWER:
        return strands.get(slot) or strands.get(slot.at(Piece.UPPER))
    if slot.piece is Piece.UPPER and slot.at(Piece.LOWER) not in aligned.joints:
        return _halfway(strands.get(slot), strands.get(slot.at(Piece.LOWER)))
    is_limbless = not any(own.role in LIMB_ROLES for own in aligned.joints)
    if is_limbless and slot in (SPINE, TAIL):
        return strands.get(slot) or strands.get(TAIL if slot == SPINE else SPINE)
    return strands.get(slot)


def _halfway(upper: Strand | None, lower: Strand | None) -> Strand | None:
    """A leg without a knee points from the hip to the ankle."""
    if upper is None or lower is None:
        return upper
    return Strand(
        rotations.slerp(upper.turns[:, -1:], lower.turns[:, :1], np.array(0.5)), np.ones(1)
    )


def _rooted(puppet: Puppet, slot: Slot, strand: Strand) -> Strand:
    """With what carries it as its start. A finger goes by direction, and so has none."""
    if slot.role in DIGITS:
        return strand
    is_on_chest = slot.role not in (Role.SPINE, Role.TAIL) and SPINE in puppet.strands
    base = puppet.strands[SPINE if is_on_chest else HIPS].turns[:, -1:]
    return Strand(np.concatenate([base, strand.turns], axis=1), np.append(0.0, strand.ends))


def _along(strand: Strand, ends: Floats) -> Floats:
    before, after, share = bracket(strand.ends, ends)
    return rotations.slerp(strand.turns[:, before], strand.turns[:, after], share[None])
