"""A body as rigid segments with joint limits and muscles. Only `engine` imports MuJoCo."""
