"""Blend Space: cycles in step, grids of poses, one-offs, and turn additives."""

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.live import charts, problems
from support import measure, scenes, strafing, walking
from support.measure import assert_same, play
from support.strafing import JOG, WALK, Gait, steer


@pytest.fixture
def stander(scene):
    return scenes.standing(bones=scenes.WITHOUT_FINGERS)


def space_of(obj, clips):
    """A blank Blend Space over the parameter `blend`, in place of the Strafe."""
    obj.lissom.layers[0].mute = True
    settings = lissom.add_layer(obj, "blend_space").blend_space
    settings.root_motion = True
    for sample, action in zip(settings.samples, clips, strict=True):
        sample.action = action
    return settings


def attitude(obj, frame, bone="hips"):
    """Degrees that a bone's length points above the horizon, and that its left side does."""
    pose = play(obj, [frame], [bone])[0, 0]
    return np.degrees(np.arcsin([pose[2, 1], pose[2, 0]]))


@pytest.mark.slow
def test_a_walk_and_a_jog_that_start_on_different_feet_blend_to_one_contact_a_cycle(strafer):
    walk, jog = (own.slots[1].action for own in strafer.lissom.layers[0].strafe.sets)
    walk = strafing.reworked(strafer, walk, 31 - round(walk.curve_frame_range[1]))
    jog = strafing.reworked(strafer, jog, 25 - round(jog.curve_frame_range[1]), shift=0.5)
    space_of(strafer, (walk, jog))
    speeds = []
    for share, period in ((0, 30), (0.5, 26.7), (1, 24)):
        steer(strafer, 125, blend=share)
        gait = Gait(strafer)
        left, right = (np.array([s.start for s in own if s.start]) for own in gait.stances)
        assert np.diff(left) == pytest.approx(period, abs=1.1)
        assert np.diff(np.sort([*left, *right])) == pytest.approx(period / 2, abs=1.5)
        assert gait.slide < 1
        speeds.append(gait.travel()[1])
    assert speeds[1] == pytest.approx(np.mean(speeds[::2]), rel=0.02)


@pytest.mark.slow
def test_a_diagonal_of_two_clips_is_as_fast_as_they_are(strafer):
    clips = strafer.lissom.layers[0].strafe.sets[0].slots
    space_of(strafer, (clips[1].action, clips[2].action))
    speeds = []
    for share in (0, 1, 0.5):
        steer(strafer, 70, blend=share)
        speeds.append(Gait(strafer).travel()[1])
    Gait(strafer).assert_goes(89, np.mean(speeds[:2]))


@pytest.mark.slow
def test_four_way_is_filled_from_a_run_alone_and_goes_where_it_is_told(stander):
    run = strafing.run_in_place(scenes.standing("Donor"))
    bpy.context.view_layer.objects.active = stander
    settings = lissom.add_preset(stander, "four_way")[0].blend_space
    settings.root_motion = True
    steer(stander, 60)
    assert "No action is chosen for 'Forward', 'Right', 'Back', 'Left'" in problems.of(stander)[0]
    bpy.ops.lissom.auto_fill()
    assert settings.samples["Forward"].action == run
    bpy.ops.lissom.generate_samples()
    assert problems.of(stander) == []
    for direction, speed in ((45, JOG), (-120, 2.5), (180, WALK)):
        steer(stander, 60, direction=direction, speed=speed)
        Gait(stander).assert_goes(direction, speed)
        assert Gait(stander).shins > 7


def test_over_keyed_travel_the_steps_follow_it(strafer):
    settings = space_of(
        strafer, [own.slots[1].action for own in strafer.lissom.layers[0].strafe.sets]
    )
    settings.axes[0].source, settings.samples[0].at[0], settings.samples[1].at[0] = (
        "SPEED",
        WALK,
        JOG,
    )
    scenes.key(strafer, "location", {1: (0, 0, 0), 61: 5 * strafing.way(45)})
    steer(strafer, 61)
    Gait(strafer).assert_goes(45, 2.5)
    chart = charts.readout(strafer, strafer.lissom.layers[1]).chart
    assert chart.weights[30] == pytest.approx([0.5, 0.5], abs=0.01)


def test_the_flight_grid_pitches_and_banks_the_body_and_never_the_root(stander):
    lissom.add_preset(stander, "flight_grid")
    steer(stander, 5, throttle=1)
    level, root = attitude(stander, 1), play(stander, [1], ["root"])
    assert level == pytest.approx((4, 0), abs=0.1)
    steer(stander, 5, pitch=45)
    assert attitude(stander, 1) == pytest.approx((49, 0), abs=0.1)
    steer(stander, 5, pitch=0, bank=25)
    assert attitude(stander, 1)[1] == pytest.approx(25, abs=0.5)
    assert_same(play(stander, [1], ["root"]), root)


