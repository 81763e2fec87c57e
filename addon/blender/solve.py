"""Solves a character's stack over a range of frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from bpy.types import Action, Scene

from ..errors import LissomError
from ..layers.block import Block
from ..layers.contacts import contact
from ..layers.kind import Context, Lead, Need
from ..layers.layer import Layer
from ..layers.retarget import borrowing
from ..layers.stack import Memo, Stack, Stage, audible
from ..layers.transitions import Transitions, supply
from ..motion import matrices
from ..motion.arrays import Floats, length
from ..motion.gait.wheel import Wheel
from ..motion.rigs.binding import Change
from ..motion.signal import Signal
from ..motion.touch.touches import Touches
from ..play import pilot
from ..work import Work, portion
from . import (
    capsules,
    characters,
    contacts,
    inheritance,
    markup,
    own_keys,
    recipes,
    signals,
    triggers,
    versions,
)
from .action_reader import OWN_PREFIX, ActionReader
from .capsules import Physiques
from .characters import Character
from .face import stored as stored_face
from .face.inputs import FaceInput
from .inputs import Input, Inputs, clip_names
from .partners import Partners
from .performers import Performers
from .properties import transfer
from .properties.reading import LayerReader
from .sampling import sampler

_ONLY_ACTIVE = "The partner moves with the active action only; bake the pair on this one first."


@dataclass(frozen=True)
class Request:
    first: int
    last: int
    action: Action | None = None  # plays in place of the active one, which still gives the timing
    clip: Action | None = None  # plays and gives the timing, as if it were active and alone
    held: Mapping[str, float] = field(default_factory=dict)  # parameters, at one value
    layers: Sequence[Layer] | None = None  # in place of the character's own
    dragged_at: float | None = None  # the frame at which sliders count as they stand, keyed or not
    is_played: bool = False  # solve as Play does, whatever the action


@dataclass(frozen=True, eq=False)
class Solution:
    input: Input
    stack: Stack
    block: Block
    change: Change
    face: FaceInput | None

    @property
    def is_playable(self) -> bool:
        return self.input.is_played or self.block.parameters.keys() >= {*pilot.PARAMETERS}

    @property
    def warnings(self) -> list[str]:
        """Those about the character as a whole."""
        of_face = [*self.face.warnings, *self.face.left_alone(self.block.face)] if self.face else []
        return [*self.input.body.warnings, *self.change.warnings, *of_face]

    @property
    def layer_warnings(self) -> dict[str, list[str]]:
        """By layer id."""
        found, fired = dict(self.stack.warnings), {event.name for event in self.block.events}
        fired.update(pilot.TRIGGERS if self.is_playable else ())
        for layer in (stage.layer for stage in self.stack.stages):
            fired.update(layer.settings.emits())  # it may have no cause to, which is no fault
            idle = [name for name in layer.settings.triggers() if name not in fired]
            found[layer.id] = found[layer.id] + [
                f"There is no trigger '{n}' to play at."
                for n in idle
                if not layer.settings.may_wait
            ]
        return found

    def wheel(self) -> Wheel | None:
        block, body = self.block, self.input.body
        if not block.stepping.stride.any():
            return None
        frames = block.placement @ block.travel @ matrices.compose(body.home, body.rest_axes)
        return Wheel(block.times, frames, block.stepping.phase, block.stepping.stride)

    def foot_error(self) -> float:
        """How far a planted foot is from its place at worst, in scene units."""
        feet = self.block.feet
        gaps = self.input.body.balls(self.block.pose) - feet.ball
        gaps = length(matrices.apply_to_vectors(self.block.placement[:, None], gaps))
        return float(gaps[feet.contact > 0.999].max(initial=0.0))


@dataclass(frozen=True, eq=False)
class Problem:
    """Everything read from Blender; solving it touches no Blender data."""

    input: Input
    stack: Stack
    block: Block
    weights: dict[str, Floats]
    memo: Memo
    face: FaceInput | None
    is_dragged: bool  # see `Request.dragged_at`

    def solve(self) -> Work[Block]:
        return self.stack.solve(self.block, self.weights, self.memo)


class Solver:
    """Solves one character again and again, redoing only what an edit calls for."""

    def __init__(self) -> None:
        self.inputs, self._performers = Inputs(), Performers(Solver)
        self._partners, self._physiques = Partners(Solver), Physiques()
        self._layers, self._memo, self._memo_key = LayerReader(), Memo(), None
        self._last: tuple[Block, Input, Change] | None = None
        self._with_face: tuple[Block, Change] | None = None

    def pose(
        self, obj: Character, scene: Scene, request: Request, *, look: bool = True
    ) -> Work[Problem]:
        """Without `look`, only Lissom's own settings are taken to have changed."""
        characters.require_usable(obj)
        if look or not self.inputs.has_looked:
            tidy(obj)
            self.inputs.look(obj)
            for cache in (self._performers, self._partners, self._physiques, self._layers):
                cache.suspect()
        sampling = self.inputs.main(
            obj,
            scene,
            request.first,
            request.last,
            request.action or request.clip,
            alone=request.clip is not None,
            is_played=request.is_played
            or characters.is_played(request.clip or characters.active_action(obj)),
        )
        given = yield from portion(sampling, 0.0, 0.8)
        stored = obj.lissom
        if unknown := [layer.name for layer in stored.layers if not layer.kind]:
            raise LissomError(f"The layer '{unknown[0]}' needs a newer Lissom; update the add-on.")
        layers = request.layers
        layers = [*map(self._layers.read, stored.layers)] if layers is None else layers
        if any(Need.CAPSULES in layer.settings.needs() for layer in layers) and not stored.capsules:
            capsules.fit(obj)
        layers = inheritance.cast(obj, layers)
        gathering = self.context(obj, scene, given, audible(layers), request.clip)
        context = yield from portion(gathering, 0.8, 1.0)
        if given.is_played:
            context = replace(context, is_played=True, lead=Lead.TRAVEL)

        reader = sampler.reader_for(obj, request.clip)
        parameters = {
            entry.name: signals.over_time(given, reader, own_keys.value_path(index), entry.value)
            for index, entry in enumerate(obj.lissom.parameters)
        }
        parameters |= {
            name: Signal.constant(request.held[name]) for name in request.held.keys() & parameters
        }
        weights = {
            layer.id: signal(given.block.times)
            for index, layer in enumerate(stored.layers)
            for signal in [
                signals.over_time(given, reader, own_keys.weight_path(index), layer.weight)
            ]
        }
        events = triggers.events(obj, given.fps, request.clip)
        playing = {"", *(layer.id for layer in audible(layers))}
        held = [own for own in contacts.read(obj, request.clip) if own.layer in playing]
        touches = contact.touches(held, given.sample.frames, given.fps)
        if not request.clip and (of_nla := contacts.of_strips(obj, given.sample.frames, given.fps)):
            touches = Touches.sum([touches, of_nla])
        block = replace(given.block, parameters=parameters, events=events, touches=touches)
        face, is_dragged = self.inputs.face, False
        if face:
            sliders, is_dragged = signals.sliders(obj, given, reader, request.dragged_at)
            context = replace(context, face=replace(context.acting, sliders=sliders))
            block = replace(block, face=face.rows)
        key: Any = (
            given,
            context.clips,
            context.grounds,
            context.surroundings,
            face and (face, context.acting.recordings),
            block.events,
            {grip: track.tobytes() for grip, track in touches.tracks.items()},
            {name: (own.times.tobytes(), own.values.tobytes()) for name, own in parameters.items()},
        )
        if key != self._memo_key:
            self._memo, self._memo_key = Memo(), key
        stack = Stack(layers, context, parameters)
        return Problem(given, stack, block, weights, self._memo, face, is_dragged)

    def context(
        self,
        obj: Character,
        scene: Scene,
        given: Input,
        layers: Sequence[Layer],
        active: Action | None = None,
    ) -> Work[Context]:
        context = yield from portion(self.inputs.context(obj, scene, given, layers, active), 0, 0.5)
        repertory, clips = context.surroundings.poses, dict(context.clips)
        borrowed = [c for n in clip_names(layers, repertory) if (c := repertory.borrowed.get(n))]
        castings = [casting for layer in layers for casting in layer.settings.castings()]
        cast = yield from portion(self._performers.gather(obj, scene, castings + borrowed), 0.5, 1)
        context = replace(context, performances=cast)
        if any(Need.PHYSIQUE in layer.settings.needs() for layer in layers):
            context = replace(context, physique=self._physiques.of(obj, given.body, given.still))
        names = [name for layer in layers for name in layer.settings.partners()]
        if active and names:
            context = replace(context, partners=dict.fromkeys(names, _ONLY_ACTIVE))
        else:
            gathering = portion(self._partners.gather(obj, scene, names), 1, 1)
            context = replace(context, partners=(yield from gathering))
        for casting in borrowed:
            try:
                clips[casting.title] = borrowing.clip(
                    given.body,
                    context.performance(casting),
                    casting,
                    given.fps,
                    context.has_controls,
                )
            except LissomError as error:
                clips[casting.title] = str(error)
            yield 1.0
        context = replace(context, clips=clips)
        for title, recipe in supply.wanted(layers).items():
            clips[title] = supply.clip_of(recipe, context)
            yield 1.0
        return context

    def conclude(self, problem: Problem, block: Block) -> Solution:
        given = problem.input
        if not all(np.isfinite(channel).all() for channel in block.pose.channels):
            raise LissomError("The pose holds values that are not numbers; check its keys.")
        if (
            not self._last
            or self._last[1] is not given
            or block.pose.differs(self._last[0].pose).any()
        ):
            self._last = block, given, given.binding.change(block.pose, given.body.size)
        change, face = self._last[2], problem.face
        if face and (not self._with_face or self._with_face[0] is not block):
            self._with_face = block, face.with_bones(block.face, given.binding, change)
        change = self._with_face[1] if face and self._with_face else change
        return Solution(given, problem.stack, block, change, face)

    def solve(self, obj: Character, scene: Scene, request: Request) -> Work[Solution]:
        problem = yield from portion(self.pose(obj, scene, request), 0.0, 0.7)
        block = yield from portion(problem.solve(), 0.7, 1.0)
        return self.conclude(problem, block)

    def perform(self, obj: Character, scene: Scene) -> Work[tuple[Input, Block]]:
        """What the character shows over the scene's range, for another to retarget."""
        problem = yield from portion(self.pose(obj, scene, scene_request(scene)), 0.0, 0.7)
        return problem.input, (yield from portion(problem.solve(), 0.7, 1.0))

    def until(
        self, obj: Character, scene: Scene, layer: Layer
    ) -> Work[tuple[Block, Stage, Floats]]:
        """What reaches a Contacts layer; the layer with no partner; and its share of each joint."""
        layers = [own.read() for own in obj.lissom.layers if own.kind]
        layers = layers[: [own.id for own in layers].index(layer.id)]
        alone = replace(layer, settings=replace(layer.settings, partner=""), mute=False)
        request = replace(scene_request(scene), layers=[*layers, alone])
        problem = yield from portion(self.pose(obj, scene, request), 0.0, 0.7)
        stack = problem.stack
        if not stack.stages or stack.stages[-1].layer.id != layer.id:
            raise LissomError(f"'{obj.name}': {stack.warnings[layer.id][0]}")
        stage = stack.stages.pop()
        block = yield from portion(problem.solve(), 0.7, 1.0)
        weights = problem.weights[layer.id] * block.factor(layer.weight_parameter)
        return block, stage, np.clip(weights, 0.0, 1.0)[:, None] * stage.mask


