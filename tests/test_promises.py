"""What a release has made public keeps working, and what it has stored opens whole.

`tests/frozen` is written once for each release, by `tests/frozen/freeze.py`, and never changed.
"""

import json
from unittest.mock import ANY

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender import problems
from lissom.addon.errors import LissomError
from support import measure, promises, recipes, scenes

RELEASES = pytest.mark.parametrize("release", promises.releases(), ids=lambda path: path.name)


@RELEASES
def test_nothing_public_is_gone(release):
    promised = (release / "public.txt").read_text(encoding="utf-8").splitlines()
    assert len(promised) > 1000
    assert sorted(set(promised) - promises.public()) == []


@RELEASES
def test_a_file_with_every_kind_of_layer_opens_and_solves_as_it_did(release):
    bpy.ops.wm.open_mainfile(filepath=str(release / "every_layer.blend"))
    stored, poses = (
        json.loads((release / "stored.json").read_text()),
        np.load(release / "poses.npz"),
    )
    for name, before in stored.items():
        assert promises.holds(promises.stored(bpy.data.objects[name]), before), name
        bpy.data.objects[name].lissom.live = False
    lissom.refresh()
    for name in stored:
        bpy.data.objects[name].lissom.live = True
    lissom.refresh()
    for name, now in promises.poses([bpy.data.objects[name] for name in stored]).items():
        assert problems.of(bpy.data.objects[name]) == []
        assert 100 * np.abs(now - poses[name]).max() < recipes.RATE_TOLERANCES.get(name, 0.1), name


@RELEASES
@pytest.mark.slow
def test_its_presets_and_other_files_are_read_as_they_were(release):
    poses = np.load(release / "poses.npz")
    for path in sorted((release / "presets").glob("*.json")):
        assert 100 * np.abs(promises.under_preset(path) - poses[f"preset {path.stem}"]).max() < 0.1
    bpy.ops.wm.open_mainfile(filepath=str(release / "every_layer.blend"))
    rigged, bare = bpy.data.objects["rig"], scenes.standing(bones=scenes.WITHOUT_FINGERS)
    lissom.apply_template(bare, release / "template.json")
    assert sorted(bare.data.bones.keys()) == sorted(rigged.data.bones.keys())
    lissom.load_grips(bare, prop := bare.lissom.rig.components[-1].name, release / "grips.json")
    assert bare.lissom.rig.components[prop].grips.keys() == ["Left Grip"]
    assert (
        lissom.load_expressions(bpy.data.objects["expressions"], release / "expressions.json") == []
    )
    assert bpy.ops.lissom.load_rules(filepath=str(release / "rules.json")) == {"FINISHED"}


def test_data_of_a_newer_version_is_refused_and_left_as_it_is(runner, tmp_path):
    recipes.build("modifier", runner)
    shown = measure.play(runner, [20])
    runner.lissom.version += 1
    before = measure.file_state(), promises.stored(runner)
    for attempt in (lissom.bake_action, lissom.remove_all, lissom.set_up_character, lissom.check):
        with pytest.raises(LissomError, match="newer Lissom"):
            attempt(runner)
    assert not [name for name in dir(bpy.ops.lissom) if getattr(bpy.ops.lissom, name).poll()][1:]
    scenes.reopen(tmp_path / "newer.blend")
    lissom.refresh()
    runner = bpy.data.objects["Mannequin"]
    assert measure.file_state() == before[0] | {"scene": ANY}  # whose markers only show triggers
    assert promises.stored(runner) == before[1]
    measure.assert_same(measure.play(runner, [20]), shown)


def test_enabling_and_disabling_fifty_times_leaves_nothing(scene):
    def registered():
        handlers = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
        menus = (bpy.types.ASSETBROWSER_MT_context_menu, bpy.types.VIEW3D_MT_editor_menus)
        groups = [cls for cls in bpy.types.PropertyGroup.__subclasses__() if cls.is_registered]
        return (
            [len(own) for own in handlers if isinstance(own, list)],
            [name for name in dir(bpy.types) if "lissom" in name.lower()],
            [len(getattr(menu.draw, "_draw_funcs", [0])) for menu in menus],
            [own for own in groups if "lissom" in own.__module__],
            hasattr(bpy.types.Object, "lissom") or hasattr(bpy.types.Action, "lissom"),
        )

    try:
        bpy.ops.preferences.addon_disable(module=lissom.__name__)
        without = registered()
        for _ in range(50):
            bpy.ops.preferences.addon_enable(module=lissom.__name__)
            assert registered() != without
            bpy.ops.preferences.addon_disable(module=lissom.__name__)
        assert registered() == without
        assert without[1::2] == ([], [])
    finally:
        bpy.ops.preferences.addon_enable(module=lissom.__name__)
