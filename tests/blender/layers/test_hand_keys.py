"""Posing by hand on top of the layers, measured on what Blender evaluates."""

import bpy
import numpy as np
import pytest
from mathutils import Quaternion

import lissom
from lissom.addon.blender.live import problems
from support import measure, retargeting, scenes
from support.measure import assert_same, centimeters, degrees, places, play

FRAMES = range(25, 56)
TURN = Quaternion((1, 0.3, 0), 0.7)


def walker():
    obj = scenes.standing(bones=scenes.WITHOUT_FINGERS)
    lissom.add_layer(obj, "stride").stride.travel.mode = "ROOT"
    obj.lissom.parameters["speed"].value = 1.4
    return obj


def looper():
    obj = scenes.light_runner()
    for curve in measure.fcurves(obj.animation_data.action):
        curve.modifiers.remove(curve.modifiers[0])
    bpy.ops.lissom.loop_action()
    return obj


def retargeted():
    source = retargeting.source_rig(frames=70)
    retargeting.layer(obj := scenes.standing(bones=scenes.WITHOUT_FINGERS), source)
    return obj


def ragdoll():
    obj = scenes.light_runner()
    lissom.add_layer(obj, "ragdoll")
    lissom.add_trigger(obj, "ragdoll", 20)
    bpy.context.scene.frame_end = 60
    return obj


SOURCES = pytest.mark.parametrize("build", [walker, looper, retargeted, ragdoll])


def turn(obj, bone="upper_arm.L", rotation=TURN):
    bone = obj.pose.bones[bone]
    bone.rotation_quaternion = rotation @ bone.rotation_quaternion


def key(obj, bone="upper_arm.L"):
    """As I does. Returns the pose before the key, and after Lissom has caught up with it."""
    before = measure.pose(obj)
    for path in ("location", "rotation_quaternion", "scale"):
        obj.pose.bones[bone].keyframe_insert(path)
    lissom.refresh()
    return before, measure.pose(obj)


def editing(obj, frame=40, blend="ADDITIVE"):
    layer = lissom.add_layer(obj, "hand_keys")
    layer.hand_keys.blend = blend
    play(obj, [frame])
    lissom.edit_hand_keys(obj, layer)
    return layer


def clip_state(obj):
    action = obj.animation_data and obj.animation_data.action
    return action and (
        action.name,
        [(k.co[:], k.interpolation) for c in measure.fcurves(action) for k in c.keyframe_points],
    )


@pytest.mark.slow
@SOURCES
def test_a_fix_is_as_posed_and_leaves_the_other_frames_and_the_clip(scene, build):
    obj = build()
    bare, clip = play(obj, FRAMES), clip_state(obj)
    play(obj, [40])
    bpy.ops.lissom.fix_here()
    assert_same(play(obj, FRAMES), bare)
    play(obj, [40])
    turn(obj)
    before, after = key(obj)
    assert_same(before, after)
    assert centimeters(after, bare[15]) > 10
    edited = play(obj, FRAMES)
    bpy.ops.lissom.finish_hand_keys()
    assert_same(fixed := play(obj, FRAMES), edited)
    assert_same(fixed[15], after)
    assert_same(fixed[[*range(10), *range(21, 31)]], bare[[*range(10), *range(21, 31)]])
    assert 0 < degrees(fixed[10], bare[10]) < 5
    assert (clip_state(obj), len(obj.animation_data.nla_tracks), problems.of(obj)) == (clip, 0, [])
    lissom.bake_action(obj)
    assert_same(play(obj, FRAMES), fixed)


@SOURCES
@pytest.mark.parametrize("waits", [False, True])
def test_a_key_on_a_driven_bone_needs_no_preparation(scene, build, waits):
    obj = build()
    bare, clip = play(obj, [40]), clip_state(obj)
    turn(obj)
    posed = measure.pose(obj)
    if waits:
        lissom.refresh()
    before, after = key(obj)
    assert centimeters(posed, bare) > 10
    assert_same(np.array([before, after, play(obj, [3, 40])[1]]), posed)
    assert (obj.lissom.layers[-1].kind, clip_state(obj)) == ("hand_keys", clip)
    turn(obj)
    assert_same(*key(obj))
    assert [layer.kind for layer in obj.lissom.layers].count("hand_keys") == 1


