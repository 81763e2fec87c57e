"""The one place that imports MuJoCo, and only once a ragdoll is used."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from ...errors import LissomError


def load() -> Any:
    try:
        return import_module("mujoco")
    except (ImportError, OSError) as error:
        raise LissomError(
            "The Ragdoll needs MuJoCo; install the zip for your platform, or the package"
            " mujoco-core."
        ) from error


@contextmanager
def quiet() -> Iterator[None]:
    """Or it would write its warnings to a file in the working folder."""
    mujoco = load()
    before = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda _text: None)
    try:
        yield
    finally:
        mujoco.set_mju_user_warning(before)
