import math
import random
from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion, Vector

import lissom
from lissom.addon.blender.data import versions
from lissom.addon.blender.io.importing import imported_rigs
from lissom.addon.blender.live import problems
from lissom.addon.demo.character import anatomy
from lissom.addon.demo.character.anatomy import BoneSpec
from support import data, measure, retargeting, rigs, scenes
from support.measure import assert_same, places, play
from support.retargeting import Motion, angles, layer

FRAMES = range(1, 46)


@pytest.fixture
def source(scene):
    scene.frame_end = 45
    return retargeting.source_rig()


def figure(bones=scenes.WITHOUT_FINGERS, **sizes):
    return scenes.standing(bones=scenes.resized(bones, **sizes))


def posed_at_rest(obj, turns):
    """Turn some bones, in armature space, and make that the rest pose."""
    with scenes.editing(obj) as bones:
        for name, turn in turns.items():
            about = (
                Matrix.Translation(bones[name].head) @ turn @ Matrix.Translation(-bones[name].head)
            )
            for bone in (bones[name], *bones[name].children_recursive):
                bone.matrix = about @ bone.matrix


def test_without_planting_a_character_onto_itself_is_the_same(source):
    scenes.key(source.pose.bones["head"], "scale", {1: (1, 1, 1), 45: (1.2, 1.2, 1.2)})
    scenes.key(source.pose.bones["hand.L"], "location", {1: (0, 0, 0), 45: (0, 0.1, 0)})
    obj = scenes.standing()
    layer(obj, source, planting=0.0)
    frames = [*FRAMES, 10.5, 20.5]
    assert_same(play(obj, FRAMES), play(source, FRAMES))
    assert measure.degrees(play(obj, frames), play(source, frames)) < 0.5


@pytest.mark.slow
def test_the_source_is_left_as_it_was_and_its_edits_are_followed(source):
    obj = figure(legs=1.2)
    before = measure.file_state()
    layer(obj, source)
    after = measure.file_state()
    assert all(after[key] == before[key] for key in before if "Source" in key)
    first = play(obj, [20], ["head"])
    scenes.key(source.pose.bones["spine"], "rotation_quaternion", {20: Quaternion((1, 0, 0), 1)})
    bpy.context.view_layer.update()
    assert measure.centimeters(play(obj, [20], ["head"]), first) > 10


@pytest.mark.slow
def test_the_layers_of_the_source_come_along_even_in_a_circle(source):
    obj = scenes.standing()
    layer(obj, source, planting=0.0)
    lissom.add_preset(source, "heavy_land")
    lissom.add_trigger(source, "land", 10)
    lissom.refresh()
    source.lissom.layers[0].modifier.output_scale = 1.5
    assert_same(play(obj, FRAMES), play(source, FRAMES))
    layer(source, obj)
    assert np.isfinite(play(source, FRAMES)).all()


def test_an_a_pose_with_other_rolls_and_a_longer_spine_points_the_same_ways(source):
    bones = [bone for bone in anatomy.BONES if bone.name != "spine.001"]
    middle = next(bone for bone in anatomy.BONES if bone.name == "spine.001")
    points = np.linspace(middle.head, middle.tail, 4)
    names = ["spine", "back.1", "back.2", "back.3"]
    extra = [BoneSpec(names[n + 1], names[n], *map(tuple, points[n : n + 2])) for n in range(3)]
    bones = [replace(b, parent="back.3") if b.name == "chest" else b for b in bones]
    at = [bone.name for bone in bones].index("chest")
    obj, chance = scenes.standing(bones=bones[:at] + extra + bones[at:]), random.Random(5)
    posed_at_rest(
        obj, {f"upper_arm.{s}": Matrix.Rotation(a, 4, "Y") for s, a in (("L", 0.8), ("R", -0.8))}
    )
    with scenes.editing(obj) as edited:
        for bone in edited:
            bone.roll = chance.uniform(-3, 3)
    rest = measure.file_state()["rest Mannequin"]
    layer(obj, source, planting=0.0)
    shared = [b.name for b in bones if b.name[-2:] in (".L", ".R") or b.name == "head"]
    ours, theirs = (play(rig, FRAMES, shared)[..., :3, 1] for rig in (obj, source))
    assert angles(ours, theirs).max() < 1
    assert measure.file_state()["rest Mannequin"] == rest


