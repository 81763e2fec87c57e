"""Samples the armatures that a character retargets from. Nothing is ever stored on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from bpy.types import Action, Scene

from ..errors import LissomError
from ..layers.block import Block
from ..layers.schema import Refers
from ..layers.sets import Casting
from ..motion.anatomy import anatomical
from ..motion.body import Body
from ..motion.markup import Markup
from ..motion.retarget.puppet import Performance
from ..motion.rigs import joints
from ..motion.rigs.binding import Binding
from ..work import Work, portion
from . import characters, inheritance, inputs, markup
from .characters import Character
from .inputs import Input
from .properties import transfer
from .sampling import dependencies, describe, fingerprint, sampler
from .sampling.sampler import Sampler


class Understudy(Protocol):
    """Solves a source that has layers of its own."""

    def perform(self, obj: Character, scene: Scene) -> Work[tuple[Input, Block]]: ...


@dataclass(eq=False)
class _Kept:
    key: Any = None
    sampler: Sampler | None = None
    understudy: Understudy | None = None
    found_for: Any = None
    found: Markup | None = None
    made_for: Any = None
    performance: Performance | None = None
    is_checked: bool = False


class Performers:
    def __init__(self, understudy: Callable[[], Understudy]) -> None:
        self._understudy, self._kept = understudy, dict[Casting, _Kept]()

    def suspect(self) -> None:
        for kept in self._kept.values():
            kept.is_checked = False

    def gather(
        self, obj: Character, scene: Scene, castings: Sequence[Casting]
    ) -> Work[dict[Casting, Performance | str]]:
        wanted = [casting for casting in castings if casting.armature]
        self._kept = {casting: self._kept.get(casting) or _Kept() for casting in wanted}
        found: dict[Casting, Performance | str] = {}
        for number, (casting, kept) in enumerate(self._kept.items()):
            try:
                if not kept.is_checked:
                    shares = number / len(self._kept), (number + 1) / len(self._kept)
                    yield from portion(self._check(obj, scene, casting, kept), *shares)
                    kept.is_checked = True
                assert kept.performance is not None
                found[casting] = kept.performance
            except LissomError as error:
                found[casting] = str(error)
        return found

    def _check(self, obj: Character, scene: Scene, casting: Casting, kept: _Kept) -> Work[None]:
        source, action = _find(casting)
        scene = scene if scene in source.users_scene else characters.scene_of(source)
        if action or not characters.shows_layers(source) or obj in {source, *followed(source)}:
            yield from _sample(
                source, action, scene, kept, stands_still=source == obj and not action
            )
            return
        kept.understudy = kept.understudy or self._understudy()
        given, block = yield from kept.understudy.perform(source, scene)
        if kept.made_for is not block.pose:
            frames, kept.made_for = given.sample.frames, block.pose
            kept.performance = Performance(
                source.name, given.body, frames, block.pose, block.placement, *frames[[0, -1]]
            )


def followed(obj: Any) -> set[Any]:
    """The armatures that it retargets, inherits from or touches, and those that they do."""
    found, waiting = set[Any](), [obj]
    while waiting:
        layers = own.lissom.layers if characters.is_character(own := waiting.pop()) else ()
        sources = {layer.retarget.source for layer in layers if layer.kind == "retarget"}
        sources |= {layer.contacts.partner for layer in layers if layer.kind == "contacts"}
        sources |= inheritance.lenders(own)
        waiting += sources - found - {None}
        found |= sources - {None}
    return found


def _find(casting: Casting) -> tuple[Any, Action | None]:
    source = transfer.find_block(Refers.ARMATURE, casting.armature)
    action = transfer.find_block(Refers.ACTION, casting.action)
    if source is None:
        raise LissomError(f"The armature '{casting.armature}' is missing.")
    if casting.action and action is None:
        raise LissomError(f"The action '{casting.action}' is missing.")
    if source.type != "ARMATURE" or not source.data.bones or source.pose is None:
        raise LissomError(f"'{source.name}' is not an armature with bones.")
    return source, action


def _sample(
    source: Any, action: Action | None, scene: Scene, kept: _Kept, *, stands_still: bool
) -> Work[None]:
    """With `stands_still`, the object's own motion is left out."""
    rig, reader = describe.rig_of(source), sampler.reader_for(source, action)
    if action:
        inputs.require_keyed(reader, rig, f"'{source.name}'")
    own_range, sampled = _ranges(source, action, scene)
    shape = fingerprint.of_rig(rig)
    key = (shape, fingerprint.of_motion(source), reader.digest, sampled)
    if kept.sampler is None or kept.key != key:
        base = sampler.unkeyed_pose(source) if action else None
        kept.key, kept.sampler = key, Sampler(rig, *sampled, base=base, at_keys=True)
    sample = yield from kept.sampler.take(source, scene, action)
    if characters.is_character(source):
        if not source.library:
            markup.follow_renames(source)
        kept.found, kept.found_for = source.lissom.markup.read(), None
    elif kept.found_for != shape:
        kept.found, kept.found_for = markup.find(source, reader.action), shape
    assert kept.found is not None
    made_for = (key, kept.found, source.name, own_range)
    if kept.made_for != made_for:
        skeleton = anatomical(joints.plain_skeleton(rig), kept.found)
        pose = Binding(rig, skeleton, sample.rig).pose
        if not all(np.isfinite(channel).all() for channel in pose.channels):
            raise LissomError(f"'{source.name}' has keys that are not numbers.")
        made = Performance(
            source.name,
            Body(skeleton, kept.found),
            sample.frames,
            pose,
            sample.placement,
            *own_range,
        )
        placement = made.placement[[0] * len(pose)] if stands_still else made.placement
        kept.performance, kept.made_for = replace(made, placement=placement), made_for


def _ranges(source: Any, action: Action | None, scene: Scene) -> list[tuple[float, float]]:
    """That of its keys, and the one to sample, which is longer if they repeat."""
    whole, reader = (scene.frame_start, scene.frame_end), sampler.reader_for(source, action)
    blocks = dependencies.closure(source).keys() - {source, source.data}
    is_led = any(getattr(block, "animation_data", None) for block in blocks)
    if not action and (dependencies.is_layered(source) or (is_led and not reader.varying())):
        strips = dependencies.strips_of(source)
        ends = [end for strip in strips for end in (strip.frame_start, strip.frame_end)]
        ends += inputs.exact_range(reader.action) if reader.keys else ()
        return [(min(ends or whole), max(ends or whole))] * 2
    if not reader.keys:
        return [(whole[0], whole[0])] * 2
    first, last = inputs.exact_range(reader.action)
    if reader.exotic or any(keys.after or keys.before for keys in reader.keys.values()):
        return [(first, last), (min(first, whole[0]), max(last, whole[1]))]
    return [(first, last)] * 2
