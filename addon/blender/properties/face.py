"""A face as it is stored."""

import json
from typing import Any

import numpy as np
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

from ...motion.face.face import Expression
from ...motion.face.parts import Address, FacePose, FaceRegion, Part, posed_only
from . import edits, naming
from .generated import HIDDEN, INSERTABLE, KEYABLE, STORED, enum_items, stored


def encoded(pose: FacePose) -> str:
    entries = [[*address, np.round(values, 8).tolist()] for address, values in pose.items()]
    return json.dumps(entries) if entries else ""


def decoded(text: str) -> FacePose:
    return {Address(mesh, name): np.array(own) for mesh, name, own in json.loads(text or "[]")}


class PartProperties(PropertyGroup):
    mesh: StringProperty(**HIDDEN)  # empty for a bone
    part: StringProperty(**HIDDEN)
    region: EnumProperty(
        name="Region",
        description="Move this with the Eyes or the Mouth sliders, or leave it out of the face",
        items=enum_items(FaceRegion),
        default="NONE",
        **STORED,
    )
    gives_way: BoolProperty(
        name="Gives Way",
        description="Fade this out while the lips or the lids close, which it could hold apart",
        **STORED,
    )
    resting: FloatProperty(**HIDDEN)  # a shape key's value when it was found; Capture leaves that

    @property
    def address(self) -> Address:
        return Address(self.mesh, self.part)

    def read(self) -> Part:
        return Part(self.address, FaceRegion[self.region], self.gives_way)

    def write(self, part: Part) -> None:
        self.mesh, self.part = part.address
        self.name = f"{self.part} ({self.mesh})" if self.mesh else self.part
        self.region, self.gives_way = part.region.name, part.gives_way


class _HoldsPose:
    numbers: StringProperty(**stored(**HIDDEN))  # JSON: mesh, name and values of each posed part
    is_edited: BoolProperty(**stored(**HIDDEN))

    @property
    def pose(self) -> FacePose:
        return decoded(self.numbers)

    def set_pose(self, pose: FacePose) -> None:
        self.numbers = encoded(posed_only(pose))


class PoseProperties(_HoldsPose, PropertyGroup):
    """Its name is that of a role, or of an ARKit unit."""


def _follow_rename(expression: Any, _context: Any) -> None:
    obj = expression.id_data
    if naming.made_unique(expression, obj.lissom.expressions):
        return
    old, expression.last_name = expression.last_name, expression.name
    action = obj.animation_data and obj.animation_data.action
    has_own = (
        old and action and not action.library and action.is_property_set("lissom", ghost=False)
    )
    for trigger in (*obj.lissom.triggers, *(action.lissom.triggers if has_own else ())):
        if old and trigger.event.casefold() == old.casefold():
            trigger.event = expression.name
    edits.notify(obj)


def _slider(name: str, shows: str) -> Any:
    return FloatProperty(
        name=name, description=f"Show {shows}", min=0.0, max=1.0, subtype="FACTOR", **KEYABLE
    )


class ExpressionProperties(_HoldsPose, PropertyGroup):
    name: StringProperty(
        name="Name",
        description="Name the expression; a trigger of this name calls it",
        **stored(update=_follow_rename),
    )
    full: _slider("Full", "the whole expression")
    eyes: _slider("Eyes", "the expression's eyes and brows")
    mouth: _slider("Mouth", "the expression's mouth and jaw")
    hold: FloatProperty(
        name="Hold",
        description="Keep the expression this long when a trigger calls it",
        default=Expression.hold,
        min=0.01,
        max=1000.0,
        soft_max=10.0,
        subtype="TIME_ABSOLUTE",
        unit="TIME_ABSOLUTE",
        **STORED,
    )
    is_personality: BoolProperty(
        name="Lies Underneath",
        description="Show this only as far as the other expressions leave room, as a default",
        **STORED,
    )
    last_name: StringProperty(**HIDDEN)

    def read(self) -> Expression:
        return Expression(self.name, self.pose, self.is_personality, self.hold)


class FaceProperties(PropertyGroup):
    parts: CollectionProperty(type=PartProperties, override=INSERTABLE)
    parts_index: IntProperty(name="Part", description="Choose a part", min=0, **HIDDEN)
    poses: CollectionProperty(type=PoseProperties, override=INSERTABLE)  # empty until it is set up
    poses_index: IntProperty(name="Pose", description="Choose a pose", min=0, **HIDDEN)
    units: CollectionProperty(type=PoseProperties, override=INSERTABLE)
    known_shapes: StringProperty(**HIDDEN)  # JSON: each mesh's shape keys, for following renames
    covered: StringProperty(**HIDDEN)  # the animator's own pose, while another is being edited


CLASSES = (PartProperties, PoseProperties, ExpressionProperties, FaceProperties)
