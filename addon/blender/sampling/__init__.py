"""Turns a rig and its animation into arrays, without ever stepping the animator's scene."""
