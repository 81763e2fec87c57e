"""A Strafe's tools: Make Strafe Clips, Auto-Fill, corrections, the dial, and Bake Directions."""

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.data import versions
from lissom.addon.blender.live import charts, problems
from support import data, measure, scenes, strafing
from support.strafing import HEADINGS, JOG, WALK, Gait, apart, steer

KNIGHT = ["toes.l", "toes.r", "lowerleg.l", "foot.l", "lowerleg.r", "foot.r", "chest", "hips"]
LIBRARY = [f"DEF-{name}" for name in strafing.BONES[:6]] + ["DEF-spine.003", "DEF-hips"]
RIGIFY = [f"DEF-{name}" for name in strafing.BONES[:6]] + ["DEF-spine.003", "DEF-spine"]


def slots(obj, number=0):
    return {slot.role: slot for slot in obj.lissom.layers[0].strafe.sets[number].slots}


def warned(obj):
    lissom.refresh()
    return " ".join(problems.of(obj))


@pytest.mark.slow
def test_generated_clips_are_what_the_table_says_when_blender_plays_them(scene):
    obj = scenes.standing(bones=scenes.WITHOUT_FINGERS)
    bpy.ops.lissom.add_preset(preset="strafe")
    assert "Make Strafe Clips" in warned(obj)
    obj.lissom.layers[0].strafe.sets.remove(0)
    bpy.ops.lissom.generate_six()
    obj.lissom.live = False
    for role, slot in slots(obj).items():
        versions.assign(obj, slot.action)
        frames = range(1, round(slot.action.curve_frame_range[1]) + 1)
        measure.assert_same(*measure.play(obj, [frames[0], frames[-1]]))
        gait = Gait(obj, frames, treadmill=JOG * strafing.way(HEADINGS[role]))
        assert gait.slide < 0.5
        assert gait.shins > 7
        ahead, right = np.cos(np.radians(HEADINGS[role])), HEADINGS[role]
        assert (
            f"{'Forward' if ahead > 0 else 'Back'} {'Right' if right > 0 else 'Left'}"
            in slot.action.name
        )
        thighs = measure.play(obj, frames, ["thigh.L", "thigh.R"])[..., :3, 0]
        assert np.abs(thighs @ strafing.way(135)).min() > np.cos(np.radians(40))  # none is twisted
        assert abs(gait.chest[1:].mean()) < 0.5
        assert apart(gait.hips[1:].mean(), 45) < 21
        left_ahead = (gait.balls[:, 0] - gait.balls[:, 1]) @ strafing.way(45)
        if role in ("FORWARD_RIGHT", "BACK_LEFT"):
            assert left_ahead.min() > 0
        elif role in ("FORWARD_LEFT", "BACK_RIGHT"):
            assert left_ahead.max() < 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "bones", "kept", "sources", "speeds"),
    [
        ("characters/kaykit_knight.glb", KNIGHT, ("Walk", "Run", "Idle", "Throw"), {}, (0.7, 1.5)),
        (data.LIBRARY, LIBRARY, ("Jog",), {"forward": "Jog"}, (2, 4)),
    ],
)
def test_generate_six_gives_a_usable_set_from_public_clips(name, bones, kept, sources, speeds):
    obj = scenes.open_data(name)
    bpy.data.batch_remove([a for a in bpy.data.actions if not a.name.startswith(kept)])
    versions.assign(obj, None)
    bpy.context.scene.frame_start, bpy.context.scene.render.fps = 1, 30
    lissom.add_preset(obj, "strafe")[0].strafe.travel.mode = "ROOT"
    if sources:
        obj.lissom.layers[0].strafe.sets.remove(0)
    bpy.ops.lissom.generate_six(**dict.fromkeys(sources, bpy.data.actions[0].name))
    assert not warned(obj)
    for speed in speeds:
        for direction in range(-160, 180, 60):
            steer(obj, 75, speed=speed, direction=direction)
            gait = Gait(obj, bones=bones)
            gait.assert_goes(direction, speed)
            assert gait.contact > 0.1
            assert gait.shins > 7 * obj.lissom.markup.size / 0.85  # the mannequin's, to scale


@pytest.mark.slow
def test_a_control_rig_strafes(rigify_file):
    obj = scenes.open_file(rigify_file)
    versions.assign(obj, None)
    layer = lissom.add_preset(obj, "strafe")[0]
    layer.strafe.sets.remove(1)
    lissom.generate_six(obj, layer)
    layer.strafe.travel.mode = "ROOT"
    steer(obj, 50, speed=2.5, direction=110)
    assert not warned(obj)
    Gait(obj, bones=RIGIFY).assert_goes(110, 2.5)


