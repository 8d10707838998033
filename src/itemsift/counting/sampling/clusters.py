"""The records in the order of their clusters, which is what the design-based test sums over."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Counts, Floats, Int32s, Int64s, Ints, Words
from itemsift.counting.backend import ExclusiveDomain, Sampling
from itemsift.counting.bitmap_cache import BitmapCache
from itemsift.counting.sampling.cluster_sums import (
    N_SUMS,
    Baseline,
    ClusteredRecords,
    Partitions,
    Scratch,
    fill_baseline,
    sum_by_cluster,
)
from itemsift.counting.sampling.linearised import N_LINEARISED, sum_slopes
from itemsift.counting.sampling.run_sums import Runs, sum_by_run
from itemsift.counting.sampling.weights import by_bit
from itemsift.kernels.bitmaps import aligned_words
from itemsift.kernels.csr import CSR
from itemsift.kernels.simd import LANES
from itemsift.runtime.budget import check_limits

_RECORDS_AT_ONCE = 1 << 26  # times partitions
_LONG_RUN = 64  # records, on average
_LEAST_SQUARE = 1e5  # units, so that rounding it does not matter
_MOST_GRAM = 1 << 20  # entries


class Groups(NamedTuple):
    """Clusters or, for runs of records that have none, design strata."""

    of_record: Int32s
    design_stratum: Int32s  # by group
    by_design_stratum: Counts  # the number of clusters


class ClusterIndex(ABC):
    def __init__(self, covers: CSR, order: Int32s, by_design_stratum: Counts) -> None:
        self.by_design_stratum = by_design_stratum  # the number of clusters
        positions = np.empty(len(order), np.int64)
        positions[order] = np.arange(len(order))
        self._bitmaps = BitmapCache(len(order), covers, None, positions)

    @abstractmethod
    def sums(self, splits: Partitions) -> Floats:
        """As `CountingBackend.design_sums`."""

    @abstractmethod
    def linearised(self, splits: Partitions) -> Floats:
        """As `CountingBackend.linearised_sums`."""

    def _zeros(self, splits: Partitions, n_sums: int) -> Floats:
        return np.zeros((*splits.lefts.shape, len(self.by_design_stratum), n_sums))

    def _bits(self) -> Words:
        return np.empty((3, self._bitmaps.width + 1), np.uint64)

    def _batches(
        self, splits: Partitions
    ) -> Iterator[tuple[slice, tuple[Words, Int64s], Partitions]]:
        """A few rows at a time, with the bitmaps that they use."""
        bitmaps, (itemsets, lefts, means, unknowns, starts, exclusions) = self._bitmaps, splits
        step = _RECORDS_AT_ONCE // (64 * bitmaps.width * lefts.shape[1])
        step = max(min(step, bitmaps.capacity // (2 * itemsets.shape[1])), 1)
        for start, stop in pairwise([*range(0, len(itemsets), step), len(itemsets)]):
            check_limits()
            rows, excluded = (
                slice(start, stop),
                ExclusiveDomain(starts, exclusions).part(start, stop),
            )
            used = np.concatenate([itemsets[rows], unknowns[rows], excluded.itemsets.indices], None)
            part = Partitions(itemsets[rows], lefts[rows], means[rows], unknowns[rows], *excluded)
            yield rows, bitmaps.holding(used[used >= 0]), part


class SmallClusters(ClusterIndex):
    """Summed record by record."""

    def __init__(self, covers: CSR, strata: Ints, sampling: Sampling, clusters: Groups) -> None:
        # Records that are in no stratum come after all the clusters.
        n_clusters = len(clusters.design_stratum)
        numbers = np.where(strata < 0, np.int32(n_clusters), clusters.of_record)
        members = CSR.from_pairs(numbers, np.arange(len(strata), dtype=np.int32), n_clusters + 1)
        super().__init__(covers, members.indices, clusters.by_design_stratum)
        order = members.indices[: members.indptr[-2]]
        self._records = ClusteredRecords(
            numbers[order],
            strata[order].astype(np.int32, copy=False),
            np.empty(0) if sampling.weights is None else sampling.weights[order],
            members.indptr[:-1],
            clusters.design_stratum,
        )
        self._baseline = _baseline(self._records, sampling.n_design_strata, int(strata.max()) + 1)

    def sums(self, splits: Partitions) -> Floats:
        sums, n_strata = self._zeros(splits, N_SUMS), self._baseline.weights.shape[1]
        scratch = Scratch(self._bits(), np.empty(n_strata), np.empty(n_strata))
        for rows, held, part in self._batches(splits):
            sum_by_cluster(self._records, self._baseline, *held, part, scratch, sums[rows])
        return sums

    def linearised(self, splits: Partitions) -> Floats:
        sums = self._zeros(splits, N_LINEARISED)
        for rows, held, part in self._batches(splits):
            sum_slopes(self._records, *held, part, self._bits(), sums[rows])
        return sums


class LongRuns(ClusterIndex):
    """Summed a run at a time."""

    def __init__(self, covers: CSR, strata: Ints, sampling: Sampling, groups: Groups) -> None:
        n_strata, records = int(strata.max()) + 1, np.arange(len(strata), dtype=np.int32)
        n_runs = len(groups.design_stratum) * n_strata
        runs = np.where(strata < 0, n_runs, groups.of_record * n_strata + strata)
        starts, order = CSR.from_pairs(runs.astype(np.int32), records, n_runs + 1)
        super().__init__(covers, order, groups.by_design_stratum)
        weights = squares = np.empty(0, np.int64)
        unit, are_clusters = 1.0, bool(sampling.clusters.max() >= 0)
        if sampling.weights is not None:
            weights = by_bit(ordered := sampling.weights[order], self._bitmaps.width)
            if not are_clusters:
                unit = _square_unit(ordered)
                squares = by_bit((ordered * ordered / unit).round(), self._bitmaps.width)
        self._runs = Runs(starts, groups.design_stratum, are_clusters, weights, squares, unit)

    def sums(self, splits: Partitions, are_slopes: bool = False) -> Floats:
        sums, cells = self._zeros(splits, N_SUMS), aligned_words(12 * LANES)
        for rows, held, part in self._batches(splits):
            sum_by_run(self._runs, *held, part, are_slopes, self._bits(), cells, sums[rows])
        return sums

    def linearised(self, splits: Partitions) -> Floats:
        return self.sums(splits, are_slopes=True)[..., :N_LINEARISED]


def cluster_index(covers: CSR, strata: Ints | None, sampling: Sampling) -> ClusterIndex:
    """The quicker kind for these records."""
    n, n_design_strata = len(sampling.clusters), sampling.n_design_strata
    strata, drawn_in = (
        np.zeros(n, np.int32) if x is None else x for x in (strata, sampling.design_strata)
    )
    most_groups = n // (_LONG_RUN * max(int(strata.max()) + 1, 1))
    are_alone, weights = sampling.clusters.max() < 0, sampling.weights
    if are_alone and weights is not None:
        least = weights.min(initial=np.inf, where=weights > 0)
        most_groups *= least * least >= _LEAST_SQUARE * _square_unit(weights)
    if are_alone and n_design_strata <= most_groups:
        each, sizes = (
            np.arange(n_design_strata, dtype=np.int32),
            np.bincount(drawn_in, None, n_design_strata),
        )
        return LongRuns(covers, strata, sampling, Groups(drawn_in.astype(np.int32), each, sizes))
    numbers, n_numbers = numbered_clusters(sampling)
    design_stratum = np.full(n_numbers, -1, np.int32)
    design_stratum[numbers] = drawn_in
    sizes = np.bincount(design_stratum + 1, None, n_design_strata + 1)[1:]
    kind = LongRuns if n_numbers <= most_groups else SmallClusters
    return kind(covers, strata, sampling, Groups(numbers, design_stratum.clip(0), sizes))


def _square_unit(weights: Floats) -> float:
    """A power of two, in which the squares total under 2^62."""
    return math.ldexp(1, math.frexp(weights.max() * weights.sum())[1] - 62)


def numbered_clusters(sampling: Sampling) -> tuple[Int32s, int]:
    """Each record's cluster, and a bound on them. Each design stratum has clusters of its own."""
    clusters, alone = sampling.clusters, np.flatnonzero(sampling.clusters < 0)
    if sampling.design_strata is not None or clusters.max() >= len(clusters):
        clusters = np.unique(clusters, return_inverse=True)[1]
    if sampling.design_strata is not None:
        nested = clusters * sampling.n_design_strata + sampling.design_strata
        clusters = np.unique(nested, return_inverse=True)[1]
    numbers, n_named = clusters.astype(np.int32), int(clusters.max()) + 1
    numbers[alone] = n_named + np.arange(len(alone))
    return numbers, n_named + len(alone)


def _baseline(records: ClusteredRecords, n_design_strata: int, n_strata: int) -> Baseline:
    n, shape = len(records.cluster), (n_design_strata, n_strata)
    has_gram = n_design_strata * n_strata**2 <= _MOST_GRAM
    baseline = Baseline(
        CSR(np.zeros_like(records.starts), np.empty(n, np.int32)),
        np.zeros(n),
        np.zeros((n_design_strata, 2)),
        np.zeros(shape),
        np.zeros(shape),
        np.zeros((n_design_strata * has_gram, n_strata, n_strata)),
    )
    fill_baseline(records, np.full(n_strata, -1), baseline)
    return baseline
