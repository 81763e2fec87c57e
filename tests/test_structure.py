"""Rules that hold for the whole source."""

import ast
import graphlib
import importlib.util

import bpy
import pytest

import lissom
from lissom import operators
from lissom.addon.layers import KINDS
from lissom.panels.kinds import PANELS
from support import recipes
from support.data import CHECKOUT

BLENDER = {"bpy", "mathutils", "addon_utils", "bpy_extras", "gpu", "gpu_extras", "blf"}
BASE = {"addon.errors", "addon.text", "addon.work"}
MAY_IMPORT = {
    "addon.motion": BASE,
    "addon.formats": BASE | {"addon.motion"},
    "addon.layers": BASE | {"addon.motion"},
    "addon.play": BASE | {"addon.motion", "addon.layers"},
    "addon.rigging": BASE | {"addon.motion", "addon.layers", "addon.formats"},
    "addon.batch": BASE | {"addon.formats"},
    "addon.blender": BASE
    | BLENDER
    | {"addon.motion", "addon.formats", "addon.layers", "addon.play", "addon.batch"}
    | {"addon.rigging"},
    "operators": BLENDER | {"addon"},
    "panels": BLENDER | {"addon"},
}


def imports_of(path, nodes=ast.walk):
    package = ".".join(["top", *path.relative_to(CHECKOUT).parts[:-1]])
    for node in nodes(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_run_one_way(package):
    allowed = tuple(f"{name}." for name in (package, *MAY_IMPORT[package]))
    paths = list((CHECKOUT / package.replace(".", "/")).rglob("*.py"))
    assert paths
    assert not [
        (path.name, name)
        for path in paths
        for name in imports_of(path)
        if name.split(".")[0] in {"top", *BLENDER}
        and not f"{name.removeprefix('top.')}.".startswith(allowed)
    ]


def test_no_modules_import_each_other():
    paths = {
        ".".join(["top", *path.relative_to(CHECKOUT).with_suffix("").parts]): path
        for folder in ("addon", "operators", "panels")
        for path in (CHECKOUT / folder).rglob("*.py")
    }

    def needs(path):
        names = set(imports_of(path, ast.iter_child_nodes))
        return (names | {name.rpartition(".")[0] for name in names}) & paths.keys()

    sorter = graphlib.TopologicalSorter({name: needs(path) for name, path in paths.items()})
    assert len(list(sorter.static_order())) == len(paths)


def test_every_kind_has_a_panel_and_a_recipe():
    assert KINDS.keys() == PANELS.keys() == recipes.RECIPES.keys()


def test_every_setting_and_button_has_a_tooltip():
    def silent(kind):
        for entry in kind.properties:
            if entry.identifier in ("rna_type", "name") or entry.is_hidden:
                continue
            if isinstance(getattr(entry, "fixed_type", None), bpy.types.PropertyGroup):
                yield from silent(entry.fixed_type)
            elif not entry.description:
                yield f"{kind.identifier}.{entry.identifier}"

    assert not list(silent(bpy.types.Object.bl_rna.properties["lissom"].fixed_type))
    for cls in operators.CLASSES:
        kind = getattr(bpy.ops.lissom, cls.bl_idname.removeprefix("lissom.")).get_rna_type()
        assert kind.description
        assert not list(silent(kind))


def test_the_reference_lists_every_public_name():
    text = (CHECKOUT / "docs" / "scripting.md").read_text(encoding="utf-8")
    names = [*lissom.__all__, *(cls.bl_idname.removeprefix("lissom.") for cls in operators.CLASSES)]
    assert not [name for name in [*names, *KINDS] if f"`{name}" not in text]
