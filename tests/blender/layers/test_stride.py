"""The footwork of the Stride layer, measured on what Blender evaluates."""

import math

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.live import guides, problems
from support import measure, scenes, walking
from support.measure import places, play
from support.walking import Footwork, add_stride, all_frames, generator, key_parameter

slow = pytest.mark.slow
# A walk, a sprint, a hard stop, and a stroll. It covers 21.3 meters.
SPEEDS = {0: 0, 0.5: 0, 1: 1.4, 3: 1.4, 5: 6, 6: 6, 7: 0, 8: 0, 8.5: 0.6, 9.5: 0.6, 10: 0}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "ground"),
    [
        pytest.param(path, ground, marks=() if path == "curved" and "down" not in ground else slow)
        for path in walking.PATHS
        for ground in walking.GROUNDS
    ],
)
def test_feet_hold_from_rest_to_a_sprint(path, ground):
    obj, settings = generator(seconds=11)
    walking.put_on_course(obj, path, ground)
    key_parameter(obj, "speed", SPEEDS)
    lissom.refresh()
    feet = Footwork(obj, ground)
    assert problems.of(obj) == []
    assert feet.contact_share > 0.4
    assert feet.slide < 1
    assert feet.penetration < 0.5
    root = places(play(obj, all_frames(), ["root"]))[:, 0]
    gone = np.cumsum(np.linalg.norm(np.diff(root, axis=0), axis=1))
    seconds = (np.arange(len(gone)) + 0.5) / 30
    wanted = np.cumsum(np.interp(seconds, list(SPEEDS), list(SPEEDS.values()))) / 30
    assert np.abs(gone - wanted).max() < 0.005
    settings.travel.path.data.resolution_u = 1000
    drawn = np.array([vertex.co for vertex in settings.travel.path.to_mesh().vertices])
    assert np.linalg.norm(root[::5, None] - drawn, axis=-1).min(axis=1).max() < 0.02


@pytest.mark.slow
@pytest.mark.parametrize(
    "ground", ["flat", *(pytest.param(g, marks=slow) for g in ("uphill", "upstairs", "downstairs"))]
)
def test_no_joint_jumps_in_velocity(ground):
    """A jump keeps its size at any frame rate, and a smooth change shrinks with the frame.

    Four times the size moves at half the tempo, which resolves the quickest parts of a sprint.
    """
    worst = []
    for fps in (60, 120):
        scenes.reset(fps, 11 * fps)
        obj = scenes.standing(bones=scenes.WITHOUT_FINGERS)
        lissom.add_preset(obj, "walk_and_run")
        walking.put_on_course(obj, "curved", ground)
        for part in bpy.context.scene.objects:
            part.scale = (4, 4, 4)
        key_parameter(obj, "speed", {0.4: 0, 1.6: 2.8, 4: 2.8, 7: 12, 8: 12, 10: 0}, "BEZIER")
        key_parameter(obj, "crouch", {2: 0, 2.2: 1, 3.2: 1, 3.4: 0})
        lissom.refresh()
        joints = places(play(obj, all_frames()))
        worst.append(np.linalg.norm(np.diff(joints, 2, axis=0) * fps, axis=-1).max(axis=0))
    assert (worst[1] / worst[0]).max() < 0.75


def test_half_the_step_time_gives_a_quarter_of_the_drop(scene):
    obj, drops = scenes.standing(), []
    settings = add_stride(obj, 3.6, loop=False)
    settings.run.bounce = 1.0
    for step in (200, 100):
        settings.run.step = step
        drops.append(np.ptp(places(play(obj, all_frames(), ["hips"]))[:, 0, 2]))
    assert drops[1] / drops[0] == pytest.approx(0.25, rel=0.02)
    step_time = 2.0 * obj.lissom.markup.size / 3.6
    assert drops[0] / 2 * (2 * math.pi / step_time) ** 2 == pytest.approx(9.81, rel=0.02)


@pytest.mark.slow
def test_steps_lengthen_with_speed_and_shorten_in_a_crouch(scene):
    obj, strides, hips = scenes.standing(), [], []
    add_stride(obj, 0.0, loop=False)
    for speed, crouch in ((1.0, 1), (1.4, 0), (2.4, 0), (3.6, 0), (6, 0)):
        obj.lissom.parameters["speed"].value, obj.lissom.parameters["crouch"].value = speed, crouch
        feet = Footwork(obj)
        strides.append(
            np.median(np.diff([-feet.balls[s.start + 1, 0, 1] for s in feet.stances[0]]))
        )
        hips.append(places(play(obj, [60], ["hips"]))[0, 0, 2])
    assert strides == sorted(strides)
    assert [strides[1], strides[3]] == pytest.approx([2 * 0.91 * 0.851, 2 * 1.57 * 0.851], rel=0.01)
    assert hips[0] < hips[1] - 0.15


