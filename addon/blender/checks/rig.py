"""Checks that a rig and its model are as their template and their file now say."""

from collections.abc import Iterator

from ...errors import LissomError
from ...work import finish
from ..rigging import editing, swapping
from .registry import Finding, Subject


def model(subject: Subject) -> Iterator[Finding]:
    obj = subject.character
    try:
        if path := swapping.changed_model(obj):
            text = f"The model '{path.name}' has changed since it was swapped in."
            yield Finding(text, fix=lambda: swapping.swap_file(obj, path, copy_weights=False))
    except LissomError as error:
        yield Finding(str(error))


def rig(subject: Subject) -> Iterator[Finding]:
    obj = subject.character
    try:
        if cause := editing.outdated(obj):
            yield Finding(cause, fix=lambda: finish(editing.update(obj)))
    except LissomError as error:
        yield Finding(str(error))
