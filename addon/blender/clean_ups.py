"""Writes a generated transition as an action to edit, with its contacts and triggers."""

from typing import Any

import bpy
import numpy as np

from ..layers.contacts import contact
from ..motion import travel
from ..motion.clip import Clip
from . import contacts, own_keys, poses, recipes, triggers
from .characters import Character
from .inputs import Input


def is_edited(obj: Character, recipe: Any) -> bool:
    """An action that the animator chose counts as edited."""
    return bool(recipe.baked) and recipes.action_digest(obj, recipe.baked) != recipe.result.baked_as


def write(obj: Character, given: Input, recipe: Any, clip: Clip) -> Any:
    """It takes the place of an earlier one, unless that was edited."""
    old, is_kept = recipe.baked, is_edited(obj, recipe)
    pose = travel.carry(given.body, clip.pose, clip.travel_at(clip.times))
    action: Any = poses.write_clip(obj, given, pose, f"{obj.name}: {recipe.name}")
    own_keys.claim(obj, action)
    contacts.add(obj, contact.from_touches(clip.touches, np.arange(len(pose)) + 1), action)
    for event in clip.events:
        triggers.append(
            action.lissom.triggers, event.name, 1 + event.time * given.fps, event.strength
        )
    if old and is_kept:
        old.use_fake_user = True
    elif old:
        name = old.name
        old.user_remap(action)
        bpy.data.actions.remove(old)
        action.name = name
    recipe.baked, recipe.result.baked_as = action, recipes.action_digest(obj, action)
    return action
