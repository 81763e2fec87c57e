"""Helpers for the tests: scenes to start from, and measurements of what Blender evaluates."""
