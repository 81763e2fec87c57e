"""What must hold for every kind of layer. A new kind needs a recipe, and is then tested here."""

import json
import math
import random

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion

import lissom
from lissom.addon.blender.live import problems, scheduler, solve
from lissom.addon.layers import KINDS
from lissom.addon.work import finish
from support import measure, processes, recipes, scenes
from support.measure import assert_same, play

# Between them these store every type of setting, so the quick run and other Blenders need no more.
TYPICAL = ("modifier", "pose_spring", "stride")
pytestmark = pytest.mark.parametrize(
    "kind",
    [pytest.param(kind, marks=() if kind in TYPICAL else pytest.mark.slow) for kind in KINDS],
)
FRAMES = range(1, 121, 3)
MODES = [("XYZ", "QUATERNION", "ZYX"), ("AXIS_ANGLE", "XZY", "YXZ"), ("QUATERNION", "YZX", "ZXY")]


@pytest.fixture
def open_runner(kind, tmp_path_factory):
    name = f"runner-{kind == 'lean'}-{len(recipes.bones(kind))}.blend"
    path = tmp_path_factory.getbasetemp() / name
    return lambda: scenes.built_once(path, lambda: recipes.runner(kind))


@pytest.fixture
def runner(open_runner):
    return open_runner()


@pytest.fixture
def scene(runner):
    return bpy.context.scene


def solved_afresh(obj, frames=FRAMES):
    scheduler.forget()
    obj.lissom.live = False
    lissom.refresh()
    obj.lissom.live = True
    lissom.refresh()
    return play(obj, frames)


def test_the_layer_shows_and_has_nothing_to_warn_of(kind, runner):
    bare = play(runner, FRAMES)
    recipes.build(kind, runner)
    assert measure.centimeters(play(runner, FRAMES), bare) > 2
    assert problems.of(runner) == []


