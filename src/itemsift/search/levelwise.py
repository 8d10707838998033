"""Levelwise search, as in Apriori: all pairs, then all triples, and so on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from itemsift.arrays import Code, Codes, Counts, Flags, Int32s, Int64s, Ints, Rank, Ranks
from itemsift.counting.candidates import Counted
from itemsift.data.dataset import Dataset
from itemsift.runtime.budget import Budget
from itemsift.runtime.threads import run_in_order
from itemsift.search.batches import Batcher, Task
from itemsift.search.lookup import Margins, NoMargins, look_up_subsets
from itemsift.search.store import TrieStore
from itemsift.search.trie import Trie, all_live, find_subsets, new_links, spell

Append = Callable[[int, Int64s, Counted, Callable[[], int]], None]  # as `TrieStore.append`
_NO_MARGINS = NoMargins()
_AS_RANKS = np.empty(0, Code)
_EVERY_NODE = np.empty(0, bool)
_BYTES_PER_WORK = 50  # of memory limit for a nanosecond of a batch, which may yield a tenth of that


@dataclass
class Batch:
    """Itemsets of one size that reached their minimum count."""

    trie: Trie
    order: Codes  # by rank
    parents: Ranks
    parent_nodes: Int64s
    counted: Counted

    @property
    def size(self) -> int:
        return int(self.parents.shape[1]) + 1

    def itemsets(self, rows: Int64s) -> Ranks:
        spell(
            self.parents,
            self.counted,
            rows,
            _AS_RANKS,
            ranks := np.empty((len(rows), self.size), Rank),
        )
        return ranks

    def codes(self, rows: Int64s) -> Codes:
        spell(
            self.parents,
            self.counted,
            rows,
            self.order,
            codes := np.empty((len(rows), self.size), Code),
        )
        return codes

    def nodes(self, rows: Int64s, margins: Margins) -> tuple[Int64s, Int32s]:
        """The rows that the margins do not rule out, and their proper subsets' nodes, by mask."""
        itemsets, left = self.itemsets(rows), np.empty(len(rows), np.int64)
        counts, nodes = self.counted.counts[rows], np.empty((len(rows) + 1, 1 << self.size), "i4")
        n = look_up_subsets(self.trie, itemsets, counts, margins, self._sides, nodes, left)
        return rows[left[:n]], nodes[:n]

    def tables(
        self, rows: Int64s, n_records: int, margins: Margins = _NO_MARGINS
    ) -> tuple[Int64s, Counts]:
        """As `nodes`, with the count of every subset."""
        rows, nodes = self.nodes(rows, margins)
        tables = self.trie.counts.take(nodes).astype(np.int64)
        tables[:, 0], tables[:, -1] = n_records, self.counted.counts[rows]
        return rows, tables

    @cached_property
    def _sides(self) -> Int32s:
        return np.zeros(len(self.trie.roots), np.int32)

    @cached_property
    def subsets(self) -> Int32s:
        """By [itemset, j], the node of the itemset without its j-th item; negative if none."""
        subsets = np.empty((len(self.counted.items), self.size), np.int32)
        links = new_links(self.size - 1)
        find_subsets(self.trie, self.parents, self.parent_nodes, self.counted, links, subsets)
        return subsets

    @property
    def has_subsets(self) -> Flags:
        """Which itemsets have no subset that was pruned."""
        all_live(self.trie, self.subsets, live := np.empty(len(self.subsets), bool))
        return live


class Miner(Protocol):
    """What a search is looking for. Several threads call it at once."""

    @property
    def nbytes(self) -> int:
        """The memory that its findings hold."""

    @property
    def status(self) -> str:
        """A few words for the progress bar."""

    def min_counts(self, first_items: Ranks, size: int) -> Counts:
        """For each of these branches, the least count of any use at this size, from 1."""

    def evaluate(self, batch: Batch) -> Flags | None:
        """Take what is wanted from a batch, and say which itemsets to keep; None keeps all."""


