"""The Stride layer, measured on what Blender evaluates."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import lissom
from lissom.addon.blender import guides, lines, problems, takes, versions
from lissom.addon.blender.demo import anatomy
from lissom.addon.work import finish
from support import data, measure, scenes, walking
from support.measure import places, play
from support.walking import Footwork, add_stride, all_frames, key_parameter

slow = pytest.mark.slow
# A walk, a sprint, a hard stop, and a stroll. It covers 21.3 meters.
SPEEDS = {0: 0, 0.5: 0, 1: 1.4, 3: 1.4, 5: 6, 6: 6, 7: 0, 8: 0, 8.5: 0.6, 9.5: 0.6, 10: 0}


def walker(fps=30, seconds=4):
    scenes.reset(fps, round(seconds * fps) + 1)
    obj = scenes.standing()
    lissom.add_preset(obj, "walk_and_run")
    return obj, obj.lissom.layers[0].stride


def headings(obj, bone="root"):
    forward = -play(obj, all_frames(), [bone])[:, 0, :2, 1]
    return np.degrees(np.unwrap(np.arctan2(forward[:, 0], -forward[:, 1])))


@pytest.mark.parametrize(
    ("path", "ground"),
    [
        pytest.param(path, ground, marks=() if path == "curved" and "down" not in ground else slow)
        for path in walking.PATHS
        for ground in walking.GROUNDS
    ],
)
def test_feet_hold_from_rest_to_a_sprint(path, ground):
    obj, settings = walker(seconds=11)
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


@pytest.mark.parametrize("carrier", ["root", "object", "constraint"])
def test_keyed_travel_is_unchanged_and_faced(carrier, scene):
    obj = scenes.standing()
    keys = {10: (0, 0, 0), 50: (2, -2, 0), 100: (6, 1, 0)}
    if carrier == "constraint":
        follow = obj.constraints.new("FOLLOW_PATH")
        follow.target, follow.use_fixed_location = (
            lines.add(scene, "Path", list(keys.values())),
            True,
        )
        scenes.key(follow, "offset_factor", {10: 0, 100: 1}, "BEZIER")
    else:
        scenes.key(
            obj if carrier == "object" else obj.pose.bones["root"], "location", keys, "BEZIER"
        )
    given = play(obj, all_frames(), ["root"])
    lissom.add_preset(obj, "walk_and_run")
    assert measure.centimetres(play(obj, all_frames(), ["root"]), given) < measure.SAME_CM
    feet = Footwork(obj)
    assert feet.slide < 1
    assert feet.penetration < 0.5
    velocity = np.gradient(places(given)[:, 0], axis=0)[70:85]
    wanted = np.degrees(np.arctan2(velocity[:, 0], -velocity[:, 1]))
    assert np.abs(headings(obj)[70:85] - wanted).max() < 4
    obj.lissom.layers[0].stride.facing = "KEYED"
    measure.assert_same(play(obj, all_frames(), ["root"]), given)
    assert Footwork(obj).slide < 1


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
    for step in (170, 85):
        settings.run.step = step
        drops.append(np.ptp(places(play(obj, all_frames(), ["hips"]))[:, 0, 2]))
    assert drops[1] / drops[0] == pytest.approx(0.25, rel=0.02)
    step_time = 1.7 * obj.lissom.markup.size / 3.6
    assert drops[0] / 2 * (2 * math.pi / step_time) ** 2 == pytest.approx(9.81, rel=0.02)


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
    assert [strides[1], strides[3]] == pytest.approx([2 * 0.8 * 0.851, 2 * 1.5 * 0.851], rel=0.01)
    assert hips[0] < hips[1] - 0.15


@pytest.mark.parametrize("speed", [0.5, 6])
def test_a_stop_settles_into_the_standing_pose(speed):
    obj, settings = walker()
    settings.travel.mode = "STRAIGHT"
    key_parameter(obj, "speed", {1: 0, 1.3: speed, 2: speed, 2.03: 0})
    poses = play(obj, [1, 115, 121])
    assert measure.centimetres(poses[1], poses[2]) < 0.05
    poses[2, :, :3, 3] -= poses[2, :1, :3, 3]
    assert measure.centimetres(poses[2], poses[0]) < 2.5


@pytest.mark.parametrize(
    ("speed", "mode"),
    [
        (1.1, "IN_PLACE"),
        (4.3, "STRAIGHT"),
        *(pytest.param(s, "STRAIGHT", marks=slow) for s in (0.4, 2.2, 6)),
    ],
)
def test_a_constant_speed_bakes_to_a_seamless_loop(speed, mode):
    obj, settings = walker(seconds=47 / 30)
    settings.travel.mode, obj.lissom.parameters["speed"].value = mode, speed
    lissom.bake_action(obj)
    poses = play(obj, all_frames())
    assert -poses[-1, 0, 1, 3] == pytest.approx(speed * 47 / 30 * (mode == "STRAIGHT"), abs=1e-4)
    poses[..., :3, 3] -= poses[:, :1, :3, 3]
    assert measure.centimetres(poses[-1], poses[0]) < 0.05
    joints = places(poses[:-1])
    jolts = np.linalg.norm(
        np.diff(np.vstack([joints[-1:], joints, joints[:1]]), 2, axis=0), axis=-1
    )
    assert jolts[0].max() <= 1.1 * jolts[1:].max()


@pytest.mark.parametrize("points", [[(1, 2, 0)], [(1, 2, 0)] * 3, [(1, 2, 0), (1, 2, 1e-3)]])
def test_a_path_of_no_length_causes_no_spin(points):
    obj, settings = walker(seconds=1)
    obj.rotation_euler.z = 0.7
    settings.travel.path = lines.add(bpy.context.scene, "Path", points)
    assert np.isfinite(play(obj, all_frames())).all()
    assert headings(obj) == pytest.approx(math.degrees(0.7), abs=0.01)


@pytest.mark.parametrize("speed", [0, 1.4])
@pytest.mark.parametrize("interpolation", ["CONSTANT", "LINEAR"])
def test_a_teleport_causes_no_spin_and_no_stretch(speed, interpolation):
    obj, _ = walker()
    root = obj.pose.bones["root"]
    scenes.key(
        root,
        "location",
        {f: (20 * (f > 60), 15 * (f > 60) - speed * f / 30, 0) for f in (1, 60, 61, 121)},
    )
    for curve in measure.fcurves(obj.animation_data.action):
        curve.keyframe_points[1].interpolation = interpolation
    lissom.refresh()
    poses = play(obj, all_frames(), ["root", "hips", "head", *scenes.BALLS])
    assert np.abs(headings(obj)).max() < 0.1
    around = places(poses) - places(poses)[:, :1]
    assert np.abs(around[:, 1:3, :2]).max() < 0.2
    assert around[:, 1, 2].min() > 0.86


def test_a_closed_path_goes_round_and_an_open_one_ends_gently():
    obj, settings = walker()
    bpy.ops.curve.primitive_bezier_circle_add(radius=1.5)
    settings.travel.path, obj.lissom.parameters["speed"].value = bpy.context.object, 3
    assert abs(headings(obj)[-1] - headings(obj)[0]) == pytest.approx(math.degrees(12 / 1.5), abs=2)
    bpy.ops.curve.primitive_nurbs_path_add(radius=2)
    settings.travel.path = bpy.context.object
    bpy.context.object.data.bevel_depth = 0.3
    along = places(play(obj, all_frames(), ["root"]))[:, 0]
    assert along[[0, -1]] == pytest.approx(np.array([(-4, 0, 0), (4, 0, 0)]), abs=1e-3)
    assert np.abs(np.diff(along[:, 0], 2)).max() * 30**2 < 5.1


def test_editing_the_path_updates_the_motion():
    obj, settings = walker(seconds=2)
    settings.travel.path = lines.add(bpy.context.scene, "Path", walking.PATHS["straight"])
    lissom.refresh()
    settings.travel.path.data.splines[0].bezier_points[1].co = (30, 0, 0)
    lissom.refresh()
    assert places(play(obj, [61], ["root"]))[0, 0] == pytest.approx((2.8, 0, 0), abs=1e-3)


def six_legged():
    bones = [anatomy.BoneSpec("root", "", (0, 0, 0), (0, 0.3, 0), anatomy.UP)]
    spine = [(0, y, 0.55) for y in (0.6, 0.0, -0.6, -0.9, -1.2)]
    bones += anatomy.chain(["hips", "spine", "chest", "head"], "root", spine, anatomy.UP)
    for row, parent in enumerate(["hips", "spine", "chest"]):
        y = 0.6 - 0.6 * row
        points = [(0.15, y, 0.55), (0.17, y - 0.12, 0.3), (0.17, y, 0.07), (0.17, y - 0.08, 0.01)]
        left = anatomy.chain(
            [f"{part}{row}.L" for part in ("thigh", "shin", "foot")], parent, points
        )
        bones += [*left, *(bone.mirrored() for bone in left)]
    return scenes.standing("Beetle", bones)


def phases_of(obj, bones):
    """How far into the first foot's cycle each foot is furthest ahead."""
    points = places(play(obj, all_frames()[:-1], [obj.lissom.markup.hips, *bones]))
    ahead = points[:, :1, 1] - points[:, 1:, 1]
    waves = np.fft.rfft(ahead - ahead.mean(axis=0), axis=0)
    main = waves[np.abs(waves[:, 0]).argmax()]
    return -np.angle(main / main[0]) / (2 * np.pi)


