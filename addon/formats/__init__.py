"""Files that Lissom reads and writes itself. Nothing here needs Blender."""