@pytest.mark.parametrize("holder", ["object", "root", "hips"])
def test_travel_scales_with_the_legs_wherever_it_is_keyed(scene, holder):
    scene.frame_end, source = 31, scenes.standing("Source", scenes.WITHOUT_FINGERS)
    owner = source if holder == "object" else source.pose.bones[holder]
    rest = Matrix() if holder == "object" else owner.bone.matrix_local
    owner.rotation_mode = "QUATERNION"
    end = (
        rest.inverted()
        @ Matrix.Translation((0, -2, 0))
        @ Matrix.Rotation(math.pi / 2, 4, "Z")
        @ rest
    )
    scenes.key(owner, "location", {1: (0, 0, 0), 31: end.translation})
    scenes.key(owner, "rotation_quaternion", {1: Quaternion(), 31: end.to_quaternion()})
    obj = figure(whole=0.5)
    layer(obj, source)
    ours, theirs = (play(rig, [1, 31], ["hips"])[:, 0] for rig in (obj, source))
    assert np.diff(places(ours), axis=0) == pytest.approx(
        np.diff(places(theirs), axis=0) / 2, abs=1e-3
    )
    assert measure.degrees(ours, theirs) < 0.1


@pytest.mark.parametrize("legs", [0.7, 1.3])
def test_other_legs_neither_slide_nor_float_nor_flip_and_the_bounce_scales(source, legs):
    obj = figure(legs=legs)
    layer(obj, source)
    theirs, ours = Motion.of(source, FRAMES), Motion.of(obj, FRAMES)
    found = retargeting.footing(theirs, ours)
    assert found.share > 0.3
    assert max(found.slide, found.float) < 0.1
    knees = [np.cross(*np.moveaxis(ours.bones()[key], 1, 0))[:, 0] for key in ours.balls()]
    assert np.max(knees) < 0
    assert retargeting.extra_turn(theirs, ours) < 10
    bounces = [np.ptp(play(rig, FRAMES, ["hips"])[:, 0, 2, 3]) for rig in (obj, source)]
    assert bounces[0] / bounces[1] == pytest.approx(legs, rel=0.2)


@pytest.mark.parametrize("prefix", ["mixamorig:", "a:b:", 'ü "x" '])
def test_any_naming_bakes(source, prefix):
    obj = scenes.standing(bones=rigs.mixamo_bones(prefix))
    layer(obj, source, planting=0.0)
    lissom.bake_action(obj)
    assert retargeting.limb_error(Motion.of(source, FRAMES), Motion.of(obj, FRAMES)) < 0.1


def without(*names):
    """The children of a missing bone hang from its parent."""
    parents = {bone.name: bone.parent for bone in scenes.WITHOUT_FINGERS}
    kept = [bone for bone in scenes.WITHOUT_FINGERS if bone.name.split(".")[0] not in names]
    gone = parents.keys() - {bone.name for bone in kept}
    return [replace(b, parent=parents[b.parent]) if b.parent in gone else b for b in kept]


@pytest.mark.parametrize("missing", ["neck", "toe", "shin", "shoulder"])
def test_a_missing_part_is_done_without_on_either_side(source, missing):
    obj, third = scenes.standing(bones=without(missing)), scenes.standing("Third")
    layer(obj, source)
    layer(third, obj, planting=0.0)
    ends = ["head", "hand.L", "hand.R", "foot.L", "foot.R"]
    theirs = play(source, FRAMES, ends)
    for rig in (obj, third):
        ours = play(rig, FRAMES, ends)
        assert measure.degrees(ours[:, :3], theirs[:, :3]) < 3
        assert measure.centimeters(ours, theirs) < (35 if missing == "shin" else 8)
        assert ours[:, 3:, 2, 3].min() > 0.03


