"""Cutting one size of the search into batches of candidates."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Counts, Flags, Int64s, Rank, Ranks
from itemsift.counting.backend import BatchLimits
from itemsift.counting.candidates import Candidates
from itemsift.kernels.simd import BLOCK_BITS
from itemsift.search.candidate_generation import PER_BLOCK, PER_CANDIDATE, advance, generate, settle
from itemsift.search.store import TrieStore
from itemsift.search.trie import Trie, new_links

_GROWTH = 1 / 6  # a batch is at most this share of the work before it, so threads end together
_PER_RECORD = 5.0  # nanoseconds, in occurrence deliver


class Task(NamedTuple):
    """The extending of a run of nodes."""

    stop_node: int
    # Gives the candidates and their parents' nodes. It is left to the thread that counts them.
    plan: Callable[[], tuple[Candidates, Int64s]]


class Batcher:
    """Makes tasks on demand, so that each is cut with the latest minimum counts."""

    def __init__(
        self, store: TrieStore, counts: Counts, n_records: int, limits: BatchLimits
    ) -> None:
        self._store, self._limits = store, limits
        self._counts, self._n_records = counts, max(n_records, 1)
        self._thinning = limits.records / self._n_records

    def tasks(self, min_counts: Callable[[Ranks], Counts], only: Flags) -> Iterator[Task]:
        """Tasks for the deepest level. `min_counts` is asked about branches, by first item."""
        if self._store.size == 1:
            return self._pair_tasks(min_counts)
        return self._deeper_tasks(min_counts, only)

    def _work_limit(self, work_done: float) -> float:
        return min(max(self._limits.least_work, _GROWTH * work_done), self._limits.most_work)

    def _branches(self, root: int) -> Ranks:
        trie = self._store.trie
        return trie.items[root : min(root + self._limits.branches, trie.n_branches)]

    def _pair_tasks(self, min_counts: Callable[[Ranks], Counts]) -> Iterator[Task]:
        counts, ranks = self._counts, np.arange(len(self._counts), dtype=Rank)
        best_from = np.maximum.accumulate(counts[::-1])[::-1]  # by rank
        rising = -best_from
        row_lengths = np.append(0, counts.cumsum()) / self._n_records
        per_pair = PER_CANDIDATE + PER_BLOCK * self._limits.records / BLOCK_BITS
        root, work_done = 0, 0.0
        while len(firsts := self._branches(root)):
            least = min_counts(firsts)
            starts, stops = firsts + np.int64(1), rising.searchsorted(-least, "right")
            alive = (starts < stops) & (counts[firsts] >= least)
            per_record = _PER_RECORD + row_lengths[stops] - row_lengths[starts]
            delivering = self._thinning * counts[firsts] * per_record
            work = (alive * np.minimum(delivering, (stops - starts) * per_pair)).cumsum()
            most_work = (root == 0 and self._limits.opening_work) or self._work_limit(work_done)
            n = min(int(work.searchsorted(most_work)) + 1, len(work))
            rows = np.flatnonzero(alive[:n])
            planned = Candidates(firsts[rows, None], starts[rows], stops[rows], least[rows], ranks)
            if len(rows):
                yield Task(root + n, partial(_planned, planned, root + rows))
            root, work_done = root + n, work_done + work[n - 1]

    def _deeper_tasks(self, min_counts: Callable[[Ranks], Counts], only: Flags) -> Iterator[Task]:
        store, size = self._store, self._store.size
        level, trie = store.level(size), store.trie
        node, work_done = level.start, 0.0
        path = np.array([store.level(depth + 1).start for depth in range(size)], np.int64)
        while node < level.stop:
            settle(trie, path)
            start = path.copy()
            least = min_counts(self._branches(start[0]))
            stop_node = start[0] + len(least)
            for _ in range(size - 1):
                stop_node = int(trie.firsts[stop_node])
            most_work = self._work_limit(work_done)
            work_done += advance(trie, path, stop_node, least, only, self._thinning, most_work)
            node = int(path[-1])
            yield Task(node, partial(_plan, trie, start, node, least, only))


def _planned(candidates: Candidates, nodes: Int64s) -> tuple[Candidates, Int64s]:
    return candidates, nodes


def _plan(
    trie: Trie, path: Int64s, stop_node: int, min_counts: Counts, only: Flags
) -> tuple[Candidates, Int64s]:
    n_nodes, size, n_items = stop_node - path[-1], len(path), len(trie.roots)
    starts, stops, least, nodes = np.empty((4, n_nodes), np.int64)
    tails = np.empty(16 * n_nodes + 3 * n_items + (1 << 14), Rank)
    space = Candidates(np.empty((n_nodes, size), Rank), starts, stops, least, tails)
    family_of = np.zeros(n_items, np.int32)
    n, n_tails = generate(
        trie, path, stop_node, min_counts, only, new_links(size), family_of, space, nodes
    )
    return space.part(0, n)._replace(tails=tails[:n_tails]), nodes[:n]
