"""Records, detects and tests a character's contacts, from the motion under its Contacts layer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import LissomError
from ..layers.contacts import Contacts, sizes
from ..layers.contacts.contact import Contact
from ..layers.contacts.sizes import Trial
from ..layers.contacts.solver import ContactsSolver
from ..layers.layer import Layer
from ..motion.arrays import Floats
from ..motion.touch import finding
from ..motion.touch.actor import Actor
from ..motion.touch.finding import Bounds
from ..motion.touch.holding import Hold
from ..motion.touch.touches import Grip, Other
from ..work import Work, portion
from . import characters, contacts, inputs, stack
from .characters import Character
from .properties import transfer
from .solve import Request, Solver, scene_request

_MARGIN = 10.0  # seconds that are recorded beyond a contact's range, so that it can be moved
_trials: dict[tuple[int, str], list[Trial]] = {}


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """A character on each whole frame, with what it may touch."""

    frames: Floats
    fps: float
    holds: list[Hold]  # its own, and then its partner's
    bounds: Bounds | None = None

    @property
    def partner(self) -> Actor | None:
        return self.holds[1].actor if len(self.holds) > 1 else None

    def recorded(self, contact: Contact) -> Contact:
        found = self.holds[0].relation(contact.grip, self.holds[0].actor, self.partner)
        if isinstance(found, str):
            raise LissomError(found)
        first, last = np.clip(sorted((contact.first, contact.last)), *self.frames[[0, -1]])
        margin = _MARGIN * self.fps
        kept = (self.frames >= first - margin) & (self.frames <= last + margin)
        return contact.recorded(int(self.frames[kept][0]), found.record()[kept])

    def proposed(self, *, generous: bool = False) -> list[Contact]:
        times, own = self.frames / self.fps, self.holds[0]
        found = finding.propose(times, own, self.partner, self.bounds, generous=generous)
        return [
            Contact.of(grip, first=int(self.frames[first]), last=int(self.frames[last]))
            for grip, first, last in found
        ]


def rehearse(obj: Character, layer: Any) -> Work[Rehearsal]:
    """Over the scene's range and the action's."""
    scene, own = characters.scene_of(obj), replace(layer.read(), mute=False, solo=False)
    below = [other.read() for other in obj.lissom.layers if other.kind]
    below = [replace(one, solo=False) for one in below[: [one.id for one in below].index(own.id)]]
    shown, action = scene_request(scene), characters.active_action(obj)
    ends = [shown.first, shown.last, *(inputs.frame_range(action) if action else ())]
    request = Request(min(ends), max(ends), layers=[*below, own])
    problem = yield from portion(Solver().pose(obj, scene, request), 0.0, 0.5)
    stages, fps = problem.stack.stages, problem.input.fps
    if not stages or stages[-1].layer.id != own.id:
        raise LissomError(problem.stack.warnings[own.id][0])
    solver = stages.pop().solver
    assert isinstance(solver, ContactsSolver)
    block = yield from portion(problem.solve(), 0.5, 0.9)
    frames = np.arange(request.first, request.last + 1.0)
    return Rehearsal(frames, fps, solver.holds(block.at(frames / fps)), solver.bounds)


def add_nearest(obj: Character, layer: Any, frame: int) -> Work[Any]:
    """A contact on one frame, of the hand or foot that is nearest to anything there."""
    seen = yield from rehearse(obj, layer)
    taken = {own.effector for own in contacts.read(obj) if own.first <= frame <= own.last}
    row = int(np.abs(seen.frames - frame).argmin())
    grip = finding.nearest(row, seen.holds[0], seen.partner, seen.bounds, taken)
    return contacts.add(obj, [seen.recorded(Contact.of(grip, first=frame, last=frame))])[0]


def add(obj: Character, layer: Any, contact: Contact) -> Work[Any]:
    seen = yield from rehearse(obj, layer)
    return contacts.add(obj, [seen.recorded(contact)])[0]


def record(obj: Character, layer: Any, chosen: Sequence[Any]) -> Work[None]:
    if group := contacts.holder(obj):
        contacts.require_editable(group)
    seen = yield from rehearse(obj, layer)
    made = [seen.recorded(transfer.read(own)) for own in chosen]
    for own, contact in zip(chosen, made, strict=True):
        transfer.write(own, contact)


def detect(obj: Character, layer: Any) -> Work[list[Any]]:
    """The partner gets its own too, if it has a Contacts layer for the character."""
    partner = layer.contacts.partner
    answer = layer_for(partner, obj) if partner and not characters.obstacle(partner) else None
    found: dict[Character, list[Contact]] = {}
    for one, own in ((obj, layer), *([(partner, answer)] if answer else [])):
        seen = yield from rehearse(one, own)
        known = contacts.read(one)
        found[one] = [seen.recorded(new) for new in seen.proposed() if _is_free(new, known)]
    return [stored for one, new in found.items() for stored in contacts.add(one, new)]


def try_sizes(obj: Character, layer: Any) -> Work[list[Trial]]:
    key, seen = (obj.session_uid, layer.id), (yield from portion(rehearse(obj, layer), 0.0, 0.3))
    grips: list[Grip] = [grip for hold in seen.holds for grip in hold.touches.tracks]
    if not grips:
        raise LissomError("There are no contacts to test; detect or add some first.")
    if stray := [g for g in grips if not g.is_recorded and g.on is not Other.PROP]:
        raise LissomError(f"Record '{stray[0].label}' first.")
    _trials[key] = yield from portion(sizes.trials(seen.holds, seen.frames), 0.3, 1.0)
    return _trials[key]


def last_trials(obj: Character) -> list[Trial]:
    """Of the active layer."""
    layer = stack.active(obj)
    return _trials.get((obj.session_uid, layer.id), []) if layer else []


def layer_for(obj: Any, partner: Any) -> Any | None:
    layers = obj.lissom.layers if characters.is_character(obj) else ()
    own = (layer for layer in layers if layer.kind == Contacts.kind)
    return next((layer for layer in own if layer.contacts.partner == partner), None)


def holding(obj: Character) -> list[Character]:
    """The character, and those that it holds and that hold it. One cannot be baked alone."""
    partners = {
        layer.contacts.partner for layer in obj.lissom.layers if layer.kind == Contacts.kind
    }
    mutual = (o for o in partners - {None, obj} if layer_for(o, obj) and not characters.obstacle(o))
    return [obj, *sorted(mutual, key=lambda other: other.name)]


def ensure_layer(obj: Character, partner: Any) -> Any:
    if found := layer_for(obj, partner) or layer_for(obj, None):
        found.contacts.partner = partner
        return found
    return stack.add(obj, [Layer(Contacts(partner.name_full))])[0]


def _is_free(new: Contact, known: Sequence[Contact]) -> bool:
    return not any(
        old.effector is new.effector and old.first <= new.last and new.first <= old.last
        for old in known
    )