@pytest.mark.slow
def test_any_way_to_a_frame_gives_the_same_pose(kind, runner, tmp_path):
    recipes.build(kind, runner)
    played = play(runner, range(1, 101))[-1]
    for route in ([1, 100], range(120, 99, -1), range(1, 101, 3)):
        assert_same(play(runner, route)[-1], played)
    bpy.context.scene.frame_set(1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    printed = processes.run_blender(f"""
        import json
        bpy.ops.wm.open_mainfile(filepath={str(tmp_path / "shot.blend")!r})
        bpy.context.scene.frame_set(100)
        rig = bpy.data.objects["Mannequin"]
        assert not hasattr(rig, "lissom")
        posed = [rig.matrix_world @ bone.matrix for bone in rig.pose.bones]
        print("POSE", json.dumps([list(map(list, matrix)) for matrix in posed]))
    """)
    assert_same(np.array(json.loads(printed.split("POSE")[1].splitlines()[0])), played)


@pytest.mark.slow
def test_block_size_does_not_matter(kind, runner, scene):
    scene.frame_end = 60
    recipes.build(kind, runner)
    problem = finish(solve.CharacterSolver().pose(runner, scene, solve.scene_request(scene)))
    skeleton = problem.input.body.skeleton
    whole, *parts = (
        skeleton.matrices(
            finish(problem.stack.solve(problem.block, problem.weights, block_size=size)).pose
        )
        for size in (10_000, 1, 7)
    )
    for part in parts:
        assert_same(part, whole)


def test_an_edited_key_gives_what_a_fresh_solve_does(kind, runner):
    recipes.build(kind, runner)
    before = play(runner, FRAMES)
    scenes.key(
        runner.pose.bones["hips"], "scale", {1: (1, 1, 1), 50: (1.1, 1.1, 1.1), 90: (1, 1, 1)}
    )
    bpy.context.view_layer.update()
    edited = play(runner, FRAMES)
    assert measure.centimeters(edited, before) > 1
    assert_same(edited, solved_afresh(runner))


def test_a_bake_is_the_preview_and_needs_no_lissom(kind, runner, scene):
    runner.pose.bones["neck"].scale = (1.2, 1.2, 1.2)
    recipes.build(kind, runner)
    scene.frame_end = 180
    lissom.refresh()
    whole, halves = range(1, 181, 4), np.arange(10.5, 40)
    previewed, between = play(runner, whole), play(runner, halves)
    scene.frame_set(137)
    runner.select_set(False)
    assert bpy.ops.lissom.bake() == {"FINISHED"}
    assert (scene.frame_current, runner.select_get()) == (137, False)
    bpy.ops.lissom.remove_all()
    for bone in runner.pose.bones:
        bone.matrix_basis = Matrix.Rotation(1, 4, "X")  # the action must play the whole body
    assert_same(play(runner, whole), previewed)
    assert measure.degrees(play(runner, halves), between) < 0.5


def test_adding_playing_and_removing_leaves_no_trace(kind, runner, scene):
    recipes.build(kind, runner)  # what the recipe itself adds to the file stays
    lissom.remove_all(runner)
    made = {*bpy.data.objects, *bpy.data.actions, *bpy.data.collections, *bpy.data.meshes}
    before = measure.file_state()
    layer = recipes.build(kind, runner)
    layer.keyframe_insert("weight", frame=5)
    play(runner, [*FRAMES, 1])
    bpy.ops.lissom.remove_all()
    again = {*bpy.data.objects, *bpy.data.actions, *bpy.data.collections, *bpy.data.meshes} - made
    bpy.data.batch_remove([block for block in again if block.name.endswith(".001")])
    assert measure.file_state() == before


def test_an_unkeyed_pose_survives_and_keys_never_record_the_preview(kind, runner, scene):
    scene.frame_set(20)
    hips, chest = runner.pose.bones["hips"], runner.pose.bones["chest"]
    keyed = hips.location.copy(), chest.rotation_quaternion.copy()
    layer = recipes.build(kind, runner)
    scene.frame_set(20)
    runner.pose.bones["head"].rotation_quaternion = nudged = Quaternion((0, 0, 1), 0.5)
    bpy.context.view_layer.update()
    layer.weight = 0.8
    runner.lissom.live = False
    lissom.refresh()
    runner.lissom.live = True
    lissom.refresh()
    assert runner.pose.bones["head"].rotation_quaternion == nudged
    assert (hips.location, chest.rotation_quaternion) == keyed  # what auto-key would record


@pytest.mark.slow
def test_frame_rate_does_not_change_the_motion(kind, open_runner):
    seconds, results = np.arange(1, 22) / 6, []
    for fps, base in ((24, 1), (30, 1), (60, 1), (30, 1.001)):
        obj, scene = open_runner(), bpy.context.scene
        scene.frame_end = 4 * fps
        scene.render.fps, scene.render.fps_base, scene.frame_start = fps, base, 0
        for curve in measure.fcurves(obj.animation_data.action):
            for point in curve.keyframe_points:
                point.co.x = recipes.frame((point.co.x - 1) / 30)
        recipes.build(kind, obj)
        results.append(play(obj, [recipes.frame(time) for time in seconds]))
    tolerance = recipes.RATE_TOLERANCES.get(kind, 0.1)
    assert max(measure.centimeters(other, results[1]) for other in results[:3]) < tolerance
    # These instants fall between its frames.
    assert measure.centimeters(results[3], results[1]) < 1 + tolerance


@pytest.mark.slow
def test_units_rolls_and_a_moving_parent_do_not_change_the_motion(kind, open_runner):
    def motion(converted):
        obj = open_runner()
        if converted:
            obj = scenes.in_centimeters_with_random_rolls(obj, range(1, 121))
        else:
            scenes.key_every_frame(obj, obj, range(1, 121))
        carrier = scenes.empty("Carrier")
        scenes.key(carrier, "location", {1: (0, 0, 0), 120: (0.3, -0.5, 0)})
        scenes.key(carrier, "rotation_euler", {1: (0, 0, 0), 120: (0, 0, 0.1)})
        obj.parent = carrier
        recipes.build(kind, obj)
        return play(obj, FRAMES)

    assert measure.centimeters(motion(converted=True), motion(converted=False)) < 0.02


@pytest.mark.parametrize(
    "modes",
    [MODES[0], *(pytest.param(own, marks=pytest.mark.slow) for own in MODES[1:])],
    ids="+".join,
)
def test_no_rotation_mode_flips_in_a_bake(kind, modes):
    scenes.reset(last=41)
    obj = scenes.standing(bones=recipes.bones(kind))
    recipes.build(kind, obj)
    for name, mode in zip(("hips", "chest", "thigh.L"), modes, strict=True):
        bone = obj.pose.bones[name]
        bone.rotation_mode = mode
        angles = {
            1: (0, 0, 0),
            21: (2 * math.pi, math.pi / 2, math.pi / 2),
            41: (4 * math.pi, math.pi, math.pi),
        }
        if mode == "QUATERNION":
            keys = {
                f: Quaternion((0, 0, 1), f * math.pi / 10) @ Quaternion((1, 0, 0), f * math.pi / 40)
                for f in range(1, 42)
            }
            for frame in range(2, 42):
                keys[frame].make_compatible(keys[frame - 1])
            scenes.key(bone, "rotation_quaternion", keys)
        elif mode == "AXIS_ANGLE":
            scenes.key(bone, "rotation_axis_angle", {1: (0, 0, 0, 1), 41: (4 * math.pi, 1, 0, 0.2)})
        else:
            scenes.key(
                bone,
                "rotation_euler",
                {f: [spin[mode.index(a)] for a in "XYZ"] for f, spin in angles.items()},
            )
    lissom.refresh()
    frames = np.arange(1, 41, 0.5)
    previewed = play(obj, frames)
    lissom.bake_action(obj)
    baked = play(obj, frames)
    assert_same(baked[::2], previewed[::2])
    assert measure.degrees(baked, previewed) < 1
    assert obj.pose.bones["hips"].rotation_mode == modes[0]


def test_renames_are_followed(kind, runner):
    layer = recipes.build(kind, runner)
    layer.mask.region = "BONES"
    layer.mask.bones.add().bone = "hips"
    before = play(runner, FRAMES)
    for action in bpy.data.actions:  # Blender only follows a bone's name into assigned actions
        if action != runner.animation_data.action and not action.name.startswith("."):
            track = runner.animation_data.nla_tracks.new()
            track.strips.new(action.name, 0, action)
            track.mute = True
    for bone in runner.data.bones:
        bone.name = f'"{bone.name[::-1]}" ü'
    for block in (*bpy.data.actions, *bpy.data.collections, *bpy.context.scene.objects):
        block.name += " renamed"
    lissom.refresh()
    assert problems.of(runner) == []
    assert_same(play(runner, FRAMES), before)


def test_a_deleted_bone_action_or_target_is_named(kind, runner):
    recipes.build(kind, runner)
    blocks = (*bpy.data.actions, *bpy.data.collections, *bpy.data.objects)
    gone = [block for block in blocks if block.name in ("Twist", "Ground", "Target")]
    names = [block.name for block in gone]
    bpy.data.batch_remove(gone)
    with scenes.editing(runner) as bones:
        bones.remove(bones["shin.L"])
    lissom.refresh()
    for name in (*names, "shin.L"):
        assert any(f"'{name}'" in sentence for sentence in problems.of(runner))
    assert np.isfinite(play(runner, FRAMES)).all()


def test_degenerate_input_gives_no_nan(kind, runner, scene):
    recipes.build(kind, runner)
    with scenes.editing(runner) as bones:
        for name, onto in (("shin.R", "thigh.R"), ("toe.L", "foot.L"), ("chest", "spine.001")):
            bones[name].head = bones[onto].head
    runner.pose.bones["hand.L"].scale = runner.pose.bones["spine"].scale = (0, 0, 0)
    lissom.refresh()
    assert np.isfinite(play(runner, FRAMES)).all()
    runner.animation_data.action = bpy.data.actions.new("Empty")
    scene.frame_start = scene.frame_end = 17
    lissom.refresh()
    assert not any("not numbers" in sentence for sentence in problems.of(runner))
    lissom.bake_action(runner)
    assert np.isfinite(play(runner, [16, 17, 18])).all()


@pytest.mark.slow
def test_two_overrides_of_one_rig_keep_their_own_layers(kind, runner, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rig.blend"))
    scene = scenes.reset()
    with bpy.data.libraries.load(str(tmp_path / "rig.blend"), link=True) as (_, wanted):
        wanted.objects = ["Mannequin"]
    scene.collection.objects.link(linked := wanted.objects[0])
    pair = [
        linked.override_hierarchy_create(scene, scene.view_layers[0], do_fully_editable=True)
        for _ in range(2)
    ]
    bare = play(pair[0], FRAMES)
    recipes.build(kind, pair[0])
    lissom.add_preset(pair[1], "hit_left")
    lissom.add_trigger(pair[1], "hit_left", 10)
    lissom.refresh()
    before = {obj.name: (obj.lissom.layers.keys(), play(obj, FRAMES)) for obj in pair}
    assert min(measure.centimeters(poses, bare) for _, poses in before.values()) > 2
    for _ in range(2):
        scenes.reopen(tmp_path / "shot.blend")
    for name, (layers, poses) in before.items():
        obj = bpy.data.objects[name, None]
        assert obj.lissom.layers.keys() == layers
        assert_same(play(obj, FRAMES), poses)
        assert_same(solved_afresh(obj), poses)


@pytest.mark.slow
def test_a_duplicate_and_an_appended_character_get_their_own_preview(kind, runner, tmp_path):
    bare = play(runner, FRAMES)
    layer = recipes.build(kind, runner)
    full = play(runner, FRAMES)
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    layer.weight = 0.0
    lissom.refresh()
    assert_same(play(twin, FRAMES), full)
    assert_same(play(runner, FRAMES), bare)
    name = twin.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "pair.blend"))
    scene = scenes.reset()
    bpy.ops.wm.append(directory=str(tmp_path / "pair.blend" / "Object"), filename=name)

    def armatures():
        return [obj for obj in scene.objects if obj.type == "ARMATURE" and obj.name != "Source"]

    assert [obj.name for obj in armatures() if obj.visible_get()] == [name]
    assert_same(play(bpy.data.objects[name], FRAMES), full)
    lissom.refresh()
    assert [obj.name for obj in armatures()] == [name]
    assert_same(solved_afresh(bpy.data.objects[name]), full)


