"""The counted itemsets, as a flat candidate trie (as in Apriori), and look-ups in it.

Nodes are stored size by size. The children of a node are neighbours, by ascending item. All
itemsets with the same first item form a *branch*, and its top node is a *root*.
"""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Codes, Flags, Int32s, Int64s, Out, Ranks, UInt32s
from itemsift.counting.candidates import Counted
from itemsift.kernels.casts import unsigned, unsigned32, wide
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import SCAN_WIDTH, equal_to, trailing_zeros

PRUNED = -1  # in place of a node: neither the itemset nor any superset is wanted
UNTRACKED = -2  # in place of a node: the itemset is in no branch, so nothing is known of it


class Trie(NamedTuple):
    items: Ranks  # by node, with SCAN_WIDTH spare entries at the end
    counts: UInt32s
    firsts: Int32s  # the children of node v are firsts[v]:firsts[v + 1]
    roots: Int32s  # by rank
    n_branches: int  # only the items below this have a branch

    @property
    def tracks_all(self) -> bool:
        return self.n_branches == len(self.roots)


@routine
def child(trie: Trie, node: int, item: int) -> int:
    if node < 0:
        return node
    low, high = wide(trie.firsts[unsigned(node)]), wide(trie.firsts[unsigned(node + 1)])
    span = high - low
    while span > SCAN_WIDTH:
        half = span >> 1
        low += half if trie.items[unsigned(low + half)] <= item else 0
        span -= half
    offset = trailing_zeros(equal_to(trie.items, low, item))
    return int(low + offset) if offset < span else PRUNED


@routine
def is_live(trie: Trie, node: int) -> bool:
    """Whether a superset may be wanted. A node is pruned late by setting its count to 0."""
    return bool((node == UNTRACKED) | ((node >= 0) & (trie.counts[unsigned(max(node, 0))] > 0)))


def new_links(size: int) -> Int64s:
    """Room for the subsets of an itemset's prefixes, which change little from one to the next.

    `links[d, j]`, for j <= d, is the node of the first d + 1 items without the j-th, and
    `links[d, -1]` is the d-th item. The last row starts with the itemset's own node.
    """
    return np.full((size + 1, size + 1), PRUNED)


@routine
def relink(trie: Trie, itemsets: Ranks, row: int, links: Out[Int64s]) -> None:
    """Move `links` on to this row."""
    size, same = itemsets.shape[1], 0
    while same < size and links[same, size] == itemsets[row, same]:
        same += 1
    for depth in range(same, size):
        links[depth, size] = item = itemsets[row, depth]
        if depth == 1:
            links[1, 0] = trie.roots[item] if item < trie.n_branches else UNTRACKED
            links[1, 1] = trie.roots[itemsets[row, 0]]
        elif depth > 1:
            for j in range(depth):
                links[depth, j] = child(trie, links[depth - 1, j], item)
            links[depth, depth] = child(trie, links[depth - 1, depth - 1], itemsets[row, depth - 1])


@routine
def link_subsets(
    trie: Trie,
    parents: Ranks,
    parent: int,
    parent_node: int,
    item: int,
    links: Out[Int64s],
    subsets: Out[Int32s],
) -> None:
    """Set `subsets[j]` to the node of a parent and an item, without the j-th of their items."""
    size = parents.shape[1]
    subsets[size] = parent_node
    if size == 1:
        subsets[0] = trie.roots[item]
        return
    if links[size, 0] != parent_node:
        relink(trie, parents, parent, links)
        links[size, 0] = parent_node
    for j in range(size):
        subsets[j] = child(trie, links[size - 1, j], item)


@kernel
def find_subsets(
    trie: Trie,
    parents: Ranks,
    parent_nodes: Int64s,
    counted: Counted,
    links: Out[Int64s],
    subsets: Out[Int32s],
) -> None:
    for c in range(len(counted.items)):
        parent = counted.parents[c]
        link_subsets(
            trie, parents, parent, parent_nodes[parent], counted.items[c], links, subsets[c]
        )


@kernel
def all_live(trie: Trie, nodes: Int32s, live: Out[Flags]) -> None:
    for row in range(len(nodes)):
        live[row] = True
        for node in nodes[row]:
            live[row] &= is_live(trie, node)


@kernel
def spell(
    parents: Ranks, counted: Counted, rows: Int64s, order: Codes, itemsets: Out[Codes | Ranks]
) -> None:
    """Write out some of the counted itemsets: as codes or, if `order` is empty, as ranks."""
    last = parents.shape[1]
    for i, row in enumerate(rows):
        parent = unsigned32(counted.parents[unsigned(row)])
        for j in range(last + 1):
            rank = parents[parent, j] if j < last else counted.items[unsigned(row)]
            itemsets[i, j] = order[unsigned32(rank)] if len(order) else rank


@kernel
def append_children(
    trie: Out[Trie], first_node: int, stop_node: int, parent_nodes: Int64s, counted: Counted
) -> None:
    """Store the counted itemsets as all the children of the nodes first_node:stop_node."""
    end, node = trie.firsts[first_node], first_node
    for c in range(len(counted.items)):
        while node < parent_nodes[counted.parents[c]]:
            node += 1
            trie.firsts[node] = end
        trie.items[end], trie.counts[end] = counted.items[c], counted.counts[c]
        end += 1
    for later in range(node + 1, stop_node + 1):
        trie.firsts[later] = end
