"""Worker processes, which a damaged file can crash or hang without harm to the others."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .tasks import Outcome, Task

_REPLY = "\0lissom "  # tells a reply from whatever else Blender prints
_MOST_TASKS = 200  # Blender's importers leak a little
# The package may be an extension, whose name only its own Blender can import.
_START = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("lissom", {init!r})
sys.modules["lissom"] = module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
from lissom.addon.blender.errands import serve
serve()
"""

_own = threading.local()
_running: set["_Worker"] = set()


def perform(task: Task, seconds: float) -> Outcome:
    """In this thread's worker, which is replaced if it has ended."""
    worker = getattr(_own, "worker", None)
    if worker not in _running or worker is None:
        worker = _own.worker = _Worker()
    return worker.perform(task, seconds)


def dismiss_all() -> None:
    for worker in list(_running):
        worker.dismiss(patience=1.0)


def reply(outcome: Outcome) -> None:
    """From within a worker."""
    os.write(1, b"\n")
    with open(1, "w", closefd=False) as pipe:
        pipe.write(_REPLY + json.dumps(asdict(outcome)) + "\n")


class _Worker:
    def __init__(self) -> None:
        script = _START.format(init=str(Path(__file__).parents[2] / "__init__.py"))
        program = sys.modules["bpy"].app.binary_path if "bpy" in sys.modules else ""
        start = (
            [program, "-b", "--factory-startup", "--python-expr"]
            if program
            else [sys.executable, "-P", "-c"]
        )
        # The workers share the cores, so each keeps numpy to one.
        self._process: Any = subprocess.Popen(
            [*start, script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            text=True,
            errors="replace",
        )
        self._count = 0
        _running.add(self)

    def perform(self, task: Task, seconds: float) -> Outcome:
        is_late = threading.Event()
        timer = threading.Timer(seconds, lambda: (is_late.set(), self._process.kill()))
        timer.start()
        try:
            with suppress(OSError, ValueError):
                print(json.dumps(asdict(task)), file=self._process.stdin, flush=True)
                for line in self._process.stdout:
                    if line.startswith(_REPLY):
                        return Outcome(**json.loads(line.removeprefix(_REPLY)))
            self.dismiss(patience=0.0)
        finally:
            timer.cancel()
            self._count += 1
            if self._count >= _MOST_TASKS or is_late.is_set():
                self.dismiss(patience=5.0)
        cause = f"took over {seconds:g} seconds" if is_late.is_set() else "crashed Blender"
        return Outcome(task.file, f"'{task.file}' {cause}.")

    def dismiss(self, patience: float) -> None:
        _running.discard(self)
        with suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._process.wait(patience)
        self._process.kill()
        self._process.wait()
