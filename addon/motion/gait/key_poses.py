"""The roles that the poses of a set can have."""

from enum import Enum


class KeyPose(Enum):
    STAND = "Stand"
    CROUCH = "Crouch"
    WALK_PASS = "Walk Pass"
    WALK_REACH = "Walk Reach"
    RUN_PASS = "Run Pass"
    RUN_REACH = "Run Reach"
    CROUCH_PASS = "Crouch Pass"
    CROUCH_REACH = "Crouch Reach"
    RISING = "Rising"
    FALLING = "Falling"
    FLIP_TUCK = "Flip Tuck"
    FORWARD_TUCK = "Forward Roll Tuck"
    SIDE_TUCK = "Side Roll Tuck"
    HANG = "Hang"


class Gait(Enum):
    WALK = "Walk"
    RUN = "Run"
    CROUCH = "Crouch Walk"

    @property
    def poses(self) -> tuple[KeyPose, KeyPose]:
        """Reach, then pass."""
        return KeyPose[f"{self.name}_REACH"], KeyPose[f"{self.name}_PASS"]


# Only a ledge needs the hang, so it is made when it is first edited.
THIRTEEN = tuple(role for role in KeyPose if role is not KeyPose.HANG)
