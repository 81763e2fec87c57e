"""Exports a character's list of clips for a game engine, and reads the result back."""
