"""Lissom: procedural motion layers for any armature.

Nothing is imported until it is needed, so `lissom --help` and test collection work without bpy.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .addon.api.faces import (
        add_lip_sync,
        adopt_vrm_expressions,
        bake_living_expressions,
        capture_expression,
        load_expressions,
        save_expressions,
        set_up_face,
    )
    from .addon.api.files import apply, bake, demo, lipsync, retarget
    from .addon.api.moves import (
        bake_camera,
        bake_directions,
        create_poses,
        generate_six,
        make_playable,
        record_take,
        retarget_all,
        walk_transitions,
    )
    from .addon.api.output import (
        add_check,
        bake_action,
        check,
        export_character,
        export_clips,
        verify_export,
    )
    from .addon.api.pairs import (
        add_contact,
        add_transition_states,
        bake_transition,
        detect_contacts,
        generate_table,
        generate_transitions,
        record_contacts,
        retarget_pair,
        try_sizes,
    )
    from .addon.api.rigs import (
        add_component,
        add_grip,
        apply_template,
        center_gravity,
        controls_of,
        load_grips,
        remove_component,
        remove_rig,
        save_grips,
        save_template,
        set_space,
        snap_to_grip,
        swap_driver,
        swap_model,
        switch_limb,
        update_rig,
    )
    from .addon.api.setup import (
        add_demo_character,
        add_layer,
        add_parameter,
        add_preset,
        add_trigger,
        adopt_vrm_springs,
        refresh,
        remove_all,
        set_up_character,
    )
    from .addon.blender.checks import Finding
    from .addon.errors import LissomError

__all__ = [
    "Finding",
    "LissomError",
    "add_check",
    "add_component",
    "add_contact",
    "add_demo_character",
    "add_grip",
    "add_layer",
    "add_lip_sync",
    "add_parameter",
    "add_preset",
    "add_transition_states",
    "add_trigger",
    "adopt_vrm_expressions",
    "adopt_vrm_springs",
    "apply",
    "apply_template",
    "bake",
    "bake_action",
    "bake_camera",
    "bake_directions",
    "bake_living_expressions",
    "bake_transition",
    "capture_expression",
    "center_gravity",
    "check",
    "controls_of",
    "create_poses",
    "demo",
    "detect_contacts",
    "export_character",
    "export_clips",
    "generate_six",
    "generate_table",
    "generate_transitions",
    "lipsync",
    "load_expressions",
    "load_grips",
    "make_playable",
    "record_contacts",
    "record_take",
    "refresh",
    "register",
    "remove_all",
    "remove_component",
    "remove_rig",
    "retarget",
    "retarget_all",
    "retarget_pair",
    "save_expressions",
    "save_grips",
    "save_template",
    "set_space",
    "set_up_character",
    "set_up_face",
    "snap_to_grip",
    "swap_driver",
    "swap_model",
    "switch_limb",
    "try_sizes",
    "unregister",
    "update_rig",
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
    from .addon import errors
    from .addon.api import faces, files, moves, output, pairs, rigs, setup

    homes = (errors, faces, files, moves, output, pairs, rigs, setup)
    found = (getattr(home, name, None) for home in homes)
    return next(filter(callable, found))
