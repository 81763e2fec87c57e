"""Operators of the Bake & Export panel."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ..addon.blender import bake, characters, takes, touching
from ..addon.blender.characters import Character
from ..addon.blender.files import export
from ..addon.errors import LissomError
from ..addon.formats import files
from ..addon.work import Work
from .base import CharacterOperator, LongOperator

_FORMATS = [
    ("GLB", "glTF Binary", "Write one .glb file"),
    ("GLTF", "glTF Separate", "Write a .gltf file with its data and textures beside it"),
    ("FBX", "FBX", "Write an .fbx file"),
    ("BVH", "BVH", "Write the skeleton's motion alone"),
]


class LISSOM_OT_bake(LongOperator):
    """Write the motion over the scene's range into a new action, and play that with Live off"""

    bl_idname = "lissom.bake"
    bl_label = "Bake"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        if reason := super().obstacle(obj):
            return reason
        try:
            bake.require_bakeable(obj)
        except LissomError as error:
            return str(error)
        return ""

    def work(self, context: Any, obj: Character) -> Work[None]:
        take = yield from takes.bake_scene(obj, context.scene)
        action = characters.active_action(obj)
        self.warn(take.warnings)
        self.report({"INFO"}, f"Baked frames {take.first} to {take.last} into '{action.name}'")


class LISSOM_OT_return_to_source(CharacterOperator):
    """Play the original action again, with Live on. The baked action stays in the file"""

    bl_idname = "lissom.return_to_source"
    bl_label = "Return to Source"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        is_baked = characters.is_baked(characters.active_action(obj))
        return super().obstacle(obj) or ("" if is_baked else "The active action is not a bake.")

    def run(self, context: Any, obj: Character) -> None:
        for one in touching.holding(obj):
            if one == obj or bake.shows_bake(one):
                bake.return_to_source(one)


class LISSOM_OT_export(LongOperator):
    """Write the character and its action, baked through the layers, to a file for a game engine"""

    bl_idname = "lissom.export"
    bl_label = "Export"
    bl_options = {"REGISTER"}

    filepath: StringProperty(name="File", description="Write this file", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.glb;*.gltf;*.fbx;*.bvh", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    file_format: EnumProperty(
        name="Format", description="Use this format if the file's name has none", items=_FORMATS
    )

    def invoke(self, context: Any, event: Any) -> Any:
        stem = files.file_stem(export.clip_name(characters.armature_in(context)))
        self.filepath = str(
            Path(self.filepath or stem).with_name(f"{stem}.{self.file_format.lower()}")
        )
        self._last_format = self.file_format
        return self.browse(context)

    def check(self, context: Any) -> bool:
        """Keep the name's ending and the format alike, whichever of them was changed."""
        path = self._path()
        if self.file_format != self._last_format:
            self.filepath = str(path.with_suffix(f".{self.file_format.lower()}"))
        else:
            self.filepath, self.file_format = str(path), path.suffix[1:].upper()
        self._last_format = self.file_format
        return True

    def execute(self, context: Any) -> Any:
        return self.start(context) if self.options.is_invoke else super().execute(context)

    def work(self, context: Any, obj: Character) -> Work[None]:
        take = yield from takes.over_clip(obj, context.scene)
        self.warn(export.export({obj: take}, self._path(), export.clip_name(obj)))
        self.warn(take.warnings)
        self.report({"INFO"}, f"Exported frames {take.first} to {take.last} to '{self._path()}'")

    def _path(self) -> Path:
        name = bpy.path.abspath(self.filepath)
        return Path(
            name
            if name.lower().endswith(export.EXPORTABLE)
            else f"{name}.{self.file_format.lower()}"
        )


CLASSES = (LISSOM_OT_bake, LISSOM_OT_return_to_source, LISSOM_OT_export)
