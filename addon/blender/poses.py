"""Keeps the armature's present pose as an action of one frame."""

import numpy as np
from bpy.types import Action

from . import action_writer, bake
from .characters import Character
from .sampling.channels import Channels


def capture(obj: Character, name: str) -> Action:
    """The pose as the animator has set it, keyed or not, and without the layers."""
    channels, frames = Channels.of_bones(obj), np.ones(1)
    tracks = [
        track
        for row, (bone, mode) in enumerate(zip(obj.data.bones.keys(), channels.modes, strict=True))
        for channel in ("location", action_writer.rotation_property(mode), "scale")
        for track in action_writer.bone_tracks(
            bone, channel, frames, channels.values[channel][[row]]
        )
    ]
    return bake.write(obj, tracks, name)
