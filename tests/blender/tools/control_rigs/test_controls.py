"""Each component's controls do what they are for."""

import math

import numpy as np
import pytest
from mathutils import Quaternion

import lissom
from lissom.addon.blender.data import versions
from support import measure, scenes
from support.measure import play
from support.rigging import Watch, at, nudge


@pytest.fixture
def rigged(scene):
    """At rest, with no action."""
    obj = scenes.standing(bones=scenes.WITHOUT_FINGERS)
    lissom.apply_template(obj, "biped")
    return obj


def degrees(a, b):
    return measure.degrees(np.array(a), np.array(b))


def test_the_controls_do_their_jobs(rigged):
    obj, start = rigged, {bone.name: at(rigged, bone.name).copy() for bone in rigged.pose.bones}

    def moved(bone):
        return at(obj, bone).translation - start[bone].translation

    nudge(obj, "Pedestal-root", (1, 0, 0), degrees=40)
    assert (moved("root").x, moved("hips").length, moved("foot.L").length) == pytest.approx(
        (1, 0, 0), abs=1e-3
    )
    nudge(obj, "COG-hips", (0, 0, -0.3))
    assert (moved("head").z, moved("foot.L").length) == pytest.approx((-0.3, 0), abs=1e-3)
    assert moved("shin.L").y < -0.2
    nudge(obj, "Pole-shin.L", (0.5, 0, 0))
    assert moved("shin.L").x > 0.1
    nudge(obj, "Pelvis-hips", axis="Y", degrees=20)
    assert degrees(at(obj, "hips"), start["hips"]) == pytest.approx(20, abs=0.01)
    assert moved("head")[:] == pytest.approx((0, 0, -0.3), abs=1e-3)
    obj.pose.bones["Ball-foot.R"].rotation_euler.x = -0.6
    assert moved("foot.R").z > 0.03
    assert moved("toe.R").length < 1e-3
    assert degrees(at(obj, "toe.R"), start["toe.R"]) < 0.1


@pytest.mark.parametrize("axis", "XYZ")
def test_the_middle_of_a_spine_takes_its_share_up_to_half_a_turn(scene, axis):
    obj = scenes.chain(7)
    name = lissom.add_component(obj, "SPINE", "b3")
    top = next(own for own in lissom.controls_of(obj, name) if own.startswith("Top"))
    first, last = (
        obj.data.bones.keys().index(getattr(obj.lissom.rig.components[name], end))
        for end in ("first", "last")
    )
    rests = [at(obj, f"b{n}").copy() for n in range(7)]
    for angle in (60, 179):
        obj.pose.bones[top].rotation_quaternion = Quaternion(
            np.eye(3)["XYZ".index(axis)], math.radians(angle)
        )
        turns = [degrees(at(obj, f"b{n}"), rests[n]) for n in range(first, last + 1)]
        assert turns == pytest.approx(np.linspace(0, angle, len(turns)), abs=0.1)
        assert (at(obj, "b5").translation - at(obj, "b4").translation).length == pytest.approx(
            0.2, abs=1e-4
        )


def test_finger_ik_and_aim_follow_their_targets(scene):
    obj = scenes.standing()
    lissom.add_component(obj, "FINGER_IK", "index.01.L")
    lissom.add_component(obj, "AIM", "head")
    old = at(obj, "index.03.L").translation.copy()
    nudge(obj, "IK-index.03.L", (-0.02, 0, -0.01))
    assert (at(obj, "index.03.L").translation - old)[:] == pytest.approx(
        (-0.02, 0, -0.01), abs=1e-4
    )
    nudge(obj, "Aim-head", (0.6, 0, 0.2))
    way = at(obj, "Aim-head").translation - at(obj, "head").translation
    assert at(obj, "head").col[2].xyz.angle(way) < 1e-3


def test_a_straight_limb_has_a_steady_pole(scene):
    obj = scenes.standing(bones=scenes.WITHOUT_FINGERS)
    wobble = {f: Quaternion((math.cos(f), 0, math.sin(f)), 0.02) for f in range(1, 30)}
    scenes.key(obj.pose.bones["forearm.L"], "rotation_quaternion", wobble)
    watch = Watch(obj)
    lissom.add_component(obj, "FK_IK", "hand.L")
    watch.holds()
    pole = play(obj, range(1, 30), ["Pole-forearm.L"])
    assert measure.centimeters(pole, pole[:1]) < 3


@pytest.mark.slow
def test_a_twist_fix_up_turns_only_the_forearm_and_leaves_no_trace(runner):
    twists = {f: Quaternion((0, 1, 0), math.radians(a)) for f, a in ((1, 0), (11, 100))}
    versions.assign(runner, None)
    scenes.key(runner.pose.bones["hand.L"], "rotation_quaternion", twists)
    watch, forearm = Watch(runner, [1, 11]), runner.data.bones.keys().index("forearm.L")
    name = lissom.add_component(runner, "TWIST", "hand.L")
    now = watch.now()
    assert measure.centimeters(now, watch.first) < 0.01
    assert measure.degrees(*(np.delete(own, forearm, axis=1) for own in (now, watch.first))) < 0.01
    assert measure.degrees(*(own[1] for own in (now, watch.first))) == pytest.approx(50, abs=8)
    lissom.add_component(runner, "FK_IK", "hand.L")
    measure.assert_same(watch.now(), now)
    lissom.remove_component(runner, name)
    watch.holds()
