"""Builds the components of limbs and fingers."""

import numpy as np

from ..motion import matrices, rotations
from ..motion.arrays import Floats, flatten, length, unit
from ..motion.rigs.kit import Act, Bend, Look, Plane, Rule, Switch, Use
from ..motion.skeleton import NONE
from . import chains
from .chains import Hinged
from .components import Component, Kind
from .draft import Draft, frame, moved

IK = "ik"
_POLE_DISTANCE = 0.7  # of the limb's length


def fk_ik(draft: Draft, own: Component) -> None:
    """Each joint copies its FK control, and then its IK offset as far as the switch says."""
    skeleton, limb = draft.skeleton, Hinged.of(draft.skeleton, own)
    joints, ankle = chains.path(skeleton, own), limb.points(skeleton)[2]
    is_arm = length(flatten(unit(ankle - skeleton.heads[limb.upper]), draft.up)) > 0.35
    rest = moved(skeleton.rest_matrices[limb.tip], ankle) if is_arm else draft.upright(ankle)
    held = (p for p in draft.of_kind(Kind.PROP) if p.leads and p.end == skeleton.names[limb.tip])
    carrier = next((prop_control(draft, prop) for prop in held), draft.ground)
    look = Look("box", 0.07 * draft.size, draft.up)
    control = draft.add(own, "IK", limb.tip, carrier, rest, Use.IK, free="lr", look=look)
    switch, parent = Switch(control, IK), draft.anchor(limb.upper)
    draft.switches[switch] = float(own.starts_in_ik)
    foot = next((f for f in draft.of_kind(Kind.REVERSE_FOOT) if f.first == own.first), None)
    pivots = _reverse_foot(draft, foot, limb, control) if foot else (control, "")
    for joint, solved in zip(joints, _solved(draft, own, *pivots, draft.ground), strict=True):
        parent = draft.fk(own, joint, parent)
        draft.drive(joint, parent, Rule(Act.COPY, solved, switch=switch))


def finger_ik(draft: Draft, own: Component) -> None:
    skeleton, joints = draft.skeleton, chains.path(draft.skeleton, own)
    tip, hand = joints[-1], draft.anchor(joints[0])
    rest = moved(skeleton.rest_matrices[tip], chains.tip_of(skeleton, tip))
    look = Look("box", 0.012 * draft.size, draft.up)
    control = draft.add(own, "IK", tip, hand, rest, Use.IK, free="lr", look=look)
    for joint, solved in zip(joints, _solved(draft, own, control, "", hand), strict=True):
        draft.drive(joint, solved)


def twist(draft: Draft, own: Component) -> None:
    """After the other components, since it goes between them and the joints."""
    skeleton, limb = draft.skeleton, Hinged.of(draft.skeleton, own)
    turned = chains.twisted(skeleton, own)
    for joint in dict.fromkeys([*chains.path(skeleton, own), *turned]):
        draft.drive(
            joint, draft.add(own, "raw", joint, "", rules=draft.drives[skeleton.names[joint]])
        )
    for joint, (is_lower, share) in turned.items():
        onward, raw = limb.end if is_lower else limb.lower, draft.raw[joint]
        place, model = (
            skeleton.heads[joint],
            draft.raw[limb.end] if is_lower else draft.anchor(limb.upper),
        )
        axis = frame(place, skeleton.heads[onward] - place, draft.forward)
        # Turned as the model is and swung back onto the limb, it has the twist alone.
        rules = Rule(Act.PLACE, raw), Rule(Act.TRACK, draft.raw[onward])
        whole = draft.add(own, "twist", joint, model, axis, rules=rules, scales_evenly=True)
        part = draft.add(own, "share", joint, raw, axis, rules=(Rule(Act.COPY, whole, share),))
        draft.drive(joint, draft.add(own, "turned", joint, part))


def prop_control(draft: Draft, prop: Component) -> str:
    return draft.name(prop, "Prop", draft.skeleton.index[prop.first or prop.end])