def test_twist_bones_share_the_twist(scene):
    source = scenes.standing("Source", scenes.WITHOUT_FINGERS)
    scenes.key(
        source.pose.bones["hand.L"],
        "rotation_quaternion",
        {1: Quaternion(), 9: Quaternion((0, 1, 0), 1.2)},
    )
    forearm = next(bone for bone in anatomy.BONES if bone.name == "forearm.L")
    middle = tuple(np.mean([forearm.head, forearm.tail], axis=0))
    obj = figure(
        [
            *scenes.WITHOUT_FINGERS,
            replace(forearm, name="twist.L", parent=forearm.name, head=middle),
        ],
        legs=0.9,
    )
    posed_at_rest(obj, {"head": Matrix.Rotation(0.1, 4, "X")})
    layer(obj, source)
    first, last = play(obj, [1, 9], ["forearm.L", "twist.L", "hand.L"])
    turns = [math.radians(measure.degrees(a, b)) for a, b in zip(first, last, strict=True)]
    assert turns == pytest.approx([0, 0.6, 1.2], abs=0.02)


def test_a_clap_still_meets_on_wider_shoulders(scene):
    source = scenes.standing("Source", scenes.WITHOUT_FINGERS)
    for side, sign in (("LEFT", 1), ("RIGHT", -1)):
        reach = lissom.add_layer(source, "reach").reach
        reach.limb, reach.target = f"{side}_HAND", scenes.empty(side, (0.02 * sign, -0.35, 1.3))
    obj = figure()
    with scenes.editing(obj) as bones:
        for bone in (b for b in bones if b.name.startswith(("upper_arm", "forearm", "hand"))):
            bone.translate(Vector((math.copysign(0.12, bone.head.x), 0, 0)))
    settings = layer(obj, source)

    def gap():
        return np.linalg.norm(np.diff(places(play(obj, [60], ["hand.L", "hand.R"])[0]), axis=0))

    assert gap() > 0.25
    settings.hands = 1.0
    assert gap() < 0.08


@pytest.mark.slow
def test_the_root_is_derived_under_the_hips_or_removed(scene):
    runner, source = (
        retargeting.source_rig("Runner"),
        scenes.standing("Source", rigs.mixamo_bones("")),
    )
    scene.frame_end, obj = 45, figure()
    layer(source, runner, turn=1.0)
    settings = layer(obj, source)
    body = [name for name in obj.pose.bones.keys() if name != "root"]  # noqa: SIM118
    kept = play(obj, FRAMES, body)
    assert np.ptp(places(play(obj, FRAMES, ["root"])), axis=0).max() < 1e-5
    settings.root, settings.root_offset = "DERIVE", (0, -10, 0)
    assert_same(play(obj, FRAMES, body), kept)
    root = play(obj, FRAMES, ["root"])[:, 0] @ np.linalg.inv(obj.data.bones["root"].matrix_local)
    assert np.arctan2(root[:, 1, 0], root[:, 0, 0]) == pytest.approx(1.0, abs=0.15)
    hips = (np.linalg.inv(root) @ play(obj, FRAMES, ["hips"])[:, 0])[:, :2, 3]
    assert hips.mean(axis=0) == pytest.approx([0, -0.088], abs=0.03)
    assert np.abs(np.diff(places(root), 2, axis=0)).max() < 1e-3
    settings.root = "REMOVE"
    assert_same(play(obj, FRAMES, body), np.linalg.inv(root)[:, None] @ kept)


