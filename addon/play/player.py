"""Runs a stack one frame at a time, on the very input that a recording of it will give."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..layers.block import Block
from ..layers.stack import Stack, Stage
from ..motion import posing, rotations, travel
from ..motion.arrays import Floats
from ..motion.body import Body
from ..motion.pose import Pose
from ..motion.signal import Event, Signal
from ..motion.skeleton import NONE
from ..work import finish


class Player:
    def __init__(self, body: Body, still: Block, first_frame: int, fps: float) -> None:
        """`still` is the character as it stands, and the first step shows it on `first_frame`."""
        self._body, self._still, self._first_frame, self._fps = body, still, first_frame, fps
        self._stages: list[Stage] = []
        self._states: dict[str, Any] = {}  # by layer id
        self._edited: set[str] = set()
        self._times, self._values = np.empty(256), dict[str, Floats]()
        self._opening: Block | None = None
        self.motions: list[Floats] = []
        self.events: tuple[Event, ...] = ()
        self.readouts: dict[str, Any] = {}

    def __len__(self) -> int:
        return len(self.motions)

    @property
    def frames(self) -> Floats:
        return np.arange(self._first_frame, self._first_frame + len(self), dtype=float)

    @property
    def time(self) -> float:
        return (self._first_frame + len(self) - 1) / self._fps

    @property
    def parameters(self) -> dict[str, Signal]:
        times = self._times[: len(self)]
        return {name: Signal(times, own[: len(self)]) for name, own in self._values.items()}

    def use(self, stack: Stack) -> None:
        """The layers that have not changed go on undisturbed."""
        old = {stage.layer.id: stage for stage in self._stages}
        self._stages = list(stack.stages)
        for place, stage in enumerate(stack.stages):
            before = old.get(stage.layer.id)
            if before and before.runs_like(stage):
                self._stages[place] = replace(stage, solver=before.solver)
            else:
                self._edited.add(stage.layer.id)
        self._states = {
            s.layer.id: self._states[s.layer.id] for s in self._stages if s.layer.id in self._states
        }

    def root_motion(self) -> Floats | None:
        """What a state's clip asks of the next step, in armature space."""
        running = [s for s in self._stages if s.layer.id in self._states.keys() - self._edited]
        until = self.time + 1.0 / self._fps
        asked = (s.solver.root_motion(self._states[s.layer.id], until) for s in reversed(running))
        return next((motion for motion in asked if motion is not None), None)

    def step(
        self, motion: Floats, values: Mapping[str, float], triggers: Mapping[str, float]
    ) -> Block:
        """`motion` is the rigid armature-space matrix that has carried the still to here."""
        self.motions.append(motion)
        self._note(values, triggers)
        times, pose = np.array([self.time]), self.carried(motion[None])
        self._opening = self._opening or Block.opening(
            self._body, times, pose, self._still.placement
        )
        block = self._opening.led(self._body, times, pose, self._still.placement)
        block = replace(block, parameters=self.parameters, events=self.events)
        for stage in self._stages:
            weights = np.array([stage.layer.weight])
            block, self._states[stage.layer.id] = stage.step(
                block, weights, self._state(stage, block)
            )
        return block

    def carried(self, motions: Floats) -> Pose:
        """Rounded as keys are, since the least difference could set a foot down a tick later."""
        body, skeleton = self._body, self._body.skeleton
        pose = travel.carry(body, posing.repeated(self._still.pose, len(motions)), motions)
        joints = skeleton.tops if body.root == NONE else [body.root]
        rest, keyed = skeleton.rest[:, joints], skeleton.channels(pose, joints)
        position, rotation = (own.astype(np.float32).astype(float) for own in keyed.channels[:2])
        pose.position[:, joints] = rest.position + rotations.rotate(rest.rotation, position)
        pose.rotation[:, joints] = rotations.multiply(rest.rotation, rotations.normalize(rotation))
        return pose

    def _state(self, stage: Stage, block: Block) -> Any:
        key = stage.layer.id
        if key in self._edited:
            self._edited.remove(key)
            is_new, solver = key not in self._states, stage.solver
            start = finish(
                solver.start(block) if is_new else solver.resume(block, self._states[key])
            )
            self._states[key], self.readouts[key] = start.state, start.readout
        return self._states[key]

    def _note(self, values: Mapping[str, float], triggers: Mapping[str, float]) -> None:
        """A trigger falls between two frames, so that the later one shows it."""
        row = len(self) - 1
        if row == len(self._times):
            self._times = np.tile(self._times, 2)
            self._values = {name: np.tile(own, 2) for name, own in self._values.items()}
        self._times[row], known = self.time, self._values
        self._values = {}
        for name, value in values.items():
            rounded = float(np.float32(value))
            own = known[name] if name in known else np.full(len(self._times), rounded)
            own[row], self._values[name] = rounded, own
        time = (self._first_frame + row - 0.5) / self._fps
        fired = (
            Event(time, name, float(np.float32(own))) for name, own in sorted(triggers.items())
        )
        self.events = (*self.events, *fired) if triggers else self.events
