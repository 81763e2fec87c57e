"""Poses the window for each of the manual's pictures. It runs in Blender, for `pictures.py`."""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy

from lissom import panels
from lissom.addon.blender.demo import SAMPLES
from support import stories, window


class Sitting(NamedTuple):
    sample: str
    frame: int
    panel: str = "layers"
    layer: int = 0


SITTINGS = {
    "sidebar": Sitting("landing", 52, "character"),
    "layers": Sitting("landing", 52),
    "springs": Sitting("springs", 66, layer=3),
    "locomotion": Sitting("locomotion", 120),
    "blending": Sitting("strafe", 60),
    "play": Sitting("play", 1, "play"),
    "pairs": Sitting("contacts", 50),
    "ragdoll": Sitting("ragdoll", 48, layer=1),
    "faces": Sitting("face", 100, "face"),
    "retargeting": Sitting("retarget", 30),
    "rigs": Sitting("rig", 5, "rig"),
    "export": Sitting("landing", 52, "output"),
}
FILM = {"layers": range(24, 80, 2), "ragdoll": range(10, 100, 2)}


def sit() -> Iterator[None]:
    names = sys.argv[sys.argv.index("--") + 1 :] or [*SITTINGS, "film"]
    packages = ".venvs/bpy-*/lib/python{}.{}/site-packages".format(*sys.version_info)
    sys.path += map(str, window.CHECKOUT.glob(packages))  # a checkout has no MuJoCo of its own
    yield from window.open_sidebar()
    for name in (name for name in names if name != "film"):
        yield from _arrange(SITTINGS[name])
        yield from _shoot(f"{name}.jpg")
    for number, (name, frames) in enumerate(FILM.items() if "film" in names else ()):
        yield from _arrange(SITTINGS[name])
        for frame in frames:
            bpy.context.scene.frame_set(frame)
            yield from _shoot(f"{number}{frame:03}.png")


def _arrange(sitting: Sitting) -> Iterator[None]:
    data, scene = bpy.data, bpy.context.scene
    data.batch_remove([*data.objects, *data.actions, *data.collections])
    obj: Any = SAMPLES[sitting.sample]()
    obj.lissom.layers_index = sitting.layer
    _show_only(f"LISSOM_PT_{sitting.panel}")
    yield from stories.solved()
    scene.frame_set(sitting.frame)
    space = window.view().spaces.active
    space.region_3d.view_camera_zoom, space.region_3d.view_camera_offset = 30, (0.05, 0)
    space.show_region_toolbar = space.overlay.show_text = space.show_gizmo = False
    bpy.context.preferences.system.viewport_aa = "FXAA"


def _show_only(name: str) -> None:
    """Python cannot open or close a panel, so the one that is wanted is registered by itself."""
    ours = [cls for cls in panels.CLASSES if cls.__name__.startswith("LISSOM_PT")]
    for cls in (cls for cls in reversed(ours) if cls.is_registered):
        bpy.utils.unregister_class(cls)
    for cls in ours:
        if cls is ours[0] or name in (cls.__name__, getattr(cls, "bl_parent_id", "")):
            cls.bl_options = getattr(cls, "bl_options", set()) - {"DEFAULT_CLOSED"}
            bpy.utils.register_class(cls)


def _shoot(name: str) -> Iterator[None]:
    yield from window.settle()
    area, height = window.view(), window.window().height
    place = f"{area.width}x{area.height}+{area.x}+{height - area.y - area.height}"
    print("SHOOT", name, place, flush=True)
    input()
