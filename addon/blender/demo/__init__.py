"""The sample character and its scenes, all built from code."""

from . import landing, locomotion, springs

# Each fills the current scene, which should be empty.
SAMPLES = {"landing": landing.build, "springs": springs.build, "locomotion": locomotion.build}
