"""The tutorials, step by step."""

import json

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.data import characters
from lissom.addon.blender.io.verifying import verify
from support import data, games, godot, live, measure, scenes
from support.tutorial import Tutorial


@pytest.mark.slow
def test_a_landing(scene, tmp_path):
    steps, frames = Tutorial("landing"), range(1, 70)

    def hips():
        lissom.refresh()
        return measure.places(measure.play(obj, frames, ["hips"]))[:, 0, 2]

    steps.click()
    obj = bpy.context.object
    steps.click()
    running = hips()
    scene.frame_set(30)
    steps.open()
    steps.add_preset()
    dip = running - hips()
    assert dip[:29].max() < 1e-4 < 0.2 < dip.max()
    steps.set(obj.lissom.layers["Heavy Land"].modifier, 0.7)
    steps.set(obj.lissom.layers["Heavy Land"].modifier, 20 / 30)
    shown = hips()
    assert (running - shown).max() == pytest.approx(0.7 * dip.max(), rel=0.1)
    assert (running - shown)[50] < 0.2 * dip[50]
    for _ in range(2):
        steps.set(bpy.context.window_manager.lissom, True)
    steps.open()
    steps.click(filepath=str(tmp_path / "landing.glb"))
    read = measure.play(scenes.open_file(tmp_path / "landing.glb"), range(50), ["hips"])
    assert measure.places(read)[:, 0, 2] == pytest.approx(shown[:50], abs=1e-3)
    assert steps.left == []


@godot.needed
@pytest.mark.slow
def test_a_playable_character_in_godot(tmp_path):
    steps, obj = Tutorial("godot"), scenes.open_data("rigs/quaternius_raptor.glb")
    folder, script = tmp_path / obj.name, [(1, "forward"), (0.2, "jump"), (2, "")]
    for values in ({}, {"combat": False, "flight": False}):
        steps.open()
        steps.click(**values)
    steps.open()
    steps.add_preset()
    steps.click(directory=str(folder))
    tip = next(chain.last for chain in obj.lissom.markup.chains if chain.role == "TAIL")

    def swing(**options):
        (seen,) = godot.run(tmp_path, "godot_player.gd", [games.run(obj.name, script, **options)])
        assert seen["states"] == ["Move", "Rise", "Fall", "Move"]
        assert "land" in seen["triggers"]
        return live.points_of(seen, [tip])[:, 0, 0]

    godot.start(tmp_path)
    first, size = swing(), obj.lissom.markup.size * obj.matrix_world.median_scale
    assert np.abs(first - swing(effects=False)).max() > 0.1 * size
    steps.set(obj.lissom.layers["Tail"].secondary.response, 2.0)
    steps.click(directory=str(folder))
    assert np.abs(first - swing()).max() > 0.05 * size
    assert steps.left == []


@pytest.mark.slow
def test_a_capture_is_retargeted_and_fixed(tmp_path):
    steps, obj = Tutorial("capture"), scenes.open_data("rigs/quaternius_mech_stan.glb")
    steps.open()
    steps.click(filepath=str(data.path("takes/accad_male1/Male1_B3_Walk.bvh")))
    steps.click()
    source = obj.lissom.layers["Retarget"].retarget.source
    assert max(source.dimensions) < 2 * max(obj.dimensions)
    arm = next(chain for chain in obj.lissom.markup.chains if chain.role == "ARM")
    lissom.refresh()
    before = measure.play(obj, [30, 40, 50], [arm.last])
    bpy.context.scene.frame_set(40)
    steps.click()
    assert characters.hand_edit(obj)
    obj.pose.bones[arm.first].rotation_quaternion = 0.9, 0.4, 0, 0
    obj.pose.bones[arm.first].keyframe_insert("rotation_quaternion")
    steps.click()
    lissom.refresh()
    after = measure.play(obj, [30, 40, 50], [arm.last])
    measure.assert_same(after[::2], before[::2])
    assert measure.degrees(after[1], before[1]) > 30
    steps.open(2)
    steps.set(obj.lissom.export, "UNITY")
    steps.click(directory=str(tmp_path))
    (clip,) = json.loads(next(tmp_path.glob("*.lissom.json")).read_bytes())["clips"]
    assert (clip["name"], len(clip["footfalls"]) > 4) == ("Male1_B3_Walk", True)
    assert [result.is_sound for result in verify.latest[obj.session_uid]] == [True]
    assert steps.left == []
