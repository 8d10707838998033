"""Max-Miner's support lower bounds (Bayardo 1998), with perfect extension pruning.

A child's *loss* is the number of its parent's records that it lacks. The parent with its last few
children is certainly frequent while their losses fit in what it has to spare, and that one *peak*
covers everything below those children. A child with no loss is not extended either: its item joins
every peak below its siblings. Each frequent itemset lies within a peak, so the maximal itemsets are
the peaks that lie within no other.
"""

from typing import NamedTuple

from itemsift.arrays import Counts, Flags, Int64s, Out, Ranks
from itemsift.kernels.casts import unsigned, wide
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine
from itemsift.search.trie import Trie

UNCOUNTED = 0
_LOSSLESS = 0  # in place of a count in the trie, where it makes the search pass the node over

# A frame of the stack: a node, its next child, where its peak's children start and stop, and the
# number of items that everything below it has.
FRAME = NODE, CHILD, SETTLED, STOP, LENGTH = range(5)


class Peaks(NamedTuple):
    rows: CSR  # each starts with its lowest item
    counts: Counts  # or UNCOUNTED


@routine
def _settled_from(trie: Trie, node: int, min_count: int) -> int:
    """The first of the children that are in the node's peak."""
    first, child = wide(trie.firsts[node]), wide(trie.firsts[node + 1])
    count = wide(trie.counts[node])
    spare = count - min_count
    while child > first:
        spare -= 0 if trie.counts[child - 1] == _LOSSLESS else count - trie.counts[child - 1]
        if spare < 0:
            break
        child -= 1
    return int(child)


@kernel
def choose_children(
    trie: Out[Trie], first: int, stop: int, min_count: int, extended: Out[Flags]
) -> None:
    """Flag the children of the nodes first:stop that have to be extended.

    Lossless ones are also hidden from their siblings, except for pairs, which the search sieves by.
    """
    for node in range(first, stop):
        settled = _settled_from(trie, node, min_count)
        for child in range(trie.firsts[node], trie.firsts[node + 1]):
            lossless = trie.counts[child] == trie.counts[node]
            extended[child] = child < settled and not lossless
            trie.counts[child] = _LOSSLESS if lossless and first else trie.counts[child]


@routine
def _enter(
    trie: Trie, node: int, leaf: bool, min_count: int, frame: Out[Int64s], items: Out[Ranks]
) -> None:
    """Start a frame, whose items so far are those of the parent's."""
    length = frame[LENGTH] + 1
    items[length - 1], frame[NODE] = trie.items[node], node
    frame[CHILD] = frame[SETTLED] = frame[STOP] = 0
    if not leaf:
        frame[CHILD], frame[STOP] = trie.firsts[node], trie.firsts[node + 1]
        frame[SETTLED] = _settled_from(trie, node, min_count)
    for child in range(frame[CHILD], frame[STOP]):
        items[length] = trie.items[child]
        length += trie.counts[child] == _LOSSLESS
    frame[LENGTH] = length


@routine
def _write_peak(trie: Trie, frame: Int64s, items: Out[Ranks], peaks: Out[Peaks], n: int) -> None:
    length, start = frame[LENGTH], peaks.rows.indptr[n]
    count = own = trie.counts[frame[NODE]]
    for child in range(frame[SETTLED], frame[STOP]):
        if trie.counts[child] != _LOSSLESS:
            items[length], length = trie.items[child], length + 1
            if trie.counts[child] < own:
                count = trie.counts[child] if count == own else UNCOUNTED
    peaks.counts[n], peaks.rows.indptr[n + 1] = count, start + length
    for i in range(length if start + length <= len(peaks.rows.indices) else 0):
        peaks.rows.indices[unsigned(start + i)] = items[unsigned(i)]


@kernel
def list_peaks(
    trie: Trie, min_count: int, stack: Out[Int64s], items: Out[Ranks], peaks: Out[Peaks]
) -> None:
    """List the peaks as deep as the stack is high, each after those of its children.

    `stack` is [depth, FRAME]. Items that do not fit are counted but not written.
    """
    n = 0
    for root in range(len(trie.roots)):
        stack[0, LENGTH] = top = 0
        _enter(trie, root, len(stack) == 1, min_count, stack[0], items)
        while top >= 0:
            frame = stack[top]
            child, frame[CHILD] = frame[CHILD], frame[CHILD] + 1
            if child >= frame[SETTLED]:
                _write_peak(trie, frame, items, peaks, n)
                n, top = n + 1, top - 1
            elif trie.counts[child] == trie.counts[frame[NODE]]:
                items[frame[LENGTH]], frame[LENGTH] = trie.items[child], frame[LENGTH] + 1
            elif trie.counts[child] != _LOSSLESS:
                stack[top + 1, LENGTH], top = frame[LENGTH], top + 1
                _enter(trie, child, len(stack) == top + 1, min_count, stack[top], items)
