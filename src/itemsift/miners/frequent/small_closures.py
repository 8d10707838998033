"""Closed itemsets by intersecting records, for small data in which generators share closures.

Each closure is known as soon as a generator is, so the search extends only one generator of each:
the smallest, and of those the last. The subsets of such a generator are such generators too.
"""

import numpy as np

from itemsift.arrays import Codes, Counts, Int64s, Rank
from itemsift.data.transactions import Transactions
from itemsift.kernels.bitmaps import aligned_words, pack
from itemsift.kernels.csr import CSR
from itemsift.kernels.simd import BLOCK_BITS, LANES
from itemsift.miners.frequent.closures import Closer, with_room
from itemsift.miners.frequent.family import ItemsetFamily, by_size
from itemsift.miners.frequent.kernels import intersection
from itemsift.miners.frequent.kernels.paths import LeveledTrie
from itemsift.miners.frequent.miners import GeneratorMiner
from itemsift.runtime.budget import Budget
from itemsift.runtime.threads import map_in_threads
from itemsift.search.levelwise import LevelwiseSearch
from itemsift.search.trie import new_links

_MOST_RECORDS = 1 << 15
_FEW_GENERATORS = 3000
_RECORDS_PER_EXCHANGE, _LEAST_EXCHANGES = 8192, 0.1  # for a generator, where the two ways tie
_CLOSED_AT_ONCE = 1 << 13
_BYTES_PER_NODE = 100  # beside its mask: in the hash table, and in the result


def is_quicker(closer: Closer, generators: ItemsetFamily) -> bool:
    """Whether to start again from the records, given how often the last size's exchanges held."""
    level, n_records = generators.level(closer.size), generators.tree.n_records
    is_small = n_records <= _MOST_RECORDS and len(generators.order) <= BLOCK_BITS
    is_early = len(generators) > max(4 * level.stop, _FEW_GENERATORS)
    cost = max(n_records / _RECORDS_PER_EXCHANGE, _LEAST_EXCHANGES)
    return is_small and is_early and closer.n_exchanged > cost * len(level)


class SmallCloser:
    """`size` is that of the largest generators whose closures are known."""

    def __init__(self, data: Transactions, order: Codes, budget: Budget, threads: int) -> None:
        self.size, self._data, self._order = 0, data, order
        self._budget, self._threads = budget, threads
        width, n_words = -(-data.n_records // BLOCK_BITS) * LANES, -(-len(order) // 64)
        columns, rows = (
            aligned_words(width * len(order)),
            aligned_words(n_words * data.n_records + LANES),
        )
        codes, in_order = order.astype(np.int64), np.empty(0, np.int64)
        pack(data.covers, codes, in_order, columns, width)
        by_record = data.covers.transposed(data.n_records, codes)
        pack(by_record, np.arange(data.n_records), in_order, rows, n_words)
        self._bits = intersection.BitMatrix(columns, width, rows, n_words)
        self._masks, self._slots = np.empty((0, n_words), np.int64), np.empty(0, np.int64)
        self._chosen, self._counts = [np.empty(0, np.int64)], [np.empty(0, np.int64)]

    def run(self, min_count: int, max_size: int | None) -> None:
        search = LevelwiseSearch(self._data, self._order, self._budget, self._threads)
        miner = GeneratorMiner(min_count, self._data.n_records, self._budget)
        with self._budget:
            self._close_last_size(search)
            while not search.exhausted and search.size != max_size:
                miner.nbytes = (_BYTES_PER_NODE + 16 * self._bits.n_words) * search.store.n_nodes
                miner.grow(search)
                self._close_last_size(search)

    def closures(self, max_size: int | None) -> tuple[CSR, Counts]:
        """As `Closer.closures`."""
        nodes = np.concatenate(self._chosen)
        lengths = np.zeros(len(nodes), np.int16)
        for word in np.bitwise_count(self._masks.take(nodes, 0).view(np.uint64)).T:
            lengths += word
        order = by_size(lengths, max_size)
        rows = CSR.from_lengths(lengths[order], np.empty(lengths[order].sum(), np.int32))
        intersection.spell_masks(self._masks, nodes[order], self._order, rows)
        return rows, np.concatenate(self._counts)[order]

    def _close_last_size(self, search: LevelwiseSearch) -> None:
        """Find the closures, and prune the generators whose closure another has."""
        store, level, bits = search.store, search.store.level(search.size), self._bits
        self._budget.check((_BYTES_PER_NODE + 16 * bits.n_words) * level.stop)
        levels = np.array([0, *(store.level(size + 1).stop for size in range(search.size))])
        tree = LeveledTrie(store.trie, levels, self._data.n_records)
        self._masks = with_room(self._masks, level.start, level.stop + LANES)
        masks = self._masks.ravel()

        def work(first: int) -> None:
            self._budget.check()
            stop = min(first + _CLOSED_AT_ONCE, level.stop)
            intersection.intersect(tree, first, stop, bits, self._new_path(tree), masks)

        map_in_threads(work, level[::_CLOSED_AT_ONCE], self._threads)
        if 2 * level.stop > len(self._slots):
            self._slots = np.full(2 << level.stop.bit_length(), -1)
            for size, nodes in enumerate(self._chosen):
                self._insert(nodes, size)
        chosen, counts = (
            self._insert(np.arange(level.stop - 1, level.start - 1, -1), search.size),
            store.trie.counts,
        )
        kept = counts[chosen].astype(np.int64)
        counts[level.start : level.stop], counts[chosen] = 0, kept
        self._chosen, self._counts, self.size = (
            [*self._chosen, chosen],
            [*self._counts, kept],
            search.size,
        )

    def _insert(self, nodes: Int64s, size: int) -> Int64s:
        new = np.empty(len(nodes), bool)
        intersection.insert_new(self._masks, nodes, size, self._slots, new)
        return nodes[new]

    def _new_path(self, tree: LeveledTrie) -> intersection.CoverPath:
        size, width = len(tree.levels) - 1, self._bits.width
        covers, live = (
            aligned_words((size + 1) * width + 2 * LANES),
            np.empty((size + 1, width // LANES + 1), np.int64),
        )
        covers[:width], live[0] = ~np.uint64(0), [width // LANES, *range(0, width, LANES)]
        itemset, masks = np.empty((1, size), Rank), np.empty(2 * LANES, np.int64)
        return intersection.CoverPath(
            tree.new_path(), new_links(size), itemset, covers, live, masks
        )
