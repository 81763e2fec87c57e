"""Grades a generated transition by its slide, its interpenetration and its contacts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...motion import masks, travel
from ...motion.arrays import Floats, flatten, length, runs
from ...motion.clip import Clip
from ...motion.masks import Part
from ...motion.touch import holding
from ...motion.touch.actor import Actor, Physique, Volumes
from ...motion.touch.holding import Hold
from ..contacts.solver import CENTIMETERS
from .settings import Grade, Result

# Centimeters of slide, interpenetration and contact error. Capsules are rough, so they get more.
_READY, _MENDABLE = np.array([1.0, 3.0, 1.0]), np.array([10.0, 10.0, 10.0])
_ON_THE_GROUND = 0.5  # centimeters
_REMARKS = (
    "Footwork: a foot slides {:.0f} cm, and blending cannot make the step that it needs.",
    "The bodies pass {:.0f} cm into each other.",
    "A contact is {:.0f} cm out of reach.",
)


class Player(NamedTuple):
    physique: Physique
    clip: Clip
    placement: Floats  # one matrix
    help: float


def graded(players: Sequence[Player]) -> Result:
    """For one character, or for two together."""
    times = max((player.clip.times for player in players), key=len)
    holds = [_hold(player, times) for player in players]
    outcomes = holding.solve(holds)
    actors = [replace(h.actor, pose=o.pose) for h, o in zip(holds, outcomes, strict=True)]
    errors = [own * CENTIMETERS for outcome in outcomes for own in outcome.errors.values()]
    flaws = np.array([
        np.max([_slide(actor) for actor in actors], axis=0),
        _overlap(actors),
        np.max([0 * times, *errors], axis=0),
    ])  # fmt: skip
    sizes = flaws.max(axis=1)
    grade = Grade.CAPTURE if (sizes > _MENDABLE).any() else Grade.CLEAN_UP
    remarks = [t.format(s) for t, s, most in zip(_REMARKS, sizes, _READY, strict=True) if s > most]
    row = int(flaws[(sizes / _READY).argmax()].argmax())
    frame = round(row + players[0].clip.start / times[1])
    slide, overlap, miss = sizes.tolist()
    return Result(grade if remarks else Grade.READY, slide, overlap, miss, " ".join(remarks), frame)


def _hold(player: Player, times: Floats) -> Hold:
    clip, path = player.clip, player.clip.travel_at(times)
    pose = travel.carry(player.physique.body, clip.pose.resample(clip.times, times), path)
    actor = Actor(player.physique, pose, np.tile(player.placement, (len(times), 1, 1)))
    return Hold(actor, path, clip.touches.resample(clip.times, times), player.help)


def _slide(actor: Actor) -> Floats:
    body, found = actor.body, np.zeros(len(actor.pose))
    if not body.legs:
        return found
    balls = body.balls(actor.pose) * CENTIMETERS / body.size
    heights = balls @ body.up
    floors = np.minimum(heights.min(axis=0), heights.min() + 4 * _ON_THE_GROUND)
    for leg, floor in enumerate(floors):
        for first, last in runs(heights[:, leg] < floor + _ON_THE_GROUND):
            rows = slice(first, last + 1)
            drift = length(flatten(balls[rows, leg] - balls[first, leg], body.up))
            found[rows] = np.maximum(found[rows], drift * (last - first > 1))
    return found


def _overlap(actors: Sequence[Actor]) -> Floats:
    """Beyond what either idle has: between the two, and of each one's forearms in its trunk."""
    pairs = [(_volumes(actor, _forearms(actor)), actor.trunk) for actor in actors]
    if len(actors) > 1:
        first, second = (_volumes(actor, sorted(actor.physique.capsules)) for actor in actors)
        pairs.append((first, second))
    found = np.zeros(len(actors[0].pose))
    for one, other in pairs:
        depths = one.overlaps(other)
        excess = depths - np.maximum(depths[[0, -1]].max(axis=0), 0.0)
        found = np.maximum(found, excess.max(axis=(1, 2), initial=0.0))
    return found * CENTIMETERS / np.mean([actor.size for actor in actors])


def _forearms(actor: Actor) -> list[int]:
    parts, arms = masks.parts_of(actor.body), (Part.LEFT_ARM, Part.RIGHT_ARM)
    return [j for limb in actor.body.limbs for j in (limb.lower, limb.tip) if parts[j] in arms]


def _volumes(actor: Actor, joints: list[int]) -> Volumes:
    """Hands and feet are flat, and half as thick as their capsules."""
    found, tips = actor.volumes(joints), [limb.tip for limb in actor.body.limbs]
    return replace(found, radii=found.radii * np.where(np.isin(joints, tips), 0.5, 1.0))
