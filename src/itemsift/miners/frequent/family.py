"""A family of itemsets that holds the subsets of its members, kept as the trie that counted it."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Codes, Counts, Int32s, Int64s, Ints
from itemsift.data.dataset import Dataset
from itemsift.data.labels import by_label
from itemsift.kernels.csr import CSR
from itemsift.kernels.simd import SCAN_WIDTH
from itemsift.miners.frequent.kernels.paths import (
    LeveledTrie,
    count_candidates,
    spell,
    spell_sorted,
)
from itemsift.miners.frequent.miners import FrequentMiner
from itemsift.runtime.budget import Budget
from itemsift.runtime.threads import map_in_threads
from itemsift.search.levelwise import LevelwiseSearch
from itemsift.search.trie import new_links

_SPELLED_AT_ONCE = 1 << 17


class Level(NamedTuple):
    """The work of Apriori at one size."""

    size: int
    candidates: int
    frequent: int


def rarest_first(data: Dataset, codes: Ints) -> Codes:
    """The order in which a search is quickest. Ties go by label, so row order cannot matter."""
    codes = by_label(codes, data.labels)[::-1]
    return codes[np.argsort(data.counts[codes], kind="stable")].astype(np.int32)


def by_size(sizes: Ints, max_size: int | None = None) -> Ints:
    """The stable order of the sizes up to `max_size`. In a narrow type, that takes linear time."""
    order = np.argsort(sizes.astype(np.min_scalar_type(sizes.max(initial=0))), kind="stable")
    return order if max_size is None else order[: np.count_nonzero(sizes <= max_size)]


@dataclass(frozen=True)
class ItemsetFamily:
    """Its rows go by size, and then from the commonest items down."""

    tree: LeveledTrie
    order: Codes  # the code of each item of the tree
    whole: bool  # whether no larger members exist
    threads: int

    @classmethod
    def mine(
        cls,
        data: Dataset,
        order: Codes,
        miner: FrequentMiner,
        max_size: int | None,
        budget: Budget,
        threads: int,
    ) -> ItemsetFamily:
        """The sizes up to `max_size`, or those that were finished when `budget` ran out."""
        search = LevelwiseSearch(data, order, budget, threads)
        with budget:
            while not search.exhausted and search.size != max_size:
                miner.grow(search)
        search.store.trim()
        trie = search.store.trie
        levels = [0, *(search.store.level(size).stop for size in range(1, search.size + 1))]
        trie.firsts[levels[-2] : levels[-1] + 1] = levels[-1]  # the deepest nodes have no children
        tree = LeveledTrie(trie, np.array(levels, np.int64), data.n_records)
        return cls(tree, order, search.exhausted, threads)

    def __len__(self) -> int:
        return int(self.tree.levels[-1])

    @property
    def depth(self) -> int:
        """The last size that was searched."""
        return len(self.tree.levels) - 1

    def level(self, size: int) -> range:
        """The nodes, and also the rows, of this size."""
        return range(*self.tree.levels[size - 1 : size + 1].tolist())

    def nodes(self, rows: range | Ints) -> Int64s:
        """The rows of each size are its nodes, backwards."""
        nodes = self.per_row(rows, self.tree.levels[:-1] + self.tree.levels[1:] - 1)
        nodes -= np.arange(rows.start, rows.stop, rows.step) if isinstance(rows, range) else rows
        return nodes

    def per_row(self, rows: range | Ints, values: Int64s) -> Int64s:
        """For each row, the value for its size. The first is for size 1."""
        if isinstance(rows, range) and rows.step == 1:
            ends = self.tree.levels.clip(rows.start, max(rows.start, rows.stop))
            return np.repeat(values, np.diff(ends))
        return values.take(self.sizes(np.asarray(rows)) - 1)

    def sizes(self, nodes: Int64s) -> Ints:
        return self.tree.levels.searchsorted(nodes, "right")

    def counts(self, nodes: Int64s) -> Counts:
        return self.tree.trie.counts.take(nodes).astype(np.int64)

    def children(self, node: int) -> dict[int, int]:
        """By the item that each adds, the nodes below this one."""
        start, stop = self.tree.trie.firsts[node : node + 2].tolist()
        return dict(zip(self.tree.trie.items[start:stop].tolist(), range(start, stop), strict=True))

    def count(self, items: Sequence[int]) -> int | None:
        """The count of these ascending items of the tree, if they are a member."""
        trie, node = self.tree.trie, items[0]
        for item in items[1:]:
            stop = trie.firsts[node + 1]
            node = bisect_left(trie.items, item, trie.firsts[node], stop)
            if node == stop or trie.items[node] != item:
                return None
        return int(trie.counts[node])

    def codes(self, nodes: Int64s, lengths: Ints | None = None) -> CSR:
        """The items of the nodes, at the start of rows of these lengths."""
        lengths = self.sizes(nodes) if lengths is None else lengths
        rows = CSR.from_lengths(lengths, np.empty(lengths.sum(), np.int32))

        def work(start: int) -> None:
            stop = start + _SPELLED_AT_ONCE
            part = CSR(rows.indptr[start : stop + 1], rows.indices)
            spell(self.tree, nodes[start:stop], self.order, self.tree.new_path(), part)

        map_in_threads(work, range(0, len(nodes), _SPELLED_AT_ONCE), self.threads)
        return rows

    def places(self, rows: range | Ints, place: Int32s) -> CSR | None:
        """The rows' items as their `place` by code, ascending. None if a row is too long."""
        lengths = self.per_row(rows, np.arange(1, self.depth + 1))
        if lengths.max(initial=0) > SCAN_WIDTH:
            return None
        padded = CSR.from_lengths(lengths, np.empty(SCAN_WIDTH + lengths.sum(), np.int32))
        spell_sorted(self.tree, self.nodes(rows), place[self.order], self.tree.new_path(), padded)
        return CSR(padded.indptr, padded.indices[SCAN_WIDTH:])

    @cached_property
    def levels(self) -> list[Level]:
        sizes = range(1, self.depth + 1)
        levels = (Level(size, self._n_candidates(size), len(self.level(size))) for size in sizes)
        return [level for level in levels if level.candidates]

    def _n_candidates(self, size: int) -> int:
        """The itemsets of this size that Apriori counts: those whose subsets are all members."""
        if size <= 2:
            return math.comb(len(self.order), size)
        return count_candidates(self.tree, size - 1, self.tree.new_path(), new_links(size)[0])
