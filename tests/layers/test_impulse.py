"""The Impulse layer, measured on what Blender evaluates."""

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender import problems
from support import measure, scenes
from support.measure import places, play

FRAMES = np.arange(1, 91)


def test_kicks_reach_their_peak_add_up_and_die_away(scene):
    obj = scenes.standing()
    rest = play(obj, [1], ["hand.L"])
    settings = lissom.add_layer(obj, "impulse").impulse
    settings.target, settings.side = "HAND", "LEFT"
    settings.rotation, settings.translation = (0, 0, 0.5), (0, -10, 0)
    lissom.add_trigger(obj, "action", 10)
    once = play(obj, FRAMES, ["hand.L"])
    back = places(once - rest)[:, 0, 1]
    assert measure.degrees(once, rest) == pytest.approx(np.degrees(0.5), rel=0.03)
    assert (back.max(), back.min()) == pytest.approx((0.085, -0.25 * 0.085), rel=0.05)
    measure.assert_same(once[[0, 9, -1]], rest)
    lissom.add_trigger(obj, "action", 14, strength=2)
    twice = places(play(obj, FRAMES, ["hand.L"]) - rest)[:, 0, 1]
    assert np.abs(twice - back - 2 * np.roll(back, 4)).max() < 1e-4


def test_footfalls_kick_as_triggers_at_each_contact_would(runner):
    heights = places(play(runner, FRAMES, scenes.BALLS))[..., 2]
    starts = [s.start for leg in heights.T for s in measure.contacts(leg) if s.start]
    bare = play(runner, FRAMES, ["chest"])
    settings = lissom.add_layer(runner, "impulse").impulse
    settings.source, settings.rotation, settings.translation = "FOOTFALLS", (0, 0, 0), (5, 0, 0)
    settings.response.settle_time, settings.response.overshoot = 0.2, 0
    sideways = np.linalg.norm(places(play(runner, FRAMES, ["chest"]) - bare)[:, 0], axis=-1)
    peaks = np.flatnonzero((sideways[1:-1] > sideways[:-2]) & (sideways[1:-1] > sideways[2:])) + 1
    assert len(starts) > 6
    assert peaks[sideways[peaks] > 0.02] == pytest.approx(sorted(starts), abs=1)


def test_a_prop_in_a_hand_gets_a_bone_and_follows_the_hands_layers(runner):
    bpy.ops.mesh.primitive_cube_add(size=0.2, location=(0.1, 0.2, 0), rotation=(0.3, 0, 1))
    gun = bpy.context.object
    gun.scale, gun.parent, gun.parent_type, gun.parent_bone = (1, 3, 1), runner, "BONE", "hand.R"

    def path():
        return np.array([(play(runner, [f]), np.array(gun.matrix_world))[1] for f in range(1, 40)])

    before = path()
    bpy.ops.lissom.rig_prop(joins=False)
    prop = bpy.context.object
    measure.assert_same(path(), before)
    bpy.context.scene.frame_set(5)
    bpy.ops.lissom.add_layer(kind="impulse")
    assert problems.of(prop) == []
    assert measure.degrees(path(), before) > 5

    prop.lissom.layers[0].mute = True
    lissom.add_layer(prop, "secondary")
    lissom.add_preset(runner, "heavy_land")
    lissom.add_trigger(runner, "land", 10)
    swung = path()
    prop.lissom.live = False
    path()
    prop.lissom.live = True
    measure.assert_same(path(), swung)
