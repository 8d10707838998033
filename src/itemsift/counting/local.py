"""The backend for records in this process."""

from functools import cached_property

import numpy as np

from itemsift.arrays import Code, Codes, Counts, Flags, Floats, Int32s, Int64s, Ints
from itemsift.counting.backend import BatchLimits, Domain, ExclusiveDomain, Sampling
from itemsift.counting.bitmap_cache import NO_ROWS, BitmapCache
from itemsift.counting.margins import (
    Rest,
    StratumCounts,
    count_by_stratum,
    count_last_against_rest,
    mark_items,
)
from itemsift.counting.sampling.cluster_sums import Partitions
from itemsift.counting.sampling.clusters import ClusterIndex
from itemsift.counting.sampling.weights import WeightIndex
from itemsift.counting.subset_counts import BitmapLayout, ByRecord, SubsetPlan, Units, count_subsets
from itemsift.counting.support import LocalSupportCounter
from itemsift.kernels.bitmaps import aligned_words
from itemsift.kernels.csr import CSR
from itemsift.kernels.simd import LANES

_SPARSEST_BITMAP = 256  # records for each one that holds the item; a rarer cover is read instead
_FEW_ITEMS = 400
_NO_ITEMSETS = CSR.from_lists([])


class LocalBackend:
    """A `CountingBackend`. `unknown` is by column; `column_of` gives each item's, or -1."""

    def __init__(
        self,
        n_records: int,
        covers: CSR,
        strata: Ints | None = None,
        unknown: CSR | None = None,
        column_of: Ints | None = None,
        sampling: Sampling | None = None,
    ) -> None:
        self._strata, self._sampling = strata, sampling
        self.is_weighted = sampling is not None and sampling.weights is not None
        self.n_design_strata = sampling.n_design_strata if sampling else 1
        self._unknown_row: Ints | None = None
        self._items, more = covers, NO_ROWS
        if unknown is not None and column_of is not None:
            # Unknowns get bitmaps as if they were items. Then come the incomplete records.
            has_unknowns = np.append(unknown.lengths > 0, False)[column_of]
            self._unknown_row = np.where(has_unknowns, covers.n_rows + column_of, -1)
            incomplete = CSR.from_arrays([np.flatnonzero(np.bincount(unknown.indices))])
            more = CSR.stack([unknown, incomplete])
        self._bitmaps = BitmapCache(n_records, covers, strata, more=more)
        if sampling and sampling.weights is not None:  # one order serves counts and weights
            self._by_weight = WeightIndex(self._bitmaps, strata, sampling.weights)
            self._bitmaps = self._by_weight.bitmaps
        self.n_records = n_records
        self.n_strata = len(self._bitmaps.boundaries) - 1
        blocks = self._bitmaps.width // LANES
        table_counts = min(1 << 19, (1 << 23) * self.n_strata // (blocks + self.n_strata))
        self.limits = BatchLimits(6e5, 4e7, n_records, table_counts, concurrent=True)
        if sampling and covers.n_rows <= _FEW_ITEMS:  # a single batch has the fewest contenders
            self.limits = self.limits._replace(opening_work=2e7)

    def support_counter(self, order: Codes) -> LocalSupportCounter:
        return LocalSupportCounter(self.n_records, self._items, self._bitmaps, order)

    def subset_counts(
        self,
        itemsets: Codes,
        subsets: Ints,
        domain: Domain = Domain.KNOWN,
        without: ExclusiveDomain | None = None,
    ) -> Counts:
        return self._tabulate(ByRecord(), itemsets, subsets, domain, without)

    def subset_weights(
        self,
        itemsets: Codes,
        subsets: Ints,
        domain: Domain = Domain.KNOWN,
        without: ExclusiveDomain | None = None,
    ) -> Floats:
        if not self.is_weighted:
            return self.subset_counts(itemsets, subsets, domain, without).astype(float)
        if len(subsets) == 4 and itemsets.shape[1] == 2 and domain is Domain.KNOWN and not without:
            return self.weigh_last_against_rest(itemsets).astype(float)
        units = self._by_weight.exact
        return self._tabulate(units, itemsets, subsets, domain, without).astype(float)

    def weigh_last_against_rest(self, itemsets: Codes, rough: bool = False) -> Counts:
        itemsets, rows = np.ascontiguousarray(itemsets, Code), self._unknown_row
        unknown = np.full(self._bitmaps.n_rows, -1) if rows is None else rows.astype(np.int64)
        return self._by_weight.last_against_rest(itemsets, unknown, rough)

    def itemset_weights(self, itemsets: Codes, rough: bool = False) -> Counts:
        return self._by_weight_alone.covers(np.ascontiguousarray(itemsets, Code), rough)

    @cached_property
    def _by_weight_alone(self) -> WeightIndex:
        """Its words are more even than those within strata."""
        if self._strata is None:
            return self._by_weight
        assert self._sampling and self._sampling.weights is not None
        return WeightIndex(self._bitmaps, None, self._sampling.weights * (self._strata >= 0))

    def _tabulate(
        self,
        units: Units,
        itemsets: Codes,
        subsets: Ints,
        domain: Domain,
        without: ExclusiveDomain | None,
    ) -> Counts:
        bitmaps, n, itemsets = self._bitmaps, len(itemsets), np.ascontiguousarray(itemsets, Code)
        without = without or ExclusiveDomain(np.zeros(n + 1, np.int64), _NO_ITEMSETS)
        unknowns = self._unknowns(itemsets, domain)
        rows = np.concatenate([itemsets.ravel(), unknowns[unknowns >= 0], without.itemsets.indices])
        if n > 1 and min(len(rows), self._bitmaps.n_rows) > bitmaps.capacity:
            rows = np.unique(rows)
            if len(rows) > bitmaps.capacity:
                halves = [(0, n // 2), (n // 2, n)]
                return np.concatenate(
                    [
                        self._tabulate(units, itemsets[a:b], subsets, domain, without.part(a, b))
                        for a, b in halves
                    ]
                )
        boundaries = np.array([0, self.n_records]) if domain is Domain.ALL else bitmaps.boundaries
        layout = BitmapLayout(*bitmaps.holding(rows), bitmaps.width, boundaries)
        scratch = aligned_words(bitmaps.width + LANES * (2 * len(subsets) + itemsets.shape[1]))
        tables = np.empty((n, len(subsets), len(boundaries) - 1), np.int64)
        count_subsets(layout, units, itemsets, _plan(subsets), unknowns, *without, scratch, tables)
        return tables

    def design_sums(
        self,
        itemsets: Codes,
        lefts: Int64s,
        scores: Floats,
        without: ExclusiveDomain | None = None,
        plain: bool = False,
    ) -> Floats:
        itemsets, scores = np.ascontiguousarray(itemsets, Code), np.ascontiguousarray(scores)
        without = without or ExclusiveDomain(np.zeros(len(itemsets) + 1, np.int64), _NO_ITEMSETS)
        unknowns = self._unknowns(itemsets, Domain.KNOWN)
        return self._clusters.sums(Partitions(itemsets, lefts, scores, unknowns, *without), plain)

    @property
    def clusters_by_design_stratum(self) -> Counts:
        return self._clusters.by_design_stratum

    @cached_property
    def _clusters(self) -> ClusterIndex:
        assert self._sampling, "the records have no clusters"
        return ClusterIndex(self._bitmaps, self._strata, self._sampling)

    def stratum_counts(
        self, itemsets: Codes, most: Counts, weighted: bool = False
    ) -> StratumCounts:
        bitmaps, (n, size) = self._bitmaps, itemsets.shape
        packed = self._worth_packing if size > 1 else np.zeros_like(self._worth_packing)
        rows = itemsets[packed[itemsets]]
        layout = BitmapLayout(*bitmaps.holding(rows), bitmaps.width, bitmaps.boundaries)
        scratch = aligned_words(size * bitmaps.width), np.append(np.zeros(self.n_strata, int), 1)
        found = StratumCounts.with_room(n, np.minimum(most, self.n_strata).sum() + 1)
        amounts = self._by_weight.rounded_up if weighted else np.empty(0, np.uint32)
        known = bitmaps.cover_positions, self._stratum_at, amounts, packed
        count_by_stratum(layout, *known, np.ascontiguousarray(itemsets), most, *scratch, found)
        return found

    def last_against_rest(self, itemsets: Codes, n_within: int = 0) -> Counts:
        bitmaps, unknown = self._bitmaps, np.full(self._bitmaps.n_rows, -1)
        if self._unknown_row is not None:
            unknown = self._unknown_row.astype(np.int64)
        itemsets = np.ascontiguousarray(itemsets, Code)
        mark_items(itemsets, used := np.zeros(len(unknown), bool))
        rows = np.append(used.nonzero(), unknown[used])
        layout = BitmapLayout(*bitmaps.holding(rows[rows >= 0]), bitmaps.width, bitmaps.boundaries)
        tables = np.empty((len(itemsets), 4, self.n_strata), np.int64)
        scratch = Rest.with_room(bitmaps.width, self.n_strata), np.full(bitmaps.n_rows + 1, -1)
        count_last_against_rest(layout, itemsets, n_within, unknown, *scratch, tables)
        return tables

    @cached_property
    def _worth_packing(self) -> Flags:
        return self._items.lengths * _SPARSEST_BITMAP >= self.n_records

    @cached_property
    def _stratum_at(self) -> Int32s:
        numbers = np.roll(np.arange(self.n_strata + 1, dtype=np.int32), 1)
        return numbers.repeat(np.diff(self._bitmaps.boundaries, prepend=0))

    def _unknowns(self, itemsets: Codes, domain: Domain) -> Int32s:
        """For each itemset, the rows of the covers that are outside its domain."""
        if self._unknown_row is None or domain is Domain.ALL:
            return np.empty((len(itemsets), 0), np.int32)
        if domain is Domain.COMPLETE:
            return np.full((len(itemsets), 1), self._bitmaps.n_rows - 1, np.int32)
        return self._unknown_row[itemsets].astype(np.int32)


def _plan(subsets: Ints) -> SubsetPlan:
    highest = np.maximum(np.frexp(subsets)[1].astype(np.int64) - 1, 0)
    return SubsetPlan(subsets.searchsorted(subsets - (1 << highest)), highest)
