"""Checks on the clips that a character exports."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from ...layers.delivery import Casing, Goal
from ...motion.flaws import Flaw, Motion
from ..game.reel import Shot
from .registry import Finding, Subject

_CASINGS = {
    Casing.ANY: r".*",
    Casing.SNAKE: r"[a-z0-9]+(_[a-z0-9]+)*",
    Casing.PASCAL: r"[A-Z][A-Za-z0-9]*",
    Casing.WORDS: r"[A-Z0-9][A-Za-z0-9]*(_[A-Z0-9][A-Za-z0-9]*)*",
}
_GOALS = {
    Goal.TURNED: Motion.turned_at,
    Goal.FULL_SPEED: Motion.full_speed_at,
    Goal.STOPPED: Motion.stopped_at,
}


def names(subject: Subject) -> Iterator[Finding]:
    rules = subject.rules
    for shot in subject.shots:
        if not _fits(shot.name, rules.pattern):
            yield Finding(f"The clip '{shot.name}' is not named like '{rules.pattern}'.")
        elif not re.fullmatch(_CASINGS[rules.casing], shot.name, re.DOTALL):
            yield Finding(f"The clip '{shot.name}' is not named in {rules.casing.value}.")


def slide(subject: Subject) -> Iterator[Finding]:
    on_legs = [shot for shot in subject.shots if shot.body.legs]
    return _beyond(on_legs, Motion.slide, subject.rules.slide, "slides {} cm while planted")


def penetration(subject: Subject) -> Iterator[Finding]:
    on_legs = [shot for shot in subject.shots if shot.body.legs]
    return _beyond(on_legs, Motion.sinking, subject.rules.sinking, "is {} cm under the floor")


def seams(subject: Subject) -> Iterator[Finding]:
    loops = [shot for shot in subject.shots if shot.loops]
    return _beyond(loops, Motion.seam, subject.rules.seam, "ends the loop {} cm from its start")


def pops(subject: Subject) -> Iterator[Finding]:
    return _beyond(subject.shots, Motion.pop, subject.rules.pop, "pops by {} cm")


def metrics(subject: Subject) -> Iterator[Finding]:
    for metric in subject.rules.metrics:
        for shot in (own for own in subject.shots if _fits(own.name, metric.clips)):
            row, goal = _GOALS[metric.goal](shot.motion), metric.goal.value.lower()
            when = f"{goal} after {row} frames" if row < len(shot.frames) else f"never {goal}"
            if row > metric.frame or row == len(shot.frames):
                text = f"The clip '{shot.name}' is {when}, and should be within {metric.frame}."
                yield Finding(text, float(shot.frames[0] + row), shot.entry.action)


def _fits(name: str, pattern: str) -> bool:
    return fnmatchcase(name, (pattern or "*").replace("[", "[[]"))


def _beyond(
    shots: list[Shot], measure: Callable[[Motion], Flaw], limit: float, fault: str
) -> Iterator[Finding]:
    for shot in shots if limit else ():
        if (flaw := measure(shot.motion)).size > limit:
            frame, what = float(shot.frames[flaw.row]), fault.format(f"{flaw.size:.1f}")
            yield Finding(
                f"In '{shot.name}', '{flaw.joint}' {what}, at frame {frame:g}.",
                frame,
                shot.entry.action,
            )
