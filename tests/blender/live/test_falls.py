"""What a ragdoll does around its fall: it staggers, meets others, and gets up."""

import math

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.demo.character import mannequin
from support import data, measure, preset_sweep, scenes
from support.skin_figures import Probe


def person(name="Mannequin", place=(0, 0, 0), turn=0.0):
    lissom.set_up_character(obj := mannequin.add(bpy.context.scene, name))
    obj.location, obj.rotation_euler.z = place, turn
    return obj


def pushed(obj, preset, last, **settings):
    preset_sweep.put_on(obj, preset)
    bpy.context.scene.frame_end = last
    for name, value in settings.items():
        setattr(obj.lissom.layers[0].ragdoll, name, value)
    return obj.lissom.layers[0].ragdoll


def paths(obj, frames, bones):
    lissom.refresh()
    return measure.places(measure.play(obj, frames, bones)).swapaxes(0, 1)


def overlap(one, other, frames):
    """How deep the skin of one's trunk is in the other's, in centimeters."""
    lissom.refresh()
    mover, solid = Probe(one), Probe(other)
    points = mover.play(frames)[0][:, np.isin(mover.owners, mover._bones(mover.body.trunk))]
    return solid.inside(*solid.play(frames), points, solid.body.trunk).max()


def cast_of(*characters):
    cast = bpy.data.collections.new("Cast")
    for obj in characters:
        cast.objects.link(obj)
    return cast


@pytest.mark.slow
@pytest.mark.parametrize(("speed", "stays_up"), [(1.4, True), (2.2, False)])
def test_a_shove_staggers_and_falls_only_if_two_steps_are_not_enough(scene, speed, stays_up):
    pushed(obj := person(), "shove", 70, push=(0, -speed, 0))
    hips, *balls = paths(obj, range(1, 71), ["hips", *scenes.BALLS])
    for ball in balls:
        assert ball[5:22, 2].max() > 0.07
        assert ball[21, 1] - ball[0, 1] > 0.25
    assert hips[:20, 2].min() > 0.8
    assert (hips[-1, 2] > 0.9) == stays_up
    probe = Probe(obj)
    assert probe.slide(probe.play(range(1, 71 if stays_up else 19))[0]) < 0.5


@pytest.mark.slow
def test_a_shot_clutches_the_chest_and_buckles_before_it_falls(scene):
    pushed(obj := person(), "shot", 110)
    hips, chest, hand, knee, ankle = paths(
        obj, [1, 26, 110], ["hips", "chest", "hand.R", "shin.L", "foot.L"]
    )
    assert np.linalg.norm(hand[1] - chest[1]) < 0.3
    assert 0.45 < hips[1, 2] < 0.75
    assert ankle[1, 1] - knee[1, 1] > 0.2
    assert chest[2, 2] < 0.5


@pytest.mark.slow
@pytest.mark.parametrize(("speed", "supports"), [(-3, ["hand.R"]), (3.5, ["hand.L", "shin.R"])])
def test_a_body_gets_up_on_its_hands_knees_and_feet(scene, speed, supports):
    pushed(obj := person(), "shove", 190, push=(0, speed, 0), steps=0, recovers=True, duration=2)
    rising = range(84, 190)
    hips, *bearing = paths(obj, rising, ["hips", *supports])
    assert hips[0, 2] < 0.25 and hips[25, 2] < 0.65 and hips[-1, 2] > 0.9
    for path in bearing:
        assert path[8:30, 2].max() < 0.11
        assert np.ptp(path[8:30, :2], axis=0).max() < 0.08
    probe = Probe(obj)
    sink, inside, slide, *_ = probe.figures(*probe.play(rising))
    assert sink < 1 and inside < 3 and slide < 1.5


@pytest.mark.slow
def test_a_ragdoll_meets_the_body_of_another_character(scene):
    obj, other = person(), person("Partner", (0, 0.6, 0))
    ragdoll, frames = pushed(obj, "shove", 40, steps=0), range(5, 41, 2)
    assert overlap(obj, other, frames) > 4
    ragdoll.obstacles = cast_of(obj, other)
    assert overlap(obj, other, frames) < 2


