"""Turns a Strafe's sets into clips that step together, and finds what is wrong with them."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...errors import LissomError, listed
from ...motion import mirror
from ...motion.arrays import Floats
from ...motion.blending import casting, laps, members, plane, redirect
from ...motion.blending.ensemble import Ensemble
from ...motion.blending.laps import Lap
from ...motion.blending.members import Member
from ...motion.blending.trees import Diagonal
from ...motion.body import Body
from ...motion.gait.key_poses import KeyPose
from .. import slots
from ..kind import Context
from ..slots import Footwork
from .settings import ClipSet, StrafeSettings

_ASTRAY = math.radians(25)
_BLADED = math.radians(20)  # an idle whose hips are turned this far has a stance of its own


@dataclass(frozen=True, eq=False)
class Cast:
    """The ensemble has six clips for each set that can play, slowest first, and then the idle."""

    ensemble: Ensemble
    speeds: Floats  # sets by `Diagonal`
    footwork: dict[str, Footwork]
    warnings: list[str]

    @staticmethod
    def of(settings: StrafeSettings, context: Context, leg: float) -> "Cast":
        """`leg` is the length of one in scene units."""
        warnings, footwork, sets = list[str](), dict[str, Footwork](), list[list[Member]]()
        for own in settings.sets:
            found = _stepping(own, context, leg, warnings)
            for member in found.values():
                footwork[member.lap.name] = slots.footwork_of(member, context.surroundings.fps, leg)
            if found:
                sets.append(_six(context.body, own.name, found, settings.stance.angle, warnings))
        sets.sort(key=lambda six: sum(abs(member.velocity) for member in six))
        idle = _idle(settings, context, warnings)
        speeds = np.array([[abs(member.velocity) for member in six] for six in sets])
        ensemble = Ensemble(context.body, [*(member for six in sets for member in six), idle])
        return Cast(ensemble, speeds, footwork, list(dict.fromkeys(warnings)))


def require_playable(settings: StrafeSettings, context: Context) -> None:
    warnings: list[str] = []
    if not any(slot.action for own in settings.sets for slot in own.slots):
        raise LissomError("Click Generate Six or Auto-Fill, or choose the clips.")
    filled = (own for own in settings.sets if any(slot.action for slot in own.slots))
    if not any(_stepping(own, context, 1.0, warnings) for own in filled):
        raise LissomError(warnings[0])


def _stepping(
    own: ClipSet, context: Context, leg: float, warnings: list[str]
) -> dict[Diagonal, Member]:
    found: dict[Diagonal, Member] = {}
    for slot in (slot for slot in own.slots if slot.action):
        place = f"{own.name}, {slot.role.value}"
        try:
            member = slot.member(context, leg)
        except LissomError as error:
            warnings.append(f"{place}: {error}")
            continue
        if member.reading:
            found[slot.role] = member
            warnings += [f"{place}: {w}" for w in slots.cycle_warnings(context, [slot.action])]
        else:
            warnings.append(f"{place}: '{slot.action}' is no cycle of steps that go anywhere.")
    filled = {slot.role for slot in own.slots if slot.action}
    if not filled:
        warnings.append(f"The set '{own.name}' is empty; fill it or remove it.")
    elif empty := [role.value for role in Diagonal if role not in filled]:
        warnings.append(f"The set '{own.name}' has no clip for {listed(empty)}.")
    return found


def _six(
    body: Body, name: str, found: dict[Diagonal, Member], stance: float, warnings: list[str]
) -> list[Member]:
    """An empty slot takes the clip that heads most nearly its way."""

    def misses(side: float) -> float:
        return sum(casting.miss(one, role.direction(side)) for role, one in found.items())

    made_for = -stance if misses(-stance) < 0.5 * misses(stance) else stance
    for role, member in found.items():
        start, wanted = f"{name}, {role.value}: '{member.lap.name}'", role.direction(made_for)
        if casting.miss(member, wanted) > _ASTRAY:
            heads, should = np.degrees([plane.direction_of(member.velocity), wanted])
            warnings.append(
                f"{start} heads {round(heads):+} degrees, and should head {should:+.0f}."
            )
        elif casting.crosses_wrongly(member, role):
            warnings.append(f"{start} should cross the {role.crossing_foot} foot in front.")
    if made_for != stance:
        found = {
            role.mirror: members.of(body, one.lap, one.reading, mirrored=True)
            for role, one in found.items()
        }
    return [
        found.get(role)
        or min(found.values(), key=lambda m: casting.miss(m, role.direction(stance)))
        for role in Diagonal
    ]


def _idle(settings: StrafeSettings, context: Context, warnings: list[str]) -> Member:
    clip = context.key_clip(KeyPose.STAND)
    try:
        if settings.idle:
            clip = context.clip(settings.idle)
            warnings += [f"Idle: {w}" for w in slots.cycle_warnings(context, [settings.idle])]
    except LissomError as error:
        warnings.append(f"Idle: {error}")
    return _in_stance(
        context.body, laps.of(context.body, clip, context.still), settings.stance.angle
    )


@lru_cache(maxsize=32)
def _in_stance(body: Body, lap: Lap, stance: float) -> Member:
    hips = -plane.mean_facing(body, lap.pose, body.hips)
    if abs(hips) < _BLADED and not body.is_on_all_fours:
        lap = replace(lap, pose=redirect.turned(body, lap.pose, stance - hips))
    elif hips * math.copysign(1.0, stance) < -_BLADED:
        lap = replace(lap, pose=mirror.mirrored(body, lap.pose))
    return members.of(body, lap, None)
