"""Retarget Pair: moves a clip of two people onto two other characters, contacts and all."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from mathutils import Matrix

from ..errors import LissomError
from ..layers.contacts.contact import Contact
from ..layers.layer import Layer
from ..layers.retarget import Retarget
from ..layers.retarget.rehearsal import Rehearsal as Retargeting
from ..layers.sets import Casting
from ..motion import matrices, rotations
from ..motion.arrays import Floats, resample
from ..motion.retarget import matching, reference
from ..motion.retarget.puppet import Performance
from ..motion.touch.actor import Actor
from ..motion.touch.holding import Hold
from ..motion.touch.touches import NO_TOUCHES, Other
from ..work import Work, portion
from . import bake, characters, contacts, markup, solve, stack, touching
from .capsules import Physiques
from .characters import Character


def retarget(cast: Sequence[Character], sources: Sequence[Any], rate: float) -> Work[list[str]]:
    """The first character stays where it is, and the second is placed by it. Returns warnings.

    `rate` is the sources' frames a second; with 0 they are the scene's.
    """
    _require_four(cast, sources)
    scene: Any = characters.scene_of(cast[0])
    fps, rehearsals, shown = characters.fps_of(scene), list[Retargeting](), list[Performance]()
    for obj, source in zip(cast, sources, strict=True):
        markup.ensure(obj)
        settings = Retarget(source.name_full, rate=rate)
        _, context = yield from portion(solve.study(obj, [Layer(settings)]), 0.0, 0.5)
        shown.append(context.performance(Casting(settings.source, "")))
        matching.require_match(shown[-1].body, context.body, source.name)
        rehearsals.append(Retargeting(settings, context, shown[-1], rate or fps))
    places, scales = _staged(cast, shown, rehearsals)
    opening = min(own.first for own in shown)
    end = opening + (max(own.last for own in shown) - opening) * fps / (rate or fps)
    frames = np.arange(math.floor(opening), math.ceil(end) + 1.0)

    def on_scene_clock(frame: Any) -> Any:
        return opening + (frame - opening) * fps / (rate or fps)

    holds = [
        _hold(source, own, rehearsal, on_scene_clock(own.frames), frames)
        for source, own, rehearsal in zip(sources, shown, rehearsals, strict=True)
    ]
    found: list[list[Contact]] = []
    for source, pair in zip(sources, (holds, holds[::-1]), strict=True):
        seen = touching.Rehearsal(frames, fps, pair)
        given = [
            replace(
                own, first=round(on_scene_clock(own.first)), last=round(on_scene_clock(own.last))
            )
            for own in contacts.read(source)
            if own.on is not Other.PROP
        ]
        proposed = given or [own for own in seen.proposed(generous=True) if own.on is Other.PARTNER]
        found.append([seen.recorded(own) for own in proposed])
        yield 0.9
    for number, obj in enumerate(cast):
        delay = (on_scene_clock(shown[number].first) - shown[number].first) / fps
        settings = Retarget(sources[number].name_full, rate=rate, delay=delay)
        cast_by = _cast(obj, settings, scales[number])
        obj.matrix_world = Matrix(places[number].tolist())
        obj.lissom.contacts.clear()
        contacts.add(obj, [replace(own, layer=cast_by) for own in found[number]], obj)
        layer = touching.ensure_layer(obj, cast[1 - number])
        obj.lissom.layers_index, obj.lissom.live = obj.lissom.layers.find(layer.name), True
    scene.frame_start, scene.frame_end = max(int(frames[0]), 0), max(int(frames[-1]), 0)
    return [] if any(found) else ["The two never touch for long enough to find a contact."]


def likely(obj: Character) -> tuple[Any, Any, Any, float]:
    """Its source, its partner, the partner's source and their rate, as far as they can be told."""
    others = [o for o in characters.scene_of(obj).objects if o.type == "ARMATURE" and o != obj]
    animated = [o for o in others if characters.active_action(o)]

    def retargeting(one: Any) -> Any:
        return one and characters.is_character(one) and stack.nearest_of_kind(one, Retarget.kind)

    own = retargeting(obj)
    source = (own and own.retarget.source) or next(iter(animated), None)
    rest = sorted(set(others) - {source}, key=lambda o: (not retargeting(o), o in animated, o.name))
    partner = next(iter(rest), None)
    theirs = retargeting(partner)
    second = next((o for o in animated if o not in (source, partner)), None)
    return (
        source,
        partner,
        (theirs and theirs.retarget.source) or second,
        own.retarget.rate if own else 0.0,
    )


def _require_four(cast: Sequence[Any], sources: Sequence[Any]) -> None:
    if None in (*cast, *sources) or len({*cast, *sources}) < 4:
        raise LissomError("Choose four different armatures: two characters, and a source for each.")
    for obj in cast:
        characters.require_usable(obj)
        if characters.is_character(obj) and bake.shows_bake(obj):
            raise LissomError(f"'{obj.name}' plays a bake; use Return to Source first.")


def _staged(
    cast: Sequence[Character], shown: Sequence[Performance], rehearsals: Sequence[Retargeting]
) -> tuple[list[Floats], list[float]]:
    """Where each object goes, and its Travel Scale, for the two to cover the same ground."""
    objects = [np.array(obj.matrix_world) for obj in cast]
    old = [own.placement[0] @ r.performer.space for own, r in zip(shown, rehearsals, strict=True)]
    new = [placed @ r.aligned.space for placed, r in zip(objects, rehearsals, strict=True)]
    ratios = np.abs(
        [
            matrices.uniform_scale_of(b) / matrices.uniform_scale_of(a)
            for a, b in zip(old, new, strict=True)
        ]
    )
    rigid = [matrices.compose(matrices.origin(m), matrices.rotation_of(m)) for m in (*old, *new)]
    between = matrices.inverse(rigid[0]) @ rigid[1]
    heading = np.arctan2(between[1, 0], between[0, 0])
    between = matrices.compose(
        between[:3, 3] * ratios.mean() * [1, 1, 0], rotations.from_vector(np.array([0, 0, heading]))
    )
    second = rigid[2] @ between @ matrices.inverse(rigid[3]) @ objects[1]
    return [objects[0], second], (ratios.mean() / ratios).tolist()


def _hold(source: Any, shown: Performance, own: Retargeting, known: Floats, frames: Floats) -> Hold:
    body, rows = shown.body, np.arange(len(known))
    whole = np.flatnonzero(shown.frames % 1 == 0)[:6]
    if reference.is_calibrated(body, shown.pose[whole]):
        rows = np.maximum(rows, whole[1])
    pose = shown.pose[rows].resample(known, frames)
    physique = replace(Physiques().of(source, body, shown.pose), axes=own.performer.axes)
    actor = Actor(physique, pose, resample(shown.placement, known, frames))
    return Hold(actor, body.root_motion(pose), NO_TOUCHES)


def _cast(obj: Character, settings: Retarget, travel_scale: float) -> str:
    """Returns the layer's id. One that is there keeps its offsets, and nothing else."""
    layer = stack.nearest_of_kind(obj, Retarget.kind)
    settings = replace(settings, travel_scale=travel_scale)
    if layer is None:
        return stack.add(obj, [Layer(settings)])[0].id
    old = layer.read()
    layer.write(replace(old, settings=replace(settings, offsets=old.settings.offsets), mute=False))
    return old.id
