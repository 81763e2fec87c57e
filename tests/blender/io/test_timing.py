"""A clip has its own frames and its own clock, in the viewport and in every file."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import lissom
from lissom.addon.blender.data import versions
from lissom.addon.formats import gltf
from support import creatures, data, exports, measure, recipes, scenes
from support.exports import add_clip, add_nod, run, save
from support.measure import assert_same, places, play

BONES = ["hips", "head", "hand.L", "toe.R"]


def played(path, count, clip=None, bones=BONES):
    obj = scenes.open_file(path, clip)
    return play(obj, obj.animation_data.action.frame_range[0] + np.arange(count), bones)


def seconds_in(path):
    read = gltf.description(path)
    return [read["accessors"][own["samplers"][0]["input"]]["max"][0] for own in read["animations"]]


def dog_with_a_swinging_tail(first, last):
    obj = creatures.build("dog")
    way = {first: (0, 0, 0), first + 6: (0.4, 0, 0), last: (0, 0.5, 0)}
    scenes.key(obj.pose.bones["root"], "location", way)
    lissom.add_preset(obj, "bouncy")
    return obj


@pytest.mark.parametrize("shown", [(18, 40), (1, 20), (12, 200), (100, 120)])
def test_the_scenes_range_changes_nothing_of_a_clip(scene, shown):
    scene.frame_start, scene.frame_end = 10, 40
    obj = dog_with_a_swinging_tail(10, 40)
    lissom.refresh()
    wanted = play(obj, range(10, 41))
    scene.frame_end, scene.frame_start = reversed(shown)
    lissom.refresh()
    assert_same(play(obj, range(10, 41)), wanted)
    lissom.bake_action(obj)
    assert_same(play(obj, range(10, 41)), wanted)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.lissom.return_to_source()
    obj.lissom.live = False
    assert measure.centimeters(play(obj, range(10, 41)), wanted) > 3


@pytest.mark.slow
@pytest.mark.parametrize("kind", recipes.RECIPES)
def test_no_kind_of_layer_depends_on_where_the_scene_starts(kind, scene):
    scene.frame_end, runner = 60, recipes.runner(kind)
    recipes.build(kind, runner)
    wanted = play(runner, range(1, 24))
    scene.frame_start = 9
    lissom.refresh()
    assert_same(play(runner, range(1, 24)), wanted)


def test_the_frames_before_a_clip_lead_into_it(scene):
    obj = dog_with_a_swinging_tail(30, 60)
    scenes.key(scenes.empty("Carrier"), "location", {1: (0, 0, 0), 28: (2, 0, 0)})
    obj.parent = bpy.data.objects["Carrier"]
    lissom.refresh()
    tip = places(play(obj, range(26, 32), ["tail3"]))[:, 0]
    steps = np.linalg.norm(np.diff(tip, axis=0), axis=-1)
    assert steps[3] < 1.2 * steps[:3].max()


def runner_that_travels_on(carrier):
    obj = exports.runner()
    if carrier != "root":
        action = obj.animation_data.action
        curves = versions.fcurves(action, versions.assigned_slot(obj.animation_data))
        for curve in [c for c in curves if '"root"' in c.data_path or '"hips"].loc' in c.data_path]:
            curves.remove(curve)
        obj.pose.bones["root"].location = 0, 0, 0
        owner = obj if carrier == "object" else obj.pose.bones["hips"]
        axes = obj.matrix_world if carrier == "object" else owner.bone.matrix_local
        way = np.array(axes.to_3x3().inverted()) @ (0, -2.4, 0)
        scenes.key(owner, "location", {1: (0, 0, 0), 23: way})
    return obj


@pytest.mark.parametrize("carrier", ["hips", "object"])
def test_loop_action_adds_up_travel_that_is_not_on_the_root(scene, carrier):
    obj = bpy.context.view_layer.objects.active = runner_that_travels_on(carrier)
    cycle = places(play(obj, range(1, 23), BONES))
    bpy.ops.lissom.loop_action()
    lissom.refresh()
    wanted = np.concatenate([cycle + np.array([0, -2.4 * one_cycle, 0]) for one_cycle in range(3)])
    assert places(play(obj, range(1, 67), BONES)) == pytest.approx(wanted, abs=2e-3)


@pytest.mark.slow
@pytest.mark.parametrize("carrier", ["root", "hips", "object"])
def test_a_cycle_repeats_under_a_late_trigger_in_the_viewport_and_the_file(
    scene, carrier, tmp_path
):
    obj = runner_that_travels_on(carrier)
    cycle = places(play(obj, range(1, 23), BONES))
    lissom.add_preset(obj, "hit_front")
    lissom.add_trigger(obj, "hit_front", 50)
    lissom.export_character(obj, tmp_path / "hit.glb")
    count = round(30 * seconds_in(tmp_path / "hit.glb")[0]) + 1
    shown = play(obj, range(1, count + 1), BONES)
    assert (count - 1) % 22 == 0 and count > 60
    assert places(shown[22:44]) == pytest.approx(cycle + np.array([0, -2.4, 0]), abs=2e-3)
    assert measure.centimeters(played(tmp_path / "hit.glb", count), shown) < 0.01


@pytest.mark.slow
def test_both_characters_of_the_springs_sample_export_as_they_show(tmp_path):
    scenes.open_file(data.CHECKOUT / "sample_blends" / "springs.blend")
    for obj in (bpy.data.objects[name] for name in ("Mannequin", "Partner")):
        lissom.export_clips(obj, tmp_path / obj.name)
        assert [own.is_sound for own in lissom.verify_export(obj, tmp_path / obj.name)] == [True]
    keyed = np.ptp(obj.animation_data.action.frame_range) / 30
    assert exports.sidecar(tmp_path / "Partner")["clips"][0]["duration"] < keyed + 1.5


@pytest.mark.slow
@pytest.mark.parametrize("rate", [30, 24])
def test_a_fractional_frame_rate_is_kept(scene, rate, tmp_path):
    scene.render.fps, scene.render.fps_base = rate, 1.001
    obj = creatures.build("block")
    versions.assign(obj, add_nod(obj, last=121))
    lissom.set_up_character(obj)
    for suffix in ("GLB", "FBX", "BVH"):
        obj.lissom.export.format = suffix
        lissom.export_clips(obj, tmp_path)
        assert lissom.verify_export(obj, tmp_path)[0].error < 0.01
    assert seconds_in(tmp_path / "Creature.glb") == pytest.approx([120.12 / rate], abs=1e-5)
    scenes.open_file(tmp_path / "Creature.glb")
    assert bpy.context.scene.render.fps_base == pytest.approx(1.001)


def test_at_counts_from_a_start_before_frame_zero(scene, tmp_path):
    obj = creatures.build("person")
    scenes.key(obj.pose.bones["root"], "location", {-30: (0, 0, 0), 30: (0, 0.01, 0)})
    options = ["--preset", "heavy_land", "--at", 0.5, "--out", tmp_path / "out.glb"]
    assert run("apply", save(tmp_path / "early.blend"), *options) == 0
    heights = places(played(tmp_path / "out.glb", 61))[:, 0, 2]
    assert np.flatnonzero(heights < heights[0] - 0.005)[0] == 16


@pytest.mark.slow
def test_every_command_plays_a_strip_as_blender_does(scene, tmp_path):
    obj, target = exports.runner(), save(tmp_path / "target.blend")
    lissom.remove_all(obj)
    action = obj.animation_data.action
    versions.assign(obj, None)
    obj.animation_data.nla_tracks.new().strips.new("Slow", 11, action).scale = 2
    wanted, source = play(obj, range(11, 56), BONES), save(tmp_path / "nla.blend")
    lissom.set_up_character(obj)
    outs = [lissom.export_clips(obj, tmp_path)[0], tmp_path / "a.glb", tmp_path / "r.glb"]
    assert run("apply", source, "--preset", "breathing", "--out", outs[1]) == 0
    assert run("retarget", source, target, "--out", outs[2]) == 0
    for out in outs:
        assert seconds_in(out) == pytest.approx([44 / 30])
        assert measure.centimeters(played(out, 45), wanted) < 4


@pytest.mark.parametrize("suffix", ["GLB", "FBX", "BVH"])
def test_verify_passes_numbered_clips_and_spaces_in_names(scene, suffix, tmp_path):
    obj = creatures.build("block")
    obj.data.bones["torso"].name = "upper body"
    for last, name in enumerate(("Run", "Run.001", "Run.002", "a|b"), 3):
        add_nod(obj, name, last)
    lissom.set_up_character(obj)
    obj.lissom.export.engine, obj.lissom.export.format = "UNITY", suffix
    lissom.export_clips(obj, tmp_path)
    assert [own.is_sound for own in lissom.verify_export(obj, tmp_path)] == [True] * 4


def test_a_range_is_cut_from_the_whole_clip(scene, tmp_path):
    obj = dog_with_a_swinging_tail(1, 40)
    lissom.refresh()
    wanted = play(obj, range(9, 21), ["tail3"])
    add_clip(obj, "Middle", has_range=True, first=9, last=20)
    read = played(lissom.export_clips(obj, tmp_path)[0], 12, bones=["tail3"])
    assert measure.centimeters(read, wanted) < 0.01


@pytest.mark.parametrize("adds_offsets", [True, False])
def test_a_bvh_file_plays_alike_in_both_kinds_of_reader(scene, adds_offsets, tmp_path):
    """three.js adds position channels to a joint's offset, and Blender replaces it with them."""
    obj = exports.runner()
    obj.location, obj.rotation_euler.z = (1, 2, 0), 0.5
    wanted = places(play(obj, [9], BONES))[0]
    lissom.export_character(obj, tmp_path / "run.bvh")
    header, motion = (tmp_path / "run.bvh").read_text().split("MOTION")
    numbers, stack, found, moving = iter(motion.splitlines()[11].split()), [np.eye(4)], {}, []
    for word, *rest in map(str.split, header.splitlines()):
        if word in ("ROOT", "JOINT", "End"):
            name = rest[0]
        elif word == "OFFSET":
            offset = Matrix.Translation([*map(float, rest)])
            stack.append(stack[-1] @ offset)
        elif word == "CHANNELS":
            values = {channel: float(next(numbers)) for channel in rest[1:]}
            if "Xposition" in values:
                moving.append(name)
                position = Matrix.Translation([values[f"{axis}position"] for axis in "XYZ"])
                stack[-1] = stack[-1 if adds_offsets else -2] @ position
            for channel in rest[-3:]:
                stack[-1] = stack[-1] @ Matrix.Rotation(np.radians(values[channel]), 4, channel[0])
            found[name] = stack[-1][:3, 3][[0, 2, 1]] * (1, -1, 1)
        elif word == "}":
            stack.pop()
    assert moving == ["root", "hips"]
    assert np.array([found[name] for name in BONES]) == pytest.approx(wanted, abs=1e-4)