def assert_phases(found, wanted):
    assert np.abs((found - wanted + 0.5) % 1 - 0.5).max() < 0.04


def test_six_legs_step_in_any_order(scene):
    obj = six_legged()
    settings = add_stride(obj, 0.9)
    feet = [f"foot{row}.{side}" for side in "LR" for row in range(3)]
    assert_phases(phases_of(obj, feet), [0, 0.5, 0, 0.5, 0, 0.5])
    settings.pattern = "WAVE"
    assert_phases(phases_of(obj, feet), np.arange(6) / 6)
    entry = settings.legs.add()
    entry.bone, entry.phase = "shin1.R", 0.1
    assert_phases(phases_of(obj, feet), [0, 1 / 6, 2 / 6, 3 / 6, 0.1, 5 / 6])
    entry.bone = "head"
    lissom.refresh()
    assert problems.of(obj) == ["Stride: The bone 'head' is not in a leg."]


def test_a_cycle_stands_in_for_the_key_poses(scene):
    obj = scenes.runner()
    run, clip = (
        obj.animation_data.action,
        play(obj, np.arange(1, 21, 0.25), ["root", "hand.L", "head"]),
    )
    versions.assign(obj, None)
    settings = add_stride(obj, 3.6)
    settings.run.cycle = run
    feet = Footwork(obj)
    assert feet.slide < 1
    assert np.diff([s.start for s in feet.stances[0]]).mean() == pytest.approx(20, abs=0.3)
    strode = play(obj, range(1, 21), ["root", "hand.L", "head"])
    clip, strode = (places(poses)[:, 1:] - places(poses)[:, :1] for poses in (clip, strode))
    assert np.linalg.norm(strode[:, None] - clip, axis=-1).max(axis=-1).min(axis=1).max() < 0.04
    obj.lissom.parameters["speed"].value = 2.3
    assert Footwork(obj).slide < 1
    settings.run.cycle = scenes.side_action(
        obj, "Nod", {("head", "scale"): {1: (1, 1, 1), 9: (2, 2, 2)}}
    )
    lissom.refresh()
    assert problems.of(obj) == ["Stride: 'Nod' has no steps that go forward."]


