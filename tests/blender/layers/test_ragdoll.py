"""The Ragdoll layer, by what Blender shows of it."""

import math
import sys

import bpy
import numpy as np
import pytest
from mathutils import Quaternion, Vector

import lissom
from lissom.addon.blender.data import versions
from lissom.addon.blender.data.face import shape_keys
from lissom.addon.blender.live import problems, scheduler
from lissom.addon.demo import stage
from lissom.addon.demo.character import mannequin
from lissom.addon.demo.scenes import ragdoll
from lissom.addon.motion.ragdoll import simulation
from support import data, measure, processes, scenes
from support.measure import assert_same, places, play


@pytest.fixture
def hero(tmp_path_factory):
    """Running, with a skin."""

    def build():
        obj = mannequin.add(bpy.context.scene)
        versions.assign(obj, mannequin.run_cycle(obj, bpy.context.scene, travels=True))
        bpy.context.scene.frame_end = 180

    return scenes.built_once(tmp_path_factory.getbasetemp() / "faller.blend", build)


def add(obj, strength=0.0, frame=20, **settings):
    layer = lissom.add_layer(obj, "ragdoll")
    obj.lissom.parameters["strength"].value = strength
    for name, value in settings.items():
        setattr(layer.ragdoll, name, value)
    lissom.add_trigger(obj, "ragdoll", frame)
    lissom.refresh()
    return layer


def skin(obj, frame):
    bpy.context.scene.frame_set(frame)
    found = []
    for mesh in (own for own in shape_keys.of(obj) if own.find_armature()):
        shown = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
        world = np.array(shown.matrix_world)
        found += [np.array([v.co for v in shown.data.vertices]) @ world[:3, :3].T + world[:3, 3]]
    return np.vstack(found)


def jolts(obj, frames):
    """The largest change of a joint's velocity on each frame, in centimeters a frame."""
    return 100 * np.linalg.norm(np.diff(places(play(obj, frames)), 2, axis=0), axis=-1).max(axis=1)


def hinges(obj, frames):
    """Degrees of each knee and elbow, about the axis that it bends on when it is bent most."""
    found = []
    for chain in (own for own in obj.lissom.markup.chains if own.middle and own.end):
        poses = play(obj, frames, [chain.first, chain.middle, chain.end])
        upper, lower = np.diff(places(poses), axis=1).swapaxes(0, 1)
        axes = np.einsum("sji,sj->si", poses[:, 0, :3, :3], np.cross(upper, lower))
        axes /= np.linalg.norm(poses[:, 0, :3, 0], axis=-1, keepdims=True)
        usual = axes[np.linalg.norm(axes, axis=1).argmax()]
        found += [
            np.degrees(np.arctan2(axes @ usual / np.linalg.norm(usual), (upper * lower).sum(1)))
        ]
    return np.array(found)


@pytest.mark.slow
def test_it_starts_and_recovers_without_a_pop_and_where_it_lies(hero):
    bare, usual = play(hero, range(1, 21)), jolts(hero, range(1, 30)).max()
    bpy.context.scene.frame_end = 230
    add(hero, recovers=True, duration=3)
    assert_same(play(hero, range(1, 21)), bare)
    assert jolts(hero, range(19, 23)).max() < usual
    assert jolts(hero, range(107, 225)).max() < 1.5 * usual
    hips, root = places(play(hero, [110], ["hips", "root"]))[0]
    assert hips[2] < 0.3
    assert np.linalg.norm((hips - root)[:2]) < 0.15
    assert places(play(hero, [225], ["hips"]))[0, 0, 2] > 0.8
    assert problems.of(hero) == []


