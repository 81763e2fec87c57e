"""Play without a window: what it shows, what it records, and how it ends."""

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.live import guides, problems
from lissom.addon.blender.tools.play import play_loop
from lissom.addon.blender.tools.play.session import Session
from lissom.addon.blender.tools.play.viewport import Viewport
from lissom.addon.demo import stage
from lissom.addon.errors import LissomError
from lissom.addon.layers.states.settings import Plays, State, Transition, When
from lissom.addon.play import player_input
from support import machines, measure, playing, scenes, walking
from support.playing import shown


@pytest.fixture
def hero(tmp_path_factory):
    yield scenes.built_once(tmp_path_factory.getbasetemp() / "playable.blend", playing.playable)
    play_loop.stop(keep=False)


@pytest.mark.slow
def test_a_take_is_what_was_shown_and_can_be_retuned_and_baked(hero):
    hero.lissom.play.world = scenes.ground_from_profile(walking.GROUNDS["upstairs"])
    played = playing.assert_take_is_as_shown(hero)
    assert {*guides.state_history(hero).names} == {"Move", "Rise", "Fall", "Combat", "Fly"}
    assert problems.of(hero) == []
    assert np.abs(played[:, 0, :3, 2] - played[0, 0, :3, 2]).max() < 1e-5  # the root only yaws
    frames = range(1, len(played) + 1)
    hero.lissom.layers["Flip"].mute = True
    retuned = measure.play(hero, frames)
    assert measure.centimeters(retuned, played) > 50
    measure.assert_same(retuned[:, 0], played[:, 0])
    lissom.bake_action(hero)
    measure.assert_same(measure.play(hero, frames), retuned)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["kaykit_knight.glb", "rocketbox_male_01_bip01.fbx", "khronos_cesium_man.glb"]
)
def test_other_characters_are_playable(name):
    obj = scenes.open_data(f"characters/{name}")
    bpy.context.scene.frame_end = bpy.context.scene.frame_start + 5
    lissom.make_playable(obj)
    played = playing.assert_take_is_as_shown(obj)
    assert measure.centimeters(played[0], played[-1]) > 100


@pytest.mark.slow
def test_the_feet_stay_planted(hero):
    lissom.record_take(hero, [(1.5, "forward walk"), (2, "forward", 40), (1, "aim right"), (1, "")])
    balls = measure.places(measure.play(hero, walking.all_frames(), scenes.BALLS))
    for ball in balls.swapaxes(0, 1):
        stances = measure.contacts(ball[:, 2], ground=walking.SOLE)
        assert len(stances) > 3
        assert measure.slide(ball, stances) < 1


@pytest.mark.slow
@pytest.mark.parametrize("control", ["forward", "jump", "crouch", "fly"])
def test_input_shows_in_the_very_next_frame(hero, control):
    still, moved = (shown(Session(hero), [(0.2, ""), (1 / 30, held)]) for held in ("", control))
    measure.assert_same(still[:-1], moved[:-1])
    assert measure.centimeters(still[-1], moved[-1]) > 0.1


@pytest.mark.slow
def test_settings_change_while_it_plays(hero):
    session = Session(hero)
    before = shown(session, [(1, "forward")])
    hero.lissom.play.ground.run, hero.lissom.layers["Stride"].stride.run.step = 2.0, 70
    after = shown(session, [(1, "forward")])
    steps = np.diff(np.concatenate([before, after])[:, 0, 1, 3]) * -30
    assert (steps[25], steps[-1]) == pytest.approx((3.6, 2.0), abs=0.01)
    for _ in range(10):  # a slider is dragged
        hero.lissom.layers["States"].states.states[0].transitions[0].seconds += 0.01
        assert np.isfinite(shown(session, [(1 / 30, "forward")])).all()
    assert measure.centimeters(before[-1], after[0]) < 1.3 * measure.centimeters(*before[-2:])


@pytest.mark.slow
def test_new_gaits_are_built_while_the_old_ones_play(hero):
    edited, untouched = Session(hero), [(0.5, "forward"), (0.3, "forward")]
    before, step = shown(edited, untouched[:1]), hero.lissom.layers["Stride"].stride.run.step
    hero.lissom.layers["Stride"].stride.run.step = 71
    meanwhile = shown(edited, untouched[1:])
    assert edited.is_catching_up
    after = shown(edited, [(1, "forward")])
    assert not edited.is_catching_up
    edited.close()
    hero.lissom.layers["Stride"].stride.run.step = step
    usual = shown(Session(hero), [*untouched, (1, "forward")])
    measure.assert_same(np.concatenate([before, meanwhile]), usual[: -len(after)])
    assert measure.centimeters(after[-8:], usual[-8:]) > 5


def test_root_motion_drives_the_controller_into_a_wall(scene):
    obj = scenes.standing(bones=scenes.WITHOUT_FINGERS)
    scenes.side_action(obj, "Dash", {("root", "location"): {1: (0, 0, 0), 16: (0, -3, 0)}})
    idle = State("Idle", Plays.POSE, transitions=(Transition("Dash", When.TRIGGER, "takeoff"),))
    back = (Transition("Idle", When.END),)
    machines.add(
        obj, idle, State("Dash", action="Dash", loop=False, root_motion=True, transitions=back)
    )
    obj.lissom.play.world = scenes.ground_from_profile([(-9, 0), (2, 0), (2, 5)])
    played = playing.assert_take_is_as_shown(obj, [(0.1, ""), (1.5, "jump")])
    assert played[-1, 0, :3, 3] == pytest.approx(
        [0, obj.lissom.play.ground.radius - 2, 0], abs=0.01
    )


