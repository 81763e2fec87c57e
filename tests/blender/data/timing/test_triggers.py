"""Triggers: where they are stored, and finding landings."""

import bpy
import pytest

import lissom
from lissom.addon.blender.data import versions
from lissom.addon.blender.data.timing import triggers
from lissom.addon.demo.scenes import landing
from support import data, measure, scenes


def frames(obj):
    return sorted(trigger.frame for trigger in triggers.stored(obj))


def test_timing_belongs_to_the_clip(runner):
    run = runner.animation_data.action
    lissom.add_trigger(runner, "land", 7)
    versions.assign(runner, bpy.data.actions.new("Walk"))
    assert frames(runner) == []
    versions.assign(runner, run)
    assert frames(runner) == [7]


def test_a_first_key_does_not_lose_the_triggers(scene):
    obj = scenes.standing()
    bpy.ops.lissom.add_preset(preset="light_land")
    obj.lissom.layers[0].keyframe_insert("weight")
    lissom.refresh()
    assert [trigger.frame for trigger in obj.animation_data.action.lissom.triggers] == [1]


def test_the_markers_of_an_earlier_release_are_removed_and_its_triggers_kept(
    runner, scene, tmp_path
):
    lissom.add_trigger(runner, "land", 10)
    assert not scene.timeline_markers
    scene["lissom_markers"] = '[["◆ land", 10]]'
    for name in ("The animator's own", "◆ land"):
        scene.timeline_markers.new(name, frame=10)
    scenes.reopen(tmp_path / "old.blend")
    assert bpy.context.scene.timeline_markers.keys() == ["The animator's own"]
    assert frames(bpy.data.objects["Mannequin"]) == [10]


@pytest.mark.slow
def test_landings_are_found_once_and_steps_are_not_landings(scene):
    obj = landing.build()
    bpy.ops.lissom.remove_trigger()
    for _ in range(2):
        bpy.ops.lissom.add_triggers_at_landings()
    assert frames(obj) == [landing.TOUCHDOWN]


@pytest.mark.slow
def test_landings_in_motion_capture():
    obj = scenes.open_data("mocap/cmu_01_01_jumps.bvh")
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 2, 2752
    lissom.set_up_character(obj)
    bpy.ops.lissom.add_triggers_at_landings(air_time=0.2)
    assert len(frames(obj)) >= 3
    for frame in map(int, frames(obj)):
        heights = []
        for moment in (frame - 15, frame):
            scene.frame_set(moment)
            heights.append(
                min(obj.pose.bones[f"{side}ToeBase"].head.z for side in ("Left", "Right"))
            )
        assert heights[0] > heights[1] + 0.3


@pytest.mark.slow
def test_a_walk_has_no_landings():
    obj = scenes.open_data(data.LIBRARY, "Walk_Loop")
    lissom.set_up_character(obj)
    bpy.ops.lissom.add_triggers_at_landings()
    assert frames(obj) == []


def test_a_character_without_an_action_has_its_triggers_again_after_a_bake(scene):
    obj = scenes.standing(bones=scenes.WITHOUT_FINGERS)
    bpy.ops.lissom.add_preset(preset="heavy_land")
    previewed = measure.play(obj, [6])
    bpy.ops.lissom.bake()
    lissom.refresh()
    bpy.ops.lissom.return_to_source()
    measure.assert_same(measure.play(obj, [6]), previewed)
