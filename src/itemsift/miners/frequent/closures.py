"""Closed itemsets, as the closures of the generators. `kernels.closed` explains how."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from itemsift.arrays import Counts, Int64s, Ints
from itemsift.kernels.csr import CSR
from itemsift.miners.frequent.family import ItemsetFamily, by_size
from itemsift.miners.frequent.kernels.closed import Extras, Seeds, close, sow
from itemsift.miners.frequent.kernels.distinct import choose_distinct, spell_extras
from itemsift.miners.frequent.kernels.exchanges import ClosureWorkspace
from itemsift.miners.frequent.kernels.generators import Implications
from itemsift.runtime.budget import Budget
from itemsift.runtime.threads import run_in_order
from itemsift.search.trie import new_links

_CLOSED_AT_ONCE = 1 << 12
_RANDOM = np.random.default_rng(0)  # for keys, which only say where to look


class Closer:
    """Finds the extras of the generators, size by size."""

    def __init__(self, generators: ItemsetFamily, implications: list[Implications]) -> None:
        self.size = 0  # the last that was finished
        self.n_exchanged = 0  # the exchanges of that size that kept the count
        self._generators, n = generators, len(generators)
        self._item_keys = _RANDOM.integers(1 << 62, size=len(generators.order))
        spans, keys = np.zeros((n, 2), np.int64), np.empty(n, np.int64)
        self._extras = Extras(spans, np.empty(16 * n, np.int32), keys, np.empty(n, np.int32))
        self._seeds = Seeds(np.zeros(n, np.int32), np.empty((4 * n + 1, 2), np.int32))
        self._n_extras, self._n_seeds, self._n_implied = 0, 1, 0
        self._sow(Implications.join(implications))

    def close_next_size(self, budget: Budget) -> None:
        level = self._generators.level(self.size + 1)
        budget.report(self.size + 1, 1.0, "finding closures")
        seeded = self._close(np.arange(level.start, level.stop), budget)
        self.n_exchanged = self._n_implied
        # What generators of one size showed about each other came too late, so those go again.
        if len(late := seeded[seeded < level.stop]):
            self._close(np.unique(late).astype(np.int64), budget)
        self.size += 1

    def closures(self, max_size: int | None) -> tuple[CSR, Counts]:
        """The closures of the finished sizes, each once, by their own size, and their counts."""
        generators, n = self._generators, int(self._generators.tree.levels[self.size])
        slots = np.full(2 << n.bit_length(), -1, np.int32)
        marks = np.zeros(len(generators.order), np.int64)
        chosen, lengths = np.empty(n, np.int64), np.empty(n, np.int32)
        n = choose_distinct(generators.tree, self.size, self._extras, slots, marks, chosen, lengths)
        order = by_size(lengths[:n], max_size)
        nodes = chosen.take(order)
        rows = generators.codes(nodes, lengths.take(order))
        spell_extras(self._extras, nodes, generators.order, rows)
        return rows, generators.counts(nodes)

    def _close(self, nodes: Int64s, budget: Budget) -> Ints:
        """Find the extras of these nodes. Returns the nodes that got new seeds from them."""
        implied: list[Implications] = []

        def commit(outcome: tuple[Int64s, CSR, Implications]) -> None:
            piece, found, news = outcome
            start, self._n_extras = self._n_extras, self._n_extras + len(found.indices)
            implied.append(news)
            self._n_implied += len(news.nodes)
            budget.check(self._nbytes)
            items = with_room(self._extras.items, start, self._n_extras)
            items[start : self._n_extras] = found.indices
            self._extras = self._extras._replace(items=items)
            self._extras.spans[piece, 0] = start + found.indptr[:-1]
            self._extras.spans[piece, 1] = start + found.indptr[1:]

        pieces = (nodes[i : i + _CLOSED_AT_ONCE] for i in range(0, len(nodes), _CLOSED_AT_ONCE))
        self._n_implied = 0
        run_in_order(pieces, partial(self._close_piece, budget), commit, self._generators.threads)
        return self._sow(Implications.join(implied))

    @property
    def _nbytes(self) -> int:
        """What grows faster than the generators, with room to move it."""
        return 8 * self._n_extras + 24 * self._n_implied

    def _close_piece(self, budget: Budget, nodes: Int64s) -> tuple[Int64s, CSR, Implications]:
        tree, size, n_items = self._generators.tree, self.size + 1, len(self._item_keys)
        scratch = ClosureWorkspace(
            path=tree.new_path(),
            links=new_links(size),
            itemset=np.empty((1, size), np.int32),
            sources=np.zeros(n_items, np.int64),
            extras=np.empty(n_items + 1, np.int64),
            offers=np.empty((n_items, 2), np.int64),
            stack=np.empty((len(tree.levels) + 2, 4), np.int64),
        )
        room, needed = 0, 16 * len(nodes)
        while room < needed:
            budget.check(self._nbytes + 16 * needed if room else 0)
            room, implied = needed, Implications.empty(needed)
            found = CSR(np.zeros(len(nodes) + 1, np.int64), np.empty(room, np.int32))
            known = self._item_keys, self._extras, self._seeds
            n = close(tree, nodes, *known, scratch, found, implied)
            needed = max(n, int(found.indptr[-1]))
        return nodes, CSR(found.indptr, found.indices[: found.indptr[-1]]), implied.first(n)

    def _sow(self, implied: Implications) -> Ints:
        """Keep as seeds the implications that are news. Returns their nodes."""
        if not len(implied.nodes):
            return implied.nodes
        entries = with_room(self._seeds.entries, self._n_seeds, self._n_seeds + len(implied.nodes))
        self._seeds = self._seeds._replace(entries=entries)
        n_new = sow(implied, self._extras, self._seeds, self._n_seeds)
        self._n_seeds += n_new
        return implied.nodes[:n_new]


def with_room(array: NDArray[Any], used: int, needed: int) -> NDArray[Any]:
    if needed <= len(array):
        return array
    larger = np.empty((2 * needed, *array.shape[1:]), array.dtype)
    larger[:used] = array[:used]
    return larger
