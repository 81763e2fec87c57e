"""Components come and go, or are refused, and no motion is lost."""

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.io.importing import opening
from lissom.addon.demo.character import anatomy
from lissom.addon.errors import LissomError
from support import measure, scenes
from support.measure import play
from support.rigging import Watch, whole

WALK = "mocap/cmu_07_01_walk.fbx"


@pytest.mark.slow
def test_each_component_comes_and_goes_on_mocap():
    obj = scenes.open_data(WALK)
    watch, source = Watch(obj, whole(obj, 25)), obj.animation_data.action
    before, rests = measure.file_state(), np.array([bone.matrix_local for bone in obj.data.bones])
    steps = [("FK", "LeftArm"), ("FK_IK", "LeftArm"), ("REVERSE_FOOT", "LeftFoot"), ("COG", "")]
    steps += [("SPINE", "Spine"), ("REVERSE_PELVIS", ""), ("AIM", "Head"), ("PROP", "RightHand")]
    steps += [("FINGER_IK", "RightArm")]
    for kind, bone in steps:
        lissom.add_component(obj, kind, bone)
        watch.holds()
    assert not any(bone.use_deform for bone in obj.data.bones if bone.name not in watch.bones)
    while names := [own.name for own in obj.lissom.rig.components if not own.is_implied]:
        lissom.remove_component(obj, names[len(names) // 2])
        watch.holds()
    after = measure.file_state()
    assert obj.data.bones.keys() == watch.bones
    assert np.array([bone.matrix_local for bone in obj.data.bones]) == pytest.approx(
        rests, abs=1e-4
    )
    assert after[source.name][0] == before[source.name][0]
    assert len(after["data"].pop("actions")) == len(before["data"].pop("actions")) + 1
    for subject in ("data", f"object {obj.name}", f"pose {obj.name}", "scene"):
        assert after[subject] == before[subject]
    assert not obj.data.collections_all


@pytest.mark.slow
def test_ten_round_trips_do_not_drift():
    obj = scenes.open_data("mocap/cmu_09_11_run.fbx")
    watch = Watch(obj, whole(obj))
    for _ in range(10):
        lissom.apply_template(obj, "biped")
        lissom.remove_rig(obj)
    watch.holds()


@pytest.mark.slow
def test_sparse_keys_stay_sparse_on_fk_and_every_clip_is_carried(runner):
    wave = scenes.side_action(
        runner, "Wave", {("head", "rotation_quaternion"): {1: (1, 0, 0, 0), 20: (0.9, 0, 0.4, 0)}}
    )
    lissom.add_layer(runner, "clip").clip.action = wave
    lissom.refresh()
    watch = Watch(runner, range(1, 121, 7))
    lissom.apply_template(runner, "biped")
    lissom.refresh()
    watch.holds()
    clips = opening.clips_of(runner)
    assert clips.keys() == {"Run", "Wave"}
    curves = measure.fcurves(clips["Wave"])
    assert {(c.data_path, len(c.keyframe_points)) for c in curves} == {
        ('pose.bones["FK-head"].rotation_quaternion', 2)
    }


@pytest.mark.slow
def test_an_edited_action_is_kept_when_its_controls_go(runner):
    name = lissom.add_component(runner, "FK_IK", "hand.L")
    scenes.key(runner.pose.bones["IK-hand.L"], "location", {5: (0.1, 0, 0)})
    edited, bones = runner.animation_data.action, [b.name for b in anatomy.BONES]
    keys, shown = measure.file_state()[edited.name][0], play(runner, range(1, 20), bones)
    lissom.remove_component(runner, name)
    assert runner.animation_data.action != edited
    assert measure.file_state()[edited.name][:2] == (keys, True)
    assert measure.centimeters(play(runner, range(1, 20), bones), shown) < 0.1


def test_what_cannot_be_rigged_is_refused_and_nothing_changes(runner, tmp_path):
    lissom.set_up_character(runner)
    (tmp_path / "bad.json").write_text(
        '{"format": "lissom-rig", "version": 1, "components": [{"kind": "WING"}]}'
    )
    before = measure.file_state()
    for cause, attempt in {
        "two bones": lambda: lissom.add_component(runner, "SPINE", "shoulder.L"),
        "no bone 'wing'": lambda: lissom.add_component(runner, "FK", "wing"),
        "must be one of": lambda: lissom.apply_template(runner, tmp_path / "bad.json"),
        "no template": lambda: lissom.apply_template(runner, "octopus"),
        "not a control": lambda: lissom.set_space(runner, "head", "WORLD"),
    }.items():
        with pytest.raises(LissomError, match=cause):
            attempt()
    assert measure.file_state() == before
    runner.pose.bones["head"].constraints.new("LIMIT_ROTATION")
    with pytest.raises(LissomError, match="plain skeleton"):
        lissom.add_component(runner, "COG")


@pytest.mark.slow
def test_each_button_is_one_undo_step(runner):
    watch = Watch(runner)
    scenes.select_bones(runner, ["hand.L", "hand.R"])
    bpy.ops.ed.undo_push()
    for press in (
        lambda: bpy.ops.lissom.add_component(kind="FK_IK"),
        lambda: bpy.ops.lissom.pick_control(bone="IK-hand.L"),
        lambda: bpy.ops.lissom.switch_limb(ik=False, scope="RANGE", first=3, last=8),
        lambda: bpy.ops.lissom.set_space(space="BONE", bone="hips"),
        bpy.ops.lissom.remove_spaces,
    ):
        assert press() == {"FINISHED"}
        bpy.ops.ed.undo_push()
        assert runner.mode == "POSE"
    for _ in range(5):
        bpy.ops.ed.undo()
        watch.obj = bpy.data.objects["Mannequin"]
        watch.holds()
    assert watch.obj.data.bones.keys() == watch.bones
