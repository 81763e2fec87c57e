"""Writes a take: the travel, parameters and triggers of Play, as the keys of a new action."""

from typing import Any

import numpy as np
from bpy.types import Action

from ...play import pilot
from ...play.player import Player
from .. import bake, characters, markers, own_keys, poses, stack, triggers, versions
from ..action_writer import Track
from ..characters import Character
from ..inputs import Input


def write(obj: Character, given: Input, player: Player) -> Action:
    """It becomes the active action, and the scene's range. The action that it replaces is kept."""
    bake.require_assignable(obj)
    scene: Any = characters.scene_of(obj)
    frames, pose = player.frames, player.carried(np.array(player.motions))
    body = [track.shifted(frames[0] - 1) for track in poses.body_tracks(obj, given, pose)]
    action: Any = bake.write(obj, [*body, *_parameter_tracks(obj, player)], f"{obj.name} Take")
    action.lissom.is_played = action.use_fake_user = True
    own_keys.claim(obj, action)
    if (before := characters.active_action(obj)) and not before.library:
        before.use_fake_user = True
    versions.assign(obj, action)
    obj.animation_data.action_influence, obj.animation_data.action_blend_type = 1.0, "REPLACE"
    for event in player.events[: triggers.MOST_TRIGGERS]:
        triggers.add(obj, event.name, event.time * given.fps, event.strength)
    scene.frame_start, scene.frame_end = int(frames[0]), int(frames[-1])
    scene.frame_current, scene.use_preview_range = scene.frame_start, False
    markers.sync(scene)
    return action


def _parameter_tracks(obj: Character, player: Player) -> list[Track]:
    """One that was left alone gets no keys, so that it can still be tuned."""
    tracks, frames, stored = list[Track](), player.frames, obj.lissom.parameters
    for name, signal in player.parameters.items():
        if name not in stored and name in pilot.PARAMETERS:
            stack.add_parameter(obj, name)
        if name in stored and (name in pilot.PARAMETERS or np.ptp(signal.values)):
            tracks.append(
                Track(own_keys.value_path(stored.find(name)), 0, "", frames, signal.values)
            )
    return tracks