@pytest.mark.slow
def test_leaving_puts_everything_back(hero):
    lissom.refresh()
    before, pose = measure.file_state(), measure.pose(hero)
    run = play_loop.start(hero, Viewport(None))
    run.session.record()
    assert measure.centimeters(shown(run.session, [(0.5, "forward flip")])[-1], pose) > 50
    play_loop.stop(keep=False)
    lissom.refresh()
    assert measure.file_state() == before
    measure.assert_same(measure.pose(hero), pose)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["undo", "load", "delete", "remove_all"])
def test_it_ends_cleanly(hero, ending):
    for _ in range(2):
        lissom.refresh()
        bpy.ops.ed.undo_push()
    pose = measure.pose(hero)
    shown(play_loop.start(hero, Viewport(None)).session, [(0.3, "forward")])
    {
        "undo": bpy.ops.ed.undo,
        "load": bpy.ops.wm.revert_mainfile,
        "delete": lambda: bpy.data.objects.remove(hero),
        "remove_all": bpy.ops.lissom.remove_all,
    }[ending]()
    assert play_loop.tick() is None
    assert play_loop.current() is None
    assert not bpy.app.timers.is_registered(play_loop.tick)
    lissom.refresh()
    if ending in ("undo", "load"):
        measure.assert_same(measure.pose(bpy.data.objects["Mannequin"]), pose)


@pytest.mark.slow
def test_the_baked_camera_is_the_one_that_was_played(hero):
    script, session = [(0.5, "forward", 60), (0.8, "fly forward", -30, 20)], Session(hero)
    session.record()
    shots = [session.step(hero, step)[1] for step in player_input.scripted(script, 30, 99)]
    session.keep(hero)
    session.close()
    camera, scene = lissom.bake_camera(hero), bpy.context.scene
    assert scene.camera == camera
    for frame in (10, len(shots)):
        scene.frame_set(frame)
        eye = shots[frame - 1].eye * session.game.space.size
        assert np.array(camera.matrix_world.translation) == pytest.approx(eye, abs=0.005)
        assert camera.data.angle == pytest.approx(shots[frame - 1].field_of_view, abs=1e-3)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([], "empty"),
        ([(1, "dance")], "'dance'"),
        ([(1e9, "")], "at most"),
        (["forward"], "seconds"),
    ],
)
def test_a_bad_script_is_refused(hero, script, cause):
    with pytest.raises(LissomError, match=cause):
        lissom.record_take(hero, script)


@pytest.mark.slow
def test_a_script_can_press_a_trigger_key(hero):
    take = lissom.record_take(hero, [(0.2, ""), (0.2, "action")])
    assert [trigger.event for trigger in take.lissom.triggers] == ["action"]


@pytest.mark.slow
def test_make_playable_puts_back_a_deleted_layer(hero):
    hero.lissom.layers_index = hero.lissom.layers.find("Stride")
    bpy.context.view_layer.objects.active = hero
    bpy.ops.lissom.remove_layer()
    assert lissom.make_playable(hero) == ["'Stride' was missing, and was added again."]
    lissom.refresh()
    assert problems.of(hero) == []
    with pytest.raises(LissomError, match="playable already"):
        lissom.make_playable(hero)


@pytest.mark.slow
def test_a_run_whose_last_key_is_short_of_its_first_is_found():
    obj = scenes.open_data("rigs/godot_platformer_player.glb")
    lissom.make_playable(obj, combat=False, flight=False)
    stride = obj.lissom.layers["Stride"].stride
    assert (stride.walk.cycle.name, stride.run.cycle.name) == ("walk", "run")


@pytest.mark.slow
def test_generated_motion_carries_wings_as_the_idle_does():
    obj = scenes.open_data("rigs/mesh2motion_dragon.glb")
    lissom.make_playable(obj, combat=False, flight=False)
    lissom.record_take(obj, [(0.2, ""), (1.5, "forward"), (1, "forward jump")])
    lissom.refresh()
    wings = [chain for chain in obj.lissom.markup.chains if chain.role == "WING"]
    frames = bpy.context.scene.frame_start + np.arange(0, 2.6 * bpy.context.scene.render.fps, 4)
    tips = measure.places(measure.play(obj, frames.tolist(), [wing.last for wing in wings[:2]]))
    spans = np.linalg.norm(tips[:, 0] - tips[:, 1], axis=-1)
    assert spans == pytest.approx(spans[0], rel=0.15)


@pytest.mark.slow
def test_a_take_keeps_its_ground_when_some_of_the_world_is_animated_afterwards(hero):
    world = hero.lissom.play.world = scenes.ground_from_profile(walking.GROUNDS["upstairs"])
    lissom.record_take(hero, [(1.5, "forward")])
    before = measure.play(hero, walking.all_frames())
    world.objects.link(lift := stage.box(bpy.context.scene, "Lift", (20, 0, 0), (22, 2, 0.1)))
    scenes.key(lift, "location", {1: (0, 0, 0), 40: (0, 0, 3)})
    lissom.refresh()
    assert problems.of(hero) == []
    measure.assert_same(measure.play(hero, walking.all_frames()), before)
    with pytest.raises(LissomError, match="'Lift' is animated"):
        Session(hero)
