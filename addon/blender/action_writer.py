"""Writes arrays as linear keys. Previews, bakes and samples all go through here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import bpy
import numpy as np
from bpy.types import Action, FCurve

from ..motion import inbetweens
from ..motion.arrays import Floats
from ..motion.keys import Interpolation
from ..motion.rotation_modes import AXIS_ANGLE, QUATERNION
from . import action_reader, versions


@dataclass(frozen=True, eq=False)
class Track:
    path: str
    index: int
    group: str
    frames: Floats
    values: Floats
    interpolation: Interpolation = Interpolation.LINEAR
    is_whole: bool = False  # no key is dropped, even where the value holds

    def shifted(self, frames: float) -> "Track":
        return replace(self, frames=self.frames + frames)


def bone_path(bone: str) -> str:
    return f'pose.bones["{bpy.utils.escape_identifier(bone)}"]'


def switch_path(switch: tuple[str, str]) -> str:
    """Of a bone's custom property."""
    return f'{bone_path(switch[0])}["{switch[1]}"]'


def rotation_property(mode: str) -> str:
    special = {QUATERNION: "rotation_quaternion", AXIS_ANGLE: "rotation_axis_angle"}
    return special.get(mode, "rotation_euler")


def bone_tracks(bone: str, name: str, frames: Floats, values: Floats) -> Iterator[Track]:
    """One track for each column of `values`."""
    path = f"{bone_path(bone)}.{name}"
    return (Track(path, index, bone, frames, column) for index, column in enumerate(values.T))


def write(
    action: Action, tracks: Iterable[Track], *, editable: bool, slot: versions.Slot = None
) -> None:
    """Make these the only curves of a slot, by default the first, from `versions.new_action`.

    Linear keys play without handles, so only `editable` ones are given the time to get them.
    """
    slot = slot or versions.slots(action)[0]
    curves = versions.fcurves(action, slot)
    unused = {(curve.data_path, curve.array_index): curve for curve in curves}
    for track, places in thinned(tracks):
        curve = unused.pop((track.path, track.index), None)
        curve = curve or versions.new_fcurve(action, slot, track.path, track.index, track.group)
        fill(curve, places, track.interpolation)
        if editable:
            curve.keyframe_points.handles_recalc()
    for curve in unused.values():
        curves.remove(curve)
    action.update_tag()
    if editable:
        action_reader.forget()


def add(action: Action, slot: versions.Slot, tracks: Iterable[Track]) -> None:
    """Curves that the slot does not have yet, to be edited."""
    for track, places in thinned(tracks):
        curve = versions.new_fcurve(action, slot, track.path, track.index, track.group)
        fill(curve, places, track.interpolation)
        curve.keyframe_points.handles_recalc()
    action.update_tag()
    action_reader.forget()


def fill(curve: FCurve, places: Floats, interpolation: Interpolation) -> None:
    """Keys that are there already keep their interpolation, which is slow to write."""
    points = curve.keyframe_points
    if len(points) != len(places):
        points.clear()
        points.add(len(places))
        points.foreach_set("interpolation", np.full(len(places), interpolation, np.int32))
    points.foreach_set("co", places.ravel())


def thinned(tracks: Iterable[Track]) -> Iterator[tuple[Track, Floats]]:
    """Each track with the places of its keys. Those that share their frames are done at once."""
    for _, group in groupby(tracks, key=lambda track: id(track.frames)):
        alike = list(group)
        values = np.array([track.values for track in alike])
        places = np.empty((*values.shape, 2), dtype=np.float32)
        places[..., 0], places[..., 1] = alike[0].frames, values
        for track, row, kept in zip(alike, places, inbetweens.changing(values.T).T, strict=True):
            yield track, row if track.is_whole else row.compress(kept, axis=0)
