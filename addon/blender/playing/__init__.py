"""Play inside Blender: the session, its take, its camera, and the stack that it starts from."""
