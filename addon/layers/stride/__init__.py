"""Stride: walks, runs and crouches along the travel, from key poses or from cycles."""

from dataclasses import dataclass

from ..kind import Context, Solver
from .settings import StrideSettings
from .solver import StrideSolver


@dataclass(frozen=True)
class Stride(StrideSettings):
    def prepare(self, context: Context) -> Solver:
        return StrideSolver(self, context)
