"""One stay in Play. It borrows the character's preview, and changes nothing else."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Action

from ...errors import LissomError
from ...layers.block import Block
from ...layers.kind import Need
from ...layers.stack import Stack
from ...motion.world import Solid
from ...play.camera import Shot
from ...play.game import Game, PersonSpace
from ...play.intent import Intent
from ...play.settings import PlaySettings
from ...work import finish
from .. import bake, characters, live, preview
from ..capsules import Physiques
from ..characters import Character
from ..inputs import Input, Inputs
from ..properties import transfer
from ..sampling import sampler
from ..solve import Problem, Request
from . import recording


class Session:
    """It holds no Blender data, since that can go at any time."""

    def __init__(self, obj: Character) -> None:
        if reason := obstacle(obj):
            raise LissomError(reason)
        scene: Any = characters.scene_of(obj)
        self._uid, self.frame, self.is_recording = obj.session_uid, scene.frame_current, False
        self._constrained: set[int] = set()
        with live.quietly(obj):
            problem, solid = self._read(obj, look=True)
            self._given = given = problem.input
            still = Block.opening(given.body, np.zeros(1), given.still, given.sample.placement)
            physique = Physiques().of(obj, given.body, given.still)
            space = PersonSpace.of(physique, still.placement, scene.unit_settings.scale_length)
            self.game = Game(self.settings, space, still, solid, scene.frame_start, given.fps)
            self.game.restart_take(self._stack)
            self._adopt(obj, problem)
        self.fps, self.most_frames = given.fps, sampler.most_frames(given.binding.rig)

    @property
    def character(self) -> Character | None:
        found = (obj for obj in bpy.data.objects if obj.session_uid == self._uid)
        return next((obj for obj in found if obj.users_scene), None)

    def catch_up(self, obj: Character) -> None:
        """Take in the animator's edits. Raises `LissomError` if Play cannot go on."""
        if reason := obstacle(obj):
            raise LissomError(reason)
        is_edited, look = live.take_edits(obj)
        if not (is_edited or look):
            return
        with live.quietly(obj):
            problem, solid = self._read(obj, look=look)
            if not _is_same(problem.input, self._given):
                raise LissomError("The character's pose, place or markup was changed.")
            self.game.tune(self.settings, solid)
            self.game.player.use(self._stack)
            self._adopt(obj, problem)

    def record(self) -> None:
        self.is_recording = True
        self.game.restart_take(self._stack)

    def step(self, obj: Character, intent: Intent) -> tuple[Block, Shot]:
        return self.game.step(intent, {own.name: own.value for own in obj.lissom.parameters})

    def show(self, obj: Character, block: Block) -> None:
        binding, player = self._given.binding, self.game.player
        change = binding.change(block.pose, self._given.body.size)
        new = {*change.bones} - self._constrained
        self._constrained |= new
        with live.quietly(obj):
            preview.pose(obj, binding.rig, binding.sample.channels, change, new)
        live.hold(obj, replace(self._status, readouts=player.readouts, played=player.time))

    def keep(self, obj: Character) -> Action:
        with live.quietly(obj):
            return recording.write(obj, self._given, self.game.player)

    def close(self) -> None:
        live.release(self._uid)

    def _read(self, obj: Character, *, look: bool) -> tuple[Problem, Solid | None]:
        scene, solver = characters.scene_of(obj), live.solver(obj)
        layers = [layer.read() for layer in obj.lissom.layers if layer.kind]
        faces = [layer for layer in layers if Need.FACE in layer.settings.needs()]
        played = [layer for layer in layers if layer not in faces]
        request = Request(self.frame, self.frame, layers=played, is_played=True)
        problem = finish(solver.pose(obj, scene, request, look=look))
        self.settings: PlaySettings = transfer.read(obj.lissom.play)
        self._stack: Stack = problem.stack
        self.triggers = {name for layer in played for name in layer.settings.triggers()}
        ahead = [stage for stage in self._stack.stages if stage.solver.needs_future]
        self._stack.stages = [stage for stage in self._stack.stages if stage not in ahead]
        for layer in (*faces, *(stage.layer for stage in ahead)):
            self._stack.warnings[layer.id] = ["Play leaves it out, but it shows in a take."]
        return problem, solid_of(obj, solver.inputs)

    def _adopt(self, obj: Character, problem: Problem) -> None:
        preview.unkey(obj, problem.input.binding.rig)
        self._constrained.clear()
        stack = self._stack
        self._status = live.Status(
            tuple(problem.input.body.warnings),
            stack.warnings,
            nested=stack.nested,
            uncast=stack.uncast,
        )
        live.hold(obj, self._status)


def obstacle(obj: Character) -> str:
    """Why the character cannot be played, or an empty string."""
    if reason := characters.obstacle(obj):
        return reason
    if not characters.is_character(obj) or not obj.lissom.layers:
        return "Use Make Playable first, or add layers."
    if bake.shows_bake(obj):
        return "Return to Source first."
    if obj.lissom.edited_pose:
        return "Finish editing the pose first."
    return "" if obj.lissom.live else "Turn Live on first."


def solid_of(obj: Character, inputs: Inputs) -> Solid | None:
    world = obj.lissom.play.world
    found = inputs.ground(obj, characters.scene_of(obj), world) if world else None
    if isinstance(found, str):
        raise LissomError(found)
    return found


def _is_same(one: Input, other: Input) -> bool:
    return one is other or (
        (one.markup, one.fps) == (other.markup, other.fps)
        and one.binding.rig.skeleton.names == other.binding.rig.skeleton.names
        and not one.still.differs(other.still).any()
        and np.array_equal(one.sample.placement, other.sample.placement)
    )
