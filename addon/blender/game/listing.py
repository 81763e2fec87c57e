"""Fills a character's list of clips."""

from ...errors import LissomError
from ...layers.delivery import ExportClip
from ...layers.schema import MOST_ITEMS
from .. import characters
from ..characters import Character
from ..files import opening
from ..properties import naming, transfer


def add_all(obj: Character) -> int:
    """Key poses are left out. Returns how many were added."""
    stored = obj.lissom.export
    present = {entry.action for entry in stored.clips}
    actions = {
        name: action
        for name, action in opening.clips_of(obj).items()
        if action not in present
        and (action.frame_range[1] > action.frame_range[0] or characters.is_baked(action))
    }
    if len(stored.clips) + len(actions) > MOST_ITEMS:
        raise LissomError(f"The list holds at most {MOST_ITEMS} entries.")
    for name, action in actions.items():
        entry = ExportClip(opening.bare_name(name, obj), action=action.name_full)
        transfer.write(naming.append(stored.clips), entry)
    return len(actions)
