"""How a Strafe moves: in every direction, across its seams, and through starts and stops."""

import bpy
import numpy as np
import pytest

from lissom.addon.blender.data import versions
from lissom.addon.blender.live import problems
from lissom.addon.blender.scene.world import polylines
from support import measure, scenes, strafing, walking
from support.strafing import JOG, WALK, Gait, apart, steer

slow = pytest.mark.slow


def switches(gait):
    """The frames at which the feet change sides: the left one passes on the left of the travel in
    the front tree, and on its right in the back one.
    """
    ways = np.gradient(gait.places[:, 7, :2] @ [1, 1j])
    spread = (gait.balls[:, 0, :2] - gait.balls[:, 1, :2]) @ [1, 1j] / ways
    passes = np.flatnonzero(spread.real[1:] * spread.real[:-1] < 0)
    return passes[1:][np.diff(np.sign(spread.imag[passes])) != 0]


def test_the_clips_are_read_as_they_were_made(strafer):
    found = strafing.readout(strafer).footwork
    assert problems.of(strafer) == []
    for own, speed in zip(strafer.lissom.layers[0].strafe.sets, (WALK, JOG), strict=True):
        for slot, extra in zip(own.slots, (2, -1, 0, 3, -2, 1), strict=True):
            frames, footwork = slot.action.curve_frame_range[1] - 1, found[slot.action.name]
            assert apart(np.degrees(footwork.heading), strafing.HEADINGS[slot.role]) < 1
            assert footwork.speed == pytest.approx(speed * (frames - extra) / frames, rel=0.02)


@pytest.mark.parametrize(
    ("speed", "step"), [(2.5, 85), *(pytest.param(s, 5, marks=slow) for s in (WALK, 2.5, JOG))]
)
def test_every_direction_holds_its_feet_heading_speed_and_aim(strafer, speed, step):
    directions = range(-180, 180, step)
    steer(
        strafer,
        108 * len(directions),
        speed=speed,
        direction={3.6 * n: d for n, d in enumerate(directions)},
    )
    for number, direction in enumerate(directions):
        gait = Gait(strafer, range(108 * number + 40, 108 * number + 108))
        gait.assert_goes(direction, speed)
        assert gait.contact > 0.25
        assert gait.shins > 7


@pytest.mark.slow
@pytest.mark.parametrize("number", [0, 1])
def test_at_its_own_velocity_a_clip_plays_as_it_is(strafer, number):
    action = strafer.lissom.layers[0].strafe.sets[number].slots[2].action
    found, count = strafing.readout(strafer).footwork[action.name], round(action.frame_range[1])
    strafer.lissom.layers[0].strafe.travel.mode = "IN_PLACE"
    steer(strafer, count, direction=135, speed=found.speed)
    blended = measure.play(strafer, range(1, count, 2))
    strafer.lissom.live = False
    versions.assign(strafer, action)
    own = measure.play(strafer, np.arange(1, count, 0.1))
    assert max(min(measure.centimeters(pose, other) for other in own) for pose in blended) < 2


def test_in_place_the_feet_keep_to_the_moving_ground(strafer):
    strafer.lissom.layers[0].strafe.travel.mode = "IN_PLACE"
    steer(strafer, 60, direction=100, speed=2)
    Gait(strafer, treadmill=2 * strafing.way(100)).assert_goes(100, 2)
    assert not np.ptp(measure.play(strafer, [1, 60], ["root"]), axis=0).round(5).any()


