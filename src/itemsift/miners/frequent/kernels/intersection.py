"""Closures as intersections of records, as in Close (Pasquier et al. 1999), on a small bit matrix.

A closure is a *mask* of `n_words` words, at most a block. It holds the closures of the generator's
subsets, and lies within a few of its records. Only the items between those two are tested.
"""

from typing import NamedTuple

from itemsift.arrays import Codes, Flags, Int64s, Out, Ranks, Words
from itemsift.kernels.casts import unsigned, wide
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import (
    LANES,
    at_least,
    fill,
    load,
    nonzero_lanes,
    popcount,
    store,
    trailing_zeros,
)
from itemsift.miners.frequent.kernels.paths import LeveledTrie, move_to
from itemsift.search.trie import relink

_NODE_BITS = (1 << 32) - 1
_MIXER = 0x2545F4914F6CDD1D


class BitMatrix(NamedTuple):
    columns: Words  # by rank, a bitmap of `width` words
    width: int
    rows: Words  # by record, a mask; a spare block follows
    n_words: int


class CoverPath(NamedTuple):
    """The generator in hand, and the records of each of its prefixes, from the empty one."""

    path: Int64s
    links: Int64s
    itemset: Ranks  # [1, size]
    covers: Words  # a bitmap for each prefix, and two spare blocks
    live: Int64s  # [prefix, entry]: how many blocks have records, and then where they start
    masks: Int64s  # two blocks


@routine
def _narrow(bits: BitMatrix, space: Out[CoverPath], depth: int, item: int) -> None:
    above, n = depth * bits.width, 0
    for entry in range(space.live[depth, 0]):
        space.live[depth + 1, unsigned(n + 1)] = word = space.live[depth, unsigned(entry + 1)]
        block = load(space.covers, above + word) & load(bits.columns, item * bits.width + word)
        store(space.covers, above + bits.width + word, block)
        n += nonzero_lanes(block) != 0
    space.live[depth + 1, 0] = n


@routine
def _held_throughout(bits: BitMatrix, space: CoverPath, size: int, first: int, items: int) -> int:
    """Of a word of items, from rank `first`, those that every record of the cover has."""
    entry = 0
    while items and entry < space.live[size, 0]:
        entry += 1
        word, left = space.live[size, unsigned(entry)], items
        cover = load(space.covers, size * bits.width + word)
        while left:
            bit, left = trailing_zeros(left), left & (left - 1)
            lacking = load(bits.columns, (first + bit) * bits.width + word) ^ fill(-1)
            items ^= wide(nonzero_lanes(cover & lacking) != 0) << bit
    return items


@kernel
def intersect(
    tree: LeveledTrie,
    first: int,
    stop: int,
    bits: BitMatrix,
    space: Out[CoverPath],
    closures: Out[Int64s],
) -> None:
    """Fill in the closures, by node, for the nodes first:stop, which have one size."""
    size, masks = space.itemset.shape[1], space.masks
    for node in range(first, stop):
        same = 0 if node == first else size
        move_to(tree, space.path, node, size)
        for depth in range(size):
            item = tree.trie.items[unsigned(space.path[depth])]
            if depth >= same or item != space.itemset[0, depth]:
                space.itemset[0, depth], same = item, 0
                _narrow(bits, space, depth, wide(item))
        relink(tree.trie, space.itemset, 0, space.links)
        known, common, cover = fill(0), fill(-1), size * bits.width
        for j in range(size if size > 1 else 0):
            known |= load(closures, space.links[size - 1, j] * bits.n_words)
        for entry in range(space.live[size, 0]):
            word = space.live[size, unsigned(entry + 1)]
            word += trailing_zeros(at_least(space.covers, cover + word, 1)) >> 1
            record = 64 * word + trailing_zeros(space.covers[unsigned(cover + word)])
            common &= load(bits.rows, record * bits.n_words)
        store(masks, 0, known)
        store(masks, LANES, common & (known ^ fill(-1)))
        for word in range(bits.n_words):
            more = _held_throughout(bits, space, size, 64 * word, masks[LANES + word])
            closures[unsigned(node * bits.n_words + word)] = masks[word] | more


@kernel
def insert_new(
    closures: Int64s, nodes: Int64s, size: int, slots: Out[Int64s], new: Out[Flags]
) -> None:
    """Flag nodes of this size whose closures, [node, word], are new to the table, and add them.

    A slot holds the upper half of a key above a node, or else -1. There is a power of two of them.
    """
    for i in range(len(nodes)):
        node, key, n_items = nodes[i], 0, 0
        for word in closures[node]:
            key = (key ^ word ^ word >> 32) * _MIXER
            key, n_items = key ^ key >> 29 & _NODE_BITS, n_items + popcount(word)
        slot, entry, new[i] = key >> 32, key & ~_NODE_BITS | node, True
        differs = n_items > size  # else the generator is its own closure, which then has no other
        while differs:
            slot = (slot + 1) & (len(slots) - 1)
            new[i] = slots[slot] == -1
            slots[slot] = other = entry if new[i] else slots[slot]
            differs = (other ^ entry) >> 32 != 0
            for word in range(0 if differs or new[i] else closures.shape[1]):
                differs |= closures[other & _NODE_BITS, word] != closures[node, word]


@kernel
def spell_masks(closures: Int64s, nodes: Int64s, names: Codes, rows: Out[CSR]) -> None:
    """Write the closure, [node, word], of each node as a row of `names`."""
    end = 0
    for node in nodes:
        for word in range(closures.shape[1]):
            mask = closures[node, word]
            while mask:
                rows.indices[unsigned(end)] = names[unsigned(64 * word + trailing_zeros(mask))]
                end, mask = end + 1, mask & (mask - 1)