@pytest.mark.slow
def test_keys_stay_with_their_layer_through_edits_undo_and_redo(kind, runner, monkeypatch):
    recipes.build(kind, runner)
    chance, marks = random.Random(7), {}

    def character():
        return bpy.data.objects["Mannequin"]

    def mark_new_layers():
        for layer in character().lissom.layers:
            if layer.id not in marks:
                marks[layer.id] = layer.weight = round(chance.uniform(0.2, 0.9), 3)
                layer.keyframe_insert("weight", frame=1)

    def check():
        bpy.context.scene.frame_set(bpy.context.scene.frame_current % 2 + 1)
        layers = character().lissom.layers
        assert [layer.weight for layer in layers] == pytest.approx(
            [marks[layer.id] for layer in layers]
        )

    edits = [
        lambda: bpy.ops.lissom.move_layer(direction="UP"),
        lambda: bpy.ops.lissom.move_layer(direction="DOWN"),
        lambda: bpy.ops.lissom.add_preset(preset="light_land"),
        lambda: bpy.ops.lissom.duplicate_layer(),
        lambda: len(character().lissom.layers) > 1 and bpy.ops.lissom.remove_layer(),
        lambda: len(character().lissom.layers) > 1 and bpy.ops.lissom.remove_layer(),
    ]
    bpy.context.scene.frame_end = 30
    mark_new_layers()
    bpy.context.preferences.edit.undo_steps = 64
    bpy.ops.ed.undo_push()
    for number in range(50):
        with monkeypatch.context() as patch:
            if number % 5:  # as in a window, where the preview may lag behind quick edits
                patch.setattr(scheduler, "refresh", lambda **_: None)
            character().lissom.layers_index = chance.randrange(len(character().lissom.layers))
            chance.choice(edits if len(character().lissom.layers) < 4 else edits[-1:])()
            mark_new_layers()
            bpy.ops.ed.undo_push()
            check()
    for step, count in ((bpy.ops.ed.undo, 50), (bpy.ops.ed.redo, 50), (bpy.ops.ed.undo, 21)):
        for _ in range(count):
            step()
        check()
        assert_same(play(character(), range(1, 31, 2)), solved_afresh(character(), range(1, 31, 2)))
