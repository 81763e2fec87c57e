"""The three layers of a face: Expressions, Living Face and Lip Sync."""

from .expressions import Expressions
from .lip_sync import LipSync
from .living import LivingFace

__all__ = ["Expressions", "LipSync", "LivingFace"]
