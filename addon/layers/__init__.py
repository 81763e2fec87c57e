"""The stack and its kinds of layer. Needs numpy only."""

from .clip import ClipLayer
from .kind import Settings
from .modifier import Modifier
from .plant_feet import PlantFeet

KINDS: dict[str, type[Settings]] = {kind.kind: kind for kind in (Modifier, ClipLayer, PlantFeet)}
