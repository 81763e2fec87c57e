"""Finds the markup of a skeleton. Topology and geometry lead; names only tip the balance."""

from .figure import Figure
from .whole import detect

__all__ = ["Figure", "detect"]
