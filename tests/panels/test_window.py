"""The sidebar in a real window, worked with a simulated mouse. The stories are in `support`."""

import os

import bpy
import pytest

from support import processes
from support.data import CHECKOUT

pytestmark = pytest.mark.skipif(
    not (bpy.app.binary_path and os.environ.get("DISPLAY")),
    reason="it needs the Blender program and a display; see tools/dev.py test-program",
)


@pytest.mark.parametrize(
    "story",
    [
        "the_main_job",
        "every_panel_draws",
        "escape_stops_a_bake",
        "the_dial_is_dragged",
        "the_character_is_played",
    ],
)
def test_story(story):
    script = (
        f"import sys; sys.path.insert(0, {str(CHECKOUT / 'tests')!r});"
        f"from support import window; window.start('support.stories', {story!r})"
    )
    options = ["--factory-startup", "-p", 0, 0, 700, 1800, "--enable-event-simulate"]
    done = processes.run([bpy.app.binary_path, *options, "--python-expr", script])
    printed = done.stdout + done.stderr
    # Blender only prints what goes wrong in a timer or while it draws.
    assert not [word for word in ("Traceback", "not found", "unknown operator") if word in printed]
    assert f"{story} ended" in printed
