"""Paths in a finished trie, by galloping search, and the join and prune steps of Apriori."""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Codes, Int32s, Int64s, Out
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import at_least, fill, inserted, store, trailing_zeros
from itemsift.search.trie import PRUNED, Trie, child


class LeveledTrie(NamedTuple):
    """A trie whose roots stand in the order of their items."""

    trie: Trie
    levels: Int64s  # the nodes of size s are levels[s - 1]:levels[s]
    n_records: int

    def new_path(self) -> Int64s:
        """Room for a node's ancestors, by depth."""
        return np.append(self.levels[:-1], 0)


@routine
def move_to(tree: LeveledTrie, path: Out[Int64s], node: int, size: int) -> None:
    """Set `path` to the ancestors of a node of this size. It is quick for a node soon after."""
    firsts, settled = tree.trie.firsts, path[-1] == size
    path[size - 1], path[-1] = node, size
    for depth in range(size - 2, -1, -1):
        below, low, high = path[depth + 1], path[depth], tree.levels[depth + 1]
        if firsts[low] > below:
            low, high = tree.levels[depth], low
        elif settled and firsts[low + 1] > below:
            break
        later = at_least(firsts, low, below + 1)
        if later:  # it is among the next few
            path[depth] = low + trailing_zeros(later) - 1
            continue
        step = 1
        while low + step < high and firsts[low + step] <= below:
            low, step = low + step, 2 * step
        while step > 1:
            step >>= 1
            low += step if low + step < high and firsts[low + step] <= below else 0
        path[depth] = low


@kernel
def spell(
    tree: LeveledTrie, nodes: Int64s, names: Codes, path: Out[Int64s], rows: Out[CSR]
) -> None:
    """Write the items of each node, as their `names`, at the start of its row.

    It is quickest for nodes that descend.
    """
    size = 1
    for row in range(len(nodes) - 1, -1, -1):
        node, start = nodes[row], rows.indptr[row]
        while node >= tree.levels[size]:
            size += 1
        while node < tree.levels[size - 1]:
            size -= 1
        move_to(tree, path, node, size)
        for depth in range(size):
            item = tree.trie.items[unsigned(path[depth])]
            rows.indices[unsigned(start + depth)] = names[unsigned32(item)]


@kernel
def spell_sorted(
    tree: LeveledTrie, nodes: Int64s, names: Int32s, path: Out[Int64s], rows: Out[CSR]
) -> None:
    """As `spell`, with an insertion sort in a vector. It takes nodes of up to SCAN_WIDTH items.

    Each row has its node's size, and `rows.indices` has SCAN_WIDTH spare entries before them all.
    """
    for row in range(len(nodes) - 1, -1, -1):
        stop = rows.indptr[unsigned(row + 1)]
        size, block = stop - rows.indptr[unsigned(row)], fill(0)
        move_to(tree, path, nodes[unsigned(row)], size)
        for depth in range(unsigned(size)):
            block = inserted(block, names[unsigned32(tree.trie.items[unsigned(path[depth])])])
        store(rows.indices, stop, block)


@kernel
def count_candidates(tree: LeveledTrie, size: int, path: Out[Int64s], links: Out[Int64s]) -> int:
    """How many itemsets, one item longer than `size`, have all their subsets in the trie."""
    trie, n = tree.trie, 0
    for node in range(tree.levels[size - 1], tree.levels[size]):
        move_to(tree, path, node, size)
        family_stop = trie.firsts[path[size - 2] + 1]
        if node + 1 == family_stop:
            continue
        for skipped in range(size):
            link = path[skipped - 1] if skipped else path[0]
            for depth in range(skipped + 1, size):
                item = trie.items[path[depth]]
                link = item if depth == 1 else child(trie, link, item)
            links[skipped] = link
        for cousin in range(trie.firsts[links[0]], trie.firsts[links[0] + 1]):
            whole = child(trie, links[size - 1], trie.items[cousin]) != PRUNED
            for skipped in range(1, size - 1):
                whole = whole and child(trie, links[skipped], trie.items[cousin]) != PRUNED
            n += whole
    return n
