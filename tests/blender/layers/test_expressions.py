"""Expressions, measured on the skin."""

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.live import problems
from lissom.addon.motion.face.roles import EMOTIONS
from support import faces, scenes
from support.faces import assert_same, gap, showing, skin, weights

NOSE_HEIGHT = 167.5


def pose_a_grimace(obj):
    for name, value in {"mouthSmileLeft": 0.8, "browDownRight": 0.6}.items():
        faces.shapes(obj)[name].value = value
    faces.turn(obj, "jaw", -12)
    faces.turn(obj, "lid_upper.L", -20)
    obj.pose.bones["jaw"].location.x, obj.pose.bones["eye.R"].scale = 0.004, (1.2, 1.1, 1)


def test_a_slider_at_one_reproduces_the_capture_and_the_regions_add_up(talker):
    rest = skin(talker)
    pose_a_grimace(talker)
    posed = skin(talker)
    lissom.capture_expression(talker, "Grimace")
    assert_same(showing(talker), rest)
    assert_same(showing(talker, Grimace_full=1), posed)
    assert_same(showing(talker, Grimace_eyes=1, Grimace_mouth=1), posed)
    is_upper = rest[0, :, 2] > NOSE_HEIGHT
    for slider, own in (("eyes", is_upper), ("mouth", ~is_upper)):
        half = showing(talker, **{f"Grimace_{slider}": 1})
        assert gap(half[:, own], rest[:, own]) > 0.4
        assert_same(half[:, own], posed[:, own])
        assert_same(half[:, ~own], rest[:, ~own])


@pytest.mark.slow
def test_a_capture_spans_meshes_and_a_region_can_be_changed(talker):
    beard = faces.meshes(talker)[0].copy()
    beard.name, beard.data = "Beard", beard.data.copy()
    bpy.context.scene.collection.objects.link(beard)
    beard.data.shape_keys.key_blocks["mouthPucker"].value = 0.7
    pose_a_grimace(talker)
    posed = skin(talker)
    lissom.capture_expression(talker, "Grimace")
    assert_same(showing(talker, Grimace_full=1), posed)
    for part in talker.lissom.face.parts:
        part.region = "EYES"
    assert_same(showing(talker, Grimace_eyes=1), posed)


def test_a_mix_never_passes_what_was_captured_and_can_be_saved(talker):
    alone = []
    for name in EMOTIONS:
        showing(talker, **{f"{name}_full": 1})
        alone.append(weights(talker, [1])[0])
    showing(talker, **{f"{name}_{slider}": 1 for name in EMOTIONS for slider in ("full", "eyes")})
    assert weights(talker, [1])[0] == pytest.approx(np.mean(alone, axis=0), abs=1e-5)
    mixed = showing(talker, Anger_eyes=1, Happiness_mouth=0.8, Fear_full=0.3)
    bpy.ops.lissom.save_mix(name="Smug")
    assert_same(showing(talker, Smug_full=1), mixed)


def test_the_personality_shows_as_far_as_the_others_leave_room(talker):
    faces.shapes(talker)["mouthPucker"].value = 0.8
    lissom.capture_expression(talker, "Personality")
    for sliders, left in (({}, 0.8), ({"Fear_full": 0.25}, 0.6), ({"Fear_eyes": 1}, 0.8)):
        showing(talker, Personality_full=1, **sliders)
        assert weights(talker, [1], ["mouthPucker"])[0, 0] == pytest.approx(left, abs=1e-5)


def test_keys_stay_with_their_slider_when_another_expression_goes(talker):
    scenes.key(talker.lissom.expressions["Happiness"], "mouth", {11: 0.0, 21: 1.0})
    talker.lissom.expressions_index = 1
    bpy.ops.lissom.remove_expression()
    lissom.refresh()
    smile = weights(talker, [1, 16, 21], ["mouthSmileLeft"])[:, 0]
    assert smile == pytest.approx([0, 0.5, 1], abs=1e-5)


def test_an_edit_changes_the_pose_and_gives_the_face_back(talker):
    faces.turn(talker, "eye.L", 10)
    talker.lissom.expressions_index = talker.lissom.expressions.find("Anger")
    own = skin(talker)
    for leave, expected in ((bpy.ops.lissom.cancel_face, 0), (bpy.ops.lissom.finish_face, 0.5)):
        showing(talker)
        bpy.ops.lissom.edit_face()
        assert faces.shapes(talker)["browDownLeft"].value == 1
        faces.shapes(talker)["mouthFunnel"].value = 0.5
        leave()
        assert_same(showing(talker), own)
        showing(talker, Anger_full=1)
        assert weights(talker, [1], ["mouthFunnel"])[0, 0] == pytest.approx(expected)


def test_mirroring_swaps_the_sides_of_bones_and_shape_keys(talker):
    rest = skin(talker)[0]
    pose_a_grimace(talker)
    posed = skin(talker)[0]
    lissom.capture_expression(talker, "Grimace")
    bpy.ops.lissom.mirror_face()
    image = showing(talker, Grimace_full=1)[0] * [-1, 1, 1]
    moved = posed[np.linalg.norm(posed - rest, axis=1) > 0.2][::5]
    assert np.linalg.norm(moved[:, None] - image, axis=-1).min(axis=1).max() < 0.02
    bpy.ops.lissom.mirror_face(both_sides=True)
    lissom.refresh()
    assert weights(talker, [1], ["mouthSmileLeft", "mouthSmileRight"])[0] == pytest.approx(
        [0.8] * 2
    )


def test_a_call_leads_with_the_eyes_passes_the_scrunch_springs_and_ends(talker):
    for name in ("browInnerUp", "mouthFunnel"):
        faces.shapes(talker)[name].value = 0.5
    lissom.capture_expression(talker, "Awe").hold = 2
    talker.lissom.layers[0].expressions.lead = 0.1
    lissom.add_trigger(talker, "awe", 10)
    lissom.refresh()
    names = ["browInnerUp", "mouthFunnel", "browDownLeft"]
    brow, mouth, scrunch = weights(talker, range(121), names).T
    assert mouth[3:] == pytest.approx(brow[:-3], abs=1e-4)
    assert brow[[10, 65, 120]] == pytest.approx([0, 0.5, 0], abs=0.005)
    assert brow.max() == pytest.approx(0.5 * 1.12, abs=0.02)
    assert scrunch[13] > 0.4 > 10 * brow[13]
    assert problems.of(talker) == []
    talker.lissom.layers[0].expressions.scrunch = 0
    assert not weights(talker, range(10, 20), names)[:, 2].any()


def test_keys_on_the_face_do_not_get_into_an_edit_when_the_frame_changes(talker):
    scenes.key(talker.pose.bones["jaw"], "rotation_quaternion", {1: (1, 0, 0, 0)})
    scenes.key(faces.shapes(talker)["mouthPucker"], "value", {1: 0.4})
    before = showing(talker, Surprise_full=1)
    talker.lissom.expressions_index = talker.lissom.expressions.find("Surprise")
    bpy.ops.lissom.edit_face()
    bpy.context.scene.frame_set(2)
    bpy.ops.lissom.finish_face()
    assert_same(showing(talker, Surprise_full=1), before)


def test_a_face_at_rest_is_not_captured_over_an_expression(talker):
    talker.pose.bones["jaw"].location.x = 3e-5
    with pytest.raises(lissom.LissomError, match="at rest"):
        lissom.capture_expression(talker, "Anger")
