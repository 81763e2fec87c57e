"""The layers as a game runs them."""

from dataclasses import replace

import numpy as np
import pytest
from mathutils import Vector

import lissom
from lissom.addon.demo.character import mannequin
from lissom.addon.layers import KINDS
from lissom.addon.layers.stack.schema import Use
from lissom.addon.motion.math.signals import Event
from support import live, recipes, scenes


@pytest.mark.parametrize("kind", [kind for kind, settings in KINDS.items() if settings.runs_live])
def test_cutting_off_the_future_changes_no_earlier_frame(scene, kind):
    obj = recipes.runner(kind)
    lissom.set_up_character(obj)
    layer = recipes.build(kind, obj)
    if kind == "plant_feet":
        feet, stairs = layer.plant_feet, [(0, 0), (2.5, 0), (2.5, 0.15), (20, 0.15)]
        feet.ground, feet.collection, feet.lock = "MESHES", scenes.ground_from_profile(stairs), 1.0
    one = live.Reference(obj, seconds=1.5)
    awaited = {name for layer in one.layers for name in layer.settings.uses(Use.TRIGGER)}
    fired = [Event(time, name) for name in awaited for time in (0.3, 0.75)]
    block = one.block(live.clock(30, 1.5), live.weaving, fired)
    whole = one.solved(block)
    assert whole.pose.differs(block.pose).any() or (whole.face != block.face).any()
    for count in (12, 20, 31):
        known = tuple(event for event in block.events if event.time <= block.times[count - 1])
        cut = one.solved(replace(block[:count], events=known))
        assert (
            np.abs(one.points(cut, block[:count]) - one.points(whole, block)[:count]).max() < 1e-5
        )
        assert np.allclose(cut.face, whole.face[:count], atol=1e-5)


@pytest.mark.slow
def test_a_limp_tail_rests_on_the_floor(scene):
    obj = mannequin.add(scene, dressed=True)
    tail = lissom.add_preset(obj, "tail")[0].secondary
    tail.gravity, tail.response.settle_time = 1.0, 8.0
    obj.pose.bones["hips"].location = obj.data.bones[
        "hips"
    ].matrix_local.to_3x3().inverted() @ Vector((0, 0, -0.65))
    lowest = {}
    for obj.lissom.keep_clear in (False, True):
        one = live.Reference(obj, seconds=1.5)
        pose = one.solved(one.block(live.clock(30, 1.5), None, [])).pose
        skeleton = one.ready.given.body.skeleton
        lowest[obj.lissom.keep_clear] = skeleton.matrices(pose, [skeleton.index["tail.06"]])[
            ..., 2, 3
        ].min()
    assert lowest[False] < -0.1
    assert 0.02 < lowest[True] < 0.06
