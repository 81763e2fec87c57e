"""The pop check on public clips: snappy ones pass, and faults planted in them are found."""

from dataclasses import replace

import numpy as np
import pytest

import lissom
from lissom.addon.blender.data.export_settings import ExportPlan, Rules
from lissom.addon.blender.io.contents import baked_clip, clip_list
from lissom.addon.motion.math import matrices, rotations
from lissom.addon.motion.math.arrays import unit
from lissom.addon.motion.skeleton.pose import Pose
from lissom.addon.work import finish
from support import data, scenes

MANNEQUINY, LIMIT = "characters/gdquest_mannequiny.glb", Rules().pop


def motions(name, *clips):
    obj, plan = scenes.open_data(name), ExportPlan()
    lissom.set_up_character(obj)
    entries = {entry.name: entry for entry in clip_list.entries(obj, plan)}
    return [finish(baked_clip.of_entry(obj, entries[clip], clip)).motion for clip in clips]


def popping(name):
    obj = scenes.open_data(name)
    lissom.set_up_character(obj)
    return [found.message for found in lissom.check(obj) if found.check == "pop"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        MANNEQUINY,
        data.FOXES[0],
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in (
                data.FOXES[1],
                data.LIBRARY,
                "characters/kaykit_knight.glb",
                "characters/robot_expressive.glb",
                "rigs/kenney_mini_female_a.glb",
                "rigs/mesh2motion_horse.glb",
                "rigs/quaternius_frog.glb",
            )
        ),
    ],
)
def test_snappy_clips_have_no_pops(name):
    assert popping(name) == []


@pytest.mark.slow
def test_a_hand_that_flips_in_a_public_clip_is_found():
    assert any("'Death', 'Hand_R'" in text for text in popping("rigs/mesh2motion_kaiju.glb"))


def turned(motion, joint, rows, vectors):
    """By rotation vectors in the armature's space."""
    pose = motion.pose.copy()
    inward = rotations.inverse(motion.body.skeleton.orientations(pose, [joint])[:, 0])
    turns = rotations.from_vector(rotations.rotate(inward, vectors * np.ones((len(pose), 1))))
    pose.rotation[rows, joint] = rotations.multiply(pose.rotation[:, joint], turns)[rows]
    return pose


def faults(motion, other, row):
    body, leg, onward = motion.body, motion.body.legs[0], slice(row, None)
    places = matrices.origin(body.skeleton.matrices(motion.pose, [leg.upper, leg.lower, leg.tip]))
    along_leg, along_shin = (np.pi * unit(places[:, 2] - places[:, n]) for n in (0, 1))
    away = motion.pose.copy()
    away.position[onward, body.skeleton.tops[0]] += 0.7 * body.size * body.right
    return {
        "spike": turned(motion, body.hips, [row], body.forward),
        "teleport": away,
        "cut": Pose.join([motion.pose[:row], other.pose[8:]]),
        "flip": turned(motion, leg.upper, onward, along_leg),
        "flip and back": turned(motion, leg.upper, slice(row, row + 2), along_leg),
        "roll": turned(motion, leg.lower, onward, along_shin),
    }


def pop_of(motion, pose):
    return replace(motion, times=np.arange(len(pose)) / 30, pose=pose).pop()


@pytest.mark.parametrize(
    ("name", "clip", "other"),
    [
        (MANNEQUINY, "fight_punch", "idle"),
        (MANNEQUINY, "run", "idle"),
        (data.FOXES[0], "Walk", "Survey"),
    ],
)
def test_a_fault_planted_in_a_lively_clip_is_found_at_its_frame(name, clip, other):
    motion, other = motions(name, clip, other)
    for row in (7, 10):
        for fault, pose in faults(motion, other, row).items():
            found = pop_of(motion, pose)
            assert (found.size > LIMIT, found.row) == (True, row), fault


def test_a_rest_pose_at_either_end_is_a_pop():
    (motion,) = motions(MANNEQUINY, "idle")
    rest = motion.body.skeleton.rest
    for poses, row in (([rest, motion.pose], 1), ([motion.pose, rest], len(motion.pose))):
        found = pop_of(motion, Pose.join(poses))
        assert (found.size > LIMIT, found.row) == (True, row)


@pytest.mark.parametrize("hold", [2, 3, 4])
def test_animation_on_held_frames_pops_only_where_it_breaks(hold):
    motion, other = motions(MANNEQUINY, "run", "idle")
    rows = np.arange(len(motion.pose)).repeat(hold)
    assert pop_of(motion, motion.pose[rows]).size < LIMIT
    found = pop_of(motion, faults(motion, other, 7)["teleport"][rows])
    assert (found.size > LIMIT, found.row) == (True, 7 * hold)
