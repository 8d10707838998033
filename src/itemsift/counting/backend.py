"""What the miners may ask of the records.

Counts add up across records, so an engine can answer by summing over any split of them.
"""

from enum import Enum
from typing import NamedTuple, Protocol

import numpy as np

from itemsift.arrays import Codes, Counts, Floats, Int64s, Ints
from itemsift.counting.candidates import Candidates, Counted
from itemsift.counting.margins import StratumCounts
from itemsift.kernels.csr import CSR


class Domain(Enum):
    """The records on which an itemset is tabulated."""

    ALL = "all"  # as one stratum, with the records that are in none
    KNOWN = "known"  # those where the itemset's own columns are known
    COMPLETE = "complete"  # those where every column is known


class ExclusiveDomain(NamedTuple):
    """Itemset `f` leaves out the records that hold any of `itemsets[starts[f]:starts[f + 1]]`."""

    starts: Int64s
    itemsets: CSR

    def part(self, start: int, stop: int) -> ExclusiveDomain:
        starts = self.starts[start : stop + 1]
        return ExclusiveDomain(starts - starts[0], self.itemsets.part(starts[0], starts[-1]))

    def take(self, rows: Ints) -> ExclusiveDomain:
        n = self.starts[-1]
        taken = CSR(self.starts, np.arange(n, dtype=np.int32)).take(rows)
        return ExclusiveDomain(taken.indptr, self.itemsets.take(taken.indices))


class Sampling(NamedTuple):
    """How the records were drawn. Each array is by record."""

    clusters: Ints  # any number for each cluster; -1 for a record that is its own
    weights: Floats | None = None  # whole numbers, so that their sums are exact
    design_strata: Ints | None = None  # numbered from 0; each has clusters of its own
    n_design_strata: int = 1


class BatchLimits(NamedTuple):
    """How a search should cut its work, which is reckoned in nanoseconds of one core."""

    least_work: float  # batches grow from this
    most_work: float
    records: int  # the number of records that work is reckoned for
    table_counts: int  # the most counts to ask of `subset_counts` at once
    concurrent: bool  # whether several threads should count at once
    branches: int = 4096  # the most in one batch
    opening_work: float = (
        0  # if set, that of the first batch of pairs, which is to set a k-th value
    )

    def usable(self, threads: int) -> int:
        """How many of these threads should count at once."""
        return threads if self.concurrent else 1


class SupportCounter(Protocol):
    @property
    def nbytes(self) -> int:
        """The memory that it holds in this process."""

    def __call__(self, candidates: Candidates) -> Counted:
        """The candidates that reach their minimum count, by parent and then by item."""


class CountingBackend(Protocol):
    n_records: int
    n_strata: int
    limits: BatchLimits
    is_weighted: bool
    n_design_strata: int

    @property
    def clusters_by_design_stratum(self) -> Counts:
        """With those that are in no stratum of the tests."""

    def support_counter(self, order: Codes) -> SupportCounter:
        """A counter of candidates whose items are ranks in `order`."""

    def subset_counts(
        self,
        itemsets: Codes,
        subsets: Ints,
        domain: Domain = Domain.KNOWN,
        without: ExclusiveDomain | None = None,
    ) -> Counts:
        """Counts by [itemset, subset, stratum], for a matrix of itemsets.

        A subset is a bit mask of positions in the itemset. The masks ascend from 0, which counts
        the domain itself, and with each mask comes the mask that lacks its highest bit.
        """

    def subset_weights(
        self,
        itemsets: Codes,
        subsets: Ints,
        domain: Domain = Domain.KNOWN,
        without: ExclusiveDomain | None = None,
    ) -> Floats:
        """As `subset_counts`, with each record's weight in place of 1."""

    def weigh_last_against_rest(self, itemsets: Codes, rough: bool = False) -> Counts:
        """As `last_against_rest`, in weights or, if `rough`, in `brackets` of them.

        The difference of two of a table's brackets is a bracket of the difference.
        """

    def itemset_weights(self, itemsets: Codes, rough: bool = False) -> Counts:
        """The weight of each itemset in all the strata together, or a bracket of it."""

    def design_sums(
        self,
        itemsets: Codes,
        lefts: Int64s,
        scores: Floats,
        without: ExclusiveDomain | None = None,
        plain: bool = False,
    ) -> Floats:
        """The sums of `cluster_sums` by [itemset, partition, design stratum, sum], on `KNOWN`.

        `lefts` and `scores` are as in `Partitions`. They add up only across whole clusters. If
        `plain`, there are no weights, and each record is its own cluster.
        """

    def stratum_counts(
        self, itemsets: Codes, most: Counts, weighted: bool = False
    ) -> StratumCounts:
        """Each itemset's count in the strata where it occurs. `most` is at least their sum.

        If `weighted`, a record counts as its weight, rounded up to the unit of `brackets`.
        """

    def last_against_rest(self, itemsets: Codes, n_within: int = 0) -> Counts:
        """The table of each itemset as a pair, its last item and the rest, on `KNOWN`.

        It is among the records that hold the `n_within` items before the last.
        """


def with_prefixes(masks: Ints, size: int) -> Ints:
    """For `subset_counts`: these masks of `size` positions, and all their prefixes."""
    subsets: Ints = np.unique(masks)
    for position in reversed(range(size)):
        subsets = np.union1d(subsets, subsets & ((1 << position) - 1))
    return subsets
