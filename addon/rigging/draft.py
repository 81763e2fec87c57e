"""A kit in the making: what the builders of all kinds of component share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..motion import matrices
from ..motion.arrays import Floats, cross, distance, unit
from ..motion.markup import Markup
from ..motion.rigs.kit import Act, Look, Piece, Rule, Switch, Use
from ..motion.skeleton import NONE, Skeleton
from . import chains
from .components import Component, Kind

SPACE = "space"
Namer = Callable[[str, str], str]  # from a key and a proposal, to the name of a bone


class Draft:
    def __init__(
        self,
        skeleton: Skeleton,
        markup: Markup,
        components: Sequence[Component],
        namer: Namer,
        spaces: Mapping[str, tuple[Rule, ...]],
    ) -> None:
        """`spaces` are by the key of their control."""
        self.skeleton, self.size, self.components = skeleton, markup.size, components
        self.forward, self.up = markup.forward.vector, markup.up.vector
        self.right, self.owners = cross(self.forward, self.up), chains.owners(skeleton, components)
        self._namer, self._spaces, self._root = namer, spaces, markup.root
        self.pieces: dict[str, Piece] = {}
        self.drives: dict[str, tuple[Rule, ...]] = {}
        self.switches: dict[Switch, float] = {}
        self.raw = {
            joint: self.name(own, "raw", joint)
            for own in self.of_kind(Kind.TWIST)
            for joint in (*chains.path(skeleton, own), *chains.twisted(skeleton, own))
        }
        self._turned = {
            j for own in self.of_kind(Kind.TWIST) for j in chains.twisted(skeleton, own)
        }

    def of_kind(self, kind: Kind) -> list[Component]:
        return [own for own in self.components if own.kind is kind]

    def key(self, component: Component, part: str, joint: int) -> str:
        """It counts joints within the component, so that it survives a new name or a new bone."""
        own = chains.path(self.skeleton, component)
        if component.kind is Kind.TWIST:
            own = [*own, *sorted(chains.twisted(self.skeleton, component))]
        return f"{component.id}/{part}/{own.index(joint) if joint in own else 0}"

    def name(self, component: Component, part: str, joint: int) -> str:
        """A capital marks a control. The joint's name comes last, as its side must."""
        prefix = part if part[0].isupper() else f"MCH-{part}"
        return self._namer(
            self.key(component, part, joint), f"{prefix}-{self.skeleton.names[joint]}"
        )

    def add(
        self, component: Component, part: str, joint: int, parent: str, rest: Floats | None = None,
        use: Use = Use.MECHANISM, length: float = 0.0, **details: Any,
    ) -> str:  # fmt: skip
        """With no `rest`, it lies as its joint does. Returns its name."""
        skeleton, name = self.skeleton, self.name(component, part, joint)
        own = skeleton.rest_matrices[joint] if rest is None else rest
        length = length or max(min(self.span(joint), 0.3 * self.size), 0.01 * self.size)
        key = self.key(component, part, joint)
        piece = Piece(key, use, skeleton.names[joint], parent, own, length, **details)
        if rules := self._spaces.get(key):
            switch = Switch(name, SPACE)
            rules, self.switches[switch] = tuple(replace(r, switch=switch) for r in rules), 0
            carrier = self._namer(f"{key}/{SPACE}", f"MCH-{SPACE}-{name}")
            self.pieces[carrier] = Piece(
                f"{key}/{SPACE}", Use.MECHANISM, piece.joint, parent, own, length, rules
            )
            piece = replace(piece, parent=carrier)
        self.pieces[name] = piece
        return name

    def fk(
        self, component: Component, joint: int, parent: str, use: Use = Use.FK, part: str = ""
    ) -> str:
        """A control that lies as its joint does, with a ring around it."""
        part, span = part or ("Offset" if use is Use.OFFSET else "FK"), self.span(joint)
        radius = min(
            0.3 * span + 0.04 * self.size * min(span / (0.1 * self.size), 1), 0.2 * self.size
        )
        look = Look("ring", radius * (0.6 if use is Use.OFFSET else 1.0), self.way(joint))
        factor = int(component.is_sheared and part != "FK")
        return self.add(component, part, joint, parent, use=use, look=look, factor=factor)

    def result(self, component: Component, joint: int, control: str) -> str:
        """What the joint copies, of a control that hangs from a mechanism."""
        for factor, part in enumerate(("stretch", "shear") * component.is_sheared, start=2):
            control = self.add(component, part, joint, control, use=Use.SHEAR, factor=factor)
        return control

    def drive(self, joint: int, *rules: Rule | str) -> None:
        own = tuple(Rule(Act.COPY, rule) if isinstance(rule, str) else rule for rule in rules)
        self.drives[self.skeleton.names[joint]] = own

    def anchor(self, joint: int, *, below_cog: bool = True) -> str:
        """What a joint's controls hang from: its parent, unless a component stands in for that."""
        name, parent = self.skeleton.names[joint], self.skeleton.parents[joint]
        for own in self.components:
            first = self.skeleton.index.get(own.first, NONE)
            if own.kind is Kind.COG and first == joint and below_cog:
                return self.name(own, "COG", joint)
            if own.kind is Kind.REVERSE_PELVIS and own.last == name:
                return self.name(own, "waist", first)
        if any(parent == self.skeleton.index[own.first] for own in self.of_kind(Kind.PEDESTAL)):
            return self.ground
        return "" if parent == NONE else self.steady(parent)

    def steady(self, joint: int) -> str:
        """The joint, as it is before any fix-up."""
        return self.raw[joint] if joint in self._turned else self.skeleton.names[joint]

    @property
    def ground(self) -> str:
        """What the controls that stay put hang from."""
        for own in self.of_kind(Kind.PEDESTAL):
            return self.name(own, "Master", self.skeleton.index[own.first])
        return self._root if self._root in self.skeleton.index else ""

    def upright(self, place: Floats) -> Floats:
        """A frame with the character's right, forward and up."""
        return frame(place, self.forward, self.up)

    def way(self, joint: int) -> Floats:
        return unit(self._end(joint) - self.skeleton.heads[joint])

    def span(self, joint: int) -> float:
        return distance(self.skeleton.heads[joint], self._end(joint))

    def _end(self, joint: int) -> Floats:
        skeleton, children = self.skeleton, self.skeleton.children[joint]
        if (
            len(children) == 1
            and distance(*skeleton.heads[[joint, children[0]]]) > 0.01 * self.size
        ):
            return skeleton.heads[children[0]]
        return chains.tip_of(skeleton, joint)


def frame(place: Floats, y: Floats, toward: Floats) -> Floats:
    """With its Z as near to `toward` as can be."""
    y = unit(y)
    x = next(x for z in (toward, *np.eye(3)) if np.abs(x := cross(y, unit(z))).max() > 1e-3)
    found = np.eye(4)
    found[:3] = np.column_stack([unit(x), y, cross(unit(x), y), place])
    return found


def moved(rest: Floats, place: Floats) -> Floats:
    return matrices.compose(place, matrices.rotation_of(rest))
