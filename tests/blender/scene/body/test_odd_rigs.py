"""Characters of odd builds and odd rigs: how they are read, and how layers then move them."""

import json
from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

import lissom
from lissom.addon.blender.live import problems
from lissom.addon.blender.scene.body import markup as scene_markup
from lissom.addon.demo.character.anatomy import BoneSpec
from lissom.addon.motion.skeleton.detection import detect
from support import creatures, data, disguises, measure, retargeting, scenes
from support.creatures import PERSON, limb, line, skin_heights
from support.measure import places, play

# The hips, and the first bone, middle and end of each left leg from the back.
READINGS = {
    "person": ("hips", [("thigh.L", "shin.L", "foot.L")]),
    "dog": ("hips", [("thigh.L", "shin.L", "hock.L"), ("arm.L", "forearm.L", "wrist.L")]),
    "beetle": ("hips", [(f"femur{n}.L", f"tibia{n}.L", f"tarsus{n}.L") for n in range(3)]),
    "spider": ("hips", [(f"femur{n}.L", f"tibia{n}.L", f"tarsus{n}.L") for n in range(4)]),
    "bird": ("hips", [("thigh.L", "shin.L", "hock.L")]),
    "block": ("base", [("leg.L", "", "")]),
    "loose feet": ("hips", [("thigh.L", "shin.L", "foot.L")]),
    "snake": ("head", []),
}
LEGGED = [kind for kind, (_, legs) in READINGS.items() if legs]
LABELS = data.FOLDER / "rigs" / "labels.json"


def left(obj, role):
    chains = (c for c in obj.lissom.markup.chains if (c.role, c.side) == (role, "LEFT"))
    return [(chain.first, chain.middle, chain.end) for chain in chains]


def land(obj):
    lissom.add_preset(obj, "heavy_land")
    lissom.add_trigger(obj, "land", 2)


@pytest.mark.parametrize("kind", READINGS)
def test_each_build_is_read(scene, kind):
    lissom.set_up_character(obj := creatures.build(kind))
    markup = obj.lissom.markup
    assert (markup.hips, left(obj, "LEG")) == READINGS[kind]
    assert (markup.forward, markup.up) == ("NEGATIVE_Y", "Z")
    assert [first for first, *_ in left(obj, "WING")] == ["wing.L"] * (kind == "bird")


def around(count, radius, height):
    turns = (np.arange(count) + 0.5) * 2 * np.pi / count
    return [(radius * np.sin(turn), radius * np.cos(turn), height) for turn in turns]


HAND = next(bone for bone in PERSON if bone.name == "hand.R").tail
ELBOW = next(bone for bone in PERSON if bone.name == "forearm.L").head
RINGS = [around(6, *ring) for ring in ((0.16, 0.96), (0.24, 0.66), (0.3, 0.34), (0.36, 0.03))]
SKIRT = zip(*RINGS, strict=True)
EXTRAS = {
    "a skirt to the floor": [
        bone for n, strand in enumerate(SKIRT) for bone in line(f"a{n} b{n} c{n}", "hips", *strand)
    ],
    "a sword and a shield": [
        *line("sword tip", "hand.R", HAND, *(np.add(HAND, (0, -y, 0)) for y in (0.4, 0.9))),
        *line("shield", "forearm.L", *(np.add(ELBOW, (0.08, -0.1, z)) for z in (0.05, -0.5))),
    ],
}


@pytest.mark.parametrize("extra", EXTRAS)
def test_what_a_person_wears_or_holds_is_no_limb(scene, extra):
    given = scene_markup.of(creatures.skinned([*PERSON, *EXTRAS[extra]]))
    nameless, old = disguises.renamed(given, np.random.default_rng(0))
    limbs = (chain for chain in detect(nameless).chains if chain.role.name in ("LEG", "ARM"))
    assert sorted(old[chain.end] for chain in limbs) == ["foot.L", "foot.R", "hand.L", "hand.R"]


def test_flippers_beside_the_legs_are_no_thighs(scene):
    body = line("hips chest head", "", (0, 0, 0.15), (0, 0, 0.4), (0, 0, 0.65), (0, -0.04, 0.85))
    legs = limb("leg foot", "hips", (0.07, 0, 0.16), (0.07, 0, 0.03), (0.08, -0.14, 0.02))
    flippers = limb("a b", "chest", (0.12, 0, 0.6), (0.2, 0, 0.42), (0.22, 0, 0.24))
    lissom.set_up_character(obj := creatures.skinned([*body, *legs, *flippers], radius=0.07))
    assert (obj.lissom.markup.hips, left(obj, "LEG")[0][0]) == ("hips", "leg.L")


