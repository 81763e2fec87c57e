"""Makes and fills a character's sets of key poses."""

from collections.abc import Mapping, Sequence
from typing import Any

from bpy.types import Action

from ..errors import LissomError
from ..layers.clip import ClipLayer
from ..layers.kind import Context
from ..layers.layer import Layer
from ..layers.schema import MOST_ITEMS, Refers
from ..layers.sets import AnimationSet
from ..layers.stride import Stride
from ..layers.stride.settings import PACES
from ..motion.gait import cycle, starting
from ..motion.gait.key_poses import THIRTEEN, Gait, KeyPose
from ..motion.gait.space import HUMAN_LEG, PlanSpace
from ..motion.pose import Pose
from ..work import finish
from . import characters, inheritance, lists, markup, poses, solve, stack
from .characters import Character
from .inputs import Input
from .properties import edits, naming, transfer


def active(obj: Character) -> Any | None:
    return stack.item_at(obj.lissom.poses.sets, obj.lissom.poses.sets_index)


def slot(obj: Character, role: KeyPose) -> Any:
    """In the active set, which is made if there is none."""
    slots = (active(obj) or add(obj, "Base")).slots
    found = next((one for one in slots if one.role == role.name), None)
    if found is None:
        found = naming.append(slots)
        found.role = role.name
    return found


def fill(obj: Character, role: str) -> None:
    """Select the active set's own entry for a role, which is made if there is none."""
    own = active(obj) or add(obj, "Base")
    if role not in own.clips:
        lists.add(obj, own.path_from_id("clips"), copy_active=False)
        own.clips[-1].name = role
    own.clips_index = own.clips.find(role)


def add(obj: Character, name: str) -> Any:
    """A set that inherits everything from the active one, and takes its place."""
    markup.ensure(obj)
    stored, parent = obj.lissom.poses, getattr(active(obj), "name", "")
    if len(stored.sets) >= MOST_ITEMS:
        raise LissomError(f"A character can have at most {MOST_ITEMS} sets of poses.")
    transfer.write(stored.sets.add(), AnimationSet(name, parent))
    stored.sets_index = len(stored.sets) - 1
    return active(obj)


def remove(obj: Character) -> None:
    """Its actions stay in the file, and its variants pass to its parent."""
    stored, gone = obj.lissom.poses, transfer.read(active(obj))
    try:
        stored.sets.remove(stored.sets_index)
    except TypeError as error:
        raise LissomError(
            f"'{gone.name}' comes from the linked file, so it cannot be removed here."
        ) from error
    for other in stored.sets:
        other.parent = gone.parent if other.parent == gone.name else other.parent
    stored.sets_index = max(0, stored.sets_index - 1)
    edits.notify(obj)


def lacking(obj: Character) -> list[KeyPose]:
    """Those of the thirteen that are still the built-in ones."""
    present = inheritance.repertory(obj).actions if characters.is_character(obj) else {}
    return [role for role in THIRTEEN if role not in present]


def create(obj: Character) -> list[Action]:
    """Write the built-in poses that the set lacks as actions."""
    markup.ensure(obj)
    given, _ = _read(obj, [])
    return _store(obj, given, {role: starting.pose(given.body, role) for role in lacking(obj)})


def make_own(obj: Character, role: KeyPose) -> Action:
    """The set's own action for a pose, to write to. Any other action is copied, and not touched."""
    action = slot(obj, role).action
    if action and poses.is_editable(action):
        return action
    found = inheritance.repertory(obj)
    name = found.actions.get(role, "")
    is_there = name in found.borrowed or bool(transfer.find_block(Refers.ACTION, name))
    given, context = _read(obj, [name] * is_there)
    pose = context.key_pose(role) if is_there else starting.pose(given.body, role)
    return _store(obj, given, {role: pose})[0]


def rip(obj: Character, action: Action, gait: Gait) -> list[Action]:
    """Take a gait's two poses from a cycle, and give the Stride layers its speed and step."""
    markup.ensure(obj)
    given, context = _read(obj, [action.name_full])
    if not given.body.legs:
        raise LissomError("The character has no legs; add them under Character if it should.")
    found = cycle.from_clip(given.body, context.clip(action.name_full))
    keys = found.keys[0:1], found.keys[[round(cycle.MID_STANCE * len(found.keys))]]
    space = PlanSpace.of(given.body, given.sample.placement, context.surroundings.meters_per_unit)
    for layer in obj.lissom.layers:
        if layer.kind == Stride.kind:
            pace = getattr(layer.stride, PACES[gait])
            pace.speed = found.speed * space.tempo * HUMAN_LEG
            pace.step, pace.contact = 50 * found.stride, 100 * found.contact
    return _store(obj, given, dict(zip(gait.poses, keys, strict=True)))


def _read(obj: Character, actions: Sequence[str]) -> tuple[Input, Context]:
    return finish(solve.study(obj, [Layer(ClipLayer(action=name)) for name in actions]))


def _store(obj: Character, given: Input, by_role: Mapping[KeyPose, Pose]) -> list[Action]:
    if not by_role:
        return []
    owner = active(obj) or add(obj, "Base")
    prefix = owner.name if owner.parent else obj.name
    names = [f"{prefix} {role.value}" for role in by_role]
    actions: list[Any] = poses.write(obj, given, Pose.join(list(by_role.values())), names)
    for role, action in zip(by_role, actions, strict=True):
        slot(obj, role).action = action
    return actions