def test_a_name_in_place_of_a_source_action_is_refused(strafer):
    with pytest.raises(lissom.LissomError, match="'Run' is not an action"):
        lissom.generate_six(strafer, strafer.lissom.layers[0], ["Run"])


@pytest.mark.slow
def test_auto_fill_goes_by_what_clips_do_and_not_by_their_names(strafer):
    expected = [{role: slot.action for role, slot in slots(strafer, n).items()} for n in (0, 1)]
    for number, own in enumerate(expected):
        for (role, action), name in zip(own.items(), "FEDCBA", strict=True):
            action.name, slots(strafer, number)[role].action = f"{name}{-number}", None
    strafer.lissom.layers[0].strafe.stance = "LEFT"
    bpy.ops.lissom.auto_fill()
    assert [{role: s.action for role, s in slots(strafer, n).items()} for n in (0, 1)] == expected
    assert strafer.lissom.layers[0].strafe.stance == "RIGHT"


@pytest.mark.slow
def test_each_fault_of_a_set_is_named_and_the_rest_still_plays(strafer):
    walk, jog = slots(strafer), slots(strafer, 1)
    walk["FORWARD_RIGHT"].action = walk["BACK_RIGHT"].action
    walk["BACK"].action = None
    jog["BACK"].action = jog["FORWARD"].action
    jog["BACK_LEFT"].action = strafing.reworked(strafer, jog["BACK_LEFT"].action, cycles=2.6)
    turn = {1: (1, 0, 0, 0), 9: (0.9, 0.4, 0, 0)}
    jog["BACK_RIGHT"].action = scenes.side_action(
        strafer, "Nod", {("head", "rotation_quaternion"): turn}
    )
    text = warned(strafer)
    assert (
        "Walk, Forward Right: 'Mannequin Walk Back Right Sidestep 2' should cross the left" in text
    )
    assert "The set 'Walk' has no clip for 'Back'" in text
    assert (
        "Jog, Back: 'Mannequin Jog Forward Right' heads +45 degrees, and should head -135" in text
    )
    assert "Jog, Back Left: 'Mannequin Jog Forward Left Sidestep 2' is no cycle" in text
    assert "Jog, Back Right: 'Nod' is no cycle of steps" in text
    steer(strafer, 60, direction=-60, speed=JOG)
    Gait(strafer).assert_goes(-60, JOG)


@pytest.mark.slow
def test_a_clip_of_several_cycles_plays_as_one_does(strafer):
    steer(strafer, 40, direction=-45, speed=WALK)
    once, slot = measure.play(strafer, range(1, 41, 3)), slots(strafer)["FORWARD_LEFT"]
    slot.action = strafing.reworked(strafer, slot.action, cycles=3)
    assert measure.centimeters(measure.play(strafer, range(1, 41, 3)), once) < 0.1


@pytest.mark.slow
def test_corrections_start_from_the_analysis_and_then_count(strafer):
    steer(strafer, 90, direction=-45, speed=1.2)
    before, slot = Gait(strafer), slots(strafer)["FORWARD_LEFT"]
    bpy.ops.lissom.correct_clip()
    assert slot.corrected
    assert np.abs(Gait(strafer).places - before.places).max() < 1e-4
    for foot in slot.footwork.feet:
        foot.up += 3
    assert Gait(strafer).contact > before.contact + 0.05
    slot.footwork.heading = 1.0
    assert "heads +57 degrees" in warned(strafer)


@pytest.mark.slow
def test_dragging_the_dial_steers_and_keys_what_is_keyed(strafer):
    steer(strafer, 40, direction={0: 350}, speed=WALK)
    scene, (curve,) = bpy.context.scene, measure.fcurves(strafer.animation_data.action)
    scene.frame_set(20)
    chart = strafing.readout(strafer).chart
    jog_forward = next(mark.place for mark in chart.marks if mark.label == "F")
    drag = charts.Drag(strafer, scene, chart, 0j)
    drag.move(jog_forward)
    assert strafer.lissom.parameters["direction"].value == pytest.approx(360 + 45, abs=0.01)
    steer(strafer, 40)
    chart = strafing.readout(strafer).chart
    assert chart.marks[chart.weights[-1].argmax()].label == "F"
    assert chart.weights[-1].max() > 0.99
    drag.cancel()
    assert [tuple(point.co) for point in curve.keyframe_points] == [(1, 350)]
    assert strafer.lissom.parameters["speed"].value == pytest.approx(WALK)


