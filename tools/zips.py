"""Builds the extension's zips. Those for one platform hold MuJoCo, which is fetched and never kept
in the repository. Run it through `dev.py build`, which gives it Blender's builder.
"""

import argparse
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
WHEELS = CHECKOUT / ".venvs" / "wheels"
MUJOCO = "mujoco-core==4.2.0"

# Blender's name for each platform that MuJoCo is built for, and pip's.
PLATFORMS = {
    "linux-x64": "manylinux_2_28_x86_64",
    "macos-arm64": "macosx_11_0_arm64",
    "windows-x64": "win_amd64",
}
# Blender 4 does not choose between the wheels of two Pythons, so each has a zip of its own.
PYTHONS = {"3.11": ("blender-4.2-to-5.0", "5.1.0"), "3.13": ("blender-5.1-on", "")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builder", type=Path)
    parser.add_argument("--all", action="store_true", help="for every platform, not only this one")
    parser.add_argument("--out", type=Path, default=CHECKOUT / "dist")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    manifest = (CHECKOUT / "blender_manifest.toml").read_text(encoding="utf-8")
    stem = f"lissom-{tomllib.loads(manifest)['version']}"
    _build(options.builder, CHECKOUT, options.out / f"{stem}-without-ragdoll.zip")
    for name in (own for own in PLATFORMS if options.all or own == _this_platform()):
        for python, (label, newest) in PYTHONS.items():
            with tempfile.TemporaryDirectory() as folder:
                _stage(Path(folder), manifest, name, python, newest)
                _build(options.builder, Path(folder), options.out / f"{stem}-{name}-{label}.zip")


def _this_platform() -> str:
    system = {"Darwin": "macos"}.get(platform.system(), platform.system().lower())
    return f"{system}-{'arm64' if platform.machine().lower() in ('arm64', 'aarch64') else 'x64'}"


def _stage(folder: Path, manifest: str, name: str, python: str, newest: str) -> None:
    skipped = shutil.ignore_patterns(".*", "__pycache__", "dist", "sample_blends")
    shutil.copytree(CHECKOUT, folder, ignore=skipped, dirs_exist_ok=True)
    kept = WHEELS / f"{MUJOCO.partition('==')[2]}-{name}-{python}"
    if not any(kept.glob("*.whl")):
        target = [
            "--platform",
            PLATFORMS[name],
            "--python-version",
            python,
            "--only-binary",
            ":all:",
        ]
        _run("-m", "pip", "download", "-q", "--no-deps", *target, "--dest", kept, MUJOCO)
    wheel = next(kept.glob("*.whl"))
    shutil.copytree(kept, folder / "wheels")
    lines = [f'platforms = ["{name}"]', f'wheels = ["./wheels/{wheel.name}"]']
    lines += [f'blender_version_max = "{newest}"'] * bool(newest)
    (folder / "blender_manifest.toml").write_text("\n".join([*lines, manifest]), encoding="utf-8")


def _build(builder: Path, source: Path, path: Path) -> None:
    _run(builder, "build", "--source-dir", source, "--output-filepath", path)


def _run(*arguments: str | Path) -> None:
    if code := subprocess.call([sys.executable, *arguments]):
        sys.exit(code)


if __name__ == "__main__":
    main()