@pytest.mark.slow
def test_generate_writes_the_27_as_they_were_shown_and_one_can_be_edited_alone(stander):
    settings = lissom.add_preset(stander, "flight_grid")[0].blend_space
    steer(stander, 30, bank={0: -30, 0.3: 50}, pitch=20, throttle=0.7)
    shown = play(stander, range(1, 31, 5))
    bpy.ops.lissom.generate_samples()
    assert len({sample.action for sample in settings.samples} - {None}) == 27
    assert_same(play(stander, range(1, 31, 5)), shown)

    settings.samples_index = settings.samples.find("Fast Up Right")
    bpy.ops.lissom.edit_sample()
    bpy.context.object.pose.bones["forearm.L"].rotation_quaternion = (0.7, 0, 0, 0.7)
    bpy.ops.lissom.finish_pose()
    assert_same(play(stander, [1]), shown[:1])
    assert measure.centimeters(play(stander, [26]), shown[-1:]) > 2


def test_an_input_is_clamped_and_follows_through_its_spring(stander):
    axis = lissom.add_preset(stander, "flight_grid")[0].blend_space.axes[0]
    axis.clamp, axis.low, axis.high, axis.response.overshoot = True, -10, 20, 30
    steer(stander, 70, bank={0: 0, 0.5: 50})
    banks = [attitude(stander, frame)[1] for frame in range(1, 71)]
    assert banks[14] == pytest.approx(0, abs=0.01)
    assert (max(banks), banks[-1]) == pytest.approx((26, 20), rel=0.05)


def test_a_one_off_plays_at_the_bank_of_the_moment_and_then_lets_go(stander):
    spin = {1 + 4 * n: (np.cos(n * np.pi / 6), 0, np.sin(n * np.pi / 6), 0) for n in range(7)}
    roll = scenes.side_action(stander, "Spin", {("hips", "rotation_quaternion"): spin})
    lissom.add_preset(stander, "flight_grid")
    steer(stander, 50, bank=25)
    below = play(stander, [9, 36])
    settings = lissom.add_preset(stander, "flight_one_off")[0].blend_space
    lissom.add_trigger(stander, "boost", 10)
    steer(stander, 50)
    assert "'Center'" in problems.of(stander)[0]
    settings.samples["Center"].action = roll
    assert attitude(stander, 22) == pytest.approx((65, -25), abs=0.5)  # upright, and half round
    assert_same(play(stander, [9, 36]), below)


def test_the_aim_grid_turns_the_chest_over_a_run_and_leaves_the_feet(runner):
    before = play(runner, range(1, 21), ["chest", *scenes.BALLS])
    lissom.add_preset(runner, "aim_grid")
    steer(runner, 20, yaw=30)
    after = play(runner, range(1, 21), ["chest", *scenes.BALLS])
    assert (strafing.turned(after[:, 0]) - strafing.turned(before[:, 0])).mean() == pytest.approx(
        30, abs=1.5
    )
    assert_same(after[:, 1:], before[:, 1:])


def test_turn_additives_reach_the_upper_and_lower_body_each_after_its_delay(stander):
    lissom.add_preset(stander, "flight_grid")
    upper, lower = lissom.add_preset(stander, "turn_additives")[0].blend_space.lags
    upper.seconds, lower.seconds = 0.1, 0.4
    steer(stander, 50, turn={0: 0, 0.5: 1})
    poses = play(stander, walking.all_frames(), ["chest", "thigh.L"])
    starts = np.argmax(np.abs(poses - poses[0]).max(axis=(2, 3)) > 1e-4, axis=0)
    assert starts.tolist() == [19, 28]


def test_dragging_in_the_plot_sets_the_axes_under_the_press(stander):
    lissom.add_preset(stander, "flight_grid")
    chart, values = strafing.readout(stander).chart, stander.lissom.parameters
    corner = max((mark.place for mark in chart.marks), key=lambda place: place.real - place.imag)
    charts.Drag(stander, bpy.context.scene, chart, 0j).move(corner)
    charts.Drag(stander, bpy.context.scene, chart, chart.cursors[0, 1]).move(2j)
    assert [values[name].value for name in ("bank", "pitch", "throttle")] == pytest.approx(
        [50, -45, 1]
    )


def test_what_is_wrong_with_the_samples_is_named(stander):
    settings = lissom.add_preset(stander, "aim_grid")[0].blend_space
    turn = {1: (1, 0, 0, 0), 9: (0.9, 0.4, 0, 0)}
    settings.samples["Up"].action = scenes.side_action(
        stander, "Nod", {("head", "rotation_quaternion"): turn}
    )
    settings.samples["Left"].at = settings.samples["Center"].at
    lissom.refresh()
    assert "'Center' is at the same place as 'Left'" in problems.of(stander)[0]
    assert "'Nod' is no cycle" in problems.of(stander)[1]


def test_removing_an_axis_takes_its_values_along(stander):
    lissom.add_preset(stander, "flight_grid")
    steer(stander, 5, pitch=30, throttle=0.8)
    before = play(stander, [1])
    bpy.ops.lissom.edit_list(path="lissom.layers[0].blend_space.axes", edit="REMOVE")
    assert len(stander.lissom.layers[0].blend_space.samples) == 9
    assert problems.of(stander) == []
    assert_same(play(stander, [1]), before)