@pytest.mark.slow
@pytest.mark.parametrize("root_motion", [False, True])
def test_bake_directions_writes_a_seamless_loop_for_each_angle(strafer, root_motion):
    lissom.add_preset(strafer, "breathing")
    strafer.lissom.layers_index, known = 0, set(bpy.data.actions)
    bpy.ops.lissom.bake_directions(angles="10; 150°, -90", speed=2.2, root_motion=root_motion)
    assert (
        len(set(bpy.data.actions) - known - {a for a in bpy.data.actions if a.name[0] == "."}) == 3
    )
    strafer.lissom.live = False
    for angle in (10, 150, -90):
        action = bpy.data.actions[
            f"Mannequin Strafe {angle} at 2.2 {'Root Motion' if root_motion else 'In Place'}"
        ]
        versions.assign(strafer, action)
        frames, velocity = (
            range(1, round(action.curve_frame_range[1]) + 1),
            2.2 * strafing.way(angle),
        )
        poses = measure.play(strafer, frames)
        poses[..., :3, 3] -= np.outer(np.arange(len(frames)) / 30, velocity * root_motion)[:, None]
        measure.assert_same(poses[0], poses[-1])
        round_twice = np.concatenate([measure.places(poses)[:-1]] * 2)
        changes = np.linalg.norm(np.diff(round_twice, 2, axis=0), axis=-1).max(axis=1)
        assert changes[len(frames) - 2] <= changes[: len(frames) - 2].max()
        assert Gait(strafer, frames, treadmill=velocity * (not root_motion)).slide < 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("button", "options", "cause"),
    [
        ("bake_directions", {"angles": "0, left"}, "'left' is not an angle"),
        ("bake_directions", {"angles": " "}, "List from 1 to 360 angles"),
        ("bake_directions", {"speed": 0.01}, "the character stands"),
        ("generate_six", {"forward": "Gone"}, "There is no action 'Gone'"),
    ],
)
def test_bad_input_gets_its_cause_and_changes_nothing(strafer, button, options, cause):
    before = measure.file_state()
    with pytest.raises(RuntimeError, match=cause):
        getattr(bpy.ops.lissom, button)(**options)
    assert measure.file_state() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "seconds"), [("cmu_09_11_run.fbx", (0.65, 0.85)), ("cmu_131_01_max.bvh", (1, 1.4))]
)
def test_one_cycle_is_cut_from_a_captured_take(name, seconds):
    obj = scenes.open_data(f"mocap/{name}")
    take, layer = obj.animation_data.action, lissom.add_layer(obj, "strafe")
    bpy.context.scene.frame_end, obj.lissom.live = 30, False
    layer.strafe.sets.remove(0)
    forward = lissom.generate_six(obj, layer, [take])[1]
    assert seconds[0] < (forward.curve_frame_range[1] - 1) / 120 < seconds[1]
    obj.lissom.live = True
    assert not warned(obj)


def test_an_arm_that_a_clip_does_not_key_stays_as_it_is_posed(strafer):
    turn = {1: (1, 0, 0, 0), 15: (1, 0.03, 0, 0), 29: (1, 0, 0, 0)}
    idle = scenes.side_action(strafer, "Nod", {("head", "rotation_quaternion"): turn})
    strafer.lissom.layers[0].strafe.idle = idle
    strafer.pose.bones["upper_arm.L"].rotation_quaternion = (0.8, -0.6, 0, 0)
    strafer.lissom.live = False
    posed = measure.play(strafer, [1], ["hand.L"])
    strafer.lissom.live = True
    steer(strafer, 10, speed=0)
    assert measure.centimeters(measure.play(strafer, [1], ["hand.L"]), posed) < 1


def test_directions_are_only_generated_for_two_legs(scene):
    obj = scenes.standing(bones=scenes.WITHOUT_FINGERS)
    layer = lissom.add_layer(obj, "strafe")
    legs = [chain for chain in obj.lissom.markup.chains if chain.role == "LEG"]
    legs[0].role = "OTHER"
    with pytest.raises(lissom.LissomError, match="only be generated for two legs"):
        lissom.generate_six(obj, layer)
