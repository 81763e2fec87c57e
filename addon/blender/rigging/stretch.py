"""Reads and keys a rig's controls over some frames of the active action."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ...errors import LissomError
from ...motion.arrays import Floats
from ...motion.pose import Pose
from ...motion.rigs import mechanics
from ...motion.rigs.kit import Kit, Switch
from ...motion.rigs.rig import Rig
from ...work import Work, finish
from .. import action_reader, characters, markup
from ..action_writer import Track
from ..characters import Character
from ..properties import edits
from ..sampling import dependencies, describe
from . import clips, keys
from .clips import Seen

Frames = tuple[int | None, int | None]  # the first and the last; None is that end of the clip
WHOLE: Frames = (None, None)


@dataclass(frozen=True, eq=False)
class Stretch:
    """Some frames of the active action, or the pose if there is none."""

    obj: Character
    kit: Kit
    seen: Seen
    span: tuple[int, int] | None  # of the whole clip; None if these frames are all of it

    @staticmethod
    def of(obj: Character, frames: Frames) -> Work["Stretch"]:
        action_reader.forget()
        markup.follow_renames(obj)
        rig, action, scene = (
            describe.rig_of(obj),
            characters.active_action(obj),
            characters.scene_of(obj),
        )
        if rig.kit is None:
            raise LissomError("The rig is not as its components would build it; use Update Rig.")
        if action and action.library:
            raise LissomError(f"The action '{action.name}' is linked; make it local first.")
        if dependencies.is_layered(obj):
            raise LissomError(
                "Controls are keyed in one action; mute the NLA's strips, or Bake first."
            )
        ends, cycles = clips.span_of(obj, action) if action else ((0, 0), False)
        chosen, span = None, None
        if action and (frames != WHOLE or (cycles and _is_led(rig))):
            ends = (*ends, scene.frame_start, scene.frame_end) if cycles else ends
            first = math.floor(min(ends)) if frames[0] is None else frames[0]
            last = max(math.ceil(max(ends)), first) if frames[1] is None else frames[1]
            if last < first:
                raise LissomError(f"The range ends on frame {last}, before it starts on {first}.")
            chosen, span = (
                (first, last),
                (math.floor(min(*ends, first)), math.ceil(max(*ends, last))),
            )
        seen = yield from clips.see(obj, rig, action, chosen)
        if seen.is_plain:
            raise LissomError(f"The action '{action.name}' keys the bones; use Update Rig first.")
        return Stretch(obj, rig.kit, seen, span)

    def see_again(self) -> Seen:
        """The same frames, whether or not the keys written since still close a cycle."""
        action_reader.forget()
        obj, frames = self.obj, self.seen.sample.frames
        rig, action = describe.rig_of(obj), characters.active_action(obj)
        return finish(clips.see(obj, rig, action, (frames[0], frames[-1])))

    def control(self, component: str, part: str) -> str:
        found = (n for n, p in self.kit.pieces.items() if p.key.startswith(f"{component}/{part}/"))
        return next(name for name in found if self.kit.is_free(name))

    def rematch(
        self,
        *,
        moved: Mapping[str, Floats] | None = None,
        fresh: Collection[str] = (),
        under: Seen | None = None,
    ) -> None:
        """Every other control stays where it was. `under` is the same frames with new switches."""
        seen, now = self.seen, under or self.seen
        channels = seen.sample.rig.channels.copy()
        for bone in (seen.rig.skeleton.index[name] for name in fresh):
            channels[:, bone] = Pose.identity(len(channels))
        kept = {name: seen.of(name) for name in self.kit.pieces if self.kit.is_free(name)}
        run = mechanics.fitted(
            seen.rig, channels, now.sample.rig.switches, seen.joints, kept | dict(moved or {}),
            fresh=fresh, outside=now.of,
        )  # fmt: skip
        self.key(run.channels, cuts=under is not None)

    def key(self, channels: Pose, *, cuts: bool = False) -> None:
        obj, rig, old = self.obj, self.seen.rig, self.seen.sample.rig.channels
        for bone, name in enumerate(rig.skeleton.names):
            new, piece = channels[:, bone], self.kit.pieces.get(name)
            if not self.kit.is_free(name) or mechanics.is_same(new, old[:, bone], rig):
                continue
            if characters.active_action(obj):
                frames, free = self.seen.sample.frames, piece.free if piece else "lrs"
                self._write(
                    [*keys.tracks(obj, name, frames, new, free, old.rotation[0, bone])], cuts
                )
            else:
                keys.pose(obj, name, new)
        obj.update_tag(refresh={"OBJECT", "DATA", "TIME"})
        edits.notify(obj)

    def set(self, switch: Switch, value: float) -> None:
        if characters.active_action(self.obj):
            self._write([keys.switch_track(switch, self.seen.sample.frames, value)], cuts=True)
        else:
            self.obj.pose.bones[switch.bone][switch.name] = value

    def move(self, control: str, wanted: Floats) -> None:
        """What hangs from it goes along."""
        seen = self.seen
        given = seen.rig, seen.sample.rig.channels, seen.sample.rig.switches
        self.key(mechanics.Run(*given, wanted={control: wanted}, outside=seen.of).channels)

    def _write(self, tracks: list[Track], cuts: bool) -> None:
        action = characters.active_action(self.obj)
        if self.span is None:
            keys.overwrite(self.obj, action, tracks, cycles=self.seen.cycles)
        for track in tracks if self.span else ():
            assert self.span
            keys.splice(self.obj, action, track, self.span, cuts=cuts)


def _is_led(rig: Rig) -> bool:
    """Whether a control follows another object, which need not repeat as a cycle does."""
    assert rig.kit
    return any(rule.outside for piece in rig.kit.pieces.values() for rule in piece.rules)
