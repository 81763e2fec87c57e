"""The expression set file: a face's poses by name, as versioned JSON.

A bone's nine values are in the character's axes, and its move is in eye spacings.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import LissomError
from ..motion.face.face import Expression
from ..motion.face.parts import BONE_WIDTH, Address, FacePose, FaceRegion, Part
from ..motion.face.roles import ROLES, Motion, Viseme
from ..text import is_one_line
from . import documents, files
from .documents import Group

FORMAT = "lissom-expressions"
VERSION = 1
MOST_EXPRESSIONS = 256
_MOST_BYTES = 8 << 20
_LARGEST_VALUE = 1000.0


@dataclass(frozen=True, eq=False)
class ExpressionSet:
    expressions: list[Expression]
    poses: dict[Viseme | Motion, FacePose]
    parts: list[Part]


def read(path: Path) -> ExpressionSet:
    text = files.read_text(path, _MOST_BYTES)
    try:
        data = documents.parse(text)
        documents.require_format(data, FORMAT, VERSION, "a Lissom expression set")
        expressions = [_expression(entry) for entry in _groups(data, "expressions")]
        if len(expressions) > MOST_EXPRESSIONS:
            raise LissomError(f"it has more than {MOST_EXPRESSIONS} expressions")
        poses = {_choice(one, "role", ROLES): _pose(one) for one in _groups(data, "poses")}
        return ExpressionSet(expressions, poses, [_part(one) for one in _groups(data, "parts")])
    except LissomError as error:
        raise LissomError(f"The expression set '{path}' cannot be used: {error}.") from error


def write(path: Path, found: ExpressionSet) -> None:
    contents = {
        "expressions": [
            {
                "name": own.name,
                "personality": own.is_personality,
                "hold": round(own.hold, 6),
                "values": _values(own.pose),
            }
            for own in found.expressions
        ],
        "poses": [{"role": role.name, "values": _values(own)} for role, own in found.poses.items()],
        "parts": [
            _place(own.address) | {"region": own.region.name, "gives_way": own.gives_way}
            for own in found.parts
        ],
    }
    documents.write(path, FORMAT, VERSION, contents)


def _place(address: Address) -> dict[str, Any]:
    return {"mesh": address.mesh, "shape": address.name} if address.mesh else {"bone": address.name}


def _values(pose: FacePose) -> list[dict[str, Any]]:
    return [
        _place(address) | {"value": numbers[0] if address.mesh else numbers}
        for address, values in pose.items()
        for numbers in [np.round(values, 7).tolist()]
    ]


def _groups(group: Group, key: str) -> list[Group]:
    found = group.get(key, [])
    if not isinstance(found, list) or not all(isinstance(one, Group) for one in found):
        raise _fault(group, key, "a list of entries")
    return found


def _expression(group: Group) -> Expression:
    hold = group.get("hold", Expression.hold)
    if not _is_number(hold) or hold <= 0:
        raise _fault(group, "hold", "a time above zero")
    return Expression(_name(group, "name"), _pose(group), _flag(group, "personality"), float(hold))


def _pose(group: Group) -> FacePose:
    pose: FacePose = {}
    for entry in _groups(group, "values"):
        address, value = _address(entry), entry.get("value")
        numbers = value if isinstance(value, list) else [value]
        if len(numbers) != address.width or not all(map(_is_number, numbers)):
            raise _fault(entry, "value", "a number" if address.mesh else f"{BONE_WIDTH} numbers")
        pose[address] = np.array(numbers, dtype=float)
    return pose


def _part(group: Group) -> Part:
    region = _choice(group, "region", FaceRegion.__members__)
    return Part(_address(group), region, _flag(group, "gives_way"))


def _address(group: Group) -> Address:
    if "bone" in group:
        return Address("", _name(group, "bone"))
    return Address(_name(group, "mesh"), _name(group, "shape"))


def _name(group: Group, key: str) -> str:
    if not group.get(key) or not is_one_line(group[key]) or len(group[key]) > 256:
        raise _fault(group, key, "a name")
    return group[key]


def _flag(group: Group, key: str) -> bool:
    if not isinstance(group.get(key, False), bool):
        raise _fault(group, key, "true or false")
    return group.get(key, False)


def _choice(group: Group, key: str, choices: Any) -> Any:
    name = str(group.get(key)).strip().upper()
    if name not in choices:
        raise _fault(group, key, f"one of {', '.join(choices)}")
    return choices[name]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= _LARGEST_VALUE


def _fault(group: Group, key: str, wanted: str) -> LissomError:
    return LissomError(f"'{key}' in the entry at line {group.line} must be {wanted}")
