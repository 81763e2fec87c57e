"""The Add menu, the stack's own menu, and the list of actions."""

from typing import Any

from bpy.types import Menu

from ..addon.blender import characters, presets
from ..addon.blender.files import opening
from ..addon.layers import KINDS
from . import kinds

# Presets first, in columns; a category that is not named here goes into the last of them.
_COLUMNS = (
    ("Landings", "Recoil", "Cartoon", "Ragdoll"),
    ("Movement", "Hits", "Life"),
    ("Locomotion", "Blend Spaces", "Secondary Motion"),
)


class LISSOM_MT_add(Menu):
    """Add a preset or a blank layer"""

    bl_label = "Add Layer"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        row, entries = layout.row(), presets.catalog()
        placed = {category for column in _COLUMNS for category in column}
        others = sorted({entry.category for entry in entries} - placed)
        for categories in (*_COLUMNS[:-1], (*_COLUMNS[-1], *others)):
            column = row.column()
            for category in categories:
                if category != categories[0]:
                    column.separator()
                column.label(text=category, icon="PRESET")
                for entry in (entry for entry in entries if entry.category == category):
                    column.operator(
                        "lissom.add_preset", text=entry.name, translate=False
                    ).preset = entry.key
        column = row.column()
        column.label(text="Blank Layer", icon="ADD")
        for name, kind in KINDS.items():
            column.operator(
                "lissom.add_layer", text=kind.label, icon=kinds.PANELS[name].ICON
            ).kind = name
        column.separator()
        column.operator_context = "INVOKE_DEFAULT"
        column.operator("lissom.load_preset", text="Load Preset...", icon="FILE_FOLDER")
        column.operator("lissom.retarget_file", text="Retarget File...", icon="IMPORT")
        column.operator("lissom.adopt_vrm_springs", text="Adopt VRM Springs...", icon="IMPORT")


class LISSOM_MT_stack(Menu):
    """Duplicate the layer, or save it as a preset"""

    bl_label = "Layer Specials"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("lissom.duplicate_layer", icon="DUPLICATE")
        layout.separator()
        layout.operator("lissom.save_preset", text="Save Preset...", icon="PRESET_NEW")
        layout.operator("lissom.export_preset", text="Export Preset...", icon="EXPORT")
        layout.operator("lissom.load_preset", text="Load Preset...", icon="FILE_FOLDER")


class LISSOM_MT_actions(Menu):
    """Choose the action that plays under the layers"""

    bl_label = "Action"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        obj = characters.armature_in(context)
        actions = list(opening.clips_of(obj).values()) if obj else []
        if not actions:
            layout.label(text="No action moves this armature")
        row = layout.row()
        for start in range(0, len(actions), 24):
            column = row.column()
            for action in actions[start : start + 24]:
                column.operator(
                    "lissom.choose_action", text=action.name, translate=False
                ).action = action.name


CLASSES = (LISSOM_MT_add, LISSOM_MT_stack, LISSOM_MT_actions)
