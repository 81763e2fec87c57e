"""Faces in Blender: setting one up, capturing its poses, and giving it lines to speak."""
