"""Fits a character's body capsules, and stores them."""

from ..layers.colliders import Collider, Shape
from ..layers.schema import Vector
from ..layers.secondary.finding import loose_joints
from ..motion import capsules
from ..motion.anatomy import anatomical
from ..motion.body import Body
from ..motion.rigs import joints
from . import skin
from .characters import Character
from .properties import edits, naming, transfer
from .sampling import describe


def fit(obj: Character) -> None:
    """Replace any that it has."""
    markup = obj.lissom.markup.read()
    skeleton = anatomical(joints.plain_skeleton(describe.rig_of(obj)), markup)
    body, percent = Body(skeleton, markup), 100 / markup.size
    found = skin.of(obj, skeleton)
    # What hangs from a socket in the hand is a prop, and no part of the body.
    hands = {limb.tip for limb in body.limbs}
    marked = {joint for span in body.spans for joint in span.joints}
    sockets = [j for j, above in enumerate(skeleton.parents) if above in hands and j not in marked]
    loose = {*loose_joints(body), *(j for j in sockets if not skeleton.children[j])}
    obj.lissom.capsules.clear()
    for capsule in capsules.fit(body, found.points, found.owners, loose):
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
