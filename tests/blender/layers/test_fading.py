"""A weight scales how fast a source travels."""

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.data import versions
from lissom.addon.blender.live import solve
from lissom.addon.blender.scene.world import polylines
from lissom.addon.demo.character import mannequin
from lissom.addon.layers.states.settings import State
from lissom.addon.work import finish
from support import machines, measure, playing, recipes, retargeting, scenes, walking
from support.measure import assert_same, places, play

FRAMES = range(1, 122)
OUT_AND_IN = {31: 1, 41: 0, 71: 0, 81: 1}  # 40 frames' worth of travel is lost
STOPPED, AGAIN = slice(40, 71), slice(80, None)


@pytest.fixture
def obj():
    scenes.reset(last=121)
    return scenes.standing()


def run(obj):
    lissom.set_up_character(obj)
    return mannequin.run_cycle(obj, bpy.context.scene, travels=True)


def stride(obj):
    walking.add_stride(obj, 1.5, loop=False, idle=0.0)


def strafe(obj):
    layer = recipes.strafe(obj)
    layer.strafe.aim, layer.strafe.travel.mode = None, "ROOT"
    obj.lissom.parameters["speed"].value = 1.5


def blend_space(obj):
    action = run(obj)
    settings = lissom.add_layer(obj, "blend_space").blend_space
    settings.root_motion = True
    for sample in settings.samples:
        sample.action = action


def states(obj):
    machines.add(obj, State("Run", action=run(obj).name, root_motion=True))


def clip(obj):
    action = run(obj)
    settings = lissom.add_layer(obj, "clip").clip
    settings.action, settings.root_motion = action, True


def retarget(obj):
    retargeting.layer(obj, retargeting.source_rig(frames=125))


def retarget_onto_hips(obj):
    """The source has no root, so the character's stays behind."""
    source_rig = retargeting.source_rig(frames=125)
    source_rig.rotation_euler.z = 1.0
    source = scenes.standing("Rootless")
    with scenes.editing(source) as bones:
        bones.remove(bones["root"])
    scenes.key_every_frame(source_rig, source, range(1, 126))
    retargeting.layer(obj, source)


SOURCES = [stride, strafe, blend_space, states, clip, retarget, retarget_onto_hips]


def fade(obj, keys, by_parameter=False):
    layer = obj.lissom.layers[-1]
    if by_parameter:
        layer.weight_parameter = "fade"
        scenes.key(lissom.add_parameter(obj, "fade", 1.0), "value", keys)
    else:
        scenes.key(layer, "weight", keys)


def track(obj, bone="hips"):
    lissom.refresh()
    return places(play(obj, FRAMES, [bone]))[:, 0]


def steps(points):
    return np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1)


def off_line(points, line):
    """Meters from the nearest of a line's segments, along the floor."""
    starts, spans = line[:-1, :2], np.diff(line[:, :2], axis=0)
    offsets = points[:, None, :2] - starts
    shares = np.clip((offsets * spans).sum(-1) / np.maximum((spans**2).sum(-1), 1e-12), 0, 1)
    return np.linalg.norm(offsets - shares[..., None] * spans, axis=-1).min(axis=1)


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES)
def test_a_source_stops_where_it_is_and_sets_off_from_there(source, obj):
    source(obj)
    full = track(obj)
    fade(obj, OUT_AND_IN, by_parameter=SOURCES.index(source) % 2)
    faded = track(obj)
    assert np.abs(faded[:31, :2] - full[:31, :2]).max() < 0.01
    assert np.abs(faded[STOPPED, :2] - full[35, :2]).max() < 0.1
    assert steps(faded[STOPPED]).max() < 1e-4
    assert np.abs(faded[-1, :2] - full[80, :2]).max() < 0.15
    assert steps(faded).max() < 1.3 * steps(full).max()

    scene = bpy.context.scene
    problem = finish(solve.CharacterSolver().pose(obj, scene, solve.scene_request(scene)))
    whole, parts = (
        problem.input.body.skeleton.matrices(
            finish(problem.stack.solve(problem.block, problem.weights, block_size=size)).pose
        )
        for size in (1000, 5)
    )
    assert_same(parts, whole)


@pytest.mark.parametrize("source", [stride, clip])
def test_a_source_that_fades_in_late_starts_where_the_character_stands(source, obj):
    source(obj)
    speed = steps(track(obj, "root")).mean()
    fade(obj, {61: 0, 71: 1})
    root = track(obj, "root")
    assert np.abs(root[:61]).max() < 1e-4
    assert -root[-1, 1] == pytest.approx(55 * speed, abs=0.02)