@pytest.mark.parametrize("seam", [-45, 135])
def test_wiggling_at_a_seam_never_switches_unless_there_is_no_overlap(strafer, seam):
    steer(strafer, 120, speed=WALK, direction={n: seam + 4 * (-1) ** n for n in range(4)})
    assert not len(switches(Gait(strafer)))
    strafer.lissom.layers[0].strafe.overlap = 0
    assert len(switches(Gait(strafer))) >= 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("speed", "turn"),
    [
        (WALK, 360),
        (JOG, -360),
        *(pytest.param(*own, marks=slow) for own in ((WALK, -360), (2.5, 720), (JOG, 360))),
    ],
)
def test_a_sweep_switches_once_at_each_seam_with_the_legs_uncrossed(strafer, speed, turn):
    steady = []
    for direction in (-45, 45):
        steer(strafer, 40, speed=speed, direction=direction)
        steady.append(Gait(strafer).jolt)
    walking.key_parameter(strafer, "direction", {0: 45, 7: 45 + turn})
    steer(strafer, 211)
    gait = Gait(strafer)
    assert len(switches(gait)) == abs(turn) // 180
    assert gait.slide < 2
    assert gait.shins > 7
    assert (np.array(gait.jolt) < 1.5 * np.max(steady, axis=0) + 1).all()

    # The dial's own account of when, against where Blender has the feet.
    chart = strafing.readout(strafer).chart
    trees = [chart.caption(row).split()[0] for row in range(211)]
    for row in (row for row in range(1, 211) if trees[row] != trees[row - 1]):
        assert (gait.balls[row, 1] - gait.balls[row, 0]) @ strafing.way(gait.hips[row] + 90) > 0


@pytest.mark.parametrize("speed", [WALK, JOG])
def test_a_sudden_reversal_keeps_the_feet_and_the_legs_apart(strafer, speed):
    ways = (135, -45, 135, 45, -135, 90, -90)
    steer(strafer, 230, speed=speed, direction={1.07 * n: way for n, way in enumerate(ways)})
    gait = Gait(strafer)
    assert gait.slide < 2
    assert gait.shins > 7
    assert gait.places[:, 7, 2].min() > 0.75  # from 0.96 at rest


def test_it_stops_in_the_idle_stance_and_starts_at_once(strafer):
    steer(strafer, 200, direction=-70, speed={0: 0, 0.5: JOG, 1.6: 0, 4.5: WALK})
    gait = Gait(strafer)
    before, after = (gait.places[row] - gait.places[row, 7] for row in (0, 130))
    assert np.abs(after - before).max() < 0.05
    assert not np.ptp(gait.places[115:135], axis=0).round(4).any()
    assert (gait.hips[130], gait.chest[130]) == pytest.approx((45, 0), abs=0.5)
    assert gait.balls[136:141, :, 2].max() > walking.SOLE + 0.01
    assert gait.slide < 1


@pytest.mark.slow
def test_starts_and_stops_fire_the_move_presets(strafer):
    steer(strafer, 150, direction={0: 90, 2: -90}, speed={0: 0, 0.5: WALK, 3.5: 0})
    bare = measure.play(strafer, walking.all_frames(), ["head"])
    bpy.ops.lissom.add_move_layers()
    assert problems.of(strafer) == []
    starts = {}
    for layer in [layer for layer in strafer.lissom.layers if layer.kind == "modifier"]:
        layer.solo = strafer.lissom.layers[0].solo = True
        moved = np.abs(measure.play(strafer, walking.all_frames(), ["head"]) - bare).max((1, 2, 3))
        starts[layer.modifier.trigger], layer.solo = round(np.argmax(moved > 1e-3) / 30, 1), False
    expected = {
        "start_right": 0.5,
        "start_left": 2,
        "stop": 3.6,
        "start_forward": 0,
        "start_backward": 0,
    }
    assert starts == pytest.approx(expected, abs=0.11)


@pytest.mark.slow
def test_the_other_stance_is_the_mirror_image(strafer):
    steer(strafer, 60, direction=20, speed=2)
    right = Gait(strafer)
    strafer.lissom.layers[0].strafe.stance = "LEFT"
    steer(strafer, 60, direction=-20)
    left = Gait(strafer)
    left.assert_goes(-20, 2)
    assert left.hips[left.cycles].mean() == pytest.approx(-right.hips[right.cycles].mean(), abs=1)
    assert right.hips.mean() > 30
    assert problems.of(strafer) == []


