"""Counting the itemsets whose deficits fit in a budget, without listing them.

A *tally* says, for each total deficit up to the budget, how many sets of items have it. Choosing
from two groups of items convolves their tallies. Entries become Python integers when they must.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from itemsift.arrays import Ints
from itemsift.miners.frequent.family import ItemsetFamily
from itemsift.miners.ranges.band import Band

Tally = NDArray[Any]


def count_within(bands: Sequence[Band], n_records: int, budget: int) -> int:
    """The number of non-empty itemsets whose pieces have deficits of at most `budget` in all."""
    loose: list[Ints] = []
    mined = _subsets(np.empty(0, np.int64), budget)
    for band in bands:
        deficits = n_records - band.counts
        if band.family is None or len(band.family) == len(band.codes):
            loose.append(deficits)
        else:
            mined = _convolve(mined, _parts(band.family, deficits, n_records, budget))
    used = np.flatnonzero(mined)
    others = _subsets(np.concatenate(loose), budget)
    if others.dtype != object and others.sum(dtype=float) > 2**62:
        others = others.astype(object)
    ways = mined[used].astype(object) * others.cumsum()[budget - used].astype(object)
    return int(ways.sum()) - 1  # without the empty set


def _subsets(deficits: Ints, budget: int) -> Tally:
    """The tally of all sets of these single items."""
    tally = np.zeros(budget + 1, np.int64)
    tally[0] = 1
    for deficit in np.sort(deficits[deficits <= budget])[::-1].tolist():
        tally = _add(tally, deficit, 1, tally)
    return tally


def _parts(family: ItemsetFamily, deficits: Ints, n_records: int, budget: int) -> Tally:
    """The tally of a mined band, where a verified part has its own deficit and not its items'."""
    tally, trie, summed = _subsets(deficits, budget), family.tree.trie, deficits
    for size in range(2, family.depth + 1):
        parents, level = family.level(size - 1), family.level(size)
        n_children = np.diff(trie.firsts[parents.start : parents.stop + 1])
        summed = np.repeat(summed, n_children) + deficits[trie.items[level.start : level.stop]]
        own = n_records - family.counts(np.arange(level.start, level.stop))
        for sign, values in (-1, summed), (1, own):
            tally = _add(tally, 0, sign, np.bincount(values[values <= budget]))
    return tally


def _convolve(first: Tally, second: Tally) -> Tally:
    """Both have 1 or more at deficit 0, and then often a long gap, which costs nothing."""
    sparse, dense = sorted([first, second], key=np.count_nonzero)
    product = _add(np.zeros(len(first), np.int64), 0, int(dense[0]), sparse)
    for gap in np.flatnonzero(dense)[1:2].tolist():
        for deficit in np.flatnonzero(sparse[: len(sparse) - gap]).tolist():
            product = _add(product, deficit + gap, int(sparse[deficit]), dense[gap:])
    return product


def _add(tally: Tally, shift: int, weight: int, other: Tally) -> Tally:
    """Add `weight` times `other`, moved up by `shift`. The tally may be changed in place."""
    other = other[: len(tally) - shift]
    span = slice(shift, shift + len(other))
    if tally.dtype != object:
        most = int(tally[span].max(initial=0)) + abs(weight) * int(other.max(initial=1))
        tally = tally if most < 2**63 else tally.astype(object)
    tally[span] += weight * other.astype(tally.dtype)
    return tally