def test_a_body_with_nothing_but_feet_stands_on_them(scene):
    feet = limb("b", "root", (0.13, 0.03, 0.04), (0.13, -0.18, 0.04))
    body = line("a", "root", (0, 0, 0.2), (0, 0, 0.7))
    lissom.set_up_character(obj := creatures.skinned([creatures.ROOT, *body, *feet]))
    markup = obj.lissom.markup
    assert (markup.up, markup.forward, markup.hips) == ("Z", "NEGATIVE_Y", "a")
    assert left(obj, "LEG") == [("b.L", "", "")]
    land(obj)
    assert skin_heights(obj, range(2, 20, 2), ["b.L"]) == pytest.approx(0, abs=0.006)
    lissom.remove_all(obj)
    lissom.add_preset(obj, "walk_and_run")
    assert skin_heights(obj, range(1, 25)).min() > -0.01
    assert np.ptp(places(play(obj, range(1, 25), ["b.L"]))[:, 0, 1]) > 0.1


@pytest.mark.slow
def test_rigify_exported_with_all_its_bones_is_read_by_those_that_deform(rigify_file, tmp_path):
    rig = scenes.open_file(rigify_file)
    bones = [
        BoneSpec(b.name, getattr(b.parent, "name", ""), b.head_local, b.tail_local, axes[2][:3])
        for b in sorted(rig.data.bones, key=lambda bone: len(bone.parent_recursive))
        for axes in [b.matrix_local.col]
    ]
    bare = tuple(bone.name for bone in rig.data.bones if not bone.name.startswith("DEF-"))
    lissom.set_up_character(obj := creatures.skinned(bones, bare))
    heads = [chain.first for chain in obj.lissom.markup.chains if chain.role == "HEAD"]
    assert (obj.lissom.markup.hips, heads) == ("DEF-spine", ["DEF-spine.006"])


@pytest.mark.parametrize("kind", LEGGED)
def test_each_build_lands_and_walks_on_the_floor(scene, kind):
    scene.frame_end = 24
    obj = creatures.build(kind)
    rest = play(obj, [1], ["head"])
    land(obj)
    assert places(play(obj, [6], ["head"]) - rest)[0, 0, 2] < -0.1 * obj.lissom.markup.size
    assert skin_heights(obj, range(2, 20, 2)) == pytest.approx(0, abs=0.012)
    lissom.remove_all(obj)
    lissom.add_preset(obj, "walk_and_run")
    legs = [first for first, *_ in left(obj, "LEG")]
    swings = play(obj, range(1, 25), legs)
    assert min(measure.degrees(swings[:, n], swings[:1, n]) for n in range(len(legs))) > 12
    heights = skin_heights(obj, range(1, 25))
    assert heights.min() > -0.02 and np.median(heights) < 0.01


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["dog", "block", "snake"])
def test_each_build_is_made_playable_and_exported(scene, kind, tmp_path):
    obj = creatures.build(kind)
    lissom.make_playable(obj)
    lissom.record_take(obj, [(0.7, "forward")])
    lissom.refresh()
    assert problems.of(obj) == []
    path = places(play(obj, [1, 20], [bone.name for bone in obj.data.bones][1:]))
    assert (path[1] - path[0])[:, 1].max() < -0.3  # no bone is left behind
    lissom.export_clips(obj, tmp_path)
    assert max(own.error for own in lissom.verify_export(obj, tmp_path)) < 0.1


def assert_disguises_change_nothing(given, seeds):
    markup = detect(given)
    for seed in seeds:
        chance = np.random.default_rng(seed)
        changed = disguises.with_helpers(disguises.reposed(given, chance, markup), chance, markup)
        changed = disguises.rescaled(disguises.rerolled(changed, chance), chance)
        changed, turn = disguises.turned(changed, chance, in_world=len(markup.chains) > 7)
        changed, old = disguises.renamed(changed, chance)
        assert disguises.motion_settings(detect(changed), old, turn) == disguises.motion_settings(
            markup
        ), seed


@pytest.mark.parametrize("kind", ["person", "dog", "beetle", "loose feet"])
def test_markup_survives_new_names_rolls_sizes_axes_poses_and_helpers(scene, kind):
    assert_disguises_change_nothing(scene_markup.of(creatures.build(kind)), range(4))


