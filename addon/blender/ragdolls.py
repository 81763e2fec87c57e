"""Lists a Ragdoll layer's bodies, for the animator to adjust."""

from dataclasses import replace
from typing import Any

from ..layers.layer import Layer
from ..layers.ragdoll import Ragdoll
from ..layers.ragdoll.settings import RigidBody
from ..layers.ragdoll.solver import figure_of
from ..layers.schema import Vector
from ..work import Work
from . import capsules, live, solve
from .characters import Character
from .properties import transfer


def list_bodies(obj: Character, layer: Any) -> Work[None]:
    """With the usual masses and limits, and the capsules if the character has none stored."""
    _, context = yield from solve.study(obj, [Layer(Ragdoll())], live.solver(obj))
    assert context.physique
    bodies = tuple(
        RigidBody(
            context.body.skeleton.names[own.joint],
            own.mass,
            *(Vector(*end) for end in own.limits.tolist()),
        )
        for own in figure_of(context.physique).segments
    )
    if not obj.lissom.capsules:
        capsules.fit(obj)
    transfer.write(layer.ragdoll, replace(transfer.read(layer.ragdoll), bodies=bodies))
