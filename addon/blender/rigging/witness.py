"""Has Blender pose a few frames before and after a change, and tells if the skeleton has moved.

numpy knows each action only by itself, and knows nothing of the animator's own constraints.
"""

import numpy as np

from ...motion import matrices
from ...motion.arrays import Floats, length, unit
from ...motion.gait.space import HUMAN_LEG
from ...motion.rigs import mechanics
from ...work import finish
from .. import characters
from ..characters import Character
from ..sampling import dependencies, describe
from ..sampling.stepping import Recording
from . import clips, stored

_TOLERANCE, _FRAMES = 0.1, 9  # centimeters and degrees; how many are looked at


class Witness:
    def __init__(self, obj: Character) -> None:
        scene, action = characters.scene_of(obj), characters.active_action(obj)
        ends = [
            end
            for strip in dependencies.strips_of(obj)
            for end in (strip.frame_start, strip.frame_end)
        ]
        if action:
            span, cycles = clips.span_of(obj, action)
            ends += [*span, *[scene.frame_end] * cycles]
        ends = ends or [scene.frame_current]
        self._obj, self._frames = obj, np.unique(np.linspace(min(ends), max(ends), _FRAMES).round())
        self._before = {} if stored.unplayable(obj) else self._joints()

    def warnings(self) -> list[str]:
        obj, now = self._obj, self._joints() if self._before else {}
        unit_cm = 100 * HUMAN_LEG / obj.lissom.markup.size

        def error(name: str) -> tuple[float, float]:
            old, new = self._before[name], now[name]
            axes = (unit(own[:, :3, :3].swapaxes(1, 2)) for own in (old, new))
            turned = np.degrees(length(next(axes) - next(axes)).max())
            return float(length(matrices.origin(new - old)).max()) * unit_cm, float(turned)

        worst = max(now.keys() & self._before.keys(), key=lambda name: max(error(name)), default="")
        if not worst or max(error(worst)) <= _TOLERANCE:
            return []
        cause = "Uneven scale, a constraint of your own, or a cycle in a space can"
        cause = "NLA strips that blend can" if dependencies.is_layered(obj) else cause
        far, turned = error(worst)
        return [f"'{worst}' has moved by {far:.1f} cm and {turned:.1f} degrees. {cause} do that."]

    def _joints(self) -> dict[str, Floats]:
        rig = describe.rig_of(self._obj)
        recording = Recording(
            self._frames, len(rig.bones), sum(len(b.links) for b in rig.bones), []
        )
        finish(recording.complete(self._obj, characters.scene_of(self._obj), None, None))
        return mechanics.joints_in(rig, recording.posed)