@pytest.mark.slow
@pytest.mark.skipif(not LABELS.is_file(), reason="the public test data has no labelled rigs")
def test_the_public_rigs_are_read_as_labelled():
    doubted = 0
    for label in json.loads(LABELS.read_text()):
        obj = scenes.open_file(data.path(f"rigs/{label['file']}"))
        lissom.set_up_character(obj)
        markup, world = obj.lissom.markup.read(), np.array(obj.matrix_world)[:3, :3]
        for name in ("up", "forward"):
            way = world @ getattr(markup, name).vector
            axis = int(np.abs(way).argmax())
            assert "+-"[int(way[axis] < 0)] + "XYZ"[axis] == label[name], label["file"]
        assert markup.hips in label["hips"], label["file"]
        for role, tip in (("leg", "foot"), ("arm", "hand")):
            found = [chain for chain in markup.chains if chain.role.name == role.upper()]
            wanted = [one for one in label[f"{role}s"] if not one.get("optional")]
            assert len(found) == len(wanted), label["file"]
            for one in wanted:
                (chain,) = (chain for chain in found if chain.first in one["first"])
                assert chain.side.name == one["side"] and chain.end in one[tip], label["file"]
        doubted += any(part.doubt for part in (markup, *markup.chains))
        if label["family"].startswith(("mesh2motion", "quaternius-humanoid", "sketchfab")):
            assert_disguises_change_nothing(scene_markup.of(obj), [0])
    assert doubted <= 4


def test_names_that_contradict_the_facing_are_overruled(scene):
    swapped = {".L": ".R", ".R": ".L"}

    def other(name):
        return name[:-2] + swapped.get(name[-2:], name[-2:])

    bones = [replace(bone, name=other(bone.name), parent=other(bone.parent)) for bone in PERSON]
    lissom.set_up_character(obj := creatures.skinned(bones))
    assert (obj.lissom.markup.forward, left(obj, "LEG")[0][0]) == ("NEGATIVE_Y", "thigh.R")


@pytest.mark.parametrize("has_skin", [True, False])
def test_unreals_ik_bones_follow_their_limbs(scene, has_skin):
    named = {bone.name: bone for bone in PERSON}
    copies = {"ik_foot_l": "foot.L", "ik_foot_r": "foot.R", "ik_hand_gun": "hand.R"}
    copies |= {"ik_hand_l": "hand.L", "ik_hand_r": "hand.R"}
    parents = ["ik_foot_root"] * 2 + ["ik_hand_root"] + ["ik_hand_gun"] * 2
    bones = [replace(creatures.ROOT, name=f"ik_{n}_root", parent="root") for n in ("foot", "hand")]
    pairs = zip(copies.items(), parents, strict=True)
    bones = PERSON + bones + [replace(named[of], name=n, parent=p) for (n, of), p in pairs]
    obj = creatures.skinned(bones, ("root", "ik_")) if has_skin else scenes.standing(bones=bones)
    retargeting.layer(obj, retargeting.source_rig())
    frames = range(1, 40, 6)
    measure.assert_same(play(obj, frames, list(copies)), play(obj, frames, list(copies.values())))


def test_an_exported_control_rig_moves_as_one_body(scene):
    """Its limbs hang from bare copies of the trunk's bones, which are a tree of their own."""
    trunk = ("hips", "spine", "spine.001", "chest")
    copies = [
        replace(b, name=f"ORG-{b.name}", parent=f"ORG-{b.parent}" if b.parent in trunk else "MCH")
        for b in PERSON
        if b.name in trunk
    ]
    bones = creatures.reparented(PERSON, thigh="ORG-hips", shoulder="ORG-chest")
    hub = BoneSpec("MCH", "root", (0, 0.1, 1), (0, 0.3, 1), (0, 0, 1))
    bones = [bones[0], hub, *copies, *bones[1:]]
    plain, odd = (
        creatures.build("person"),
        creatures.skinned(bones, ("root", "ORG", "MCH"), name="O"),
    )
    for obj in (plain, odd):
        land(obj)
    names = [bone.name for bone in PERSON]
    measure.assert_same(play(odd, [4, 8], names), play(plain, [4, 8], names))


def test_bones_without_skin_at_the_origin_are_put_back(scene):
    bare, plain = ("root", "hips", "shoulder", "neck"), creatures.build("person")
    lost = [
        replace(b, head=(0, 0, 0), tail=(0, 0.1, 0), z_axis=(0, 0, 1))
        if b.name.startswith(bare)
        else b
        for b in PERSON
    ]
    odd = creatures.skinned(lost, bare, name="Odd")
    for bone in odd.pose.bones:
        bone.matrix = plain.data.bones[bone.name].matrix_local
        bpy.context.view_layer.update()
    for obj in (plain, odd):
        lissom.add_preset(obj, "walk_and_run")
    names = [bone.name for bone in PERSON]
    assert measure.centimeters(play(odd, [5, 12], names), play(plain, [5, 12], names)) < 1.5


@pytest.mark.slow
def test_hips_that_are_connected_to_the_root_still_dip_and_travel(scene):
    bones = [replace(PERSON[0], tail=PERSON[1].head, z_axis=(0, -1, 0)), *PERSON[1:]]
    plain, odd = scenes.standing("Plain", PERSON), scenes.standing("Odd", bones)
    with scenes.editing(odd) as edited:
        edited["hips"].use_connect = True
    source, names = retargeting.source_rig(), [bone.name for bone in PERSON[1:]]
    for obj in (plain, odd):
        retargeting.layer(obj, source)
        land(obj)
    assert measure.centimeters(play(odd, [5, 30], names), play(plain, [5, 30], names)) < 1


