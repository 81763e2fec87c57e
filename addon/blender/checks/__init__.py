"""The problem spotter: checks that find known faults, and fixes where one is safe."""

from . import data, keys, motion, rig
from .registry import CHECKS, Finding, Scope, Subject, add, run

__all__ = ["CHECKS", "Finding", "Scope", "Subject", "add", "run"]

# A stale preview comes first, before anything else has solved.
CHECKS.update(
    {
        "stale_preview": data.stale_preview,
        "version": data.version,
        "markup": data.missing_markup,
        "references": data.references,
        "model": rig.model,
        "rig": rig.rig,
        "scale": data.uneven_scale,
        "rotation_mode": keys.rotation_modes,
        "quaternion_flip": keys.quaternion_flips,
        "names": motion.names,
        "slide": motion.slide,
        "penetration": motion.penetration,
        "seam": motion.seams,
        "pop": motion.pops,
        "metrics": motion.metrics,
    }
)
