"""Contacts: plays the contacts of the clips below, on a partner or a prop of any size."""

from dataclasses import dataclass

from ..kind import Context, Need, Settings, Solver, Tier
from ..schema import Refers, Unit, setting
from .solver import ContactsSolver


@dataclass(frozen=True)
class Contacts(Settings):
    kind = "contacts"
    label = "Contacts"
    description = "Keep hands and feet on a partner, a prop or the body, whatever their sizes"
    tier = Tier.TARGETS

    partner: str = setting("", "Touch this character", refers=Refers.ARMATURE)
    prop: str = setting("", "Touch this object", refers=Refers.OBJECT)
    help: float = setting(
        1.0,
        "Let the spine and the shoulder help an arm that is too short",
        label="Body Help",
        unit=Unit.FACTOR,
        limits=(0, 1),
    )

    def needs(self) -> set[Need]:
        return {Need.PHYSIQUE}

    def partners(self) -> list[str]:
        return [self.partner] if self.partner else []

    def prepare(self, context: Context) -> Solver:
        return ContactsSolver(context, self.partner, self.prop, self.help)
