"""What the walk keeps, for each family of itemsets."""

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.kernels.condensing import Implications, find_generators, find_nonderivable
from itemsift.runtime.watch import Watch
from itemsift.search.store import TrieStore
from itemsift.search.walk import Batch

_CELLS_AT_ONCE = 1 << 17
_CLOSING_BYTES = 120  # about what a generator takes while it is turned into a closed itemset


class FrequentMiner:
    """Implements `Miner`, and keeps whatever reaches the count."""

    def __init__(self, min_count: int, n_records: int, watch: Watch) -> None:
        self._min_count, self._n_records, self._watch = min_count, n_records, watch
        self._n_found = 0
        self.held_elsewhere = 0  # bytes that count towards the memory limit

    @property
    def nbytes(self) -> int:
        return self.held_elsewhere

    @property
    def status(self) -> str:
        return f"{self._n_found:,} smaller itemsets"

    def prepare(self, store: TrieStore) -> None:
        """Get ready to extend the deepest level of the store."""
        self._n_found = store.n_nodes

    def min_counts(self, first_items: Ints, size: int) -> Ints:
        return np.full(len(first_items), self._min_count, np.int64)

    def judge(self, batch: Batch) -> Flags | None:
        return None


class GeneratorMiner(FrequentMiner):
    """Keeps the itemsets that are rarer than each of their subsets."""

    def __init__(self, min_count: int, n_records: int, watch: Watch) -> None:
        super().__init__(min_count, n_records, watch)
        self.extendable = np.zeros(0, bool)  # by node: a rarer superset is known to be frequent

    def prepare(self, store: TrieStore) -> None:
        super().prepare(store)
        self.extendable = np.append(self.extendable, np.zeros(len(store.level(store.size)), bool))

    def judge(self, batch: Batch) -> Flags:
        free, subsets = np.empty(len(batch.subsets), bool), batch.subsets
        implied = Implications.empty(subsets.size)
        n = find_generators(
            batch.trie, batch.parents, batch.counted, subsets, free, self.extendable, implied
        )
        self._learn(implied, n)
        return free

    def _learn(self, implied: Implications, n: int) -> None:
        """Take note of the first `n` of these."""


class ClosureMiner(GeneratorMiner):
    """Keeps generators, and the implications from which their closures follow."""

    def __init__(self, min_count: int, n_records: int, watch: Watch) -> None:
        super().__init__(min_count, n_records, watch)
        self.implications: list[Implications] = []
        self._n_implied = 0

    @property
    def nbytes(self) -> int:
        return _CLOSING_BYTES * self._n_found + 16 * self._n_implied

    def _learn(self, implied: Implications, n: int) -> None:
        self.implications.append(implied.first(n))
        self._n_implied += n


class NonderivableMiner(FrequentMiner):
    """Keeps the itemsets whose count does not follow from the counts of their subsets."""

    def judge(self, batch: Batch) -> Flags:
        keep: Flags = batch.subsets.min(axis=1) >= 0
        rows, step = np.flatnonzero(keep), max(_CELLS_AT_ONCE >> batch.size, 1)
        for start in range(0, len(rows), step):
            self._watch.check()
            part = rows[start : start + step]
            _, tables = batch.tables(part, self._n_records)
            nonderivable = np.empty(len(part), bool)
            find_nonderivable(tables.reshape(len(part), -1), nonderivable)
            keep[part] = nonderivable
        return keep
