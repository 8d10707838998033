"""What the walk keeps, for each family of itemsets."""

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.counting.backend import SupportCounter
from itemsift.miners.frequent.kernels.generators import (
    Implications,
    find_generators,
    find_nonderivable,
)
from itemsift.miners.frequent.kernels.lookahead import choose_children
from itemsift.runtime.budget import Budget
from itemsift.search.levelwise import Batch, LevelwiseSearch
from itemsift.search.trie import new_links

_CELLS_AT_ONCE = 1 << 17
_FINISHING_BYTES = 120  # about what a node takes on its way to a closed or maximal itemset


class FrequentMiner:
    """Implements `Miner`, and keeps whatever reaches the count."""

    def __init__(self, min_count: int, n_records: int, budget: Budget) -> None:
        self.min_count, self._n_records, self._budget = min_count, n_records, budget
        self.nbytes = 0  # held, or to be held, beside the walk's own
        self.status = ""

    def grow(self, walk: LevelwiseSearch) -> None:
        """Take the walk through its next size."""
        self.status = f"{walk.store.n_nodes:,} itemsets counted"
        walk.grow(self)

    def min_counts(self, first_items: Ints, size: int) -> Ints:
        return np.full(len(first_items), self.min_count, np.int64)

    def judge(self, batch: Batch) -> Flags | None:
        return None


class GeneratorMiner(FrequentMiner):
    """Keeps the itemsets that are rarer than each of their subsets."""

    def judge(self, batch: Batch) -> Flags:
        free, links = np.empty(len(batch.counted.items), bool), new_links(batch.size - 1)
        implied = Implications.empty(len(free) * batch.size)
        parents = batch.parents, batch.parent_nodes
        n = find_generators(batch.trie, *parents, batch.counted, links, free, implied)
        self._learn(implied.first(n), int(np.count_nonzero(free)))
        return free

    def _learn(self, implied: Implications, n_generators: int) -> None:
        """Take note of what a batch showed."""


class ClosureMiner(GeneratorMiner):
    """Keeps generators, and the implications from which their closures follow."""

    def __init__(self, min_count: int, n_records: int, budget: Budget) -> None:
        super().__init__(min_count, n_records, budget)
        self.implications: list[Implications] = []

    def _learn(self, implied: Implications, n_generators: int) -> None:
        self.implications.append(implied)
        self.nbytes += _FINISHING_BYTES * n_generators + 4 * implied.nodes.nbytes


class LookaheadMiner(FrequentMiner):
    """Extends only the nodes whose subtrees are not yet known to be frequent throughout."""

    extended: Flags = np.zeros(0, bool)  # by node, past the roots
    extend: SupportCounter | None = None  # the walk's, once it has counted

    def grow(self, walk: LevelwiseSearch) -> None:
        store, self.extend = walk.store, walk.extend
        self.status = f"{store.n_nodes:,} itemsets counted"
        walk.grow(self, self.extended)
        parents, added = store.level(walk.size - 1), store.n_nodes - len(self.extended)
        self.extended = np.append(self.extended, np.zeros(added, bool))
        choose_children(store.trie, parents.start, parents.stop, self.min_count, self.extended)
        self.nbytes = _FINISHING_BYTES * int(np.count_nonzero(self.extended))


class NonderivableMiner(FrequentMiner):
    """Keeps the itemsets whose count does not follow from the counts of their subsets."""

    def judge(self, batch: Batch) -> Flags:
        keep: Flags = batch.subsets.min(axis=1) >= 0
        rows, step = np.flatnonzero(keep), max(_CELLS_AT_ONCE >> batch.size, 1)
        for start in range(0, len(rows), step):
            self._budget.check()
            part = rows[start : start + step]
            _, tables = batch.tables(part, self._n_records)
            nonderivable = np.empty(len(part), bool)
            find_nonderivable(tables.reshape(len(part), -1), nonderivable)
            keep[part] = nonderivable
        return keep
