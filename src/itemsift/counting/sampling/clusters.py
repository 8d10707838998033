"""The records in the order of their clusters, which is what the design-based test sums over."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from itemsift.arrays import Floats, Int32s, Int64s, Ints, Words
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
from itemsift.kernels.csr import CSR
from itemsift.runtime.budget import check_limits

_RECORDS_AT_ONCE = 1 << 26  # times partitions
_MOST_GRAM = 1 << 20  # entries


class ClusterIndex:
    def __init__(self, covers: CSR, strata: Ints | None, sampling: Sampling) -> None:
        n = len(sampling.clusters)
        strata = np.zeros(n, np.int32) if strata is None else strata
        clusters, n_clusters = _numbered(sampling)
        design_stratum = np.full(n_clusters, -1, np.int32)
        design_stratum[clusters] = 0 if sampling.design_strata is None else sampling.design_strata
        self.by_design_stratum = np.bincount(
            design_stratum + 1, None, sampling.n_design_strata + 1
        )[1:]
        # Records that are in no stratum come after all the clusters.
        clusters[strata < 0] = n_clusters
        members = CSR.from_pairs(clusters, np.arange(n, dtype=np.int32), n_clusters + 1)
        order = members.indices[: members.indptr[-2]]
        self._records = ClusteredRecords(
            clusters[order],
            strata[order].astype(np.int32, copy=False),
            np.empty(0) if sampling.weights is None else sampling.weights[order],
            members.indptr[:-1],
            design_stratum.clip(0),
        )
        self._baseline = _baseline(self._records, sampling.n_design_strata, int(strata.max()) + 1)
        positions = np.empty(n, np.int64)
        positions[members.indices] = np.arange(n)
        self._bitmaps = BitmapCache(n, covers, None, positions)

    def sums(self, splits: Partitions) -> Floats:
        """As `CountingBackend.design_sums`."""
        n_design_strata, n_strata = self._baseline.weights.shape
        sums = np.zeros((*splits.lefts.shape, n_design_strata, N_SUMS))
        scratch = Scratch(self._bits(), np.empty(n_strata), np.empty(n_strata))
        for rows, held, part in self._batches(splits):
            sum_by_cluster(self._records, self._baseline, *held, part, scratch, sums[rows])
        return sums

    def linearised(self, splits: Partitions) -> Floats:
        """As `CountingBackend.linearised_sums`."""
        sums = np.zeros((*splits.lefts.shape, len(self.by_design_stratum), N_LINEARISED))
        for rows, held, part in self._batches(splits):
            sum_slopes(self._records, *held, part, self._bits(), sums[rows])
        return sums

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


def _numbered(sampling: Sampling) -> tuple[Int32s, int]:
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
