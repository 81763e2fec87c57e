"""Rig components: the motion survives them, and their controls do what they are for."""

import json
import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion, Vector

import lissom
from lissom.addon.blender import problems, versions
from lissom.addon.blender.demo import anatomy, mannequin
from lissom.addon.blender.files import opening
from lissom.addon.errors import LissomError
from support import data, measure, processes, scenes
from support.measure import play

WALK = "mocap/cmu_07_01_walk.fbx"
HUMANOIDS = [
    "gdquest_mannequiny.glb", "kaykit_knight.glb", "khronos_cesium_man.glb", "robot_expressive.glb",
    "quaternius_male_unreal_names.glb", "rocketbox_male_01_bip01.fbx",
]  # fmt: skip
FRAMES = range(1, 60, 2)


class Watch:
    """The skeleton's own bones, as they moved at first."""

    def __init__(self, obj, frames=FRAMES):
        lissom.set_up_character(obj)
        self.obj, self.frames, self.bones = obj, frames, obj.data.bones.keys()
        self.scale = 0.85 / (obj.lissom.markup.size * obj.matrix_world.median_scale)
        self.first = self.now()

    def now(self):
        return play(self.obj, self.frames, self.bones)

    def holds(self):
        now = self.now()
        assert measure.centimetres(now, self.first) * self.scale < 0.1
        assert measure.degrees(now, self.first) < 0.1


