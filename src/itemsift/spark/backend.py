"""The backend for records on Spark: the local backend on each block, and a sum."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, partial

import numpy as np

from itemsift.arrays import Codes, Counts, Flags, Floats, Int64s, Ints, Rank
from itemsift.counting.backend import BatchLimits, Domain, ExclusiveDomain
from itemsift.counting.candidates import Candidates, Counted
from itemsift.spark.block import Block, Stratum
from itemsift.spark.cache import CachedBlocks
from itemsift.spark.clusters import regrouped
from itemsift.spark.jobs import running
from itemsift.spark.pieces import LINES_A_PIECE
from itemsift.spark.tally import Tally

# A batch is a job. Work is reckoned for a fixed number of records, so more records add no jobs.
_LIMITS = BatchLimits(
    opening_work=1e6,
    least_work=2e7,
    most_work=4e7,
    records=1 << 18,
    table_counts=1 << 22,
    concurrent=False,
    branches=1 << 20,
)


class SparkBackend:
    """Implements `CountingBackend`."""

    def __init__(self, cached: CachedBlocks) -> None:
        self._cached = cached
        self._strata = {key: number for number, key in enumerate(sorted(cached.census.strata))}
        self.n_records = cached.census.n_records
        self.n_strata = len(self._strata)
        self.limits = _LIMITS

    def support_counter(self, order: Codes) -> SparkSupportCounter:
        return SparkSupportCounter(self._cached, order)

    def subset_counts(
        self,
        itemsets: Codes,
        subsets: Ints,
        domain: Domain = Domain.KNOWN,
        without: ExclusiveDomain | None = None,
    ) -> Counts:
        shape = len(itemsets), len(subsets), 1 if domain is Domain.ALL else self.n_strata
        n_counts = int(np.prod(shape))
        if not n_counts:
            return np.zeros(shape, np.int64)
        count = partial(_subset_counts, self._strata, itemsets, subsets, domain, without)
        return self._cached.sum(count, n_counts, n_counts).dense(n_counts).reshape(shape)

    def design_sums(
        self, itemsets: Codes, lefts: Int64s, means: Floats, without: ExclusiveDomain | None = None
    ) -> Floats:
        return self._by_cluster.total(
            partial(_design_sums, self._strata, itemsets, lefts, means, without)
        )

    @cached_property
    def _by_cluster(self) -> CachedBlocks:
        """A second copy of the records, so that the first keeps their order."""
        blocks, census = self._cached.blocks, self._cached.census
        n_blocks = int(census.n_records + census.counts.sum()) // LINES_A_PIECE + 1
        n_blocks = max(n_blocks, running(blocks.context).defaultParallelism)
        return CachedBlocks(regrouped(blocks, n_blocks), self._cached)


class SparkSupportCounter:
    """Implements `SupportCounter`. A candidate's key is `parent * len(order) + item`."""

    nbytes = 0

    def __init__(self, cached: CachedBlocks, order: Codes) -> None:
        self._cached, self._order = cached, order

    def __call__(self, candidates: Candidates) -> Counted:
        n_parents, n_ranks = len(candidates.parents), len(self._order)
        if not n_parents:
            return Counted.empty(0)
        keys, counts = self._cached.sum(
            partial(_extend, self._order, candidates),
            n_keys=n_parents * n_ranks,
            most_counts=int((candidates.stops - candidates.starts).sum()),
            keep=partial(_reaching, candidates.min_counts, n_ranks),
        )
        parents, items = np.divmod(keys, n_ranks)
        return Counted(parents.astype(np.int32), items.astype(Rank), counts)


def _extend(order: Codes, candidates: Candidates, block: Block) -> Tally:
    any_count = candidates._replace(min_counts=np.ones_like(candidates.min_counts))
    parents, items, counts = block.backend.support_counter(order)(any_count)
    return Tally(parents * np.int64(len(order)) + items, counts)


def _reaching(min_counts: Ints, n_ranks: int, total: Tally) -> Flags:
    return total.counts >= min_counts[total.keys // n_ranks]


def _subset_counts(
    numbers: Mapping[Stratum, int],
    itemsets: Codes,
    subsets: Ints,
    domain: Domain,
    without: ExclusiveDomain | None,
    block: Block,
) -> Tally:
    counts = block.backend.subset_counts(itemsets, subsets, domain, without)
    if domain is Domain.ALL:
        return Tally.of(counts)
    own = [numbers[key] for key in block.census.strata]
    tables = np.zeros((len(itemsets), len(subsets), len(numbers)), np.int64)
    tables[:, :, own] = counts[:, :, : len(own)]
    return Tally.of(tables)


def _design_sums(
    numbers: Mapping[Stratum, int],
    itemsets: Codes,
    lefts: Int64s,
    means: Floats,
    without: ExclusiveDomain | None,
    block: Block,
) -> Floats:
    own = np.array([numbers[key] for key in block.census.strata], np.int64)
    return block.backend.design_sums(itemsets, lefts, means.take(own, -1), without)
