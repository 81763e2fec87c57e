"""The Modifier layer, measured on what Blender evaluates."""

import math

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender import problems
from support import measure, scenes
from support.measure import places, play


@pytest.fixture
def obj(scene):
    return scenes.standing()


def triangle(obj, **operation):
    """One operation on a curve that rises straight to 1 at frame 25 and ends at frame 40."""
    settings = lissom.add_layer(obj, "modifier").settings
    lissom.add_trigger(obj, "action", 10)
    settings.length = 1.0
    points = settings.curves[0].shape.points
    points.remove(2)
    for point, (x, y) in zip(points, ((0, 0), (0.5, 1), (1, 0)), strict=True):
        point.x, point.y, point.handle = x, y, "VECTOR"
    for name, value in operation.items():
        setattr(settings.operations[0], name, value)
    return settings


def lift(obj, frames, bone="hips"):
    """In percent of leg length."""
    heights = places(play(obj, [1, *frames], [bone]))[:, 0, 2]
    return (heights[1:] - heights[0]) / obj.lissom.markup.size * 100


def test_delay_length_and_scales(obj):
    settings = triangle(obj, amount=10, delay=0.2, length=2.0, output_scale=0.5)
    settings.output_scale = -3
    assert lift(obj, [16, 31, 46, 61, 76]) == pytest.approx([0, -7.5, -15, -7.5, 0], abs=1e-3)


