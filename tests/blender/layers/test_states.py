"""The States layer, and Walk All Transitions."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.data.properties import transfer
from lissom.addon.blender.live import problems
from lissom.addon.layers.states.settings import BlendStyle, Plays, State, Transition, When
from support import machines, measure, scenes, walking
from support.machines import above, turn


@pytest.fixture
def hero(scene):
    """With a `mood`, and a head that three actions turn."""
    obj = scenes.standing(bones=scenes.WITHOUT_FINGERS)
    lissom.add_parameter(obj, "mood")
    machines.turning(obj, "Left", {1: 40, 31: 40})
    machines.turning(obj, "Right", {1: -40, 31: -40})
    machines.turning(obj, "Sweep", {frame: 2.0 * (frame - 1) for frame in range(1, 32)})
    return obj


def state(name, *ways, **settings):
    return State(name, action=name, transitions=ways, **settings)


def at(to, **settings):
    return Transition(to, When.TRIGGER, to, **settings)


def test_conditions_triggers_and_ends_fire_at_their_moment(hero):
    left = state("Left", above("Right", "mood", seconds=0))
    right = state("Right", at("Sweep", seconds=0))
    sweep = state("Sweep", Transition("Left", When.END, seconds=0), loop=False)
    machines.add(hero, left, right, sweep)
    scenes.key(hero.lissom.parameters["mood"], "value", {1: 0.0, 20: 1.0, 30: 0.0})
    lissom.add_trigger(hero, "Sweep", 5)  # not in the state that waits for it
    lissom.add_trigger(hero, "Sweep", 40.5)
    frames = [10, 11, 40, 41, 70, 71]
    assert turn(hero, frames) == pytest.approx([40, -40, -40, 1, 59, 40], abs=0.01)
    assert [machines.active(hero, f) for f in (10, 11, 41, 71)] == [
        "Left",
        "Right",
        "Sweep",
        "Left",
    ]


def test_a_range_starts_in_the_state_that_its_parameters_lead_to(hero):
    machines.add(hero, state("Left", above("Right", "mood")), state("Right"))
    hero.lissom.parameters["mood"].value = 1
    assert turn(hero, [1, 2]) == pytest.approx([-40, -40], abs=0.01)


@pytest.mark.parametrize("style", BlendStyle)
def test_a_blend_and_its_interruption_keep_position_and_velocity(hero, scene, style):
    """A jump in velocity stays as large at ten times the frame rate; a smooth change shrinks."""
    scene.render.fps, scene.frame_end = 300, 300
    machines.turning(hero, "Quick", {frame: 0.3 * (frame - 1) for frame in range(1, 302, 10)})
    ways = tuple(at(name, style=style, seconds=0.4) for name in ("Right", "Left"))
    machines.add(hero, state("Quick", loop=False), state("Right"), state("Left"), anywhere=ways)
    lissom.add_trigger(hero, "Right", 100)
    lissom.add_trigger(hero, "Left", 150.5)
    angles = turn(hero, range(1, 301))
    speeds = np.diff(angles)
    assert speeds[[97, 99]] == pytest.approx(0.3, abs=0.03)
    assert speeds[149] < -0.5
    assert np.abs(np.diff(speeds)).max() < 0.07
    assert angles[272:] == pytest.approx(40, abs=0.01)


def test_a_transition_that_cannot_be_interrupted_runs_to_its_end(hero):
    locked = at("Right", seconds=1.0, interruptible=False)
    machines.add(hero, state("Left", locked), state("Right", above("Left", "mood", seconds=0)))
    lissom.add_trigger(hero, "Right", 10.5)
    scenes.key(hero.lissom.parameters["mood"], "value", {12: 0.0, 13: 1.0})
    assert turn(hero, [40, 41]) == pytest.approx([-40, 40], abs=0.1)


@pytest.mark.slow
def test_a_blend_never_bends_a_knee_backward(runner):
    machines.turning(runner, "Look", {1: 0, 31: 40})
    lissom.add_layer(runner, "stride")
    move = State("Move", Plays.LAYER, layer="Stride")
    look = state("Look", Transition("Move", When.END, seconds=0), speed=2)
    machines.add(runner, move, look, anywhere=(at("Look", seconds=0.4),))
    for frame in range(3, 100, 19):
        lissom.add_trigger(runner, "Look", frame)
    legs = measure.places(measure.play(runner, range(1, 121), ["thigh.R", "shin.R", "foot.R"]))
    assert np.cross(legs[:, 1] - legs[:, 0], legs[:, 2] - legs[:, 1])[:, 0].min() > -0.005


def test_entering_fires_a_trigger_and_layers_above_run_on(hero):
    machines.add(hero, state("Left", at("Right")), state("Right", at("Left"), fires="land"))
    lissom.add_preset(hero, "heavy_land")
    lissom.add_trigger(hero, "Right", 20)
    lissom.add_trigger(hero, "Left", 23)
    hips = measure.play(hero, range(1, 60), ["hips"])
    hero.lissom.layers["States"].mute = True
    lissom.add_trigger(hero, "land", 20)
    assert np.ptp(hips[:, 0, 2, 3]) > 0.2
    measure.assert_same(hips, measure.play(hero, range(1, 60), ["hips"]))


def test_keep_phase_enters_a_cycle_in_step(scene):
    hero = scenes.runner(travels=False)
    run, hero.animation_data.action = hero.animation_data.action.name, None
    first = State("One", action=run, transitions=(at("Two", seconds=0),))
    way = machines.add(hero, first, State("Two", action=run)).states.states[0].transitions[0]
    unbroken = measure.play(hero, range(1, 60))
    lissom.add_trigger(hero, "Two", 30.3)
    assert measure.centimeters(measure.play(hero, range(1, 60)), unbroken) < 2
    way.keep_phase = False
    assert measure.centimeters(measure.play(hero, range(1, 60)), unbroken) > 30


def test_root_motion_adds_up_across_states(hero):
    stepping = {("root", "location"): {1: (0, 0, 0), 31: (0, 2, 0)}}
    scenes.side_action(hero, "Go", stepping)
    keys = {1: (1, 0, 0, 0), 16: (0.5**0.5, 0, 0, 0.5**0.5), 31: (0, 0, 0, 1)}
    scenes.side_action(hero, "Turn", {("root", "rotation_quaternion"): keys})
    go, turning = (state(name, loop=False, root_motion=True) for name in ("Go", "Turn"))
    ends = [Transition(name, When.END, seconds=0) for name in ("Turn", "Back", "Left")]
    order = go, turning, replace(go, name="Back")
    machines.add(
        hero,
        *(replace(s, transitions=(e,)) for s, e in zip(order, ends, strict=True)),
        state("Left"),
    )
    places = measure.places(measure.play(hero, [31, 61, 91, 120], ["root"]))[:, 0]
    assert np.linalg.norm(places, axis=1) == pytest.approx([2, 2, 0, 0], abs=1e-3)
    assert walking.headings(hero)[-1] - walking.headings(hero)[0] == pytest.approx(180, abs=0.1)


@pytest.mark.slow
def test_states_that_lead_to_each_other_do_not_hang(hero):
    machines.add(hero, state("Left", Transition("Right")), state("Right", Transition("Left")))
    assert np.abs(turn(hero, range(1, 121))).max() < 60


def test_a_renamed_state_or_layer_is_followed_and_a_lost_one_is_named(hero):
    lissom.add_layer(hero, "stride")
    move = State("Move", Plays.LAYER, layer="Stride")
    settings = machines.add(hero, state("Left", at("Move")), move).states
    settings.states[1].name, hero.lissom.layers[0].name = "Roam", "Legs"
    assert (settings.states[0].transitions[0].to, settings.states[1].layer) == ("Roam", "Legs")
    hero.lissom.layers["Legs"].mute, settings.states[0].transitions[0].to = True, "Nowhere"
    lissom.refresh()
    assert [("'Legs'" in text, "'Nowhere'" in text) for text in problems.of(hero)] == [
        (1, 0),
        (0, 1),
    ]


def test_the_walk_finds_pops_unreachable_states_and_dead_ends(hero):
    machines.turning(hero, "Open", {1: 0, 31: 0}, "chest")
    machines.turning(hero, "Shut", {1: 80, 31: 80}, "chest")
    layer = machines.add(hero, state("Open", at("Shut")), state("Shut", at("Open")))
    assert lissom.walk_transitions(hero, layer) == []
    cut = state("Open", at("Shut", seconds=0))
    machine = replace(
        transfer.read(layer.states), states=(cut, state("Shut"), state("Left", at("Open")))
    )
    transfer.write(layer.states, machine)
    dead_end, unreachable, pop = lissom.walk_transitions(hero, layer)
    assert "'Shut' is a dead end" in dead_end
    assert "'Left' cannot be reached" in unreachable
    assert "'Open' to 'Shut' pops" in pop
    assert (
        bpy.ops.lissom.walk_transitions() == bpy.ops.lissom.show_state(state="Left") == {"FINISHED"}
    )
    assert layer.states.states_index == 2


def test_the_first_transition_in_the_list_wins(hero):
    ways = (replace(at(name, seconds=0), trigger="go") for name in ("Left", "Right"))
    own = machines.add(hero, state("Sweep", *ways), state("Left"), state("Right")).states.states[0]
    lissom.add_trigger(hero, "go", 5)
    assert machines.active(hero, 9) == "Left"
    own.transitions_index = 1
    bpy.ops.lissom.edit_list(path=own.path_from_id("transitions"), edit="UP")
    assert machines.active(hero, 9) == "Right"


@pytest.mark.parametrize("style", BlendStyle)
def test_a_looping_clip_that_is_no_cycle_is_left_from_its_last_pose(hero, style):
    way = Transition("Left", When.END, style=style, seconds=0.3)
    machines.add(hero, state("Sweep", way), state("Left"))
    angles = turn(hero, range(29, 45))
    assert 39.9 < angles.min() <= angles.max() < 65
    assert np.abs(np.diff(angles)).max() < 6


def test_root_motion_glides_to_a_stop_and_never_comes_back(hero):
    scenes.side_action(hero, "Go", {("root", "location"): {1: (0, 0, 0), 31: (0, 3, 0)}})
    machines.add(hero, state("Go", at("Left", seconds=0.4), root_motion=True), state("Left"))
    lissom.add_trigger(hero, "Left", 20)
    places = measure.places(measure.play(hero, range(1, 50), ["root"]))[:, 0]
    steps = np.diff(np.linalg.norm(places, axis=1))
    assert steps.min() > -1e-4
    assert steps[19] > 0.05


def test_twisted_hips_do_not_steer_a_rig_without_a_root(scene):
    hero = scenes.standing(bones=scenes.WITHOUT_FINGERS[1:])
    twisted = dict.fromkeys((1, 31), (np.cos(0.15), 0, np.sin(0.15), 0))
    ahead = {1: (0, 0, 0), 31: (0, 0, 2)}
    scenes.side_action(
        hero, "Go", {("hips", "location"): ahead, ("hips", "rotation_quaternion"): twisted}
    )
    machines.add(hero, state("Go", root_motion=True))
    hips = measure.places(measure.play(hero, [91], ["hips"]))[0, 0]
    assert hips[:2] == pytest.approx([0, -6], abs=0.02)


def test_check_names_a_missing_state_and_layer(hero):
    machines.add(hero, state("Left", at("Gone")), State("Walk", Plays.LAYER, layer="Lost"))
    found = " ".join(finding.message for finding in lissom.check(hero))
    assert "the state 'Gone', which is missing" in found
    assert "the layer 'Lost', which is missing" in found
