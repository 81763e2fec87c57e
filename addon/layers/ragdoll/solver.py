"""Plays each fall of the range in turn, and blends from it back into the animation."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ...errors import LissomError
from ...motion import matrices, posing, rotations
from ...motion.arrays import Floats, flatten, lerp, smoothstep
from ...motion.clip import Clip
from ...motion.pose import Pose
from ...motion.ragdoll import engine
from ...motion.ragdoll.figure import Figure
from ...motion.signal import Event
from ...motion.touch.actor import Physique
from ...work import Work, portion
from .. import overlay
from ..block import Block, mix
from ..kind import Context, Solver, Start
from .falling import Fall
from .settings import RagdollSettings, RigidBody

_USUAL_FALL = 4.0  # seconds that a clip is lengthened by, if it never recovers
_LYING = 0.7  # the most that the spine points up, of one who needs a clip to get up


class RagdollSolver(Solver):
    has_state = needs_future = True
    rides_on_motion = False

    def __init__(self, settings: RagdollSettings, context: Context) -> None:
        engine.load()
        assert context.physique
        self._mask = np.ones(len(context.body.skeleton)) if context.mask is None else context.mask
        self._settings, self._context, self._body = settings, context, context.body
        self.reads, self._figure = context.physique, figure_of(context.physique, settings.bodies)
        self._is_loose = self._mask[self._figure.joints] > 0
        if not self._is_loose.any():
            raise LissomError("The mask holds none of the body's trunk or limbs.")
        if settings.obstacles:
            context.obstacles(settings.obstacles)
        if settings.hangs:
            context.track(settings.target)
        names = (settings.face_down, settings.face_up) if settings.recovers else ("", "")
        self._clips = [context.clip(name) if name else None for name in names]
        known = {self._body.skeleton.names[joint] for joint in self._figure.joints}
        lost = (own.bone for own in settings.bodies if own.bone not in known)
        self.warnings = [f"The ragdoll has no body for the bone '{name}'." for name in lost][:3]

    def settles_at(self, events: Sequence[Event]) -> float:
        own, clips = self._settings, (clip.duration for clip in self._clips if clip)
        lasts = (
            own.duration + 2 * own.blend + max(clips, default=0) if own.recovers else _USUAL_FALL
        )
        return (
            max((e.time for e in events if e.name == own.trigger), default=-np.inf)
            + own.delay
            + lasts
        )

    def start(self, whole: Block) -> Work[Start]:
        settings, block, warnings = self._settings, whole, list[str]()
        waiting, (first, last) = whole.fired(settings.trigger), whole.times[[0, -1]]
        while waiting:
            start = max(
                min([waiting[0].time + settings.delay, *(e.time for e in waiting[1:2])]), first
            )
            hits, end = [replace(waiting.pop(0), time=start)], np.inf
            end = start + settings.duration if settings.recovers else end
            while waiting and waiting[0].time < end:
                hits.append(waiting.pop(0))
                end = max(end, hits[-1].time + settings.duration)
            if start >= last:
                break
            given = settings, self._context, self._figure, self._is_loose, block
            fall = Fall(*given, start, min(end + settings.blend, last), hits)
            try:
                shares = ((time - first) / (last - first) for time in (start, fall.end))
                fallen, failed = yield from portion(fall.run(), *shares)
            except LissomError as error:
                return Start(whole, [str(error)])
            if failed is not None:
                frame = failed * self._context.surroundings.fps
                warnings.append(
                    f"The simulation became unstable on frame {frame:.0f}, and holds from there."
                )
            block = self._joined(block, fallen, start, end)
        return Start(block, warnings)

    def step(self, block: Block, state: Any) -> tuple[Block, Any]:
        first = int(np.searchsorted(state.times, block.times[0]))
        return state[first : first + len(block)], state

    def _joined(self, block: Block, fallen: Block, start: float, end: float) -> Block:
        body, times = self._body, block.times
        shown = replace(fallen.at(times), placement=block.placement, face=block.face)
        if body.legs:
            is_loose = self._mask[[leg.upper for leg in body.legs]] > 0
            feet = block.feet.following(body, block.pose, shown.pose)
            shown = replace(shown, feet=replace(feet, contact=feet.contact * ~is_loose))
        if self._is_loose[0]:
            ones = np.ones(len(block))
            shown = replace(shown, stepping=replace(shown.stepping, aloft=ones, fitted=ones))
        if end < times[-1]:
            after = (
                self._risen(block, fallen.at(np.array([end])), end) if self._is_loose[0] else block
            )
            share = smoothstep(times - end, 0.0, self._settings.blend)
            blended = mix(body, shown, after, np.repeat(share[:, None], len(body.skeleton), axis=1))
            if self._is_loose[0]:  # or the limbs would swing through the ground
                rows = (share > 0) & (share < 1)
                lying, risen, own = (
                    self._lowest(one.pose[rows]) for one in (shown, after, blended)
                )
                rise = np.zeros(len(times))
                rise[rows] = np.maximum(lerp(lying, risen, share[rows]) - own, 0.0)
                posing.shift_hips(body, blended.pose, np.outer(rise, body.up))
            shown = shown.where(share > 0, blended).where(share >= 1, after)
        return block.where(times > start, shown)

    def _lowest(self, pose: Pose) -> Floats:
        """The height of the lowest point of the skin."""
        joints, heights = self._figure.joints, list[Floats]()
        rows = self._body.up @ self._body.skeleton.matrices(pose, joints)[..., :3, :]
        for number, own in enumerate(map(self._figure.physique.capsule, joints)):
            points = own.ends if own.outline is None else own.outline
            heights.append((rows[:, number, :3] @ points.T).min(axis=1) + rows[:, number, 3])
        return np.min(heights, axis=0)

    def _risen(self, block: Block, lying: Block, end: float) -> Block:
        """The animation, moved to where the body lies, after any clip that gets it up."""
        body, blend, times = self._body, self._settings.blend, block.times
        _, forward, spine = self._trunk(lying)
        clip = self._clips[int(forward @ body.up > 0)] if spine @ body.up < _LYING else None
        if clip is None:
            below = block.at(np.array([end]))
            return block.moved(body, np.broadcast_to(self._onto(below, lying), block.travel.shape))
        resumed = end + max(clip.duration - blend, 0.0)
        first = self._playing(block[:1], clip, np.zeros(1), np.eye(4))
        place = self._onto(first, lying, along_spine=True)
        getting_up = self._playing(block, clip, np.clip(times - end, 0.0, clip.duration), place)
        stood = place @ clip.travel_at(np.array([resumed - end]))
        motion = stood @ matrices.inverse(block.at(np.array([resumed])).travel)
        onward = block.moved(body, np.broadcast_to(motion, block.travel.shape))
        share = smoothstep(times - resumed, 0.0, blend)
        return mix(body, getting_up, onward, np.repeat(share[:, None], len(body.skeleton), axis=1))

    def _playing(self, block: Block, clip: Clip, at: Floats, place: Floats) -> Block:
        block = block.moved(self._body, place @ clip.travel_at(at) @ matrices.inverse(block.travel))
        shares = np.tile(overlay.shares(self._body, clip), (len(block), 1))
        return mix(self._body, block, overlay.replaced(self._body, block, clip, at), shares)

    def _trunk(self, sample: Block) -> Floats:
        """The right, forward and up of the hips' anatomy."""
        return rotations.to_matrix(self._figure.orientations(sample.pose)[0, 0]).T

    def _onto(self, sample: Block, lying: Block, *, along_spine: bool = False) -> Floats:
        """The level motion that brings a sample's hips over those of the body, facing alike."""
        body, axis = self._body, 2 * (along_spine and not self._body.is_on_all_fours)
        own, wanted = (flatten(self._trunk(one)[axis], body.up) for one in (sample, lying))
        angle = np.arctan2(np.cross(own, wanted) @ body.up, own @ wanted)
        turn = rotations.from_vector(angle * body.up)
        here, there = (
            body.skeleton.matrices(one.pose, [body.hips])[0, 0, :3, 3] for one in (sample, lying)
        )
        grounds = (matrices.apply_to_points(one.travel[0], body.home) for one in (sample, lying))
        rise = -(next(grounds) - next(grounds)) @ body.up
        return matrices.compose(
            flatten(there - rotations.rotate(turn, here), body.up) + rise * body.up, turn
        )


@lru_cache(maxsize=16)
def figure_of(physique: Physique, bodies: tuple[RigidBody, ...] = ()) -> Figure:
    usual, names = Figure.of(physique), physique.body.skeleton.names
    chosen = {own.bone: own for own in bodies}
    segments = list(usual.segments)
    for number, segment in enumerate(segments):
        if own := chosen.get(names[segment.joint]):
            limits = np.sort([own.lowest, own.highest], axis=0) * bool(number)
            segments[number] = replace(segment, mass=own.mass, limits=limits)
    return Figure(physique, segments)
