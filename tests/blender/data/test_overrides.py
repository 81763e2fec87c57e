"""What is set on a library override outlives a save by a Blender without Lissom."""

import bpy
import pytest

import lissom
from lissom.addon.blender import lifecycle
from lissom.addon.blender.data.properties import transfer
from lissom.addon.blender.io.importing import imported_rigs
from lissom.addon.blender.tools.stack import layer_edits
from support import measure, processes, recipes, scenes, walking
from support.measure import assert_same, play

FRAMES = range(1, 31, 4)


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def opened(path, name="Mannequin"):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.data.objects[name, None]


def linked(folder, *, has_layers):
    scenes.reset(last=30)
    obj = scenes.standing(bones=scenes.WITHOUT_FINGERS)
    if has_layers:
        recipes.impulse(obj)
        lissom.add_parameter(obj, "mood", 0.1)
        lissom.refresh()
    save(folder / "rig.blend")
    scene = scenes.reset(last=30)
    with bpy.data.libraries.load(str(folder / "rig.blend"), link=True) as (_, wanted):
        wanted.objects = ["Mannequin"]
    scene.collection.objects.link(source := wanted.objects[0])
    obj = source.override_hierarchy_create(scene, scene.view_layers[0], do_fully_editable=True)
    if source in scene.objects.values():
        scene.collection.objects.unlink(source)
    return obj


def dress(obj, *, keys_mood=False):
    """The action and the preview have no other user."""
    walking.add_stride(obj, 1.2)
    recipes.clip(obj).clip.action.use_fake_user = False
    obj.lissom.markup.girth, obj.lissom.layers[0].weight = 0.4, 0.8
    lissom.add_trigger(obj, "wave", 7)
    scenes.key(obj.lissom.layers["Clip"], "weight", {1: 1, 30: 0.2})
    if "mood" in obj.lissom.parameters and keys_mood:
        scenes.key(obj.lissom.parameters["mood"], "value", {1: 0.7})
    lissom.refresh()


def colleague(path, edit="pass"):
    """Twice, since Blender drops what has no user only at the second save."""
    processes.run_blender(f"""
        for is_first in (True, False):
            bpy.ops.wm.open_mainfile(filepath={str(path)!r})
            if is_first:
                obj = bpy.data.objects["Mannequin", None]
                {edit}
            bpy.ops.wm.save_mainfile()
    """)


def settings(obj):
    own = obj.lissom
    return (
        [(layer.name, layer.id, layer.read().settings, layer.mute) for layer in own.layers],
        {entry.name: entry.value for entry in own.parameters},
        [(trigger.event, trigger.frame) for trigger in own.triggers],
        own.markup.read(),
        transfer.read(own.play),
    )


def local_objects():
    return sorted(obj.name for obj in bpy.data.objects if not obj.library)


@pytest.mark.slow
@pytest.mark.parametrize("has_layers", [False, True])
def test_it_all_comes_back(has_layers, tmp_path):
    obj = linked(tmp_path, has_layers=has_layers)
    bare = play(obj, FRAMES)
    dress(obj, keys_mood=True)
    poses, stored, objects = play(obj, FRAMES), settings(obj), local_objects()
    assert measure.centimeters(poses, bare) > 50
    shot = save(tmp_path / "shot.blend")
    assert local_objects() == objects
    colleague(shot, "obj.name = 'Renamed'")
    for _ in range(2):
        obj = opened(shot, "Renamed")
        assert settings(obj) == stored
        assert_same(play(obj, FRAMES), poses)
        lissom.refresh()
        assert_same(play(obj, FRAMES), poses)
        assert len(local_objects()) == len(objects)
        shot = save(tmp_path / "again.blend")

    lissom.bake(tmp_path / "shot.blend", tmp_path / "baked.blend")
    assert_same(play(opened(tmp_path / "baked.blend", "Renamed"), FRAMES), poses)
    scenes.reset()
    with imported_rigs.borrowed(tmp_path / "shot.blend") as imported:
        assert imported.armature.lissom.layers.keys() == [layer[0] for layer in stored[0]]


@pytest.mark.parametrize("is_stripped", [False, True])
def test_later_changes_in_the_library_come_through(is_stripped, tmp_path):
    obj = linked(tmp_path, has_layers=True)
    first = obj.lissom.layers[0].name
    dress(obj)
    shot = save(tmp_path / "shot.blend")
    if is_stripped:
        colleague(shot)
    rig = opened(tmp_path / "rig.blend")
    rig.lissom.layers[first].mute, rig.lissom.parameters["mood"].value = True, 0.5
    rig.lissom.layers[first].weight = 0.3
    layer_edits.add_first(rig, lissom.add_layer(rig, "noise").read())
    save(tmp_path / "rig.blend")
    own = opened(shot).lissom
    bpy.context.scene.frame_set(30)
    assert (own.layers[first].mute, own.parameters["mood"].value) == (True, 0.5)
    weights = {layer.name: round(layer.weight, 3) for layer in own.layers}
    assert weights == {"Noise": 1, "Noise 2": 1, first: 0.8, "Stride": 1, "Clip": 0.2}


@pytest.mark.slow
def test_nothing_comes_back_that_was_deleted(tmp_path):
    dress(linked(tmp_path, has_layers=False))
    colleague(shot := save(tmp_path / "shot.blend"))
    layer_edits.remove(opened(shot), "layers", 1)
    colleague(save(tmp_path / "fewer.blend"))
    assert opened(tmp_path / "fewer.blend").lissom.layers.keys() == ["Stride"]

    lissom.remove_all(opened(shot))
    colleague(save(tmp_path / "none.blend"), "assert len(bpy.data.objects) == 2")
    assert not opened(tmp_path / "none.blend").lissom.layers
    assert local_objects() == ["Mannequin"]

    colleague(shot, "bpy.context.scene.collection.objects.unlink(obj)")
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    assert set(local_objects()) <= {".Lissom Preview"}


@pytest.mark.slow
def test_remove_all_leaves_nothing_on_an_override_of_a_character(tmp_path):
    dress(linked(tmp_path, has_layers=True))
    colleague(shot := save(tmp_path / "shot.blend"))
    lissom.remove_all(opened(shot))
    colleague(save(shot))
    obj = opened(shot)
    assert obj.lissom.layers.keys() == ["Impulse"]  # the library's
    assert local_objects() == ["Mannequin"]


@pytest.mark.slow
def test_it_waits_for_a_missing_library(tmp_path):
    dress(linked(tmp_path, has_layers=False))
    colleague(shot := save(tmp_path / "shot.blend"))
    (tmp_path / "rig.blend").rename(tmp_path / "away.blend")
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    save(shot)
    (tmp_path / "away.blend").rename(tmp_path / "rig.blend")
    assert opened(shot).lissom.layers.keys() == ["Stride", "Clip"]


def test_the_add_on_may_be_turned_off_and_on_with_the_file_open(tmp_path):
    dress(obj := linked(tmp_path, has_layers=False))
    stored = settings(obj)
    lifecycle.stop()
    try:
        for _ in range(2):
            obj = opened(save(tmp_path / "shot.blend"))
    finally:
        lifecycle.start()
    assert settings(obj) == stored
