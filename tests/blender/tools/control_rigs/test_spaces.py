"""Switches, spaces and props change what a control follows, with no pop."""

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.data import versions
from lissom.addon.errors import LissomError
from support import measure, scenes
from support.measure import play
from support.rigging import Watch, at, nudge


@pytest.mark.slow
def test_switches_and_spaces_never_pop(runner):
    carrier, other = scenes.empty("Carrier"), scenes.runner("Other")
    scenes.key(carrier, "location", {1: (0, 0, 0), 60: (2, 1, 0.5)})
    runner.location, other.scale = (1, 0, 0), (0.5,) * 3
    watch = Watch(runner, range(1, 60))
    lissom.apply_template(runner, "biped")
    lissom.switch_limb(runner, "Left Arm FK/IK", ik=True, first=10, last=45)
    watch.holds()
    spaces = [
        (carrier, "", 12, 20),
        ("WORLD", "", 18, 25),
        (other, "head", 30, 35),
        (runner, "chest", 36, None),
    ]
    for space, bone, first, last in spaces:
        lissom.set_space(runner, "IK-hand.L", space, bone, first=first, last=last)
        watch.holds()
    carrier.delta_location.z = 0.03
    shift = measure.places(watch.now() - watch.first)[:, watch.bones.index("hand.L"), 2]
    assert shift == pytest.approx(0.03 * np.isin(watch.frames, range(12, 18)), abs=1e-3)
    carrier.delta_location.z = 0
    with pytest.raises(LissomError, match="follows it in turn"):
        lissom.set_space(runner, "IK-hand.L", runner, "index.01.L")
    lissom.center_gravity(runner)
    watch.holds()
    assert 2 < measure.centimeters(*play(runner, [5], ["COG-hips", "hips"])[0]) < 20
    lissom.remove_rig(runner)
    watch.holds()


@pytest.mark.slow
def test_a_prop_is_gripped_driven_and_let_go(runner, tmp_path):
    bpy.context.scene.frame_set(1)
    staff, watch = scenes.empty("Staff", at(runner, "hand.R").translation), Watch(runner)
    bpy.context.view_layer.update()
    prop = lissom.add_component(runner, "PROP", "hand.R", prop=staff)

    def against(hand, frames=(1, 7, 15)):
        return np.array(
            [
                np.linalg.inv(play(runner, [f], [hand])[0, 0]) @ np.array(staff.matrix_world)
                for f in frames
            ]
        )

    held = against("hand.R")
    measure.assert_same(held, held[:1])
    lissom.swap_driver(runner, prop)
    watch.holds()
    bpy.context.scene.frame_set(7)
    old = at(runner, "hand.R").translation.copy()
    nudge(runner, "Prop-hand.R", (0, 0, 0.05))
    assert (at(runner, "hand.R").translation - old).z == pytest.approx(0.05, abs=1e-3)
    lissom.swap_driver(runner, prop)
    watch.holds()
    bpy.context.scene.frame_set(6)
    grip = lissom.add_grip(runner, prop, left=True)
    lissom.save_grips(runner, prop, tmp_path / "staff.json")
    runner.lissom.rig.components[prop].grips.clear()
    lissom.load_grips(runner, prop, tmp_path / "staff.json")
    wanted = against("hand.L", [6])
    lissom.snap_to_grip(runner, prop, grip, first=5, last=7)
    assert measure.centimeters(against("hand.L", [5, 7]), wanted) < 0.1
    lissom.remove_rig(runner)
    assert (staff.parent, staff.parent_bone) == (runner, "hand.R")
    assert measure.centimeters(against("hand.R"), held) < 0.1


def test_a_prop_brings_its_own_motion(runner):
    ball = scenes.empty("Ball")
    scenes.key(ball, "location", {1: (0, 0, 1), 40: (1, -4, 2)})
    bpy.context.scene.frame_set(1)
    lissom.add_component(runner, "PROP", "hand.R", prop=ball)
    bpy.context.scene.frame_set(40)
    assert ball.matrix_world.translation[:] == pytest.approx((1, -4, 2), abs=1e-3)


@pytest.mark.slow
def test_a_cycle_stays_a_cycle_and_the_nla_is_told_of(runner):
    watch = Watch(runner, range(1, 200, 9))
    lissom.apply_template(runner, "biped")
    assert lissom.switch_limb(runner, "Left Arm FK/IK", ik=True) == []
    assert lissom.set_space(runner, "FK-head", "WORLD") == []
    watch.holds()
    assert tuple(runner.animation_data.action.frame_range) == (1, 21)
    runner.animation_data.nla_tracks.new().strips.new("Run", 1, runner.animation_data.action)
    versions.assign(runner, None)
    with pytest.raises(LissomError, match="NLA"):
        lissom.switch_limb(runner, "Left Arm FK/IK", ik=False)
    flag = scenes.empty("Flag")
    flag.parent, flag.parent_type, flag.parent_bone = runner, "BONE", "COG-hips"
    with pytest.raises(LissomError, match="'Flag' follows"):
        lissom.remove_rig(runner)
    flag.parent = None
    assert lissom.remove_rig(runner) == []
