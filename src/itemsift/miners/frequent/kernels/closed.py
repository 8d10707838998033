"""Closed itemsets as the closures of generators, as in A-Close (Pasquier et al. 1999), but from
the trie of generators alone, with no further pass over the records.

A generator's *extras* are the other items that are in all of its records. Item i is an extra of g
for one of three reasons:

- It is an extra of a subset of g.
- The search counted g + i, and found the count of g.
- g + i was never a candidate, because with i some items of g are implied. Dropping those leaves a
  generator h with the same count, and g is h with i *exchanged* for some extras of h.

So each generator inherits extras, and then tries its exchanges.
"""

from typing import NamedTuple

from itemsift.arrays import Int32s, Int64s, Out, Ranks
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import trailing_zeros
from itemsift.miners.frequent.kernels.exchanges import (
    ClosureWorkspace,
    exchange_jointly,
    exchange_singly,
)
from itemsift.miners.frequent.kernels.generators import Implications
from itemsift.miners.frequent.kernels.paths import LeveledTrie, move_to
from itemsift.search.trie import relink

_SEEDED = 1 << 62


class Extras(NamedTuple):
    spans: Int64s  # [node, 2]: where its extras start and stop among the items
    items: Ranks
    keys: Int64s  # by node, the sum of random keys for the items of its closure
    parents: Int32s  # by node; -1 for a root


class Seeds(NamedTuple):
    """The extras that are not inherited, as linked lists that end at entry 0."""

    heads: Int32s  # by node
    entries: Int32s  # [entry, 2]: an item and the next entry


@kernel
def sow(implied: Out[Implications], extras: Extras, seeds: Out[Seeds], first: int) -> int:
    """Add, from entry `first`, the implications that are not yet among the extras.

    Their nodes move to the front of `implied`. Returns how many there are.
    """
    n = 0
    for i in range(len(implied.nodes)):
        node, item, known = implied.nodes[i], implied.items[i], False
        for entry in range(extras.spans[node, 0], extras.spans[node, 1]):
            known |= extras.items[unsigned(entry)] == item
        if not known:
            seeds.entries[first + n, 0], seeds.entries[first + n, 1] = item, seeds.heads[node]
            seeds.heads[node], implied.nodes[n], n = first + n, node, n + 1
    return n


@routine
def _gather(scratch: Out[ClosureWorkspace], n: int, item: int, source: int) -> int:
    """Add an item to the `n` extras, unless it is there. Returns their new number."""
    sources = scratch.sources[unsigned32(item)]
    scratch.extras[unsigned(n)], scratch.sources[unsigned32(item)] = item, sources | source
    return n + (1 if sources == 0 else 0)


@kernel
def close(
    tree: LeveledTrie,
    nodes: Int64s,
    item_keys: Int64s,
    known: Out[Extras],
    seeds: Seeds,
    scratch: Out[ClosureWorkspace],
    found: Out[CSR],
    implied: Out[Implications],
) -> int:
    """List the extras of generators of one size, set their keys, and try their exchanges.

    Returns the number of implications. What does not fit is counted but not written.
    """
    trie, size, end, n_implied = tree.trie, scratch.itemset.shape[1], 0, 0
    for row in range(len(nodes)):
        move_to(tree, scratch.path, nodes[row], size)
        key = n = 0
        for depth in range(size):
            scratch.itemset[0, depth] = item = trie.items[unsigned(scratch.path[depth])]
            key += item_keys[unsigned32(item)]
        relink(trie, scratch.itemset, 0, scratch.links)
        for j in range(size if size > 1 else 0):
            subset = unsigned(scratch.links[size - 1, j])
            for entry in range(known.spans[subset, 0], known.spans[subset, 1]):
                n = _gather(scratch, n, known.items[unsigned(entry)], 1 << j)
        entry = seeds.heads[nodes[row]]
        while entry:
            n = _gather(scratch, n, seeds.entries[entry, 0], _SEEDED)
            entry = seeds.entries[entry, 1]
        lacking = 0  # bit j says that some extra needs item j
        for item in scratch.extras[:n]:
            lacking |= ~scratch.sources[unsigned(item)] & (1 << size) - 1
        while lacking:
            j, lacking = trailing_zeros(unsigned(lacking)), lacking & (lacking - 1)
            n_implied, n_offers = exchange_singly(trie, j, n, scratch, implied, n_implied)
            if n_offers > 1:
                n_implied = exchange_jointly(tree, j, n_offers, scratch, implied, n_implied)
        for item in scratch.extras[:n]:
            if end < len(found.indices):
                found.indices[unsigned(end)] = item
            key += item_keys[unsigned(item)]
            scratch.sources[unsigned(item)], end = 0, end + 1
        found.indptr[row + 1], known.keys[nodes[row]] = end, key
        known.parents[nodes[row]] = scratch.path[size - 2] if size > 1 else -1
    return n_implied