def study(
    obj: Character, layers: Sequence[Layer], solver: Solver | None = None
) -> Work[tuple[Input, Context]]:
    """The character on one frame, with all that some layers would need if it had them."""
    scene: Any = characters.scene_of(obj)
    solver, frame = solver or Solver(), scene.frame_start
    problem = yield from portion(solver.pose(obj, scene, Request(frame, frame, layers=())), 0, 0)
    return problem.input, (yield from solver.context(obj, scene, problem.input, layers))


def scene_request(scene: Scene) -> Request:
    """The scene's range, with its preview range if that reaches further."""
    first, last = scene.frame_start, scene.frame_end
    if scene.use_preview_range:
        first, last = min(first, scene.frame_preview_start), max(last, scene.frame_preview_end)
    return Request(first, last)


def tidy(obj: Character) -> None:
    """Catch up with what the animator has renamed or assigned."""
    versions.keep_override(obj)
    markup.follow_renames(obj)
    for layer in obj.lissom.layers:
        if layer.kind:
            transfer.remember_names(layer.settings)
        if layer.kind == Transitions.kind:
            recipes.mark_stale(obj, layer)
    transfer.remember_names(obj.lissom.poses)
    transfer.remember_names(obj.lissom.export)
    transfer.remember_names(obj.lissom.play)
    if stored_face.is_set_up(obj):
        stored_face.follow_renames(obj)
    triggers.adopt(obj)
    reader = ActionReader.playing(obj.animation_data)
    if reader.action and (
        triggers.stored(obj) or any(p.startswith(OWN_PREFIX) for p, _ in reader.keys)
    ):
        own_keys.claim(obj, reader.action)
