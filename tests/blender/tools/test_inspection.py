"""Ghosts, trails, footprints, Compare and Why?, against what Blender evaluates."""

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender import handlers
from lissom.addon.blender.data.properties import overlays
from lissom.addon.blender.live import scheduler
from lissom.addon.blender.tools.inspection import ghosts, influences, motion_view, trails
from support import measure, preset_sweep, recipes, scenes
from support.measure import places, play
from support.skin_figures import Probe


@pytest.fixture(autouse=True)
def _overlays_off_afterwards():
    yield
    overlays.reset()
    motion_view.update()


def viewed(obj, *names):
    for name in names:
        setattr(overlays.of(bpy.context), name, True)
    bpy.context.view_layer.objects.active = obj
    lissom.refresh()
    handlers.tick()
    return motion_view.of(obj)


def landing(obj):
    layers = lissom.add_preset(obj, "heavy_land")
    lissom.add_trigger(obj, "land", 10)
    return layers


@pytest.mark.parametrize("name", ["characters/robot_expressive.glb", "characters/khronos_fox.glb"])
def test_a_ghost_is_the_skin_on_its_frame(name):
    obj = preset_sweep.opened(name)
    landing(obj)
    view = viewed(obj, "ghosts")
    poses = ghosts.around(
        view.body, view.block, 11 / view.problem.input.fps, 1, 4 / view.problem.input.fps
    )
    skin, probe = view.surface.skin, Probe(obj)
    joints, weights = skin.influences
    mixed = (poses.skinning()[:, joints] * weights[..., None, None]).sum(axis=2)
    points = (mixed[..., :3, :3] @ skin.points[..., None])[..., 0] + mixed[..., :3, 3]
    for ghost, real in zip(points, probe.play([7, 15])[0], strict=True):
        bounds = [np.array([p.min(axis=0), p.max(axis=0)]) for p in (ghost, real)]
        assert np.abs(bounds[0] - bounds[1]).max() * probe.cm < 1
    assert view.surface.triangles.max() == len(skin.points) - 1


@pytest.mark.parametrize("has_layers", [True, False])
def test_a_trail_is_the_bones_path(runner, has_layers):
    landing(runner) if has_layers else lissom.set_up_character(runner)
    runner.location.x = 2.0
    view = viewed(runner, "trails")
    frames, points = trails.around(view, trails.joints(view, ["forearm.L"]), 5, 12)
    assert frames.tolist() == [*range(1, 18)]
    assert points == pytest.approx(places(play(runner, range(1, 18), ["forearm.L"])), abs=1e-4)


def test_footprints_tell_which_steps_slide(scene):
    obj = scenes.standing()
    lissom.add_preset(obj, "heavy_land")[1].mute = True
    assert viewed(obj, "footprints").footprints.slides.max() < 0.1
    obj.lissom.layers[0].modifier.operations[0].enabled = False
    lissom.add_trigger(obj, "land", 10)
    path = places(play(obj, range(1, 50), ["toe.L"]))[:, 0, :2]
    slide = 100 * np.linalg.norm(path - path[0], axis=1).max()
    assert viewed(obj).footprints.slides.max() == pytest.approx(slide, rel=0.15)


@pytest.mark.parametrize("mode", ["ROOT", "IN_PLACE"])
def test_a_strides_footprints_hold(scene, mode):
    obj = scenes.standing()
    lissom.add_layer(obj, "stride").stride.travel.mode = mode
    obj.lissom.parameters["speed"].value = 1.4
    prints = viewed(obj, "footprints").footprints
    assert 6 <= len(prints.legs) <= 10
    assert prints.slides.max() < 0.5
    assert np.abs(prints.places[:, 2]).max() < 0.01


@pytest.mark.slow
def test_compare_is_the_layer_muted_and_keeps_the_loop(runner, tmp_path):
    bpy.ops.lissom.loop_action()
    layer, frames = landing(runner)[0], range(5, 100, 7)
    whole, layer.mute = play(runner, frames), True
    without, layer.mute = play(runner, frames), False
    view = viewed(runner, "compare")
    ghost = view.body.skeleton.matrices(view.without[layer.id].pose, [view.body.hips])[:, 0]
    row = np.searchsorted(view.problem.input.sample.frames, 12)
    assert ghost[row] == pytest.approx(without[1, runner.pose.bones.find("hips")], abs=1e-4)
    bpy.ops.lissom.compare()
    measure.assert_same(play(runner, frames), without)
    scenes.reopen(tmp_path / "saved.blend")
    measure.assert_same(play(bpy.context.object, frames), whole)


def test_why_lists_what_muting_each_layer_would_change(runner):
    landing(runner)
    recipes.build("look", runner)
    runner.lissom.keep_clear = False
    found = {one.name: one for one in influences.of(viewed(runner, "why"), "head", 15.0)}
    assert [*found] == ["Heavy Land", "Look and Aim"]
    for layer in runner.lissom.layers:
        layer.mute = layer.name != "Heavy Land"
    landed, runner.lissom.live = play(runner, [15], ["head"]), False
    bare = play(runner, [15], ["head"])
    assert 100 * found["Heavy Land"].distance == pytest.approx(
        measure.centimeters(landed, bare), abs=0.1
    )
    assert np.degrees(found["Heavy Land"].angle) == pytest.approx(
        measure.degrees(landed, bare), abs=0.1
    )


def test_why_sees_a_face_move_its_bones(scene):
    obj = recipes.runner("living_face")
    recipes.build("living_face", obj)
    view = viewed(obj, "why")
    found = (influences.of(view, "eye.L", float(frame)) for frame in range(1, 100, 5))
    assert "Living Face" in {one.name for some in found for one in some}


def test_overlays_leave_nothing_in_the_file_and_keep_nothing_when_off(runner, tmp_path):
    landing(runner)
    lissom.refresh()
    before = measure.file_state()
    assert viewed(runner, "ghosts", "trails", "footprints", "compare", "why")
    assert measure.file_state() == before
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), compress=False)
    assert b"footprints" not in (tmp_path / "a.blend").read_bytes()
    overlays.reset()
    assert viewed(runner) is None
    assert not scheduler.is_compared(runner)


@pytest.mark.parametrize(
    ("flaw", "target", "points"),
    [("pops", "UPPER_ARM", [(0, 1), (1, 0)]), ("under the floor", "HIPS", None)],
)
def test_the_spotter_names_the_layer(scene, flaw, target, points):
    obj = scenes.standing()
    lissom.add_preset(obj, "breathing")
    layer = lissom.add_layer(obj, "modifier")
    layer.name, move, obj.lissom.keep_clear = "Culprit", layer.modifier.operations[0], False
    lissom.add_preset(obj, "soft_limbs")[0].mask.region = "UPPER_BODY"
    lissom.add_trigger(obj, "action", 30)
    if points:
        move.target, move.channel, move.amount = target, "ROTATION", 70
        layer.modifier.curves[0].shape.points[0].y = 1
    (message,) = [found.message for found in lissom.check(obj) if flaw in found.message]
    assert message.endswith("The layer 'Culprit' causes it.")


def test_the_spotter_blames_no_layer_for_the_action(runner):
    lissom.add_preset(runner, "breathing")
    for curve in measure.fcurves(runner.animation_data.action):
        if (curve.data_path, curve.array_index) == ('pose.bones["hips"].location', 0):
            curve.keyframe_points[8].co.y += 0.4
    (message,) = [found.message for found in lissom.check(runner) if "pops" in found.message]
    assert message.endswith("It is in the action, under the layers.")
