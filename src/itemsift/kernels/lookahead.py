"""Settling subtrees of the search for maximal itemsets without counting them.

A child's *loss* is the number of its parent's records that it lacks. The parent with its last few
children is certainly frequent while their losses fit in what it has to spare, and that one *peak*
covers everything below those children. A child with no loss is not extended either: its item joins
every peak below its siblings. Each frequent itemset lies within a peak, so the maximal itemsets are
the peaks that lie within no other.
"""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.ragged import Ragged
from itemsift.kernels.trie import Trie

UNCOUNTED = 0


class Peaks(NamedTuple):
    rows: Ragged  # ascending items
    counts: Ints  # or UNCOUNTED


@routine
def _settled_from(trie: Trie, node: int, min_count: int) -> int:
    """The first of the children that are in the node's peak."""
    first, child = np.int64(trie.firsts[node]), np.int64(trie.firsts[node + 1])
    count = np.int64(trie.counts[node])
    spare = count - min_count
    while child > first and count - trie.counts[child - 1] <= spare:
        child -= 1
        spare -= count - trie.counts[child]
    return int(child)


@kernel
def choose_children(trie: Trie, first: int, stop: int, min_count: int, extended: Flags) -> None:
    """Flag the children of the nodes first:stop that have to be extended."""
    for node in range(first, stop):
        for child in range(trie.firsts[node], _settled_from(trie, node, min_count)):
            extended[child] = trie.counts[child] < trie.counts[node]


@kernel
def list_peaks(
    trie: Trie, min_count: int, depth: int, stack: Ints, items: Ints, peaks: Peaks
) -> int:
    """List the peaks down to `depth`, each after those of its children. Returns how many.

    Items that do not fit are counted but not written.
    """
    n = end = 0
    for root in range(len(trie.roots)):
        node, height, length, entering = np.int64(root), 0, 0, True
        while True:
            if entering:
                items[length], length = trie.items[node], length + 1
                child = stop = settled = 0
                if height + 1 < depth:
                    child, stop = trie.firsts[node], trie.firsts[node + 1]
                    settled = _settled_from(trie, node, min_count)
            while child < settled and trie.counts[child] == trie.counts[node]:
                items[length], length, child = trie.items[child], length + 1, child + 1
            entering = child < settled
            if entering:
                frame, height = stack[height], height + 1
                frame[0], frame[1], frame[2], frame[3], frame[4] = (
                    node,
                    child + 1,
                    settled,
                    stop,
                    length,
                )
                node = np.int64(child)
                continue
            count = own = trie.counts[node]
            for last in range(settled, stop):
                items[length], length = trie.items[last], length + 1
                if trie.counts[last] < own:
                    count = trie.counts[last] if count == own else UNCOUNTED
            if end + length <= len(peaks.rows.values):
                for i in range(length):
                    peaks.rows.values[np.uint64(end + i)] = items[np.uint64(i)]
            peaks.counts[n], n, end = count, n + 1, end + length
            peaks.rows.starts[n] = end
            if not height:
                break
            height -= 1
            frame = stack[height]
            node, child, settled, stop, length = frame[0], frame[1], frame[2], frame[3], frame[4]
    return n