@pytest.mark.slow
def test_offsets_timing_and_the_mirror(source):
    obj = figure()
    settings = layer(obj, source, planting=0.0)
    hands = places(play(obj, FRAMES, ["hand.L", "hand.R"]))
    settings.mirror = True
    assert places(play(obj, FRAMES, ["hand.R", "hand.L"])) == pytest.approx(
        hands * [-1, 1, 1], abs=1e-4
    )
    settings.mirror, settings.rate, settings.trim_start, settings.delay = False, 60, 0.1, 0.1
    assert places(play(obj, [4, 9], ["hand.L", "hand.R"])) == pytest.approx(
        hands[[6, 16]], abs=1e-4
    )
    bpy.ops.lissom.match_range()
    assert (bpy.context.scene.frame_start, bpy.context.scene.frame_end) == (4, 23)
    before = play(obj, [9], ["upper_arm.L", "upper_arm.R"])[0]
    bpy.ops.lissom.edit_list(path=settings.path_from_id("offsets"), edit="ADD")
    settings.offsets[0].rotation = (0, -0.3, 0)
    after = play(obj, [9], ["upper_arm.L", "upper_arm.R"])[0]
    assert measure.degrees(after, before) == pytest.approx(math.degrees(0.3), abs=0.1)
    assert ((after - before)[:, 0, 1] * [1, -1] > 0.1).all()


@pytest.mark.slow
def test_a_drifting_floor_is_leveled_on_request(scene):
    source, obj = retargeting.source_rig(frames=120), figure()
    for curve in measure.fcurves(source.animation_data.action):
        if (curve.data_path, curve.array_index) == ('pose.bones["hips"].location', 1):
            for point in curve.keyframe_points:
                point.co.y += 0.4 * point.co.x / 120
    settings = layer(obj, source)
    assert play(obj, range(90, 115), scenes.BALLS)[..., 2, 3].min() > 0.25
    settings.level = True
    assert play(obj, range(90, 115), scenes.BALLS)[..., 2, 3].min() < 0.03


def test_what_cannot_be_matched_is_named(source):
    snake = scenes.chain(5)
    layer(snake, source)
    (sentence,) = [text for text in problems.of(snake) if "matched" in text]
    assert all(
        f"'{side} {part}'" in sentence for side in ("Left", "Right") for part in ("Arm", "Leg")
    )
    armless, obj = (
        scenes.standing("Armless", without("hand", "forearm", "upper_arm", "shoulder")),
        figure(),
    )
    layer(obj, armless)
    assert "lacks the chains 'Left Arm', 'Right Arm'" in problems.of(obj)[0]
    bpy.data.objects.remove(armless)
    lissom.refresh()
    assert problems.of(obj) == ["Retarget: The armature 'Armless' is missing."]


@pytest.mark.slow
@pytest.mark.parametrize("limbs", ["FK", "IK", "IK_POLES"])
def test_a_control_rig_receives_on_its_controls_and_can_be_a_source(rigify_file, limbs):
    obj = scenes.open_file(rigify_file)
    bpy.context.scene.frame_end, frames = 23, range(1, 24)
    bpy.ops.lissom.switch_limbs(limbs=limbs)
    bpy.ops.lissom.toggle_ik_stretch()
    source = retargeting.source_rig()
    layer(obj, source, planting=0.0)
    keyed = {
        curve.group.name
        for curve in measure.fcurves(lissom.bake_action(obj))
        if len(curve.keyframe_points) > 1
    }
    assert not [name for name in keyed if name.startswith(("DEF-", "MCH-", "ORG-"))]
    assert {"FK": "shin_fk.L", "IK": "foot_ik.L", "IK_POLES": "thigh_ik_target.L"}[limbs] in keyed
    theirs = Motion.of(source, frames)
    assert retargeting.limb_error(theirs, Motion.of(obj, frames)) < 0.5
    layer(third := figure(), obj, planting=0.0)
    assert retargeting.limb_error(theirs, Motion.of(third, frames)) < 0.5