@pytest.mark.parametrize("speed", [0.5, 6])
def test_a_stop_settles_into_the_standing_pose(speed):
    obj, settings = generator()
    settings.travel.mode, settings.idle = "ROOT", 0.0
    key_parameter(obj, "speed", {1: 0, 1.3: speed, 2: speed, 2.03: 0})
    poses = play(obj, [1, 115, 121])
    assert measure.centimeters(poses[1], poses[2]) < 0.05
    poses[2, :, :3, 3] -= poses[2, :1, :3, 3]
    assert measure.centimeters(poses[2], poses[0]) < 2.5


@pytest.mark.parametrize("side", [-1, 1])
def test_a_run_takes_to_a_wall_beside_it(side):
    obj, settings = generator(fps=60, seconds=3)
    settings.travel.mode, obj.lissom.parameters["speed"].value = "ROOT", 4
    corners = [(0.6 * side, y, z) for y, z in ((-3, 0), (-9, 0), (-9, 3), (-3, 3))]
    settings.wall_run.walls = scenes.mesh_collection("Walls", corners, [range(4)])
    balls = places(play(obj, all_frames(), scenes.BALLS))
    gaps = 0.6 - side * balls[..., 0] - walking.SOLE
    assert gaps.min() > -0.005
    stances = [balls[s, leg] for leg in (0, 1) for s in measure.contacts(gaps[:, leg], ground=0)]
    assert len(stances) >= 4
    assert all(np.ptp(stance, axis=0).max() < 0.01 and stance[0, 2] > 0.6 for stance in stances)
    assert balls[-20:, :, 2].min() == pytest.approx(walking.SOLE, abs=0.005)
    obj.lissom.parameters["speed"].value = 1.4
    assert places(play(obj, all_frames(), scenes.BALLS))[..., 2].max() < 0.15


@pytest.mark.parametrize("ground", ["upstairs", "downstairs"])
def test_a_sprint_on_stairs_keeps_the_knees_clear(ground):
    obj, _ = generator(fps=60, seconds=1.5)
    walking.put_on_course(obj, "straight", ground)
    obj.lissom.parameters["speed"].value = 6
    shins = play(obj, all_frames(), ["shin.L", "shin.R"])
    assert walking.heights(places(shins), ground).min() > 0.15
    assert measure.degrees(shins[1:], shins[:-1]) < 40


@pytest.mark.parametrize("height", [-2.0, 0.7])
def test_a_cliff_is_fallen_from_or_hopped_onto(height):
    obj, settings = generator(seconds=3)
    settings.travel.mode, obj.lissom.parameters["speed"].value = "ROOT", 3
    settings.ground = scenes.ground_from_profile([(-9, 0), (4, 0), (4, height), (30, height)])
    hips, *balls = np.moveaxis(places(play(obj, all_frames(), ["hips", *scenes.BALLS])), 1, 0)
    assert hips[[20, -1], 2] == pytest.approx([0.92, 0.92 + height], abs=0.05)
    assert np.abs(np.diff(hips[:, 2])).max() * 30 < 1.15 * math.sqrt(2 * 9.81 * abs(height))
    assert np.array(balls)[:, -25:, 2].min() == pytest.approx(height + walking.SOLE, abs=0.005)


def test_plant_feet_does_not_fit_the_steps_to_the_ground_twice():
    obj, settings = generator(seconds=2)
    walking.put_on_course(obj, "straight", "uphill")
    once = play(obj, all_frames())
    plant = obj.lissom.layers["Plant Feet"].plant_feet
    plant.ground, plant.collection = "MESHES", settings.ground
    measure.assert_same(play(obj, all_frames()), once)


def test_the_wheel_rolls_on_the_ground_once_a_cycle(scene):
    obj = scenes.standing()
    add_stride(obj, 1.4, loop=False)
    scene.frame_set(31)
    before = guides.wheel_lines(obj)
    assert before[:, 2].min() == pytest.approx(0, abs=0.005)
    assert np.ptp(before[:, 2]) * math.pi == pytest.approx(2 * 0.91 * 0.851, rel=0.01)
    scene.frame_set(31, subframe=0.1)
    moved = np.linalg.norm(guides.wheel_lines(obj) - before, axis=1)
    assert moved[before[:, 2].argmin()] < 0.1 * moved[before[:, 2].argmax()]
