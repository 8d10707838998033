"""Generators, or key patterns, found size by size as in Pascal (Bastide et al. 2000)."""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Flags, Int32s, Int64s, Out, Ranks
from itemsift.counting.candidates import Counted
from itemsift.kernels.casts import unsigned
from itemsift.kernels.jit import kernel, routine
from itemsift.search.trie import PRUNED, Trie, child, relink


class Implications(NamedTuple):
    """Every record that holds the itemset of `nodes[i]` also holds `items[i]`."""

    nodes: Int32s
    items: Ranks

    @classmethod
    def empty(cls, length: int) -> Implications:
        return cls(np.empty(length, np.int32), np.empty(length, np.int32))

    @classmethod
    def join(cls, parts: list[Implications]) -> Implications:
        return cls(*map(np.concatenate, zip(cls.empty(0), *parts, strict=True)))

    def first(self, n: int) -> Implications:
        return Implications(self.nodes[:n].copy(), self.items[:n].copy())


@routine
def note(implications: Out[Implications], n: int, node: int, item: int) -> int:
    """Write the n-th implication if there is room for it. Returns the new number."""
    if n < len(implications.nodes):
        implications.nodes[n], implications.items[n] = node, item
    return n + 1


@kernel
def find_generators(
    trie: Trie,
    parents: Ranks,  # [parent, position]
    parent_nodes: Int64s,
    counted: Counted,
    links: Out[Int64s],
    free: Out[Flags],
    implied: Out[Implications],
) -> int:
    """Flag as `free` the itemsets that are rarer than each subset, in a trie of such itemsets.

    A subset with the same count is noted in `implied`. Returns the number of those.
    A node with a count of 0 is taken as pruned.
    """
    size, previous, n = parents.shape[1], -1, 0
    for c in range(len(counted.items)):
        parent, item, before = counted.parents[c], counted.items[c], n
        if parent != previous:
            relink(trie, parents, parent, links)
            previous = parent
        node = parent_nodes[parent]
        if trie.counts[unsigned(node)] == counted.counts[c]:
            n = note(implied, n, node, item)
        for j in range(size):
            node = child(trie, links[size - 1, j], item) if size > 1 else item
            node = node if node != PRUNED and trie.counts[unsigned(node)] else PRUNED
            if node == PRUNED:
                n = before
                break
            if trie.counts[unsigned(node)] == counted.counts[c]:
                n = note(implied, n, node, parents[parent, j])
        free[c] = n == before and node != PRUNED and trie.counts[parent_nodes[parent]] > 0
    return n