@pytest.mark.parametrize("led_by", ["curve", "object", "parameters"])
def test_it_faces_a_target_while_it_travels(strafer, led_by):
    settings, scene = strafer.lissom.layers[0].strafe, bpy.context.scene
    settings.aim = scenes.empty("Target", (2.5, -3, 1.5))
    settings.travel.mode = "ROOT" if led_by == "parameters" else "AUTOMATIC"
    if led_by == "curve":
        settings.travel.path = polylines.add(scene, "Path", walking.PATHS["straight"])
    elif led_by == "object":
        settings.travel.path = scenes.empty("Leader")
        scenes.key(settings.travel.path, "location", {1: (0, 0, 0), 121: (0, -8, 0)})
    steer(strafer, 121, speed=2, direction=90)
    gait, root = (
        Gait(strafer),
        measure.places(measure.play(strafer, walking.all_frames(), ["root"])),
    )
    x, y = (np.array([2.5, -3]) - root[:, 0, :2]).T
    assert abs(((gait.chest - np.degrees(np.arctan2(-x, -y)) + 180) % 360 - 180).mean()) < 2
    assert gait.slide < 1
    if led_by == "parameters":
        assert np.ptp(np.hypot(x, y)) < 0.01
    else:
        assert root[-1, 0] == pytest.approx((0, -8, 0), abs=0.01)


def test_standing_it_steps_round_after_a_target(strafer):
    target = strafer.lissom.layers[0].strafe.aim = scenes.empty("Target")
    scenes.key(target, "location", {1: (0, -4, 1.5), 31: (4, 0, 1.5), 61: (0, 4, 1.5)})
    steer(strafer, 120, speed=0)
    gait = Gait(strafer)
    assert apart(gait.hips[-1], 180 + 45) < 1
    assert min(map(len, gait.stances)) > 2
    assert gait.slide < 1
    assert gait.shins > 7


@pytest.mark.slow
@pytest.mark.parametrize("has_poses", [False, True])
def test_aiming_up_tilts_the_chest_and_leaves_the_rest(strafer, has_poses):
    vertical = strafer.lissom.layers[0].strafe.vertical
    for name, angle in {"up": -30, "down": 30}.items() if has_poses else ():
        half = np.radians(angle) / 2
        turn = {1: (np.cos(half), np.sin(half), 0, 0)}
        setattr(
            vertical,
            name,
            scenes.side_action(strafer, name, {("spine", "rotation_quaternion"): turn}),
        )
    steer(strafer, 20, direction=120, speed=WALK)
    level = measure.play(strafer, [5, 15], ["chest", "hips", "toe.L"])
    steer(strafer, 20, pitch=40)
    raised = measure.play(strafer, [5, 15], ["chest", "hips", "toe.L"])
    measure.assert_same(raised[:, 1:], level[:, 1:])
    turn = raised[:, 0, :3, :3] @ np.linalg.inv(level[:, 0, :3, :3])
    assert turn[:, 0, 0] == pytest.approx(1, abs=1e-4)
    assert np.degrees(np.arcsin(-turn[:, 2, 1])) == pytest.approx(20 if has_poses else 40, abs=0.1)


@pytest.mark.slow
def test_plant_feet_above_it_fits_the_steps_to_a_slope(strafer):
    plant = strafer.lissom.layers[1].plant_feet
    plant.ground, plant.collection = "MESHES", scenes.ground_from_profile([(-5, -0.5), (15, 1.5)])
    steer(strafer, 70, direction=30, speed=WALK)
    balls = Gait(strafer).balls
    for foot in (0, 1):
        stances = measure.contacts(balls[:, foot, 2] + 0.1 * balls[:, foot, 1], ground=walking.SOLE)
        assert sum(stance.stop - stance.start for stance in stances) > 25
        assert measure.slide(balls[:, foot], stances) < 1


@pytest.mark.slow
@pytest.mark.parametrize("places", [{1: (0, -2, 1.5)}, {20: (0, -5, 1.5), 21: (5, 0, 1.5)}])
def test_a_target_that_jumps_or_is_walked_through_is_turned_to_at_a_bodys_pace(strafer, places):
    target = strafer.lissom.layers[0].strafe.aim = scenes.empty("Target")
    scenes.key(target, "location", places)
    steer(strafer, 90, speed=WALK)
    assert 5 < np.abs(np.diff(walking.headings(strafer))).max() < 400 / 30 + 0.01
    assert Gait(strafer).slide < 2
    bpy.data.objects.remove(target)
    steer(strafer, 90)
    assert problems.of(strafer) == ["Strafe: The object 'Target' is missing."]
    Gait(strafer).assert_goes(0, WALK)
