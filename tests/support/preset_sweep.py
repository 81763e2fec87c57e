"""Every built-in preset, with its default settings, on every public character."""

import os
from pathlib import Path

import bpy

import lissom
from lissom.addon.blender.data.timing import triggers
from lissom.addon.blender.live import scheduler
from lissom.addon.blender.tools.commands import jobs
from lissom.addon.blender.tools.stack import adding, presets
from lissom.addon.formats.presets import BUILT_IN

from . import data, scenes
from .skin_figures import Figures, Probe

LIMITS = Figures(sink=1.0, inside=3.0, slide=0.5, backward=1.0, pop=90.0)
GET_UPS = ["fall, and get up", "shove, and get up"]  # with Recover, from a push that fells
TRIGGER = 4  # frames into the clip
_SECONDS = {"ragdoll": 4.0, "jump": 1.8, "stride": 2.0}  # or else 1.3
_NEEDS_MORE = {"blend_space", "strafe"}  # they play the animator's clips


def characters():
    found = (p for name in ("characters", "rigs") for p in sorted(data.FOLDER.glob(f"{name}/*")))
    kinds = (".glb", ".gltf", ".fbx", ".vrm")
    return [path.relative_to(data.FOLDER).as_posix() for path in found if path.suffix in kinds]


def names():
    found = [path.stem for path in sorted(BUILT_IN.glob("*.json"))]
    return [name for name in found if name != "hang" and kind_of(name) not in _NEEDS_MORE]


def _loaded(preset):
    return presets.load(preset.partition(",")[0])


def kind_of(preset):
    return _loaded(preset).layers[0].settings.kind


def opened(name):
    """Set up, and playing the clip that `lissom apply` would choose."""
    kept = Path(os.environ["LISSOM_TEST_SCRATCH"]) / f"{Path(name).name}.swept.blend"
    if not kept.exists():
        lissom.set_up_character(jobs._open_clip(data.path(name), None, runs_scripts=False)[0])
        bpy.ops.wm.save_as_mainfile(filepath=str(draft := kept.with_stem(str(os.getpid()))))
        draft.replace(kept)
    return scenes.open_file(kept)


def frames_of(preset):
    scene = bpy.context.scene
    fps = scene.render.fps / scene.render.fps_base
    count = round(fps * (8.0 if preset in GET_UPS else _SECONDS.get(kind_of(preset), 1.3)))
    return range(scene.frame_start, scene.frame_start + count)


def put_on(obj, preset):
    """In place of any other, as the Add menu does."""
    for items in filter(len, (obj.lissom.layers, obj.lissom.parameters, triggers.stored(obj))):
        items.clear()
    frames, found = frames_of(preset), _loaded(preset)
    bpy.context.scene.frame_end = int(frames[-1]) + 1
    adding.add(obj, found.layers, found.parameters, round(frames[TRIGGER]))
    if preset in GET_UPS:
        ragdoll = obj.lissom.layers[0].ragdoll
        ragdoll.recovers, ragdoll.push = True, (0, -3, 0)


def trials(name, chosen):
    """For each preset that applies, what it adds to the figures of the clip alone."""
    obj = opened(name)
    probe = Probe(obj)
    plain = probe.play(max(map(frames_of, chosen), key=len))
    for preset in chosen:
        put_on(obj, preset)
        lissom.refresh()
        frames = frames_of(preset)
        if scheduler.shown(obj).solution.stack.stages:
            before = probe.figures(*(part[: len(frames)] for part in plain))
            added = probe.figures(*probe.play(frames)).beyond(before)
            # The feet of a body that falls do scrape along the floor.
            yield preset, added._replace(slide=0.0) if kind_of(preset) == "ragdoll" else added