# The least share of time in contact. The dance is mostly on tiptoe, so more of it is measured.
CONTACT_SHARES = 0.3, 0.15, 0.6, 0.15, 0.35, 0.6, 0.85, 0.05, 0.2
PAIRS = list(zip(retargeting.MOCAP, data.HUMANOIDS, CONTACT_SHARES, strict=True))


@pytest.mark.slow
@pytest.mark.parametrize(("mocap", "target", "share"), PAIRS)
def test_public_captures_onto_public_characters(mocap, target, share):
    found = retargeting.trial(
        mocap, lambda: scenes.open_data(target), seconds=4 if share > 0.1 else 15
    )
    assert found.limbs < 2
    assert found.lean < 15
    assert found.facing < 2
    assert found.turn < 20
    assert found.footing.share > share
    assert max(found.footing.slide, found.footing.float) < 1


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
def test_fox_onto_fox(order):
    theirs, ours = data.FOXES[::order]
    path = retargeting.kept_copy(theirs)
    obj = scenes.open_data(ours)
    versions.assign(obj, None)
    source, _ = imported_rigs.add_to_scene(path, bpy.context.scene)
    versions.assign(source, bpy.data.actions["Walk.001"])
    frames = range(1, round(source.animation_data.action.frame_range[1]))
    settings = layer(obj, source, planting=0.0)
    theirs = Motion.of(source, frames)
    assert retargeting.limb_error(theirs, Motion.of(obj, frames)) < 2
    settings.planting = 1.0
    ours = Motion.of(obj, frames)
    if order < 0:  # the paws of the other never keep to one height for three frames
        found = retargeting.footing(theirs, ours)
        assert found.share > 0.3
        assert max(found.slide, found.float) < 1
    tail = ours.body.joints(next(s.role for s in ours.body.spans if s.role.name == "TAIL"))
    assert ours.steps(tail[-1]).sum() > 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "clip"), [(data.LIBRARY, "Walk_Loop"), ("characters/robot_expressive.glb", "Idle")]
)
def test_a_game_cycle_stays_closed_and_on_the_floor(name, clip):
    source = scenes.open_data(name, clip)
    first, last = map(round, source.animation_data.action.frame_range)
    bpy.context.scene.frame_start, frames, obj = first, range(first, last + 1), figure()
    settings = layer(obj, source, planting=0.0)
    free = play(obj, frames)
    settings.planting = 1.0
    for settings.loop in ("OFF", "WHOLE"):
        planted = play(obj, frames)
        assert measure.centimeters(planted[0], planted[-1]) < 0.1
        assert measure.centimeters(planted, free) < 12
    ours = Motion.of(obj, frames)
    assert 0.0 < min(ball[:, 2].min() for ball in ours.balls().values()) < 0.04
    # The robot's clip keys no arm, so they hang as in the file's default pose.
    assert max(bones[:, 0, 2].max() for bones in ours.bones().values()) < -0.1


def test_a_rig_that_faces_between_its_axes_goes_its_own_way(source):
    plain, askew = figure(legs=0.9), figure(legs=0.9)
    askew.data.transform(Matrix.Rotation(0.6, 4, "Z"))
    askew.rotation_euler.z = -0.6
    for obj in (plain, askew):
        layer(obj, source)
    assert measure.centimeters(play(askew, FRAMES), play(plain, FRAMES)) < 1


@pytest.mark.slow
def test_an_animal_without_arms_can_be_aligned_by_its_motion():
    source = scenes.open_data("characters/khronos_fox.glb")
    bpy.context.scene.collection.objects.link(obj := source.copy())
    obj.data = source.data.copy()
    versions.assign(obj, None)
    lissom.set_up_character(obj)
    obj.data.bones["b_Head_05"].name = "Skull"  # or it would be copied as a twin
    made = layer(obj, source)
    usual = measure.play(obj, [5, 15])
    made.basis = "MOTION"
    lissom.refresh()
    assert measure.centimeters(measure.play(obj, [5, 15]), usual) < 1
