"""Imports what was exported, and compares it with what it should hold."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...motion import matrices
from ...motion.arrays import Floats, length
from ...motion.flaws import Flaw, Motion
from ...motion.gait.space import HUMAN_LEG
from ...motion.game_skeleton import Travel
from ...motion.rigs import inheritance
from ...motion.skeleton import NONE, Skeleton
from ...work import Work
from ..characters import Character
from ..files import guests, opening
from ..files.guests import Guest
from ..sampling import describe, placement, sampler
from ..sampling.channels import Channels
from .reel import Shot
from .shipment import Shipment

_EXACT = 0.1  # centimetres; more for a giant, since files hold single precision


@dataclass(frozen=True)
class Verdict:
    """Distances are in centimetres; those of slide and seam on a character of 1.8 m."""

    clip: str
    action: str
    error: float = 0.0  # of the joint that is furthest from its place
    joint: str = ""
    frame: int = 0  # of the action, where that is
    slide: float = 0.0
    seam: float | None = None  # of a loop
    hierarchy: str = ""  # what is wrong with the skeleton or the clip, if anything
    is_sound: bool = False

    def __str__(self) -> str:
        seam = "" if self.seam is None else f", seam {self.seam:.2f} cm"
        error = f"error {self.error:.3f} cm ('{self.joint}', frame {self.frame})"
        figures = f"{error}, slide {self.slide:.1f} cm"
        return f"{self.clip}: {self.hierarchy or f'{figures}{seam}, hierarchy as derived'}"


latest: dict[int, list[Verdict]] = {}  # for the panel, by each character's `session_uid`


def verify(obj: Character, shipment: Shipment, folder: Path) -> Work[list[Verdict]]:
    names, found = list(dict.fromkeys(shipment.files.values())), list[Verdict]()
    for number, file in enumerate(names):
        found += of_file(shipment, folder / file)
        yield (number + 1) / len(names)
    latest[obj.session_uid] = found
    return found


def of_file(shipment: Shipment, path: Path) -> list[Verdict]:
    shots = [shot for shot, own in shipment.files.items() if own == path.name]
    with guests.borrowed(path) as guest:
        return [_verdict(shipment, shot, guest, len(shots)) for shot in shots]


def _verdict(shipment: Shipment, shot: Shot, guest: Guest, count: int) -> Verdict:
    verdict, game = Verdict(shot.name, shot.entry.action, frame=int(shot.frames[0])), shipment.game
    named = [a for name, a in guest.clips.items() if f"|{shot.name}|" in f"|{name}|" or count == 1]
    skeleton = describe.skeleton_of(guest.armature)
    if len(guest.clips) != count or not named:
        known = ", ".join(opening.bare_name(name, guest.armature) for name in guest.clips) or "none"
        return replace(verdict, hierarchy=f"the file's clips are {known}")
    if fault := _difference(game.skeleton, skeleton):
        return replace(verdict, hierarchy=fault)
    wanted = shipment.posed(shot, game)
    read = _played(guest, named[0], (shot.frames - shot.frames[0]) / shot.fps)
    read = read[:, [skeleton.index[name] for name in game.skeleton.names]]
    errors = 100 * length(matrices.origin(read) - matrices.origin(wanted))
    row, joint = np.unravel_index(errors.argmax(), errors.shape)
    leg = shot.body.size * float(matrices.uniform_scale_of(game.space))
    motion = _motion(shipment, shot, read, wanted)
    return replace(
        verdict,
        error=float(errors.max()),
        joint=game.skeleton.names[joint],
        frame=int(shot.frames[row]),
        slide=(motion.slide() if shot.body.legs else Flaw()).size,
        seam=motion.seam().size if shot.loops else None,
        is_sound=bool(errors.max() <= _EXACT * max(1.0, leg / HUMAN_LEG) + shipment.plan.tolerance),
    )


def _difference(wanted: Skeleton, read: Skeleton) -> str:
    def parents(own: Skeleton) -> dict[str, str]:
        return {
            name: "" if p == NONE else own.names[p]
            for name, p in zip(own.names, own.parents, strict=True)
        }

    ours, theirs = parents(wanted), parents(read)
    causes = {
        "is missing": ours.keys() - theirs.keys(),
        "is extra": theirs.keys() - ours.keys(),
        "has another parent": {name for name in ours if theirs.get(name, ours[name]) != ours[name]},
    }
    return next((f"the bone '{min(own)}' {cause}" for cause, own in causes.items() if own), "")


def _played(guest: Guest, action: Any, seconds: Floats) -> Floats:
    """World matrices."""
    obj, frames = guest.armature, action.curve_frame_range[0] + seconds * guest.rate
    reader, rig = sampler.reader_for(obj, action), describe.rig_of(obj)
    channels = Channels.of_bones(obj).at_rest().play(reader, frames)
    channels.position[:, rig.skeleton.connected] = 0.0
    return placement.from_curves(obj, reader, frames)[:, None] @ inheritance.pose_bones(
        rig, channels
    )


def _motion(shipment: Shipment, shot: Shot, read: Floats, wanted: Floats) -> Motion:
    """What was read, on the character's own skeleton. Importers give bones axes of their own."""
    game, joints = shipment.game, shot.body.skeleton
    aligned = read @ (matrices.inverse(read[0]) @ wanted[0])
    aligned[..., :3, 3] = matrices.origin(read)
    aligned[..., :3, :3] *= float(matrices.uniform_scale_of(game.space))
    own = shot.motion_from(shipment.shots[0].base)
    posed, shared = joints.matrices(own.pose), [n for n, name in enumerate(game.sources) if name]
    if shot.entry.travel is Travel.IN_PLACE:
        aligned = (game.space @ own.path @ matrices.inverse(game.space))[:, None] @ aligned
    posed[:, [joints.index[game.sources[n]] for n in shared]] = (
        matrices.inverse(game.space) @ aligned[:, shared]
    )
    return Motion(shot.body, own.times, joints.pose_from(posed), own.path)
