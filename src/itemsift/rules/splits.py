"""Finding the wanted splits of itemsets, with counts by look-up or from the records."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import chain, combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from itemsift.arrays import Int32s, Int64s, Ints
from itemsift.counting.backend import with_prefixes
from itemsift.counting.tables import table_batches
from itemsift.data.dataset import Dataset
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.rules.measures import ADJUSTED, Measures
from itemsift.rules.rule_generation import CountIndex, Splits, Wanted, fill_slots, split, sum_keys
from itemsift.stats.design_based import scaled_tests
from itemsift.stats.tests import exact_test

Fields = dict[str, NDArray[Any]]  # those of `Splits`, and what else is stored with each rule
Task = tuple[int, Callable[[], Fields]]  # with the size of its itemsets; tasks go by that

MOST_ITEMS = 62  # positions in a mask
_MOST_TABULATED = 1 << 20  # rules of one itemset
_SPLITS_AT_ONCE = 1 << 15  # few enough to reuse their memory, in the cache


def by_look_up(
    data: Dataset, itemsets: CSR, rows: Int32s, wanted: Wanted, family: tuple[CSR, Ints]
) -> Iterator[Task]:
    """The tasks for rows that are counted in all the records and have their subsets in `family`."""
    index = _count_index(*family, data.n_items)

    def task(part: Int32s, room: int) -> Fields:
        splits = Splits.with_room(room)
        n = split(itemsets, part, index, wanted, np.empty((2, MOST_ITEMS), np.int64), splits)
        fields = {name: field[:n] for name, field in splits._asdict().items()}
        if data.has_unknowns:
            fields["domains"] = np.full(n, data.n_records, np.uint32)
        return fields

    sizes = itemsets.lengths[rows]
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        alike, n_splits = rows[sizes == size], _n_splits(size, wanted.max_consequent)
        step = max(_SPLITS_AT_ONCE // n_splits, 1)
        for part in (alike[start : start + step] for start in range(0, len(alike), step)):
            yield size, partial(task, part, n_splits * len(part))


def _count_index(itemsets: CSR, counts: Ints, n_items: int) -> CountIndex:
    random, keys = np.random.default_rng(0), np.empty(len(counts), np.int64)
    while True:
        item_keys = random.integers(-(2**63), 2**63, n_items)
        slots = np.zeros(2 << len(counts).bit_length(), np.int64)
        sum_keys(itemsets, item_keys, keys)
        if fill_slots(keys, counts.astype(np.int64, copy=False), slots):
            return CountIndex(item_keys, slots)


def from_records(data: Dataset, itemsets: CSR, rows: Int32s, wanted: Wanted) -> Iterator[Task]:
    """The tasks for any rows. Each itemset is tabulated on its own domain."""

    def task(part: Int32s, size: int) -> Fields:
        codes, bits = itemsets.matrix(part, size), 1 << np.arange(size)
        masks, subsets, places = _plan(size, min(wanted.max_consequent, size - 1))
        by_stratum = data.backend.subset_counts(codes, subsets)
        pooled = by_stratum.sum(2)
        counts = pooled[:, -1:]
        keep = (counts > 0) & (counts / pooled[:, places[:, 1]].clip(1) >= wanted.min_confidence)
        keep &= masks & ~(wanted.consequent[codes] @ bits)[:, None] == 0
        keep &= ~masks & (wanted.antecedent[codes] @ bits)[:, None] != 0
        row, rule = np.nonzero(keep)
        cells = row[:, None], places[rule]
        domains, antecedents, consequents, both = pooled[cells].T.astype(np.uint32, order="C")
        fields = Splits(part[row], masks[rule], both, antecedents, consequents)._asdict()
        if data.has_unknowns or data.design.covariates:
            fields["domains"] = domains
        if data.backend.n_strata > 1 or data.design.cluster:
            antecedent_masks = (bits.sum() - masks[rule])[:, None]
            scale = partial(scaled_tests, data.backend, codes[row], antecedent_masks)
            measures = Measures(
                list(by_stratum[cells].swapaxes(0, 1)),
                data.n_records,
                type(exact_test(data)),
                scale if data.design.cluster else None,
            )
            fields |= {name: measures[name] for name in ADJUSTED}
        return fields

    sizes = itemsets.lengths[rows]
    largest = int(sizes.max(initial=0))
    if (n_splits := _n_splits(largest, wanted.max_consequent)) > _MOST_TABULATED:
        raise InputError(
            f"An itemset of {largest} items has {n_splits:,} rules, too many to count. Use "
            "max_consequent=1 (--max-consequent 1), or mine with a smaller max_size."
        )
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        alike = rows[sizes == size]
        n_subsets = len(_plan(size, min(wanted.max_consequent, size - 1))[1])
        for batch in table_batches(data.backend, len(alike), n_subsets):
            yield size, partial(task, alike[batch], size)


def most_splits(sizes: Ints, wanted: Wanted) -> Ints:
    """For itemsets of these sizes, the number of rules before any is filtered out."""
    by_size = [_n_splits(size, wanted.max_consequent) for size in range(sizes.max() + 1)]
    return np.array(by_size)[sizes]


def _n_splits(size: int, max_consequent: int) -> int:
    return sum(math.comb(size, moved) for moved in range(1, min(max_consequent + 1, size)))


@lru_cache(maxsize=4)
def _plan(size: int, max_consequent: int) -> tuple[Int64s, Ints, Ints]:
    """The consequents' masks, the subsets to tabulate, and each rule's four places among those."""
    bits, whole = [1 << position for position in range(size)], (1 << size) - 1
    chosen = (combinations(bits, moved) for moved in range(1, max_consequent + 1))
    masks = np.fromiter(map(sum, chain.from_iterable(chosen)), np.int64)
    cells = np.column_stack([0 * masks, whole - masks, masks, 0 * masks + whole])
    subsets = with_prefixes(cells, size)
    return masks, subsets, subsets.searchsorted(cells)