class LevelwiseSearch:
    """A search over the items of `order`, whose positions are called ranks.

    It is quickest when the counts fall along `order`. `branches` are the first items to visit, in
    turn; they must be the lowest ranks. After each `grow`, all that `store` holds is exact.
    """

    n_uncounted = 0  # items that the progress leaves out of an itemset's size

    def __init__(
        self,
        data: Dataset,
        order: Codes,
        budget: Budget,
        threads: int,
        branches: Ints | None = None,
    ) -> None:
        backend, counts = data.backend, data.counts[order]
        self.store = TrieStore(counts, np.arange(len(order)) if branches is None else branches)
        self.extend = backend.support_counter(order)
        limits = backend.limits
        if budget.asked_memory and limits.concurrent:  # batches in flight must not dwarf the limit
            share = budget.asked_memory / (_BYTES_PER_WORK * threads)
            limits = limits._replace(most_work=min(max(share, limits.least_work), limits.most_work))
        self._batcher = Batcher(self.store, counts, data.n_records, limits)
        self._order, self.budget = order.astype(Code, copy=False), budget
        self.n_records, self.threads = data.n_records, limits.usable(threads)

    @property
    def size(self) -> int:
        """The last size that was finished."""
        return self.store.size

    @property
    def exhausted(self) -> bool:
        return len(self.store.level(self.size)) < 2

    def batch(self, parents: Ranks, nodes: Int64s, counted: Counted) -> Batch:
        return Batch(self.store.trie, self._order, parents, nodes, counted)

    def parents(self, nodes: Int64s, size: int) -> Int64s:
        """The parents of nodes of one size."""
        above = self.store.level(size - 1)
        firsts = self.store.trie.firsts[above.start : above.stop]
        return above.start - 1 + firsts.searchsorted(nodes.astype(np.int32), "right")

    def itemsets(self, nodes: Int64s) -> Ranks:
        """By [node, position], for nodes of the last size."""
        itemsets = np.empty((len(nodes), self.size), Rank)
        for size in range(self.size, 0, -1):
            itemsets[:, size - 1] = self.store.trie.items[nodes]
            nodes = self.parents(nodes, size) if size > 1 else nodes
        return itemsets

    def prune(self, min_counts: Counts) -> Int64s:
        """Drop the last size's nodes that miss the minimum count of any item; return the others.

        What is left no longer depends on the order in which the threads found things.
        """
        trie, level = self.store.trie, self.store.level(1)
        least = min_counts[trie.items[: level.stop]]
        for size in range(2, self.size + 1):
            least = least.repeat(np.diff(trie.firsts[level.start : level.stop + 1]))
            level = self.store.level(size)
            np.maximum(least, min_counts[trie.items[level.start : level.stop]], out=least)
        counts = trie.counts[level.start : level.stop]
        counts[counts < least] = 0
        return level.start + np.flatnonzero(counts)

    def grow(self, miner: Miner, only: Flags = _EVERY_NODE, append: Append | None = None) -> None:
        """Search the next size, from `only` some nodes once past the pairs. Raises `Stopped`."""
        store, budget, size = self.store, self.budget, self.size + 1
        level = store.level(self.size)

        def work(task: Task) -> tuple[int, Int64s, Counted]:
            budget.check()
            candidates, nodes = task.plan()
            counted = self.extend(candidates)
            if len(counted.items):
                kept = miner.evaluate(self.batch(candidates.parents, nodes, counted))
                counted = counted if kept is None else counted.take(kept.nonzero()[0])
            return task.stop_node, nodes, counted

        def commit(outcome: tuple[int, Int64s, Counted]) -> None:
            stop_node, _, children = outcome
            incoming = sum(array.nbytes for array in children)
            budget.check(store.nbytes + incoming + self.extend.nbytes + miner.nbytes)
            (append or store.append)(*outcome, lambda: budget.memory_limit)
            share = (stop_node - level.start) / len(level)
            budget.report(size - self.n_uncounted, share, miner.status)

        tasks = self._batcher.tasks(lambda first_items: miner.min_counts(first_items, size), only)
        run_in_order(tasks, work, commit, self.threads)
        store.finish_level()
