"""Generated transitions: their ends, their grades, their clean-ups, and their table as states."""

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.data import versions
from lissom.addon.blender.io.importing import opening
from lissom.addon.blender.live import problems
from lissom.addon.demo.scenes import transitions
from lissom.addon.errors import LissomError
from support import machines, measure, pairs, scenes
from support.measure import assert_same, play

COLLAR = "Mannequin Collar Start in Duck"
FRAMES = range(1, 26, 2)


@pytest.fixture
def pair(tmp_path_factory):
    obj = scenes.built_once(tmp_path_factory.getbasetemp() / "transitions.blend", transitions.build)
    return obj, bpy.data.objects["Partner"]


def layer(obj):
    return obj.lissom.layers["Transitions"]


def recipe(obj, name=COLLAR):
    return layer(obj).transitions.recipes[name]


def both(pair, frames):
    lissom.refresh()
    return np.hstack([play(obj, frames) for obj in pair])


def playing(pair, actions, frames):
    layer(pair[0]).transitions.preview = False
    for obj, action in zip(pair, actions, strict=True):
        versions.assign(obj, action)
    return both(pair, frames)


@pytest.mark.slow
def test_it_starts_and_ends_in_its_idles_whatever_its_curves(pair):
    own, theirs = map(recipe, pair)
    theirs.start.action, theirs.start.at_end = bpy.data.actions["Partner Idle"], False
    for curve in (own.crossfade, own.masks[0].leave, own.masks[-1].arrive):
        for point in curve.points:
            point.y = 0.4
    shown = both(pair, [1, 25])
    assert_same(shown[:1], playing(pair, [recipe(obj).start.action for obj in pair], [1]))
    assert_same(shown[1:], playing(pair, [recipe(obj).end.action for obj in pair], [1]))


@pytest.mark.slow
def test_the_first_pass_takes_what_moves_and_leaves_a_shared_contact(pair):
    parts = {part for masked in recipe(pair[0]).masks for part in masked.parts}
    assert "RIGHT_ARM" in parts
    assert not parts & {"LEFT_ARM", "LEFT_LEG", "RIGHT_LEG"}
    assert not recipe(pair[1]).masks
    lissom.refresh()
    assert np.abs(pairs.skin_gaps(pair[0], "hand.L", pair[1], "chest", FRAMES)).max() < 1.5
    assert abs(pairs.skin_gaps(pair[0], "hand.R", pair[1], "head", [25])[0]) < 1
    balls = play(pair[0], FRAMES, scenes.BALLS)
    assert measure.centimeters(balls, balls[:1]) < 0.1


@pytest.mark.slow
def test_the_table_is_whole_named_and_graded(pair):
    settings = layer(pair[0]).transitions
    assert len(settings.recipes) == 2 * 2 * 3 * 3
    assert settings.recipes.keys() == layer(pair[1]).transitions.recipes.keys()
    assert recipe(pair[0]).result.grade == "READY"
    settings.recipes_index = settings.recipes.find(name := "Mannequin Step Cancel in Idle")
    ball = measure.places(play(pair[0], range(1, 17), ["toe.R"]))[:, 0]
    result = recipe(pair[0], name).result
    assert result.slide == pytest.approx(measure.slide(ball, measure.contacts(ball[:, 2])), abs=0.5)
    assert (result.grade, result.remark[:8]) == ("CAPTURE", "Footwork")
    assert layer(pair[1]).transitions.shown == name
    settings.table.names = "{move}"
    with pytest.raises(LissomError, match="would be named"):
        lissom.generate_table(pair[0], layer(pair[0]))
    settings.table.names = "{move.__class__}"
    with pytest.raises(LissomError, match="they can use"):
        lissom.generate_table(pair[0], layer(pair[0]))


@pytest.mark.slow
def test_bodies_that_pass_through_each_other_and_a_lost_hold_lower_the_grade(pair):
    obj, partner = pair
    lunge = {("hips", "location"): {1: (0, 0, 0), 13: (0, -0.15, 0.45), 25: (0, 0, 0)}}
    recipe(obj).base = scenes.side_action(obj, "Lunge", lunge)
    bpy.ops.lissom.generate_transitions()
    assert recipe(obj).result.overlap > 5  # Contacts takes out some of it
    partner.location.y -= 0.6
    bpy.ops.lissom.generate_transitions()
    assert "out of reach" in recipe(partner).result.remark


