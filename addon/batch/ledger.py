"""Remembers outcomes in the user's cache, so that unchanged work is not done again."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from ..errors import LissomError
from ..formats import files
from .tasks import Outcome, Task


def recall(task: Task) -> Outcome | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads(_page(task).read_text(encoding="utf-8"))
        outcome = Outcome(**kept["outcome"])
        if kept["stamps"] == _stamps(outcome):
            return replace(outcome, is_unchanged=True)
    return None


def note(task: Task, outcome: Outcome) -> None:
    """A failure may not happen again, and a fix has changed the file."""
    if not outcome.error and not any(own["fixed"] for own in outcome.findings):
        with suppress(OSError, LissomError), files.replacing(_page(task)) as draft:
            page = {"outcome": asdict(outcome), "stamps": _stamps(outcome)}
            draft.write_text(json.dumps(page), encoding="utf-8")


def _page(task: Task) -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    name = hashlib.sha256(json.dumps(asdict(task), sort_keys=True).encode()).hexdigest()
    return Path(home or os.path.expanduser("~/.cache"), "lissom", f"{name[:32]}.json")


def _stamps(outcome: Outcome) -> list[str]:
    return [_own_stamp(), *map(_stamp, (outcome.file, *outcome.read, *outcome.written))]


def _stamp(path: str | Path) -> str:
    status = os.stat(path) if os.path.exists(path) else None
    return f"{status.st_size} {status.st_mtime_ns}" if status else ""


@cache
def _own_stamp() -> str:
    """Another Lissom may do the work differently."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256("".join(map(_stamp, sources)).encode()).hexdigest()
