"""The built-in gaits against motion capture, and what a Stride does besides walking."""

from dataclasses import replace

import numpy as np
import pytest

import lissom
from lissom.addon.blender.live import solve
from lissom.addon.layers.common.settings import Travel, TravelMode
from lissom.addon.layers.lean.settings import Lean
from lissom.addon.layers.stack.block import Block
from lissom.addon.layers.stack.context import Context, TravelSource
from lissom.addon.layers.stack.layer import Layer
from lissom.addon.layers.stack.stack import Stack
from lissom.addon.layers.stride.settings import Stride
from lissom.addon.motion.gait.space import PlanSpace
from lissom.addon.motion.math.arrays import phasor
from lissom.addon.motion.math.signals import Signal
from lissom.addon.motion.skeleton import posing
from lissom.addon.play.maneuvers import MANEUVERS, Performer
from lissom.addon.play.settings import GroundControl
from lissom.addon.work import finish
from support import arrays, creatures, data, gait_norms, measure, scenes

ROOTED = Stride(travel=Travel(TravelMode.ROOT), loop=False)
PLAYED = pytest.mark.parametrize("lead", [None, TravelSource.PARAMETERS], ids=["planned", "played"])
# By speed: the worst of up to four CMU captures on the mannequin at 30 fps, in m/s², for the hips,
# the head, a hand, a knee, an ankle and a ball.
CAPTURED = {
    0.95: (11, 14, 21, 40, 45, 53),
    1.28: (9, 35, 77, 45, 51, 58),
    1.65: (11, 19, 42, 54, 60, 74),
    2.74: (16, 21, 57, 79, 53, 64),
    3.81: (18, 18, 47, 139, 70, 85),
}
SLOW = pytest.mark.slow


def resized(legs=1.0, whole=1.0):
    return arrays.body_of_bones(scenes.resized(scenes.WITHOUT_FINGERS, legs, whole)), np.eye(4)


def read(obj):
    lissom.set_up_character(obj)
    given, _ = finish(solve.context_for(obj, []))
    return given.body, given.sample.placement[0]


def walked(body, placement, speed, seconds, lead=None, fps=120):
    times = arrays.times(seconds, fps)
    rest = posing.repeated(body.skeleton.rest, len(times))
    block = Block.held(body, times, rest, arrays.unmoved(len(times)) @ placement)
    parameters = {"speed": Signal.constant(speed), "crouch": Signal.constant(0.0)}
    stack = Stack([Layer(ROOTED)], Context(body, body.skeleton.index.get, lead=lead), parameters)
    return finish(stack.solve(replace(block, parameters=parameters), {}))


@pytest.mark.parametrize(
    "build",
    [
        pytest.param((1.0, 1.0), id="mannequin"),
        pytest.param((1.1, 2.5), id="giant"),
        pytest.param((0.85, 0.6), id="child"),
        pytest.param(data.LIBRARY, marks=SLOW),
        pytest.param("characters/rocketbox_male_01_bip01.fbx", marks=SLOW),
        pytest.param("characters/quaternius_male_unreal_names.glb", marks=SLOW),
    ],
)
@PLAYED
def test_the_gaits_are_those_of_people(build, lead):
    """Of the 55 figures a few lie just outside the norms, as docs/figures.md says."""
    body, placement = read(scenes.open_data(build)) if isinstance(build, str) else resized(*build)
    standing = gait_norms.leg_points(body, body.skeleton.rest, placement)
    leg, found = gait_norms.leg_length(standing), {}
    for gait in gait_norms.FROUDE:
        block = walked(body, placement, gait_norms.speed_of(gait, leg), 4 * leg**0.5, lead)
        legs = gait_norms.leg_points(body, block.pose, placement)
        figures = gait_norms.measure(block.times, legs, standing[0])
        found |= {(gait, name): gap for name, gap in gait_norms.misses(figures, gait).items()}
    assert {key: gap for key, gap in found.items() if gap > 2.5} == {}
    assert len(found) <= 4


@pytest.mark.parametrize("speed", [0.9, 1.3, 1.65, 2.7, 3.8])
@PLAYED
def test_a_knee_turns_back_no_more_sharply_than_a_persons(speed, lead):
    body, placement = resized()
    block = walked(body, placement, speed, 4, lead, fps=30)
    changes = np.diff(
        gait_norms.knee_angles(gait_norms.leg_points(body, block.pose, placement)), axis=0
    )
    reversals = np.minimum(np.abs(changes[1:]), np.abs(changes[:-1])) * (
        changes[1:] * changes[:-1] < 0
    )
    assert reversals.max() < (7.3 if speed < 2 else 14.3)  # the worst of the captures, in degrees


