"""The closures of generators, from the trie of generators alone.

A generator's *extras* are the other items that are in all of its records. Item i is an extra of g
for one of three reasons:

- It is an extra of a subset of g.
- The walk counted g + i, and found the count of g.
- g + i was never a candidate, because with i some items of g are implied. Dropping those leaves a
  generator h with the same count, and g is h with i *exchanged* for some extras of h.

So each generator inherits extras, and then tries its exchanges. One that ends at a higher count
shows instead that g has a frequent superset beyond its closure, and so is not maximal.
"""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.kernels.condensing import Implications, note
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.listing import Tree, move_to
from itemsift.kernels.ragged import Ragged
from itemsift.kernels.trie import PRUNED, Trie, child, relink

_EMPTY_SET = -3  # in place of a node
_SEEDED = 1 << 62


class Extras(NamedTuple):
    """Lists of items for the nodes of one size: node v has row `row_of[v - first_node]`."""

    rows: Ragged
    row_of: Ints  # int32
    first_node: int


class Scratch(NamedTuple):
    path: Ints
    links: Ints
    itemset: Ints  # int32, one row
    sources: Ints  # by item, zero between uses: bit j says that the subset without item j has it
    extras: Ints
    offered: Ints  # the extras that one item may be exchanged for
    stack: Ints  # rows of a node, the next place in `itemset` and the next in `offered`


@routine
def _gather(lists: Extras, node: int, source: int, scratch: Scratch, n: int) -> int:
    """Merge a node's list into the `n` ascending extras. Returns their new number."""
    row, extras = np.uint32(lists.row_of[np.uint64(node - lists.first_node)]), scratch.extras
    for entry in range(lists.rows.starts[row], lists.rows.starts[row + 1]):
        item = lists.rows.values[np.uint64(entry)]
        if not scratch.sources[np.uint32(item)]:
            place, n = n, n + 1
            while place and extras[np.uint64(place - 1)] > item:
                extras[np.uint64(place)] = extras[np.uint64(place - 1)]
                place -= 1
            extras[np.uint64(place)] = item
        scratch.sources[np.uint32(item)] |= source
    return n


@routine
def _step(trie: Trie, node: int, item: int) -> int:
    return item if node == _EMPTY_SET else child(trie, node, item)


@routine
def _exchange(
    trie: Trie,
    given_up: int,
    n_offered: int,
    scratch: Scratch,
    extendable: Flags,
    implied: Implications,
    n: int,
) -> int:
    """Visit the generators made of the itemset, less one position, and any offered items."""
    items, offered, stack = scratch.itemset[0], scratch.offered, scratch.stack
    size, place = len(items), 0
    count = trie.counts[scratch.path[size - 1]]
    while place < size and (items[place] < offered[0] or place == given_up):
        place += 1
    if place - (place > given_up) == 0:
        node = _EMPTY_SET
    else:
        node = scratch.links[place - 1, given_up] if place > given_up else scratch.path[place - 1]
    stack[0, 0], stack[0, 1], stack[0, 2], height = node, place, 0, 1
    while height:
        height -= 1
        node, place, offer = stack[height, 0], stack[height, 1], stack[height, 2]
        while node != PRUNED:
            place += place == given_up
            if offer < n_offered and (place == size or offered[offer] < items[place]):
                stack[height, 0], stack[height, 1], stack[height, 2] = node, place, offer + 1
                height += 1
                node, offer = _step(trie, node, offered[offer]), offer + 1
            elif place < size:
                node, place = _step(trie, node, items[place]), place + 1
            else:
                if node >= 0 and trie.counts[node] == count:
                    n = note(implied, n, node, items[given_up])
                elif node >= 0:
                    extendable[node] = True
                break
    return n


@kernel
def close(
    tree: Tree,
    nodes: Ints,
    inherited: Extras,
    seeds: Extras,
    scratch: Scratch,
    found: Ragged,
    extendable: Flags,
    implied: Implications,
) -> int:
    """List the extras of generators of one size, and note what their exchanges imply.

    Returns the number of implications. What does not fit is counted but not written.
    """
    trie, size, end, n_implied = tree.trie, scratch.itemset.shape[1], 0, 0
    for row in range(len(nodes)):
        move_to(tree, scratch.path, nodes[row], size)
        for depth in range(size):
            scratch.itemset[0, depth] = trie.items[np.uint64(scratch.path[depth])]
        relink(trie, scratch.itemset, 0, scratch.links)
        n = 0
        for j in range(size):
            n = _gather(inherited, scratch.links[size - 1, j], 1 << j, scratch, n)
        n = _gather(seeds, nodes[row], _SEEDED, scratch, n)
        for j in range(size if n else 0):
            n_offered = 0
            for item in scratch.extras[:n]:
                scratch.offered[np.uint64(n_offered)] = item
                n_offered += 1 - (scratch.sources[np.uint64(item)] >> j & 1)
            if n_offered:
                n_implied = _exchange(trie, j, n_offered, scratch, extendable, implied, n_implied)
        for item in scratch.extras[:n]:
            if end < len(found.values):
                found.values[np.uint64(end)] = item
            scratch.sources[np.uint64(item)], end = 0, end + 1
        found.starts[row + 1] = end
    return n_implied
