"""Gives a character another skeleton altogether. Its clips are retargeted, and its rig rebuilt."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...errors import LissomError
from ...layers.layer import Layer
from ...layers.retarget import Retarget
from ...layers.retarget.settings import Looping
from ...layers.schema import Refers
from ...motion import matrices
from ...motion.arrays import Floats
from ...motion.body import Body
from ...motion.rigs.kit import Kit
from ...motion.skeleton import NONE
from ...motion.touch import spots
from ...motion.touch.actor import Physique
from ...motion.touch.spots import Spot
from ...rigging import templates
from ...rigging.components import Kind
from ...work import finish
from .. import action_writer, characters, markup, skin, solve, takes, versions
from ..characters import Character
from ..files import opening
from ..properties import transfer
from ..sampling import stepping
from . import building, carrying, clips, editing, holding, keys, stored


def replace_with(obj: Character, model: Any, space: Matrix, children: Sequence[Any]) -> list[str]:
    """`space` leads from the model's to the character's. `children` go on hanging from it."""
    before, followed, had_spaces = (
        stored.components(obj),
        obj.lissom.rig.template,
        stored.spaces(obj),
    )
    template = templates.of(
        editing.body_of(obj), [own for own in before if not own.is_from_template]
    )
    data, made = _retargeted(obj, model, space)
    finish(holding.letting_go(obj, [own for own in before if own.prop]))()
    body = editing.body_of(obj)
    hung = {child: _place_of(obj, body, child) for child in children if child.parent_type == "BONE"}
    names, cyclic = (
        {a: n for n, a in opening.clips_of(obj).items()},
        {a for a in made if clips.span_of(obj, a)[1]},
    )
    building.build(obj, Kit({}, {}, {}, {}))
    transfer.write(
        obj.lissom.rig, replace(transfer.read(obj.lissom.rig), components=(), left_out=())
    )
    for action, take in made.items():
        heir = clips.succeed(obj, action, names.get(action) or action.name)
        slot, tracks = (
            versions.slot_for(heir, obj),
            [t for t in take.tracks if t.path.startswith("pose.")],
        )
        keys.clear_bones(heir, slot)
        action_writer.add(heir, slot, tracks)
        keys.repeat(heir, slot, tracks if action in cyclic else ())
        clips.sign(obj, heir, is_rigged=False)
    obj.data.use_fake_user, obj.data = True, data
    for bone in obj.pose.bones:
        bone.matrix_basis, bone.rotation_mode = Matrix(), "QUATERNION"
    obj.lissom.capsules.clear()
    markup.set_up(obj)
    warnings = [text for child, place in hung.items() for text in _hang_again(obj, child, *place)]
    if wanted := [
        replace(own, is_from_template=False)
        for own in templates.applied(template, editing.body_of(obj))
    ]:
        warnings += finish(carrying.apply(obj, wanted))
    warnings += finish(editing.apply_template(obj, followed)) if followed else []
    for own in before:
        prop = transfer.find_block(Refers.OBJECT, own.prop)
        if prop in hung and prop.parent_bone in obj.data.bones:
            warnings += finish(editing.add(obj, Kind.PROP, [prop.parent_bone], prop))
            stored_prop = next(entry for entry in obj.lissom.rig.components if entry.prop == prop)
            transfer.write(stored_prop, replace(transfer.read(stored_prop), grips=own.grips))
    return warnings + ["The motion is kept, but the controls' spaces are gone."] * bool(had_spaces)


def _retargeted(obj: Character, model: Any, space: Matrix) -> tuple[Any, dict[Any, takes.Take]]:
    """The new bones, in the character's space, and each action on them."""
    with stepping.scene_like(characters.scene_of(obj)) as private:
        trial = bpy.data.objects.new(".Lissom Swap", data := model.data.copy())
        try:
            private.collection.objects.link(trial)
            data.transform(space)
            trial.matrix_world, solver, made = (
                obj.matrix_world,
                solve.Solver(),
                dict[Any, takes.Take](),
            )
            markup.set_up(trial)
            for action in clips.of(obj):
                loop = Looping.WHOLE if clips.span_of(obj, action)[1] else Looping.OFF
                layer = Layer(Retarget(obj.name_full, action.name_full, loop=loop), id="swap")
                made[action] = finish(takes.of_layers(trial, [layer], solver))
        except LissomError:
            bpy.data.batch_remove([trial, data])
            raise
    return data, made


def _place_of(obj: Character, body: Body, child: Any) -> tuple[Spot | None, Floats]:
    """The part that it hangs from, and where it is in the space of that part's anatomy."""
    parts = {spots.joint(body, spot): spot for spot in Spot if spot is not Spot.BONE}
    line = body.skeleton.lineage(body.skeleton.index.get(child.parent_bone, NONE))
    joint = next((own for own in line[::-1] if own in parts), NONE)
    if joint == NONE:
        return None, np.eye(4)
    return parts[joint], matrices.inverse(_anatomy(body, joint)) @ np.array(
        obj.data.bones[body.skeleton.names[joint]].matrix_local.inverted()
    ) @ skin.placement(obj, child)


def _hang_again(obj: Character, child: Any, part: Spot | None, place: Floats) -> list[str]:
    body = editing.body_of(obj)
    if part is None or (joint := spots.joint(body, part)) == NONE:
        return [f"The new skeleton has no bone for '{child.name}' to hang from."]
    if own := characters.active_action(child):  # its keys were in the old bone's axes
        own.use_fake_user = True
        versions.assign(child, None)
    holding.hang(
        child, obj, body.skeleton.names[joint], Matrix((_anatomy(body, joint) @ place).tolist())
    )
    return [f"'{child.name}' now holds still against its bone."] * bool(own)


def _anatomy(body: Body, joint: int) -> Floats:
    return matrices.compose(np.zeros(3), Physique.of(body, ()).axes[joint])