@pytest.mark.parametrize("speed", CAPTURED)
def test_no_joint_accelerates_much_harder_than_a_persons(speed):
    body, placement = resized()
    joints = [
        body.skeleton.index[name]
        for name in ("hips", "head", "hand.L", "shin.L", "foot.L", "toe.L")
    ]
    places = measure.places(
        body.skeleton.matrices(walked(body, placement, speed, 4, fps=30).pose, joints)
    )
    worst = 30**2 * np.linalg.norm(np.diff(places, 2, axis=0), axis=-1).max(axis=0)
    assert (worst / CAPTURED[speed]).max() < 1.5


@pytest.mark.parametrize(
    ("froude", "lags"),
    [(0.45, (0.5, 0.25, 0.75)), (1.2, (0.5, 0.5, 0.0)), (2.2, (0.13, 0.42, 0.57))],
    ids=["walk", "trot", "gallop"],
)
@PLAYED
def test_four_legs_change_gait_with_speed(scene, froude, lags, lead):
    body, placement = read(creatures.build("dog"))
    block = walked(body, placement, froude * (9.81 * body.size) ** 0.5, 5, lead)
    balls = body.balls(block.pose)
    is_still = np.linalg.norm(np.diff(balls, axis=0), axis=-1) < 1e-4 * body.size
    middles = np.angle(phasor(2 * np.pi * block.stepping.phase[1:]) @ is_still) / (2 * np.pi)
    order = sorted(range(4), key=lambda n: (body.row(body.legs[n]), body.legs[n].side.name))
    assert np.abs((middles[order[1:]] - middles[order[0]] - lags + 0.5) % 1 - 0.5).max() < 0.06


@pytest.mark.slow
@pytest.mark.parametrize("size", [0.5, 1.0, 2.5])
def test_starts_and_turns_answer_in_the_same_frames_at_any_size(size):
    body, placement = resized(whole=size)
    context = Context(body, body.skeleton.index.get, lead=TravelSource.TRAVEL, is_played=True)
    stack = Stack(
        [Layer(Stride(idle=0.0), id="a"), Layer(Lean(), id="b")], context, ["speed", "crouch"]
    )
    space = PlanSpace.of(body, placement[None], 1.0)
    performer = Performer(
        body, body.skeleton.rest, stack, GroundControl(), placement[None], space, 30
    )
    for maneuver in MANEUVERS:
        pose = performer.clip(maneuver)
        root = body.skeleton.matrices(pose, [body.root])[:, 0]
        steps = np.diff(measure.places(root), axis=0) * 30 / size**0.5
        legs = gait_norms.leg_points(body, pose, placement) / size
        assert legs[:, :, 0, 2].min() > 0.7, maneuver.name
        for ball in legs[:, :, 3].transpose(1, 0, 2):
            assert measure.slide(ball, measure.contacts(ball[:, 2], ground=0.025)) < 0.3
        if not maneuver.way:
            assert np.abs(steps[-1]).max() < 1e-9
            continue
        way = maneuver.way.real * body.right + maneuver.way.imag * body.forward
        facing = root[:, :3, :3] @ root[0, :3, :3].T @ body.forward
        assert np.argmax(facing @ way > np.cos(np.radians(2))) <= 12, maneuver.name
        assert 11 <= 1 + np.argmax(steps @ way > 0.98 * 3.6) <= 13, maneuver.name


@PLAYED
def test_an_idle_breathes_and_shifts_its_weight_on_still_feet(lead):
    body, placement = resized()
    block = walked(body, placement, 0.0, 8, lead, fps=30)
    hips, head = body.skeleton.points(
        block.pose, [(j, np.zeros(3)) for j in (body.hips, body.head)]
    ).transpose(1, 0, 2)
    assert 0.03 < np.ptp(hips @ body.right) < 0.08
    assert 0.004 < np.ptp(head @ body.forward) < 0.03
    assert np.ptp(body.balls(block.pose), axis=0).max() < 1e-4


def test_a_standing_loop_is_seamless():
    block = arrays.solve(arrays.standing(6.0), Stride(), parameters={"speed": 0, "crouch": 0})
    joints = arrays.joints(block)
    measure.assert_same(joints[0], joints[-1])
    assert measure.centimeters(joints[0], joints[45]) > 2
