"""The public characters and mocap, which are kept outside the repository."""

import os
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
FOLDER = Path(os.environ.get("LISSOM_TEST_DATA", CHECKOUT.parent / "shared" / "data"))

LIBRARY = "characters/AnimationLibrary_Godot_Standard.gltf"
# Each humanoid, with a clip to land in.
HUMANOIDS = {
    LIBRARY: "Jog_Fwd_Loop",
    "characters/kaykit_knight.glb": "Running_A",
    "characters/quaternius_male_unreal_names.glb": None,
    "characters/gdquest_mannequiny.glb": "run",
    "characters/rocketbox_male_01_bip01.fbx": None,
    "characters/khronos_cesium_man.glb": "Anim_0",
    "characters/robot_expressive.glb": "Walking",
    "faces/rocketbox_female_01_facial.fbx": None,
    "faces/godette.vrm": None,
}
FOXES = ["characters/khronos_fox.glb", "characters/mesh2motion_fox.glb"]
CHARACTERS = [name for name in HUMANOIDS if name.startswith("characters/")] + FOXES


def path(name):
    if not (FOLDER / name).is_file():
        pytest.skip(f"the public test data has no {name}; set LISSOM_TEST_DATA to its folder")
    return FOLDER / name