def test_triggers_stack_by_strength(obj):
    triangle(obj, amount=10)
    lissom.add_trigger(obj, "action", 25, strength=2)
    lissom.add_trigger(obj, "other", 25)
    assert lift(obj, [25, 31, 40, 55]) == pytest.approx([10, 6 + 8, 20, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("axis", "direction"), [("RIGHT", (-1, 0, 0)), ("FORWARD", (0, -1, 0)), ("UP", (0, 0, 1))]
)
def test_character_axes_turn_with_the_character(obj, axis, direction):
    triangle(obj, amount=20, axis=axis)
    obj.pose.bones["root"].rotation_quaternion = (math.cos(0.6), 0, 0, math.sin(0.6))
    lissom.refresh()
    start, peak = places(play(obj, [1, 25], ["hips"]))[:, 0]
    turn = np.array(obj.pose.bones["root"].matrix)[:3, :3]
    assert peak - start == pytest.approx(turn @ direction * 0.2 * obj.lissom.markup.size, abs=1e-5)


def test_a_turn_is_spread_along_the_spine(obj):
    triangle(obj, target="SPINE", channel="ROTATION", axis="RIGHT", amount=-30)
    rest, bent = play(obj, [1, 25], ["spine", "spine.001", "chest", "head"])
    assert [measure.degrees(a, b) for a, b in zip(rest, bent, strict=True)] == pytest.approx(
        [10, 20, 30, 30], abs=0.01
    )
    assert places(bent)[3, 1] < -0.1  # forward


def test_bone_space_uses_the_bones_own_axis(obj):
    triangle(
        obj,
        target="BONE",
        bone="forearm.L",
        channel="ROTATION",
        space="BONE",
        bone_axis="Y",
        amount=70,
    )
    rest, twisted = play(obj, [1, 25], ["hand.L"])
    assert measure.centimetres(rest, twisted) < 0.01
    assert measure.degrees(rest, twisted) == pytest.approx(70, abs=0.01)


def test_mirrored_sides_move_as_mirror_images(obj):
    triangle(
        obj, target="UPPER_ARM", side="MIRRORED", channel="ROTATION", axis="FORWARD", amount=40
    )
    left, right = places(play(obj, [25], ["hand.L", "hand.R"]))[0]
    assert left == pytest.approx(right * (-1, 1, 1), abs=1e-5)
    assert left[2] < 1.2


@pytest.mark.parametrize(("keep_volume", "volume"), [(True, 1.0), (False, 0.6)])
def test_scale_can_keep_volume(obj, keep_volume, volume):
    triangle(obj, target="HEAD", channel="SCALE", amount=-40, keep_volume=keep_volume)
    head = play(obj, [25], ["head"])[0, 0, :3, :3]
    assert np.linalg.norm(head[:, 1]) == pytest.approx(0.6, abs=1e-4)
    assert np.linalg.det(head) == pytest.approx(volume, abs=1e-4)


def test_variation_is_bounded_and_follows_the_seed(obj):
    settings = triangle(obj, amount=10)
    for frame in (45, 80):
        lissom.add_trigger(obj, "action", frame)
    settings.amount_variation = 0.5
    peaks = []
    for settings.seed in (1, 2, 1):
        peaks.append(lift(obj, [25, 60, 95]))
    assert peaks[0] == pytest.approx(peaks[2])
    assert np.abs(peaks[0] - peaks[1]).max() > 0.5
    assert np.ptp(peaks[0]) > 0.5
    assert np.abs(np.array(peaks) - 10).max() <= 5


def test_a_keyed_parameter_scales_it_and_can_be_renamed(obj):
    settings = triangle(obj, amount=10)
    parameter = lissom.add_parameter(obj, "force")
    settings.scale_parameter = "force"
    scenes.key(parameter, "value", {10: 0, 40: 4})
    parameter.name = "power"
    lissom.refresh()
    assert lift(obj, [25]) == pytest.approx([20], abs=1e-3)
    bpy.ops.lissom.remove_parameter()
    assert problems.of(obj) == ["Modifier: The parameter 'power' is missing."]
    assert lift(obj, [25]) == pytest.approx([0])


def test_an_operation_on_a_leg_is_not_undone_by_plant_feet(obj):
    triangle(obj, target="THIGH", side="LEFT", channel="ROTATION", axis="RIGHT", amount=50)
    kicked = play(obj, [25])
    lissom.add_layer(obj, "plant_feet")
    measure.assert_same(play(obj, [25]), kicked)
    assert lift(obj, [25], "toe.L")[0] > 20


def test_operations_follow_their_curve_through_a_rename(obj):
    settings = triangle(obj, amount=10, curve="Main")
    bpy.ops.lissom.edit_list(path=settings.path_from_id("curves"), edit="DUPLICATE")
    assert settings.curves.keys() == ["Main", "Main 2"]
    settings.curves[0].name = "Hop"
    assert settings.operations[0].curve == "Hop"
    assert lift(obj, [25]) == pytest.approx([10], abs=1e-3)


def test_a_curve_can_be_taken_from_an_fcurve(obj, scene):
    triangle(obj, amount=10)
    ball = bpy.data.objects.new("Ball", None)
    scenes.key(
        ball, "location", {0: (0, 0, 1), 5: (0, 0, 5), 12: (0, 0, -1), 18: (0, 0, 1)}, "BEZIER"
    )
    action = ball.animation_data.action
    bpy.ops.lissom.curve_from_fcurve(action=action.name, channel="location[2]")
    expected = [(measure.fcurves(action)[2].evaluate(frame) - 1) / 4 * 10 for frame in range(20)]
    assert lift(obj, range(10, 30)) == pytest.approx(expected, abs=0.1)
    with pytest.raises(RuntimeError, match="never changes"):
        bpy.ops.lissom.curve_from_fcurve(action=action.name, channel="location[0]")


def test_a_bone_that_cannot_move_is_named_and_the_rest_runs(obj):
    settings = triangle(obj, amount=10)
    with scenes.editing(obj) as bones:
        bones["head"].use_connect = True
    bpy.ops.lissom.edit_list(path=settings.path_from_id("operations"), edit="ADD")
    settings.operations[1].target = "HEAD"
    assert lift(obj, [25]) == pytest.approx([10], abs=1e-3)
    assert "'head' is connected" in problems.of(obj)[0]
