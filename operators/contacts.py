"""Operators for a Contacts layer, and Retarget Pair."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty

from ..addon.blender import characters, contacts, pairs, touching
from ..addon.blender.characters import Character
from ..addon.work import Work
from .base import DialogOperator, LayerOperator, LongOperator, active_layer, lacks_layer


def _lacks_contact(obj: Character) -> str:
    return lacks_layer(obj, "contacts") or ("" if contacts.active(obj) else "Add a contact first.")


class _ContactsOperator(LongOperator):
    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return lacks_layer(obj, "contacts")


class LISSOM_OT_detect_contacts(_ContactsOperator):
    """Add a contact wherever a hand or foot comes near something and settles there"""

    bl_idname = "lissom.detect_contacts"
    bl_label = "Detect Contacts"

    def work(self, context: Any, obj: Character) -> Work[None]:
        found = yield from touching.detect(obj, active_layer(obj))
        self.report({"INFO" if found else "WARNING"}, f"New contacts: {len(found) or 'none'}")


class LISSOM_OT_add_contact(_ContactsOperator):
    """Add a contact on this frame, for the hand or foot that is nearest to anything"""

    bl_idname = "lissom.add_contact"
    bl_label = "Add Contact"

    def work(self, context: Any, obj: Character) -> Work[None]:
        yield from touching.add_nearest(obj, active_layer(obj), context.scene.frame_current)


class LISSOM_OT_remove_contact(LayerOperator):
    """Remove the selected contact"""

    bl_idname = "lissom.remove_contact"
    bl_label = "Remove Contact"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return _lacks_contact(obj)

    def run(self, context: Any, obj: Character) -> None:
        contacts.remove(obj, [contacts.active(obj)])


class LISSOM_OT_record_contact(LongOperator):
    """Take the contact as the characters are now. Any other size is then fitted to this"""

    bl_idname = "lissom.record_contact"
    bl_label = "Record Contact"

    all: BoolProperty(
        name="All", description="Record every contact of the action", options={"SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return _lacks_contact(obj)

    def work(self, context: Any, obj: Character) -> Work[None]:
        chosen = contacts.stored(obj) if self.all else [contacts.active(obj)]
        return touching.record(obj, active_layer(obj), chosen)


class LISSOM_OT_try_sizes(_ContactsOperator):
    """Solve the contacts for tall and short, heavy and thin, and list the worst error of each"""

    bl_idname = "lissom.try_sizes"
    bl_label = "Test Sizes"
    bl_options = {"REGISTER"}

    def work(self, context: Any, obj: Character) -> Work[None]:
        trials = yield from touching.try_sizes(obj, active_layer(obj))
        worst = max(trials, key=lambda trial: trial.error)
        self.report({"INFO"}, f"The worst error is {worst.error:.1f} cm ({worst.case.lower()})")


class LISSOM_OT_retarget_pair(DialogOperator):
    """Play a clip of two people on this character and a partner, with their contacts held"""

    bl_idname = "lissom.retarget_pair"
    bl_label = "Retarget Pair"

    source: StringProperty(name="Source", description="Take this character's motion from here")
    partner: StringProperty(name="Partner", description="Move this character too")
    partner_source: StringProperty(name="Its Source", description="Take its motion from here")
    rate: FloatProperty(
        name="Frame Rate",
        description="Play this many of the sources' frames a second; with 0, as the scene does",
        min=0.0,
        max=1000.0,
    )

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return ""

    def invoke(self, context: Any, event: Any) -> Any:
        *armatures, self.rate = pairs.likely(characters.armature_in(context))
        self.source, self.partner, self.partner_source = (o.name if o else "" for o in armatures)
        return super().invoke(context, event)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in ("source", "partner", "partner_source"):
            layout.prop_search(self, name, context.scene, "objects", icon="ARMATURE_DATA")
        layout.prop(self, "rate")

    def work(self, context: Any, obj: Character) -> Work[None]:
        names = self.source, self.partner, self.partner_source
        source, partner, second = map(bpy.data.objects.get, names)
        self.warn((yield from pairs.retarget([obj, partner], [source, second], self.rate)))


CLASSES = (
    LISSOM_OT_detect_contacts,
    LISSOM_OT_add_contact,
    LISSOM_OT_remove_contact,
    LISSOM_OT_record_contact,
    LISSOM_OT_try_sizes,
    LISSOM_OT_retarget_pair,
)