@pytest.mark.parametrize("side", [-1, 1])
def test_a_run_takes_to_a_wall_beside_it(side):
    obj, settings = walker(fps=60, seconds=3)
    settings.travel.mode, obj.lissom.parameters["speed"].value = "STRAIGHT", 4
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


def test_a_rest_pose_under_the_floor_walks_on_it(scene):
    """Motion capture has its hips at the origin at rest."""
    obj = scenes.standing()
    obj.data.transform(Matrix.Translation((0, 0, -0.96)))
    obj.pose.bones["hips"].location.y = 0.9
    add_stride(obj, 1.4)
    balls = places(play(obj, all_frames(), scenes.BALLS))
    assert balls[..., 2].min() == pytest.approx(walking.SOLE, abs=0.01)


def test_a_rest_pose_that_leans_back_is_stood_up(scene):
    obj = scenes.standing()
    add_stride(obj, 2.0)
    wanted = play(obj, range(1, 40, 3))
    obj = scenes.standing("Leaning")
    with scenes.editing(obj) as bones:
        for bone in bones[1:]:
            bone.transform(Matrix.Translation((0, 0, 0.3)) @ Matrix.Rotation(-0.8, 4, (1, 0.3, 0)))
    add_stride(obj, 2.0)
    assert measure.centimetres(play(obj, range(1, 40, 3)), wanted) < 3


