"""The skin keeps out of the ground and out of itself, whichever layers move it."""

import random

import bpy
import numpy as np
import pytest
from mathutils import Vector

import lissom
from lissom.addon.blender.live import problems
from lissom.addon.demo.character import anatomy, mannequin
from support import creatures, data, measure, preset_sweep, retargeting, scenes, walking
from support.skin_figures import Probe

HUMANS = [
    data.LIBRARY,
    "characters/gdquest_mannequiny.glb",
    "characters/quaternius_male_unreal_names.glb",
    "characters/rocketbox_male_01_bip01.fbx",
]
FRAMES = range(1, 41)


@pytest.fixture
def person(scene):
    scene.frame_end = FRAMES[-1]
    lissom.set_up_character(obj := mannequin.add(scene))
    return obj


def with_preset(obj, preset):
    preset_sweep.put_on(obj, preset)
    lissom.refresh()
    return obj.lissom.layers[0]


def figures(obj, frames=FRAMES):
    lissom.refresh()
    probe = Probe(obj)
    return probe.figures(*probe.play(frames))


def jolt(obj, bone):
    path = measure.places(measure.play(obj, FRAMES, [bone]))[:, 0]
    return np.linalg.norm(np.diff(path, 2, axis=0), axis=1).max()


def turning(obj, target, axis, degrees, side="BOTH"):
    """A Modifier with one operation, at its peak on frame 10 or so."""
    modifier = lissom.add_layer(obj, "modifier").modifier
    operation = modifier.operations[0]
    operation.target, operation.channel, operation.side = target, "ROTATION", side
    operation.axis, operation.amount = axis, degrees
    lissom.add_trigger(obj, modifier.trigger, 5)


def hang_arms(obj):
    for side, sign in (("L", 1), ("R", -1)):
        point_bone(obj, f"upper_arm.{side}", (0.2 * sign, 0, -1))


def point_bone(obj, name, way):
    bpy.context.view_layer.update()
    bone = obj.pose.bones[name]
    turn = bone.vector.rotation_difference(Vector(way)).to_matrix().to_4x4()
    turned = turn @ bone.matrix
    turned.translation = bone.head
    bone.matrix = turned
    bpy.context.view_layer.update()


def test_arms_are_kept_out_of_the_thighs_unless_keep_clear_is_off(person):
    hang_arms(person)
    turning(person, "UPPER_ARM", "FORWARD", 22, "MIRRORED")
    assert figures(person).inside < 2
    kept = jolt(person, "hand.L")
    person.lissom.keep_clear = False
    assert figures(person).inside > 4
    assert kept < 1.3 * jolt(person, "hand.L")


def test_what_the_animator_posed_inside_the_body_stays_there(person):
    point_bone(person, "upper_arm.L", (-0.15, 0, -1))
    posed = measure.pose(person, ["upper_arm.L", "hand.L"])
    turning(person, "HEAD", "UP", 30)
    assert figures(person).inside > 4
    measure.assert_same(measure.play(person, [10], ["upper_arm.L", "hand.L"])[0], posed)


@pytest.mark.parametrize(("target", "degrees"), [("FOREARM", -40), ("SHIN", 40)])
def test_no_hinge_bends_backward(person, target, degrees):
    hang_arms(person)
    turning(person, target, "RIGHT", degrees)
    assert figures(person).backward < 1
    person.lissom.keep_clear = False
    assert figures(person).backward > 20


@pytest.mark.slow
def test_a_recoil_keeps_a_grip_of_two_hands():
    obj = scenes.open_data(data.LIBRARY, "Pistol_Idle_Loop")
    lissom.set_up_character(obj)
    hands = ["DEF-hand.L", "DEF-hand.R"]

    def grip():
        left, right = measure.play(obj, range(1, 20), hands).swapaxes(0, 1)
        return np.linalg.inv(right) @ left, right

    before, aim = grip()
    with_preset(obj, "pistol_recoil")
    after, kicked = grip()
    assert measure.centimeters(aim, kicked) > 3
    assert measure.centimeters(before, after) < 0.5


