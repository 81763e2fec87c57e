"""States: plays one state at a time, and blends from each to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from ...motion.gait.key_poses import KeyPose
from ..kind import Context, Settings, Solver, Tier
from .settings import Plays, StatesSettings, When
from .solver import StatesSolver


@dataclass(frozen=True)
class States(StatesSettings, Settings):
    kind = "states"
    label = "States"
    description = "Switch between poses, clips and other layers, by parameters and triggers"
    tier = Tier.SOURCE
    may_wait = True

    def fills_scene(self) -> bool:
        return True

    def triggers(self) -> list[str]:
        names = dict.fromkeys(way.trigger for way in self.ways if way.when is When.TRIGGER)
        return list(filter(None, names))

    def emits(self) -> list[str]:
        return list(dict.fromkeys(state.fires for state in self.states if state.fires))

    def actions(self) -> list[str]:
        used = (state.action for state in self.states if state.plays is not Plays.LAYER)
        return list(dict.fromkeys(filter(None, used)))

    def key_poses(self) -> list[KeyPose]:
        posed = (state for state in self.states if state.plays is Plays.POSE and not state.action)
        return list(dict.fromkeys(state.pose for state in posed))

    def roles(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (state.wanted_role for state in self.states))))

    def cast(self, clips: Mapping[str, str]) -> Self:
        states = (
            replace(state, action=clips[state.wanted_role]) if state.wanted_role in clips else state
            for state in self.states
        )
        return replace(self, states=tuple(states))

    def nests(self) -> list[str]:
        return [state.layer for state in self.states if state.layer and state.plays is Plays.LAYER]

    def prepare(self, context: Context) -> Solver:
        return StatesSolver(self, context)
