"""Names of many bytes a character, at and over the 63 bytes that Blender keeps."""

import json
import re
import struct

import bpy
import pytest

import lissom
from lissom.addon import cli
from lissom.addon.blender.data import characters
from lissom.addon.blender.io.importing import opening
from lissom.addon.formats import gltf
from support import measure, scenes
from support.measure import assert_same, play

FRAMES = range(1, 12, 2)


def padded(name, size=80):
    """Byte 63 is the first half of a character, unless that is the size."""
    name += "_" * ((size - len(name)) % 2)
    return name + "é" * ((size - len(name)) // 2)


def write(folder, suffix, rename):
    """A short run, whose bones have other names in the file."""
    scenes.reset(last=12)
    characters.activate(scenes.light_runner(), "OBJECT")
    path = folder / f"run{suffix}"
    if suffix == ".bvh":
        bpy.ops.export_anim.bvh(filepath=str(path), frame_start=1, frame_end=12)
        text = re.sub(r"(ROOT|JOINT) (\S+)", lambda m: f"{m[1]} {rename(m[2])}", path.read_text())
        path.write_text(text, encoding="utf-8")
        return path
    form = "GLB" if suffix == ".glb" else "GLTF_SEPARATE"
    bpy.ops.export_scene.gltf(filepath=str(path), export_format=form)
    raw = path.read_bytes()
    end = 20 + struct.unpack_from("<I", raw, 12)[0]
    document = json.loads(raw[20:end] if suffix == ".glb" else raw)
    for entry in (*document["nodes"], *document["animations"]):
        entry["name"] = rename(entry["name"])
    path.write_bytes(
        gltf.binary(document, raw[end:]) if suffix == ".glb" else json.dumps(document).encode()
    )
    return path


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".bvh"])
@pytest.mark.parametrize("rename", [padded, lambda name: "é" * 40 + name], ids=["apart", "alike"])
def test_a_file_with_long_names_plays_as_one_with_short_ones(suffix, rename, tmp_path):
    (folder := tmp_path / "50% é").mkdir()
    wanted = play(scenes.open_file(write(folder, suffix, str)), FRAMES)
    obj = scenes.open_file(write(folder, suffix, rename))
    assert min(len(name.encode()) for name in obj.data.bones.keys()) > 58  # noqa: SIM118
    assert measure.centimeters(wanted[0], wanted[-1]) > 50
    assert_same(play(obj, FRAMES), wanted)


@pytest.mark.slow
def test_the_commands_take_a_bone_that_blender_has_cut_inside_a_character(scene, tmp_path):
    obj = scenes.light_runner()
    with scenes.editing(obj) as bones:
        bone = bones.new(padded("tail"))
        bone.head, bone.tail, bone.parent = (0, 0.1, 1), (0, 0.4, 1), bones["hips"]
    tail = next(own for own in obj.pose.bones if own.bone.head_local.y == pytest.approx(0.1))
    active = obj.animation_data.action
    obj.animation_data.action = None
    tail.keyframe_insert("scale", frame=1)
    obj.animation_data.action.use_fake_user = True
    obj.animation_data.action = active
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "in.blend"))
    before = play(obj, FRAMES)
    lissom.add_preset(obj, "heavy")
    lissom.refresh()
    assert measure.degrees(play(obj, FRAMES), before) > 1
    assert len(opening.clips_of(obj)) == 2
    assert cli.main(["check", str(path)]) in (0, 1)
    lissom.apply(path, "heavy", tmp_path / "out.glb")
    assert padded("tail", 62) in scenes.open_file(tmp_path / "out.glb").data.bones


def test_a_rigged_clip_keeps_its_ending_and_its_export_name(scene):
    obj = scenes.light_runner()
    obj.animation_data.action.name = name = padded("Run", 62)
    for bone in obj.data.bones:
        bone.name = padded(bone.name, 63)
    before = play(obj, FRAMES, bones := obj.data.bones.keys())
    lissom.apply_template(obj, "biped")
    assert obj.animation_data.action.name.endswith(" (Rig)")
    assert list(opening.clips_of(obj)) == [name]
    assert measure.centimeters(play(obj, FRAMES, bones), before) < 0.1
