"""The closures of generators, from the trie of generators alone.

A generator's *extras* are the other items that are in all of its records. Item i is an extra of g
for one of three reasons:

- It is an extra of a subset of g.
- The walk counted g + i, and found the count of g.
- g + i was never a candidate, because with i some items of g are implied. Dropping those leaves a
  generator h with the same count, and g is h with i *exchanged* for some extras of h.

So each generator inherits extras, and then tries its exchanges.
"""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Ints
from itemsift.kernels.condensing import Implications, note
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.listing import Tree, move_to
from itemsift.kernels.ragged import Ragged
from itemsift.kernels.simd import trailing_zeros
from itemsift.kernels.trie import PRUNED, Trie, child, relink

_EMPTY_SET = -3  # in place of a node
_SEEDED = 1 << 62


class Extras(NamedTuple):
    spans: Ints  # by node, where its extras start and stop among the items
    items: Ints  # int32
    keys: Ints  # by node, the sum of random keys for the items of its closure


class Seeds(NamedTuple):
    """The extras that are not inherited, as linked lists that end at entry 0."""

    heads: Ints  # int32, by node
    entries: Ints  # int32: rows of an item and the next entry


class Scratch(NamedTuple):
    path: Ints
    links: Ints
    itemset: Ints  # int32, one row
    sources: Ints  # by item, zero between uses: bit j says that the subset without item j has it
    extras: Ints
    offers: Ints  # rows of an extra, and the count with it in place of an item
    stack: Ints  # rows of a node, the next place in `itemset`, the next offer, and the spare


@kernel
def sow(implied: Implications, extras: Extras, seeds: Seeds, first: int) -> int:
    """Add, from entry `first`, the implications that are not yet among the extras.

    Their nodes move to the front of `implied`. Returns how many there are.
    """
    n = 0
    for i in range(len(implied.nodes)):
        node, item, known = implied.nodes[i], implied.items[i], False
        for entry in range(extras.spans[node, 0], extras.spans[node, 1]):
            known |= extras.items[np.uint64(entry)] == item
        if not known:
            seeds.entries[first + n, 0], seeds.entries[first + n, 1] = item, seeds.heads[node]
            seeds.heads[node], implied.nodes[n], n = first + n, node, n + 1
    return n


@routine
def _gather(scratch: Scratch, n: int, item: int, source: int) -> int:
    """Add an item to the `n` extras, unless it is there. Returns their new number."""
    sources = scratch.sources[np.uint32(item)]
    scratch.extras[np.uint64(n)], scratch.sources[np.uint32(item)] = item, sources | source
    return n + (1 if sources == 0 else 0)


@routine
def _step(trie: Trie, node: int, item: int) -> int:
    return item if node == _EMPTY_SET else child(trie, node, item)


@routine
def _prefix(scratch: Scratch, given_up: int, item: int) -> tuple[int, int]:
    """The node of the itemset's items below this one, less the one given up, and where they end."""
    place = scratch.itemset.shape[1]
    while place and scratch.itemset[0, place - 1] > item:
        place -= 1
    if place - (place > given_up) == 0:
        return _EMPTY_SET, place
    return scratch.links[place - 1, given_up] if place > given_up else scratch.path[
        place - 1
    ], place


@routine
def _weigh_offers(trie: Trie, given_up: int, n_extras: int, scratch: Scratch) -> int:
    """List in order the extras that could stand in for an item, with the count that each gives."""
    items, offers, n = scratch.itemset[0], scratch.offers, 0
    for item in scratch.extras[:n_extras]:
        if scratch.sources[np.uint64(item)] >> given_up & 1:
            continue
        node, place = _prefix(scratch, given_up, item)
        node = _step(trie, node, item)
        while place < len(items) and node != PRUNED:
            node = node if place == given_up else child(trie, node, items[np.uint64(place)])
            place += 1
        if node != PRUNED:
            at, n = n, n + 1
            while at and offers[at - 1, 0] > item:
                offers[at, 0], offers[at, 1], at = offers[at - 1, 0], offers[at - 1, 1], at - 1
            offers[at, 0], offers[at, 1] = item, trie.counts[np.uint64(node)]
    return n


