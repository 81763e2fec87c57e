"""Markup as it is stored."""

from typing import Any

from bpy.props import CollectionProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import PropertyGroup

from ...motion.markup import Chain, Direction, Markup, Role, Side
from . import edits, naming
from .generated import HIDDEN, INSERTABLE, STORED, enum_items, stored

CHAIN_BONES = ("first", "middle", "end", "last")


def _settle_doubt(group: Any, _context: Any) -> None:
    """A choice that the animator has made is no longer a guess."""
    group.doubt = ""
    edits.notify(group.id_data)


_CHOSEN = stored(update=_settle_doubt)


class ChainProperties(PropertyGroup):
    role: EnumProperty(
        name="Role",
        description="Say what the chain is",
        items=enum_items(Role),
        default="OTHER",
        **_CHOSEN,
    )
    side: EnumProperty(
        name="Side",
        description="Say which of the character's sides it is on",
        items=enum_items(Side),
        default="CENTER",
        **_CHOSEN,
    )
    first: StringProperty(name="First", description="Start the chain at this bone", **_CHOSEN)
    middle: StringProperty(
        name="Middle", description="Bend the limb at the start of this bone", **_CHOSEN
    )
    end: StringProperty(
        name="End", description="Use this bone as the hand or foot, if the limb has one", **_CHOSEN
    )
    last: StringProperty(
        name="Last", description="End the chain at this bone; a leg ends at its toe", **_CHOSEN
    )
    doubt: StringProperty(**HIDDEN)


class MarkupProperties(PropertyGroup):
    hips: StringProperty(
        name="Hips",
        description="Use this bone, which carries the whole body, as the hips",
        **STORED,
    )
    root: StringProperty(
        name="Root",
        description="Read the character's travel from this bone, if it has one",
        **STORED,
    )
    forward: EnumProperty(
        name="Forward",
        description="Say which of the armature's own axes the character faces",
        items=enum_items(Direction),
        default="NEGATIVE_Y",
        **_CHOSEN,
    )
    up: EnumProperty(
        name="Up",
        description="Say which of the armature's own axes points up",
        items=enum_items(Direction),
        default="Z",
        **_CHOSEN,
    )
    size: FloatProperty(
        name="Leg Length",
        description="Scale every layer's distances to this length from hip to ankle, in bone units",
        default=1.0,
        min=1e-6,
        precision=3,
        **STORED,
    )
    girth: FloatProperty(
        name="Trunk Width",
        description="Keep the built-in poses' arms clear of a trunk this wide, in bone units",
        min=0.0,
        precision=3,
        **STORED,
    )
    sunk: FloatProperty(
        name="Below Floor",
        description="Raise the built-in poses this far, if the rest pose is under the floor",
        precision=3,
        **STORED,
    )
    chains: CollectionProperty(type=ChainProperties, override=INSERTABLE)
    chains_index: IntProperty(name="Chain", description="Choose the chain to edit", min=0, **HIDDEN)
    doubt: StringProperty(**HIDDEN)
    known_bones: StringProperty(**HIDDEN)  # JSON: each name and its place, for following renames

    def read(self) -> Markup:
        chains = tuple(
            Chain(Role[c.role], Side[c.side], c.first, c.last, c.middle, c.end, c.doubt)
            for c in self.chains
        )
        forward, up = Direction[self.forward], Direction[self.up]
        return Markup(
            self.hips, self.root, forward, up, self.size, chains, self.doubt, self.girth, self.sunk
        )

    def write(self, markup: Markup) -> None:
        self.hips, self.root, self.size = markup.hips, markup.root, markup.size
        self.forward, self.up, self.doubt = markup.forward.name, markup.up.name, markup.doubt
        self.girth, self.sunk = markup.girth, markup.sunk
        self.chains.clear()
        for chain in markup.chains:
            entry = naming.append(self.chains)
            entry.role, entry.side = chain.role.name, chain.side.name
            for name in (*CHAIN_BONES, "doubt"):
                setattr(entry, name, getattr(chain, name))


CLASSES = (ChainProperties, MarkupProperties)
