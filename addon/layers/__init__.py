"""The stack and its kinds of layer. Needs numpy only."""

from .clip import ClipLayer
from .impulse import Impulse
from .kind import Settings
from .modifier import Modifier
from .plant_feet import PlantFeet
from .pose_spring import PoseSpring
from .secondary import Secondary
from .spring_keys import SpringKeys

KINDS: dict[str, type[Settings]] = {
    kind.kind: kind
    for kind in (Modifier, ClipLayer, PlantFeet, PoseSpring, SpringKeys, Impulse, Secondary)
}
