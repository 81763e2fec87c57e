"""Locomotion: key poses, and the plan of steps that carries them along a route.

The plan has a space of its own; see `space.PlanSpace`.
"""
