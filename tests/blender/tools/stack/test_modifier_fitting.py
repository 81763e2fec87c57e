"""Fit Modifier, by what Blender shows of the result."""

import bpy
import numpy as np
import pytest

import lissom
from lissom import LissomError
from lissom.addon.blender.data import versions
from support import data, measure, scenes
from support.measure import places, play

FRAMES = range(1, 40)


def baked(obj, preset):
    """The example, its base, and how the example looks. The character is left bare."""
    base = obj.animation_data.action
    lissom.add_trigger(obj, lissom.add_preset(obj, preset)[0].modifier.trigger, 12)
    shown, example = play(obj, FRAMES), lissom.bake_action(obj)
    lissom.remove_all(obj)
    versions.assign(obj, example)
    return example, base, shown


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["hit_front", "hit_left", "shotgun_recoil", "light_land"])
def test_a_baked_preset_comes_back_small_and_says_how_near(runner, preset):
    example, base, shown = baked(runner, preset)
    modifier = lissom.fit_modifier(runner, example, base).modifier
    error = measure.centimeters(play(runner, FRAMES), shown)
    assert error < 3
    assert modifier.fit_error == pytest.approx(error, abs=0.7)
    assert len(modifier.operations) <= 20 and len(modifier.curves) <= 4
    assert max(len(curve.shape.points) for curve in modifier.curves) <= 8
    assert "BONE" not in {move.target for move in modifier.operations}


@pytest.mark.slow
def test_the_layers_of_a_bake_do_not_play_twice(runner):
    base = runner.animation_data.action
    lissom.add_trigger(runner, lissom.add_preset(runner, "hit_front")[0].modifier.trigger, 5)
    shown = play(runner, FRAMES)
    lissom.fit_modifier(runner, lissom.bake_action(runner), base)
    assert measure.centimeters(play(runner, FRAMES), shown) < 3


@pytest.mark.slow
def test_it_plays_on_another_character(runner, tmp_path):
    lissom.fit_modifier(runner, *baked(runner, "hit_front")[:2])
    bpy.ops.lissom.export_preset(filepath=str(tmp_path / "hit.json"))
    found = []
    for preset in (tmp_path / "hit.json", "hit_front"):
        obj = scenes.open_data("characters/gdquest_mannequiny.glb", "idle")
        lissom.add_trigger(obj, lissom.add_preset(obj, preset)[0].modifier.trigger, 5)
        found.append(play(obj, range(1, 25)))
    assert measure.centimeters(*found) < 5


@pytest.mark.slow
def test_a_keyed_landing_dips_a_run_on_its_own_steps():
    obj = scenes.open_data(data.LIBRARY, "Jog_Fwd_Loop")
    actions, toes = bpy.data.actions, ["DEF-toe.L", "DEF-toe.R"]
    bpy.ops.lissom.loop_action()
    hips = obj.lissom.markup.hips
    bare = places(play(obj, FRAMES, [hips, *toes]))
    layer = lissom.fit_modifier(obj, actions["Jump_Land"], actions["Idle_Loop"])
    assert layer.modifier.trigger == "land"
    lissom.add_trigger(obj, "land", 3)
    moved = places(play(obj, range(1, 60), [hips, *toes]))[: len(bare)] - bare
    assert 0.25 < -moved[:, 0, 2].min() < 0.55
    is_down = bare[:, 1:, 2] < bare[:, 1:, 2].min() + 0.005
    assert np.abs(moved[:, 1:][is_down]).max() < 0.01


def test_bad_pairs_are_refused_and_change_nothing(runner):
    run = runner.animation_data.action
    lissom.set_up_character(runner)
    twin, before = run.copy(), measure.file_state()
    for example, cause in (
        (run, "Choose two actions"),
        (twin, "does not differ"),
        (3, "not an action"),
    ):
        with pytest.raises(LissomError, match=cause):
            lissom.fit_modifier(runner, example, run)
    assert measure.file_state() == before
