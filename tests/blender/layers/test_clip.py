"""The Clip layer, measured on what Blender evaluates."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Quaternion

import lissom
from lissom.addon.blender.data import versions
from lissom.addon.blender.live import problems
from support import measure, scenes
from support.measure import assert_same, places, play


def turning(obj, bone, degrees_by_frame, name="Turn"):
    keys = {
        frame: Quaternion((0, 1, 0), math.radians(angle))
        for frame, angle in degrees_by_frame.items()
    }
    return scenes.side_action(obj, name, {(bone, "rotation_quaternion"): keys})


def clip_layer(obj, action, **values):
    layer = lissom.add_layer(obj, "clip")
    for name, value in {"action": action, **values}.items():
        setattr(layer.clip, name, value)
    return layer


def head_turn(obj, frames):
    return [math.degrees(math.atan2(m[1, 0], m[0, 0])) for m in play(obj, frames, ["head"])[:, 0]]


RAMP = {frame: 2 * frame for frame in range(21)}


def test_a_looped_override_plays_as_the_action_itself(runner):
    run = runner.animation_data.action
    expected = play(runner, range(1, 121, 7))
    versions.assign(runner, None)
    clip_layer(runner, run, root_motion=True)
    assert_same(play(runner, range(1, 121, 7)), expected)


def test_loop_action_repeats_a_cycle_and_its_travel(runner):
    expected = play(runner, range(1, 121, 7))
    for curve in measure.fcurves(runner.animation_data.action):
        curve.modifiers.remove(curve.modifiers[0])
    assert problems.ends_early(runner, bpy.context.scene)
    bpy.ops.lissom.add_preset(preset="pistol_recoil")
    bpy.ops.lissom.loop_action()
    assert runner.lissom.layers.keys() == ["Loop", "Pistol Recoil", "Plant Feet"]
    assert_same(play(runner, range(15, 121, 7)), expected[2:])
    assert not problems.ends_early(runner, bpy.context.scene)


def test_without_root_motion_travel_is_unchanged(runner):
    run = runner.animation_data.action
    versions.assign(runner, None)
    scenes.key(runner.pose.bones["root"], "location", {1: (0, 0, 0), 100: (3, 0, 0)})
    path = play(runner, range(1, 100, 9), ["root"])
    clip_layer(runner, run)
    poses = play(runner, range(1, 100, 9), ["root", "hips"])
    assert_same(poses[:, :1], path)
    assert np.abs(places(poses[:, 1] - poses[:, 0])[:, :2]).max() < 0.05


def test_a_trigger_plays_it_once_with_fades_speed_and_hold(scene):
    obj = scenes.standing()
    clip_layer(
        obj,
        turning(obj, "head", RAMP),
        playback="TRIGGER",
        speed=2,
        hold=0.5,
        blend_in=0.2,
        blend_out=0.2,
    )
    lissom.add_trigger(obj, "action", 10)
    assert head_turn(obj, [9, 13, 17, 25, 32, 36]) == pytest.approx([0, 6, 28, 40, 20, 0], abs=0.01)


def test_time_warp_and_a_speed_parameter(scene):
    obj = scenes.standing()
    settings = clip_layer(obj, turning(obj, "head", RAMP)).clip
    assert head_turn(obj, [5, 25]) == pytest.approx([10, 10], abs=0.01)
    assert "does not end as it starts" in problems.of(obj)[0]
    settings.time_warp.points[1].y = 0.5
    assert head_turn(obj, [5, 15]) == pytest.approx([5, 15], abs=0.01)
    scenes.key(lissom.add_parameter(obj, "pace"), "value", {5: 1, 9: 0})
    settings.speed_parameter = "pace"
    lissom.refresh()
    assert head_turn(obj, [9, 50]) == pytest.approx([7, 7], abs=0.01)


def test_additive_adds_the_difference_from_the_first_frame_or_from_rest(scene):
    obj = scenes.standing()
    scenes.key(
        obj.pose.bones["head"], "rotation_quaternion", {1: Quaternion((0, 1, 0), math.radians(15))}
    )
    settings = clip_layer(obj, turning(obj, "head", {0: 10, 10: 30, 20: 10}), blend="ADDITIVE").clip
    assert head_turn(obj, [10, 20]) == pytest.approx([35, 15], abs=0.01)
    settings.reference = "REST_POSE"
    assert head_turn(obj, [10, 20]) == pytest.approx([45, 25], abs=0.01)


def test_bones_that_the_action_does_not_key_pass_through(runner):
    bare = play(runner, [7], ["hand.L", "toe.R"])
    clip_layer(runner, turning(runner, "head", {1: 50}))
    assert_same(play(runner, [7], ["hand.L", "toe.R"]), bare)


def test_an_upper_body_override_can_hold_its_facing(runner):
    still = {(bone, "rotation_quaternion"): {1: Quaternion()} for bone in runner.pose.bones.keys()}  # noqa: SIM118
    layer = clip_layer(runner, scenes.side_action(runner, "Aim", still))
    layer.mask.region = "UPPER_BODY"
    swaying = play(runner, range(1, 21), ["chest", "hips"])
    assert measure.degrees(swaying[:, 0], swaying[:1, 0]) > 5
    layer.clip.hold_facing = True
    held = play(runner, range(1, 21), ["chest", "hips"])
    assert measure.degrees(held[:, 0], np.array(runner.data.bones["chest"].matrix_local)) < 0.01
    assert_same(held[:, 1], swaying[:, 1])


def test_triggered_root_motion_leaves_the_character_where_it_ends(runner):
    run = runner.animation_data.action
    versions.assign(runner, None)
    runner.pose.bones["root"].location = (0, 0, 0)
    clip_layer(runner, run, playback="TRIGGER", root_motion=True)
    for frame in (10, 50):
        lissom.add_trigger(runner, "action", frame)
    assert places(play(runner, [5, 40, 100], ["root"]))[:, 0, 1] == pytest.approx(
        [0, -2.4, -4.8], abs=1e-4
    )


def test_editing_the_clip_updates_the_preview(scene):
    obj = scenes.standing()
    action = turning(obj, "head", {1: 20})
    clip_layer(obj, action)
    assert head_turn(obj, [3]) == pytest.approx([20], abs=0.01)
    measure.fcurves(action)[2].keyframe_points[0].co.y *= -1
    lissom.refresh()
    assert head_turn(obj, [3]) == pytest.approx([-20], abs=0.01)


@pytest.mark.slow
def test_an_action_made_on_rigify_controls_plays_through_them(rigify_file):
    obj = scenes.open_file(rigify_file)
    bpy.context.scene.frame_end = 12
    moves = {
        "torso": (0.05, 0, -0.15),
        "foot_ik.L": (0.1, -0.2, 0.2),
        "hand_ik.R": (0.2, -0.2, 0.1),
    }
    action = scenes.side_action(
        obj,
        "Step",
        {(b, "location"): {1: (0, 0, 0), 6: to, 11: (0, 0, 0)} for b, to in moves.items()},
    )
    clip_layer(obj, action)
    ends = ["DEF-spine", "DEF-foot.L", "DEF-foot.R", "DEF-hand.R", "DEF-spine.006"]
    layered = play(obj, [3, 6], ends)
    lissom.remove_all(obj)
    versions.assign(obj, action)
    assert measure.centimeters(layered, play(obj, [3, 6], ends)) < 0.2
