"""Interval arithmetic on weights: a bracket is one word, with a low and a high bound as its halves.

So brackets add up, and multiply by a count, as whole numbers do. The unit is such that the weights
of a `Weighting` total about 2^30.
"""

import numpy as np

from itemsift.arrays import Counts, Int64s

UNIT_BITS = 21
LOW_HALF = (1 << 32) - 1


def rounded_up(weights: Int64s) -> Int64s:
    return -(-weights >> UNIT_BITS)


def brackets(least: Int64s, most: Int64s) -> Counts:
    return least >> UNIT_BITS | rounded_up(most) << 32


def bracketed_tables(tables: Counts) -> Counts:
    """From weights by [itemset, (domain, one part, the other, both), stratum], cell by cell."""
    n, y, z, both = tables.swapaxes(0, 1)
    a, b, c, d = (brackets(x, x) for x in (both, y - both, z - both, n - y - z + both))
    return np.stack([a + b + c + d, a + b, a + c, a], 1)


def low_ends(bracketed: Counts) -> Int64s:
    return (bracketed & LOW_HALF) << UNIT_BITS


def high_ends(bracketed: Counts) -> Int64s:
    return (bracketed >> 32 & LOW_HALF) << UNIT_BITS
