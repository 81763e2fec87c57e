"""What the status shield reports. Cheap enough to ask on every redraw."""

from typing import Any

import bpy

from ..motion.body import chain_label
from ..motion.markup import Role, Side
from . import characters, live, versions
from .characters import Character
from .rigging import stored as rigs


def of(obj: Character) -> list[str]:
    stored, status = obj.lissom, live.status(obj)
    found = [*status.warnings, *filter(None, [stored.markup.doubt])]
    found += [
        f"{chain_label(Role[c.role], Side[c.side])}: {c.doubt}"
        for c in stored.markup.chains
        if c.doubt
    ]
    found += [
        f"The set '{own.name}' takes its clips from '{own.last_lender}', which is missing."
        for own in stored.poses.sets
        if own.last_lender and not own.lender
    ]
    found += filter(None, [rigs.unplayable(obj)])
    found += [f"{layer.name}: {text}" for layer in stored.layers for text in of_layer(obj, layer)]
    if stored.live and stored.layers:
        if characters.is_baked(characters.active_action(obj)):
            found.append("Live is on over a baked action, so the layers may apply twice.")
        if obj.data.pose_position == "REST":
            found.append("The armature is in Rest Position, which hides all motion.")
        scene = characters.scene_of(obj)
        if ends_early(obj, scene):
            end = characters.active_action(obj).curve_frame_range[1]
            if status.settles_at * characters.fps_of(scene) > end:
                found.append(
                    f"The action stops at frame {end:.0f}, before the layers have settled."
                    " If it is a cycle, click Loop Action."
                )
        if _records_preview():
            found.append("Visual Keying is on, so new keys will record the layers too.")
    return found


def of_layer(obj: Character, layer: Any) -> list[str]:
    return live.status(obj).by_layer.get(layer.id, [])


def ends_early(obj: Character, scene: Any) -> bool:
    """Whether the action stops well short of the scene's end, with nothing to repeat it."""
    action = characters.active_action(obj)
    curves = versions.fcurves(action, versions.assigned_slot(obj.animation_data)) if action else ()
    if not curves or curves[0].modifiers:
        return False
    layers = obj.lissom.layers if characters.is_character(obj) else ()
    # A machine of states can be too large to read on every redraw.
    is_looped = any(
        layer.kind in ("spring_keys", "states") or layer.read().settings.fills_scene()
        for layer in layers
        if layer.kind
    ) or any(layer.kind == "clip" and layer.clip.own_action for layer in layers)
    start, end = action.curve_frame_range
    return not is_looped and end - start > 2 and end + (end - start) < scene.frame_end


def _records_preview() -> bool:
    preferences: Any = bpy.context.preferences
    return preferences.edit.use_visual_keying