@pytest.mark.slow
@pytest.mark.parametrize("reflexes", [0, 1])
def test_it_falls_as_gravity_says_and_flails_if_it_can(hero, reflexes):
    hero.location.z = 30
    add(hero, reflexes=reflexes)
    shares = {"hips": 11, "spine": 11, "spine.001": 11, "chest": 11, "head": 7}
    for side in "LR":
        limbs = {
            "thigh": 14,
            "shin": 4.3,
            "foot": 1.4,
            "upper_arm": 2.7,
            "forearm": 1.6,
            "hand": 0.6,
        }
        shares |= {f"{bone}.{side}": share for bone, share in limbs.items()}
    frames, poses = np.arange(25, 80), play(hero, range(25, 80), shares)
    middles = places(poses) + 0.5 * poses[..., :3, 1] * [
        [hero.data.bones[b].length] for b in shares
    ]
    heights = np.average(middles[..., 2], axis=1, weights=list(shares.values()))
    assert 2 * np.polyfit(frames / 30, heights, 2)[0] == pytest.approx(-9.81, rel=0.02)
    hand = places(
        np.linalg.inv(play(hero, range(55, 80), ["chest"])) @ play(hero, range(55, 80), ["hand.L"])
    )
    assert (np.ptp(hand, axis=0).max() > 0.35) == bool(reflexes)


@pytest.mark.slow
def test_at_full_strength_it_follows_a_walk_and_at_half_it_holds_its_pose(scene):
    obj = mannequin.add(scene)
    lissom.add_layer(obj, "stride")
    obj.lissom.parameters["speed"].value = 1.4
    walk, bones = play(obj, range(20, 120)), range(len(obj.pose.bones))
    add(obj, 1.0)
    followed = play(obj, range(20, 120))
    errors = [measure.degrees(followed[f, b], walk[f, b]) for f in range(0, 100, 3) for b in bones]
    assert 0.05 < np.mean(errors) < 5
    obj.lissom.parameters["strength"].value, obj.lissom.layers["Ragdoll"].ragdoll.reflexes = 0.5, 0
    assert places(play(obj, [120], ["hips"]))[0, 0, 2] < 0.4
    assert np.ptp(hinges(obj, [30, 120]), axis=1).max() < 15


@pytest.mark.slow
@pytest.mark.parametrize(("forward", "is_braced"), [(2.5, True), (-2.5, False)])
def test_the_arms_go_out_to_the_ground_in_front_and_else_it_curls_up(scene, forward, is_braced):
    obj = mannequin.add(scene)
    obj.location.z, obj.rotation_euler.x = 2.5, math.copysign(math.pi / 2, forward)
    add(obj, frame=1, reflexes=1)
    shoulder, hand = places(play(obj, [17], ["upper_arm.L", "hand.L"]))[0]
    assert (shoulder[2] - hand[2] > 0.35) == is_braced
    assert (hinges(obj, [17]).min() > 45) != is_braced


@pytest.mark.slow
def test_a_masked_arm_hangs_and_the_rest_is_untouched(hero):
    others = [b.name for b in hero.data.bones if not b.name.endswith(".L")]
    bare = play(hero, range(1, 120, 5), others)
    add(hero).mask.region = "BONES"
    hero.lissom.layers[0].mask.bones.add().bone = "upper_arm.L"
    lissom.refresh()
    assert_same(play(hero, range(1, 120, 5), others), bare)
    shoulder, hand = places(play(hero, range(60, 120, 3), ["upper_arm.L", "hand.L"])).swapaxes(0, 1)
    assert np.mean(shoulder[:, 2] - hand[:, 2]) > 0.42


@pytest.mark.slow
def test_it_comes_to_rest_on_the_stairs_as_they_look(scene):
    obj, stairs = ragdoll.build(), bpy.data.objects["Stairs"]
    assert problems.of(obj) == []
    points = skin(obj, 210)
    hits = [stairs.ray_cast(Vector((x, y, 9)), Vector((0, 0, -1))) for x, y, _ in points]
    gaps = np.array([stairs.closest_point_on_mesh(point)[1][:] for point in points]) - points
    is_inside = np.array(
        [is_hit and at.z > p[2] for (is_hit, at, *_), p in zip(hits, points, strict=True)]
    )
    assert np.linalg.norm(gaps[is_inside], axis=1).max(initial=0) < 0.01
    assert np.linalg.norm(gaps, axis=1).min() < 0.01
    assert -0.01 < points[:, 2].min() < 0.8
    assert_same(play(obj, range(200, 211)), play(obj, [200]))
    assert -1 < hinges(obj, range(25, 181, 2)).min() < hinges(obj, range(25, 181, 2)).max() < 150


