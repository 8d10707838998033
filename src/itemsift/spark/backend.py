"""The backend for records on Spark: the local backend on each block, and a sum."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from operator import attrgetter, methodcaller

import numpy as np

from itemsift.arrays import Codes, Counts, Flags, Floats, Int64s, Ints, Rank
from itemsift.counting.backend import BatchLimits, CountingBackend, Domain, ExclusiveDomain
from itemsift.counting.candidates import Candidates, Counted
from itemsift.counting.margins import StratumCounts
from itemsift.counting.sampling.brackets import bracketed_tables, brackets
from itemsift.data.design import Design
from itemsift.spark.block import Block, Stratum
from itemsift.spark.cache import CachedBlocks
from itemsift.spark.clusters import regrouped
from itemsift.spark.jobs import running
from itemsift.spark.pieces import LINES_A_PIECE
from itemsift.spark.tally import Tally

Question = Callable[[CountingBackend], Counts]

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

    def __init__(self, cached: CachedBlocks, design: Design) -> None:
        self._cached, self.is_weighted = cached, design.weight is not None
        self.n_design_strata = len(design.design_strata.values) if design.design_strata else 1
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
        return self._subsets("subset_counts", itemsets, subsets, domain, without)

    def subset_weights(
        self,
        itemsets: Codes,
        subsets: Ints,
        domain: Domain = Domain.KNOWN,
        without: ExclusiveDomain | None = None,
    ) -> Floats:
        return self._subsets("subset_weights", itemsets, subsets, domain, without).astype(float)

    def _subsets(
        self,
        question: str,
        itemsets: Codes,
        subsets: Ints,
        domain: Domain,
        without: ExclusiveDomain | None,
    ) -> Counts:
        shape = len(itemsets), len(subsets), 1 if domain is Domain.ALL else self.n_strata
        ask = methodcaller(question, itemsets, subsets, domain, without)
        return self._tables(ask, shape, by_stratum=domain is not Domain.ALL)

    def weigh_last_against_rest(self, itemsets: Codes, rough: bool = False) -> Counts:
        """The blocks weigh exactly, as the brackets of billions of records would overflow."""
        ask = methodcaller("weigh_last_against_rest", itemsets)
        tables = self._tables(ask, (len(itemsets), 4, self.n_strata), by_stratum=True)
        return bracketed_tables(tables) if rough else tables

    def itemset_weights(self, itemsets: Codes, rough: bool = False) -> Counts:
        ask = methodcaller("itemset_weights", itemsets)
        weights = self._tables(ask, (len(itemsets),), by_stratum=False)
        return brackets(weights, weights) if rough else weights

    def last_against_rest(self, itemsets: Codes, n_within: int = 0) -> Counts:
        ask = methodcaller("last_against_rest", itemsets, n_within)
        return self._tables(ask, (len(itemsets), 4, self.n_strata), by_stratum=True)

    def _tables(self, ask: Question, shape: tuple[int, ...], *, by_stratum: bool) -> Counts:
        if not (n_counts := math.prod(shape)):
            return np.zeros(shape, np.int64)
        count = partial(_tables, self._strata if by_stratum else None, ask)
        return self._cached.sum(count, n_counts, n_counts).dense(n_counts).reshape(shape)

    def stratum_counts(
        self, itemsets: Codes, most: Counts, weighted: bool = False
    ) -> StratumCounts:
        n, n_strata = len(itemsets), self.n_strata
        count = partial(_stratum_counts, self._strata, itemsets, most, weighted)
        keys, counts = self._cached.sum(count, n * n_strata, np.minimum(most, n_strata).sum())
        indptr = keys.searchsorted(np.arange(n + 1) * n_strata)
        return StratumCounts(indptr, (keys % n_strata).astype(np.int32), counts.astype(np.uint32))

    def design_sums(
        self,
        itemsets: Codes,
        lefts: Int64s,
        scores: Floats,
        without: ExclusiveDomain | None = None,
        plain: bool = False,
    ) -> Floats:
        ask = partial(_design_sums, self._strata, itemsets, lefts, scores, without, plain)
        return self._by_cluster.total(ask)

    @cached_property
    def clusters_by_design_stratum(self) -> Counts:
        ask = attrgetter("backend.clusters_by_design_stratum")
        return self._by_cluster.total(ask).astype(np.int64)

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


def _own(numbers: Mapping[Stratum, int], block: Block) -> Int64s:
    """The whole data's numbers for a block's strata."""
    return np.array([numbers[key] for key in block.census.strata], np.int64)


def _tables(numbers: Mapping[Stratum, int] | None, ask: Question, block: Block) -> Tally:
    counts = ask(block.backend)
    if numbers is None:
        return Tally.of(counts)
    own, tables = _own(numbers, block), np.zeros((*counts.shape[:2], len(numbers)), np.int64)
    tables[:, :, own] = counts[:, :, : len(own)]
    return Tally.of(tables)


def _stratum_counts(
    numbers: Mapping[Stratum, int], itemsets: Codes, most: Counts, weighted: bool, block: Block
) -> Tally:
    indptr, strata, counts = block.backend.stratum_counts(itemsets, most, weighted).trimmed()
    keys = (np.arange(len(itemsets)) * len(numbers)).repeat(np.diff(indptr))
    tally = Tally(keys + _own(numbers, block)[strata], counts.astype(np.int64))
    return tally.take(tally.keys.argsort())


def _design_sums(
    numbers: Mapping[Stratum, int],
    itemsets: Codes,
    lefts: Int64s,
    scores: Floats,
    without: ExclusiveDomain | None,
    plain: bool,
    block: Block,
) -> Floats:
    own = scores.take(_own(numbers, block), -1)
    return block.backend.design_sums(itemsets, lefts, own, without, plain)
