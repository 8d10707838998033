"""What the search keeps, for each family of itemsets."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from itemsift.arrays import Counts, Flags, Int32s, Int64s, Ranks
from itemsift.counting.backend import SupportCounter
from itemsift.counting.candidates import Counted
from itemsift.miners.frequent.kernels.generators import Implications, find_generators
from itemsift.miners.frequent.kernels.lookahead import choose_children
from itemsift.miners.frequent.kernels.nonderivable import find_nonderivable
from itemsift.miners.frequent.kernels.perfect import NO_TWIN, add_copies, find_twins
from itemsift.runtime.budget import Budget
from itemsift.search.levelwise import Batch, LevelwiseSearch
from itemsift.search.trie import new_links

_CELLS_AT_ONCE = 1 << 17
_WORTH_COPYING = 0.25  # as a share of the nodes; the rest are then sieved less well
_FEW_NODES = 2000  # that take about as long to count as copying takes to start
_FINISHING_BYTES = 120  # about what a node takes on its way to a closed or maximal itemset


@dataclass
class FrequentMiner:
    """Implements `Miner`, and keeps whatever reaches the count."""

    min_count: int
    n_records: int
    budget: Budget
    nbytes: int = 0  # held, or to be held, beside the search's own
    status: str = ""

    def grow(self, search: LevelwiseSearch) -> None:
        """Take the search through its next size."""
        self.status = f"{search.store.n_nodes:,} itemsets counted"
        search.grow(self)

    def min_counts(self, first_items: Ranks, size: int) -> Counts:
        return np.full(len(first_items), self.min_count, np.int64)

    def evaluate(self, batch: Batch) -> Flags | None:
        return None


class InferringMiner(FrequentMiner):
    """Keeps the same, but copies the counts below perfect extensions where there are many."""

    _twins: Int32s  # by node of the last size

    def grow(self, search: LevelwiseSearch) -> None:
        store, level = search.store, search.store.level(search.size)
        twins = np.full(len(level), NO_TWIN, np.int32)
        if search.size > 1:
            find_twins(store.trie, level.start - len(self._twins), self._twins, twins)
        self._twins, done = twins, 0
        if np.count_nonzero(twins != NO_TWIN) < _WORTH_COPYING * (len(level) + _FEW_NODES):
            return super().grow(search)
        merged = Counted.empty(min(len(level), _CELLS_AT_ONCE) + 2 * len(store.trie.roots))

        def append(stop: int, nodes: Int64s, counted: Counted, most: Callable[[], int]) -> None:
            nonlocal done
            counted = counted._replace(parents=nodes.astype(np.int32)[counted.parents])
            while (first := level.start + done) < stop:
                rest = twins[done : stop - level.start]
                n_nodes, taken, n = add_copies(store.trie, first, rest, counted, merged)
                self.budget.check(store.nbytes + search.extend.nbytes + self.nbytes + twins.nbytes)
                parents = np.arange(first, first + n_nodes)
                store.append(first + n_nodes, parents, merged.take(slice(n)), most)
                done, counted = done + n_nodes, counted.take(slice(taken, None))

        self.status = f"{store.n_nodes:,} itemsets counted"
        search.grow(self, np.append(np.zeros(level.start, bool), twins == NO_TWIN), append)


@dataclass
class GeneratorMiner(FrequentMiner):
    """Keeps the itemsets that are rarer than each of their subsets."""

    implications: list[Implications] | None = None  # collects those that closures follow from

    def evaluate(self, batch: Batch) -> Flags:
        free, links = np.empty(len(batch.counted.items), bool), new_links(batch.size - 1)
        implied = Implications.empty(len(free) * batch.size)
        parents = batch.parents, batch.parent_nodes
        n = find_generators(batch.trie, *parents, batch.counted, links, free, implied)
        if self.implications is not None:
            self.implications.append(implied.first(n))
            self.nbytes += _FINISHING_BYTES * int(np.count_nonzero(free)) + 16 * n
        return free


class LookaheadMiner(FrequentMiner):
    """Extends only the nodes whose subtrees are not yet known to be frequent throughout."""

    extended: Flags = np.zeros(0, bool)  # by node, past the roots
    extend: SupportCounter | None = None  # the search's, once it has counted

    def grow(self, search: LevelwiseSearch) -> None:
        store, self.extend = search.store, search.extend
        self.status = f"{store.n_nodes:,} itemsets counted"
        search.grow(self, self.extended)
        parents, added = store.level(search.size - 1), store.n_nodes - len(self.extended)
        self.extended = np.append(self.extended, np.zeros(added, bool))
        choose_children(store.trie, parents.start, parents.stop, self.min_count, self.extended)
        self.nbytes = _FINISHING_BYTES * int(np.count_nonzero(self.extended))


class NonderivableMiner(FrequentMiner):
    """Keeps the itemsets whose count does not follow from the counts of their subsets."""

    def evaluate(self, batch: Batch) -> Flags:
        keep: Flags = batch.subsets.min(axis=1) >= 0
        rows, step = np.flatnonzero(keep), max(_CELLS_AT_ONCE >> batch.size, 1)
        for start in range(0, len(rows), step):
            self.budget.check()
            part = rows[start : start + step]
            _, tables = batch.tables(part, self.n_records)
            nonderivable = np.empty(len(part), bool)
            find_nonderivable(tables, nonderivable)
            keep[part] = nonderivable
        return keep
