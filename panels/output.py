"""The Bake & Export panel."""

from bpy.types import UILayout

from ..addon.blender.characters import Character
from .base import CharacterPanel


class LISSOM_PT_output(CharacterPanel):
    bl_label = "Bake & Export"

    def draw_for(self, layout: UILayout, obj: Character) -> None:
        row = layout.row()
        row.scale_y = 1.3
        row.operator("lissom.bake", icon="ACTION")
        row.operator("lissom.export", text="Export...", icon="EXPORT")


CLASSES = (LISSOM_PT_output,)
