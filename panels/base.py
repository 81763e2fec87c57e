"""What the panels of the Lissom tab share."""

from typing import Any

from bpy.types import Panel, UILayout, UIList

from ..addon.blender import characters
from ..addon.blender.characters import Character


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Lissom"


class ArmaturePanel(SidebarPanel):
    """Shown for any armature that Lissom could work on."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = characters.armature_in(context)
        return obj is not None and not characters.obstacle(obj)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        self.draw_for(layout, characters.armature_in(context))

    def draw_for(self, layout: UILayout, obj: Character) -> None:
        raise NotImplementedError


class CharacterPanel(ArmaturePanel):
    """Shown once the armature is set up."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and characters.is_character(characters.armature_in(context))


class RowList(UIList):
    def draw_item(
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active_data: Any,
        active_property: Any, index: Any, flt_flag: Any,
    ) -> None:  # fmt: skip
        self.draw_row(layout, data, item)

    def draw_row(self, layout: Any, data: Any, item: Any) -> None:
        raise NotImplementedError
