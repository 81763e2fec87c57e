"""Gives a skeleton the hierarchy of a body."""

from .markup import Markup, Role
from .skeleton import NONE, Skeleton


def anatomical(skeleton: Skeleton, markup: Markup) -> Skeleton:
    """Hang each limb where a body has it, whatever hierarchy the rig was given.

    Some rigs parent thighs to the spine, collarbones to the neck, or feet to the root.
    """
    index = skeleton.index
    parents = dict(enumerate(skeleton.parents))

    def joints_of(role: Role) -> list[int]:
        chain = next((chain for chain in markup.chains if chain.role is role), None)
        if chain is None or chain.first not in index or chain.last not in index:
            return []
        return skeleton.path(index[chain.first], index[chain.last])

    spine, neck = joints_of(Role.SPINE), joints_of(Role.NECK)
    hips = index.get(markup.hips, NONE)
    for chain in markup.chains:
        first, lower, end = (index.get(n, NONE) for n in (chain.first, chain.middle, chain.end))
        if first == NONE:
            continue
        has_foot = chain.role is Role.LEG and NONE not in (lower, end)
        if has_foot and not (skeleton.path(lower, end) or skeleton.path(end, lower)):
            parents[end] = lower
        if skeleton.connected[first] or not spine or skeleton.path(first, spine[-1]):
            continue
        if chain.role is Role.LEG and len(spine) > 1 and parents[first] == spine[0]:
            parents[first] = hips if hips in skeleton.lineage(spine[0]) else spine[0]
        elif chain.role is Role.SHOULDER and parents[first] in neck:
            parents[first] = spine[-1]
    return skeleton if tuple(parents.values()) == skeleton.parents else skeleton.rearranged(parents)
