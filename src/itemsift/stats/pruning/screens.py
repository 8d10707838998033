"""A test's part in one search: its bounds, its first look, and where its tables come from."""

import math
import threading
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Code, Codes, Counts, Flags, Floats, Int64s
from itemsift.counting.backend import Domain
from itemsift.counting.margins import StratumCounts
from itemsift.counting.tables import Tables, table_batches
from itemsift.data.dataset import Dataset
from itemsift.kernels.csr import CSR
from itemsift.kernels.simd import BLOCK_BITS
from itemsift.runtime.budget import check_limits
from itemsift.runtime.threads import run_in_order
from itemsift.search.levelwise import Batch, LevelwiseSearch
from itemsift.search.lookup import Margins, NoMargins
from itemsift.search.work import reckoned_records
from itemsift.stats.distributions.tail_bounds import weak_chi_square
from itemsift.stats.fisher import PooledMargins
from itemsift.stats.pruning.bounds import ItemBounds, ItemFacts
from itemsift.stats.pruning.screening import Screened, lower_estimates
from itemsift.stats.pruning.strata_margins import (
    SpreadRows,
    StrataMargins,
    fill_tables,
    keep_promising,
    least_by_item,
)
from itemsift.stats.scores import Thresholds

_NODES_AT_ONCE = 1 << 12
_LOOKED_UP_AT_ONCE = 1 << 19  # counts of subsets
_NONE_KNOWN = np.empty(0, bool)
_LOOK_AHEAD_FROM = 512  # itemsets
_LOOK_FROM = 30_000  # blocks of whole tables, which cost about as much as a look
_CACHED_SHARE = 4  # smaller batches of tables stay in the cache
_SLOTS = 8
_SPARSE_FROM = 256  # strata


