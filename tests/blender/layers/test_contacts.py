"""The Contacts layer: hands stay on a partner's skin, whatever the sizes."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils import Vector

import lissom
from lissom.addon.blender.data import versions
from lissom.addon.blender.data.properties import transfer
from lissom.addon.blender.data.timing import contacts
from lissom.addon.blender.live import problems, scheduler
from lissom.addon.blender.scene.body import markup
from lissom.addon.errors import LissomError
from lissom.addon.layers.states.settings import BlendStyle, State, Transition, When
from support import machines, measure, pairs, scenes
from support.measure import assert_same, play
from support.pairs import HELD

FRAMES = range(1, 152, 5)


@pytest.fixture
def pair(tmp_path_factory):
    return pairs.clinch(tmp_path_factory.getbasetemp())


def gaps(obj, partner):
    frames = HELD[::2]
    return np.array([
        pairs.skin_gaps(obj, "hand.R", partner, "head", frames),
        pairs.skin_gaps(obj, "hand.L", partner, "chest", frames),
        *(pairs.skin_gaps(partner, f"hand.{side}", obj, "hips", frames) for side in "LR"),
    ])  # fmt: skip


def both(pair, frames=FRAMES):
    lissom.refresh()
    return np.hstack([play(obj, frames) for obj in pair])


def switch(pair, is_on):
    for obj in pair:
        obj.lissom.layers["Contacts"].mute = not is_on


@pytest.mark.slow
def test_contacts_are_detected_once_and_change_nothing_at_the_same_size(pair):
    assert [pairs.labels(obj) for obj in pair] == [
        {"Right Hand on Head", "Left Hand on Chest"},
        {"Right Hand on Waist", "Left Hand on Waist"},
    ]
    assert all(25 < c.first < 35 and 115 < c.last < 125 for c in contacts.stored(pair[0]))
    assert lissom.detect_contacts(pair[0], pair[0].lissom.layers[0]) == []
    held = both(pair)
    switch(pair, False)
    assert_same(held, both(pair))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("who", "bone", "scale"), [(1, "", 0.8), (1, "", 1.25), (0, "upper_arm.R", 1.5), (1, "head", 2)]
)
def test_hands_stay_on_the_skin_at_any_size(pair, who, bone, scale):
    source = gaps(*pair)
    (pair[who].pose.bones[bone] if bone else pair[who]).scale = (scale,) * 3
    lissom.refresh()
    resized = gaps(*pair)
    assert np.abs(resized - source).max() < 1
    assert resized.min() > -1
    for obj in pair:
        assert problems.of(obj) == []
        assert pairs.arm_turn(obj, range(10, 140)) < 20
        balls = play(obj, FRAMES, scenes.BALLS)
        assert measure.centimeters(balls, balls[:1]) < 0.1
    held = both(pair, HELD)
    switch(pair, False)
    assert measure.centimeters(both(pair, HELD), held) > 8


@pytest.mark.slow
def test_the_order_of_the_two_does_not_matter_and_a_bake_keeps_it(pair):
    pair[1].scale = (1.25,) * 3
    first = both(pair)
    pair[0].name, pair[1].name = "Zed", "Abe"
    scheduler.forget()
    assert_same(both(pair), first)
    for obj in pair:
        lissom.bake_action(obj)
    assert_same(both(pair), first)


@pytest.mark.slow
def test_a_strike_on_a_dummy_follows_the_partner(pair):
    obj, partner = pair
    versions.assign(partner, None)
    partner.lissom.layers.clear()
    lissom.record_contacts(obj, obj.lissom.layers[0])

    def hand_from_head():
        lissom.refresh()
        return np.linalg.inv(play(partner, HELD, ["head"])) @ play(obj, HELD, ["hand.R"])

    authored = hand_from_head()
    dodge = {1: (0, 0, 0), 60: (0.12, 0.04, -0.05), 120: (-0.1, 0.06, -0.1)}
    scenes.key(partner.pose.bones["root"], "location", dodge)
    assert measure.centimeters(hand_from_head(), authored) < 0.1


@pytest.mark.slow
def test_only_the_taller_one_crouches_to_match_hips(pair):
    for obj in pair:
        hips = lissom.add_contact(obj, obj.lissom.layers[0], "HIPS", 30, 120, part="HIPS")
        hips.axis, hips.only, hips.difference = "UP", "TALLER", 0.1

    def heights(scale):
        pair[1].scale = (scale,) * 3
        lissom.refresh()
        return [play(obj, [60], ["hips"])[0, 0, 2, 3] for obj in pair]

    usual, balls = heights(1)[0], play(pair[0], [60], scenes.BALLS)
    assert heights(0.97) == pytest.approx([usual, 0.97 * usual], abs=1e-3)
    assert heights(0.85) == pytest.approx([0.85 * usual] * 2, abs=1e-3)
    assert heights(1.15) == pytest.approx([usual] * 2, abs=1e-3)
    heights(0.85)
    assert measure.centimeters(play(pair[0], [60], scenes.BALLS), balls) < 0.1


def test_the_trunk_helps_and_what_stays_out_of_reach_is_listed(pair):
    obj, partner = pair
    partner.lissom.layers.clear()
    partner.location.y -= 0.25
    lissom.refresh()
    assert problems.of(obj) == []
    obj.lissom.layers[0].contacts.help = 0
    lissom.refresh()
    assert "out of reach" in problems.of(obj)[0]


@pytest.mark.slow
def test_sizes_are_tried_and_nothing_changes(pair):
    before = measure.file_state()
    errors = {t.case: t.error for t in lissom.try_sizes(pair[0], pair[0].lissom.layers[0])}
    assert errors["Both heavy"] < 1 < 5 < errors["Short, tall"]
    assert measure.file_state() == before


@pytest.mark.slow
def test_a_missing_partner_warns_and_passes_the_motion_through(pair):
    obj, partner = pair
    source = both([obj])
    partner.scale = (0.8,) * 3
    assert measure.centimeters(both([obj]), source) > 10
    bpy.data.objects.remove(partner)
    assert_same(both([obj]), source)
    assert problems.of(obj) == ["Contacts: The partner 'Partner' is missing."]
    with pytest.raises(LissomError, match="'Partner' is missing"):
        lissom.detect_contacts(obj, obj.lissom.layers[0])


@pytest.mark.parametrize("style", BlendStyle)
def test_contacts_come_with_their_clips_and_blend_across_them(scene, style):
    obj, prop = scenes.standing(bones=scenes.WITHOUT_FINGERS), scenes.empty("Rail")
    lissom.add_layer(obj, "contacts").contacts.prop = prop
    for name in ("Hold", "Free"):
        versions.assign(obj, None)
        for bone in ("upper_arm.R", "forearm.R", "hand.R"):
            scenes.key(obj.pose.bones[bone], "scale", {1: (1, 1, 1), 31: (1, 1, 1)})
        obj.animation_data.action.name = name
        if name == "Hold":
            lissom.add_contact(obj, obj.lissom.layers[0], "RIGHT_HAND", 1, 31, on="PROP")
    versions.assign(obj, None)
    way = Transition("Free", When.TRIGGER, "go", style=style, seconds=1)
    machines.add(
        obj, State("Hold", action="Hold", transitions=(way,)), State("Free", action="Free")
    )
    lissom.add_trigger(obj, "go", 40)
    prop.location = move = Vector((0.2, 0, -0.1))
    lissom.refresh()
    hand = measure.places(play(obj, [40, 55, 70], ["hand.R"]))[:, 0]
    assert hand - hand[-1] == pytest.approx(np.outer([1, 0.5, 0], move), abs=0.01)


@pytest.mark.slow
def test_contacts_play_from_the_nla(pair):
    pair[1].scale = (0.8,) * 3
    shown = both(pair)
    for obj in pair:
        obj.animation_data.nla_tracks.new().strips.new("Clinch", 1, obj.animation_data.action)
        versions.assign(obj, None)
    assert_same(both(pair), shown)


@pytest.mark.slow
def test_a_damaged_recording_does_nothing(pair):
    obj, source = pair[0], both(pair)
    for contact, text in zip(contacts.stored(obj), ("not base 64", "AAAA"), strict=True):
        transfer.write(contact, replace(transfer.read(contact), recording=text))
    assert_same(both(pair), source)


@pytest.mark.slow
@pytest.mark.parametrize(
    "names",
    [
        ("quaternius_male_unreal_names.glb", "gdquest_mannequiny.glb"),
        ("kaykit_knight.glb", "rocketbox_male_01_bip01.fbx"),
    ],
    ids=["alike", "unlike"],
)
def test_the_salsa_pair_keeps_hold_of_its_hands(scene, names):
    cast, dancers = pairs.salsa(*names)
    assert lissom.retarget_pair(cast, dancers, fps=120) == []
    frames = np.arange(122, 153, 2)  # the leader's left wrist is within 30 cm of the other's right

    def offset(armatures, at):
        hands, legs = [], []
        for obj, side in zip(armatures, ("LEFT", "RIGHT"), strict=True):
            found = markup.find(obj, None)
            arm = next(c for c in found.chains if (c.role.name, c.side.name) == ("ARM", side))
            hands.append(measure.places(play(obj, at.tolist(), [arm.last])))
            legs.append(found.size * obj.matrix_world.median_scale)
        return (hands[0] - hands[1]) * 85 / np.mean(legs)

    def error():
        lissom.refresh()
        return np.linalg.norm(offset(cast, frames) - offset(dancers, 4 * frames - 3), axis=-1).max()

    lissom.refresh()  # arms that are kept out of the body turn the grip, and must not stretch it
    spans = [
        np.linalg.norm(offset(*both), axis=-1)
        for both in ((cast, frames), (dancers, 4 * frames - 3))
    ]
    assert np.abs(spans[0] - spans[1]).max() < 2
    for obj in cast:
        obj.lissom.keep_clear = False
    assert error() < 2
    assert not any(versions.has_lissom_data(a) and a.lissom.contacts for a in bpy.data.actions)
    switch(cast, False)
    assert error() > 10
