"""Character files in and out, through Blender's own importers and exporters."""
