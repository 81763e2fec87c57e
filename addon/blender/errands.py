"""What a worker process does with each file of a batch."""

import json
import os
import runpy
import shutil
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import bpy

from ..batch import workers
from ..batch.tasks import Outcome, Task
from ..errors import LissomError
from ..formats import files
from ..layers.delivery import Engine, Format
from ..work import finish
from . import characters, checks, engine, jobs, markup, rule_files
from .characters import Character
from .checks import Finding
from .files import export, opening
from .game import shipping, verifying
from .properties import transfer


def serve() -> NoReturn:
    engine.start()
    for line in sys.stdin:
        workers.reply(perform(Task(**json.loads(line))))
    opening.remove_temporary_folder()
    os._exit(0)  # Python's own shutdown can hang


def perform(task: Task) -> Outcome:
    do = {"export": _export, "check": _check, "retarget": _retarget}[task.command]
    try:
        return do(Path(task.file), task.options)
    except Exception as error:
        text = str(error) if isinstance(error, LissomError) else f"{type(error).__name__}: {error}"
        return Outcome(
            task.file, text if Path(task.file).name in text else f"'{task.file}': {text}"
        )


def _export(file: Path, options: Mapping[str, Any]) -> Outcome:
    cast, stem = _open(file, options), Path(options["stem"])
    outcome = Outcome(str(file), read=_dependencies(file))
    for obj in cast:
        markup.ensure(obj)
        plan = transfer.read(obj.lissom.export)
        plan = replace(
            plan,
            engine=Engine[options["engine"].upper()],
            format=Format[(options["format"] or "automatic").upper()],
            separate=plan.separate or options["separate"],
            tolerance=plan.tolerance if options["tolerance"] is None else options["tolerance"],
        )
        name = stem.name if obj == cast[0] else f"{stem.name}_{files.file_stem(obj.name)}"
        shipment = finish(shipping.ship(obj, plan, stem.parent, name))
        outcome.written.extend(str(stem.parent / own) for own in shipment.written)
        outcome.warnings.extend(shipment.warnings)
        verdicts = finish(verifying.verify(obj, shipment, stem.parent)) if options["verify"] else []
        outcome.findings.extend(
            _entry(obj, Finding(str(own), own.frame, check="verify"))
            for own in verdicts
            if not own.is_sound
        )
    return outcome


def _check(file: Path, options: Mapping[str, Any]) -> Outcome:
    for script in options["checks"]:
        _load_checks(script)
    rules = rule_files.read(Path(options["rules"])) if options["rules"] else None
    cast = _open(file, options)
    outcome = Outcome(str(file), read=[*_dependencies(file), options["rules"], *options["checks"]])
    can_save = file.suffix.lower() == ".blend"
    for obj in cast:
        was_bare = not characters.is_character(obj) and not obj.is_property_set("lissom")
        found = [
            own if can_save else replace(own, fix=None) for own in finish(checks.run(obj, rules))
        ]
        fixes = [own for own in found if own.fix and options["fix"]]
        for finding in fixes:
            assert finding.fix is not None
            finding.fix()
        left = finish(checks.run(obj, rules)) if fixes else found
        texts = {own.message for own in left}
        outcome.findings.extend(
            _entry(obj, own, fixed=True) for own in fixes if own.message not in texts
        )
        outcome.findings.extend(_entry(obj, own) for own in left)
        if was_bare:
            obj.property_unset("lissom")
    if any(own["fixed"] for own in outcome.findings):
        outcome.written.append(str(shutil.copy2(file, _backup_of(file))))
        export.save_blend(file, keeps_paths=True)
    return outcome


def _retarget(file: Path, options: Mapping[str, Any]) -> Outcome:
    out, target = Path(f"{options['stem']}.{options['format']}"), Path(options["target"])
    chosen = {name: options[name] for name in ("clip", "mapping", "fps", "ik", "planting")}
    warnings = jobs.retarget(file, target, out, **chosen)
    read = [str(target), options["mapping"], *_dependencies(file), *_dependencies(target)]
    return Outcome(str(file), warnings=warnings, read=read, written=[str(out)])


def _open(file: Path, options: Mapping[str, Any]) -> list[Character]:
    """Its characters, the main one first; or else its armature."""
    opening.open_file(file, runs_scripts=options["run_scripts"])
    scene: Any = bpy.context.scene
    main = opening.main_armature(file)
    return [
        main,
        *(obj for obj in characters.among(scene.objects) if obj != main and not obj.library),
    ]


def _dependencies(file: Path) -> list[str]:
    buffers = file.parent.glob("*.bin") if file.suffix.lower() == ".gltf" else ()
    return [*bpy.utils.blend_paths(absolute=True), *map(str, buffers)]


def _entry(obj: Character, finding: Finding, *, fixed: bool = False) -> dict[str, Any]:
    return {
        "character": obj.name,
        "check": finding.check,
        "message": finding.message,
        "frame": finding.frame,
        "fixable": finding.fix is not None,
        "fixed": fixed,
    }


def _backup_of(file: Path) -> Path:
    """An earlier one is never replaced."""
    options = (file.with_name(f"{file.name}.bak{number or ''}") for number in range(sys.maxsize))
    return next(path for path in options if not path.exists())


@cache
def _load_checks(script: str) -> None:
    runpy.run_path(script)
