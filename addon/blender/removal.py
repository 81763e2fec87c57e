"""Takes Lissom off a character without leaving anything behind."""

from typing import Any

import bpy

from ..work import finish
from . import characters, curve_widget, live, markers, own_keys, pose_editing, preview, versions
from .characters import Character
from .face import posing
from .rigging import editing, stored
from .shape_keys import clips


def remove_all(obj: Character) -> None:
    """Bakes and key poses stay, as ordinary actions. One that another character plays is left."""
    characters.require_usable(obj)
    if characters.is_character(obj):
        pose_editing.finish(obj)
        posing.finish_editing(obj, keep=False)
    if stored.components(obj) and not obj.override_library:
        finish(editing.remove_all(obj))
    preview.remove(obj)
    others = [other for other in characters.among(bpy.data.objects) if other != obj]
    shared = {action for other in others for action in characters.actions_in_use(other)}
    actions = [action for action in own_keys.owned_actions(obj) if action not in shared]
    own_keys.strip(obj, actions)
    for action in actions:
        _release(action)
    obj.property_unset("lissom")
    obj.update_tag()
    live.forget(obj)
    curve_widget.discard()
    for scene in obj.users_scene:
        markers.sync(scene)


def _release(action: Any) -> None:
    if not versions.has_lissom_data(action):
        return
    kept = [action.lissom.source, action.lissom.replaces, *clips.release(action)]
    action.lissom.source = action.lissom.replaces = None
    action.property_unset("lissom")
    for other in kept:
        if other and not other.users:
            other.use_fake_user = True  # the bake was all that kept it in the file
