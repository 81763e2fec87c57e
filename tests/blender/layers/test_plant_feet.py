"""The Plant Feet layer, measured on what Blender evaluates."""

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.live import problems, scheduler
from support import measure, scenes
from support.measure import places, play

FRAMES = range(1, 81)
SOLE = 0.025


def plant(obj, **values):
    settings = lissom.add_layer(obj, "plant_feet").settings
    for name, value in values.items():
        setattr(settings, name, value)
    return settings


def stances_of(balls):
    return [measure.contacts(balls[:, leg, 2]) for leg in range(balls.shape[1])]


def test_alone_it_changes_nothing(runner):
    bare = play(runner, FRAMES)
    plant(runner)
    measure.assert_same(play(runner, FRAMES), bare)
    assert runner.lissom.preview is None


@pytest.mark.parametrize("height", [-0.2, 0.3])
def test_a_floor_takes_the_whole_run_with_it(runner, height):
    bare = places(play(runner, FRAMES, ["hips", *scenes.BALLS]))
    plant(runner, ground="FLOOR", floor_height=height)
    moved = places(play(runner, FRAMES, ["hips", *scenes.BALLS])) - bare
    assert np.abs(moved - (0, 0, height)).max() < 0.001


_STEP = [(-3, 0), *((0.9 + 0.4 * (n // 2), 0.12 * ((n + 1) // 2)) for n in range(60))]
PROFILES = {"up": [(-3, -0.8), (15, 4.0)], "down": [(-3, 0.8), (15, -4.0)], "stairs": _STEP}


@pytest.mark.parametrize("name", PROFILES)
def test_slopes_and_stairs(runner, name):
    forward, height = np.array(PROFILES[name]).T
    bare = places(play(runner, FRAMES, scenes.BALLS))
    climb = (
        (height[-1] - height[1]) / (forward[-1] - forward[1])
        if name == "stairs"
        else height[-1] / forward[-1]
    )
    ends = {
        1: (0, 0, -0.15 * (name == "stairs")),
        121: (0, 0, 14.4 * climb - 0.15 * (name == "stairs")),
    }
    scenes.key(runner, "location", ends)
    path = play(runner, FRAMES, ["root"])
    plant(runner, ground="MESHES", collection=scenes.ground_from_profile(PROFILES[name]))
    poses = play(runner, FRAMES, [*scenes.BALLS, "foot.L", "foot.R", "root"])
    points = places(poses)
    clearance = points[..., 2] - np.interp(-points[..., 1], forward, height)
    measure.assert_same(poses[:, -1:], path)
    assert clearance[:, :4].min() > SOLE - 0.005
    for leg, stances in enumerate(stances_of(bare)):
        assert measure.slide(points[:, leg], stances) < 0.5
        resting = [clearance[stance, leg].max() < SOLE + 0.005 for stance in stances]
        assert np.mean(resting) >= (0.5 if name == "stairs" else 1)  # toes may be on the next step
        assert max(np.ptp(points[stance, leg, 2]) for stance in stances) < 0.005
    assert scheduler.status(runner).foot_error < 0.005


@pytest.mark.slow
def test_a_foot_crosses_the_edge_of_a_step_without_a_pop():
    """A jump keeps its size at any frame rate, and smooth motion shrinks with the frame."""
    steps = []
    for fps in (60, 240):
        scenes.reset(fps=fps, last=2 * fps)
        obj = scenes.runner()
        forward, height = np.array(PROFILES["stairs"]).T
        climb = 7.2 * (height[-1] - height[1]) / (forward[-1] - forward[1])
        scenes.key(obj, "location", {1: (0, 0, -0.15), 2 * fps + 1: (0, 0, climb - 0.15)})
        plant(obj, ground="MESHES", collection=scenes.ground_from_profile(PROFILES["stairs"]))
        heights = places(play(obj, range(1, 2 * fps + 1), scenes.BALLS))[..., 2]
        steps.append(np.abs(np.diff(heights, axis=0)).max())
    assert steps[1] < 0.35 * steps[0]


@pytest.mark.slow
def test_a_foot_swings_over_an_obstacle(runner):
    bare = places(play(runner, FRAMES, scenes.BALLS))
    stops = sorted(-bare[s.start, leg, 1] for leg in (0, 1) for s in stances_of(bare)[leg])
    start = 0.5 * (stops[2] + stops[3]) - 0.15
    profile = [(-3, 0), (start, 0), (start, 0.45), (start + 0.3, 0.45), (start + 0.3, 0), (20, 0)]
    plant(runner, ground="MESHES", collection=scenes.ground_from_profile(profile))
    balls = places(play(runner, np.arange(1, 80, 0.25), scenes.BALLS)).reshape(-1, 3)
    above = balls[np.abs(-balls[:, 1] - start - 0.15) < 0.15]
    assert len(above) > 4
    assert above[:, 2].min() > 0.45


def test_feet_tilt_with_a_slope(scene):
    obj = scenes.standing()
    rest = play(obj, [1], ["foot.L"])
    settings = plant(
        obj, ground="MESHES", collection=scenes.ground_from_profile([(-1, -0.364), (1, 0.364)])
    )
    assert measure.degrees(play(obj, [1], ["foot.L"]), rest) == pytest.approx(20, abs=0.1)
    settings.tilt = 0
    assert measure.degrees(play(obj, [1], ["foot.L"]), rest) < 0.01


def test_remove_slide_stills_feet_that_skate(runner):
    scenes.key(runner, "location", {1: (0, 0, 0), 121: (0.6, -1.2, 0)})
    bare = places(play(runner, FRAMES, scenes.BALLS))
    stances = stances_of(bare)
    assert measure.slide(bare[:, 0], stances[0]) > 5
    plant(runner, lock=1.0)
    locked = places(play(runner, FRAMES, scenes.BALLS))
    assert max(measure.slide(locked[:, leg], stances[leg]) for leg in (0, 1)) < 0.5


def test_remove_slide_leaves_an_in_place_run_its_speed(scene):
    obj = scenes.runner(travels=False)
    bare = play(obj, FRAMES, scenes.BALLS)
    plant(obj, lock=1.0)
    assert measure.centimeters(play(obj, FRAMES, scenes.BALLS), bare) < 2


def test_a_leg_that_cannot_reach_straightens_without_a_pop_and_says_by_how_much(scene):
    obj = scenes.standing()
    scenes.key(obj.pose.bones["hips"], "location", {1: (0, 0, 0)})
    settings = lissom.add_layer(obj, "modifier").settings
    settings.length, settings.operations[0].amount = 3.0, 10
    lissom.add_trigger(obj, "action", 1)
    plant(obj, hips=0.0)
    knees = places(play(obj, FRAMES, ["shin.L"]))[:, 0]
    assert knees[:, 1].max() < 0.015  # never behind the line of the leg
    assert scheduler.status(obj).foot_error == pytest.approx(0.085, abs=0.002)


def test_ground_that_cannot_be_used_is_named(runner):
    settings = plant(runner, ground="MESHES")
    lissom.refresh()
    assert problems.of(runner) == ["Plant Feet: Choose a collection."]
    settings.collection = bpy.data.collections.new("Props")
    lissom.refresh()
    assert "'Props' has no mesh" in problems.of(runner)[0]


def test_moving_the_ground_updates_the_preview(scene):
    obj, ground = scenes.standing(), scenes.ground_from_profile([(-1, 0), (1, 0)])
    plant(obj, ground="MESHES", collection=ground)
    lissom.refresh()
    ground.objects[0].location.z = 0.25
    bpy.context.view_layer.update()
    assert places(play(obj, [2], ["toe.L"]))[0, 0, 2] == pytest.approx(0.25 + SOLE, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "clip"), [("khronos_fox.glb", "Survey"), ("mesh2motion_fox.glb", "Idle")]
)
def test_a_fox_lands_on_all_four(name, clip):
    obj = scenes.open_data(f"characters/{name}", clip)
    lissom.set_up_character(obj)
    markup = obj.lissom.markup
    bones = [markup.hips, *(chain.last for chain in markup.chains if chain.role == "LEG")]
    bare = play(obj, range(1, 20), bones)
    bpy.context.scene.frame_set(1)
    bpy.ops.lissom.add_preset(preset="medium_land")
    landed = play(obj, range(1, 20), bones)
    assert len(bones) == 5
    assert measure.centimeters(landed[:, 0], bare[:, 0]) / markup.size > 15
    assert measure.centimeters(landed[:, 1:], bare[:, 1:]) / markup.size < 0.5
