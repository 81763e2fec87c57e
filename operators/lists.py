"""The buttons beside any list in a layer or the markup: operations, curves, bones, chains."""

from typing import Any

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context

from ..addon.blender import lists
from ..addon.blender.characters import Character
from .base import CharacterOperator

_EDITS = [
    ("ADD", "Add", "Add an entry to the list"),
    ("DUPLICATE", "Duplicate", "Copy the active entry"),
    ("REMOVE", "Remove", "Remove the active entry"),
    ("UP", "Move Up", "Put the active entry before the one above it"),
]


class LISSOM_OT_edit_list(CharacterOperator):
    """Add, copy, move or remove an entry"""

    bl_idname = "lissom.edit_list"
    bl_label = "Edit List"
    bl_options = {"UNDO", "INTERNAL"}

    path: StringProperty(
        name="Path", description="Find the list by this data path from the character"
    )
    edit: EnumProperty(name="Edit", description="Make this change", items=_EDITS)

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return next(tooltip for name, _, tooltip in _EDITS if name == properties.edit)

    def run(self, context: Context, obj: Character) -> None:
        if self.edit == "REMOVE":
            lists.remove(obj, self.path)
        elif self.edit == "UP":
            lists.move_up(obj, self.path)
        else:
            lists.add(obj, self.path, copy_active=self.edit == "DUPLICATE")


CLASSES = (LISSOM_OT_edit_list,)