def test_a_turn_that_is_keyed_on_the_spot_is_stepped_through():
    obj, _ = walker(seconds=5)
    scenes.key(obj, "location", {1: (0, 0, 0), 50: (0, -2, 0)}, "BEZIER")
    scenes.key(obj, "rotation_euler", {70: (0, 0, 0), 110: (0, 0, math.pi)}, "BEZIER")
    lissom.refresh()
    assert headings(obj)[[55, -1]] == pytest.approx([0, 180], abs=0.5)
    assert Footwork(obj).slide < 1


@pytest.mark.parametrize("ground", ["upstairs", "downstairs"])
def test_a_sprint_on_stairs_keeps_the_knees_clear(ground):
    obj, _ = walker(fps=60, seconds=1.5)
    walking.put_on_course(obj, "straight", ground)
    obj.lissom.parameters["speed"].value = 6
    shins = play(obj, all_frames(), ["shin.L", "shin.R"])
    assert walking.heights(places(shins), ground).min() > 0.15
    assert measure.degrees(shins[1:], shins[:-1]) < 40


@pytest.mark.parametrize("height", [-2.0, 0.7])
def test_a_cliff_is_fallen_from_or_hopped_onto(height):
    obj, settings = walker(seconds=3)
    settings.travel.mode, obj.lissom.parameters["speed"].value = "STRAIGHT", 3
    settings.ground = scenes.ground_from_profile([(-9, 0), (4, 0), (4, height), (30, height)])
    hips, *balls = np.moveaxis(places(play(obj, all_frames(), ["hips", *scenes.BALLS])), 1, 0)
    assert hips[[20, -1], 2] == pytest.approx([0.88, 0.88 + height], abs=0.05)
    assert np.abs(np.diff(hips[:, 2])).max() * 30 < 1.15 * math.sqrt(2 * 9.81 * abs(height))
    assert np.array(balls)[:, -25:, 2].min() == pytest.approx(height + walking.SOLE, abs=0.005)


def test_an_export_covers_the_scene_and_not_only_the_keys_on_speed():
    obj, _ = walker()
    key_parameter(obj, "speed", {0.5: 0, 1: 2})
    take = finish(takes.over_clip(obj, bpy.context.scene))
    assert (take.first, take.last) == (1, 121)


def test_a_steady_circle_loops_too():
    obj, settings = walker(seconds=2)
    ring = [(3 * math.cos(a), 3 * math.sin(a), 0) for a in np.arange(4000) * math.tau / 4000]
    settings.travel.path = lines.add(bpy.context.scene, "Ring", ring)
    settings.travel.path.data.splines[0].type = "POLY"
    settings.travel.path.data.splines[0].use_cyclic_u = True
    obj.lissom.parameters["speed"].value = 3
    first, last = (np.linalg.inv(pose[0]) @ pose for pose in play(obj, [1, 61]))
    assert measure.centimetres(first, last) < 0.5


def test_the_button_sets_a_walking_speed_for_the_size_and_takes_a_selected_curve(scene):
    obj = scenes.standing()
    obj.scale, path = (4, 4, 4), lines.add(scene, "Path", walking.PATHS["curved"])
    path.select_set(True)
    bpy.ops.lissom.add_preset(preset="walk_and_run")
    assert obj.lissom.parameters["speed"].value == pytest.approx(2.8, rel=0.01)
    travel = obj.lissom.layers[0].stride.travel
    assert travel.path == path
    bpy.ops.lissom.add_landmark(path=travel.path_from_id("path"))
    assert travel.path.name == "Mannequin Path"
    assert places(play(obj, [120], ["root"]))[0, 0, 1] < -10


def test_a_mirrored_object_keeps_its_feet():
    obj, _ = walker()
    obj.scale.x = -1
    walking.put_on_course(obj, "curved", "uphill")
    obj.lissom.parameters["speed"].value = 3
    feet = Footwork(obj, "uphill")
    assert (feet.slide < 1, feet.penetration < 0.5, feet.contact_share > 0.25) == (True,) * 3


def test_past_its_limits_it_says_so():
    obj, settings = walker()
    settings.travel.mode, obj.lissom.parameters["speed"].value = "STRAIGHT", 1e9
    settings.ground = scenes.ground_from_profile(walking.GROUNDS["flat"])
    lissom.refresh()
    assert "50,000 leg lengths" in problems.of(obj)[0]
    bpy.context.scene.render.fps_base, bpy.context.scene.frame_end = 120, 1000
    lissom.refresh()
    assert "over an hour" in problems.of(obj)[0]