def test_a_saved_fall_comes_again_on_any_version(scene):
    scenes.open_file(data.CHECKOUT / "sample_blends" / "ragdoll.blend")
    obj = bpy.data.objects["Mannequin"]
    if sys.platform != "linux":  # where it was saved; another maths library gives another fall
        lissom.refresh()
    saved = play(obj, [100, 210])
    for _ in range(4):
        scheduler.forget()
        lissom.refresh()
        assert_same(play(obj, [100, 210]), saved)


@pytest.mark.slow
def test_a_saved_fall_comes_again_with_the_arithmetic_of_another_processor():
    test = f"{__file__}::{test_a_saved_fall_comes_again_on_any_version.__name__}"
    processes.run([sys.executable, "-m", "pytest", test], env={"OPENBLAS_CORETYPE": "Prescott"})


@pytest.mark.slow
def test_a_foot_that_a_fall_drags_along_is_no_fault(hero):
    add(hero, reflexes=0, friction=0.1)
    assert [found.message for found in lissom.check(hero) if found.check == "slide"] == []


@pytest.mark.slow
def test_strength_that_fades_and_returns_neither_hops_nor_flings_it(hero):
    add(hero, 1.0, reflexes=0)
    highest = places(play(hero, range(1, 20), ["hips"]))[:, 0, 2].max()
    for frame, value in {30: 1, 50: 0, 100: 0, 130: 1}.items():
        hero.lissom.parameters["strength"].value = value
        hero.lissom.parameters["strength"].keyframe_insert("value", frame=frame)
    lissom.refresh()
    heights = places(play(hero, range(20, 160), ["hips"]))[:, 0, 2]
    assert heights[:80].max() < highest + 0.05
    assert heights[75] < 0.35 < 0.8 < heights[-1]
    assert np.diff(heights).max() * 30 < 3.5


def test_a_long_drop_ends_on_top_of_a_thin_slab(scene):
    obj, slab = mannequin.add(scene), stage.box(scene, "Slab", (-6, -6, 0.99), (6, 6, 1))
    obj.location.z = 20
    add(obj, frame=1, obstacles=stage.gather(scene, "World", [slab]))
    assert skin(obj, 120)[:, 2].min() == pytest.approx(1, abs=0.01)


@pytest.mark.slow
def test_limp_legs_bring_the_rest_down_onto_the_floor(scene):
    obj = mannequin.add(scene)
    add(obj, frame=1, push=(0, -2, 0)).mask.region = "LOWER_BODY"
    assert places(play(obj, [120], ["hips"]))[0, 0, 2] < 0.4
    assert skin(obj, 120)[:, 2].min() > -0.01


def test_a_scene_in_centimeters_has_the_earths_gravity(scene):
    obj, scene.unit_settings.scale_length = mannequin.add(scene), 0.01
    obj.scale, obj.location.z = (100, 100, 100), 3000
    add(obj, frame=1, reflexes=0)
    assert -np.diff(places(play(obj, [1, 31], ["hips"]))[:, 0, 2]) == pytest.approx(490, rel=0.03)


@pytest.mark.slow
def test_a_moving_platform_carries_it(scene):
    obj, platform = mannequin.add(scene), stage.box(scene, "Platform", (-2, -2, -0.3), (2, 2, 0))
    scenes.key(platform, "location", {60: (0, 0, 0), 120: (1.5, 0, 1)}, "BEZIER")
    add(obj, frame=1, obstacles=stage.gather(scene, "World", [platform]), floor=False)
    before, after = places(play(obj, [60, 120], ["hips"]))[:, 0]
    assert after - before == pytest.approx([1.5, 0, 1], abs=0.1)


def test_it_hangs_by_one_hand(hero):
    hook = scenes.empty("Hook")
    scenes.key(hook, "location", {1: (0, -1, 3), 60: (0, -1, 3), 90: (2, -1, 3)}, "BEZIER")
    lissom.add_preset(hero, "hang")[0].ragdoll.target = hook
    lissom.add_trigger(hero, "hang", 5)
    for frame in (50, 75, 100, 170):
        hand, hips = places(play(hero, [frame], ["hand.R", "hips"]))[0]
        assert np.linalg.norm(hand - hook.location) < 0.12
    assert hips[2] < 2.4


