"""Another character, as one that touches it sees it."""

from dataclasses import dataclass

import numpy as np

from ..motion.arrays import Floats, resample
from ..motion.forces import Track
from ..motion.pose import Pose
from ..motion.touch.actor import Actor, Physique
from ..motion.touch.holding import Hold
from ..motion.touch.touches import NO_TOUCHES, Touches


@dataclass(frozen=True, eq=False)
class Partner:
    """If it holds the character in return, this is its motion before it does, and its contacts."""

    physique: Physique
    times: Floats
    pose: Pose
    placement: Floats
    travel: Floats
    touches: Touches = NO_TOUCHES
    help: float = 1.0
    prop: Track | None = None

    def hold(self, times: Floats) -> Hold:
        pose, placement, travel, touches = self.pose, self.placement, self.travel, self.touches
        if not np.array_equal(times, own := self.times):
            pose, touches = pose.resample(own, times), touches.resample(own, times)
            placement, travel = resample(placement, own, times), resample(travel, own, times)
        prop = self.prop and self.prop.at(times)
        actor = Actor(self.physique, pose, placement)
        return Hold(actor, travel, touches, self.help, prop, self.prop and self.prop.mount)
