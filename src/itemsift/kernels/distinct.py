"""Choosing one generator for each closure, and writing the closures out."""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Ints
from itemsift.kernels.closing import Extras
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.listing import Tree, move_to
from itemsift.kernels.ragged import Ragged
from itemsift.kernels.simd import prefetch

_AHEAD = 16  # nodes


class Seen(NamedTuple):
    """The generators that were chosen so far, by the keys of their closures."""

    slots: Ints  # int32, a power of two of them: a node, or -1
    marks: Ints  # by item
    paths: Ints  # two rows


@routine
def _within(tree: Tree, extras: Extras, node: int, size: int, other: int, seen: Seen) -> bool:
    """Whether a generator lies in the closure of another."""
    other_size, items, mark = 1, tree.trie.items, other + 1
    while other >= tree.levels[other_size]:
        other_size += 1
    move_to(tree, seen.paths[0], node, size)
    move_to(tree, seen.paths[1], other, other_size)
    for depth in range(other_size):
        seen.marks[items[seen.paths[1, depth]]] = mark
    for entry in range(extras.spans[other, 0], extras.spans[other, 1]):
        seen.marks[extras.items[entry]] = mark
    within = True
    for depth in range(size):
        within &= seen.marks[items[seen.paths[0, depth]]] == mark
    return within


@kernel
def choose_distinct(
    tree: Tree, last_size: int, extras: Extras, seen: Seen, chosen: Ints, lengths: Ints
) -> int:
    """List a generator for each closure, and the closure's length. Returns how many."""
    keys, slots, counts, n = extras.keys, seen.slots, tree.trie.counts, 0
    last_slot = len(slots) - 1
    for size in range(1, last_size + 1):
        for node in range(tree.levels[size] - 1, tree.levels[size - 1] - 1, -1):
            prefetch(slots, keys[max(node - _AHEAD, 0)] & last_slot)
            n_extras, new = extras.spans[node, 1] - extras.spans[node, 0], True
            if n_extras:  # else the generator is its own closure, which then has no other
                slot = keys[node] & last_slot
                while new and slots[slot] >= 0:
                    other, slot = np.int64(slots[slot]), (slot + 1) & last_slot
                    alike = keys[other] == keys[node] and counts[other] == counts[node]
                    new = not (alike and _within(tree, extras, node, size, other, seen))
                if new:
                    slots[slot] = node
            chosen[n], lengths[n], n = node, size + n_extras, n + new
    return n


@kernel
def spell_extras(extras: Extras, nodes: Ints, names: Ints, rows: Ragged) -> None:
    """Write the extras of each node, as their `names`, at the end of its row."""
    for row in range(len(nodes)):
        start, stop = extras.spans[nodes[row], 0], extras.spans[nodes[row], 1]
        shift = rows.starts[row + 1] - stop
        for entry in range(start, stop):
            rows.values[np.uint64(shift + entry)] = names[np.uint32(extras.items[np.uint64(entry)])]