def _solved(draft: Draft, own: Component, holder: str, flat: str, ground: str) -> list[str]:
    """A control for each joint. What two hinged bones cannot express goes onto these."""
    skeleton, limb = draft.skeleton, Hinged.of(draft.skeleton, own)
    thigh, shin, goal = _triangle(draft, own, limb, holder, ground)
    carriers = {limb.upper: thigh, limb.lower: shin}
    if limb.end != NONE:
        reach = Rule(Act.PLACE, shin, at_tail=True)
        carriers[limb.end] = draft.add(own, "wrist", limb.end, goal, rules=(reach,))
    found: list[str] = []
    for joint in chains.path(skeleton, own):
        parent, is_toe = carriers.get(joint) or found[-1], limb.end != NONE and joint > limb.end
        if flat and skeleton.names[joint] == _ball(draft, own, limb):
            seat = Rule(Act.PLACE, draft.add(own, "ball", joint, parent))
            parent = draft.add(own, "toe", joint, flat, rules=(seat,))
        found.append(draft.fk(own, joint, parent, Use.IK if is_toe else Use.OFFSET, "Toe" * is_toe))
    return [
        draft.result(own, *pair) for pair in zip(chains.path(skeleton, own), found, strict=True)
    ]


def _triangle(
    draft: Draft, own: Component, limb: Hinged, holder: str, ground: str
) -> tuple[str, str, str]:
    """The upper bone, the lower one, and the goal that they reach for."""
    skeleton = draft.skeleton
    hip, knee, ankle = limb.points(skeleton)
    upper, lower, reach = length(np.array([knee - hip, ankle - knee, ankle - hip])).tolist()
    line, rests = frame(hip, ankle - hip, np.array(own.way)), skeleton.rest_matrices
    goal = draft.add(own, "goal", limb.tip, holder, moved(rests[limb.tip], ankle))
    names = (skeleton.names[joint] for joint in (limb.upper, limb.lower, limb.tip))
    plane = Plane(
        *names,
        ankle=matrices.apply_to_points(matrices.inverse(rests[limb.tip]), ankle),
        knee=line[:3, 2] @ rests[limb.upper, :3, :3],
        distance=_POLE_DISTANCE * (upper + lower),
    )
    rest = draft.upright(0.5 * (hip + ankle) + plane.distance * line[:3, 2])
    look = Look("diamond", 0.05 * (upper + lower), draft.up)
    pole = draft.add(
        own, "Pole", limb.lower, ground, rest, Use.IK, free="l", plane=plane, look=look
    )
    aims = Rule(Act.TRACK, goal), Rule(Act.POINT, pole)
    base = draft.add(
        own, "base", limb.upper, draft.anchor(limb.upper), line, rules=aims, scales_evenly=True
    )
    gauge = draft.add(own, "gauge", limb.upper, base, line, rules=(Rule(Act.PLACE, goal),))
    bends = [Bend(gauge, upper, lower, reach, is_knee) for is_knee in (False, True)]
    raised = line @ _hinged(0.0, bends[0].rest_angle)
    thigh = draft.add(own, "upper", limb.upper, base, raised, length=upper, bend=bends[0])
    folded = raised @ _hinged(upper, bends[1].rest_angle)
    return (
        thigh,
        draft.add(own, "lower", limb.lower, thigh, folded, length=lower, bend=bends[1]),
        goal,
    )


def _hinged(along: float, angle: float) -> Floats:
    return matrices.compose(np.array([0, along, 0]), rotations.from_vector(np.array([angle, 0, 0])))


def _ball(draft: Draft, own: Component, limb: Hinged) -> str:
    """The joint at the ball of the foot, if there is one."""
    return own.last if draft.skeleton.index[own.last] != limb.end else ""


def _reverse_foot(draft: Draft, own: Component, limb: Hinged, control: str) -> tuple[str, str]:
    """The pivot that carries the ankle, and the one that keeps the toes flat."""
    skeleton, ankle = draft.skeleton, draft.skeleton.heads[limb.end]
    toe = _ball(draft, own, limb)
    ball = skeleton.heads[skeleton.index[toe]] if toe else chains.tip_of(skeleton, limb.end)
    ahead = flatten(ball - ankle, draft.up)
    places = {"Heel": ball - 1.35 * ahead, "Tiptoe": ball + 0.5 * ahead * bool(toe), "Ball": ball}
    pivots, look = [control], Look("ring", 0.035 * draft.size, draft.right)
    for part, place in places.items():
        rest = frame(place, ahead if ahead.any() else draft.forward, draft.up)
        pivots.append(
            draft.add(
                own, part, limb.end, pivots[-1], rest, Use.IK, free="r", is_pivot=True, look=look
            )
        )
    return pivots[-1], pivots[-2]