@pytest.mark.parametrize("bone", ["hips", "hand.L"])
def test_unprepared_keys_on_ik_handles_stay_as_posed(scene, bone):
    obj = walker()
    play(obj, [40])
    obj.pose.bones[bone].location.x += 0.05
    turn(obj, bone)
    assert_same(*key(obj, bone))


@pytest.mark.parametrize("blend", ["ADDITIVE", "OVERRIDE"])
def test_fix_here_leaves_earlier_keys_as_they_play(scene, blend):
    obj = walker()
    editing(obj, blend=blend)
    turn(obj)
    key(obj)
    fixed = play(obj, FRAMES)
    play(obj, [43])
    bpy.ops.lissom.fix_here()
    assert_same(play(obj, FRAMES), fixed)


def test_a_new_empty_action_takes_hand_keys(scene):
    obj = walker()
    layer = lissom.add_layer(obj, "hand_keys")
    layer.hand_keys.action = action = bpy.data.actions.new("Mine")
    bare = play(obj, [40])
    bpy.ops.lissom.fix_here()
    turn(obj)
    key(obj)
    lissom.finish_hand_keys(obj)
    lissom.refresh()
    assert action.frame_range[0] < 40 < action.frame_range[1]
    assert measure.centimeters(play(obj, [40]), bare) > 1


def test_a_pose_that_is_not_keyed_goes_with_its_frame(scene):
    obj = walker()
    bare = play(obj, [41, 40])
    turn(obj)
    lissom.refresh()
    assert_same(play(obj, [41, 40]), bare)


def test_keys_within_a_loop_and_under_effects_still_go_to_the_clip(scene):
    obj = looper()
    lissom.add_preset(obj, "drift")
    _, clip = play(obj, [10]), clip_state(obj)
    turn(obj)
    key(obj)
    assert clip_state(obj) != clip
    assert "hand_keys" not in [layer.kind for layer in obj.lissom.layers]


@pytest.mark.parametrize("mode", ["QUATERNION", "ZXY"])
def test_override_holds_the_pose_that_was_keyed(scene, mode):
    obj = walker()
    (bone := obj.pose.bones["forearm.L"]).rotation_mode = mode
    editing(obj, blend="OVERRIDE")
    bone.matrix_basis = TURN.to_matrix().to_4x4()
    before = measure.pose(obj)
    bone.keyframe_insert("rotation_quaternion" if mode == "QUATERNION" else "rotation_euler")
    lissom.refresh()
    assert_same(measure.pose(obj), before)
    lissom.finish_hand_keys(obj)
    assert_same(play(obj, [40]), before)
    upper, lower = play(obj, FRAMES, ["upper_arm.L", "forearm.L"]).swapaxes(0, 1)
    assert_same(np.linalg.inv(upper) @ lower, (np.linalg.inv(upper) @ lower)[15])


@pytest.mark.parametrize("connected", [False, True])
def test_moving_a_hand_bends_the_arm(scene, connected):
    obj, arm = walker(), ["upper_arm.L", "forearm.L", "hand.L"]
    with scenes.editing(obj) as bones:
        bones["hand.L"].use_connect = connected
    bare = places(play(obj, [40], arm))[0]
    editing(obj)
    obj.pose.bones["hand.L"].location = (0, -0.15, 0)
    assert_same(*key(obj, "hand.L"))
    moved = places(measure.pose(obj, arm))
    assert np.linalg.norm(moved[2] - bare[2]) == pytest.approx(0.15, abs=1e-4)
    lengths = [np.linalg.norm(np.diff(points, axis=0), axis=1) for points in (bare, moved)]
    assert lengths[0] == pytest.approx(lengths[1], abs=1e-5)


def test_planted_feet_stay_under_moved_hips(scene):
    obj = walker()
    bare = places(play(obj, FRAMES, ["hips", *scenes.BALLS]))
    editing(obj)
    obj.pose.bones["hips"].location = (0.03, -0.15, 0)
    assert_same(*key(obj, "hips"))
    moved = places(play(obj, FRAMES, ["hips", *scenes.BALLS])) - bare
    planted = bare[:, 1:, 2] < bare[:, 1:, 2].min() + 0.002
    assert planted.mean() > 0.3
    assert moved[:, 0, 2].max() < -0.14
    assert np.abs(moved[:, 1:][planted]).max() < 1e-3


