"""The main job: Heavy Land on real characters, previewed, baked and exported."""

import dataclasses

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.io.importing import opening
from lissom.addon.blender.live import problems
from lissom.addon.blender.tools.stack import presets
from lissom.addon.demo.character import anatomy
from support import data, measure, retargeting, rigs, scenes
from support.measure import assert_same, places, play

AT = 0.3  # seconds


def legs_of(obj):
    return [chain for chain in obj.lissom.markup.chains if chain.role == "LEG"]


def check_landing(obj, first=1, count=40):
    """Add Heavy Land and hold the result to its promises. Returns the poses of all bones."""
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = first, first + count - 1
    frames, trigger = np.arange(first, first + count), first + AT * scene.render.fps
    lissom.set_up_character(obj)
    markup, names = obj.lissom.markup, obj.pose.bones.keys()
    before = play(obj, frames)
    lissom.add_preset(obj, "heavy_land")
    lissom.add_trigger(obj, "land", trigger)
    lissom.refresh()
    after = play(obj, frames)

    def path(poses, bone):
        return places(poses[:, names.index(bone)])

    leg = markup.size * obj.matrix_world.median_scale
    cm = 100 * 0.85 / leg  # scaled to a 1.8 m character
    assert (
        measure.centimeters(after[frames <= trigger], before[frames <= trigger]) * cm / 100 < 0.01
    )
    dip = (path(before, markup.hips) - path(after, markup.hips))[:, 2].max() / leg
    assert dip == pytest.approx(0.27, rel=0.02)
    body = retargeting.body_of(obj)
    for joint, ball in map(body.ball, body.legs):
        bone = names.index(body.bone_name(joint))
        old, new = ((poses[:, bone] @ np.append(ball, 1))[:, :3] for poses in (before, after))
        planted = old[:, 2] < old[:, 2].min() + 0.5 / cm
        assert np.linalg.norm((new - old)[planted, :2], axis=1).max() * cm < 0.5
        assert (new - old)[planted, 2].max() * cm < 1.5  # where a boot's skin folds down
        assert (new[:, 2].min() - old[:, 2].min()) * cm > -0.5
    if markup.root:
        assert np.abs(path(after, markup.root) - path(before, markup.root)).max() * cm < 0.001
    assert not [sentence for sentence in problems.of(obj) if "not attached" not in sentence]
    return after


def test_on_the_mannequin(runner):
    check_landing(runner)