@pytest.mark.slow
def test_a_stretch_straightens_the_knees_of_a_rig_without_a_root():
    obj = preset_sweep.opened("characters/rocketbox_male_01_bip01.fbx")
    with_preset(obj, "squash_and_stretch")
    probe = Probe(obj)
    points, posed = probe.play(FRAMES)
    tallest = points[..., 2].max(axis=1).argmax()
    assert points[tallest, :, 2].max() > 1.08 * probe.rest[:, 2].max()
    assert probe.flexions(posed)[tallest, 1:3].max() < 20
    assert probe.slide(points) < 0.5


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["roll", "flip"])
def test_a_tumble_from_a_stand_neither_sinks_nor_skids(person, preset):
    with_preset(person, preset)
    sink, _, slide, *_ = figures(person)
    assert sink < 0.5
    assert slide < 0.5


@pytest.mark.slow
def test_a_roll_plants_a_hand_goes_over_a_shoulder_and_travels(person):
    with_preset(person, "roll")
    bones = ["hand.L", "upper_arm.L", "upper_arm.R", "root"]
    hand, left, right, root = measure.places(measure.play(person, FRAMES, bones)).swapaxes(0, 1)
    (planted, *_) = measure.contacts(hand[:, 2], 0.08, ground=0.04)
    assert measure.slide(hand, [planted]) < 8
    landing = np.argmax(right[:, 2] < 0.25)
    assert left[landing, 2] > right[landing, 2] + 0.08
    assert 1.4 < -root[-1, 1] < 1.8


@pytest.mark.slow
def test_presets_run_on_a_character_with_poses_of_its_own(person):
    lissom.create_poses(person)
    for preset in ("shove", "shot", "roll", "flip", "jump", "walk_and_run"):
        assert problems.of_layer(person, with_preset(person, preset)) == []


@pytest.mark.slow
def test_a_limp_chibi_topples():
    obj = preset_sweep.opened("characters/kaykit_knight.glb")
    with_preset(obj, "fall")
    standing, fallen = measure.play(obj, [1, 60], ["head"])[:, 0, :3, 1]
    assert np.degrees(Vector(standing).angle(Vector(fallen))) > 50


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["roll", "heavy_land"])
def test_a_long_tail_stays_above_the_floor(preset):
    obj = preset_sweep.opened("rigs/quaternius_raptor.glb")
    before = figures(obj).sink
    with_preset(obj, preset)
    assert figures(obj).sink < before + 1


def test_a_swinging_tail_stays_above_a_slope():
    obj = preset_sweep.opened("characters/khronos_fox.glb")
    size = np.ptp(Probe(obj).rest[:, 2])
    corners = [(x * size, y * size, 0.45 * y * size) for y in (-9, 9) for x in (-9, 9)]
    slope = scenes.mesh_collection("Slope", corners, [(0, 1, 3, 2)])
    feet = lissom.add_layer(obj, "plant_feet").plant_feet
    feet.ground, feet.collection = "MESHES", slope
    lissom.add_preset(obj, "tail")[0].secondary.gravity = 1.0

    def deepest():
        lissom.refresh()
        probe = Probe(obj)
        tail = probe.play(range(1, 20))[0][:, probe.of([probe.body.skeleton.index["b_Tail01_012"]])]
        return (0.45 * tail[..., 1] - tail[..., 2]).max() * probe.cm

    assert deepest() < 1
    obj.lissom.keep_clear = False
    assert deepest() > 20


@pytest.mark.slow
def test_long_toes_stay_out_of_stairs(scene):
    obj = scenes.open_data("characters/robot_expressive.glb")
    lissom.set_up_character(obj)
    probe, size = Probe(obj), obj.lissom.markup.size * obj.matrix_world.median_scale
    tread, riser = 1.1 * size, 0.25 * size
    profile = [(-9 * size, 0)] + [
        (tread * (n + 1), riser * (n + up)) for n in range(30) for up in (0, 1)
    ]
    walking.add_stride(obj, 1.2, ground=scenes.ground_from_profile(profile))
    obj.lissom.layers[0].stride.travel.mode = "ROOT"
    lissom.refresh()
    feet = probe.play(range(1, 80))[0][:, probe.of([leg.tip for leg in probe.body.legs])]
    along, high = -feet[..., 1] / tread, feet[..., 2]
    assert along.max() > 2.5
    depths = np.minimum(riser * np.floor(along).clip(0) - high, tread * (along % 1))
    assert depths.max() * probe.cm < 2.5


