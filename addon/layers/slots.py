"""A place for a clip whose footwork is analyzed, with the animator's corrections."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from ..motion.blending import laps, members, plane, reading
from ..motion.blending.laps import Lap
from ..motion.blending.members import Member
from ..motion.blending.reading import LONGEST, SHORTEST, Reading
from .kind import Context
from .schema import Refers, Unit, setting


@dataclass(frozen=True)
class Footfall:
    down: float = setting(0.0, "Put the foot down at this frame of the action")
    up: float = setting(10.0, "Lift the foot at this frame of the action")


@dataclass(frozen=True)
class Footwork:
    """In the terms that the animator sees."""

    heading: float = setting(
        0.0,
        "Take the clip to travel this far to the right of forward",
        unit=Unit.ANGLE,
        limits=(-6.284, 6.284),
    )
    speed: float = setting(
        1.0, "Take the clip to cover this much ground in a second", limits=(0.001, 1e5)
    )
    feet: tuple[Footfall, ...] = setting((), "List each leg's contact, in the order of the markup")


@dataclass(frozen=True)
class Slot:
    action: str = setting("", "Play this action", refers=Refers.ACTION)
    corrected: bool = setting(False, "Use your own figures instead of the analysis")
    footwork: Footwork = setting(Footwork(), "Say what the clip does")

    def cast(self, clips: Mapping[str, str], role: str) -> Self:
        return self if self.action else replace(self, action=clips.get(role, ""))

    def member(self, context: Context, leg: float, *, mirrored: bool = False) -> Member:
        """`leg` is the length of one in scene units. Raises if there is no clip."""
        body = context.body
        lap = laps.of(body, context.clip(self.action), context.still)
        found = reading.of(body, lap)
        if self.corrected and lap.period and len(self.footwork.feet) == len(body.legs):
            found = _reading(self.footwork, lap, context.surroundings.fps, leg)
        return members.of(body, lap, found, mirrored=mirrored)


def footwork_of(member: Member, fps: float, leg: float) -> Footwork:
    """For a clip in which no steps were found, those of a plain walk to start from."""
    lap, legs = member.lap, range(len(member.contacts))
    found = member.reading or Reading(1j, tuple(0.5 * n for n in legs), (0.5,) * len(legs))
    feet = (
        Footfall(*((lap.start + share % 1 * lap.period) * fps for share in (land, land + contact)))
        for land, contact in zip(found.lands, found.contacts, strict=True)
    )
    return Footwork(found.direction, abs(found.velocity) * leg, tuple(feet))


def cycle_warnings(context: Context, actions: list[str]) -> list[str]:
    return [
        f"'{name}' is no cycle: it does not end as it starts, so a cycle is cut from it."
        for name in dict.fromkeys(actions)
        if context.clip(name).duration and not context.clip(name).is_cycle
    ]


def _reading(footwork: Footwork, lap: Lap, fps: float, leg: float) -> Reading:
    frames = lap.period * fps
    return Reading(
        complex(footwork.speed / leg * plane.toward(footwork.heading)),
        tuple((foot.down - lap.start * fps) / frames % 1 for foot in footwork.feet),
        tuple(min(max((f.up - f.down) / frames % 1, SHORTEST), LONGEST) for f in footwork.feet),
    )