def test_ik_goals_that_are_marked_as_deforming_are_keyed_as_controls(scene):
    named = {bone.name: bone for bone in PERSON}
    goals = [
        replace(named[f"{of}.{side}"], name=f"{of} goal.{side}", parent=parent.format(side))
        for side in "LR"
        for of, parent in (("foot", "root"), ("toe", "foot goal.{}"))
    ]
    obj = creatures.skinned(PERSON + goals, ("root", "foot goal", "toe goal"))
    for side in "LR":
        for owner, goal, count in (("shin", "foot", 2), ("foot", "toe", 1)):
            ik = obj.pose.bones[f"{owner}.{side}"].constraints.new("IK")
            ik.target, ik.subtarget, ik.chain_count = obj, f"{goal} goal.{side}", count
    retargeting.layer(obj, source := retargeting.source_rig())
    ours, theirs = (play(own, range(1, 40, 4), ["foot.L", "toe.R"]) for own in (obj, source))
    assert measure.centimeters(ours, theirs) < 8


def bound_in(obj, turns):
    """With the skin. Each turn is in degrees about a world axis."""
    for name, (degrees, axis) in turns.items():
        bone = obj.pose.bones[name]
        turn = Matrix.Rotation(np.radians(degrees), 4, axis)
        bone.matrix = (
            Matrix.Translation(bone.head) @ turn @ Matrix.Translation(-bone.head) @ bone.matrix
        )
        bpy.context.view_layer.update()
    (mesh,) = obj.children
    mesh.data = bpy.data.meshes.new_from_object(
        mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
    )
    scenes.select_bones(obj, [])
    bpy.ops.pose.armature_apply()
    bpy.ops.object.mode_set(mode="OBJECT")


@pytest.mark.parametrize(
    "turns",
    [
        {
            "thigh.L": (-45, "X"),
            "shin.L": (110, "X"),
            "thigh.R": (15, "X"),
            "upper_arm.L": (65, "Y"),
        },
        {f"{n}.{side}": (turn, "X") for n, turn in (("thigh", -90), ("shin", 90)) for side in "LR"},
        {"hips": (-90, "X")},
    ],
    ids=["jogging", "seated", "lying"],
)
def test_a_bind_pose_that_does_not_stand_walks_as_one_that_does(scene, turns):
    plain, odd = creatures.build("person"), creatures.skinned(PERSON, name="Odd")
    bound_in(odd, turns)
    for obj in (plain, odd):
        lissom.set_up_character(obj)
        obj.lissom.markup.up, obj.lissom.markup.forward = "Z", "NEGATIVE_Y"
        lissom.add_preset(obj, "walk_and_run")
    names = ["hips", "head", "shin.L", "shin.R", "foot.L", "toe.R", "hand.L"]
    assert measure.centimeters(play(odd, [5, 12, 20], names), play(plain, [5, 12, 20], names)) < 7
    assert skin_heights(odd, range(1, 20)).min() > -0.02


def test_half_a_skin_with_a_mirror_modifier_counts_whole(scene):
    obj = creatures.skinned(PERSON, ("root", *(b.name for b in PERSON if b.name.endswith(".R"))))
    (mesh,) = obj.children
    for name in [name for name in mesh.vertex_groups.keys() if name.endswith(".L")]:  # noqa: SIM118
        mesh.vertex_groups.new(name=name[:-1] + "R")
    mesh.modifiers.new("Mirror", "MIRROR")
    lissom.set_up_character(obj)
    assert [c.first for c in obj.lissom.markup.chains if c.role == "LEG"] == ["thigh.L", "thigh.R"]


def test_rigid_parts_sit_where_the_gltf_file_has_them(scene, tmp_path):
    obj = scenes.standing(bones=scenes.resized(PERSON, whole=0.01))
    obj.scale, parts = (100,) * 3, {"head": (0, -0.1, 1.7), "shin.L": (0.2, 0, 0.3)}
    for bone, place in parts.items():
        part = bpy.data.objects.new(f"On {bone}", bpy.data.meshes.new("Part"))
        part.data.from_pydata(np.eye(3).tolist(), [], [(0, 1, 2)])
        scene.collection.objects.link(part)
        part.parent, part.parent_type, part.parent_bone = obj, "BONE", bone
        bpy.context.view_layer.update()
        part.matrix_world = Matrix.Translation(place)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "parts.glb"))
    scenes.open_file(tmp_path / "parts.glb")
    bpy.context.view_layer.update()
    for bone, place in parts.items():
        assert (
            bpy.data.objects[f"On {bone}"].matrix_world.translation - Vector(place)
        ).length < 1e-4
