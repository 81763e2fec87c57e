"""The stack and its kinds of layer. Needs numpy only."""

from .blend_space import BlendSpace
from .clip import ClipLayer
from .contacts import Contacts
from .face import Expressions, LipSync, LivingFace
from .flip import Flip
from .impulse import Impulse
from .jump import Jump
from .kind import Settings
from .lean import Lean
from .ledge import Ledge
from .look import Look
from .modifier import Modifier
from .noise import Noise
from .plant_feet import PlantFeet
from .pose_spring import PoseSpring
from .ragdoll import Ragdoll
from .reach import Reach
from .retarget import Retarget
from .secondary import Secondary
from .spring_keys import SpringKeys
from .states import States
from .strafe import Strafe
from .stride import Stride
from .transitions import Transitions

KINDS: dict[str, type[Settings]] = {
    kind.kind: kind
    for kind in (
        Modifier,
        ClipLayer,
        PlantFeet,
        PoseSpring,
        SpringKeys,
        Impulse,
        Secondary,
        Stride,
        Lean,
        Jump,
        Flip,
        Look,
        Reach,
        Ledge,
        Strafe,
        BlendSpace,
        Noise,
        Expressions,
        LivingFace,
        LipSync,
        Retarget,
        States,
        Contacts,
        Transitions,
        Ragdoll,
    )
}
