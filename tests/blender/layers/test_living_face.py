"""Blinks, glances, gaze and loops."""

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.io.bake import baked_actions
from lissom.addon.blender.live import problems
from support import faces, measure, scenes
from support.faces import skin, weights
from support.measure import play


def living(obj, **settings):
    layer = lissom.add_layer(obj, "living_face").living_face
    for name, value in ({"blinks": 0, "glance_size": 0, "drift": 0} | settings).items():
        setattr(layer, name, value)
    lissom.refresh()
    return layer


def elevations(obj, frames, bones):
    return np.degrees(np.arcsin(play(obj, frames, bones)[..., 2, 1]))


@pytest.mark.slow
@pytest.mark.parametrize("expression", ["Personality", "Fear"])
def test_blinks_close_the_lids_under_any_expression_and_follow_the_seed(expression, talker):
    bpy.context.scene.frame_end = 600
    talker.lissom.expressions[expression].full = 1
    settings, runs = living(talker, blinks=30), []
    for settings.seed in (1, 2, 1):
        upper, lower = elevations(talker, range(1, 601), ["lid_upper.L", "lid_lower.L"]).T
        runs.append(np.abs(upper - lower) < 0.5)
        assert 10 <= (np.diff(runs[-1] * 1) > 0).sum() <= 14
        assert np.median(upper - lower) > 60
    assert (runs[0] == runs[2]).all()
    assert (runs[0] != runs[1]).any()


def test_the_eyes_dart_together_and_rest_between(talker):
    living(talker, glance_size=np.radians(10), glance_time=0.5)
    left, right = play(talker, range(1, 121), ["eye.L", "eye.R"])[..., :3, 1].swapaxes(0, 1)
    assert left == pytest.approx(right, abs=1e-5)
    assert 3 < np.degrees(np.arccos(-left[:, 1])).max() < 12
    assert 0.05 < (np.abs(np.diff(left, axis=0)).max(axis=1) > 1e-5).mean() < 0.25


def test_the_gaze_meets_the_target_and_the_lids_follow(talker):
    target = scenes.empty("Target")
    scenes.key(target, "location", {1: (0.3, -1, 2.0), 21: (-0.2, -1, 1.3)})
    faces.turn(talker, "head", 8, (0, 1, 0))
    living(talker, target=target)
    for frame in (1, 11, 21):
        for eye in play(talker, [frame], ["eye.L", "eye.R"])[0]:
            wanted = np.array(target.location) - eye[:3, 3]
            assert eye[:3, 1] == pytest.approx(wanted / np.linalg.norm(wanted), abs=1e-3)
    high, low = elevations(talker, [1, 21], ["lid_upper.L"])[:, 0]
    assert high > 33 > 23 > low


def test_a_loop_clip_plays_under_an_expression(talker):
    scenes.key(faces.shapes(talker)["mouthPucker"], "value", {1: 0.0, 11: 0.4, 21: 0.0})
    animation = faces.shapes(talker).id_data.animation_data
    clip, animation.action = animation.action, None
    talker.lissom.expressions["Happiness"].full = 1
    living(talker, clip=clip)
    pucker, smile = weights(talker, range(0, 120, 5)[1:], ["mouthPucker", "mouthSmileLeft"]).T
    assert pucker == pytest.approx(([0.2, 0.4, 0.2, 0] * 6)[:23], abs=1e-5)
    assert smile == pytest.approx(1)
    assert problems.of(talker) == []


@pytest.mark.slow
def test_each_expression_bakes_to_a_seamless_loop_of_itself(talker):
    stills = {
        own.name: faces.showing(talker, **{f"{own.name}_full": 1})
        for own in talker.lissom.expressions
    }
    lissom.add_layer(talker, "living_face")
    before = skin(talker, [30])
    actions = lissom.bake_living_expressions(talker, 2)
    assert [action.name for action in actions] == [f"{name} Living" for name in stills]
    faces.assert_same(skin(talker, [30]), before)
    for name, action in zip(stills, actions, strict=True):
        baked_actions.play(talker, action)
        assert tuple(action.frame_range) == (1, 61)
        loop = skin(talker, range(1, 62, 3))
        faces.assert_same(loop[0], loop[-1])
        measure.assert_same(*play(talker, [1, 61]))
        assert np.ptp(loop, axis=0).max() > 0.5
        usual = np.median(loop, axis=0)
        assert min(stills, key=lambda own: np.abs(stills[own] - usual).sum()) == name
