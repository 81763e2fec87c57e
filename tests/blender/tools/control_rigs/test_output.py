"""A rigged character plays, bakes and exports as its bare skeleton does."""

import json

import bpy
import pytest

import lissom
from lissom.addon.blender.data import versions
from lissom.addon.blender.live import problems
from lissom.addon.demo.character import anatomy, mannequin
from support import measure, processes, scenes
from support.measure import play
from support.rigging import Watch


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["heavy_land", "walk_and_run"])
def test_layers_bakes_and_exports_work_through_the_rig(runner, preset, tmp_path):
    lissom.add_preset(runner, preset)
    lissom.add_trigger(runner, "land", 10)
    lissom.refresh()
    watch = Watch(runner)
    lissom.apply_template(runner, "biped")
    lissom.refresh()
    assert not [text for text in problems.of(runner) if "trigger" not in text]
    watch.holds()
    lissom.export_clips(runner, tmp_path)
    assert all(own.is_sound for own in lissom.verify_export(runner, tmp_path))
    lissom.bake_action(runner)
    watch.holds()


@pytest.mark.slow
def test_it_plays_without_the_add_on_and_under_any_names(runner, tmp_path):
    lissom.apply_template(runner, "biped")
    shown = play(runner, [9], ["foot.L"])[0, 0]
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
    for number, bone in enumerate(runner.data.bones):
        bone.name = f'"{number}" ü' if bone.name != "foot.L" else bone.name
    lissom.remove_rig(runner)
    assert len(runner.data.bones) == len(anatomy.BONES)
    assert measure.centimeters(play(runner, [9], ["foot.L"])[0, 0], shown) < 0.1


@pytest.mark.slow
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
    assert measure.centimeters(play(read, [first, first + 8], bones), shown) < 0.1
