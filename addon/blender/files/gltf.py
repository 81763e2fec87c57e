"""Imports a glTF file so that its clips play as the format means them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from .. import characters, rna, versions
from ..sampling.channels import Channels

_USUAL_RATES = (24, 30, 25, 60, 50, 48, 120, 100, 30000 / 1001)
_CHANNELS = ("location", "rotation_quaternion", "scale")


def load(path: str) -> float:
    """Into the current scene. Returns the frame rate that its keys are now in."""
    present = set(bpy.data.actions)
    with _default_poses() as defaults:
        bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True)
    rate = _retime([action for action in bpy.data.actions if action not in present])
    for obj in (obj for obj in bpy.data.objects if obj.session_uid in defaults):
        for action in characters.actions_in_use(obj):
            _complete(action, obj, defaults[obj.session_uid])
    return rate


@contextmanager
def _default_poses() -> Iterator[dict[int, Channels]]:
    """Each new armature's, caught just before its first clip plays over it."""
    found, known = dict[int, Channels](), {obj.session_uid for obj in bpy.data.objects}

    def look(*_: Any) -> None:
        for obj in bpy.data.objects:
            is_waiting = obj.pose and obj.session_uid not in known and obj.session_uid not in found
            if is_waiting and characters.active_action(obj):
                found[obj.session_uid] = Channels.of_bones(obj)

    bpy.app.handlers.depsgraph_update_pre.append(look)
    try:
        yield found
        look()
    finally:
        bpy.app.handlers.depsgraph_update_pre.remove(look)


def _complete(action: Any, obj: Any, default: Channels) -> None:
    """What a clip leaves out stays in the file's default pose, which may not be the rest pose."""
    slot, rest = versions.slot_for(action, obj), default.at_rest()
    keyed = {curve.data_path for curve in versions.fcurves(action, slot)}
    frame = action.curve_frame_range[0]
    for name in _CHANNELS if keyed else ():
        values = default.values[name]
        for row in np.flatnonzero(np.abs(values - rest.values[name]).max(axis=1) > 1e-4):
            path = default.prefixes[row] + name
            for index, value in enumerate(() if path in keyed else values[row]):
                curve = versions.new_fcurve(action, slot, path, index, obj.data.bones[row].name)
                curve.keyframe_points.insert(frame, value).interpolation = "LINEAR"


def _retime(actions: list[Any]) -> float:
    """glTF stores seconds, so its frame rate is the one that puts its keys on whole frames."""
    scene: Any = bpy.context.scene
    curves = [c for a in actions for slot in versions.slots(a) for c in versions.fcurves(a, slot)]
    places = [rna.floats(curve.keyframe_points, "co", 2) for curve in curves]
    if not places:
        return scene.render.fps
    seconds = np.unique(np.concatenate([place[:, 0] for place in places])) / scene.render.fps
    shares = [
        np.mean(np.abs(seconds * rate - np.round(seconds * rate)) < 0.02) for rate in _USUAL_RATES
    ]
    rate = next((r for r, share in zip(_USUAL_RATES, shares, strict=True) if share > 0.8), None)
    rate = rate or float(np.clip(1 / np.median(np.diff(seconds)), 12, 240))
    stretch = rate / scene.render.fps
    if stretch == 1:
        return rate
    for curve, place in zip(curves, places, strict=True):
        frames = place[:, 0] * stretch
        place[:, 0] = np.where(np.abs(frames - np.round(frames)) < 0.02, np.round(frames), frames)
        curve.keyframe_points.foreach_set("co", place.astype(np.float32).ravel())
        curve.keyframe_points.handles_recalc()
    return rate
