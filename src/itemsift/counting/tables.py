"""Asking a backend for the counts of itemsets and their subsets, a bounded number at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Codes, Counts, Floats, Int64s, Ints
from itemsift.counting.backend import CountingBackend, Domain, ExclusiveDomain, with_prefixes
from itemsift.kernels.csr import CSR

_DESIGN_CELLS = 1 << 19  # partitions times design strata


class Tables(NamedTuple):
    """What a test needs of some itemsets of one size.

    A subset is a bit mask, so the last one is the itemset, and `mask` and `last - mask` are a
    partition.
    """

    itemsets: Codes  # [itemset, position]
    counts: Counts  # [itemset, subset, stratum]
    without: ExclusiveDomain | None = None

    @classmethod
    def of(
        cls, backend: CountingBackend, itemsets: Codes, without: ExclusiveDomain | None = None
    ) -> Tables:
        subsets = np.arange(1 << itemsets.shape[1])
        return cls(itemsets, backend.subset_counts(itemsets, subsets, without=without), without)


def partition_cells(lefts: Ints, size: int) -> Ints:
    """For masks of one part, a last axis of four: the domain, that part, the other and both."""
    whole = (1 << size) - 1
    return np.stack([0 * lefts, lefts, whole - lefts, 0 * lefts + whole], -1)


def partition_counts(
    backend: CountingBackend, itemsets: Codes, lefts: Ints, without: ExclusiveDomain | None = None
) -> Counts:
    """The counts of `partition_cells`, by [itemset, partition, 4, stratum]."""
    cells = partition_cells(lefts, itemsets.shape[1])
    subsets = with_prefixes(cells, itemsets.shape[1])
    counts = backend.subset_counts(itemsets, subsets, without=without)
    return counts.take(subsets.searchsorted(cells), 1)


def partition_weights(
    backend: CountingBackend, itemsets: Codes, lefts: Ints, without: ExclusiveDomain | None = None
) -> Floats:
    """As `partition_counts`, in weights. Each itemset may have its own row of `lefts`."""
    cells = partition_cells(lefts, itemsets.shape[1])
    subsets = with_prefixes(cells, itemsets.shape[1])
    weights = backend.subset_weights(itemsets, subsets, without=without)
    return np.asarray(weights[np.arange(len(itemsets))[:, None, None], subsets.searchsorted(cells)])


def count_together(backend: CountingBackend, itemsets: CSR) -> Counts:
    """For each row of codes, however long, the number of records that hold them all."""
    each = ExclusiveDomain(np.arange(itemsets.n_rows + 1), itemsets)
    counts, nothing = np.full(itemsets.n_rows, backend.n_records), np.zeros(1, np.int64)
    for rows in table_batches(backend, len(counts), 1, each):
        no_items = np.empty((rows.stop - rows.start, 0), np.int32)
        others = backend.subset_counts(
            no_items, nothing, Domain.ALL, each.part(rows.start, rows.stop)
        )
        counts[rows] -= others.sum((1, 2))
    return counts


def table_batches(
    backend: CountingBackend,
    n_itemsets: int,
    n_subsets: int,
    without: ExclusiveDomain | None = None,
) -> Iterator[slice]:
    """Runs of itemsets that are few enough to count at once."""
    if without is not None:  # leaving out an itemset costs about as much as counting a subset
        n_subsets += int(without.starts[-1]) // max(n_itemsets, 1)
    step = max(backend.limits.table_counts // (n_subsets * backend.n_strata), 1)
    return (slice(start, min(start + step, n_itemsets)) for start in range(0, n_itemsets, step))


def design_batches(
    backend: CountingBackend, lefts: Ints, without: ExclusiveDomain | None
) -> Iterator[tuple[slice, Int64s, ExclusiveDomain | None]]:
    """Runs of itemsets whose sums by design stratum fit at once, with their own arguments."""
    step = max(_DESIGN_CELLS // max(lefts.shape[1] * backend.n_design_strata, 1), 1)
    for start in range(0, len(lefts) if lefts.size else 0, step):
        rows = slice(start, min(start + step, len(lefts)))
        yield (
            rows,
            np.array(lefts[rows], np.int64, order="C"),
            without and without.part(start, rows.stop),
        )


def batches_by_size(backend: CountingBackend, itemsets: CSR) -> Iterator[tuple[Ints, Codes]]:
    """Rows of one size that are few enough for `Tables.of`, and their itemsets as a matrix."""
    lengths = itemsets.lengths
    for size in np.unique(lengths).tolist():
        rows = np.flatnonzero(lengths == size)
        for batch in table_batches(backend, len(rows), 1 << size):
            yield rows[batch], itemsets.matrix(rows[batch], size)