@pytest.mark.slow
@pytest.mark.parametrize(("forward", "clip"), [(3, "Down"), (-3, "Up")])
def test_it_gets_up_with_the_clip_that_suits_how_it_lies(scene, forward, clip):
    obj, clips = mannequin.add(scene), {}
    for name, sign in (("Down", 1), ("Up", -1)):
        tracks = {
            ("hips", "rotation_quaternion"): {
                1: Quaternion((1, 0, 0), sign * math.pi / 2),
                15: Quaternion((1, 0, 0), sign * math.pi / 2),
                50: Quaternion(),
            }
        }
        tracks["hips", "location"] = {1: (0, -0.8, 0), 15: (0, -0.8, 0), 50: (0, 0, 0)}
        tracks["head", "scale"] = dict.fromkeys((1, 50), (1 + 0.1 * sign,) * 3)
        clips[name] = scenes.side_action(obj, name, tracks)
    given = {"face_up": clips["Up"], "face_down": clips["Down"], "blend": 0.4, "duration": 2}
    add(obj, 0.5, 1, push=(0, forward, 0), reflexes=0, recovers=True, **given)
    lying, rising = play(obj, [61, 74], ["hips", "head"])
    assert measure.centimeters(lying, rising) < 20
    assert np.linalg.norm(rising[1, :3, 0]) == pytest.approx(
        1.1 if clip == "Down" else 0.9, abs=0.01
    )
    assert places(play(obj, [115], ["head"]))[0, 0, 2] == pytest.approx(1.6, abs=0.02)


@pytest.mark.slow
def test_a_delay_an_injury_and_adjusted_limits(hero):
    bare, settings = play(hero, [34]), add(hero, 1.0, delay=0.5, injured=2).ragdoll
    assert_same(play(hero, [34]), bare)
    assert places(play(hero, [42, 150], ["hips"]))[:, 0, 2] == pytest.approx([0.9, 0.15], abs=0.15)
    bpy.context.view_layer.objects.active = hero
    bpy.ops.lissom.list_bodies()
    assert sum(own.mass for own in settings.bodies) == pytest.approx(70)
    for own in (own for own in settings.bodies if own.bone.startswith(("shin", "forearm"))):
        own.highest[0] = math.radians(30)
    assert hinges(hero, range(90, 180, 3)).max() < 35


def test_without_mujoco_or_stability_it_says_so(hero, monkeypatch):
    bare = play(hero, [60])
    monkeypatch.setattr(simulation, "_FASTEST", 30.0)
    settings = add(hero, push=(0, 90, 0)).ragdoll
    assert "unstable on frame 2" in problems.of(hero)[0]
    assert np.isfinite(play(hero, range(1, 180, 7))).all()
    monkeypatch.setitem(sys.modules, "mujoco", None)
    settings.delay = 0.1
    assert_same(play(hero, [60]), bare)
    assert "needs MuJoCo" in problems.of(hero)[0]


@pytest.mark.slow
@pytest.mark.parametrize("name", data.CHARACTERS)
def test_any_character_falls_and_rests_with_its_joints_the_right_way(name):
    obj, scene = scenes.open_data(name), bpy.context.scene
    scene.frame_start, scene.frame_end = 1, 500 if "khronos_fox" in name else 250
    lissom.set_up_character(obj)
    scale, last = 0.85 / (obj.lissom.markup.size * obj.matrix_world.median_scale), scene.frame_end
    add(obj, frame=3, push=(1.2, 1.5, 0))
    assert problems.of_layer(obj, obj.lissom.layers[0]) == []
    assert hinges(obj, range(25, last, 3)).min() > -3
    assert measure.centimeters(*play(obj, [last - 1, last])) * scale < 0.01
    head = next(chain.first for chain in obj.lissom.markup.chains if chain.role == "HEAD")
    standing, lying = places(play(obj, [1, last], [obj.lissom.markup.hips, head]))[..., 2]
    assert 0 < (lying / standing).min() < 0.9  # a round belly may keep the hips up
    tolerance = 0.01 * np.ptp(skin(obj, 1), axis=0).max() / 1.8
    as_keyed = skin(obj, 1)[:, 2].min()  # a clip may have its soles under the floor
    assert min(as_keyed, -tolerance) < skin(obj, last)[:, 2].min() < tolerance