def whole(obj, most=60):
    action = obj.animation_data and obj.animation_data.action
    first, last = map(int, action.frame_range) if action else (1, 1)
    return range(first, last + 1, (last - first) // most + 1)


@pytest.fixture
def hero(scene):
    return scenes.runner(bones=anatomy.BONES)


@pytest.fixture
def rigged(scene):
    """At rest, with no action."""
    obj = scenes.standing(bones=scenes.WITHOUT_FINGERS)
    lissom.apply_template(obj, "biped")
    return obj


def at(obj, bone):
    bpy.context.view_layer.update()
    return obj.matrix_world @ obj.pose.bones[bone].matrix


def nudge(obj, bone, move=(0, 0, 0), axis="Z", degrees=0):
    """In the world, about its own head."""
    own = at(obj, bone)
    turn = Matrix.Rotation(math.radians(degrees), 4, axis)
    wanted = Matrix.Translation(own.translation + Vector(move)) @ turn @ own.to_3x3().to_4x4()
    obj.pose.bones[bone].matrix = obj.matrix_world.inverted() @ wanted


def degrees(a, b):
    return measure.degrees(np.array(a), np.array(b))


def test_each_component_comes_and_goes_on_mocap():
    obj = scenes.open_data(WALK)
    watch, source = Watch(obj, whole(obj, 25)), obj.animation_data.action
    before, rests = measure.file_state(), np.array([bone.matrix_local for bone in obj.data.bones])
    steps = [("FK", "LeftArm"), ("FK_IK", "LeftArm"), ("REVERSE_FOOT", "LeftFoot"), ("COG", "")]
    steps += [("SPINE", "Spine"), ("REVERSE_PELVIS", ""), ("AIM", "Head"), ("PROP", "RightHand")]
    steps += [("FINGER_IK", "RightArm")]
    for kind, bone in steps:
        lissom.add_component(obj, kind, bone)
        watch.holds()
    assert not any(bone.use_deform for bone in obj.data.bones if bone.name not in watch.bones)
    while names := [own.name for own in obj.lissom.rig.components if not own.is_implied]:
        lissom.remove_component(obj, names[len(names) // 2])
        watch.holds()
    after = measure.file_state()
    assert obj.data.bones.keys() == watch.bones
    assert np.array([bone.matrix_local for bone in obj.data.bones]) == pytest.approx(
        rests, abs=1e-4
    )
    assert after[source.name][0] == before[source.name][0]
    assert len(after["data"].pop("actions")) == len(before["data"].pop("actions")) + 1
    for subject in ("data", f"object {obj.name}", f"pose {obj.name}", "scene"):
        assert after[subject] == before[subject]
    assert not obj.data.collections_all


def test_ten_round_trips_do_not_drift():
    obj = scenes.open_data("mocap/cmu_09_11_run.fbx")
    watch = Watch(obj, whole(obj))
    for _ in range(10):
        lissom.apply_template(obj, "biped")
        lissom.remove_rig(obj)
    watch.holds()


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *(f"characters/{own}" for own in (*HUMANOIDS, "khronos_fox.glb", "mesh2motion_fox.glb")),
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


def test_the_controls_do_their_jobs(rigged):
    obj, start = rigged, {bone.name: at(rigged, bone.name).copy() for bone in rigged.pose.bones}

    def moved(bone):
        return at(obj, bone).translation - start[bone].translation

    nudge(obj, "Pedestal-root", (1, 0, 0), degrees=40)
    assert (moved("root").x, moved("hips").length, moved("foot.L").length) == pytest.approx(
        (1, 0, 0), abs=1e-3
    )
    nudge(obj, "COG-hips", (0, 0, -0.3))
    assert (moved("head").z, moved("foot.L").length) == pytest.approx((-0.3, 0), abs=1e-3)
    assert moved("shin.L").y < -0.2
    nudge(obj, "Pole-shin.L", (0.5, 0, 0))
    assert moved("shin.L").x > 0.1
    nudge(obj, "Pelvis-hips", axis="Y", degrees=20)
    assert degrees(at(obj, "hips"), start["hips"]) == pytest.approx(20, abs=0.01)
    assert moved("head")[:] == pytest.approx((0, 0, -0.3), abs=1e-3)
    obj.pose.bones["Ball-foot.R"].rotation_euler.x = -0.6
    assert moved("foot.R").z > 0.03
    assert moved("toe.R").length < 1e-3
    assert degrees(at(obj, "toe.R"), start["toe.R"]) < 0.1


@pytest.mark.parametrize("axis", "XYZ")
def test_the_middle_of_a_spine_takes_its_share_up_to_half_a_turn(scene, axis):
    obj = scenes.chain(7)
    name = lissom.add_component(obj, "SPINE", "b3")
    top = next(own for own in lissom.controls_of(obj, name) if own.startswith("Top"))
    first, last = (
        obj.data.bones.keys().index(getattr(obj.lissom.rig.components[name], end))
        for end in ("first", "last")
    )
    rests = [at(obj, f"b{n}").copy() for n in range(7)]
    for angle in (60, 179):
        obj.pose.bones[top].rotation_quaternion = Quaternion(
            np.eye(3)["XYZ".index(axis)], math.radians(angle)
        )
        turns = [degrees(at(obj, f"b{n}"), rests[n]) for n in range(first, last + 1)]
        assert turns == pytest.approx(np.linspace(0, angle, len(turns)), abs=0.1)
        assert (at(obj, "b5").translation - at(obj, "b4").translation).length == pytest.approx(
            0.2, abs=1e-4
        )


def test_finger_ik_and_aim_follow_their_targets(scene):
    obj = scenes.standing()
    lissom.add_component(obj, "FINGER_IK", "index.01.L")
    lissom.add_component(obj, "AIM", "head")
    old = at(obj, "index.03.L").translation.copy()
    nudge(obj, "IK-index.03.L", (-0.02, 0, -0.01))
    assert (at(obj, "index.03.L").translation - old)[:] == pytest.approx(
        (-0.02, 0, -0.01), abs=1e-4
    )
    nudge(obj, "Aim-head", (0.6, 0, 0.2))
    way = at(obj, "Aim-head").translation - at(obj, "head").translation
    assert at(obj, "head").col[2].xyz.angle(way) < 1e-3


def test_a_straight_limb_has_a_steady_pole(scene):
    obj = scenes.standing(bones=scenes.WITHOUT_FINGERS)
    wobble = {f: Quaternion((math.cos(f), 0, math.sin(f)), 0.02) for f in range(1, 30)}
    scenes.key(obj.pose.bones["forearm.L"], "rotation_quaternion", wobble)
    watch = Watch(obj)
    lissom.add_component(obj, "FK_IK", "hand.L")
    watch.holds()
    pole = play(obj, range(1, 30), ["Pole-forearm.L"])
    assert measure.centimetres(pole, pole[:1]) < 3


def test_a_twist_fix_up_turns_only_the_forearm_and_leaves_no_trace(hero):
    twists = {f: Quaternion((0, 1, 0), math.radians(a)) for f, a in ((1, 0), (11, 100))}
    versions.assign(hero, None)
    scenes.key(hero.pose.bones["hand.L"], "rotation_quaternion", twists)
    watch, forearm = Watch(hero, [1, 11]), hero.data.bones.keys().index("forearm.L")
    name = lissom.add_component(hero, "TWIST", "hand.L")
    now = watch.now()
    assert measure.centimetres(now, watch.first) < 0.01
    assert measure.degrees(*(np.delete(own, forearm, axis=1) for own in (now, watch.first))) < 0.01
    assert measure.degrees(*(own[1] for own in (now, watch.first))) == pytest.approx(50, abs=8)
    lissom.add_component(hero, "FK_IK", "hand.L")
    measure.assert_same(watch.now(), now)
    lissom.remove_component(hero, name)
    watch.holds()


def test_sparse_keys_stay_sparse_on_fk_and_every_clip_is_carried(hero):
    wave = scenes.side_action(
        hero, "Wave", {("head", "rotation_quaternion"): {1: (1, 0, 0, 0), 20: (0.9, 0, 0.4, 0)}}
    )
    lissom.add_layer(hero, "clip").clip.action = wave
    lissom.refresh()
    watch = Watch(hero, range(1, 121, 7))
    lissom.apply_template(hero, "biped")
    lissom.refresh()
    watch.holds()
    clips = opening.clips_of(hero)
    assert clips.keys() == {"Run", "Wave"}
    curves = measure.fcurves(clips["Wave"])
    assert {(c.data_path, len(c.keyframe_points)) for c in curves} == {
        ('pose.bones["FK-head"].rotation_quaternion', 2)
    }


def test_an_edited_action_is_kept_when_its_controls_go(hero):
    name = lissom.add_component(hero, "FK_IK", "hand.L")
    scenes.key(hero.pose.bones["IK-hand.L"], "location", {5: (0.1, 0, 0)})
    edited, bones = hero.animation_data.action, [b.name for b in anatomy.BONES]
    keys, shown = measure.file_state()[edited.name][0], play(hero, range(1, 20), bones)
    lissom.remove_component(hero, name)
    assert hero.animation_data.action != edited
    assert measure.file_state()[edited.name][:2] == (keys, True)
    assert measure.centimetres(play(hero, range(1, 20), bones), shown) < 0.1


def test_switches_and_spaces_never_pop(hero):
    carrier, other = scenes.empty("Carrier"), scenes.runner("Other")
    scenes.key(carrier, "location", {1: (0, 0, 0), 60: (2, 1, 0.5)})
    hero.location, other.scale = (1, 0, 0), (0.5,) * 3
    watch = Watch(hero, range(1, 60))
    lissom.apply_template(hero, "biped")
    lissom.switch_limb(hero, "Left Arm FK/IK", ik=True, first=10, last=45)
    watch.holds()
    spaces = [
        (carrier, "", 12, 20),
        ("WORLD", "", 18, 25),
        (other, "head", 30, 35),
        (hero, "chest", 36, None),
    ]
    for space, bone, first, last in spaces:
        lissom.set_space(hero, "IK-hand.L", space, bone, first=first, last=last)
        watch.holds()
    carrier.delta_location.z = 0.03
    shift = measure.places(watch.now() - watch.first)[:, watch.bones.index("hand.L"), 2]
    assert shift == pytest.approx(0.03 * np.isin(watch.frames, range(12, 18)), abs=1e-3)
    carrier.delta_location.z = 0
    with pytest.raises(LissomError, match="follows it in turn"):
        lissom.set_space(hero, "IK-hand.L", hero, "index.01.L")
    lissom.center_gravity(hero)
    watch.holds()
    assert 2 < measure.centimetres(*play(hero, [5], ["COG-hips", "hips"])[0]) < 20
    lissom.remove_rig(hero)
    watch.holds()


def test_a_prop_is_gripped_driven_and_let_go(hero, tmp_path):
    bpy.context.scene.frame_set(1)
    staff, watch = scenes.empty("Staff", at(hero, "hand.R").translation), Watch(hero)
    bpy.context.view_layer.update()
    prop = lissom.add_component(hero, "PROP", "hand.R", prop=staff)

    def against(hand, frames=(1, 7, 15)):
        return np.array(
            [
                np.linalg.inv(play(hero, [f], [hand])[0, 0]) @ np.array(staff.matrix_world)
                for f in frames
            ]
        )

    held = against("hand.R")
    measure.assert_same(held, held[:1])
    lissom.swap_driver(hero, prop)
    watch.holds()
    bpy.context.scene.frame_set(7)
    old = at(hero, "hand.R").translation.copy()
    nudge(hero, "Prop-hand.R", (0, 0, 0.05))
    assert (at(hero, "hand.R").translation - old).z == pytest.approx(0.05, abs=1e-3)
    lissom.swap_driver(hero, prop)
    watch.holds()
    bpy.context.scene.frame_set(6)
    grip = lissom.add_grip(hero, prop, left=True)
    lissom.save_grips(hero, prop, tmp_path / "staff.json")
    hero.lissom.rig.components[prop].grips.clear()
    lissom.load_grips(hero, prop, tmp_path / "staff.json")
    wanted = against("hand.L", [6])
    lissom.snap_to_grip(hero, prop, grip, first=5, last=7)
    assert measure.centimetres(against("hand.L", [5, 7]), wanted) < 0.1
    lissom.remove_rig(hero)
    assert (staff.parent, staff.parent_bone) == (hero, "hand.R")
    assert measure.centimetres(against("hand.R"), held) < 0.1


@pytest.mark.parametrize("preset", ["heavy_land", "walk_and_run"])
def test_layers_bakes_and_exports_work_through_the_rig(hero, preset, tmp_path):
    lissom.add_preset(hero, preset)
    lissom.add_trigger(hero, "land", 10)
    lissom.refresh()
    watch = Watch(hero)
    lissom.apply_template(hero, "biped")
    lissom.refresh()
    assert not [text for text in problems.of(hero) if "trigger" not in text]
    watch.holds()
    lissom.export_clips(hero, tmp_path)
    assert all(own.is_sound for own in lissom.verify_export(hero, tmp_path))
    lissom.bake_action(hero)
    watch.holds()


def test_it_plays_without_the_add_on_and_under_any_names(hero, tmp_path):
    lissom.apply_template(hero, "biped")
    shown = play(hero, [9], ["foot.L"])[0, 0]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rig.blend"))
    printed = processes.run_blender(f"""
        bpy.ops.wm.open_mainfile(filepath={str(tmp_path / "rig.blend")!r}, use_scripts=False)
        bpy.context.scene.frame_set(10)
        bpy.context.scene.frame_set(9)
        print("AT", list(bpy.data.objects["Mannequin"].pose.bones["foot.L"].head))
    """)
    assert json.loads(printed.split("AT")[1].splitlines()[0]) == pytest.approx(
        shown[:3, 3], abs=1e-5
    )
    for number, bone in enumerate(hero.data.bones):
        bone.name = f'"{number}" ü' if bone.name != "foot.L" else bone.name
    lissom.remove_rig(hero)
    assert len(hero.data.bones) == len(anatomy.BONES)
    assert measure.centimetres(play(hero, [9], ["foot.L"])[0, 0], shown) < 0.1


def test_check_updates_a_rig_for_its_template_new_bones_and_new_clips(hero, tmp_path):
    watch, path, source = Watch(hero), tmp_path / "rig.json", hero.animation_data.action
    lissom.apply_template(hero, "biped")
    lissom.save_template(hero, path)
    lissom.apply_template(hero, path)

    def mend():
        (found,) = [own for own in lissom.check(hero) if own.check == "rig"]
        found.fix()
        assert not [own for own in lissom.check(hero) if own.check == "rig"]
        watch.holds()

    template = json.loads(path.read_text())
    template["components"] += [{"kind": "AIM", "on": "head"}, {"kind": "FK", "on": "REST"}]
    path.write_text(json.dumps(template))
    mend()
    with scenes.editing(hero) as bones:
        shield = bones.new("shield")
        shield.tail, shield.parent = (0, 0, 1), bones["chest"]
    mend()
    assert {"Aim-head", "FK-shield"} < {*hero.data.bones.keys()}
    versions.assign(hero, source.copy())
    assert "Update Rig" in problems.of(hero)[0]
    mend()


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


def test_another_skeleton_gets_the_clips_and_the_rig(hero, tmp_path):
    lissom.apply_template(hero, "biped")
    before, path = (
        measure.places(play(hero, range(1, 20), ["hips", "toe.L"])),
        tmp_path / "model.glb",
    )
    path.write_bytes(data.path("characters/quaternius_male_unreal_names.glb").read_bytes())
    staff = scenes.empty("Staff", at(hero, "hand.R").translation)
    bpy.context.view_layer.update()
    lissom.add_grip(hero, lissom.add_component(hero, "PROP", "hand.R", prop=staff))
    assert lissom.swap_model(hero, path) == []
    assert play(hero, [60], ["pelvis"])[0, 0, 1, 3] < -6
    assert (staff.matrix_world.translation - at(hero, "hand_r").translation).length < 0.01
    assert len(hero.lissom.rig.components["Staff Prop"].grips) == 1
    assert [own for own in bpy.context.scene.objects if own.type == "ARMATURE"] == [hero]
    assert "IK-foot_l" in hero.data.bones
    after = measure.places(play(hero, range(1, 20), ["pelvis", "ball_l"]))
    assert np.abs(after - before).max() < 0.15
    path.write_bytes(data.path("characters/khronos_cesium_man.glb").read_bytes())
    (found,) = [own for own in lissom.check(hero) if own.check == "model"]
    found.fix()
    assert "IK-leg_joint_L_3" in hero.data.bones
    lissom.swap_model(hero, data.path("characters/rocketbox_male_01_bip01.fbx"))
    assert 0.7 < at(hero, "Bip01 Pelvis").translation.z < 1.1


def test_what_cannot_be_rigged_is_refused_and_nothing_changes(hero, tmp_path):
    lissom.set_up_character(hero)
    (tmp_path / "bad.json").write_text(
        '{"format": "lissom-rig", "version": 1, "components": [{"kind": "WING"}]}'
    )
    before = measure.file_state()
    for cause, attempt in {
        "two bones": lambda: lissom.add_component(hero, "SPINE", "shoulder.L"),
        "no bone 'wing'": lambda: lissom.add_component(hero, "FK", "wing"),
        "must be one of": lambda: lissom.apply_template(hero, tmp_path / "bad.json"),
        "no template": lambda: lissom.apply_template(hero, "octopus"),
        "not a control": lambda: lissom.set_space(hero, "head", "WORLD"),
    }.items():
        with pytest.raises(LissomError, match=cause):
            attempt()
    assert measure.file_state() == before
    hero.pose.bones["head"].constraints.new("LIMIT_ROTATION")
    with pytest.raises(LissomError, match="plain skeleton"):
        lissom.add_component(hero, "COG")


def test_each_button_is_one_undo_step(hero):
    watch = Watch(hero)
    scenes.select_bones(hero, ["hand.L", "hand.R"])
    bpy.ops.ed.undo_push()
    for press in (
        lambda: bpy.ops.lissom.add_component(kind="FK_IK"),
        lambda: bpy.ops.lissom.pick_control(bone="IK-hand.L"),
        lambda: bpy.ops.lissom.switch_limb(ik=False, scope="RANGE", first=3, last=8),
        lambda: bpy.ops.lissom.set_space(space="BONE", bone="hips"),
        bpy.ops.lissom.remove_spaces,
    ):
        assert press() == {"FINISHED"}
        bpy.ops.ed.undo_push()
        assert hero.mode == "POSE"
    for _ in range(5):
        bpy.ops.ed.undo()
        watch.obj = bpy.data.objects["Mannequin"]
        watch.holds()
    assert watch.obj.data.bones.keys() == watch.bones


@pytest.mark.parametrize("ending", [".glb", ".fbx"])
def test_an_export_has_the_skeleton_without_the_controls(scene, ending, tmp_path):
    obj, path = mannequin.add(scene), tmp_path / f"hero{ending}"
    versions.assign(obj, mannequin.run_cycle(obj, scene, travels=True))
    bones = sorted(obj.data.bones.keys())
    shown = play(obj, [1, 9], bones)
    lissom.apply_template(obj, "biped")
    lissom.export_character(obj, path)
    read = scenes.open_file(path)
    assert sorted(read.data.bones.keys()) == bones
    first = round(read.animation_data.action.frame_range[0])
    assert measure.centimetres(play(read, [first, first + 8], bones), shown) < 0.1


def test_a_deleted_control_comes_back_with_its_keys_and_a_removed_component_does_not(hero):
    watch = Watch(hero)
    lissom.apply_template(hero, "biped")
    lissom.remove_component(hero, "Left Leg Reverse Foot")
    with scenes.editing(hero) as bones:
        for name in ("Pole-shin.L", "COG-hips"):
            bones.remove(bones[name])
    assert lissom.update_rig(hero) == []
    watch.holds()
    assert "Heel-foot.L" not in hero.data.bones
    assert not [own for own in lissom.check(hero) if own.check == "rig"]


def test_a_cycle_stays_a_cycle_and_the_nla_is_told_of(hero):
    watch = Watch(hero, range(1, 200, 9))
    lissom.apply_template(hero, "biped")
    assert lissom.switch_limb(hero, "Left Arm FK/IK", ik=True) == []
    assert lissom.set_space(hero, "FK-head", "WORLD") == []
    watch.holds()
    assert tuple(hero.animation_data.action.frame_range) == (1, 21)
    hero.animation_data.nla_tracks.new().strips.new("Run", 1, hero.animation_data.action)
    versions.assign(hero, None)
    with pytest.raises(LissomError, match="NLA"):
        lissom.switch_limb(hero, "Left Arm FK/IK", ik=False)
    flag = scenes.empty("Flag")
    flag.parent, flag.parent_type, flag.parent_bone = hero, "BONE", "COG-hips"
    with pytest.raises(LissomError, match="'Flag' follows"):
        lissom.remove_rig(hero)
    flag.parent = None
    assert lissom.remove_rig(hero) == []


def test_a_prop_brings_its_own_motion(hero):
    ball = scenes.empty("Ball")
    scenes.key(ball, "location", {1: (0, 0, 1), 40: (1, -4, 2)})
    bpy.context.scene.frame_set(1)
    lissom.add_component(hero, "PROP", "hand.R", prop=ball)
    bpy.context.scene.frame_set(40)
    assert ball.matrix_world.translation[:] == pytest.approx((1, -4, 2), abs=1e-3)
