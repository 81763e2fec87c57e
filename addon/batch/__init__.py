"""Runs one command over many files, each in a worker process. It does not import bpy."""
