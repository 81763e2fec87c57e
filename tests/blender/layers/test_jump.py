"""The Jump, and Flip and Roll layers."""

import math

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.io.bake import baking
from lissom.addon.blender.live import problems
from lissom.addon.demo.character import mannequin
from lissom.addon.work import finish
from support import gait_norms, measure, scenes, walking
from support.bodies import center_of_mass
from support.measure import places, play


def jumper(speed=0.0, at=(21,), obj=None, **values):
    obj = obj or scenes.standing()
    walking.add_stride(obj, speed)
    settings = lissom.add_layer(obj, "jump").jump
    for name, value in values.items():
        setattr(settings, name, value)
    for frame in at:
        lissom.add_trigger(obj, "jump", frame)
    return obj


def acceleration(obj, frames):
    return 2 * 30**2 * np.polyfit(frames, center_of_mass(obj, frames), 2)[0]


def frames_in_the_air(obj):
    frames = np.arange(15, 75, 0.25)
    lift = places(play(obj, frames, scenes.BALLS))[..., 2].min(axis=1) - walking.SOLE
    return frames[lift > 0.002][[0, -1]]


@pytest.mark.parametrize(
    ("speed", "gravity", "flips"), [(0, 9.81, False), (4, 6, False), (4, 9.81, True)]
)
def test_the_center_of_mass_falls_at_the_scenes_gravity(speed, gravity, flips, scene):
    scene.gravity.z = -gravity
    obj = jumper(speed, arc="AIR_TIME", air_time=1.0)
    bare = play(obj, walking.all_frames(), ["root"])
    if flips:
        lissom.add_preset(obj, "flip")
        lissom.add_trigger(obj, "flip", 23)
    assert acceleration(obj, range(21, 52)) == pytest.approx((0, 0, -gravity), abs=0.02 * gravity)
    root = places(play(obj, walking.all_frames(), ["root"]))[:, 0]
    assert root == pytest.approx(np.outer(np.arange(120) / 30, (0, -speed, 0)), abs=1e-4)
    measure.assert_same(play(obj, walking.all_frames(), ["root"]), bare)


@pytest.mark.parametrize("squash", [0, 0.3])
@pytest.mark.parametrize(
    ("values", "height", "seconds"),
    [
        ({"arc": "HEIGHT", "height": 1.2}, 1.2, math.sqrt(8 * 1.2 / 9.81)),
        ({"arc": "AIR_TIME", "air_time": 0.8}, 9.81 * 0.8**2 / 8, 0.8),
        ({"arc": "SHAPED", "height": 0.7, "air_time": 1.2}, 0.7, 1.2),
    ],
)
def test_height_and_air_time_are_as_set_with_or_without_squash(
    values, height, seconds, squash, scene
):
    obj = jumper(squash_time=squash, **values)
    rise = center_of_mass(obj, range(1, 70))[:, 2]
    assert rise.max() - rise[0] == pytest.approx(height, abs=0.015)
    assert frames_in_the_air(obj) == pytest.approx([21, 21 + 30 * seconds], abs=0.5)
    assert (rise[0] - rise[:21].min() > 0.1) == bool(squash)
    assert walking.Footwork(obj).slide < 0.1


def test_a_shaped_arc_hangs_longer_than_a_parabola(scene):
    rise = center_of_mass(jumper(arc="SHAPED", height=1, air_time=1), range(21, 52))[:, 2]
    assert np.mean(rise - rise[0] > 0.8) > 1.25 * math.sqrt(0.2)


def test_the_pose_follows_the_vertical_speed(scene):
    hands = places(play(jumper(arc="AIR_TIME", air_time=1), [27, 45], ["hand.L", "hand.R"]))
    rising, falling = hands[:, 0, 0] - hands[:, 1, 0]
    assert falling > rising + 0.3  # the arms spread on the way down


