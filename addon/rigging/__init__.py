"""Rig components: what they are, and the bones that each one adds. Needs numpy only."""
