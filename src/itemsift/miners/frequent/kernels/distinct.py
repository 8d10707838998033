"""One generator for each closure, by Zobrist hashing with linear probing and an exact check."""

from itemsift.arrays import Codes, Int32s, Int64s, Out
from itemsift.kernels.casts import unsigned, unsigned32, wide
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import prefetch
from itemsift.miners.frequent.kernels.closed import Extras
from itemsift.miners.frequent.kernels.paths import LeveledTrie
from itemsift.search.trie import Trie

_AHEAD = 16  # nodes


@routine
def _within(trie: Trie, extras: Extras, node: int, other: int, marks: Out[Int64s]) -> bool:
    """Whether a generator lies in the closure of another."""
    mark = other + 1
    for entry in range(extras.spans[other, 0], extras.spans[other, 1]):
        marks[extras.items[entry]] = mark
    while other >= 0:
        marks[trie.items[other]], other = mark, extras.parents[other]
    while node >= 0 and marks[trie.items[node]] == mark:
        node = extras.parents[node]
    return node < 0


@kernel
def choose_distinct(
    tree: LeveledTrie,
    last_size: int,
    extras: Extras,
    slots: Out[Int32s],
    marks: Out[Int64s],
    chosen: Out[Int64s],
    lengths: Out[Int32s],
) -> int:
    """List a generator for each closure, and the closure's length. Returns how many.

    `slots`, a power of two of them, come filled with -1, and `marks`, by item, with 0.
    """
    keys, counts, last_slot, n = extras.keys, tree.trie.counts, len(slots) - 1, 0
    for size in range(1, last_size + 1):
        for node in range(tree.levels[size] - 1, tree.levels[size - 1] - 1, -1):
            prefetch(slots, keys[max(node - _AHEAD, 0)] & last_slot)
            n_extras, new = extras.spans[node, 1] - extras.spans[node, 0], True
            if n_extras:  # else the generator is its own closure, which then has no other
                slot = keys[node] & last_slot
                while new and slots[slot] >= 0:
                    other, slot = wide(slots[slot]), (slot + 1) & last_slot
                    alike = keys[other] == keys[node] and counts[other] == counts[node]
                    new = not (alike and _within(tree.trie, extras, node, other, marks))
                if new:
                    slots[slot] = node
            chosen[n], lengths[n], n = node, size + n_extras, n + new
    return n


@kernel
def spell_extras(extras: Extras, nodes: Int64s, names: Codes, rows: Out[CSR]) -> None:
    """Write the extras of each node, as their `names`, at the end of its row."""
    for row in range(len(nodes)):
        start, stop = extras.spans[nodes[row], 0], extras.spans[nodes[row], 1]
        shift = rows.indptr[row + 1] - stop
        for entry in range(start, stop):
            rows.indices[unsigned(shift + entry)] = names[unsigned32(extras.items[unsigned(entry)])]