@routine
def _exchange(
    tree: Tree, given_up: int, n_offers: int, scratch: Scratch, implied: Implications, n: int
) -> int:
    """Note the generators with the itemset's count that have some offers in place of one item.

    Together, offers remove no more records than the sum of what each removes alone. `spare` is how
    far that sum, for those not yet passed over, exceeds what has to be removed.
    """
    trie, items, offers, stack = tree.trie, scratch.itemset[0], scratch.offers, scratch.stack
    size = len(items)
    count = np.int64(trie.counts[scratch.path[size - 1]])
    without = (
        np.int64(trie.counts[scratch.links[size - 1, given_up]]) if size > 1 else tree.n_records
    )
    spare = count - without
    for offer in range(n_offers):
        spare += without - offers[offer, 1]
    node, place = _prefix(scratch, given_up, offers[0, 0])
    offer = height = 0
    while spare >= 0:
        place += place == given_up
        if offer < n_offers and (place == size or offers[offer, 0] < items[place]):
            frame = stack[height]
            frame[0], frame[1], frame[2] = node, place, offer + 1
            frame[3] = spare - (without - offers[offer, 1])
            height += frame[3] >= 0
            node, offer = _step(trie, node, offers[offer, 0]), offer + 1
        elif place < size:
            node, place = _step(trie, node, items[place]), place + 1
        else:
            if trie.counts[node] == count:
                n = note(implied, n, node, items[given_up])
            node = PRUNED
        if node == PRUNED:
            if not height:
                break
            height -= 1
            node, place, offer, spare = (
                stack[height, 0],
                stack[height, 1],
                stack[height, 2],
                stack[height, 3],
            )
    return n


@kernel
def close(
    tree: Tree,
    nodes: Ints,
    item_keys: Ints,
    known: Extras,
    seeds: Seeds,
    scratch: Scratch,
    found: Ragged,
    implied: Implications,
) -> int:
    """List the extras of generators of one size, set their keys, and try their exchanges.

    Returns the number of implications. What does not fit is counted but not written.
    """
    trie, size, end, n_implied = tree.trie, scratch.itemset.shape[1], 0, 0
    for row in range(len(nodes)):
        move_to(tree, scratch.path, nodes[row], size)
        key = n = 0
        for depth in range(size):
            scratch.itemset[0, depth] = item = trie.items[np.uint64(scratch.path[depth])]
            key += item_keys[np.uint32(item)]
        relink(trie, scratch.itemset, 0, scratch.links)
        for j in range(size if size > 1 else 0):
            subset = np.uint64(scratch.links[size - 1, j])
            for entry in range(known.spans[subset, 0], known.spans[subset, 1]):
                n = _gather(scratch, n, known.items[np.uint64(entry)], 1 << j)
        entry = seeds.heads[nodes[row]]
        while entry:
            n, entry = (
                _gather(scratch, n, seeds.entries[entry, 0], _SEEDED),
                seeds.entries[entry, 1],
            )
        lacking = 0  # bit j says that some extra needs item j
        for item in scratch.extras[:n]:
            lacking |= ~scratch.sources[np.uint64(item)] & (1 << size) - 1
        while lacking:
            j, lacking = trailing_zeros(np.uint64(lacking)), lacking & (lacking - 1)
            n_offers = _weigh_offers(trie, j, n, scratch)
            if n_offers:
                n_implied = _exchange(tree, j, n_offers, scratch, implied, n_implied)
        for item in scratch.extras[:n]:
            if end < len(found.values):
                found.values[np.uint64(end)] = item
            key += item_keys[np.uint64(item)]
            scratch.sources[np.uint64(item)], end = 0, end + 1
        found.starts[row + 1], known.keys[nodes[row]] = end, key
    return n_implied
