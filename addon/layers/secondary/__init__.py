"""Secondary Motion: chains that swing in answer to the motion below."""

from dataclasses import dataclass

from ..kind import Context, Need, Settings, Solver, Tier
from .settings import SecondarySettings
from .solver import SecondarySolver


@dataclass(frozen=True)
class Secondary(SecondarySettings, Settings):
    kind = "secondary"
    label = "Secondary Motion"
    description = "Let the selected bones swing and follow through: tails, ears, hair, capes, limbs"
    tier = Tier.FOLLOWING

    def needs(self) -> set[Need]:
        wanted = {Need.CAPSULES: self.body, Need.FIELDS: self.force_fields}
        return {need for need, is_wanted in wanted.items() if is_wanted}

    def prepare(self, context: Context) -> Solver:
        return SecondarySolver(self, context)
