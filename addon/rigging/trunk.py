"""Builds the components that need no IK."""

import numpy as np

from ..motion import matrices, rotations
from ..motion.rigs.kit import Act, Look, Rule, Use
from . import chains
from .components import Component
from .draft import Draft, frame, moved

_AIM_DISTANCE = 0.7  # leg lengths


def fk(draft: Draft, own: Component) -> None:
    for joint in chains.path(draft.skeleton, own):
        if draft.owners[joint] is own:
            draft.drive(joint, draft.fk(own, joint, draft.anchor(joint)))


def spine(draft: Draft, own: Component) -> None:
    """Each joint turns a share of the shortest way from the bottom control to the top one."""
    skeleton, joints = draft.skeleton, chains.path(draft.skeleton, own)
    ends: list[str] = []
    for part, joint, free in (("Bottom", joints[0], "lr"), ("Top", joints[-1], "r")):
        radius = max(min(1.5 * draft.span(joint), 0.27 * draft.size), 0.1 * draft.size)
        look = Look("square", radius, draft.way(joint), skeleton.names[joint])
        rest, parent = draft.upright(skeleton.heads[joint]), draft.anchor(joints[0])
        ends.append(
            draft.add(
                own, part, joint, parent, rest, Use.BODY, free=free, scales_evenly=True, look=look
            )
        )
    offset = ""
    for place, joint in enumerate(joints):
        carrier = ends[0]
        if place:
            turn = Rule(Act.COPY, ends[1], place / (len(joints) - 1))
            seat = Rule(Act.PLACE, draft.add(own, "seat", joint, offset))
            rest = draft.upright(skeleton.heads[joint])
            carrier = draft.add(own, "blend", joint, ends[0], rest, rules=(turn, seat))
        offset = draft.fk(own, joint, carrier, Use.OFFSET)
        draft.drive(joint, draft.result(own, joint, offset))


def reverse_pelvis(draft: Draft, own: Component) -> None:
    skeleton = draft.skeleton
    hips, waist = skeleton.index[own.first], skeleton.heads[skeleton.index[own.last]]
    rest, parent = moved(skeleton.rest_matrices[hips], waist), draft.anchor(hips)
    look = Look("ring", 0.3 * draft.size, draft.way(skeleton.index[own.last]))
    control = draft.add(own, "Pelvis", hips, parent, rest, Use.BODY, look=look)
    draft.add(own, "waist", hips, parent, rest, rules=(Rule(Act.PLACE, control),))
    draft.drive(hips, draft.add(own, "hips", hips, control))


def cog(draft: Draft, own: Component) -> None:
    hips = draft.skeleton.index[own.first]
    parent, rest = draft.anchor(hips, below_cog=False), draft.upright(draft.skeleton.heads[hips])
    look = Look("arrows", 0.5 * draft.size, draft.up)
    draft.add(own, "COG", hips, parent, rest, Use.BODY, free="lr", look=look)


def pedestal(draft: Draft, own: Component) -> None:
    root = draft.skeleton.index[own.first]
    rest, look = (
        draft.upright(draft.skeleton.heads[root]),
        Look("arrows", 0.8 * draft.size, draft.up),
    )
    master = draft.add(
        own, "Master", root, draft.anchor(root), rest, Use.BODY, is_pivot=True, look=look
    )
    look = Look("ring", 0.45 * draft.size, draft.up)
    draft.drive(root, draft.add(own, "Pedestal", root, master, use=Use.BODY, look=look))


def prop(draft: Draft, own: Component) -> None:
    """It drives the bone `first`. With none, it is a socket in the hand `end`."""
    skeleton, look = draft.skeleton, Look("diamond", 0.07 * draft.size, draft.up)
    joint = skeleton.index[own.first or own.end]
    offset = matrices.compose(np.array(own.place), rotations.from_vector(np.array(own.way)))
    holder = draft.anchor(joint) if own.first else draft.steady(joint)
    parent, rest = draft.ground if own.leads else holder, skeleton.rest_matrices[joint] @ offset
    control = draft.add(own, "Prop", joint, parent, rest, Use.BODY, look=look)
    if own.first:
        draft.drive(joint, control)


def aim(draft: Draft, own: Component) -> None:
    joint, way = draft.skeleton.index[own.first], np.array(own.way)
    place, look = draft.skeleton.heads[joint], Look("diamond", 0.05 * draft.size, draft.up)
    rest = draft.upright(place + way * _AIM_DISTANCE * draft.size)
    target = draft.add(own, "Aim", joint, draft.ground, rest, Use.IK, free="l", look=look)
    rules, line = (Rule(Act.TRACK, target),), frame(place, way, draft.up)
    eye = draft.add(own, "aim", joint, draft.anchor(joint), line, rules=rules, scales_evenly=True)
    draft.drive(joint, draft.result(own, joint, draft.fk(own, joint, eye, Use.FK, "Tilt")))
