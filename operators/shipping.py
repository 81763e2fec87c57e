"""Operators for the list of clips, and for the problem spotter."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty

from ..addon.blender import bake, characters, rule_files, spotter
from ..addon.blender.characters import Character
from ..addon.blender.game import listing, shipping, verifying
from ..addon.blender.properties import transfer
from ..addon.work import Work, finish, portion
from .base import CharacterOperator, FolderOperator, LongOperator, ReadingOperator


class LISSOM_OT_list_clips(CharacterOperator):
    """Add a clip for each of the character's actions that is not in the list"""

    bl_idname = "lissom.list_clips"
    bl_label = "Add All Actions"

    def run(self, context: Any, obj: Character) -> None:
        self.report({"INFO"}, f"Clips added: {listing.add_all(obj)}")


class LISSOM_OT_export_clips(FolderOperator):
    """Bake each clip through the layers, and write them for the engine, on a clean skeleton"""

    bl_idname = "lissom.export_clips"
    bl_label = "Export Clips"
    bl_options = {"REGISTER"}

    directory: StringProperty(name="Folder", subtype="DIR_PATH", options={"HIDDEN"})
    verify: BoolProperty(name="Verify", description="Read the files back and compare", default=True)

    def work(self, context: Any, obj: Character) -> Work[None]:
        folder = self.folder(self.directory)
        shipment = yield from portion(shipping.ship_as_planned(obj, folder), 0.0, 0.99)
        verdicts = finish(verifying.verify(obj, shipment, folder)) if self.verify else []
        self.warn([*shipment.warnings, *(str(own) for own in verdicts if not own.is_sound)])
        self.report({"INFO"}, f"Exported to '{folder / shipment.written[0]}'")


class LISSOM_OT_verify_export(FolderOperator):
    """Import the exported files again, and compare them with the character as it is now"""

    bl_idname = "lissom.verify_export"
    bl_label = "Verify"
    bl_options = {"REGISTER"}

    directory: StringProperty(name="Folder", subtype="DIR_PATH", options={"HIDDEN"})

    def work(self, context: Any, obj: Character) -> Work[None]:
        verdicts = yield from shipping.verify_as_planned(obj, self.folder(self.directory))
        self.warn(str(own) for own in verdicts if not own.is_sound)


class LISSOM_OT_show_frame(CharacterOperator):
    """Go to the worst frame, in its action"""

    bl_idname = "lissom.show_frame"
    bl_label = "Show Frame"
    bl_options = {"UNDO", "INTERNAL"}

    frame: FloatProperty(name="Frame", description="Go to this frame")
    action: StringProperty(name="Action", description="Play this action", options={"SKIP_SAVE"})

    def run(self, context: Any, obj: Character) -> None:
        active = characters.active_action(obj)
        if self.action in bpy.data.actions and not (active and active.name == self.action):
            bake.choose(obj, bpy.data.actions[self.action])
        context.scene.frame_set(round(self.frame))


class LISSOM_OT_check(LongOperator):
    """Look for known problems in the character, and in every clip that it exports"""

    bl_idname = "lissom.check"
    bl_label = "Check All Clips"
    bl_options = {"REGISTER"}

    def work(self, context: Any, obj: Character) -> Work[None]:
        found = yield from spotter.check(obj)
        self.report({"INFO"}, f"Problems found: {len(found)}")


class LISSOM_OT_fix_problem(CharacterOperator):
    """Mend this problem"""

    bl_idname = "lissom.fix_problem"
    bl_label = "Fix"
    bl_options = {"UNDO", "INTERNAL"}

    message: StringProperty(name="Problem", description="Mend the problem that reads like this")

    def run(self, context: Any, obj: Character) -> None:
        spotter.fix(obj, self.message)


class LISSOM_OT_save_rules(CharacterOperator):
    """Write the rules to a file, for other characters and for the command line"""

    bl_idname = "lissom.save_rules"
    bl_label = "Save Rules"
    bl_options = {"REGISTER"}

    filepath: StringProperty(name="File", description="Write this file", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: Any, event: Any) -> Any:
        self.filepath = self.filepath or "rules.json"
        return self.browse(context)

    def run(self, context: Any, obj: Character) -> None:
        path = Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), ".json"))
        rule_files.write(path, transfer.read(obj.lissom.rules))


class LISSOM_OT_load_rules(ReadingOperator, CharacterOperator):
    """Take the rules of a file"""

    bl_idname = "lissom.load_rules"
    bl_label = "Load Rules"

    filepath: StringProperty(name="File", subtype="FILE_PATH", options={"HIDDEN"})
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: Any, obj: Character) -> None:
        transfer.write(obj.lissom.rules, rule_files.read(Path(bpy.path.abspath(self.filepath))))


CLASSES = (
    LISSOM_OT_list_clips,
    LISSOM_OT_export_clips,
    LISSOM_OT_verify_export,
    LISSOM_OT_show_frame,
    LISSOM_OT_check,
    LISSOM_OT_fix_problem,
    LISSOM_OT_save_rules,
    LISSOM_OT_load_rules,
)
