"""Markup: what the bones of a skeleton are for. Bones are given by name."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from .arrays import Floats


class Role(Enum):
    SPINE = "Spine"
    NECK = "Neck"
    HEAD = "Head"
    SHOULDER = "Shoulder"
    ARM = "Arm"
    LEG = "Leg"
    THUMB = "Thumb"
    FINGER = "Finger"
    TAIL = "Tail"
    OTHER = "Other"


class Side(Enum):
    CENTER = "Center"
    LEFT = "Left"
    RIGHT = "Right"


class Direction(Enum):
    """An axis of the armature's own space."""

    X = "X"
    Y = "Y"
    Z = "Z"
    NEGATIVE_X = "-X"
    NEGATIVE_Y = "-Y"
    NEGATIVE_Z = "-Z"

    @property
    def vector(self) -> Floats:
        return np.eye(3)["XYZ".index(self.value[-1])] * (-1.0 if "-" in self.value else 1.0)

    @staticmethod
    def nearest(vector: Floats) -> "Direction":
        return max(Direction, key=lambda direction: float(direction.vector @ vector))


LIMB_ROLES = (Role.ARM, Role.LEG)


@dataclass(frozen=True)
class Chain:
    role: Role
    side: Side
    first: str
    last: str
    middle: str = ""  # limbs: the shin or forearm
    end: str = ""  # limbs: the foot or hand, if there is one
    doubt: str = ""  # why the animator should check this chain


@dataclass(frozen=True)
class Markup:
    hips: str
    root: str  # carries the travel; empty if the skeleton has no such bone
    forward: Direction
    up: Direction
    size: float  # armature units: hip to ankle, or half the extent of what has no legs
    chains: tuple[Chain, ...]
    doubt: str = ""  # why the animator should check the axes
    girth: float = 0.0  # armature units: the width of the trunk's mesh; 0 if there is none
    sunk: float = 0.0  # armature units from the rest pose's soles up to the floor
