"""Telling, from the counts of its subsets, whether an itemset's own count says anything new."""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.counting.candidates import Counted
from itemsift.kernels.casts import unsigned
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import popcount
from itemsift.search.trie import PRUNED, Trie, child, relink


class Implications(NamedTuple):
    """Every record that holds the itemset of `nodes[i]` also holds `items[i]`."""

    nodes: Ints  # int32, as are the items
    items: Ints

    @classmethod
    def empty(cls, length: int) -> "Implications":
        return cls(np.empty(length, np.int32), np.empty(length, np.int32))

    @classmethod
    def join(cls, parts: "list[Implications]") -> "Implications":
        return cls(*map(np.concatenate, zip(cls.empty(0), *parts, strict=True)))

    def take(self, rows: Flags | Ints) -> "Implications":
        return Implications(self.nodes[rows], self.items[rows])

    def first(self, n: int) -> "Implications":
        return Implications(self.nodes[:n].copy(), self.items[:n].copy())


@routine
def note(implications: Implications, n: int, node: int, item: int) -> int:
    """Write the n-th implication if there is room for it. Returns the new number."""
    if n < len(implications.nodes):
        implications.nodes[n], implications.items[n] = node, item
    return n + 1


@kernel
def find_generators(
    trie: Trie,
    parents: Ints,
    parent_nodes: Ints,
    counted: Counted,
    links: Ints,
    free: Flags,
    implied: Implications,
) -> int:
    """Flag as `free` the itemsets that are rarer than each subset, in a trie of such itemsets.

    A subset with the same count is noted in `implied`. Returns the number of those.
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
            if node == PRUNED:
                n = before
                break
            if trie.counts[unsigned(node)] == counted.counts[c]:
                n = note(implied, n, node, parents[parent, j])
        free[c] = n == before and node != PRUNED
    return n


@kernel
def find_nonderivable(tables: Ints, nonderivable: Flags) -> None:
    """Flag the tables of subset counts whose last count the others do not fix. Spoils `tables`.

    With the others held, the cells of the contingency table move by turns up and down. So the
    last count is fixed just when an empty cell of each parity blocks either move.
    """
    n_cells = tables.shape[1]
    for row in range(len(tables)):
        cells, bit = tables[row], 1
        while bit < n_cells:
            for block in range(0, n_cells, 2 * bit):
                for mask in range(block, block + bit):
                    cells[unsigned(mask)] -= cells[unsigned(mask + bit)]
            bit *= 2
        blocked = 0
        for mask in range(n_cells):
            blocked |= (cells[mask] == 0) << (popcount(unsigned(mask)) & 1)
        nonderivable[row] = blocked != 3