def test_plant_feet_does_not_fit_the_steps_to_the_ground_twice():
    obj, settings = walker(seconds=2)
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
    assert np.ptp(before[:, 2]) * math.pi == pytest.approx(2 * 0.8 * 0.851, rel=0.01)
    scene.frame_set(31, subframe=0.1)
    moved = np.linalg.norm(guides.wheel_lines(obj) - before, axis=1)
    assert moved[before[:, 2].argmin()] < 0.1 * moved[before[:, 2].argmax()]


def walk_and_run(obj):
    """Slide in centimeters at the size of a person, the share of contact, and the balls' bones."""
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = 60, 1, 330
    lissom.add_preset(obj, "walk_and_run")
    markup = obj.lissom.markup
    scale = markup.size * obj.matrix_world.median_scale / 0.851
    obj.lissom.layers[0].stride.travel.mode = "STRAIGHT"
    speeds = {0.4: 0, 1: 1.4, 2.5: 1.4, 3.5: 6, 4: 6, 5: 0}
    key_parameter(obj, "speed", {at: speed * scale**0.5 for at, speed in speeds.items()})
    bones = [chain.last for chain in markup.chains if chain.role == "LEG"]
    balls = places(play(obj, all_frames(), bones)) / scale
    lifts = balls[..., 2] - balls[0, :, 2]
    stances = [measure.contacts(lift, ground=0) for lift in lifts.T]
    share = sum(s.stop - s.start for own in stances for s in own) / lifts.size
    slide = max(measure.slide(balls[:, leg], own) for leg, own in enumerate(stances))
    return slide, -100 * lifts.min(), share


@slow
@pytest.mark.parametrize(
    "name",
    [
        data.LIBRARY,
        "characters/kaykit_knight.glb",
        "characters/rocketbox_male_01_bip01.fbx",
        "characters/gdquest_mannequiny.glb",
        "characters/mesh2motion_fox.glb",
    ],
)
def test_public_characters_keep_their_feet(name):
    obj = scenes.open_data(name)
    lissom.set_up_character(obj)
    versions.assign(obj, None)
    slide, penetration, share = walk_and_run(obj)
    assert (slide < 1, penetration < 0.5, share > 0.35) == (True,) * 3, (slide, penetration, share)


@slow
@pytest.mark.parametrize("ik_fk", [0.0, 1.0])
def test_rigify_keeps_its_feet(rigify_file, ik_fk):
    obj = scenes.open_file(rigify_file)
    for bone in obj.pose.bones:
        if "IK_FK" in bone:
            bone["IK_FK"] = ik_fk
    slide, penetration, share = walk_and_run(obj)
    assert (slide < 1, penetration < 0.5, share > 0.35) == (True,) * 3, (slide, penetration, share)


@slow
def test_a_fox_trots_and_takes_its_own_walk():
    obj = scenes.open_data("characters/mesh2motion_fox.glb")
    lissom.set_up_character(obj)
    versions.assign(obj, None)
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 1, 121
    settings = add_stride(obj, 3.0)
    feet = [f"{end}_Leg_Foot_{side}" for end in ("Back", "Front") for side in "LR"]
    assert_phases(phases_of(obj, feet), [0, 0.5, 0.5, 0])
    settings.walk.cycle, obj.lissom.parameters["speed"].value = bpy.data.actions["Walk"], 0.6
    strode = phases_of(obj, feet)
    versions.assign(obj, settings.walk.cycle)
    obj.lissom.live, bpy.context.scene.frame_end = False, round(settings.walk.cycle.frame_range[1])
    assert np.abs((strode - phases_of(obj, feet) + 0.5) % 1 - 0.5).max() < 0.1
    assert problems.of(obj) == []


@slow
@pytest.mark.parametrize("rips", [False, True])
def test_a_sprint_clip_keeps_its_height_at_its_own_speed(rips):
    obj = scenes.open_data(data.LIBRARY, "Sprint_Loop")
    sprint, frames = obj.animation_data.action, range(1, 21)
    source = places(play(obj, frames, ["DEF-hips"]))[:, 0, 2]
    versions.assign(obj, None)
    settings = add_stride(obj, 0.0, loop=False)
    bpy.ops.lissom.rip_poses(action=sprint.name, gait="RUN")
    settings.run.cycle, obj.lissom.parameters["speed"].value = (
        None if rips else sprint,
        settings.run.speed,
    )
    assert places(play(obj, frames, ["DEF-hips"]))[:, 0, 2].mean() == pytest.approx(
        source.mean(), abs=0.08
    )
