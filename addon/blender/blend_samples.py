"""Fills a Blend Space's empty samples: with the clips that a character has, or with new actions."""

import math
from typing import Any

import numpy as np
from bpy.types import Action

from ..errors import LissomError
from ..layers.blend_space.samples import Samples
from ..layers.blend_space.settings import Layout
from ..layers.layer import Layer
from ..motion.blending import casting, plane, redirect
from ..motion.blending.members import Member
from ..motion.blending.redirect import Source, Wish
from ..motion.pose import Pose
from ..work import Work, finish
from . import poses, repertoire, solve
from .characters import Character
from .inputs import Input
from .properties import transfer

_BACKWARD = math.radians(100)  # further from forward than this, a character backpedals


def auto_fill(obj: Character, settings: Any) -> Work[int]:
    """For a layout of directions. Each sample moves to its clip's speed. Returns how many."""
    own = yield from repertoire.of(obj, repertoire.candidates(obj))
    body, taken = own.given.body, {sample.action for sample in settings.samples}
    free = [member for member in own.gaits if own.action_of(member) not in taken]
    found: list[tuple[Any, Member]] = []
    for sample in (sample for sample in settings.samples if not sample.action):
        way, speed = math.radians(sample.at[0]), _speed(settings, sample) / own.leg
        member = own.idle if _stands(settings, sample) else casting.heading(body, free, way, speed)
        if member:
            found.append((sample, member))
            free = [other for other in free if other is not member]
    if not found:
        raise LissomError("No clip of this character goes the way of an empty sample.")
    for sample, member in found:
        sample.action, sample.corrected = own.action_of(member), False
        sample.at[1] = abs(member.velocity) * own.leg
    return len(found)


def generate(obj: Character, settings: Any) -> Work[list[Action]]:
    """Write what the empty samples show as actions. Missing directions are made from the others."""
    empty = [sample for sample in settings.samples if not sample.action]
    if settings.layout == Layout.POLAR.name:
        return (
            yield from _directions(obj, settings, [s for s in empty if not _stands(settings, s)])
        )
    given, shown = yield from _shown(obj, settings)
    if not (derived := [sample for sample in empty if sample.name in shown]):
        raise LissomError("No empty sample can be derived; set Derive By on an axis.")
    return [_store(obj, given, sample, shown[sample.name]) for sample in derived]


def make_own(obj: Character, settings: Any, sample: Any) -> Action:
    """A sample's pose as an action to write to. Any other action is copied, and not touched."""
    if sample.action and poses.is_editable(sample.action):
        return sample.action
    given, shown = finish(_shown(obj, settings))
    if sample.name not in shown:
        raise LissomError(f"'{sample.name}' has no pose to start from; choose an action for it.")
    if len(shown[sample.name]) > 2:
        raise LissomError(f"'{sample.name}' is a clip; edit its action in the Action Editor.")
    return _store(obj, given, sample, shown[sample.name][:1])


def _shown(obj: Character, settings: Any) -> Work[tuple[Input, dict[str, Pose]]]:
    own = transfer.read(settings)
    given, context = yield from solve.study(obj, [Layer(own)])
    samples, shown = Samples(own, context), dict[str, Pose]()
    for entry, clip in zip(samples.entries, samples.clips, strict=True):
        frames = np.arange(round(clip.duration * given.fps) + 1)
        shown[entry.name] = clip.pose.resample(clip.times, frames / given.fps)
    return given, shown


def _directions(obj: Character, settings: Any, empty: list[Any]) -> Work[list[Action]]:
    if not empty:
        raise LissomError("Every direction has a clip already.")
    chosen = [sample.action for sample in settings.samples if sample.action]
    own = yield from repertoire.of(obj, [*chosen, *repertoire.candidates(obj)])
    own.require_biped()
    given = [m for a in chosen if (m := own.members.get(a.name_full)) and m.reading]
    cycles: list[tuple[Pose, float]] = []
    for sample in empty:
        members = given or own.sources(running=_speed(settings, sample) / own.leg > casting.RUNNING)
        wanted = _speed(settings, sample) / own.leg
        speed = min((abs(member.velocity) for member in members), key=lambda s: abs(s - wanted))
        direction = float(plane.wrapped(math.radians(sample.at[0])))
        wish = Wish(0.0, direction, abs(direction) > _BACKWARD)
        source = Source.best(own.given.body, members, wish, speed)
        cycles.append((redirect.cycle(own.given.body, source, wish, speed, own.given.fps), speed))
        yield len(cycles) / len(empty)
    for sample, (_, speed) in zip(empty, cycles, strict=True):
        sample.at[1] = speed * own.leg
    return [_store(obj, own.given, s, pose) for s, (pose, _) in zip(empty, cycles, strict=True)]


def _store(obj: Character, given: Input, sample: Any, pose: Pose) -> Action:
    name = f"{obj.name} {sample.name}"
    is_clip = len(pose) > 1
    action = (
        poses.write_clip(obj, given, pose, name)
        if is_clip
        else poses.write(obj, given, pose, [name])[0]
    )
    sample.action, sample.corrected = action, False
    return action


def _speed(settings: Any, sample: Any) -> float:
    return sample.at[1] if len(settings.axes) > 1 else 0.0


def _stands(settings: Any, sample: Any) -> bool:
    return len(settings.axes) > 1 and sample.at[1] <= 0
