"""One telling set-up for each kind of layer, for the scenarios that every kind must pass."""

import math

import bpy

import lissom

from . import scenes


def frame(seconds):
    render = bpy.context.scene.render
    return seconds * render.fps / render.fps_base


def modifier(obj):
    layer, plant = lissom.add_preset(obj, "heavy_land")
    plant.mute = True
    for seconds in (0.5, 0.9, 3.1):
        lissom.add_trigger(obj, "land", frame(seconds))
    return layer


def clip(obj):
    """Made from the pose that turns each bone about its own length, so it holds for any roll."""
    turns = {0: 0.0, 0.5: 0.6, 1.0: 0.0}
    tracks = {
        (bone, "rotation_quaternion"): {
            frame(t): (math.cos(a / 2), 0, math.sin(a / 2), 0) for t, a in turns.items()
        }
        for bone in ("chest", "head", "upper_arm.L")
    }
    modes = {bone: obj.pose.bones[bone].rotation_mode for bone, _ in tracks}
    action = scenes.side_action(obj, "Twist", tracks)
    assert set(modes.values()) == {"QUATERNION"}
    layer = lissom.add_layer(obj, "clip")
    layer.clip.action, layer.clip.blend = action, "ADDITIVE"
    lissom.add_parameter(obj, "pace", 1.25)
    layer.clip.speed_parameter = "pace"
    return layer


def plant_feet(obj):
    layer = lissom.add_layer(obj, "plant_feet")
    slope = scenes.ground_from_profile([(-5, -0.05), (40, 0.4)])
    layer.plant_feet.ground, layer.plant_feet.collection = "MESHES", slope
    return layer


RECIPES = {"modifier": modifier, "clip": clip, "plant_feet": plant_feet}


def build(kind, obj):
    """Add the layer and solve. Returns the layer."""
    layer_id = RECIPES[kind](obj).id
    lissom.refresh()
    return next(layer for layer in obj.lissom.layers if layer.id == layer_id)