@pytest.mark.slow
def test_a_clean_up_is_the_transition_with_its_contacts_and_triggers(pair):
    settings, name = layer(pair[0]).transitions, "Mannequin Collar Finish in Post"
    settings.recipes_index = settings.recipes.find(name)
    pair[1].scale = (0.9,) * 3
    shown = both(pair, FRAMES)
    assert bpy.ops.lissom.bake_transition() == {"FINISHED"}
    action = recipe(pair[0], name).baked
    assert pair[0].animation_data.action == action
    assert [(t.event, t.frame) for t in action.lissom.triggers] == [("shove", pytest.approx(12))]
    assert measure.centimeters(both(pair, FRAMES), shown) < 0.1


@pytest.mark.slow
def test_a_change_marks_it_stale_and_edits_survive_regenerating(pair, tmp_path):
    obj = pair[0]
    own, theirs = (action.name for action in lissom.bake_transition(obj, layer(obj), COLLAR))
    scenes.reopen(tmp_path / "pair.blend")
    obj, partner = bpy.data.objects["Mannequin"], bpy.data.objects["Partner"]

    def stale():
        lissom.refresh()
        return {r.name for r in layer(obj).transitions.recipes if r.result.is_stale}

    def nudge(name):
        measure.fcurves(bpy.data.actions[name])[30].keyframe_points[0].co.y += 0.01

    assert stale() == set()
    nudge("Partner Duck in Collar")
    assert COLLAR in stale()
    assert "Partner Post Start in Idle" not in stale()
    nudge(own)
    recipe(obj).masks[0].amount = 0.5
    before, old = measure.file_state()[own], bpy.data.actions[theirs].session_uid
    (warning,) = lissom.generate_table(obj, layer(obj))
    assert own in warning
    assert stale() == set()
    assert measure.file_state()[own] == before
    assert (recipe(partner).baked.name, recipe(obj).masks[0].amount) == (theirs, 0.5)
    assert recipe(partner).baked.session_uid != old
    lissom.generate_transitions(obj, layer(obj), reset=True)
    assert recipe(obj).masks[0].amount == 1


@pytest.mark.slow
def test_the_table_plays_as_states(pair):
    shown = both(pair, [13])
    lissom.add_transition_states(pair[0], layer(pair[0]))
    bpy.context.scene.frame_end = 100
    for obj in pair:
        for name, frame in (("Partner Duck", 5), ("Mannequin Collar", 40), ("Partner Cancel", 70)):
            lissom.add_trigger(obj, name, frame)
    assert measure.centimeters(both(pair, [52]), shown) < 0.1
    for obj in pair:
        assert problems.of(obj) == []
        states = [machines.active(obj, frame) for frame in (35, 52, 67, 100)]
        assert states == ["Idle + Duck", COLLAR, "Collar + Duck", "Collar + Idle"]
        assert pairs.arm_turn(obj, range(1, 101)) < 25
    assert lissom.walk_transitions(pair[0], pair[0].lissom.layers["States"]) == []


@pytest.mark.slow
def test_a_rename_or_a_move_of_the_partner_leaves_nothing_out_of_date(pair):
    obj, partner = pair
    partner.location.y -= 0.1
    lissom.refresh()
    assert all(own.result.is_stale for own in layer(obj).transitions.recipes)
    recipe(obj, "Mannequin Step Start in Post").masks[0].amount = 0.5
    layer(obj).transitions.table.moves["Step"].name = "Stride"
    assert "were removed" in lissom.generate_table(obj, layer(obj))[0]
    assert [len(layer(one).transitions.recipes) for one in pair] == [36, 36]
    assert recipe(obj, "Mannequin Stride Start in Post").masks[0].amount == 0.5


@pytest.mark.slow
def test_a_strike_from_a_guard_lands_over_a_relaxed_idle():
    obj = scenes.open_data("characters/AnimationLibrary_Godot_Standard.gltf", "Punch_Jab")
    bpy.context.scene.frame_start = 0

    def furthest():
        lissom.refresh()
        hand = measure.places(play(obj, range(22), ["DEF-hand.L"]))[:, 0]
        return hand[hand[:, 1].argmin()]

    authored, own = furthest(), lissom.add_layer(obj, "transitions").transitions.recipes.add()
    own.name, own.base = "Jab", obj.animation_data.action
    own.start.action = own.end.action = opening.clips_of(obj)["Idle_Loop"]
    lissom.generate_transitions(obj, layer(obj))
    assert np.linalg.norm(furthest() - authored) < 0.05
    assert play(obj, [0], ["DEF-hand.L"])[0, 0, 2, 3] < authored[2] - 0.3