def test_a_second_trigger_jumps_again_from_the_air(scene):
    obj = jumper(at=(21, 31), arc="HEIGHT", height=0.6)
    rise = center_of_mass(obj, range(21, 80))[:, 2]
    assert rise.max() - rise[0] == pytest.approx(1.2, abs=0.02)
    assert np.abs(np.diff(rise)).max() < 5 / 30
    assert acceleration(obj, range(31, 55))[2] == pytest.approx(-9.81, rel=0.02)


def test_it_lands_where_it_meets_the_ground(scene):
    obj = jumper(3.0, arc="HEIGHT", height=1.0)
    obj.lissom.layers[0].stride.ground = scenes.ground_from_profile(
        [(-9, 0), (3, 0), (3, 0.6), (30, 0.6)]
    )
    assert acceleration(obj, range(21, 43))[2] == pytest.approx(-9.81, rel=0.02)
    balls = places(play(obj, range(42, 70), scenes.BALLS))[..., 2]
    assert balls.min() == pytest.approx(0.6 + walking.SOLE, abs=0.005)


def test_a_running_jump_off_a_platform_takes_off_from_it_and_lands_below(scene):
    obj = scenes.standing()
    stride = walking.add_stride(obj, 3.6)
    stride.ground = scenes.ground_from_profile([(-9, 0), (4, 0), (4, -2), (30, -2)])
    lissom.add_preset(obj, "jump")
    lissom.add_trigger(obj, "jump", 31)
    rise = center_of_mass(obj, range(31, 60))[:, 2]
    assert rise.max() - rise[0] == pytest.approx(0.6, abs=0.02)
    assert acceleration(obj, range(31, 60))[2] == pytest.approx(-9.81, rel=0.02)
    legs = play(obj, range(20, 90), ["thigh.L", "thigh.R", "shin.L", "shin.R"])
    assert measure.degrees(legs[1:], legs[:-1]) < 60
    assert places(play(obj, range(70, 90), scenes.BALLS))[..., 2].min() == pytest.approx(
        walking.SOLE - 2, abs=0.005
    )


def test_the_landing_kicks_a_crouch_spring_and_lengthens_the_clip(scene):
    obj = scenes.standing()
    scenes.key(obj, "location", {1: (0, 0, 0), 20: (0, 0, 0)})
    bpy.ops.lissom.add_preset(preset="walk_and_run")
    obj.lissom.parameters["speed"].value = obj.lissom.layers[0].stride.idle = 0
    scene.frame_set(11)
    bpy.ops.lissom.add_preset(preset="jump")
    assert [trigger.event for trigger in obj.animation_data.action.lissom.triggers] == ["jump"]
    assert problems.of(obj) == []
    hips = places(play(obj, range(1, 80), ["hips"]))[:, 0, 2]
    assert hips[0] - hips[32:42].min() > 0.1
    assert hips[-1] == pytest.approx(hips[0], abs=0.001)
    assert walking.Footwork(obj).slide < 0.1
    assert finish(baking.over_clip(obj, scene)).last > 32 + 18
    scene.frame_set(60)
    bpy.ops.lissom.add_preset(preset="jump")
    assert len(obj.lissom.layers) == 5


@pytest.mark.parametrize("key", ["jump", "hang_time_jump", "flip", "roll"])
def test_each_preset_plays_at_its_trigger_and_settles(key, scene):
    obj = scenes.standing()
    rest = play(obj, [1])
    scene.frame_set(12)
    bpy.ops.lissom.add_preset(preset=key)
    poses = play(obj, [1, 22, 110])
    assert measure.centimeters(poses[1], rest) > 30
    poses[2, :, 1, 3] += 1.9 * obj.lissom.markup.size * (key == "roll")  # it goes that far
    measure.assert_same(poses[[0, 2]], rest)
    assert problems.of(obj) == []


def test_a_parabola_needs_gravity(scene):
    scene.use_gravity, obj = False, jumper()
    lissom.refresh()
    assert "gravity" in problems.of(obj)[0]


