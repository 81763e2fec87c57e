"""The Impulse layer, measured on what Blender evaluates."""

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.live import problems
from support import measure, processes, scenes
from support.measure import places, play

FRAMES = np.arange(1, 91)


def test_footfalls_kick_as_triggers_at_each_contact_would(runner):
    heights = places(play(runner, FRAMES, scenes.BALLS))[..., 2]
    starts = [s.start for leg in heights.T for s in measure.contacts(leg) if s.start]
    bare = play(runner, FRAMES, ["chest"])
    settings = lissom.add_layer(runner, "impulse").impulse
    settings.source, settings.rotation, settings.translation = "FOOTFALLS", (0, 0, 0), (5, 0, 0)
    settings.response.settle_time, settings.response.overshoot = 0.2, 0
    sideways = np.linalg.norm(places(play(runner, FRAMES, ["chest"]) - bare)[:, 0], axis=-1)
    peaks = np.flatnonzero((sideways[1:-1] > sideways[:-2]) & (sideways[1:-1] > sideways[2:])) + 1
    assert len(starts) > 6
    assert peaks[sideways[peaks] > 0.02] == pytest.approx(sorted(starts), abs=1)


@pytest.mark.slow
def test_a_prop_in_a_hand_gets_a_bone_and_follows_the_hands_layers(runner):
    bpy.ops.mesh.primitive_cube_add(size=0.2, location=(0.1, 0.2, 0), rotation=(0.3, 0, 1))
    gun = bpy.context.object
    gun.scale, gun.parent, gun.parent_type, gun.parent_bone = (1, 3, 1), runner, "BONE", "hand.R"

    def path():
        return np.array([(play(runner, [f]), np.array(gun.matrix_world))[1] for f in range(1, 40)])

    before = path()
    bpy.ops.lissom.rig_prop(joins=False)
    prop = bpy.context.object
    measure.assert_same(path(), before)
    bpy.context.scene.frame_set(5)
    bpy.ops.lissom.add_layer(kind="impulse")
    assert problems.of(prop) == []
    assert measure.degrees(path(), before) > 5

    prop.lissom.layers[0].mute = True
    lissom.add_layer(prop, "secondary")
    lissom.add_preset(runner, "heavy_land")
    lissom.add_trigger(runner, "land", 10)
    swung = path()
    prop.lissom.live = False
    path()
    prop.lissom.live = True
    measure.assert_same(path(), swung)


@pytest.mark.slow
def test_a_props_bone_survives_generating_rigify_again():
    printed = processes.run_blender(f"""
        {processes.IMPORT_LISSOM}
        import addon_utils
        module.register()
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        addon_utils.enable("rigify", default_set=True)
        bpy.ops.object.armature_basic_human_metarig_add()
        bpy.ops.pose.rigify_generate()
        bpy.ops.mesh.primitive_cube_add(size=0.2)
        sword, metarig = bpy.context.object, bpy.data.objects["metarig"]
        sword.parent, sword.parent_type = bpy.data.objects["rig"], "BONE"
        sword.parent_bone = "DEF-hand.R"
        bpy.ops.lissom.rig_prop()
        assert [own.name for own in bpy.context.selected_pose_bones] == ["Cube"]
        bpy.context.view_layer.update()
        before = sword.matrix_world.copy()
        bpy.ops.object.mode_set(mode="OBJECT")
        bpy.context.view_layer.objects.active = metarig
        bpy.ops.pose.rigify_generate()
        bpy.context.view_layer.update()
        assert max(row.length for row in sword.matrix_world - before) < 1e-4
        print("UNDER", sword.parent.data.bones[sword.parent_bone].parent.name)
    """)
    assert "UNDER DEF-hand.R" in printed
