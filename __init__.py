"""Lissom: procedural motion layers for any armature.

Nothing is imported until it is needed, so `lissom --help` and test collection work without bpy.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .addon.api import (
        Finding,
        add_check,
        add_demo_character,
        add_layer,
        add_lip_sync,
        add_parameter,
        add_preset,
        add_trigger,
        adopt_vrm_expressions,
        adopt_vrm_springs,
        apply,
        bake,
        bake_action,
        bake_camera,
        bake_directions,
        bake_living_expressions,
        capture_expression,
        check,
        create_poses,
        demo,
        export_character,
        export_clips,
        generate_six,
        lipsync,
        load_expressions,
        make_playable,
        record_take,
        refresh,
        remove_all,
        retarget,
        retarget_all,
        save_expressions,
        set_up_character,
        set_up_face,
        verify_export,
        walk_transitions,
    )
    from .addon.errors import LissomError

__all__ = [
    "Finding",
    "LissomError",
    "add_check",
    "add_demo_character",
    "add_layer",
    "add_lip_sync",
    "add_parameter",
    "add_preset",
    "add_trigger",
    "adopt_vrm_expressions",
    "adopt_vrm_springs",
    "apply",
    "bake",
    "bake_action",
    "bake_camera",
    "bake_directions",
    "bake_living_expressions",
    "capture_expression",
    "check",
    "create_poses",
    "demo",
    "export_character",
    "export_clips",
    "generate_six",
    "lipsync",
    "load_expressions",
    "make_playable",
    "record_take",
    "refresh",
    "register",
    "remove_all",
    "retarget",
    "retarget_all",
    "save_expressions",
    "set_up_character",
    "set_up_face",
    "unregister",
    "verify_export",
    "walk_transitions",
]


def register() -> None:
    """Add Lissom's properties, operators and panels to Blender."""
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .addon import api, errors

    return errors.LissomError if name == "LissomError" else getattr(api, name)
