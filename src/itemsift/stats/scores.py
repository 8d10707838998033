"""The one scoring path: from counts by [itemset, subset, stratum] to leverage, lift and p."""

import math
from collections.abc import Iterator

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.counting.backend import CountingBackend, Domain, ExclusiveDomain
from itemsift.kernels.csr import CSR
from itemsift.runtime.budget import active_budget
from itemsift.stats.scoring import LEVERAGE, Demands, Scores, mark_redundant, score_pooled
from itemsift.stats.stratified import score_stratified

NO_DEMANDS = Demands(LEVERAGE, -math.inf, math.inf)
_CONVOLVED_AT_ONCE = 1 << 25  # records times subsets


def score(tables: Ints, n_records: int, demands: Demands = NO_DEMANDS) -> Scores:
    """Each itemset's least leverage, least lift and greatest p over its partitions."""
    scores = Scores(*np.empty((3, len(tables))))
    if tables.shape[2] == 1:
        score_pooled(tables, n_records, demands, scores)
    else:
        widest = 200 + 12 * math.isqrt(n_records)  # of the distributions, without their thin ends
        scratch, budget = np.empty((3, widest)), active_budget.get()
        step = max(_CONVOLVED_AT_ONCE // (n_records * tables.shape[1]), 1)
        for start in range(0, len(tables), step):
            if budget:
                budget.check()
            rows = slice(start, start + step)
            part = Scores(*(column[rows] for column in scores))
            score_stratified(tables[rows], n_records, demands, part, scratch)
    return scores


def full_tables(
    backend: CountingBackend,
    itemsets: Ints,
    domain: Domain = Domain.KNOWN,
    without: ExclusiveDomain | None = None,
) -> Ints:
    """The counts of every subset of each row of item codes."""
    return backend.subset_counts(itemsets, np.arange(1 << itemsets.shape[1]), domain, without)


def count_together(backend: CountingBackend, itemsets: Ints) -> Ints:
    """For each row of item codes, the number of records that hold them all."""
    prefixes = (1 << np.arange(itemsets.shape[1] + 1)) - 1
    counts: Ints = backend.subset_counts(itemsets, prefixes, Domain.ALL)[:, -1].sum(1)
    return counts


def are_redundant(backend: CountingBackend, itemsets: Ints) -> Flags:
    """For each row of item codes, whether some of its items imply another, short of all of them."""
    redundant = np.empty(len(itemsets), bool)
    mark_redundant(full_tables(backend, itemsets, Domain.ALL).sum(2, keepdims=True), redundant)
    return redundant


def table_batches(
    backend: CountingBackend,
    n_itemsets: int,
    n_subsets: int,
    without: ExclusiveDomain | None = None,
) -> Iterator[slice]:
    """Runs of itemsets that are few enough to tabulate at once."""
    if without is not None:  # leaving out an itemset costs about as much as counting a subset
        n_subsets += int(without.starts[-1]) // n_itemsets
    step = max(backend.limits.table_counts // (n_subsets * backend.n_strata), 1)
    return (slice(start, min(start + step, n_itemsets)) for start in range(0, n_itemsets, step))


def batches_by_size(backend: CountingBackend, itemsets: CSR) -> Iterator[tuple[Ints, Ints]]:
    """Rows of one size that are few enough for `full_tables`, and their itemsets as a matrix."""
    lengths = itemsets.lengths
    for size in np.unique(lengths).tolist():
        rows = np.flatnonzero(lengths == size)
        for batch in table_batches(backend, len(rows), 1 << size):
            yield rows[batch], itemsets.matrix(rows[batch], size)
