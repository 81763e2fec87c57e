"""One stay in a state, and the blend with which it begins."""

from dataclasses import replace

import numpy as np

from ...motion import footing, matrices
from ...motion.arrays import Floats, flatten, smoothstep
from ...motion.body import Body
from ...motion.feet import Feet
from ...motion.inertia import Inertia, keep_hinges
from ...motion.pose import Pose
from ...motion.skeleton import NONE
from ...motion.touch.touches import Touches
from ..blend_space.settings import Footing
from ..block import Block, mix
from ..kind import Lead
from .flow import Ending
from .settings import State, Style, Transition
from .sources import Sources

_MOST_FADES = 6  # at once; one more inertializes instead, which ends them all


class Visit:
    def __init__(
        self,
        body: Body,
        sources: Sources,
        state: State,
        lead: Lead,
        first: Block,
        way: Transition,
        before: "Visit | None" = None,
    ) -> None:
        """`first` is the motion below, just before the moment of entering and at it."""
        self._body, self.state, self.way, self.start = body, state, way, float(first.times[-1])
        self._is_carried = lead is Lead.PARAMETERS
        # Where it stands, if it travels by itself; and else what moves the travel below to there.
        self._anchor = self._anchored(first, before)
        left = before.shown if before and way.keep_phase else None
        self.source = sources.begin(state, self._led(first), lead, left)
        self._fading: Visit | None = None
        self._inertia: tuple[Inertia, Block] | None = None
        self.shown = self._own = self._played(first)
        if before and way.seconds:
            self._blend_from(before)

    @property
    def ending(self) -> Ending:
        """A state without a clip ends when its blend does."""
        return self.source.ending or Ending(self.start, self.way.seconds, repeats=False)

    def step(self, block: Block) -> Block:
        """Afterward, `shown` has the last two samples."""
        own = self._played(block)
        count = int(np.searchsorted(block.times, self.start + self.way.seconds))
        shown = own
        if count and (self._fading or self._inertia):
            shown = self._blended(block[:count], own[:count])
            shown = Block.join([shown, own[count:]]) if count < len(own) else shown
        if count < len(own):
            self._fading = self._inertia = None
        self._own, self.shown = own[-2:], shown[-2:]
        return shown

    def _anchored(self, first: Block, before: "Visit | None") -> Floats | None:
        below = first.travel[-1]
        if before is None or not before._is_carried:
            anchor = before._anchor if before else None
            return (below if anchor is None else anchor @ below) if self._is_carried else anchor
        place = before._own.travel[-1]
        if self._is_carried:
            return place
        anchor = place @ matrices.inverse(below)
        if self.way.style is Style.INERTIA and np.array_equal(before._own.times, first.times):
            # It stands where it glides to a stop, or the blend would overshoot and pull it back.
            ways = (before._own.travel, anchor @ first.travel)
            old, new = (np.diff(matrices.origin(way), axis=0)[0] for way in ways)
            glide = flatten(old - new, self._body.up) / np.ptp(first.times) * self.way.seconds / 3
            anchor[:3, 3] += glide
        return anchor

    def _led(self, block: Block) -> Block:
        if self._anchor is None:
            return block
        back = matrices.inverse(block.travel) if self._is_carried else np.eye(4)
        return block.moved(self._body, np.broadcast_to(self._anchor @ back, block.travel.shape))

    def _played(self, block: Block) -> Block:
        block = self.source.step(self._led(block))
        if self.state.feet is Footing.GROUND:
            return block
        ones, feet = np.ones(len(block)), replace(block.feet, contact=0.0 * block.feet.contact)
        return replace(block, feet=feet, stepping=replace(block.stepping, aloft=ones, fitted=ones))

    def _blend_from(self, before: "Visit") -> None:
        old, depth, deeper = before.shown, 1, before._fading
        while deeper:
            depth, deeper = depth + 1, deeper._fading
        if self.way.style is Style.CROSSFADE and depth <= _MOST_FADES:
            self._fading = before
        elif np.array_equal(old.times, self._own.times):  # an edit in Play leaves no velocity
            inertia = Inertia.between(_all(old), _all(self._own), old.times, self.way.seconds)
            self._inertia = inertia, old[-1:]
        self.shown = replace(old, events=self._own.events)

    def _blended(self, below: Block, own: Block) -> Block:
        body, share = self._body, smoothstep(own.times, self.start, self.start + self.way.seconds)
        if self._fading:
            shares = np.repeat(share[:, None], len(body.skeleton), axis=1)
            block = mix(body, self._fading.step(below), own, shares)
        else:
            block = self._inertialized(own, share)
        # The ground lets go at once, or it would hold back the start of a jump.
        fitted = np.maximum(block.stepping.fitted, own.stepping.fitted)
        block = replace(block, stepping=replace(block.stepping, fitted=fitted))
        if not body.legs:
            return block
        # The feet go the straight way, where the joints alone would swing them through the floor.
        feet = footing.hold(body, block.pose, block.feet, block.feet.contact, block.travel)
        return replace(block, feet=feet)

    def _inertialized(self, own: Block, share: Floats) -> Block:
        assert self._inertia
        (inertia, left), body, joints = self._inertia, self._body, len(self._body.skeleton)
        left, moved = left[np.zeros(len(own), dtype=int)], inertia.applied(_all(own), own.times)
        pose, goals = moved[:, :joints], moved[:, joints:]
        keep_hinges(body, pose, left.pose, own.pose)
        feet: Feet = left.feet.blend(own.feet, share[:, None] + 0.0 * own.feet.contact)
        return replace(
            own,
            pose=pose,
            feet=replace(feet, ball=goals.position, rotation=goals.rotation),
            stepping=left.stepping.blend(own.stepping, share),
            touches=Touches.sum([left.touches.faded(1.0 - share), own.touches.faded(share)]),
            travel=own.travel if body.root == NONE else body.root_motion(pose),
        )


def _all(block: Block) -> Pose:
    return block.feet.after(block.pose)