def test_a_pin_holds_a_hand_in_the_world_through_a_change_below(scene):
    obj = walker()
    obj.location, obj.rotation_euler = (1, 2, 0), (0, 0, 1)
    obj.lissom.parameters["speed"].value = 0.5
    lissom.refresh()
    bare = play(obj, [1, 40], ["hand.R"])
    scenes.select_bones(obj, ["hand.R"])
    bpy.ops.lissom.pin(first=37, last=43)
    lissom.add_preset(obj, "drift")
    assert centimeters(play(obj, range(37, 44), ["hand.R"]), bare[1]) < 1.5
    obj.lissom.layers[1].mute = True
    assert centimeters(play(obj, range(37, 44), ["hand.R"]), bare[1]) < 1.5
    assert_same(play(obj, [1, 40], ["hand.R"]), bare)


def test_a_correction_stays_on_top_of_a_faster_walk(scene):
    obj = walker()
    layer = editing(obj)
    turn(obj)
    key(obj)
    obj.lissom.parameters["speed"].value = 3
    lissom.finish_hand_keys(obj)
    fixed = play(obj, [40], ["upper_arm.L"])
    for layer.weight in (0.5, 0):
        gap = degrees(play(obj, [40], ["upper_arm.L"]), fixed)
        assert gap == pytest.approx(np.degrees(0.7) * (1 - layer.weight), abs=0.5)


def test_zero_key_and_keys_on_parameters(scene):
    obj = walker()
    bare = play(obj, [50])
    layer = editing(obj)
    turn(obj)
    key(obj)
    play(obj, [50])
    bpy.ops.lissom.zero_key()
    assert_same(play(obj, [50]), bare)
    obj.lissom.parameters["speed"].keyframe_insert("value")
    lissom.finish_hand_keys(obj)
    assert [c.data_path[:6] for c in measure.fcurves(obj.animation_data.action)] == ["lissom"]
    assert all(c.data_path.startswith("pose") for c in measure.fcurves(layer.hand_keys.action))
    assert_same(play(obj, [50]), bare)
    assert centimeters(play(obj, [40], ["hand.L"]), play(obj, [50], ["hand.L"])) > 10


@pytest.mark.slow
def test_merging_down_changes_no_frame(scene):
    obj = walker()
    lissom.add_preset(obj, "drift")
    for frame, bone in ((35, "upper_arm.L"), (45, "chest")):
        editing(obj, frame)
        bpy.ops.lissom.fix_here()
        turn(obj, bone)
        key(obj, bone)
    shown = play(obj, FRAMES)
    for count in (3, 2):
        obj.lissom.layers_index = count
        bpy.ops.lissom.merge_down()
        assert len(obj.lissom.layers) == count
        assert_same(play(obj, FRAMES), shown)


def test_the_object_and_the_nla_go_on_playing_during_an_edit(scene):
    obj = scenes.light_runner()
    data = obj.animation_data
    data.nla_tracks.new().strips.new("Run", 1, data.action).repeat = 6
    data.action = None
    scenes.key(obj, "location", {1: (0, 0, 0), 60: (3, 0, 0)})
    bare = play(obj, FRAMES)
    editing(obj)
    assert_same(play(obj, FRAMES), bare)
    lissom.finish_hand_keys(obj)
    assert_same(play(obj, FRAMES), bare)


@pytest.mark.slow
@pytest.mark.parametrize("build", [walker, looper])
def test_saving_exporting_and_disabling_during_an_edit_lose_nothing(scene, tmp_path, build):
    obj = build()
    clip = clip_state(obj)
    editing(obj)
    turn(obj)
    key(obj)
    shown, path = play(obj, FRAMES), str(tmp_path / "edit.blend")
    bpy.ops.lissom.export_clips(directory=str(tmp_path))
    assert all(found.is_sound for found in lissom.verify_export(obj, tmp_path))
    lissom.edit_hand_keys(obj, obj.lissom.layers[-1])
    bpy.ops.wm.save_as_mainfile(filepath=path)
    lissom.unregister()
    try:
        assert clip_state(obj) == clip
        assert_same(play(obj, FRAMES), shown)
        bpy.ops.wm.open_mainfile(filepath=path)
        assert_same(play(obj := bpy.data.objects["Mannequin"], FRAMES), shown)
    finally:
        lissom.register()
    lissom.finish_hand_keys(obj)
    assert clip_state(obj) == clip
    assert_same(play(obj, FRAMES), shown)