@pytest.mark.slow
def test_two_ragdolls_meet_each_other_and_both_give_way(scene):
    pair = person(), person("Partner", (0.05, 1.0, 0), math.pi)
    ragdolls, frames = [pushed(obj, "shove", 60, steps=0) for obj in pair], range(5, 61, 2)
    alone = [paths(obj, [30], ["chest"]) for obj in pair]
    assert overlap(*pair, frames) > 4
    cast = cast_of(*pair)
    for ragdoll in ragdolls:
        ragdoll.obstacles = cast
    assert overlap(*pair, frames) < 3
    for obj, before in zip(pair, alone, strict=True):
        assert np.linalg.norm(paths(obj, [30], ["chest"]) - before) > 0.3


def skin_under(name, preset):
    """The probe, and the skin's points and the bones' matrices through a preset."""
    probe = Probe(obj := preset_sweep.opened(name))
    preset_sweep.put_on(obj, preset)
    lissom.refresh()
    return probe, *probe.play(preset_sweep.frames_of(preset))


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "rigs/quaternius_walker.glb",  # knees that point outward
        "rigs/kenney_mini_female_a.glb",  # legs of one bone
        "characters/robot_expressive.glb",  # long arms, which reach the floor as it buckles
        "characters/khronos_cesium_man.glb",  # it is walking
    ],
)
def test_a_body_that_buckles_is_not_thrown_into_the_air(name):
    probe, points, _ = skin_under(name, "shot")
    assert points[:, :, 2].min(axis=1).max() * probe.cm < 10
    assert points[-1, :, 2].mean() < 0.8 * points[0, :, 2].mean()


@pytest.mark.slow
def test_a_walk_stops_when_the_knees_buckle():
    probe, _, posed = skin_under("characters/khronos_cesium_man.glb", "shot")
    ankles = measure.places(posed[:20, probe._bones([leg.end for leg in probe.body.legs])])
    assert np.linalg.norm(ankles[:, 0] - ankles[:, 1], axis=1).max() * probe.cm < 75


@pytest.mark.slow
def test_a_chibi_does_not_put_its_hand_into_its_head():
    probe, points, posed = skin_under("characters/robot_expressive.glb", "shot")
    assert probe.inside(points, posed).max() < 5


@pytest.mark.slow
def test_a_spider_falls_on_legs_that_bend_its_own_way():
    probe, _, posed = skin_under("rigs/mesh2motion_spider.glb", "fall")
    for leg in probe.body.legs:
        bones = posed[:, probe._bones(leg.joints[:3])]
        local = measure.places(np.linalg.inv(bones[:, :1]) @ bones)
        hinges = np.cross(local[:, 1], local[:, 2] - local[:, 1])
        assert (hinges @ hinges[0]).min() > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "bones"),
    [
        (data.LIBRARY, ["DEF-hand.L", "DEF-hand.R", "DEF-upper_arm.L", "DEF-upper_arm.R"]),
        ("rigs/mesh2motion_horse.glb", ["front_leg_lower_r", "back_leg_upper_l"]),
    ],
)
def test_no_limb_flips_over_as_a_body_gets_up(name, bones):
    pushed(obj := preset_sweep.opened(name), "shove", 200, recovers=True, push=(0, -3, 0))
    lissom.refresh()
    assert measure.sharpest_turn(obj, bones, range(60, 200)) < 60


@pytest.mark.slow
def test_a_body_in_large_boots_sits_on_the_floor_before_it_gets_up():
    probe, points, _ = skin_under("rigs/godot_platformer_player.glb", "shove, and get up")
    body = probe.body
    seat = np.isin(probe.owners, probe._bones([body.hips, *(leg.upper for leg in body.legs)]))
    heights = points[:, seat, 2].min(axis=1) * probe.cm
    sitting = points[..., 2].max(axis=1) > 0.6 * probe.rest[:, 2].max()
    assert (sitting & (heights < 3))[100:].sum() > 5
