"""What a file held is still there after a command, even one that fails."""

import json
import signal
import sys
from contextlib import contextmanager

import bpy
import pytest

import lissom
from lissom.addon.batch import ledger
from lissom.addon.batch.tasks import Task
from lissom.addon.blender.data import versions
from lissom.addon.blender.tools.commands import worker_tasks
from lissom.addon.formats import gltf
from support import exports, measure, scenes
from support.exports import add_texture, run, save

EXPORT = {"engine": "godot", "format": "", "separate": False, "tolerance": None, "verify": True}


@pytest.fixture
def hero(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    scene.frame_end = 30
    return exports.runner()


def export(file, folder, **options):
    """As a batch's worker does it."""
    options = EXPORT | {"stem": str(folder / file.stem), "run_scripts": False} | options
    task = Task("export", str(file), options)
    return task, worker_tasks.run_task(task)


@contextmanager
def disk_with_room_for(size):
    resource = pytest.importorskip("resource", reason="only POSIX can limit the size of a file")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    sys.stdout.flush()
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.slow
def test_a_full_disk_leaves_the_old_files(hero, tmp_path):
    hero.pose.bones["head"].rotation_mode = "XYZ"
    source = save(tmp_path / "hero.blend")
    outs = [tmp_path / f"out{suffix}" for suffix in (".blend", ".glb", ".fbx", ".bvh")]
    for out in outs:
        out.write_text("an earlier result")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    fixing = {"checks": [], "rules": "", "fix": True, "run_scripts": False}
    with disk_with_room_for(8000):
        codes = [run("apply", source, "--preset", "breathing", "--out", out) for out in outs]
        fixed = worker_tasks.run_task(Task("check", str(source), fixing))
    assert (codes, "cannot be written" in fixed.error) == ([2] * 4, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.slow
def test_a_baked_blend_keeps_its_relative_paths_and_its_range(hero, scene, tmp_path):
    add_texture(hero.children[0], "a", (1, 0, 0), tmp_path / "tex" / "a.png")
    lissom.add_preset(hero, "breathing")
    scene.frame_start, scene.frame_end = 5, 12
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"))
    bpy.data.images["a"].filepath = "//tex/a.png"
    bpy.ops.wm.save_mainfile()
    for out, path in (("out.blend", "//tex/a.png"), ("deep/out.blend", "//../tex/a.png")):
        assert run("bake", "hero.blend", "--out", out) == 0
        obj, scene = scenes.open_file(tmp_path / out), bpy.context.scene
        assert bpy.data.images["a"].filepath.replace("\\", "/") == path
        assert (scene.frame_start, scene.frame_end) == (5, 12)
        assert obj.animation_data.action.frame_range[:] == (1, 23)


@pytest.mark.slow
def test_a_second_character_stays_with_its_own_clips(hero, tmp_path):
    source = save(tmp_path / "source.blend")
    friend = exports.runner("Friend")
    lissom.remove_all(friend)
    friend.location.x = 2
    exports.add_nod(friend, "Friend Nod")
    wanted = exports.skin(9, friend.children)
    pair = save(tmp_path / "pair.blend")
    assert run("retarget", source, pair, "--out", "moved.blend") == 0
    scenes.open_file(tmp_path / "moved.blend")
    assert bpy.data.objects["Friend"].animation_data.action.name == "Friend Run"
    assert "Friend Nod" in bpy.data.actions

    assert run("apply", pair, "--preset", "breathing", "--out", "both.glb") == 0
    scenes.open_file(tmp_path / "both.glb")
    assert exports.apart(exports.skin(8, [bpy.data.objects["Friend Skin"]]), wanted) < 0.1

    assert export(pair, tmp_path / "game")[1].has_passed
    names = {
        path.name: [own["name"] for own in gltf.description(path)["animations"]]
        for path in tmp_path.glob("game/*.glb")
    }
    assert "Friend Run" not in names["pair.glb"] and "Hero Run" not in names["pair_Friend.glb"]


def test_two_gltf_files_in_one_folder_keep_their_own_textures(hero, tmp_path):
    image = add_texture(hero.children[0], "Image", (1, 0, 0))
    lissom.export_character(hero, tmp_path / "red.gltf")
    image.pixels[:] = [0, 0, 1, 1] * 4
    image.pack()
    lissom.export_character(hero, tmp_path / "blue.gltf")
    for name, color in (("red", (1, 0, 0)), ("blue", (0, 0, 1))):
        scenes.open_file(tmp_path / f"{name}.gltf")
        assert bpy.data.images[0].pixels[:3] == color


@pytest.mark.slow
def test_copyright_and_extras_come_through(hero, tmp_path):
    hero["team"], hero.children[0]["lod"], hero.pose.bones["head"]["hit"] = "red", 2, 1.5
    hero.animation_data.action["speed"] = 3
    lissom.export_character(hero, source := tmp_path / "hero.gltf")
    document = gltf.description(source)
    document["asset"] |= {"copyright": "CC BY 4.0", "extras": {"source": "a library"}}
    source.write_text(json.dumps(document | {"extras": {"pack": 7}}))
    assert run("apply", source, "--preset", "breathing", "--out", "out.glb") == 0
    assert export(source, tmp_path / "game")[1].has_passed
    for path in (tmp_path / "out.glb", tmp_path / "game" / "hero.glb"):
        read = gltf.description(path)
        assert read["asset"].items() >= document["asset"].items()
        assert (read["extras"], read["animations"][0]["extras"]) == ({"pack": 7}, {"speed": 3})
        extras = {node["name"]: node["extras"] for node in read["nodes"] if "extras" in node}
        assert extras == {"Hero": {"team": "red"}, "Hero Skin": {"lod": 2}, "head": {"hit": 1.5}}
        assert b"lissom" not in path.read_bytes().lower()


@pytest.mark.slow
def test_a_batch_notices_a_changed_texture_and_names_a_missing_one(hero, tmp_path):
    add_texture(hero.children[0], "a", (1, 0, 0), tmp_path / "a.png")
    lissom.export_character(hero, tmp_path / "in" / "hero.gltf")
    for source in (save(tmp_path / "in" / "hero.blend"), tmp_path / "in" / "hero.gltf"):
        (texture,) = tmp_path.glob("a.png" if source.suffix == ".blend" else "in/*/*.png")
        task, outcome = export(source, tmp_path / "game", verify=False)
        ledger.note(task, outcome)
        assert (outcome.warnings, ledger.recall(task).is_unchanged) == ([], True)
        texture.write_bytes(texture.read_bytes() + b"\0")
        assert ledger.recall(task) is None
        texture.unlink()
        warnings = export(source, tmp_path / "game", verify=False)[1].warnings
        assert warnings == [f"These textures are missing: '{texture}'."]


def test_an_unlit_texture_reaches_an_fbx_file(hero, tmp_path):
    add_texture(hero.children[0], "Toon", (1, 0, 0))
    nodes = bpy.data.materials["Toon"].node_tree.nodes
    nodes.remove(nodes["Principled BSDF"])
    before = measure.file_state(), bpy.data.materials.keys()
    lissom.export_character(hero, tmp_path / "hero.fbx")
    assert (measure.file_state(), bpy.data.materials.keys()) == before
    assert (tmp_path / "hero.fbx").read_bytes().count(b"\x89PNG") == 1


@pytest.mark.slow
@pytest.mark.parametrize("expression", ["sway(frame)", "frame ** 2 / 500"])
def test_a_scripted_driver_runs_or_is_refused(hero, expression, tmp_path, capfd):
    plain = save(tmp_path / "plain.blend")
    script = bpy.data.texts.new("sway.py")
    script.write("import bpy\nbpy.app.driver_namespace['sway'] = lambda frame: frame ** 2 / 500")
    script.use_module = True
    hero.pose.bones["root"].driver_add("location", 2).driver.expression = expression
    source, is_harmless = save(tmp_path / "hero.blend"), "sway" not in expression
    (tmp_path / "hi.tsv").write_text("0\tD")
    commands = [
        ["apply", source, "--preset", "breathing"], ["bake", source], ["retarget", source, plain],
    ]  # fmt: skip
    for command in [] if is_harmless else [*commands, ["lipsync", "hi.tsv", source]]:
        capfd.readouterr()
        assert run(*command, "--out", "out.glb") == 2
        assert "--run-scripts" in capfd.readouterr().err
    assert ("--run-scripts" in export(source, tmp_path / "game")[1].error) != is_harmless
    for command in commands:
        assert run(*command, *["--run-scripts"] * (not is_harmless), "--out", "out.glb") == 0
        heights = measure.play(scenes.open_file(tmp_path / "out.glb"), [0, 22], ["head"])
        assert heights[1, 0, 2, 3] - heights[0, 0, 2, 3] == pytest.approx(528 / 500, abs=0.05)


def test_apply_plays_over_a_retargeted_blend(hero, tmp_path):
    source = save(tmp_path / "source.blend")
    versions.assign(hero, None)
    assert run("retarget", source, save(tmp_path / "bare.blend"), "--out", "moved.blend") == 0
    wanted = measure.play(scenes.open_file(tmp_path / "moved.blend"), range(1, 24), ["foot.L"])
    assert run("apply", "moved.blend", "--preset", "breathing", "--out", "out.blend") == 0
    obj = scenes.open_file(tmp_path / "out.blend")
    assert measure.centimeters(measure.play(obj, range(1, 24), ["foot.L"]), wanted) < 1
    assert not [own for own in bpy.data.objects if own.name.startswith(".Lissom")]
