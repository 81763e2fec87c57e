"""Shows triggers as markers on the timeline, and takes back what the animator does to them."""

import json
from collections import defaultdict
from typing import Any

from bpy.types import Scene

from . import characters, triggers
from .characters import Character

_SIGN = "◆ "
_SHOWN = "lissom_markers"  # on the scene: the markers as they were last written or read
_LONGEST_NAME = 60  # bytes
_MOST_MARKERS = 1000


def sync(scene: Scene) -> None:
    if scene.library:
        return
    wanted = _wanted(scene)
    shown = [tuple(entry) for entry in json.loads(scene.get(_SHOWN, "[]"))]
    markers = [marker for marker in scene.timeline_markers if marker.name.startswith(_SIGN)]
    actual = sorted((marker.name, marker.frame) for marker in markers)
    if sorted(entry[:2] for entry in wanted) == shown and actual != shown:
        _take_edits(wanted, actual)
        wanted = _wanted(scene)
    goal = sorted(entry[:2] for entry in wanted)
    if actual != goal and (shown or goal):
        _rewrite(scene, markers, goal)
    if goal and goal != shown:
        scene[_SHOWN] = json.dumps(goal)
    elif shown and not goal:
        del scene[_SHOWN]


def _wanted(scene: Scene) -> list[tuple[str, int, Character, int]]:
    """Marker name, frame, character and index, for each trigger."""
    cast = [obj for obj in characters.among(scene.objects) if not characters.obstacle(obj)]
    found: list[tuple[str, int, Character, int]] = []
    seen: set[Any] = set()
    for obj in cast:
        stored = triggers.stored(obj)
        if not stored or stored.id_data in seen or stored.id_data.library:
            continue
        seen.add(stored.id_data)
        for index, trigger in enumerate(stored):
            label = _SIGN + trigger.event + (f" ({obj.name})" if len(cast) > 1 else "")
            label = label.encode()[:_LONGEST_NAME].decode(errors="ignore")
            found.append((label, round(trigger.frame), obj, index))
    return found[:_MOST_MARKERS]


def _take_edits(
    wanted: list[tuple[str, int, Character, int]], actual: list[tuple[str, int]]
) -> None:
    """Among markers of one name, match those that left a frame, in order, to those that came."""
    came: dict[str, list[int]] = defaultdict(list)
    for label, frame in actual:
        came[label].append(frame)
    if came.keys() - {label for label, *_ in wanted}:
        return  # a renamed marker is put back, so that no trigger is lost by it
    left = []
    for label, frame, obj, index in sorted(wanted, key=lambda entry: entry[1]):
        if frame in came[label]:
            came[label].remove(frame)
        else:
            left.append((label, frame, obj, index))
    deleted = []
    for label, frame, obj, index in left:
        if came[label]:
            triggers.stored(obj)[index].frame += came[label].pop(0) - frame
        else:
            deleted.append((index, obj))
    for label, _, obj, index in wanted:
        for frame in came.pop(label, ()):
            model = triggers.stored(obj)[index]
            triggers.add(obj, model.event, frame, model.strength)
    for index, obj in sorted(deleted, key=lambda entry: -entry[0]):
        triggers.remove(obj, index)


def _rewrite(scene: Scene, markers: list[Any], goal: list[tuple[str, int]]) -> None:
    missing = list(goal)
    for marker in markers:
        if (marker.name, marker.frame) in missing:
            missing.remove((marker.name, marker.frame))
        else:
            scene.timeline_markers.remove(marker)
    for label, frame in missing:
        scene.timeline_markers.new(label, frame=frame).select = False
