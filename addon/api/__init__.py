"""The public Python functions. Each raises `LissomError`, with one sentence, for unusable input."""
