"""OPUS Miner's first look at an itemset: its immediate subsets and their partitions."""

import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Counts, Flags, Floats, Int32s, Int64s, Out, Ranks
from itemsift.counting.candidates import Counted
from itemsift.kernels.casts import unsigned32, wide
from itemsift.kernels.jit import kernel
from itemsift.search.lookup import Margins
from itemsift.search.trie import UNTRACKED, Trie, is_live, link_subsets
from itemsift.stats.redundancy import is_generator


class Screened(NamedTuple):
    keep: Flags  # by itemset, whether a superset could still be wanted
    rows: Int64s  # the itemsets that may be wanted themselves, with their optimistic estimates
    leverage: Floats
    lift: Floats

    @classmethod
    def empty(cls, length: int) -> "Screened":
        return cls(np.empty(length, bool), np.empty(length, np.int64), *np.empty((2, length)))

    def among(self, places: Flags | Int64s | slice) -> "Screened":
        return Screened(self.keep, self.rows[places], self.leverage[places], self.lift[places])


@kernel
def screen(
    trie: Trie,
    parents: Ranks,  # [parent, position]
    parent_nodes: Int64s,
    min_counts: Counts,  # by parent, for a child to be kept
    counted: Counted,
    margins: Margins,
    only_generators: bool,
    links: Out[Int64s],
    subsets: Out[Int32s],  # as long as an itemset
    screened: Out[Screened],
) -> int:
    """Returns the number of rows."""
    n = 0
    for c in range(len(counted.items)):
        parent, item, count = unsigned32(counted.parents[c]), counted.items[c], counted.counts[c]
        y, z = parent_nodes[parent], wide(trie.roots[unsigned32(item)])
        is_tried = margins.is_cheap or len(subsets) == 2  # else the smaller rests go first
        most = margins.expected_or_fail(count, y, z) if is_tried else 0.0
        enough = count >= min_counts[parent]
        screened.keep[c] = False
        if most == math.inf and not enough:
            continue
        link_subsets(trie, parents, parent, y, item, links, subsets)
        alive = True
        for subset in subsets:
            alive &= is_live(trie, subset)
        if not alive:
            continue
        screened.keep[c] = enough & (is_generator(trie, subsets, count) | (not only_generators))
        for j in range(len(subsets) - is_tried if len(subsets) > 2 else 0):
            if most < math.inf and subsets[j] != UNTRACKED:
                alone = item if j == parents.shape[1] else parents[parent, j]
                one, rest = wide(trie.roots[unsigned32(alone)]), wide(subsets[j])
                one, rest = (rest, one) if alone == item else (one, rest)  # the shared part first
                expected = margins.expected_or_fail(count, one, rest)
                if expected >= most:
                    most, y, z = expected, one, rest
        if most < math.inf:
            screened.leverage[n], screened.lift[n] = margins.optimistic_estimate(count, y, z)
            screened.rows[n], n = c, n + (screened.lift[n] > -math.inf)
    return n
