"""Operators for a Ragdoll layer."""

from typing import Any

from ..addon.blender import ragdolls
from ..addon.blender.characters import Character
from ..addon.work import Work
from .base import LongOperator, active_layer, lacks_layer


class LISSOM_OT_list_bodies(LongOperator):
    """List each body with its usual mass and joint limits, to adjust them"""

    bl_idname = "lissom.list_bodies"
    bl_label = "List Bodies"

    @classmethod
    def obstacle(cls, obj: Character) -> str:
        return lacks_layer(obj, "ragdoll")

    def work(self, context: Any, obj: Character) -> Work[None]:
        return ragdolls.list_bodies(obj, active_layer(obj))


CLASSES = (LISSOM_OT_list_bodies,)
