"""Perfect extensions, as in Borgelt's Eclat: the counts that follow without counting.

A node's *twin* is a subset, one item shorter, that is in the same records. Adding an item to both
keeps them so, which makes the node's children copies of those of its twin.
"""

from itemsift.arrays import Int32s, Out
from itemsift.counting.candidates import Counted
from itemsift.kernels.casts import unsigned, wide
from itemsift.kernels.jit import kernel, routine
from itemsift.search.trie import Trie

NO_TWIN = -1


@routine
def _originals(trie: Trie, node: int, twin: int) -> tuple[int, int]:
    """The twin's children that can follow the node: all, unless the twin is its parent."""
    start, stop = wide(trie.firsts[unsigned(twin)]), wide(trie.firsts[unsigned(twin + 1)])
    return node + 1 if start <= node < stop else start, stop


@kernel
def find_twins(trie: Trie, first: int, above: Int32s, twins: Out[Int32s]) -> None:
    """From the twins `above`, of the level that starts at node `first`, those of the next."""
    below = first + len(above)
    for parent in range(first, below):
        start, stop = trie.firsts[unsigned(parent)], trie.firsts[unsigned(parent + 1)]
        twin = above[unsigned(parent - first)]
        shift = 0 if twin == NO_TWIN else _originals(trie, parent, twin)[0] - start
        for node in range(start, stop):
            own = parent if trie.counts[unsigned(node)] == trie.counts[parent] else NO_TWIN
            twins[unsigned(node - below)] = own if twin == NO_TWIN else node + shift


@kernel
def add_copies(
    trie: Trie, first: int, twins: Int32s, counted: Counted, merged: Out[Counted]
) -> tuple[int, int, int]:
    """Merge counted children with the copied ones, for the nodes from `first` that have `twins`.

    The parents of `counted` are nodes, and `merged` numbers them from `first`. It stops when that
    is full, and returns how many it did of the nodes, of `counted` and of `merged`.
    """
    taken = n = 0
    for parent in range(len(twins)):
        if n + len(trie.roots) > len(merged.items):
            return parent, taken, n
        if twins[parent] != NO_TWIN:
            start, stop = _originals(trie, first + parent, twins[parent])
            for node in range(start, stop):
                merged.parents[unsigned(n)] = parent
                merged.items[unsigned(n)] = trie.items[unsigned(node)]
                merged.counts[unsigned(n)], n = trie.counts[unsigned(node)], n + 1
            continue
        while taken < len(counted.items) and counted.parents[taken] == first + parent:
            merged.parents[n], merged.items[n] = parent, counted.items[taken]
            merged.counts[n], n, taken = counted.counts[taken], n + 1, taken + 1
    return len(twins), taken, n
