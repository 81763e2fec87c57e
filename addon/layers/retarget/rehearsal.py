"""The source's whole motion on the character, with the animator's adjustments."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...errors import LissomError
from ...motion import travel
from ...motion.markup import Role
from ...motion.pose import Pose
from ...motion.retarget import fitting, hands, matching, reference
from ...motion.retarget.alignment import Alignment
from ...motion.retarget.puppet import Performance, Puppet, Reading
from ...motion.retarget.routine import Routine
from ...motion.retarget.slots import Piece, Slot
from .. import operations, targets
from ..kind import Context
from ..operations import Channel, Offset
from .settings import Choices


class Rehearsal:
    def __init__(
        self, settings: Choices, context: Context, source: Performance, rate: float
    ) -> None:
        self._settings, self._context, self._source, self._rate = settings, context, source, rate
        self.is_twin = matching.are_twins(source.body, context.body)
        self.joints: list[int] = []  # those that `routine` has posed
        self.warnings: list[str] = []

    @cached_property
    def aligned(self) -> Alignment:
        body = self._context.body
        if self.is_twin:
            return matching.like(self._puppet.performer, body)
        return Alignment.of(body, reference.of(body))

    @property
    def performer(self) -> Alignment:
        return self._puppet.performer

    @cached_property
    def bare_toes(self) -> set[Slot]:
        """Those that the source lacks."""
        toes = {slot for slot in self.aligned.joints if slot.piece is Piece.TOE}
        return toes - self._puppet.strands.keys()

    def routine(self) -> Routine:
        settings, body, puppet = self._settings, self._context.body, self._puppet
        fit = fitting.fit(
            puppet, self.aligned, is_twin=self.is_twin, shares_twist=not self._context.has_controls
        )
        pose, self.joints = fit.pose, fit.joints
        # A twin is the same as its source until its feet are planted, on a floor of their own.
        sinking = puppet.steps.floor * (settings.planting if self.is_twin else 1.0)
        fitting.shift(body, pose, (settings.height / 100 - sinking) * body.size * body.up)
        if settings.hands:
            hands.keep(self.aligned, pose, puppet.wrists, settings.hands)
        if offsets := list(self._offsets(len(pose))):
            pose = self._adjusted(pose, offsets)
        stances = dict(zip(puppet.legs, puppet.steps.stances, strict=True))
        slots = {own: slot for slot, own in self.aligned.limbs.items() if own.role is Role.LEG}
        steps = [stances.get(slots[leg], []) for leg in body.legs]
        return Routine(body, puppet.times, pose, steps, puppet.treadmill)

    @cached_property
    def _puppet(self) -> Puppet:
        puppet = self._source.puppet(
            Reading(self._rate, self._settings.basis, self.is_twin, self._settings.level)
        )
        puppet = puppet.traveling(self._settings.travel_scale)
        return puppet.mirrored() if self._settings.mirror else puppet

    def _adjusted(self, pose: Pose, offsets: list[Offset]) -> Pose:
        body = self._context.body
        self.joints = sorted({*self.joints, *(offset.joint for offset in offsets)})
        axes = body.axes(pose, travel.find(body, self._puppet.times, pose))
        return operations.applied(body, pose, axes, offsets)

    def _offsets(self, count: int) -> Iterator[Offset]:
        body = self._context.body
        for entry in self._settings.offsets:
            amounts = {
                Channel.ROTATION: np.array(entry.rotation),
                Channel.TRANSLATION: np.array(entry.translation) / 100 * body.size,
            }
            try:
                spans = targets.resolve(self._context, entry.target, entry.bone, entry.side)
                if not spans:
                    raise LissomError(f"The character has no {entry.target.value.lower()}.")
                for channel, amount in (pair for pair in amounts.items() if pair[1].any()):
                    for joint, share in operations.spread(body, spans, channel, entry.side):
                        yield Offset(
                            joint, channel, entry.space, np.tile(amount * share, (count, 1))
                        )
            except LissomError as error:
                self.warnings.append(f"Offsets: {error}")