@pytest.mark.slow
def test_on_an_override(scene, tmp_path):
    scenes.light_runner()
    bpy.ops.wm.save_as_mainfile(filepath=(library := str(tmp_path / "rig.blend")))
    scene = scenes.reset()
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = ["Mannequin"]
    scene.collection.objects.link(source := wanted.objects[0])
    obj = source.override_hierarchy_create(scene, scene.view_layers[0], do_fully_editable=True)
    lissom.add_layer(obj, "stride")
    editing(obj)
    turn(obj)
    assert_same(*key(obj))
    shown, name = play(obj, FRAMES), obj.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert_same(play(obj := bpy.data.objects[name, None], FRAMES), shown)
    lissom.finish_hand_keys(obj)
    assert obj.animation_data.action.name == "Run"
    assert_same(play(obj, FRAMES), shown)


@pytest.mark.slow
@pytest.mark.parametrize("is_prepared", [True, False])
def test_on_rigify(rigify_file, is_prepared):
    bpy.ops.wm.open_mainfile(filepath=str(rigify_file))
    obj, bpy.context.scene.frame_end = bpy.data.objects["rig"], 50
    bones = [bone.name for bone in obj.data.bones if bone.use_deform]
    lissom.add_layer(obj, "stride")
    obj.lissom.parameters["speed"].value = 1.4
    bare = play(obj, [30, 40], bones)
    if is_prepared:
        bpy.ops.lissom.fix_here()
        assert_same(play(obj, [30, 40], bones), bare)
    obj.pose.bones["hand_ik.L"].location.y -= 0.2
    turn(obj, "hand_ik.L")
    posed = measure.pose(obj, bones)
    key(obj, "hand_ik.L")
    assert centimeters(posed, bare[1]) > 15
    lissom.finish_hand_keys(obj)
    assert_same(play(obj, [40], bones), posed)
    assert (centimeters(play(obj, [30], bones), bare[0]) < 0.01) == is_prepared
    lissom.bake_action(obj)
    assert_same(play(obj, [40], bones), posed)


@pytest.mark.slow
def test_on_rigify_later_layers_see_the_keys(rigify_file):
    bpy.ops.wm.open_mainfile(filepath=str(rigify_file))
    obj, bpy.context.scene.frame_end = bpy.data.objects["rig"], 12
    editing(obj, 5)
    turn(obj, "chest", Quaternion((0, 0, 1), 0.5))
    key(obj, "chest")
    lissom.finish_hand_keys(obj)
    chest = play(obj, [5], ["DEF-spine.003"])
    obj.pose.bones["upper_arm_parent.R"]["IK_FK"] = 1.0
    lissom.add_layer(obj, "reach").reach.target = target = scenes.empty("Cup", (-0.3, -0.3, 1.3))
    bpy.ops.lissom.move_layer(direction="DOWN")
    assert obj.lissom.layers[-1].kind == "reach"
    assert np.linalg.norm(places(play(obj, [5], ["DEF-hand.R"]))[0, 0] - target.location) < 0.01
    assert_same(play(obj, [5], ["DEF-spine.003"]), chest)


@pytest.mark.slow
def test_the_keys_outlast_a_rig_that_is_added_and_a_renamed_bone(scene):
    obj = scenes.light_runner()
    editing(obj, 10)
    turn(obj)
    key(obj)
    obj.pose.bones["hand.R"].location = (0, -0.1, 0)
    key(obj, "hand.R")
    lissom.finish_hand_keys(obj)
    shown = play(obj, [10], ["hand.L", "hand.R"])
    obj.data.bones["upper_arm.L"].name = "Arm"
    lissom.refresh()
    assert_same(play(obj, [10], ["hand.L", "hand.R"]), shown)
    lissom.apply_template(obj, "biped")
    lissom.refresh()
    assert centimeters(play(obj, [10], ["hand.L", "hand.R"]), shown) < 0.1


def test_a_button_acts_on_the_selected_layer_though_a_key_waits_to_be_captured(scene):
    obj = scenes.standing(bones=scenes.WITHOUT_FINGERS)
    lissom.add_layer(obj, "stride").stride.travel.mode = "IN_PLACE"
    lissom.refresh()
    arm, meant = obj.pose.bones["upper_arm.R"], obj.lissom.layers[obj.lissom.layers_index].name
    arm.rotation_quaternion = 0.8, 0.6, 0, 0
    arm.keyframe_insert("rotation_quaternion")
    bpy.ops.lissom.remove_layer()
    assert meant not in obj.lissom.layers
    assert "hand_keys" in [layer.kind for layer in obj.lissom.layers]
