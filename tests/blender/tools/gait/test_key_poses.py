"""Sets of key poses: creating, ripping, editing and inheriting them."""

import bpy
import numpy as np
import pytest
from mathutils import Quaternion

import lissom
from lissom.addon.blender import handlers
from lissom.addon.blender.data import versions
from lissom.addon.blender.live import problems
from lissom.addon.demo.character import mannequin
from support import measure, scenes, walking
from support.measure import assert_same, places, play

FRAMES = range(1, 61, 2)


@pytest.fixture
def generator(scene):
    scene.frame_end = 61
    obj = scenes.standing()
    walking.add_stride(obj, 1.4)
    return obj


def raise_arm(role):
    """Through Edit Pose, as an animator would."""
    bpy.ops.lissom.edit_pose(pose=role)
    bpy.context.object.pose.bones["upper_arm.R"].matrix_basis = (
        Quaternion((0, 0, 1), -1).to_matrix().to_4x4()
    )
    lissom.refresh()


def hand_heights(obj):
    return places(play(obj, FRAMES, ["hand.L", "hand.R"]))[..., 2]


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["QUATERNION", "YXZ"])
def test_the_thirteen_actions_play_as_the_built_in_poses_did(mode, generator):
    for bone in generator.pose.bones:
        bone.rotation_mode = mode
    walking.key_parameter(generator, "speed", {0: 0, 1: 5})
    walking.key_parameter(generator, "crouch", {0: 0.8, 1: 0})
    lissom.add_preset(generator, "jump")
    lissom.add_trigger(generator, "jump", 30)
    built_in, action = play(generator, FRAMES), generator.animation_data.action
    assert len(lissom.create_poses(generator)) == 13
    assert not bpy.ops.lissom.create_poses.poll()
    assert generator.animation_data.action == action
    assert_same(play(generator, FRAMES), built_in)


@pytest.mark.slow
def test_on_rigify_the_poses_key_its_controls(rigify_file):
    obj = scenes.open_file(rigify_file)
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 1, 30
    walking.add_stride(obj, 2.4)
    bones = ["DEF-toe.L", "DEF-hand.R", "DEF-spine.006"]
    built_in = play(obj, range(1, 31), bones)
    keyed = {
        curve.data_path.split('"')[1]
        for a in lissom.create_poses(obj)
        for curve in measure.fcurves(a)
    }
    assert {"torso", "foot_ik.L", "hand_ik.R"} <= keyed
    assert not [name for name in keyed if name.startswith(("DEF-", "ORG-", "MCH-"))]
    assert measure.centimeters(play(obj, range(1, 31), bones), built_in) < 1


def test_edit_pose_updates_the_motion_and_leaves_only_the_action(scene):
    scene.frame_end = 61
    obj = mannequin.add(scene)
    walking.add_stride(obj, 1.4)
    before, objects = hand_heights(obj), set(bpy.data.objects)
    bpy.ops.lissom.edit_pose(pose="WALK_REACH")
    proxy = bpy.context.object
    assert (proxy.mode, len(proxy.children), proxy == obj) == ("POSE", 1, False)
    toes = places(measure.pose(proxy, scenes.BALLS))
    assert toes[1, 1] - toes[0, 1] > 0.6
    assert hand_heights(obj) == pytest.approx(before, abs=1e-4)
    raise_arm("WALK_REACH")
    edited = hand_heights(obj)
    assert edited.max(axis=0).min() > before.max() + 0.3  # mirrored for the other step
    bpy.ops.lissom.finish_pose()
    assert (set(bpy.data.objects), bpy.context.object) == (objects, obj)
    assert hand_heights(obj) == pytest.approx(edited, abs=1e-4)


def test_a_double_that_has_layers_itself_is_discarded_with_its_pose(scene):
    obj = scenes.standing()
    walking.add_stride(obj, 1.4)
    bpy.ops.lissom.edit_pose(pose="WALK_REACH")
    lissom.add_layer(obj.lissom.double, "noise")
    bpy.data.actions.remove(obj.lissom.edited_pose)
    handlers.sync_views()
    assert list(scene.objects) == [obj]