class TrieScreen:
    """For a test on all the records at once, whose counts are all in the trie."""

    stores_margins = False
    nbytes = 0

    def __init__(self, data: Dataset, order: Codes) -> None:
        self._data, self._order, self._backend = data, order, data.backend
        counts = data.counts[order]
        facts = ItemFacts(counts, data.n_known[order] - counts, *self._best_cases(counts))
        self.bounds = ItemBounds(facts, data.n_records)

    def _best_cases(self, counts: Counts) -> tuple[Counts, Floats, Floats]:
        """By rank, the last three of `ItemFacts`."""
        return counts, counts / self._data.n_records, np.zeros(len(counts))

    def cost(self, size: int) -> float:
        """About the nanoseconds to evaluate an itemset that reaches its minimum count."""
        return 15.0 * size

    def storing_cost(self, counts: Counts) -> float:
        """The same for `store`, with nodes of these counts."""
        return 0.0

    def store(self, search: LevelwiseSearch, nodes: Int64s, thresholds: Thresholds) -> None:
        """Get ready to extend these nodes, and drop any that cannot reach the thresholds."""

    def kept_share(self, search: LevelwiseSearch, nodes: Int64s, thresholds: Thresholds) -> float:
        """At least about this share of the nodes would be left by `store`."""
        return 0.0

    def hopeless(self, batch: Batch, thresholds: Thresholds) -> Flags:
        """By itemset, what is known to fail before its subsets are looked up. It may be empty."""
        return _NONE_KNOWN

    def margins(self, batch: Batch, thresholds: Thresholds) -> Margins:
        """For a first look at a batch."""
        n = self._data.n_records
        chi_square = weak_chi_square(thresholds.max_log_p, n)
        return PooledMargins(batch.trie.counts, n, thresholds, chi_square)

    def refine(self, batch: Batch, screened: Screened, thresholds: Thresholds) -> Screened:
        """A second look, which may leave fewer rows, with lower estimates."""
        return screened

    def tables_at_once(self, batch: Batch, rows: Int64s) -> int:
        """Where no record is read to score them, the backend's limit does not apply."""
        data, most = self._data, self._backend.limits.table_counts
        is_plain = self._backend.n_strata == 1 and not (data.has_unknowns or data.design.is_sampled)
        if is_plain and batch.trie.tracks_all:
            most = max(most, _LOOKED_UP_AT_ONCE)
        return max(most // (self._table_width(batch, rows) << batch.size), 1)

    def _table_width(self, batch: Batch, rows: Int64s) -> int:
        """The number of strata in `tables`."""
        return self._backend.n_strata

    def tables(self, batch: Batch, rows: Int64s, margins: Margins) -> Tables:
        """The tables of those rows that the margins do not rule out."""
        if not batch.trie.tracks_all:
            return Tables.of(self._backend, batch.codes(rows))
        rows, counts = batch.tables(rows, self._data.n_records, margins)
        return Tables(batch.codes(rows), counts[:, :, None])


class KnownItems(NamedTuple):
    """By code, as in `ItemFacts`."""

    sure: Counts
    least_rates: Floats

    @classmethod
    def of(cls, data: Dataset) -> KnownItems:
        backend, subsets = data.backend, np.arange(2)
        sure, rates = np.zeros_like(data.counts), np.empty(data.n_items)
        for rows in table_batches(backend, data.n_items, 2):
            singles = np.arange(rows.start, rows.stop, dtype=Code)[:, None]
            known, holding = backend.subset_counts(singles, subsets).swapaxes(0, 1)
            complete = backend.subset_counts(singles, subsets, Domain.COMPLETE)[:, 1]
            fewest = np.maximum(complete, 1)
            rates[rows] = np.where(holding, fewest / (fewest + known - holding), 1).min(1)
            if backend.n_strata == 1:
                sure[rows] = complete[:, 0]
        return cls(sure, rates)


class RecordScreen(TrieScreen):
    """For unknown values: each itemset has its own domain, so its margins are counted afresh."""

    def __init__(self, data: Dataset, order: Codes, items: KnownItems) -> None:
        self._items = items
        super().__init__(data, order)

    def _best_cases(self, counts: Counts) -> tuple[Counts, Floats, Floats]:
        sure, rates = self._items.sure[self._order], self._items.least_rates[self._order]
        return sure, rates, rates / math.e  # as a!^(1/a) > a / e

    def cost(self, size: int) -> float:
        blocks = reckoned_records(self._data.n_records) / BLOCK_BITS
        return super().cost(size) + 1.5 * blocks + 8 * self._backend.n_strata

    def hopeless(self, batch: Batch, thresholds: Thresholds) -> Flags:
        length = len(batch.counted.items)
        if length < _LOOK_AHEAD_FROM or not self._backend.limits.concurrent:
            return _NONE_KNOWN
        hopeless = np.empty(length, bool)
        for rows in table_batches(self._backend, length, 4 * _CACHED_SHARE):
            leverage, lift = np.full((2, rows.stop - rows.start), math.inf)
            self._look(batch.codes(np.arange(rows.start, rows.stop)), thresholds, leverage, lift)
            hopeless[rows] = lift < 0
        return hopeless

    def margins(self, batch: Batch, thresholds: Thresholds) -> Margins:
        return NoMargins()

    def refine(self, batch: Batch, screened: Screened, thresholds: Thresholds) -> Screened:
        """Test each item against the rest, from the last, whose rest its neighbours share."""
        backend, size, codes = self._backend, batch.size, batch.codes(screened.rows)
        n_looks = size if size > 2 and backend.limits.concurrent else 1  # a job is dear on Spark
        rotated = np.arange(-1, size - 1)
        blocks = backend.n_records / BLOCK_BITS + 16 * backend.n_strata
        for _ in range(n_looks):
            if (len(codes) << size) * blocks < _LOOK_FROM:
                break
            for rows in table_batches(backend, len(codes), 4):
                self._look(codes[rows], thresholds, screened.leverage[rows], screened.lift[rows])
            left = (screened.lift >= 0).nonzero()[0]
            screened, codes = screened.among(left), codes.take(left, 0).take(rotated, 1)
        return screened

    def _look(self, codes: Codes, thresholds: Thresholds, leverage: Floats, lift: Floats) -> None:
        check_limits()
        n, tables = self._data.n_records, self._backend.last_against_rest(codes)
        chi_square = weak_chi_square(thresholds.max_log_p, n)
        lower_estimates(tables, n, thresholds, chi_square, leverage, lift)

    def tables(self, batch: Batch, rows: Int64s, margins: Margins) -> Tables:
        return Tables.of(self._backend, batch.codes(rows))


class ItemMargins(NamedTuple):
    sizes: Counts  # of the strata
    counts: StratumCounts  # by code
    least_rates: Floats
    least_factors: Floats

    @classmethod
    def of(cls, data: Dataset) -> ItemMargins:
        sizes, singles = data.strata_found.sizes, np.arange(data.n_items, dtype=Code)[:, None]
        found = data.backend.stratum_counts(singles, data.counts).trimmed()
        rates, factors = np.ones((2, data.n_items))
        least_by_item(found, sizes, rates, factors)
        return cls(sizes, found, rates, factors)


class StrataScreen(TrieScreen):
    """For strata: each node's counts by stratum are stored, once, just before it is extended."""

    stores_margins = True

    def __init__(self, data: Dataset, order: Codes, items: ItemMargins, sparse: bool) -> None:
        """If `sparse`, tables may leave out the strata that tell the exact test nothing."""
        self._sizes, self._items = items.sizes.astype(float), items
        self._by_node = items.counts  # by code, until the search starts
        self._by_thread = threading.local()
        self._is_whole = items.sizes.sum() == data.n_records
        self._sparse = sparse and self._is_whole and len(items.sizes) >= _SPARSE_FROM
        super().__init__(data, order)

    @property
    def nbytes(self) -> int:  # type: ignore[override]
        return sum(array.nbytes for array in self._by_node)

    def _best_cases(self, counts: Counts) -> tuple[Counts, Floats, Floats]:
        items, order = self._items, self._order
        return np.zeros_like(counts), items.least_rates[order], items.least_factors[order]

    def cost(self, size: int) -> float:
        return (20.0 + min(len(self._sizes), 500) / 2) * size

    def storing_cost(self, counts: Counts) -> float:
        """Its entries are reckoned dear, which keeps their memory in bounds too."""
        blocks = reckoned_records(self._data.n_records) / BLOCK_BITS
        return len(counts) * (50 + blocks) + 25 * int(np.minimum(counts, len(self._sizes)).sum())

    def store(self, search: LevelwiseSearch, nodes: Int64s, thresholds: Thresholds) -> None:
        trie, backend = search.store.trie, self._backend
        if search.size == 1:
            self._by_node = self._by_node.take(self._order[trie.items[: len(trie.roots)]])
            return
        indptr, level = self._by_node.indptr, search.store.level(search.size)
        indptr.resize(level.stop + 1, refcheck=False)  # with zeros, and mostly with no copy
        parts, n_entries = [self._by_node], len(self._by_node.strata)

        def count(part: Int64s) -> tuple[Int64s, StratumCounts]:
            found, keep = self._promising(search, part, thresholds)
            trie.counts[part[~keep]] = 0
            return part, found.trimmed()

        def commit(outcome: tuple[Int64s, StratumCounts]) -> None:
            nonlocal n_entries
            part, found = outcome
            indptr[part + 1], n_entries = np.diff(found.indptr), n_entries + len(found.strata)
            parts.append(found)
            search.budget.check(search.store.nbytes + 16 * n_entries)  # they are copied once

        step = _NODES_AT_ONCE if backend.limits.concurrent else backend.limits.table_counts // 8
        pieces = (nodes[start : start + step] for start in range(0, len(nodes), step))
        run_in_order(pieces, count, commit, search.threads)
        _, strata, counts = zip(*parts, strict=True)
        indptr[level.start :].cumsum(out=indptr[level.start :])
        self._by_node = StratumCounts(indptr, np.concatenate(strata), np.concatenate(counts))

    def kept_share(self, search: LevelwiseSearch, nodes: Int64s, thresholds: Thresholds) -> float:
        sample = nodes[:: len(nodes) // _NODES_AT_ONCE + 1]
        return float(self._promising(search, sample, thresholds)[1].mean())

    def _promising(
        self, search: LevelwiseSearch, nodes: Int64s, thresholds: Thresholds
    ) -> tuple[StratumCounts, Flags]:
        """Which nodes may have a superset that reaches the thresholds, and their counts."""
        trie, ranks, keep = search.store.trie, search.itemsets(nodes), np.empty(len(nodes), bool)
        most, sizes = trie.counts[nodes].astype(np.int64), self._sizes
        found, roots = (
            self._backend.stratum_counts(self._order[ranks], most),
            trie.roots[ranks[:, 0]],
        )
        n, rates = self._data.n_records, np.empty_like(sizes)
        keep_promising(found, roots, self._by_node, sizes, n, thresholds, rates, keep)
        return found, keep

    def margins(self, batch: Batch, thresholds: Thresholds) -> Margins:
        own, n = self._by_thread, self._data.n_records
        if not hasattr(own, "spread"):
            nodes = np.append(np.full(_SLOTS, -1), 0)
            own.spread = SpreadRows(nodes, np.zeros((_SLOTS, len(self._sizes), 2)))
        chi_square = weak_chi_square(thresholds.max_log_p, n)
        return StrataMargins(self._by_node, self._sizes, own.spread, n, thresholds, chi_square)

    def _table_width(self, batch: Batch, rows: Int64s) -> int:
        if not (self._sparse and batch.trie.tracks_all):
            return len(self._sizes)
        last, indptr = batch.trie.roots[batch.counted.items[rows]], self._by_node.indptr
        return int((indptr[last + 1] - indptr[last]).max(initial=1))

    def tables(self, batch: Batch, rows: Int64s, margins: Margins) -> Tables:
        """Of the itemset itself, they hold only the total."""
        if not (batch.trie.tracks_all and self._is_whole):
            return Tables.of(self._backend, batch.codes(rows))
        (rows, nodes), n_strata = batch.nodes(rows, margins), len(self._sizes)
        counts = np.zeros((*nodes.shape, self._table_width(batch, rows)), np.int64)
        counts[:, -1, 0] = batch.counted.counts[rows]
        if self._sparse:  # without the last item, one part of each partition is absent
            chosen = CSR(*self._by_node[:2]).take(nodes[:, nodes.shape[1] // 2])
            keys = (np.arange(len(rows)) * n_strata).repeat(chosen.lengths)
            chosen.indices[:] = np.sort(keys + chosen.indices) - keys
        else:
            chosen = CSR.from_matrix(np.arange(n_strata)[None])
        columns = np.full(n_strata, -1, np.int32)
        fill_tables(self._by_node, nodes, chosen, self._sizes, columns, counts)
        return Tables(batch.codes(rows), counts)
