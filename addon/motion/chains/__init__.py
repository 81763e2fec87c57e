"""Chains of bones that swing: tails, hair, capes and soft limbs.

The unknowns are each bone's direction, as a deflection from where it is animated. In those terms
a chain's mass, stiffness and damping are constant matrices, bones cannot change length, and the
whole chain can be tuned to swing as one given spring, however many bones it has.
"""
