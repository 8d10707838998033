"""An itemset is redundant if a proper subset is no *generator*: it keeps its count without one of
its items. If any subset does, so does an immediate one.
"""

import numpy as np

from itemsift.arrays import Codes, Flags, Int32s
from itemsift.counting.backend import CountingBackend, Domain
from itemsift.counting.tables import count_together
from itemsift.kernels.casts import unsigned32
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import routine
from itemsift.search.trie import UNTRACKED, Trie


@routine
def is_generator(trie: Trie, subsets: Int32s, count: int) -> bool:
    """As far as the trie shows, from the nodes of the immediate subsets."""
    rarer = True
    for subset in subsets:
        rarer &= (subset == UNTRACKED) | (trie.counts[unsigned32(max(subset, 0))] > count)
    return rarer


def are_redundant(backend: CountingBackend, itemsets: Codes) -> Flags:
    """For each row, from the records."""
    n, size = itemsets.shape
    one, other = np.triu_indices(size, 1)
    kept = ~np.eye(size, dtype=bool)
    kept = np.concatenate([kept, kept[one] & kept[other]])  # without one item, then without two
    subsets = CSR.from_lengths(np.tile(kept.sum(1), n), itemsets[:, kept.nonzero()[1]].ravel())
    counts = count_together(backend, subsets).reshape(n, len(kept))
    return np.asarray((counts[:, size:] == np.maximum(counts[:, one], counts[:, other])).any(1))


def implication(backend: CountingBackend, itemset: Codes) -> tuple[int, int]:
    """If redundant: an item's position, and a mask of the fewest others that imply it."""
    masks, bits = np.arange((1 << len(itemset)) - 1), 1 << np.arange(len(itemset))
    counts = backend.subset_counts(itemset[None], masks, Domain.ALL)[0].sum(1)
    implications = []
    for position, bit in enumerate(bits.tolist()):
        holding = masks[masks & bit > 0]
        if len(others := holding[counts[holding] == counts[holding - bit]] - bit):
            fewest = int(others[np.bitwise_count(others).argmin()])
            implications.append((fewest.bit_count(), position, fewest))
    return min(implications)[1:]