@pytest.mark.parametrize("stretch", [0.7, 1.3])
def test_the_dip_scales_with_leg_length(scene, stretch):
    def moved(point):
        return (
            *point[:2],
            point[2]
            if point[2] < 0.081
            else point[2] + (min(point[2], 0.93) - 0.08) * (stretch - 1),
        )

    bones = [dataclasses.replace(b, head=moved(b.head), tail=moved(b.tail)) for b in anatomy.BONES]
    obj = scenes.standing(bones=bones)
    check_landing(obj)
    assert obj.lissom.markup.size == pytest.approx(0.85 * stretch, rel=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("name", data.HUMANOIDS)
def test_every_humanoid_lands_and_exports_what_it_previews(name, tmp_path):
    clip, outs = data.HUMANOIDS[name], [tmp_path / "out.glb", tmp_path / "out.fbx"]
    warnings = lissom.apply(data.path(name), "heavy_land", outs[0], clip=clip, at=[AT])
    assert ["textures are missing" in text for text in warnings] == [True] * ("rocketbox" in name)
    lissom.export_character(opening.main_armature(outs[0]), outs[1])
    obj = scenes.open_data(name, clip)
    action = obj.animation_data and obj.animation_data.action
    start, end = (round(frame) for frame in action.frame_range) if action else (1, 1)
    count = min(40, end - start + 1) if clip else 40
    previewed = check_landing(obj, start, count)
    names, fps = obj.pose.bones.keys(), bpy.context.scene.render.fps
    scale = 0.85 / (obj.lissom.markup.size * obj.matrix_world.median_scale)

    for out in outs:
        back = scenes.open_file(out)
        assert bpy.context.scene.render.fps == fps
        first, last = back.animation_data.action.frame_range
        assert (last - first) / fps >= AT + 0.95
        frames = first + np.arange(min(count, round(last - first)))
        assert (
            measure.centimeters(play(back, frames, names), previewed[: len(frames)]) * scale < 0.1
        )
        assert any(mesh.type == "MESH" for mesh in back.children_recursive)


@pytest.mark.slow
@pytest.mark.parametrize("ik_fk", [0.0, 1.0])
def test_on_rigify_through_its_controls(rigify_file, ik_fk):
    obj = scenes.open_file(rigify_file)
    bones = obj.pose.bones
    for side in "LR":
        bones[f"thigh_parent.{side}"]["IK_FK"] = bones[f"upper_arm_parent.{side}"]["IK_FK"] = ik_fk
    scenes.key(bones["root"], "location", {1: (0, 0, 0), 30: (0, -0.4, 0)})
    scenes.key(
        bones["torso"], "location", {1: (0, 0, -0.03), 30: (0.03, 0, -0.03 * (1 - ik_fk) - 0.03)}
    )
    deforming = [i for i, bone in enumerate(bones) if bone.bone.use_deform]
    previewed = check_landing(obj, count=30)[:, deforming]
    driven = {bone.name for bone in bones if "Lissom Preview" in bone.constraints}
    assert "torso" in driven
    assert not any(name.startswith(("DEF", "ORG", "MCH")) for name in driven)
    assert ("thigh_fk.L" in driven, "hand_ik.L" in driven) == (ik_fk == 1, ik_fk == 0)
    lissom.bake_action(obj)
    lissom.remove_all(obj)
    assert measure.centimeters(play(obj, range(1, 31))[:, deforming], previewed) < 0.02


@pytest.mark.parametrize("ik_fk", [0.0, 1.0])
@pytest.mark.slow
def test_rigify_moves_as_its_bare_skeleton_would(rigify_file, ik_fk):
    obj = scenes.open_file(rigify_file)
    for side in "LR":
        for limb in ("thigh", "upper_arm"):
            obj.pose.bones[f"{limb}_parent.{side}"]["IK_FK"] = ik_fk
    for bone in obj.pose.bones:
        bone.ik_stretch = 0  # or Rigify shortens a limb a little as it bends
    bare = scenes.plain_copy(obj)
    for rig in (obj, bare):
        lissom.add_preset(rig, "heavy_land")
        lissom.add_trigger(rig, "land", 1)
    lissom.refresh()
    ends = [
        f"DEF-{part}"
        for part in ("spine", "spine.003", "spine.006", "hand.L", "foot.R", "toe.L", "f_index.03.R")
    ]
    poses = [play(rig, range(1, 25, 2), ends) for rig in (obj, bare)]
    assert measure.centimeters(*poses) < 0.3
    assert measure.degrees(*poses) < 1
    middles = [play(rig, range(1, 25, 2), ["DEF-shin.L", "DEF-forearm.R"]) for rig in (obj, bare)]
    assert measure.centimeters(*middles) < 1


def test_on_hand_made_ik_legs(scene):
    obj = rigs.with_leg_ik(scenes.standing())
    scenes.key(obj.pose.bones["hips"], "location", {1: (0, -0.03, 0), 40: (0.02, -0.05, 0)})
    after = check_landing(obj)
    assert places(after)[:, obj.pose.bones.find("shin.L"), 1].min() < -0.15  # the knee goes forward


def test_feet_stay_down_at_any_weight(runner):
    before = play(runner, range(1, 41), scenes.BALLS)
    layer, _ = lissom.add_preset(runner, "heavy_land")
    lissom.add_trigger(runner, "land", 1)
    scenes.key(layer, "weight", {1: 0.2, 30: 0.7})
    lissom.refresh()
    planted = places(before)[..., 2] < 0.03
    assert (
        measure.centimeters(play(runner, range(1, 41), scenes.BALLS)[planted], before[planted])
        < 0.01
    )


TRIGGERED = [
    entry.key
    for entry in presets.catalog()
    if presets.load(entry.key).layers[0].settings.kind in ("modifier", "impulse")
]


@pytest.mark.parametrize("key", TRIGGERED)
@pytest.mark.slow
def test_every_preset_moves_settles_and_keeps_the_feet_down(scene, key):
    obj = scenes.standing()
    rest = play(obj, [1])
    scene.frame_set(5)
    assert bpy.ops.lissom.add_preset(preset=key) == {"FINISHED"}
    poses = play(obj, range(1, 70))
    assert measure.centimeters(poses, rest) > 1
    assert_same(poses[[0, 4, -1]], rest)
    toes = [obj.pose.bones.find(name) for name in scenes.BALLS]
    strays = 100 * np.abs(places(poses[:, toes] - rest[:, toes])).max(axis=(0, 1))
    assert strays[:2].max() < 0.05
    assert strays[2] < (1 if key == "squash_and_stretch" else 0.05)  # its feet squash too
    assert problems.of(obj) == []
