"""What a playable character exports, for every engine."""

import json

import bpy
import jsonschema
import numpy as np
import pytest

import lissom
from lissom.addon.blender.data import game_parts
from lissom.addon.blender.data.properties import transfer
from lissom.addon.formats import godot_tree
from support import data, exports, games, godot, scenes

SCHEMA = json.loads((data.CHECKOUT / "docs" / "sidecar.schema.json").read_bytes())
CYCLES = ["Walk", "Jog", "Run", "Sprint", "Crouch Walk"]
ODD = '"a/b: [node] %s \\ é'


def on_foot(engine):
    obj = scenes.standing("Hero", scenes.WITHOUT_FINGERS)
    lissom.make_playable(obj, combat=False, flight=False)
    obj.lissom.export.engine = engine
    return obj


def test_on_foot_it_has_no_layers_or_parameters_for_combat_or_flight(scene):
    stored = on_foot("GODOT").lissom
    assert stored.layers.keys() == ["Stride", "States", "Lean", "Flip", "Light Land", "Plant Feet"]
    assert {*stored.parameters.keys()} == {"speed", "rise", "air", "crouch"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "engine", ["GODOT", *(pytest.param(e, marks=pytest.mark.slow) for e in ("UNITY", "UNREAL"))]
)
def test_the_game_set_has_seamless_cycles_that_start_on_the_same_foot(scene, tmp_path, engine):
    lissom.export_clips(obj := on_foot(engine), tmp_path)
    jsonschema.validate(sidecar := exports.sidecar(tmp_path), SCHEMA)
    clips = {clip["name"]: clip for clip in sidecar["clips"]}
    assert {"Idle", "Crouch", "Rise", "Fall", "Land", "Flip", "Start Forward"} < clips.keys()
    assert {*godot_tree.clips_of(sidecar["machine"])} <= clips.keys()
    assert ("live" in sidecar) == (engine == "GODOT")
    speeds = [clips[name]["speed"] for name in CYCLES]
    assert speeds == pytest.approx([1.4, 2.5, 3.6, 6.0, 1.1], rel=0.04)
    for clip in map(clips.get, CYCLES):
        falls = {one["foot"]: one["time"] / clip["duration"] for one in clip["footfalls"]}
        assert clip["loop"]
        assert np.cos(2 * np.pi * falls["foot.L"]) > 0
        assert (falls["foot.R"] - falls["foot.L"]) % 1 == pytest.approx(0.5, abs=0.04)
    results = {one.clip: one for one in lissom.verify_export(obj, tmp_path)}
    assert results.keys() == clips.keys()
    assert [name for name, one in results.items() if not one.is_sound] == []
    assert max(results[name].seam for name in CYCLES) < 0.05


def test_the_panel_can_say_how_each_layer_leaves(scene):
    obj = on_foot("GODOT")

    def routes():
        parts = game_parts.of(obj, transfer.read(obj.lissom.export), {})
        return "".join(part.route.value[0] for part in parts)

    assert routes() == "AALALL"
    obj.lissom.export.engine = "UNITY"
    assert routes() == "AABABB"


@pytest.mark.slow
def test_another_export_leaves_the_users_own_files_alone(scene, tmp_path):
    obj = on_foot("GODOT")
    assert bpy.ops.lissom.export_for_godot(directory=str(tmp_path)) == {"FINISHED"}
    own = [tmp_path / name for name in ("Hero.tscn", "Hero.tree.tres", "hero.gd")]
    for path in own:
        path.write_text((path.read_text() if path.exists() else "") + "\n; mine\n")
    texts, base = [path.read_text() for path in own], tmp_path / "Hero.base.tscn"
    base.write_bytes(base.read_bytes().replace(b"\n", b"\r\n"))  # as Git checks it out on Windows
    obj.lissom.play.ground.jump = 2.0
    lissom.export_clips(obj, tmp_path)
    assert [path.read_text() for path in own] == texts
    assert "jump = 2.0" in base.read_text()


@godot.needed
@pytest.mark.slow
def test_names_stay_text_in_every_file(scene, tmp_path):
    obj = on_foot("GODOT")
    obj.name, obj.data.bones["head"].name, obj.data.bones["foot.L"].name = ODD, ODD, ODD + "L"
    for number, layer in enumerate(obj.lissom.layers):
        layer.name = f"{ODD}{number}"
    states = obj.lissom.layers[1].states.states
    states["Rise"].name, states["Fall"].name = ODD, "Start"
    lissom.add_layer(obj, "look").look.head.target = scenes.empty(ODD + '")', (0, -3, 2))
    *_, path, _ = lissom.export_clips(obj, tmp_path / "any" / "folder")
    godot.start(tmp_path)
    run = games.run("", [(0.3, "forward"), (1.2, "jump")])
    run["scene"] = f"res://any/folder/{path.name}"
    (seen,) = godot.run(tmp_path, "godot_player.gd", [run])
    assert seen["states"] == ["Move", ODD, "Start", "Move"]
