"""The sample character and its scenes, all built from code."""