def test_the_motion_below_goes_on_the_way_that_a_clip_has_turned(obj):
    tracks = {
        ("root", "location"): {1: (0, 0, 0), 21: (2, 0, 0)},
        ("root", "rotation_quaternion"): {1: (1, 0, 0, 0), 21: (0.5**0.5, 0, 0, 0.5**0.5)},
    }
    turn = scenes.side_action(obj, "Turn", tracks)
    versions.assign(obj, run(obj))
    below = track(obj, "root")
    settings = lissom.add_layer(obj, "clip").clip
    settings.action, settings.root_motion = turn, True
    fade(obj, {11: 1, 12: 0})
    root = track(obj, "root")
    assert steps(root[12:]) == pytest.approx(steps(below[12:]), abs=1e-4)
    facing = play(obj, [121], ["root"])[0, 0, :3, :3] @ np.linalg.inv(obj.data.bones[0].matrix)
    assert abs(facing[0, 1]) > 0.5
    assert root[-1] - root[12] == pytest.approx(facing @ (below[-1] - below[12]), abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("source", [stride, strafe])
@pytest.mark.parametrize("is_curve", [True, False])
def test_it_stays_on_its_path(source, is_curve, obj):
    source(obj)
    travel = obj.lissom.layers[0].settings.travel
    travel.mode = "AUTOMATIC"
    if is_curve:
        travel.path = polylines.add(bpy.context.scene, "Path", [(1, 0, 0), (2, -2, 0), (-3, -6, 0)])
    else:
        travel.path = scenes.empty("Leader")
        scenes.key(travel.path, "location", {1: (1, 0, 0), 61: (1, -3, 0), 121: (4, -3, 0)})
    full = track(obj, "root")
    fade(obj, OUT_AND_IN)
    faded = track(obj, "root")
    assert off_line(faded, full).max() < 0.005
    assert np.abs(faded[STOPPED] - full[35]).max() < 0.005
    assert np.abs(faded[AGAIN] - full[40:81]).max() < 0.005
    assert np.ptp(walking.headings(obj)[STOPPED]) < 0.01


def test_it_walks_back_to_its_path_after_the_motion_below_has_led_it_off(obj):
    scenes.key(obj.pose.bones["root"], "location", {45: (0, 0, 0), 65: (0.5, 0, 0)})
    walking.add_stride(obj).travel.path = polylines.add(
        bpy.context.scene, "P", [(0, 0, 0), (30, 0, 0)]
    )
    obj.lissom.parameters["speed"].value = 1.5
    fade(obj, OUT_AND_IN)
    root = track(obj, "root")
    assert root[66] - root[42] == pytest.approx((0, 0.5, 0), abs=0.01)
    assert abs(root[-1, 1]) < 1e-3
    assert steps(root).max() < 0.06


@pytest.mark.parametrize("is_keyed", [False, True])
def test_it_stays_on_its_ground(is_keyed, obj):
    walking.add_stride(obj, 1.5).ground = scenes.ground_from_profile(walking.GROUNDS["uphill"])
    if is_keyed:
        obj.lissom.layers[0].stride.travel.mode = "KEYED"
        scenes.key(obj, "location", {1: (0, 0, 0), 41: (0, -3, 0), 81: (0, -3, 0), 121: (0, -5, 0)})
    fade(obj, {41: 1, 61: 0, 81: 0, 101: 1})
    lissom.refresh()
    footwork = walking.Footwork(obj, "uphill")
    lifts = walking.heights(footwork.balls, "uphill") - walking.SOLE
    assert footwork.balls[70, :, 2].min() > 0.4
    assert np.abs(lifts[60:81]).max() < 0.06
    assert footwork.depths[101:].max() < 1


def test_feet_stay_planted_at_half_weight(obj):
    stride(obj)
    obj.lissom.layers[0].weight = 0.5
    assert steps(track(obj, "root")) == pytest.approx(0.025, abs=1e-4)
    footwork = walking.Footwork(obj)
    assert footwork.slide < 1
    assert footwork.contact_share > 0.4


@pytest.mark.slow
def test_a_strafe_faces_its_target_again(obj):
    strafe(obj)
    obj.lissom.layers[0].strafe.aim = scenes.empty("Aim", (0, -4, 1.5))
    obj.lissom.parameters["direction"].value = 90
    fade(obj, OUT_AND_IN)
    away = (0, -4) - track(obj, "root")[-1, :2]
    wanted = np.degrees(np.arctan2(away[0], -away[1]))
    assert abs(wanted) > 30
    assert walking.headings(obj)[-1] == pytest.approx(wanted, abs=2)


@pytest.mark.slow
@pytest.mark.parametrize("source", [clip, states])
def test_play_equals_its_take_while_a_parameter_fades_a_source(source, obj):
    lissom.make_playable(obj)
    source(obj)
    added = next(one for one in obj.lissom.layers if one.name in ("Clip", "States 2"))
    added.weight_parameter = "crouch"
    played = playing.assert_take_is_as_shown(obj, [(0.3, ""), (0.8, "crouch"), (1.2, "")])
    root = places(played)[:, 0]
    assert np.abs(root[:8]).max() < 1e-3
    assert np.linalg.norm(root[-1]) > 1
    assert steps(root).max() < 0.2


@pytest.mark.slow
@pytest.mark.parametrize("source", [stride, strafe])
def test_nothing_pops_at_the_ends_of_a_fade(source, obj):
    source(obj)
    poses = {}
    for weight in (0.0, 1e-4, 1 - 1e-4, 1.0):
        obj.lissom.layers[0].weight = weight
        poses[weight] = play(obj, range(1, 40))
    assert measure.centimeters(poses[0.0], poses[1e-4]) < 0.5
    assert measure.centimeters(poses[1.0], poses[1 - 1e-4]) < 0.5


@pytest.mark.slow
@pytest.mark.parametrize("source", [stride, retarget])
def test_a_character_without_a_root_stops_where_it_is(source, obj):
    with scenes.editing(obj) as bones:
        bones.remove(bones["root"])
    obj = scenes.in_centimeters_with_random_rolls(obj, [1])
    source(obj)
    full = track(obj)
    fade(obj, OUT_AND_IN)
    faded = track(obj)
    assert np.abs(faded[STOPPED, :2] - full[35, :2]).max() < 0.1
    assert np.abs(faded[-1, :2] - full[80, :2]).max() < 0.15
