"""Each clip has its own layers, and nothing that one keys shows in another."""

import bpy
import pytest

import lissom
from lissom.addon.blender.data import versions
from lissom.addon.blender.data.export_settings import ExportClip
from lissom.addon.blender.data.timing import clip_choices
from lissom.addon.blender.io.contents import baked_clip, clip_list
from lissom.addon.work import finish
from support import data, recipes, scenes
from support.measure import assert_same, centimeters, play

FRAMES = range(1, 31, 3)


@pytest.fixture
def obj(scene):
    obj = scenes.light_runner()
    lissom.set_up_character(obj)
    recipes.twist(obj, {0.1: 0.0, 1.0: 0.9}).name = "Idle"
    return obj


def choose(name):
    bpy.ops.lissom.choose_action(action=name)


def exported(obj, name):
    """The bones of a clip, as every export takes them."""
    return finish(baked_clip.of_entry(obj, ExportClip(name, action=name), name)).bones


def test_sources_start_on_the_active_clip_and_effects_on_all(obj):
    choose("Idle")
    bare = play(obj, FRAMES)
    choose("Run")
    lissom.add_layer(obj, "stride")
    choose("Idle")
    assert_same(play(obj, FRAMES), bare)
    choose("Run")
    lissom.add_preset(obj, "drift")
    choose("Idle")
    drifting = play(obj, FRAMES)
    assert 0.1 < centimeters(drifting, bare) < 15
    bpy.ops.lissom.toggle_clip(layer="Stride", action="Idle")
    assert centimeters(play(obj, FRAMES), drifting) > 30
    lissom.set_clips(obj, obj.lissom.layers["Stride"], [None])
    bpy.ops.lissom.toggle_clip(layer=obj.lissom.layers[1].name, action="Idle")
    assert_same(play(obj, FRAMES), bare)


def test_a_clip_is_exported_as_it_previews_whichever_is_active(obj):
    choose("Run")
    bpy.ops.lissom.loop_action()
    lissom.add_preset(obj, "drift")
    from_run = exported(obj, "Idle")
    choose("Idle")
    assert_same(from_run, play(obj, range(3, 31)))


def test_the_first_key_keeps_the_layers_of_a_character_without_an_action(scene):
    obj = scenes.standing(bones=scenes.WITHOUT_FINGERS)
    layer = lissom.add_layer(obj, "stride")
    scenes.key(obj.lissom.parameters["speed"], "value", {1: 1, 30: 2})
    lissom.refresh()
    assert clip_choices.chosen(layer) == [None, obj.animation_data.action]


@pytest.mark.slow
@pytest.mark.parametrize("refreshes", [False, True])
def test_keyed_values_do_not_leak_into_other_clips(obj, refreshes):
    (layer,) = lissom.add_preset(obj, "drift")
    layer.weight = 0.8
    force = lissom.add_parameter(obj, "force", 2)
    play(obj, [5])
    scenes.key(layer, "weight", {1: 0.1, 9: 0.2})
    scenes.key(force, "value", {1: 5, 9: 6})
    play(obj, [20])
    from_run = exported(obj, "Idle")
    versions.assign(obj, bpy.data.actions["Idle"])
    if refreshes:
        lissom.refresh()
    else:
        force.value = 3
        lissom.refresh()
    assert (layer.weight, force.value) == pytest.approx((0.8, 2 if refreshes else 3))
    choose("Run")
    choose("Idle")
    assert layer.weight == pytest.approx(0.8)
    assert from_run.shape == exported(obj, "Idle").shape


@pytest.mark.slow
@pytest.mark.parametrize("active", ["Idle", "Run"])
def test_an_idle_stands_still_after_a_take(obj, active):
    choose("Idle")
    bare = exported(obj, "Idle")
    choose(active)
    lissom.make_playable(obj)
    take = lissom.record_take(obj, [(1.0, "forward")])
    assert centimeters(*play(obj, [1, 28], ["root"])) > 100
    choose("Idle")
    assert obj.lissom.parameters["speed"].value == 0
    assert centimeters(exported(obj, "Idle"), bare) < 1
    again = lissom.record_take(obj, [(1.0, "forward")])
    assert centimeters(*play(obj, [25, 28], ["foot.L"])) > 1
    groups = clip_list.grouped(obj)
    assert groups["Takes"] == [take, again]
    assert [action.name for action in groups["Clips"]] == ["Idle", "Run"]
    assert len(groups["Generated"]) == 12


@pytest.mark.slow
def test_a_loop_on_the_walk_leaves_a_death_as_it_was(tmp_path):
    obj = scenes.open_data("rigs/mesh2motion_kaiju.glb", "Walk")
    lissom.set_up_character(obj)
    (death,) = (action.name for action in bpy.data.actions if "Death" in action.name)
    bare = exported(obj, death)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.lissom.loop_action()
    assert_same(exported(obj, death), bare)


@pytest.mark.slow
def test_a_file_of_the_first_version_keeps_its_sources_off_other_clips():
    bpy.ops.wm.open_mainfile(filepath=str(data.CHECKOUT / "tests/frozen/0.1.0/every_layer.blend"))
    obj, effect = bpy.data.objects["stride"], bpy.data.objects["noise"].lissom.layers[0]
    other = bpy.data.objects["noise"].animation_data.action
    plays = [
        clip_choices.plays_on(obj.lissom.layers[0], a) for a in (obj.animation_data.action, other)
    ]
    assert (plays, effect.all_clips, obj.lissom.version) == ([True, False], True, 2)
