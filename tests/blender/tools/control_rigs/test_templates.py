"""Templates rig any skeleton, and an animated rig takes updates and new models."""

import json

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.data import versions
from lissom.addon.blender.live import problems
from lissom.addon.demo.character import mannequin
from support import data, measure, scenes
from support.measure import play
from support.rigging import Watch, at, nudge, whole


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *data.CHARACTERS,
        *(f"mocap/{own}.bvh" for own in ("rokoko_dance", "fair_jumping", "cmu_131_01_max")),
    ],
)
def test_a_template_fits_any_skeleton(name):
    obj = scenes.open_data(name)
    bpy.data.batch_remove(
        list(set(bpy.data.actions) - {obj.animation_data and obj.animation_data.action})
    )
    watch = Watch(obj, whole(obj))
    assert lissom.apply_template(obj, "quadruped" if "fox" in name else "biped") == []
    limbs = [own.name for own in obj.lissom.rig.components if own.kind == "FK_IK"]
    assert len(limbs) == 4
    for limb in limbs:
        lissom.switch_limb(obj, limb, ik=True)
    watch.holds()
    for limb in limbs:  # a hand or foot goes where its control does
        own, controls = obj.lissom.rig.components[limb], lissom.controls_of(obj, limb)
        goal, tip = next(n for n in controls if n.startswith("IK")), own.end or own.middle
        way = 0.2 * (at(obj, own.first).translation - at(obj, goal).translation)
        old = at(obj, tip).translation.copy()
        nudge(obj, goal, way)
        assert not own.end or (at(obj, tip).translation - old - way).length * watch.scale < 0.002


@pytest.mark.slow
def test_check_updates_a_rig_for_its_template_new_bones_and_new_clips(runner, tmp_path):
    watch, path, source = Watch(runner), tmp_path / "rig.json", runner.animation_data.action
    lissom.apply_template(runner, "biped")
    lissom.save_template(runner, path)
    lissom.apply_template(runner, path)

    def mend():
        (found,) = [own for own in lissom.check(runner) if own.check == "rig"]
        found.fix()
        assert not [own for own in lissom.check(runner) if own.check == "rig"]
        watch.holds()

    template = json.loads(path.read_text())
    template["components"] += [{"kind": "AIM", "on": "head"}, {"kind": "FK", "on": "REST"}]
    path.write_text(json.dumps(template))
    mend()
    with scenes.editing(runner) as bones:
        shield = bones.new("shield")
        shield.tail, shield.parent = (0, 0, 1), bones["chest"]
    mend()
    assert {"Aim-head", "FK-shield"} < {*runner.data.bones.keys()}
    versions.assign(runner, source.copy())
    assert "Update Rig" in problems.of(runner)[0]
    mend()


@pytest.mark.slow
def test_a_deleted_control_comes_back_with_its_keys_and_a_removed_component_does_not(runner):
    watch = Watch(runner)
    lissom.apply_template(runner, "biped")
    lissom.remove_component(runner, "Left Leg Reverse Foot")
    with scenes.editing(runner) as bones:
        for name in ("Pole-shin.L", "COG-hips"):
            bones.remove(bones[name])
    assert lissom.update_rig(runner) == []
    watch.holds()
    assert "Heel-foot.L" not in runner.data.bones
    assert not [own for own in lissom.check(runner) if own.check == "rig"]


def test_a_new_mesh_takes_the_old_weights(scene):
    obj = mannequin.add(scene)
    versions.assign(obj, mannequin.run_cycle(obj, scene, travels=False))
    old, new = obj.children[0], bpy.data.objects.new("New", obj.children[0].data.copy())
    new.vertex_groups.clear()
    scene.collection.objects.link(new)

    def skin(mesh):
        scene.frame_set(7)
        return np.array(
            [v.co for v in mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices]
        )

    before = skin(old)
    lissom.swap_model(obj, new)
    assert obj.children == (new,)
    assert (old.users_scene, old.use_fake_user) == ((), True)
    assert np.percentile(np.linalg.norm(skin(new) - before, axis=1), 95) < 0.002


@pytest.mark.slow
def test_another_skeleton_gets_the_clips_and_the_rig(runner, tmp_path):
    lissom.apply_template(runner, "biped")
    before, path = (
        measure.places(play(runner, range(1, 20), ["hips", "toe.L"])),
        tmp_path / "model.glb",
    )
    path.write_bytes(data.path("characters/quaternius_male_unreal_names.glb").read_bytes())
    staff = scenes.empty("Staff", at(runner, "hand.R").translation)
    bpy.context.view_layer.update()
    lissom.add_grip(runner, lissom.add_component(runner, "PROP", "hand.R", prop=staff))
    assert lissom.swap_model(runner, path) == []
    assert play(runner, [60], ["pelvis"])[0, 0, 1, 3] < -6
    assert (staff.matrix_world.translation - at(runner, "hand_r").translation).length < 0.01
    assert len(runner.lissom.rig.components["Staff Prop"].grips) == 1
    assert [own for own in bpy.context.scene.objects if own.type == "ARMATURE"] == [runner]
    assert "IK-foot_l" in runner.data.bones
    after = measure.places(play(runner, range(1, 20), ["pelvis", "ball_l"]))
    assert np.abs(after - before).max() < 0.15
    path.write_bytes(data.path("characters/khronos_cesium_man.glb").read_bytes())
    (found,) = [own for own in lissom.check(runner) if own.check == "model"]
    found.fix()
    assert "IK-leg_joint_L_3" in runner.data.bones
    lissom.swap_model(runner, data.path("characters/rocketbox_male_01_bip01.fbx"))
    assert 0.7 < at(runner, "Bip01 Pelvis").translation.z < 1.1
