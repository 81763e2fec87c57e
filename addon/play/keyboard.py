"""Gathers the keys and the mouse between two steps. Keys go by Blender's names for them."""

from dataclasses import asdict, dataclass, field

from .intent import CONTROLS, Intent
from .settings import PlaySettings


@dataclass(eq=False)
class Keyboard:
    moved: complex = 0j  # pixels, right and up
    _down: set[str] = field(default_factory=set)
    _pressed: set[str] = field(default_factory=set)
    _latched: set[str] = field(default_factory=set)

    def press(self, key: str) -> None:
        self._pressed |= {key} - self._down
        self._down.add(key)
        self._latched.discard(key)

    def release(self, key: str) -> None:
        self._down.discard(key)

    def latch(self) -> None:
        """Keep what is held until it is pressed again, so that the hands are free for a slider."""
        self._latched = set(self._down)

    def let_go(self) -> None:
        self._down, self._latched = set(), set()

    def intent(self, settings: PlaySettings) -> Intent:
        """Since the last one."""
        keys, down, pressed = asdict(settings.controls), self._down | self._latched, self._pressed
        look, self.moved, self._pressed = self.moved * settings.camera.sensitivity, 0j, set()
        return Intent(
            frozenset(control for control in CONTROLS if keys[control] in down),
            frozenset(control for control in CONTROLS if keys[control] in pressed),
            look,
            tuple(own.trigger for own in settings.trigger_keys if own.key in pressed),
        )


def bound(settings: PlaySettings) -> set[str]:
    return {*asdict(settings.controls).values(), *(own.key for own in settings.trigger_keys)}
