"""Builds rig components on an armature, and carries its motion onto them and back."""
