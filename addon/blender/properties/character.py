"""`Object.lissom`."""

from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Action, Collection, Object, PropertyGroup

from ...layers.colliders import Collider
from ...layers.contacts.contact import Contact
from ...layers.delivery import ExportPlan, Rules
from ...layers.sets import AnimationSets
from ...play.settings import PlaySettings
from ...rigging.components import RigRecord
from .face import ExpressionProperties, FaceProperties
from .generated import HIDDEN, INSERTABLE, OVERRIDABLE, STORED, group_for
from .layer import LayerProperties
from .markup import MarkupProperties
from .timing import ParameterProperties, TriggerProperties

VERSION = 1


class CharacterProperties(PropertyGroup):
    version: IntProperty(**HIDDEN)  # 0 until the character is set up
    id: StringProperty(**HIDDEN)
    live: BoolProperty(
        name="Live",
        description="Show the layers in the viewport and in renders",
        default=True,
        **STORED,
    )
    markup: PointerProperty(type=MarkupProperties, override=OVERRIDABLE)
    layers: CollectionProperty(name="Layers", type=LayerProperties, override=INSERTABLE)
    layers_index: IntProperty(name="Layer", description="Choose the layer to edit", min=0, **STORED)
    parameters: CollectionProperty(name="Parameters", type=ParameterProperties, override=INSERTABLE)
    parameters_index: IntProperty(
        name="Parameter", description="Choose a parameter", min=0, **HIDDEN
    )
    triggers: CollectionProperty(
        type=TriggerProperties, override=INSERTABLE
    )  # used without an action
    triggers_index: IntProperty(name="Trigger", description="Choose a trigger", min=0, **HIDDEN)
    contacts: CollectionProperty(type=group_for(Contact), override=INSERTABLE)  # as the triggers
    contacts_index: IntProperty(name="Contact", description="Choose a contact", min=0, **HIDDEN)
    capsules: CollectionProperty(
        name="Body Capsules",
        description="List the shapes that stand in for the body in collisions",
        type=group_for(Collider),
        override=INSERTABLE,
    )
    capsules_index: IntProperty(name="Capsule", description="Choose a capsule", min=0, **HIDDEN)
    poses: PointerProperty(type=group_for(AnimationSets), override=OVERRIDABLE)
    play: PointerProperty(type=group_for(PlaySettings), override=OVERRIDABLE)
    export: PointerProperty(type=group_for(ExportPlan), override=OVERRIDABLE)
    rules: PointerProperty(type=group_for(Rules), override=OVERRIDABLE)
    rig: PointerProperty(type=group_for(RigRecord), override=OVERRIDABLE)
    face: PointerProperty(type=FaceProperties, override=OVERRIDABLE)
    expressions: CollectionProperty(
        name="Expressions", type=ExpressionProperties, override=INSERTABLE
    )
    expressions_index: IntProperty(
        name="Expression", description="Choose an expression", min=0, **HIDDEN
    )
    double: PointerProperty(type=Object, **HIDDEN)  # shows `edited_pose` for posing
    edited_pose: PointerProperty(type=Action, **HIDDEN)
    preview: PointerProperty(type=Collection, **HIDDEN)
