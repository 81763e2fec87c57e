"""The Stride layer on other bodies, and with their own cycles."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import lissom
from lissom.addon.blender.data import versions
from lissom.addon.blender.live import problems
from lissom.addon.demo.character import anatomy
from support import data, measure, scenes, walking
from support.measure import places, play
from support.walking import Footwork, add_stride, all_frames, generator, key_parameter

slow = pytest.mark.slow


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


@pytest.mark.slow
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
    assert measure.centimeters(play(obj, range(1, 40, 3)), wanted) < 3


def test_a_mirrored_object_keeps_its_feet():
    obj, _ = generator()
    obj.scale.x = -1
    walking.put_on_course(obj, "curved", "uphill")
    obj.lissom.parameters["speed"].value = 3
    feet = Footwork(obj, "uphill")
    assert (feet.slide < 1, feet.penetration < 0.5, feet.contact_share > 0.25) == (True,) * 3


def walk_and_run(obj):
    """Slide in centimeters at the size of a person, the share of contact, and the balls' bones."""
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = 60, 1, 330
    lissom.add_preset(obj, "walk_and_run")
    markup = obj.lissom.markup
    scale = markup.size * obj.matrix_world.median_scale / 0.851
    obj.lissom.layers[0].stride.travel.mode = "ROOT"
    speeds = {0.4: 0, 1: 1.4, 2.5: 1.4, 3.5: 6, 4: 6, 5: 0}
    key_parameter(obj, "speed", {at: speed * scale**0.5 for at, speed in speeds.items()})
    bones = [chain.last for chain in markup.chains if chain.role == "LEG"]
    balls = places(play(obj, all_frames(), bones)) / scale
    lifts = balls[..., 2] - balls[[0, -1], :, 2].min(axis=0)  # a foot may set off early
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
    obj.lissom.keep_clear = False  # it lifts a paw for its skin, and this measures the joints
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
    bpy.ops.lissom.rip_cycle(action=sprint.name, gait="RUN")
    settings.run.cycle, obj.lissom.parameters["speed"].value = (
        None if rips else sprint,
        settings.run.speed,
    )
    assert places(play(obj, frames, ["DEF-hips"]))[:, 0, 2].mean() == pytest.approx(
        source.mean(), abs=0.08
    )