@pytest.mark.parametrize("degrees", [0, 45, 90, 180, -90])
def test_a_flip_goes_once_round_in_its_direction_and_ends_on_landing(degrees, scene):
    obj = jumper(arc="AIR_TIME", air_time=1.0)
    bare = play(obj, [20, 51, 60])
    flip = lissom.add_layer(obj, "flip").flip
    flip.direction_parameter = lissom.add_parameter(obj, "way", degrees).name
    lissom.add_trigger(obj, "flip", 24)
    measure.assert_same(play(obj, [20, 51, 60]), bare)
    poses = play(obj, range(24, 52), ["hips", "head", "foot.L"])
    way = np.array([-math.sin(math.radians(degrees)), -math.cos(math.radians(degrees)), 0])
    spine = poses[:, 0, :3, 1]
    turned = np.degrees(np.unwrap(np.arctan2(spine @ way, spine[:, 2])))
    assert turned[-1] - turned[0] == pytest.approx(360, abs=8)
    extent = np.linalg.norm(places(poses)[:, 1] - places(poses)[:, 2], axis=-1)
    assert extent[np.diff(turned).argmax()] < 0.65 * extent[-1]  # fastest while tucked


@pytest.mark.slow
@pytest.mark.parametrize("degrees", [0, 90])
def test_a_roll_stays_on_the_ground(degrees, scene):
    obj = mannequin.add(scene)
    walking.add_stride(obj, 2.5)
    (roll,) = lissom.add_preset(obj, "roll")
    roll.flip.direction = math.radians(degrees)
    lissom.add_trigger(obj, "roll", 21)
    lowest = []
    for frame in range(30, 42):
        scene.frame_set(frame)
        mesh = obj.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        lowest.append(min(vertex.co.z for vertex in mesh.vertices))
    assert np.abs(lowest).max() < 0.06


def test_a_takeoff_swings_the_arms_and_eases_the_knees(scene):
    obj = jumper(squash_time=0.2)
    legs = [f"{bone}.{side}" for side in "LR" for bone in ("thigh", "shin", "foot")]
    knees = gait_norms.knee_angles(places(play(obj, range(19, 24), legs)).reshape(-1, 2, 3, 3))
    assert knees.min() > 25 and np.abs(np.diff(knees, axis=0)).max() < 32
    hands, chests = places(play(obj, [18, 26], ["hand.L", "chest"])).swapaxes(0, 1)
    assert (hands - chests)[0, 1] > 0.1 and (hands - chests)[1, 1] < -0.25
    assert walking.Footwork(obj).penetration < 0.5


def test_a_new_entry_of_a_chain_changes_nothing(scene):
    obj, frames = jumper(at=(11, 23)), np.arange(1, 60)
    before = center_of_mass(obj, frames)
    bpy.ops.lissom.edit_list(path=obj.lissom.layers["Jump"].jump.path_from_id("chain"), edit="ADD")
    assert center_of_mass(obj, frames) == pytest.approx(before, abs=1e-5)


def test_each_jump_of_a_chain_has_its_own_pose_and_curve(scene):
    obj = jumper(at=(11, 23, 38))
    settings, turned = obj.lissom.layers["Jump"].jump, []
    for height, angle in ((0.5, 0.5), (1.5, -0.5)):
        bpy.ops.lissom.edit_list(path=settings.path_from_id("chain"), edit="ADD")
        link = settings.chain[-1]
        link.height, link.is_shaped, link.air_time = height, True, 0.9
        turn = {1: (math.cos(angle), 0, math.sin(angle), 0)}
        link.top = scenes.side_action(obj, "Top", {("head", "rotation_quaternion"): turn})
    heights = center_of_mass(obj, np.arange(1, 80))[:, 2]
    for start, stop, rise in ((23, 38, 0.3), (38, 65, 0.9)):
        top = start + heights[start - 1 : stop - 1].argmax()
        assert heights[top - 1] - heights[start - 1] == pytest.approx(rise, abs=0.03)
        neck, head = play(obj, [top], ["neck", "head"])[0, :, :3, :3]
        turned.append(math.degrees(math.asin((neck.T @ head)[0, 2])))
    assert turned == pytest.approx([57, -57], abs=8)
    assert (problems.of(obj), frames_in_the_air(obj)[1]) == ([], pytest.approx(65, abs=1))
