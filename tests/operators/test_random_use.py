"""No order of buttons, edits, undo and deleting may raise, or leave the preview out of date."""

import os

import pytest

from lissom.addon.blender import presets
from support import monkey

CALLS = 2000
SEED = int(os.environ.get("LISSOM_TEST_SEED", "1"))


@pytest.mark.slow
def test_two_thousand_random_calls(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(presets, "user_folder", lambda: tmp_path / "presets")
    monkey.set_stage()
    user = monkey.Monkey(SEED, tmp_path)
    try:
        while user.calls < CALLS:
            user.act()
            if len(user.log) % 20 == 0:
                user.check()
            # Blender only prints what goes wrong in a handler or in a property's update.
            assert "Traceback" not in "".join(capfd.readouterr())
    except Exception as error:
        error.add_note("\n".join(user.log[-8:]))
        raise
