"""Blends clips so that their feet stay in step, and on the ground.

Lengths are in leg lengths. Places and velocities along the ground are complex numbers; see `plane`.
"""
