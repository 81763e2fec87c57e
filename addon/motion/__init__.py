"""The mathematics of motion. Needs numpy only, and knows nothing of Blender."""