def test_a_key_on_the_double_does_not_animate_the_pose(generator):
    raise_arm("WALK_REACH")
    bpy.context.object.pose.bones["upper_arm.R"].keyframe_insert("rotation_quaternion")
    lissom.refresh()
    assert bpy.context.object.animation_data.action is None
    assert hand_heights(generator).max() > 1.2


def test_deleting_the_double_ends_the_edit(generator):
    raise_arm("WALK_REACH")
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.object.delete()
    lissom.refresh()
    assert generator.lissom.double is None
    assert hand_heights(generator).max() > 1.2


def test_edit_pose_never_writes_to_the_animators_own_action(generator):
    own = scenes.side_action(generator, "Wave", {("head", "scale"): {1: (1, 1, 1), 9: (2, 2, 2)}})
    bpy.ops.lissom.add_pose_set()
    generator.lissom.poses.sets[0].slots[0].action = own
    before = measure.file_state()["Wave"][0]
    raise_arm("STAND")
    assert measure.file_state()["Wave"][0] == before
    assert generator.lissom.poses.sets[0].slots[0].action != own


@pytest.mark.slow
def test_a_variant_overrides_some_poses_and_inherits_the_rest(generator, tmp_path):
    lissom.create_poses(generator)
    base, stored = hand_heights(generator), generator.lissom.poses
    bpy.ops.lissom.add_pose_set()
    stored.sets[1].one_sided = {"RIGHT_ARM", "LEFT_ARM"}
    for role in ("WALK_REACH", "WALK_PASS"):
        raise_arm(role)
    bpy.ops.lissom.finish_pose()
    carrying = hand_heights(generator)
    assert carrying[:, 1].min() > 1.2 > carrying[:, 0].max()
    assert sum(bool(slot.action) for slot in stored.sets[1].slots) == 2
    stored.sets[0].name = "Plain"
    assert stored.sets[1].parent == "Plain"
    stored.sets[0].parent = "Variant"  # a ring must not hang
    assert hand_heights(generator) == pytest.approx(carrying, abs=1e-4)
    stored.sets[0].parent, stored.sets_index = "", 0
    scenes.reopen(tmp_path / "sets.blend")
    lissom.refresh()
    assert hand_heights(bpy.data.objects["Mannequin"]) == pytest.approx(base, abs=1e-4)


def test_either_foot_may_lead_in_the_poses(generator):
    lissom.create_poses(generator)
    before = play(generator, FRAMES)
    for name in ("Mannequin Walk Reach", "Mannequin Walk Pass"):
        for curve in measure.fcurves(bpy.data.actions[name]):
            swapped = (
                curve.data_path.replace('.L"', '.?"').replace('.R"', '.L"').replace('.?"', '.R"')
            )
            curve.data_path = swapped
            if (swapped.rpartition(".")[2], curve.array_index) in {
                ("location", 0),
                ("rotation_quaternion", 2),
                ("rotation_quaternion", 3),
            }:
                curve.keyframe_points[0].co.y *= -1
        lissom.refresh()
        assert measure.centimeters(play(generator, FRAMES), before) < 0.05


def test_poses_ripped_from_a_cycle_run_as_it_does(scene):
    obj = scenes.runner(travels=False)
    run, bones = obj.animation_data.action, ["root", "hand.L", "hand.R", "head"]
    clip = places(play(obj, np.arange(1, 21, 0.25), bones))
    versions.assign(obj, None)
    settings = walking.add_stride(obj, 3.6)
    bpy.ops.lissom.rip_cycle(action=run.name, gait="RUN")
    assert (settings.run.speed, settings.run.step) == pytest.approx((3.6, 120 / 0.851), rel=0.02)
    strode = places(play(obj, range(1, 21), bones))
    gaps = np.linalg.norm((strode - strode[:, :1])[:, None] - clip, axis=-1)
    assert gaps.max(axis=-1).min(axis=1).max() < 0.08
    assert walking.Footwork(obj).slide < 1
    with pytest.raises(RuntimeError, match="no action 'Skip'"):
        bpy.ops.lissom.rip_cycle(action="Skip")


def test_a_deleted_pose_is_named(generator):
    lissom.create_poses(generator)
    bpy.data.actions.remove(bpy.data.actions["Mannequin Run Pass"])
    lissom.refresh()
    assert problems.of(generator) == ["Stride: The action 'Mannequin Run Pass' is missing."]
