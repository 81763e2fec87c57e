"""Reading spring bones from small VRM files made here."""

import json
import struct

import pytest
from hypothesis import given

from lissom import LissomError
from lissom.addon.formats import vrm
from support.strategies import generators

pytestmark = pytest.mark.maths
NODES = [
    {"name": "Head", "translation": [0, 1, 0], "rotation": [0, 1, 0, 0], "children": [1]},
    {"name": "Hair", "translation": [0, 0.2, 0], "children": [2]},
    {"name": "Hair 2", "translation": [0, -0.1, 0], "children": [3]},
    {"translation": [0, -0.1, 0]},
]
OLD = {
    "boneGroups": [{"bones": [1], "stiffiness": 2, "dragForce": 0.3, "colliderGroups": [0]}],
    "colliderGroups": [{"node": 0, "colliders": [{"offset": {"z": -0.5}, "radius": 0.1}]}],
}
NEW = {
    "colliders": [{"node": 0, "shape": {"sphere": {"offset": [0, 0, 0.5], "radius": 0.1}}}],
    "colliderGroups": [{"colliders": [0]}],
    "springs": [
        {
            "joints": [{"node": 1, "stiffness": 2, "dragForce": 0.3}, {"node": 2}, {"node": 3}],
            "colliderGroups": [0],
        }
    ],
}
VERSIONS = [{"VRM": {"secondaryAnimation": OLD}}, {"VRMC_springBone": NEW}]


def read(folder, document, cut=None):
    text = json.dumps(document).encode()
    header = struct.pack("<4sIII4s", b"glTF", 2, len(text) + 20, len(text), b"JSON")
    (folder / "a.vrm").write_bytes((header + text)[:cut])
    return vrm.read(folder / "a.vrm")


@pytest.mark.parametrize(("extensions", "last"), list(zip(VERSIONS, ["", "Hair 2"], strict=True)))
def test_both_versions_tell_the_same(extensions, last, tmp_path):
    (group,) = read(tmp_path, {"nodes": NODES, "extensions": extensions}).groups
    assert group.chains == (("Hair", last),)
    assert group.feel == vrm.SpringSettings(
        2, 0.3, 0, 0, (vrm.VrmCollider("Head", ((0, 1, -0.5),) * 2, 0.1),)
    )


@pytest.mark.parametrize(
    ("cut", "cause"), [(0, "not a VRM"), (60, "cut short"), (None, "no spring")]
)
def test_other_files_are_refused(cut, cause, tmp_path):
    with pytest.raises(LissomError, match=cause):
        read(tmp_path, {"nodes": NODES}, cut)


@pytest.mark.slow
@given(chance=generators)
def test_a_wrong_value_anywhere_is_read_or_refused(chance, tmp_path_factory):
    document = json.loads(json.dumps({"nodes": NODES, "extensions": VERSIONS[chance.integers(2)]}))
    holder = document
    while True:
        keys = list(holder) if isinstance(holder, dict) else range(len(holder))
        key = keys[chance.integers(len(keys))]
        if not isinstance(holder[key], list | dict) or chance.random() < 0.15:
            break
        holder = holder[key]
    for wrong in (None, -1, 0, 99, float("nan"), 10**400, "x", [], {}, [[]]):
        holder[key] = wrong
        try:
            assert read(tmp_path_factory.getbasetemp(), document).groups
        except LissomError as error:
            assert "a.vrm" in str(error)