@pytest.mark.slow
def test_a_crawl_bears_on_hands_and_knees_of_other_lengths(scene):
    obj = creatures.skinned(scenes.resized(scenes.WITHOUT_FINGERS, legs=1.25), name="Crawler")
    lissom.set_up_character(obj)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.lissom.retarget_file(
        filepath=str(data.path("takes/accad_male1/Male1_A11_CrawlForward.bvh"))
    )
    frames = range(100, 220)
    assert creatures.skin_heights(obj, frames).min() > -0.01
    for path in measure.places(measure.play(obj, frames, ["hand.L", "shin.R"])).swapaxes(0, 1):
        speeds = np.linalg.norm(np.diff(path, axis=0), axis=1)
        is_planted = (speeds < 0.002) & (path[1:, 2] < 0.1)
        assert is_planted[20:].sum() > 15


@pytest.mark.slow
@pytest.mark.parametrize("is_twin", [False, True])
def test_a_retarget_keeps_the_arms_out_of_a_wide_body(scene, is_twin):
    other = scenes.resized(anatomy.BONES, legs=1.2)
    source = lissom.add_demo_character() if is_twin else retargeting.source_rig(bones=other)
    obj = mannequin.add(scene, "Wide")
    skin = obj.children[0]
    trunk = {skin.vertex_groups[name].index for name in ("hips", "spine", "spine.001", "chest")}
    for vertex in (v for v in skin.data.vertices if v.groups[0].group in trunk):
        vertex.co.x, vertex.co.y = 1.8 * vertex.co.x, 1.8 * vertex.co.y
    lissom.set_up_character(obj)
    retargeting.layer(obj, source)
    assert figures(obj).inside < 3
    obj.lissom.keep_clear = False
    assert figures(obj).inside > 4


@pytest.mark.slow
@pytest.mark.parametrize("name", HUMANS)
def test_presets_keep_within_the_limits_on_people(name):
    data.path(name)
    chosen = random.Random(name).sample(preset_sweep.names(), 8)
    found = dict(preset_sweep.trials(name, chosen))
    assert len(found) > 3
    assert not {p: f for p, f in found.items() if any(np.greater(f, preset_sweep.LIMITS))}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_presets_sink_no_character(seed):
    data.path(data.LIBRARY)
    chance = random.Random(seed)
    name = chance.choice([name for name in preset_sweep.characters() if name not in HUMANS])
    found = dict(preset_sweep.trials(name, chance.sample(preset_sweep.names(), 6)))
    assert found
    assert not {preset: f.sink for preset, f in found.items() if f.sink > preset_sweep.LIMITS.sink}


