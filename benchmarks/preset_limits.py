"""Every built-in preset on every public character, measured on the skin."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import Figure

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import preset_sweep


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("LISSOM_TEST_SCRATCH", scratch)
        presets = preset_sweep.names() + preset_sweep.GET_UPS
        found = {
            f"{preset} on {Path(name).stem}": added
            for name in preset_sweep.characters()
            for preset, added in preset_sweep.trials(name, presets)
        }
    for what, most in preset_sweep.LIMITS._asdict().items():
        values = {name: round(getattr(added, what), 1) for name, added in found.items()}
        missed = {name: value for name, value in values.items() if value > most}
        measured = f"{len(found) - len(missed)} of {len(found)}, but for {missed}"
        yield Figure(f"Presets within the limit: {what}", measured, f"all, at {most}")
