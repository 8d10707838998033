"""The records in the order of their clusters, which is what the design-based test sums over."""

from functools import cached_property

import numpy as np

from itemsift.arrays import Floats, Int32s, Ints
from itemsift.counting.backend import ExclusiveDomain, Sampling
from itemsift.counting.bitmap_cache import BitmapCache
from itemsift.counting.sampling.cluster_sums import (
    N_SUMS,
    ClusteredRecords,
    Lanes,
    Partitions,
    sum_by_cluster,
)
from itemsift.kernels.bitmaps import aligned_words
from itemsift.kernels.csr import CSR
from itemsift.kernels.simd import LANES
from itemsift.runtime.budget import check_limits

_RECORDS_AT_ONCE = 1 << 28  # times partitions
_SIZES = 64  # of clusters, that are told apart


class ClusterIndex:
    """Clusters of one size are neighbours, so that the processor foresees where each ends."""

    def __init__(self, bitmaps: BitmapCache, strata: Ints | None, sampling: Sampling) -> None:
        n, n_design_strata = len(sampling.clusters), sampling.n_design_strata
        clusters, n_clusters = numbered_clusters(sampling)
        drawn_in = np.full(n_clusters, n_design_strata, np.int32)
        drawn_in[clusters] = 0 if sampling.design_strata is None else sampling.design_strata
        self.by_design_stratum = np.bincount(drawn_in, None, n_design_strata + 1)[:-1]  # clusters

        strata = np.zeros(n, np.int32) if strata is None else strata.astype(np.int32, copy=False)
        clusters[strata < 0] = n_clusters  # they are never read
        order = np.arange(n, dtype=np.int32)
        if n > 64 * n_clusters:  # they span whole words, which are quicker in one stratum
            order = CSR.from_pairs(strata + 1, order, int(strata.max()) + 2).indices
        members = CSR.from_pairs(clusters.take(order), order, n_clusters + 1)
        kinds = drawn_in * _SIZES + np.minimum(members.lengths[:-1], _SIZES - 1)
        alike = CSR.from_pairs(kinds, np.arange(n_clusters), (n_design_strata + 1) * _SIZES)
        starts, order = members.take(alike.indices)
        is_first, positions = np.zeros(n // 64 * 64 + 65, bool), np.full(n, n - 1)
        is_first[starts], positions[order] = True, np.arange(len(order))
        self._bitmaps = bitmaps.reordered(None, positions)
        stratum = strata.take(order)
        weight = np.ones(len(order)) if sampling.weights is None else sampling.weights.take(order)
        is_alike = np.ones(len(is_first) - 1, bool)  # as the record before
        is_alike[1 : len(order)] = (stratum[1:] == stratum[:-1]) & (weight[1:] == weight[:-1])
        self._records = ClusteredRecords(
            stratum,
            weight,
            np.packbits(is_first[1:], bitorder="little").view(np.int64),
            np.asarray(is_alike.reshape(-1, 64)[:, 1:].all(1)),
            starts[alike.indptr[:-1:_SIZES]],
        )

    @cached_property
    def _plain_records(self) -> ClusteredRecords:
        weight, lasts = self._records.weight, self._records.lasts
        return self._records._replace(weight=np.ones_like(weight), lasts=np.full_like(lasts, -1))

    def sums(self, splits: Partitions, plain: bool) -> Floats:
        """As `CountingBackend.design_sums`."""
        bitmaps, (itemsets, lefts, scores, unknowns, starts, exclusions) = self._bitmaps, splits
        records, width = self._plain_records if plain else self._records, bitmaps.width
        sums = np.empty((*lefts.shape, len(self.by_design_stratum), N_SUMS))
        by_lane = aligned_words((4 * scores.shape[3] + 2) * LANES).view(float)
        by_lane[:] = 0  # stray bits in an idle lane could be slow to multiply
        lanes = Lanes(aligned_words(3 * width * LANES), by_lane, aligned_words(3 * LANES))
        step = _RECORDS_AT_ONCE // (64 * width * lefts.shape[1])
        step = max(min(step, bitmaps.capacity // (2 * itemsets.shape[1])), 1)
        step -= step % LANES * (step > LANES)
        for start in range(0, len(itemsets), step):
            check_limits()
            rows = slice(start, min(start + step, len(itemsets)))
            excluded = ExclusiveDomain(starts, exclusions).part(start, rows.stop)
            used = np.concatenate([itemsets[rows], unknowns[rows], excluded.itemsets.indices], None)
            part = Partitions(itemsets[rows], lefts[rows], scores[rows], unknowns[rows], *excluded)
            own = sums[rows].reshape(part.lefts.size, -1, N_SUMS)
            sum_by_cluster(records, *bitmaps.holding(used[used >= 0]), part, lanes, own)
        return sums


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
