"""Adds and removes components, and follows a template."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...errors import LissomError, listed
from ...motion.anatomy import anatomical
from ...motion.body import Body
from ...rigging import chains, planning, proposals, templates
from ...rigging.components import VERSION, Component, Kind
from ...work import Work
from .. import markup
from ..characters import Character
from ..properties import transfer
from ..sampling import describe
from . import carrying, clips, holding, stored


def body_of(obj: Character) -> Body:
    markup.ensure(obj)
    markup.follow_renames(obj)
    found = obj.lissom.markup.read()
    return Body(anatomical(describe.rig_of(obj).bare.skeleton, found), found)


def add(obj: Character, kind: Kind, bones: Sequence[str], prop: Any = None) -> Work[list[str]]:
    """To the chain of each bone, or of the joint that it controls. `prop` is an object to hold."""
    body, present = body_of(obj), _mended(obj)
    if lost := [name for name in bones if name not in obj.data.bones]:
        raise LissomError(f"'{obj.name}' has no bone '{lost[0]}'.")
    if not bones and kind not in (Kind.COG, Kind.PEDESTAL, Kind.REVERSE_PELVIS):
        raise LissomError("Select a bone of the chain first, in Pose Mode.")
    names = dict.fromkeys(
        n if n in body.skeleton.index else markup.joint_name(obj, n) for n in bones
    )
    joints = [body.skeleton.index[name] for name in names] or [body.hips]
    made = [own for joint in joints for own in proposals.for_joint(kind, body, joint)]
    if kind is Kind.PROP and prop:
        return (yield from holding.attach(obj, present, made[0], prop))
    wanted = planning.with_added(body.skeleton, present, made)
    if wanted == present:
        raise LissomError(f"'{made[-1].name}' is there already.")
    return (yield from change(obj, wanted))


def remove(obj: Character, ids: Sequence[str]) -> Work[list[str]]:
    present = _mended(obj)
    if needed := [own for own in present if own.is_implied and [own.id] == list(ids)]:
        raise LissomError(f"'{needed[0].name}' goes with the component that needs it.")
    warnings = yield from change(obj, [own for own in present if own.id not in ids])
    record = transfer.read(obj.lissom.rig)
    declined = [own for own in present if own.is_from_template and own.id in ids]
    record = replace(record, left_out=(*record.left_out, *declined))
    transfer.write(
        obj.lissom.rig, record if record.components else replace(record, template="", left_out=())
    )
    return warnings


def remove_all(obj: Character) -> Work[list[str]]:
    return remove(obj, [own.id for own in obj.lissom.rig.components] + [""])


def apply_template(obj: Character, template: str) -> Work[list[str]]:
    """A built-in name or a path. Components that the animator added stay."""
    _mended(obj)
    warnings = yield from change(obj, _following(obj, template, ()))
    obj.lissom.rig.template = template
    obj.lissom.rig.left_out.clear()
    return warnings


def update(obj: Character) -> Work[list[str]]:
    """Follow the template and the bones as they are now, and carry over any new action."""
    _mended(obj)
    return change(obj, _as_recorded(obj))


def outdated(obj: Character) -> str:
    """Why Update Rig is due, or an empty string."""
    present = stored.components(obj)
    if not (present or stored.tags(obj)):
        return ""
    kit = describe.rig_of(obj).kit
    if kit is None or any(own.version < VERSION for own in present):
        return "The rig is not as its components would build it."
    for action in clips.of(obj):
        keyed = clips.keyed_bones(obj, action)
        if keyed & kit.drives.keys():
            return f"The action '{action.name}' keys bones that the rig drives, to no effect."
    wanted = planning.completed(body_of(obj).skeleton, _as_recorded(obj), str)
    if {own.id for own in wanted} != {own.id for own in present}:
        return f"The rig differs from its template, '{Path(obj.lissom.rig.template).name}'."
    return ""


def save_template(obj: Character, path: Path) -> None:
    templates.write(path, templates.of(body_of(obj), stored.components(obj)))


def change(obj: Character, components: Sequence[Component]) -> Work[list[str]]:
    kept = {own.id for own in components}
    loose = [own for own in stored.components(obj) if own.prop and own.id not in kept]
    letting_go = yield from holding.letting_go(obj, loose)
    return (yield from carrying.apply(obj, components, meanwhile=letting_go))


def _mended(obj: Character) -> list[Component]:
    """Those whose chains are still there, with all their controls."""
    body = body_of(obj)
    present = [own for own in stored.components(obj) if _fits(body, own)]
    carrying.mend(obj, present)
    return present


def _as_recorded(obj: Character) -> list[Component]:
    record = transfer.read(obj.lissom.rig)
    return _following(obj, record.template, record.left_out)


def _following(obj: Character, template: str, left_out: Sequence[Component]) -> list[Component]:
    body = body_of(obj)
    present = [own for own in stored.components(obj) if _fits(body, own)]
    if not template:
        return present
    path = templates.BUILT_IN / f"{template.lower()}.json"
    if template.lower() not in templates.names():
        path = Path(bpy.path.abspath(template))
        if not path.suffix:
            raise LissomError(
                f"There is no template '{template}'; use {listed(templates.names())}."
            )
    own = [one for one in present if not (one.is_from_template or one.is_implied)]
    made = templates.applied(templates.read(path), body, own, left_out)
    made = [new for new in made if not any(planning.is_alike(new, old) for old in own)]
    known = [one for one in present if one.is_from_template]
    made = [next((old for old in known if planning.is_alike(old, new)), new) for new in made]
    if not (made or own):
        raise LissomError(f"Nothing in the template '{template}' fits '{obj.name}'.")
    return [*made, *own, *(one for one in present if one.is_implied)]


def _fits(body: Body, component: Component) -> bool:
    try:
        chains.path(body.skeleton, component)
    except LissomError:
        return False
    return True
