"""Carries motion from one body to another.

A `Performance` is read into a `Puppet`, which belongs to no skeleton, and that is fitted to the
other body. Both go through an `Alignment`, which gives every joint the axes of its anatomy.
Puppet space has X right, Y forward and Z up from the floor, in leg lengths.
"""