@pytest.mark.parametrize(
    ("name", "preset", "figure", "most"),
    [
        ("rigs/quaternius_raptor.glb", "jump", "slide", 0.5),  # long toes, and a low jump
        ("characters/robot_expressive.glb", "jump", "slide", 0.5),
        ("rigs/gunner_robot.glb", "flip", "slide", 0.5),  # legs without feet
        ("rigs/kenney_mini_female_a.glb", "shock", "slide", 1.5),  # the hips twist on pegs
        ("rigs/mesh2motion_spider.glb", "walk_and_run", "sink", 1.0),  # a leg at full stretch
        ("rigs/quaternius_walker.glb", "hit_left", "slide", 0.5),  # a straight knee over a hock
        ("characters/robot_expressive.glb", "walk_and_run", "slide", 1.0),  # long feet
    ],
)
def test_odd_feet_neither_skid_nor_sink(name, preset, figure, most):
    assert getattr(dict(preset_sweep.trials(name, [preset]))[preset], figure) < most


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "preset", "bones", "most"),
    [
        ("rigs/quaternius_witch.glb", "roll", ["Hand.L"], 100),
        ("characters/mesh2motion_fox.glb", "flip", ["Head", "Ear_L", "Back_Leg_Upper_L"], 60),
        ("rigs/mesh2motion_horse.glb", "flip", ["back_leg_upper_l", "back_leg_ankle_l"], 60),
        ("rigs/mesh2motion_spider.glb", "shock", ["teeth_tip_l", "teeth_tip_r"], 30),
        ("rigs/quaternius_wasp.glb", "walk_and_run", ["MidLeg1.R", "MidLeg2.L", "TopLeg3.R"], 30),
    ],
)
def test_no_bone_flicks_over(name, preset, bones, most):
    with_preset(obj := preset_sweep.opened(name), preset)
    assert measure.sharpest_turn(obj, bones, preset_sweep.frames_of(preset)) < most


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "preset"),
    [
        ("rigs/quaternius_raptor.glb", "roll"),
        ("rigs/mesh2motion_bird.glb", "roll"),  # wings
        ("rigs/mesh2motion_snake.glb", "roll"),  # many short bones
        ("rigs/mesh2motion_snake.glb", "heavy_land"),
        ("rigs/quaternius_platformer.glb", "roll"),  # long ears on a large head
        ("rigs/godot_platformer_player.glb", "roll"),  # a short thigh over a long shin
        ("characters/robot_expressive.glb", "roll"),
        ("characters/kaykit_knight.glb", "roll"),  # props
        ("characters/kaykit_knight.glb", "crash"),
        ("characters/kaykit_knight.glb", "fall, and get up"),
        ("characters/robot_expressive.glb", "shove, and get up"),
        ("rigs/quaternius_mech_stan.glb", "shove, and get up"),
        ("rigs/quaternius_mech_leela.glb", "shove, and get up"),  # hocks
    ],
)
def test_nothing_turns_over_within_a_frame_on_odd_builds(name, preset):
    added = dict(preset_sweep.trials(name, [preset]))[preset]
    assert added.pop < preset_sweep.LIMITS.pop
    assert added.sink < preset_sweep.LIMITS.sink


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["roll", "flip"])
@pytest.mark.parametrize("name", [data.LIBRARY, "rigs/godot_platformer_player.glb"])
def test_nothing_turns_over_within_a_frame_in_a_tumble_at_a_run(name, preset):
    probe = Probe(obj := preset_sweep.opened(name))
    with_preset(obj, preset)
    lissom.add_preset(obj, "walk_and_run")[0].stride.travel.mode = "ROOT"
    legs = probe.body.size * obj.matrix_world.median_scale
    obj.lissom.parameters["speed"].value = 3.2 * legs**0.5
    assert figures(obj, preset_sweep.frames_of(preset)).pop < preset_sweep.LIMITS.pop


@pytest.mark.parametrize("name", ["characters/khronos_fox.glb", "rigs/mesh2motion_bird.glb"])
def test_an_animal_rolls_over_its_back_along_the_ground(name):
    probe = Probe(obj := preset_sweep.opened(name))
    with_preset(obj, "roll")
    points, posed = probe.play(preset_sweep.frames_of("roll"))
    hips = posed[:, probe._bones([probe.body.hips])[0], :3, :3]
    turns = hips @ np.linalg.inv(hips[0])
    assert turns[:, 2, 2].min() < -0.9  # it is upside down
    assert np.abs(turns[:, 2, 1]).max() < 0.4  # and never on its nose or its tail
    assert points[..., 2].min(axis=1).max() * probe.cm < 10


def test_a_foot_in_the_air_is_not_lowered_until_it_scrapes():
    probe = Probe(obj := preset_sweep.opened("characters/khronos_cesium_man.glb"))
    frames, foot = preset_sweep.frames_of("roll"), probe.of([probe.body.legs[0].tip])
    is_up = probe.play(frames)[0][:, foot, 2].min(axis=1) * probe.cm > 10
    with_preset(obj, "roll")
    assert probe.play(frames)[0][is_up][:, foot, 2].min() * probe.cm > 0
